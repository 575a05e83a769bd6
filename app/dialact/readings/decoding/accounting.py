"""Runs the checks of `slots.accounting` on the best reading, and refuses it if one fails."""

from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.input.turn import Turn
from dialact.readings.decoding.decoder import Decoded
from dialact.result import Problem, ScoredItem
from dialact.scorers.base import Scores
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.slots.accounting.objections import objections
from dialact.slots.accounting.reading import Reading, Value
from dialact.slots.accounting.settling import doubtful, settle
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence

_spoken_order = attrgetter("start")


def account(
    scores: Scores,
    slots: Slots,
    best: Sentence,
    turn: Turn,
    decoded: Decoded,
) -> Scores:
    """`scores`, with its values settled against each other, and any refusal with its words."""
    act, candidates = decoded.frame.act, decoded.candidates
    needs_checks = (
        best.has_typed
        or scores.refusal
        or turn.context.values
        or not modifiers_of(slots.language).words.comparing.isdisjoint(best.words)
        or (act in slots.contexts and not slots.example_words.issuperset(best.words))
        or (len(candidates) > 1 and len({item.slot for item in candidates}) < len(candidates))
    )
    if act == NULL or not needs_checks:
        return scores
    reading = _reading_of(decoded, slots, best, turn)
    found = settle(reading, slots, turn.context.now) if best.has_typed else []
    if any(value.resolved is not candidates[value.item].resolved for value in reading.values):
        scores = replace(scores, items=tuple([_revised(each, reading) for each in scores.items]))
    if slots.usage:
        for objection in chain(found, objections(reading, slots)):
            if objection.kind not in slots.waived:
                problem = _problem(objection.slot, objection.start, objection.end, best)
                return replace(scores, refusal="incomplete", problem=problem)
    if scores.refusal:
        return replace(scores, problem=_omission(decoded, reading, slots))
    if value := doubtful(reading, slots, turn.context.now):
        problem = _problem(value.slot, value.start, value.end, best)
        return replace(scores, refusal="unsure", problem=problem)
    return scores


def _reading_of(decoded: Decoded, slots: Slots, best: Sentence, turn: Turn) -> Reading:
    values, elsewhere = [], []
    for item, candidate in decoded.candidates.items():
        slot = item.slot or ""
        if candidate.sentence is not best:
            elsewhere.append(slot)
        elif candidate.value is not None:
            match = (
                slots.match_of(best, candidate.start, candidate.end, slot)
                if candidate.resolved
                else None
            )
            values.append(
                Value(item, slot, candidate.start, candidate.end, match, candidate.resolved)
            )
    values.sort(key=_spoken_order)
    prompted = [item.slot for item in turn.context.system_act]
    return Reading(decoded.frame.act, values, best, prompted, slots.example_words, elsewhere)


def _revised(item: ScoredItem, reading: Reading) -> ScoredItem:
    named = Item(item.act, item.slot, item.value)
    value = next((value for value in reading.values if value.item == named), None)
    return replace(item, resolved=value.resolved) if value else item


def _problem(slot: str | None, first: int, last: int, sentence: Sentence) -> Problem:
    start, end = sentence.extent(first, last)
    return Problem(slot, sentence.hypothesis.said()[start:end], start, end)


def _omission(decoded: Decoded, reading: Reading, slots: Slots) -> Problem | None:
    """The words that a slot could not take, or else the value that the reading passed over."""
    best = reading.sentence
    for item, candidate in decoded.candidates.items():
        if candidate.value is None and candidate.sentence is best:
            return _problem(item.slot, candidate.start, candidate.end, best)
    for (start, end), mention in sorted(best.mentions.items(), key=lambda m: m[0][0] - m[0][1]):
        typed = [slot for slot, key in slots.type_of.items() if key in mention.typed]
        typed.sort(key=lambda slot: reading.act not in slots.usage_of(slot).acts)
        slot = next(chain(mention.listed if mention.exact else (), typed), None)
        if slot and not any(value.start < end and start < value.end for value in reading.values):
            return _problem(slot, start, end, best)
    return None

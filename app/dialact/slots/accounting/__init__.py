"""Checks that a reading accounts for the words that bear on its values.

A part of a value is worse than none: "every other Friday" is not one Friday. So a reading that
leaves such words out is refused, unless the bot's own examples leave out words of the same kind.
"""

from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.input.turn import Turn
from dialact.result import Problem, ScoredItem
from dialact.scorers.base import Scores
from dialact.slots.accounting.objections import objections
from dialact.slots.accounting.reading import Reading, Value
from dialact.slots.accounting.settling import doubtful, settle
from dialact.slots.mentions import Sentence, Slots
from dialact.slots.readings import Answer

_spoken_order = attrgetter("start")


def account(
    scores: Scores,
    slots: Slots,
    best: Sentence,
    turn: Turn,
    answer: Answer,
) -> Scores:
    """`scores`, with its values settled against each other, and any refusal with its words."""
    act, claims = answer.frame.act, answer.claims
    needs_checks = (
        best.has_typed
        or scores.refusal
        or turn.context.values
        or (act in slots.contexts and not slots.example_words.issuperset(best.words))
        or (len(claims) > 1 and len({item.slot for item in claims}) < len(claims))
    )
    if act == NULL or not needs_checks:
        return scores
    reading = _reading_of(answer, slots, best, turn)
    found = settle(reading, slots, turn.context.now) if best.has_typed else []
    if any(value.resolved is not claims[value.item].resolved for value in reading.values):
        scores = replace(scores, items=tuple([_revised(each, reading) for each in scores.items]))
    if slots.usage:
        for objection in chain(found, objections(reading, slots)):
            if objection.kind not in slots.waived:
                problem = _problem(objection.slot, objection.start, objection.end, best)
                return replace(scores, refusal="incomplete", problem=problem)
    if scores.refusal:
        return replace(scores, problem=_omission(answer, reading, slots))
    if value := doubtful(reading, slots, turn.context.now):
        problem = _problem(value.slot, value.start, value.end, best)
        return replace(scores, refusal="unsure", problem=problem)
    return scores


def _reading_of(answer: Answer, slots: Slots, best: Sentence, turn: Turn) -> Reading:
    values, elsewhere = [], []
    for item, claim in answer.claims.items():
        slot = item.slot or ""
        if claim.sentence is not best:
            elsewhere.append(slot)
        elif claim.value is not None:
            match = slots.match_of(best, claim.start, claim.end, slot) if claim.resolved else None
            values.append(Value(item, slot, claim.start, claim.end, match, claim.resolved))
    values.sort(key=_spoken_order)
    prompted = [item.slot for item in turn.context.system_act]
    return Reading(answer.frame.act, values, best, prompted, slots.example_words, elsewhere)


def _revised(item: ScoredItem, reading: Reading) -> ScoredItem:
    named = Item(item.act, item.slot, item.value)
    value = next((value for value in reading.values if value.item == named), None)
    return replace(item, resolved=value.resolved) if value else item


def _problem(slot: str | None, first: int, last: int, sentence: Sentence) -> Problem:
    start, end = sentence.extent(first, last)
    return Problem(slot, sentence.hypothesis.said()[start:end], start, end)


def _omission(answer: Answer, reading: Reading, slots: Slots) -> Problem | None:
    """The words that a slot could not take, or else the value that the reading passed over."""
    best = reading.sentence
    for item, claim in answer.claims.items():
        if claim.value is None and claim.sentence is best:
            return _problem(item.slot, claim.start, claim.end, best)
    for (start, end), mention in sorted(best.mentions.items(), key=lambda m: m[0][0] - m[0][1]):
        typed = [slot for slot, key in slots.type_of.items() if key in mention.typed]
        typed.sort(key=lambda slot: reading.act not in slots.usage_of(slot).acts)
        slot = next(chain(mention.listed if mention.exact else (), typed), None)
        if slot and not any(value.start < end and start < value.end for value in reading.values):
            return _problem(slot, start, end, best)
    return None

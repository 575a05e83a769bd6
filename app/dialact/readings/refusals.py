"""Why a reading of a turn's requests must not be acted on: they broke off, or are not wanted."""

from collections.abc import Iterator

from dialact.acts import DENY
from dialact.readings.bot import Bot
from dialact.readings.evidence import GIVING, ReadClause, mentions
from dialact.readings.excerpts import Excerpts
from dialact.readings.structure import SpokenRequest, Structure
from dialact.result import Problem, Verdict
from dialact.scorers import Scores
from dialact.speech.clauses import Function
from dialact.speech.fluency import FEWEST_LETTERS

CARRIES_ACT = 0.0  # above this topicality, a negated clause negates a request and not a value

_HAS_TOPIC = -0.5
_MAY_BE_WITHDRAWN, _MAY_BE_UNWANTED = 0.15, 0.3

Refusal = tuple[Verdict, Problem]


def refusals(
    scores: Scores, structure: Structure, excerpts: Excerpts, bot: Bot
) -> Iterator[Refusal]:
    def blaming(clause: ReadClause) -> Problem:
        return Problem(None, *excerpts.quote(clause.stretch))

    last = structure.requests[-1].clauses[-1]
    end = len(excerpts.words)
    dangles = excerpts.words[-1] in bot.speech.dangling and last.stretch[1] == end
    if structure.unfinished or (dangles and end - 1 not in excerpts.positions(scores.items)):
        # Words that mean nothing look cut off to the tagger, but waiting would not help.
        senseless = last.topicality < CARRIES_ACT and bot.empty_words.isdisjoint(last.words)
        yield "not_understood" if senseless and not last.values else "unfinished", blaming(last)
    # A last "or rather" or "I guess" takes nothing back, unlike "no, wait".
    if (edit := structure.last_edit) and (
        last.prob(Function.WITHDRAWN) >= _MAY_BE_WITHDRAWN
        or not bot.speech.negation.negators.isdisjoint(edit.words)
    ):
        yield "negated", blaming(edit)
    acts = {bot.act(scores), *scores.further_acts}
    for clause in structure.unwanted:
        if clause.function is Function.NEGATED and not clause.values:
            bare = bot.empty_words.issuperset(clause.words) and clause.stretch > last.stretch
            if bare or (clause.act in acts and clause.topicality > CARRIES_ACT):
                yield "negated", blaming(clause)
    for request in structure.requests:
        for clause in request.clauses:
            yield from _negated_values(scores, clause, excerpts, bot)
    yield from _cut_codes(scores, excerpts, bot)
    if not structure.requests[0].asking:
        yield from _half_spelled(scores, excerpts, bot)
    for clause in *structure.unwanted, *structure.background, *structure.asides:
        if slot := _modified_slot(scores, clause, bot):
            yield "incomplete", Problem(slot, *excerpts.quote(clause.stretch))
    for request in structure.requests:
        if request.asking and _may_be_unwanted(request, bot):
            yield "unsure", blaming(request.lead)


def _may_be_unwanted(request: SpokenRequest, bot: Bot) -> bool:
    """A negative clause may be a request, but seldom beside one that asks for something else."""
    lead, negators = request.lead, bot.speech.negation.negators
    unwanted = lead.prob(Function.NEGATED, Function.HYPOTHETICAL)
    if negators.isdisjoint(lead.words) or lead.is_taught:
        return unwanted > _MAY_BE_UNWANTED
    if unwanted > _MAY_BE_UNWANTED / 2:
        return True
    others = [each for each in request.asking if negators.isdisjoint(each.words)]
    return any(each.act != lead.act and each.topicality > _HAS_TOPIC for each in others)


def _cut_codes(scores: Scores, excerpts: Excerpts, bot: Bot) -> Iterator[Refusal]:
    """The tagger may end a clause inside a string of digits, which leaves some of them out."""
    words = excerpts.words
    for item in mentions(scores):
        if bot.slot_scorer and item.resolved and item.resolved.type == "digits":
            start, end = excerpts.stretch(item)
            class_of = bot.slot_scorer.slot_lists.typed.word_class
            beside = {start - 1, end}.intersection(range(len(words) if end else 0))
            for at in beside.difference(excerpts.positions(scores.items)):
                if class_of(words[at]) == "number":
                    stretch = min(start, at), max(end, at + 1)
                    yield "incomplete", Problem(item.slot, *excerpts.quote(stretch))


def _half_spelled(scores: Scores, excerpts: Excerpts, bot: Bot) -> Iterator[Refusal]:
    """A name that is said and then spelled otherwise is neither: "jon smith j o h n"."""
    for item in mentions(scores):
        start, end = excerpts.stretch(item)
        near = excerpts.words[max(start - 1, 0) : end + FEWEST_LETTERS] if end else ()
        letters = sum([len(word) == 1 and word.isalpha() for word in near])
        if item.slot in bot.text_slots and letters >= FEWEST_LETTERS:
            yield "incomplete", Problem(item.slot, item.text or "", item.start, item.end)


def _modified_slot(scores: Scores, dropped: ReadClause, bot: Bot) -> str | None:
    """The slot whose value a dropped clause changes, if it says nothing else: "every week"."""
    typed = [(item.slot, item.resolved.type) for item in scores.items if item.resolved]
    if not (typed and bot.slot_scorer):
        return None
    words, class_of = dropped.words, bot.slot_scorer.slot_lists.typed.word_class
    rest = set(words) - bot.around_values - bot.modifiers.words.closers
    if not all(map(class_of, rest)):
        return None
    return next((slot for slot, kind in typed if bot.modifiers.any_after(words, kind)), None)


def _negated_values(
    scores: Scores, clause: ReadClause, excerpts: Excerpts, bot: Bot
) -> Iterator[Refusal]:
    """The tagger can miss a negation, so no value is accepted close to a negating word."""
    negation, words, (first, last) = bot.speech.negation, excerpts.words, clause.stretch
    if negation.openers.isdisjoint(clause.words) or clause.is_taught:
        return
    inside = excerpts.positions(mentions(scores))
    for item in mentions(scores):
        start, end = excerpts.stretch(item)
        if item.act == DENY or not first <= start < min(end, last):
            continue
        if (at := negation.before(words, first, start)) is not None and at not in inside:
            yield "negated", Problem(item.slot, *excerpts.quote((at, end)))
        after = [words[at] for at in range(end, last) if at not in inside]
        if clause.function in GIVING and not negation.negators.isdisjoint(after):
            yield "negated", Problem(item.slot, *excerpts.quote((start, last)))

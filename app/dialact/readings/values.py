"""Gathers one request's values from its parts, where a later value may correct an earlier one."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from dialact.acts import DENY, Item
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.readings.evidence import mentions
from dialact.readings.excerpts import Excerpts, Stretch
from dialact.readings.requests import Part
from dialact.result import Problem, ScoredItem, Verdict
from dialact.scorers import Scorer, Scores
from dialact.scorers.mentions import MentionScorer
from dialact.slots.accounting.modifiers import modifiers_of

_LATER, _JOINED = 1.5, -2.0


_KEEPS, _FAR = 2.0, 8


class Gathered(Struct):
    first: Scores  # the reading of the first part, which has the act and any items without words
    values: list[ScoredItem]
    prob: float  # of the values, if the act is right
    refusal: Verdict | None
    problem: Problem | None
    read: list[tuple[Turn, Scores]]  # each part with its frames, for explanations


def _asking_for(slot: str | None) -> tuple[Item, ...]:
    return (Item("request", slot),)


class ValueGatherer:
    def __init__(self, scorer: Scorer, excerpts: Excerpts, value_odds: Sequence[float]) -> None:
        """`value_odds` are the tagger's, for each word."""
        self._scorer, self._excerpts, self._value_odds = scorer, excerpts, value_odds
        self.dropped: list[Stretch] = []  # values that were said, and are not wanted
        self._slots = scorer.slot_lists if isinstance(scorer, MentionScorer) else None

    def gather(self, parts: Sequence[Part], frames: Scores) -> Gathered:
        turn, first = self._read(parts[0], frames)
        found = Gathered(
            first,
            mentions(first),
            first.values_prob,
            first.refusal,
            first.problem,
            [(turn, frames)],
        )
        for part in parts[1:] if self._slots else ():
            # "Friday, sorry, Monday" is read as if the bot had asked again for the last value.
            corrects = part.corrects and bool(found.values)
            turn, scores = self._read(part, frames, found.values[-1].slot if corrects else None)
            found.read.append((turn, frames))
            found.prob *= scores.values_prob
            if corrects:
                self._correct(found, part, scores, turn, frames)
            else:
                found.values += [new for new in mentions(scores) if not _repeats(new, found.values)]
                for item in self._unwanted(found.values):
                    found.values.remove(item)
            if scores.refusal and not found.refusal:
                found.refusal, found.problem = scores.refusal, scores.problem
        return found

    def wantedness(self, item: ScoredItem) -> float:
        """The tagger's log odds that the item's words are a value that the caller wants."""
        odds = [self._value_odds[at] for at in self._excerpts.positions([item])]
        return sum(odds) / len(odds) if odds else 0.0

    def _read(self, part: Part, frames: Scores, asked: str | None = None) -> tuple[Turn, Scores]:
        """A part is read again without any values that the caller only mentions in passing."""
        excerpts, prompt = self._excerpts, _asking_for(asked) if asked else None
        turn = excerpts.of([part.stretch], prompt)
        scores = self._scorer.score_values(turn, frames)
        if not (unwanted := excerpts.positions(self._unwanted(mentions(scores)))):
            return turn, scores
        self.dropped += [(at, at + 1) for at in unwanted]
        turn = excerpts.of(
            [(at, at + 1) for at in range(*part.stretch) if at not in unwanted], prompt
        )
        return turn, self._scorer.score_values(turn, frames)

    def _unwanted(self, items: Sequence[ScoredItem]) -> list[ScoredItem]:
        """Of two values of one slot that are not joined by "and" or "or", one is a slip."""
        placed = [item for item in items if item.start is not None and item.act != DENY]
        unwanted: list[ScoredItem] = []
        last: dict[str | None, ScoredItem] = {}
        for item in placed:
            earlier, last[item.slot] = last.get(item.slot), item
            if earlier and not self._are_joined(earlier, item):
                lead = self.wantedness(item) - self.wantedness(earlier) + _LATER
                unwanted.append(earlier if lead > 0 else item)
                last[item.slot] = item if lead > 0 else earlier
        return unwanted

    def _are_joined(self, first: ScoredItem, second: ScoredItem) -> bool:
        before, after = self._excerpts.stretch(first), self._excerpts.stretch(second)
        assert before and after
        if self._slots and first.resolved:
            modifiers = modifiers_of(self._slots.language)
            if modifiers.are_one_value(self._excerpts.words, before, after, first.resolved.type):
                return True  # neither is a slip, and the reading is refused for having both
        joined = not {"and", "or"}.isdisjoint(self._excerpts.words[before[1] : after[0]])
        return (
            joined
            and after[0] - before[1] <= _FAR
            and min(self.wantedness(first), self.wantedness(second)) > _JOINED
        )

    def _correct(
        self, found: Gathered, part: Part, scores: Scores, turn: Turn, frames: Scores
    ) -> None:
        fixes = mentions(scores)
        last = {item.slot: item for item in found.values}
        if found.problem and found.problem.slot in {fix.slot for fix in fixes}:
            found.refusal = found.problem = None
        unclear = found.values[-1] if last.keys().isdisjoint([f.slot for f in fixes]) else None
        for fix in fixes:
            if old := last.pop(fix.slot, None):
                if self.wantedness(fix) + _KEEPS < self.wantedness(old):
                    continue  # it only names the slip: "fifty, not fifteen"
                found.values.remove(old)
                fix = self._completed(fix, old, turn, frames)
                unclear = old if _is_fragment(fix, old) else unclear
            found.values.append(fix)
        if unclear:
            found.refusal = "incomplete"
            found.problem = Problem(unclear.slot, *self._excerpts.quote(part.stretch))

    def _completed(
        self, fix: ScoredItem, old: ScoredItem, turn: Turn, frames: Scores
    ) -> ScoredItem:
        """A bare number keeps what stood around the old one: "March 5th, sorry, the 6th"."""
        if not (fix.resolved and old.resolved) or old.resolved.type in ("digits", "pattern"):
            return fix
        new_runs, old_runs = (self._runs(words_of(item.text or "")) for item in (fix, old))
        numbers = [place for place, (numeric, _) in enumerate(old_runs) if numeric]
        new_runs = [run for run in new_runs if run[1] != ("the",)]
        if len(new_runs) > 1 or not new_runs[0][0] or len(numbers) != 1 or len(old_runs) == 1:
            return fix
        old_runs[numbers[0]] = new_runs[0]
        words = tuple([word for _, run in old_runs for word in run])
        context = replace(turn.context, system_act=_asking_for(fix.slot))
        whole = mentions(
            self._scorer.score_values(Turn((Hypothesis(words, 1.0),), None, context), frames)
        )
        if len(whole) != 1 or whole[0].slot != fix.slot:
            return fix
        return replace(fix, value=whole[0].value, resolved=whole[0].resolved)

    def _runs(self, words: Words) -> list[tuple[bool, Words]]:
        """The words in runs, each of number words or of others."""
        assert self._slots
        class_of = self._slots.typed.word_class
        runs = groupby(words, lambda word: class_of(word) in ("number", "ordinal"))
        return [(numeric, tuple(run)) for numeric, run in runs]


def _repeats(new: ScoredItem, given: Sequence[ScoredItem]) -> bool:
    meant = new.slot, new.resolved or new.value
    return any((item.slot, item.resolved or item.value) == meant for item in given)


def _is_fragment(fix: ScoredItem, old: ScoredItem) -> bool:
    """Fewer digits than before may mend only a part of a number, and which part is not said."""
    if not (fix.resolved and old.resolved and old.resolved.type in ("digits", "pattern")):
        return False
    return len(str(fix.resolved.value)) < len(str(old.resolved.value))

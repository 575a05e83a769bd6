"""What one bot's model makes of a clause, and how that revises the tagger's view of it.

The tagger knows how clauses are built, but not what the bot is about. "My power is off" may be a
story or the whole reason for the call, and only the bot's own model can tell which.
"""

from collections.abc import Collection
from functools import cached_property
from math import exp, log
from typing import TYPE_CHECKING

from dialact.acts import NULL
from dialact.readings.excerpts import Excerpts, Stretch
from dialact.result import ScoredItem
from dialact.scorers import Scores
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.speech.clauses import FUNCTIONS, REPLIES, Clause, Function

if TYPE_CHECKING:
    from dialact.readings.reader import Reader

ASKING = (Function.REQUEST, Function.FURTHER_REQUEST, Function.WITHDRAWN)
GIVING = (Function.ANSWER, Function.DETAIL)
UNWANTED = (Function.NEGATED, Function.HYPOTHETICAL, Function.WITHDRAWN, Function.UNFINISHED)

# How far the bot's own evidence moves the tagger's log probabilities.
_PER_TOPICALITY = 0.25  # towards a request
_ASKED_VALUE, _NO_VALUE, _ONLY_VALUES = 2.0, -3.0, 4.0  # towards an answer or a detail
_MOST_TOPICALITY = 5.0
_SURE = 0.99  # the tagger's probability beyond which a clause gets no second look


def topicality(frames: Scores, act: str) -> float:
    """The log odds that the words plainly carry `act`, which is their likeliest."""
    in_scope = 1 / (1 + exp(min(frames.out_of_scope or 0.0, 30.0)))
    sure = float(frames.acts.max()) * (1.0 if frames.out_of_scope is None else in_scope)
    odds = log(max(sure, 1e-9) / max(1 - sure, 1e-9)) if act != NULL else -_MOST_TOPICALITY
    return max(-_MOST_TOPICALITY, min(odds, _MOST_TOPICALITY))


def mentions(scores: Scores) -> list[ScoredItem]:
    """The items that give a value in so many words."""
    return [item for item in scores.items if item.text is not None]


class ReadClause:
    """A clause with the bot's evidence on it, which is worked out when it is first needed."""

    def __init__(self, clause: Clause, excerpts: Excerpts, reader: "Reader") -> None:
        self.stretch: Stretch = clause.start, clause.end
        self.words = excerpts.words[clause.start : clause.end]
        self.probs, self.function = clause.probs, clause.function
        self._excerpts, self._reader = excerpts, reader

    def prob(self, *functions: Function) -> float:
        return sum([self.probs[function] for function in functions])

    @cached_property
    def frames(self) -> Scores:
        return self._reader.scorer.score_frames(self._excerpts.of([self.stretch]))

    @cached_property
    def act(self) -> str:
        return self._reader.act_of(self.frames)

    @cached_property
    def topicality(self) -> float:
        return topicality(self.frames, self.act)

    @cached_property
    def as_answer(self) -> Scores:
        """The clause's values, if it only gives values."""
        turn, slots = self._excerpts.of([self.stretch]), self._reader.slots
        if slots is None:
            return self.frames
        return slots.score_values(turn, slots.answer_frames(turn) or self.frames)

    @cached_property
    def _outside_values(self) -> list[int]:
        inside = self._excerpts.positions(mentions(self.as_answer))
        return [position for position in range(*self.stretch) if position not in inside]

    @cached_property
    def only_values(self) -> bool:
        """Whether it says nothing but values, and words such as "it's" or "not" around them."""
        speech, words = self._reader.speech, self._excerpts.words
        assert speech
        rest = {words[position] for position in self._outside_values}
        rest -= speech.fluency.function_words | speech.negation.negators
        if rest and (slots := self._reader.slots):  # "every other Friday" is no story
            rest -= modifiers_of(slots.slot_lists.language).vocabulary
        return not rest and len(self._outside_values) < len(self.words)

    @cached_property
    def topicality_without_values(self) -> float:
        if len(self._outside_values) == len(self.words):
            return self.topicality
        if self.only_values:
            return -_MOST_TOPICALITY
        rest = self._excerpts.of([(position, position + 1) for position in self._outside_values])
        frames = self._reader.scorer.score_frames(rest)
        return topicality(frames, self._reader.act_of(frames))

    def revise(self, asked: Collection[str]) -> None:
        """`asked` are the slots that the system has just asked for."""
        if (
            self.function in (Function.EDIT, Function.ASIDE, *REPLIES)
            and self.probs[self.function] > _SURE
        ):
            return
        if self.function not in (Function.REQUEST, *GIVING) and self._is_taught():
            self.function, self.probs = (
                Function.REQUEST,
                [float(f in ASKING[:1]) for f in FUNCTIONS],
            )
            return
        giving, asking = 0.0, _PER_TOPICALITY * self.topicality
        if self._reader.slots and (asked or self.prob(*GIVING) > 1 - _SURE):
            slots = {item.slot for item in mentions(self.as_answer)}
            giving = _ASKED_VALUE * (not slots.isdisjoint(asked)) if slots else _NO_VALUE
            if self.only_values and self.prob(*UNWANTED) < 0.5:
                giving += _ONLY_VALUES
            asking = _PER_TOPICALITY * self.topicality_without_values
        odds = [
            prob * exp(asking if function in ASKING else giving if function in GIVING else 0.0)
            for function, prob in zip(FUNCTIONS, self.probs, strict=True)
        ]
        total = sum(odds)
        self.probs = [each / total for each in odds]
        self.function = FUNCTIONS[odds.index(max(odds))]

    def _is_taught(self) -> bool:
        """Whether the bot's own examples of the clause's act are worded with all of its cues."""
        speech = self._reader.speech
        assert speech
        cues, taught = speech.cues, speech.taught.get(self.act, ())
        return cues.weigh_untaught(self.words, taught, ()) < 1 <= cues.weigh(self.words) / 2 + 0.5

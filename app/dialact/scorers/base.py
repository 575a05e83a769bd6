"""The interface that every learner's output has."""

from collections.abc import Iterable, Mapping
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.result import Evidence, Parse, Problem, ScoredItem, Term, Verdict

Floats = NDArray[np.float64]


class Scores(Struct, frozen=True, gc=False):
    """Probabilities of a scorer's acts. `items` and the first parse belong to the likeliest."""

    acts: Floats
    items: tuple[ScoredItem, ...] = ()
    parses: tuple[Parse, ...] = ()
    values_prob: float = 1.0  # that the values are right, given that the frame is
    refusal: Verdict | None = None  # why the reading cannot be acted on, however likely it is
    frame: int | None = None  # the position of the answer's frame in `frame_probs`
    problem: Problem | None = None  # the words behind `refusal`
    further_acts: tuple[str, ...] = ()  # of any requests after the first
    out_of_scope: float | None = None  # its log odds, if the model learned them
    asked: Words | None = None  # the words that carried the act, if not all of the turn's did
    signs: Mapping[str, float] = {}  # certainty features from `readings.signs`

    @property
    def certainty(self) -> float:
        """The probability that the whole answer is right."""
        return (self.parses[0].prob or 0.0) if self.parses else float(self.acts.max())


class Scorer(Struct, tag_field="kind", dict=True, eq=False, forbid_unknown_fields=True):
    """A trained model. Its fields are what an artifact stores.

    A subclass checks them in `__post_init__`, raising `ValueError`, so that a scorer that
    loads cannot fail on a turn.
    """

    acts: Annotated[tuple[str, ...], Meta(min_length=1)]

    def score(self, turn: Turn) -> Scores:
        raise NotImplementedError

    # The defaults below suit a scorer of acts alone: one frame for each act, and no values.

    @property
    def frame_acts(self) -> tuple[str, ...]:
        """The act of each frame. A frame is a reading without its values."""
        return self.acts

    def score_frames(self, turn: Turn) -> Scores:
        """The first half of `score`, whose `acts` are the probabilities of the frames."""
        return self.score(turn)

    def score_values(self, turn: Turn, frames: Scores) -> Scores:
        """The second half. `frames` may come from other words, such as another clause's."""
        return frames

    def explain_values(self, turn: Turn, frames: Scores) -> tuple[Evidence, ...]:
        return ()

    def frame_probs(self, turn: Turn) -> Floats:
        """The probabilities of what a turn means apart from its values: here, of its acts."""
        return self.score(turn).acts

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        """The evidence for `acts[act]`, then for its items without values or from each member."""
        raise NotImplementedError

    def feature_sets(self) -> tuple[str, ...]:
        raise NotImplementedError

    def nonzero_weights(self) -> int:
        raise NotImplementedError

    def words(self) -> Iterable[str]:
        """The words that it has weights for, although its training turns lacked them."""
        return ()

    def slots(self) -> dict[str, tuple[str, ...]]:
        """The values that each slot can take."""
        return {}

    def slot_kinds(self) -> dict[str, str]:
        return dict.fromkeys(self.slots(), "list")


def softmax(scores: Floats) -> Floats:
    # `max` and `sum` go through Python wrappers that take longer than the work.
    odds: Floats = np.exp(scores - scores.item(scores.argmax()))
    odds /= np.add.reduce(odds)
    return odds


def evidence_for(target: str, factors: Iterable[tuple[str, float, float]]) -> Evidence:
    """Sum (feature, value, weight) factors into a score, with the strongest terms first."""
    terms = [Term(name, value, weight, value * weight) for name, value, weight in factors if weight]
    terms.sort(key=lambda term: -abs(term.contribution))
    return Evidence(target, sum(term.contribution for term in terms), tuple(terms))

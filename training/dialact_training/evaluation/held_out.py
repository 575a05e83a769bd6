"""What `train` says of a model, from turns that it was not fitted on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dialact.scorers import Scores
from dialact_training.data.dataset import Dataset, Example
from dialact_training.evaluation.judging import Agreement, is_right, judge_items, pooled

_SHOWN_CONFUSIONS = 5
_OWN, _WRITTEN = "turns", "model-written turns"
_MADE_UP = "made-up turns; callers' own will be harder"


class HeldOutTurn(NamedTuple):
    example: Example
    scores: Scores
    act: str  # the likeliest
    right: bool  # the whole reading

    @property
    def act_right(self) -> bool:
        return self.act == self.example.act

    @property
    def is_own(self) -> bool:
        return not (self.example.made_up or self.example.written)

    @property
    def act_was_given(self) -> bool:
        """A bare answer's act follows from its prompt, so no model of the act was asked."""
        return np.count_nonzero(self.scores.acts) == 1 and bool(
            self.example.turn.context.system_act
        )


def held_out_turns(
    data: Dataset, acts: Sequence[str], scored: Sequence[Scores]
) -> list[HeldOutTurn]:
    turns = []
    for example, scores in zip(data.held_out, scored, strict=True):
        act = acts[int(scores.acts.argmax())]
        right = is_right(example, act, scores.items if scores.parses else None)
        turns.append(HeldOutTurn(example, scores, act, right))
    return turns


class HeldOut(NamedTuple):
    turns: int
    kind: str  # whose turns they are, in words
    confusions: Counter[tuple[str, str]]  # (true act, act given) of the mistakes
    slot_f1: float | None  # None without values
    exact: float | None  # the share of readings that were wholly right; None without items
    written: "HeldOut | None" = None  # the same of model-written turns, beside the user's own

    @property
    def accuracy(self) -> float:
        return 1 - self.confusions.total() / self.turns

    def describe(self) -> Iterator[str]:
        yield f"Held-out accuracy: {self.accuracy:.1%} of {self.turns:,} {self.kind}"
        if self.slot_f1 is not None:
            yield f"Held-out slot F1: {self.slot_f1:.1%}"
        if self.exact is not None:
            yield f"Held-out exact readings: {self.exact:.1%}"
        if written := self.written:
            exact = "" if written.exact is None else f", exact readings {written.exact:.1%}"
            yield (
                f"Apart from those, on {written.turns:,} {written.kind}: "
                f"accuracy {written.accuracy:.1%}{exact}"
            )
        if self.confusions:
            yield "Worst confusions:"
        for (true, given), count in self.confusions.most_common(_SHOWN_CONFUSIONS):
            yield f"{count:>7}  {true!r} taken for {given!r}"


def summarise(turns: Sequence[HeldOutTurn]) -> HeldOut:
    """The figures of the user's own turns or, for want of any, of the nearest thing to them."""
    own = [turn for turn in turns if turn.is_own]
    written = [turn for turn in turns if turn.example.written and not turn.example.made_up]
    of_written = _figures(written, _WRITTEN) if written else None
    if own:
        return _figures(own, _OWN)._replace(written=of_written)
    return of_written or _figures(turns, _MADE_UP)


def _figures(turns: Sequence[HeldOutTurn], kind: str) -> HeldOut:
    asked = [turn for turn in turns if not turn.act_was_given] or turns
    itemised = [turn for turn in turns if turn.scores.parses and turn.example.items is not None]
    values = pooled(judge_items(turn.example, turn.scores.items) for turn in itemised)
    values = Agreement(*([item for item in part if item.value is not None] for part in values))
    return HeldOut(
        len(asked),
        kind,
        Counter((turn.example.act, turn.act) for turn in asked if not turn.act_right),
        values.f1 if any(values) else None,
        sum(turn.right for turn in itemised) / len(itemised) if itemised else None,
    )

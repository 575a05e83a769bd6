"""What `train` says of a model, from turns that gave it nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialact.scorers import Scores
from dialact_training.data.dataset import Dataset
from dialact_training.evaluation.judging import Agreement, judge_items, pooled

_SHOWN_CONFUSIONS = 5


class HeldOut(NamedTuple):
    turns: int
    made_up: bool  # True if they are templates' turns, for want of the user's own
    confusions: Counter[tuple[str, str]]  # (true act, act given) of the mistakes
    slot_f1: float | None  # None without values
    exact: float | None  # the share of readings that were wholly right; None without items

    @property
    def accuracy(self) -> float:
        return 1 - self.confusions.total() / self.turns

    def describe(self) -> Iterator[str]:
        kind = "made-up turns; callers' own will be harder" if self.made_up else "turns"
        yield f"Held-out accuracy: {self.accuracy:.1%} of {self.turns:,} {kind}"
        if self.slot_f1 is not None:
            yield f"Held-out slot F1: {self.slot_f1:.1%}"
        if self.exact is not None:
            yield f"Held-out exact readings: {self.exact:.1%}"
        if self.confusions:
            yield "Worst confusions:"
        for (true, given), count in self.confusions.most_common(_SHOWN_CONFUSIONS):
            yield f"{count:>7}  {true!r} taken for {given!r}"


def judge_held_out(data: Dataset, acts: Sequence[str], held_out: Sequence[Scores]) -> HeldOut:
    pairs = list(zip(data.held_out, held_out, strict=True))
    own = [(example, scores) for example, scores in pairs if not example.made_up]
    judged = own or [pair for pair in pairs if not pair[0].group.startswith("replies:")] or pairs
    given = [(example.act, acts[int(scores.acts.argmax())]) for example, scores in judged]
    readings = [
        (true == act, judge_items(example, scores.items))
        for (example, scores), (true, act) in zip(judged, given, strict=True)
        if scores.parses and example.items is not None
    ]
    values = pooled(agreement for _, agreement in readings)
    values = Agreement(*([item for item in part if item.value is not None] for part in values))
    return HeldOut(
        len(judged),
        not own,
        Counter(pair for pair in given if pair[0] != pair[1]),
        values.f1 if any(values) else None,
        sum(right and each.exact for right, each in readings) / len(readings) if readings else None,
    )

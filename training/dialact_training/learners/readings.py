"""Learns frames by their parts, from turns whose listed values are masked.

It suits a corpus of recogniser output in which turns join several items, as in
`affirm()|request(phone)`. The values come from the mention model, as with any other learner.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import softmax

from dialact.acts import NULL, in_order
from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.readings.decoding.frames import Frame
from dialact.scorers import Scores
from dialact.scorers.frames import FrameScorer
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.calibration import calibrated_loss, fit_scale
from dialact_training.fitting.frame import Task, tune
from dialact_training.fitting.ftrl import Singles
from dialact_training.fitting.matrix import apply_matrix, fit_matrix
from dialact_training.fitting.softmax import Problem, Schedule, Solution, fit_softmax, one_hot
from dialact_training.learners.base import Fitted, Learner

_FEATURES = FeatureSettings(
    ("nbest_words", "network_words", "system_slots", "prompted_words", "length", "clarity"),
    network_order=2,
    floor=0.003,
    scaling="cbrt",
)
_UPDATES = 330_000
_PASSES = (2, 30)
_TURNS_PER_COUNT = 15_000  # a feature must occur once more for each this many turns
_DROPOUT = 0.15
_MOST_UNSEEN = 250
_COMMON = 50  # turns, for a frame to be varied
_COMBINED_PER_ACT = 16

_Rate = Annotated[float, Meta(gt=0, le=10)]


def frame_name(frame: Frame) -> str:
    return " ".join(frame.parts())


def _unseen(counts: Counter[Frame]) -> Iterator[Frame]:
    """Frames that people may well say: with other slots, or two of one act at once."""
    by_act: defaultdict[str, list[Frame]] = defaultdict(list)
    for frame, _ in counts.most_common():
        if (frame.items or frame.holds) and frame.act != NULL:
            by_act[frame.act].append(frame)
    plain = sorted({r for f in counts for r in f.holds or () if not r.act}, key=lambda r: r.name)
    for first, *_ in by_act.values():
        for size in range(len(plain) + 1) if first.holds and counts[first] >= _COMMON else ():
            for others in combinations(plain, size):
                yield _joined(
                    Frame(first.act, first.items, tuple(r for r in first.holds or () if r.act)),
                    Frame(first.act, (), others),
                )
    pairs = [pair for same in by_act.values() for pair in combinations(same[:_COMBINED_PER_ACT], 2)]
    for first, second in sorted(pairs, key=lambda pair: -counts[pair[0]] * counts[pair[1]]):
        yield _joined(first, second)


def _joined(first: Frame, second: Frame) -> Frame:
    items = in_order([*first.items, *second.items])
    if first.holds is None or second.holds is None:
        return Frame(first.act, items)
    return Frame(
        first.act, items, tuple(sorted({*first.holds, *second.holds}, key=lambda r: r.name))
    )


@dataclass
class _Frames(Task[float, Solution]):
    learner: "Readings"
    turns: csr_array  # (turns, 1 + features)
    of_values: Singles  # (turns, parts)
    members: csr_array  # (frames, parts)
    truth: Indices

    def fit(self, rows: Indices, settings: Sequence[float]) -> Iterable[Solution]:
        """Each is the mean of several runs, which depends less on the order of the turns."""
        targets = one_hot(self.truth[rows], self.members.shape[0])
        problem = Problem(self.turns[rows], targets, self.members, self.of_values[rows])
        passes = int(np.clip(round(_UPDATES / len(rows)), *_PASSES))
        l1 = self.learner.l1 * len(rows) / 100_000
        for rate in settings:
            runs = [
                fit_softmax(problem, Schedule(passes, rate, l1, _DROPOUT, seed=seed))
                for seed in range(self.learner.runs)
            ]
            yield Solution(*(np.mean(each, axis=0) for each in zip(*runs, strict=True)))

    def score(self, model: Solution, rows: Indices) -> NDArray[Any]:
        of_parts = self.turns[rows] @ model.weights + self.of_values[rows]
        return np.asarray(of_parts @ self.members.T + model.bias)

    def loss(self, scores: NDArray[Any], rows: Indices) -> float:
        return calibrated_loss(scores, self.truth[rows])


class Readings(Learner, tag="readings"):
    features: FeatureSettings = _FEATURES
    # The learning rates to choose among on held-out turns.
    rates: Annotated[tuple[_Rate, ...], Meta(min_length=1)] = (0.03, 0.1, 0.3)
    # The summed gradient that a weight needs to leave zero, for each 100,000 turns.
    l1: Annotated[float, Meta(ge=0)] = 1.0
    runs: Annotated[int, Meta(ge=1, le=100)] = 1  # how many fits are averaged

    def fit(self, data: Dataset) -> Fitted:
        raise DataError("the readings learner needs turns with `semantics` or entities")

    def fit_frames(
        self, data: Dataset, frames: dict[str, Frame], of_values: Sequence[dict[str, float]]
    ) -> Fitted:
        """Each example's act names its frame, and `of_values` has what its values add to the parts.

        `frames` gains some that were not seen.
        """
        counts = Counter(frames[example.act] for example in data.train)
        new = (frame for frame in _unseen(counts) if frame not in counts)
        unseen = [*dict.fromkeys(islice(new, 4 * _MOST_UNSEEN))]  # many slots give millions
        frames.update((frame_name(frame), frame) for frame in unseen[:_MOST_UNSEEN])
        names = (*data.acts, *map(frame_name, unseen[:_MOST_UNSEEN]))
        part_of: dict[str, int] = {}
        parts = tuple(
            tuple(part_of.setdefault(p, len(part_of)) for p in frame.parts())
            for frame in map(frames.__getitem__, names)
        )
        members = csr_array([np.isin(np.arange(len(part_of)), each) for each in parts], dtype=float)

        least_count = 1 + len(data.train) // _TURNS_PER_COUNT
        columns, matrix = fit_matrix([e.turn for e in data.train], self.features, least_count)
        matrix = vstack([matrix, apply_matrix([e.turn for e in data.dev], self.features, columns)])
        turns = hstack([csr_array(np.ones((matrix.shape[0], 1))), matrix], "csr", np.float32)
        position = {name: index for index, name in enumerate(names)}
        truth = np.array([position.get(e.act, -1) for e in (*data.train, *data.dev)])
        evidence = np.zeros((len(of_values), len(part_of)), np.float32)
        for row, gains in enumerate(of_values):
            for name in gains.keys() & part_of.keys():
                evidence[row, part_of[name]] = gains[name]
        tuned = tune(_Frames(self, turns, evidence, members, truth), self.rates, data)

        scores, labels = tuned.best.scores.astype(float), truth[-len(data.held_out) :]
        kinds = np.array([example.turn.kind for example in data.held_out])
        scales = {}
        for kind in np.unique(kinds).tolist():
            scales[kind] = round(min(fit_scale(scores[kinds == kind], labels[kinds == kind]), 3), 3)
            scores[kinds == kind] *= scales[kind]
        weights = tuned.model.weights.T
        scorer = FrameScorer(
            names,
            self.features,
            columns.table(weights[:, 1:], weights[:, 0], np.float16),
            tuple(part_of),
            parts,
            tuned.model.bias,
            scales,
        )
        details = {"rate": tuned.best.setting, "scales": scales}
        return Fitted(scorer, [Scores(row) for row in softmax(scores, axis=1)], details)

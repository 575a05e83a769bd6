"""Fits the pooling model: how much to believe a value, given the recogniser's scores for it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dialact.features.span_words import Feature
from dialact.input.tokens import words_of
from dialact.readings.decoding.candidates import PooledValue
from dialact.readings.decoding.pooling import Pool
from dialact.readings.decoding.pooling_model import (
    BELIEF,
    BELIEF_SCALE,
    VALUE,
    VALUE_WORDS,
    count_paths,
    frame_paths,
    value_features,
)
from dialact.readings.decoding.values import read_sentences, turn_features
from dialact.scorers.weights import WeightTable
from dialact.slots.mentions import Slots
from dialact.slots.spans import SpanModel
from dialact_training.data.dataset import Example, Indices
from dialact_training.fitting.matrix import Columns, GrowingVocabulary, stack_rows
from dialact_training.fitting.softmax import Problem, Schedule, fit_softmax
from dialact_training.learners.mentions.framing import frame_of
from dialact_training.learners.mentions.placing import values_of

_SCHEDULE = Schedule(passes=4, rate=0.2, l1=0.1)
# Where fitting starts, and what a bot without recognised turns keeps. These are round figures that
# suited the simulated N-best lists of two small bots as well as a fit to each bot's own did.
_PRIOR: dict[Feature, float] = {
    BELIEF: BELIEF_SCALE,
    ("in list", "posterior"): 3.0,
    ("in context", ">0.95"): 1.0,
    ("prompted", "request", "its slot"): 1.0,
    ("belief", "a further value of its slot", "nbest"): -2.0,
    ("belief", "a further value of its slot", "network"): -2.0,
}
_OWN_SCALE = 0.25  # The many features of one value alone take smaller steps than the shared few.


class PooledTurn(NamedTuple):
    """The pooled values of one turn."""

    features: list[tuple[Indices, NDArray[np.float64]]]
    facts: list[tuple[int, int, bool]]  # each one's group, slot, and whether it was meant
    whole: bool  # whether every value that was meant is among them


def _is_meant(entry: PooledValue, example: Example) -> bool:
    candidate = entry.candidate
    said = {
        words_of(str(each))
        for each in (candidate.value, candidate.resolved and candidate.resolved.value)
    }
    return candidate.value is not None and any(
        item.slot == entry.slot and words_of(item.value or "") in said
        for item in values_of(example)
    )


class PoolingFitter:
    """Gathers the pooled values of recognised turns, under any fold's span model, and fits them."""

    def __init__(self, slot_names: Sequence[str], *, holding: bool) -> None:
        self._column = {slot: column for column, slot in enumerate(slot_names)}
        self._vocabulary = GrowingVocabulary()
        self._prior = count_paths([*_PRIOR], self._vocabulary)
        self._holding = holding

    def gather(
        self, examples: Iterable[Example], slots: Slots, model: SpanModel
    ) -> Iterator[PooledTurn]:
        pool, bias = Pool(slots, model), cache(model.bias)
        for example in examples:
            turn, frame = example.turn, frame_of(example, holding=self._holding)
            of_turn = bias(turn_features(frame, turn))
            pooled = pool.pool(read_sentences(slots, turn), of_turn, turn)
            features, facts, taken = [], [], set()
            for entry, (nodes, values) in zip(
                pooled, value_features(pooled, turn, self._vocabulary), strict=True
            ):
                paths = frame_paths(frame, entry.slot, strongest=entry.strongest)
                of_frame = count_paths(paths, self._vocabulary)[0]
                features.append(
                    (
                        np.concatenate([nodes, of_frame]),
                        np.concatenate([values, np.ones(len(of_frame))]),
                    )
                )
                meant = entry.group not in taken and _is_meant(entry, example)
                if meant:
                    taken.add(entry.group)
                facts.append((entry.group, self._column[entry.slot], meant))
            yield PooledTurn(features, facts, len(taken) >= len(values_of(example)))

    def fit(self, turns: Sequence[PooledTurn], labelled: set[str]) -> WeightTable:
        # Values that compete for the same words form one example, with a first row for "none".
        nothing = np.zeros(0, np.intp), np.zeros(0)
        # Two rows before any example keep the prior's features, however rare they are.
        rows, slots, meant = [self._prior] * 2, [0, 0], [False] * 2
        starts = []
        for turn in turns:
            values = sorted(zip(turn.facts, turn.features, strict=True), key=lambda each: each[0])
            for _, group in groupby(values, lambda each: each[0][0]):
                facts, features = zip(*group, strict=True)
                starts.append(len(rows))
                rows += nothing, *features
                slots += 0, *(slot for _, slot, _ in facts)
                meant += not any(right for *_, right in facts), *(right for *_, right in facts)
        counted = stack_rows(rows, len(self._vocabulary))
        columns, matrix = Columns.select(counted, self._vocabulary, 2)
        paths = [columns.vocabulary.path(node) for node in columns.nodes.tolist()]
        own = np.array([path[0] == VALUE_WORDS for path in paths])
        prior = np.array([_PRIOR.get(path, 0.0) for path in paths])
        scales = np.where(own, _OWN_SCALE, 1)

        # A feature has a weight for each slot and, unless it is one value's, one that all share.
        blocks = [
            matrix * scales * (np.array(slots) == slot)[:, None] for slot in self._column.values()
        ]
        design = hstack([*blocks, matrix * ~own], "csr")
        design.eliminate_zeros()
        targets, offsets = csr_array(np.c_[meant], dtype=np.float32), np.c_[matrix @ prior]
        problem = Problem(design, targets, offsets=offsets, starts=np.array([*starts, len(rows)]))
        fitted = fit_softmax(problem, _SCHEDULE).weights.reshape(-1, len(paths))
        # A value that no turn is labelled with occurs only in error. Its own weights take that
        # blame during fitting, and without them it is then believed like any other of its slot.
        kept = [path[0] not in (VALUE, VALUE_WORDS) or path[1] in labelled for path in paths]
        weights = (fitted[:-1] * scales + fitted[-1] + prior) * kept
        return columns.table(weights, np.zeros(len(weights)), np.float16)

"""Fits how much to believe a value, from how well the recogniser heard it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.input.tokens import words_of
from dialact.scorers.mentions import read_sentences, turn_features
from dialact.scorers.weights import WeightTable
from dialact.slots.hearing import (
    BELIEF,
    BELIEF_SCALE,
    VALUE,
    VALUE_WORDS,
    count_paths,
    frame_paths,
    value_features,
)
from dialact.slots.mentions import Slots
from dialact.slots.pooling import Heard, Pool
from dialact.slots.spans import SpanModel
from dialact_training.data.dataset import Example, Indices
from dialact_training.fitting.ftrl import Rows, Table, step
from dialact_training.fitting.matrix import Columns, GrowingVocabulary, stack_rows
from dialact_training.learners.mentions.framing import frame_of
from dialact_training.learners.mentions.placing import values_of
from dialact_training.solver.compiled import compiled

_EPOCHS = 4
_RATE, _L1 = 0.2, 0.1  # of the few features that all values share
_OWN_RATE, _OWN_L1 = 0.07, 0.8  # of those of one value


class HeardTurn(NamedTuple):
    """The values heard in one turn."""

    features: list[tuple[Indices, NDArray[np.float64]]]
    facts: list[tuple[int, int, bool]]  # each one's group, slot, and whether it was meant
    whole: bool  # whether every value that was meant is among them


def _is_meant(entry: Heard, example: Example) -> bool:
    claim = entry.claim
    said = {words_of(str(each)) for each in (claim.value, claim.resolved and claim.resolved.value)}
    return claim.value is not None and any(
        item.slot == entry.slot and words_of(item.value or "") in said
        for item in values_of(example)
    )


class Listener:
    """Gathers what was heard in recognised turns, under any of the folds' span models."""

    def __init__(self, slot_names: Sequence[str], *, holding: bool) -> None:
        self._column = {slot: column for column, slot in enumerate(slot_names)}
        self._vocabulary = GrowingVocabulary()
        self._belief = count_paths([BELIEF], self._vocabulary)[0][0]
        self._holding = holding

    def listen(
        self, examples: Iterable[Example], slots: Slots, model: SpanModel
    ) -> Iterator[HeardTurn]:
        pool, bias = Pool(slots, model), cache(model.bias)
        for example in examples:
            turn, frame = example.turn, frame_of(example, holding=self._holding)
            of_turn = bias(turn_features(frame, turn))
            heard = pool.heard(read_sentences(slots, turn), of_turn, turn)
            features, facts, taken = [], [], set()
            for entry, (nodes, values) in zip(
                heard, value_features(heard, turn, self._vocabulary), strict=True
            ):
                paths = frame_paths(frame, entry.slot, strongest=entry is heard[0])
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
            yield HeardTurn(features, facts, len(taken) >= len(values_of(example)))

    def fit(self, turns: Sequence[HeardTurn], labelled: set[str]) -> WeightTable:
        """Without turns to learn from, the pooled belief stands as it is."""
        rows, facts = [(np.array([self._belief]), np.ones(1))] * 2, [(-1, 0, False)] * 2
        for number, turn in enumerate(turns):
            for place in sorted(range(len(turn.facts)), key=turn.facts.__getitem__):
                group, column, meant = turn.facts[place]
                rows.append(turn.features[place])
                facts.append((number * 1000 + group, column, meant))
        columns, matrix = Columns.select(
            stack_rows(rows, len(self._vocabulary)), self._vocabulary, 2
        )
        groups, slots, meant = np.array(facts, np.int64).T.copy()
        starts = np.r_[np.flatnonzero(np.diff(groups)) + 1, len(groups)]
        paths = [columns.vocabulary.path(node) for node in columns.nodes.tolist()]
        own = np.array([path[0] == VALUE_WORDS for path in paths])
        table = Table.zeros(len(paths), len(self._column) + 1)  # the last column is every slot's
        table.start_at(paths.index(BELIEF), len(self._column), BELIEF_SCALE, _RATE, _L1)
        random = np.random.default_rng(0)
        for _ in range(_EPOCHS):
            order = random.permutation(len(starts) - 1)
            _epoch(Rows.of(matrix), own, starts, slots, meant, table, order)
        # A value that no turn is labelled with is heard only in error. Its own weights take that
        # blame during fitting, and without them it is then believed like any other of its slot.
        kept = [path[0] not in (VALUE, VALUE_WORDS) or path[1] in labelled for path in paths]
        weights = (table.weights[:, :-1] + table.weights[:, -1:]).T * kept
        return columns.table(weights, np.zeros(len(weights)), np.float16)


@compiled
def _epoch(
    rows: Rows, own: NDArray[np.bool_], starts: Indices, slots: Indices, meant: Indices,
    table: Table, order: Indices,
) -> None:  # fmt: skip
    """A softmax over each group's values and "none of them"."""
    every = table.weights.shape[1] - 1
    for group in order:
        first = starts[group]
        odds = np.zeros(starts[group + 1] - first)
        for place in range(len(odds)):
            for entry in range(rows.starts[first + place], rows.starts[first + place + 1]):
                weights = table.weights[rows.columns[entry]]
                odds[place] += rows.values[entry] * (weights[slots[first + place]] + weights[every])
        odds = np.exp(np.minimum(odds, 50.0))
        errors = odds / (1 + odds.sum()) - meant[first : first + len(odds)]
        for place in range(len(odds)):
            slot = slots[first + place]
            for entry in range(rows.starts[first + place], rows.starts[first + place + 1]):
                feature, slope = rows.columns[entry], errors[place] * rows.values[entry]
                if own[feature]:
                    step(table, feature, slot, slope, _OWN_RATE, _OWN_L1)
                else:
                    step(table, feature, slot, slope, _RATE, _L1)
                    step(table, feature, every, slope, _RATE, _L1)

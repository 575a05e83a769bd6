"""Examples of whole readings as the arrays that the optimiser works on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dialact.acts import Item
from dialact.features import FeatureSettings
from dialact.features.values import VALUE_WORDS, Lexicon, SlotValue, value_features
from dialact.scorers.base import Floats
from dialact.scorers.shapes import Inventory
from dialact_training.data.dataset import Example, Indices
from dialact_training.fitting.matrix import Columns, GrowingVocabulary, fit_matrix, stack_rows
from dialact_training.learners.readings.inventory import Shape, shape_of
from dialact_training.progress import progress


class Rows(NamedTuple):
    """A compressed sparse row matrix, in a form that Numba can take."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]
    width: int

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        rows = csr_array(matrix)
        return cls(
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int32),
            rows.data.astype(np.float32),
            rows.shape[1],
        )


class Problem(NamedTuple):
    """A filler is one heard value as one open part of one turn."""

    turns: Rows  # (turns, 1 + features); the first column is all ones
    mentions: Rows  # (heard values, value features)
    shared: NDArray[np.bool_]  # which value features are few and frequent
    shapes: Rows  # (shapes, parts)
    open_parts: int
    filler_starts: NDArray[np.int64]  # each turn's range of fillers
    filler_mention: NDArray[np.int64]
    filler_part: NDArray[np.int64]
    filler_true: NDArray[np.int64]
    true_shape: NDArray[np.int64]  # -1 if the inventory lacks it


def build_problem(
    examples: Sequence[Example],
    settings: FeatureSettings,
    min_count: int,
    values: Sequence[SlotValue],
    inventory: Inventory,
    shape_position: dict[Shape, int],
) -> tuple[Problem, Columns, Columns]:
    """The problem, and the columns of its `turns` (after the first) and of its `mentions`."""
    lexicon, vocabulary = Lexicon(values, settings), GrowingVocabulary()
    mentions: list[tuple[Indices, Floats]] = []
    masked_turns, fillers, starts = [], [], [0]
    for example in progress(examples, "Finding values"):
        masked, heard = lexicon.scan(example.turn)
        masked_turns.append(masked)
        filled = set()
        for index, evidence in heard.items():
            value = values[index]
            for part, item in enumerate(inventory.open_items):
                if item.slot == value.slot:
                    true = Item(item.act, value.slot, value.value) in (example.items or ())
                    fillers.append((len(mentions), part, true and part not in filled))
                    if true:
                        filled.add(part)
            mentions.append(value_features(example.turn, value, evidence, vocabulary))
        starts.append(len(fillers))

    turn_columns, turns = fit_matrix(masked_turns, settings, min_count)
    counted = stack_rows(mentions, len(vocabulary))
    mention_columns, counted = Columns.select(counted, vocabulary, min_count)
    mention, part_of, is_true = np.array(fillers, np.int64).reshape(-1, 3).T.copy()
    problem = Problem(
        turns=Rows.of(hstack([csr_array(np.ones((len(examples), 1))), turns])),
        mentions=Rows.of(counted),
        shared=np.array([name != VALUE_WORDS for name in mention_columns.feature_sets()], bool),
        shapes=Rows.of((np.ones(len(inventory.members[0])), inventory.members)),
        open_parts=len(inventory.open_items),
        filler_starts=np.array(starts),
        filler_mention=mention,
        filler_part=part_of,
        filler_true=is_true,
        true_shape=np.array([shape_position.get(shape_of(example), -1) for example in examples]),
    )
    return problem, turn_columns, mention_columns

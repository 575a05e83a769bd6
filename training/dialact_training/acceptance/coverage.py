"""Tabulates how like each word is to the words of each act's examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.acceptance.coverage import STEPS, CoverageTable
from dialact.acts import NULL
from dialact.features.word_parts import find_stem
from dialact_training.data.dataset import Dataset, Example
from dialact_training.teaching.act_names import act_names
from dialact_training.teaching.teacher.word_table import Vectors, unit_rows

_WORDS_PER_ACT = 300  # the commonest of its examples
_LEAST_AFFINITY = 0.15
_MOST_ACTS = 16  # for one word
_FLUENT = 0.7  # the share of the examples' words that a teacher of their language has
_HALF_WEIGHT = 10  # Without a teacher, the examples' word of this rank weighs half.
_PIECE = 2_000  # words at a time


class WordSimilarity(NamedTuple):
    """Words, commonest first. Without vectors, a word is like itself alone."""

    words: list[str]
    vectors: Vectors  # (words, size) unit rows, or empty
    weights: Vectors  # from 0 to 1: how much each word says

    def restricted(self, said: Iterable[str]) -> list[int]:
        """The positions of the words that stand for any of `said`."""
        numbers = {word: number for number, word in enumerate(self.words)}
        return sorted({n for word in set(said) if (n := find_stem(word, numbers)) is not None})


def word_similarity(data: Dataset, *, use_teacher: bool) -> WordSimilarity:
    """By the teacher's word vectors, if there is one that knows the examples' language."""
    said = Counter(word for e in data.train if e.act != NULL for word in e.turn.words)
    said.update(word for name in act_names(data.acts).values() for word in name)
    most, spelled = _WORDS_PER_ACT * len(data.acts), [w for w in said.elements() if w.isalpha()]
    table = data.teacher.tables.general if data.teacher and use_teacher else None
    if table is None or sum(word in table.numbers for word in spelled) < _FLUENT * len(spelled):
        words = [word for word, _ in said.most_common(most)]
        ranks = np.arange(1, len(words) + 1, dtype=np.float32)
        return WordSimilarity(words, np.zeros((0, 0), np.float32), ranks / (ranks + _HALF_WEIGHT))
    lacking = [word for word, _ in said.most_common() if table.row_of[word] is None][:most]
    vectors = np.pad(unit_rows(table.vectors), ((0, len(lacking)), (0, 0)))
    lengths = np.minimum(np.linalg.norm(table.vectors, axis=1), 1)
    weights = np.pad(lengths, (0, len(lacking)), constant_values=1)
    return WordSimilarity([*table.words, *lacking], vectors, weights)


def coverage_table(
    examples: Sequence[Example], similarity: WordSimilarity, rows: Sequence[int] | None = None
) -> CoverageTable | None:
    """With a row for each of the similarity's words, or only for those at `rows`."""
    chosen = np.arange(len(similarity.words)) if rows is None else np.array(rows, np.intp)
    of_act = _words_by_act(examples, similarity.words)
    if not of_act or not chosen.size:
        return None
    pieces = np.array_split(chosen, 1 + len(chosen) // _PIECE)
    affinities = np.vstack([_affinities(p, [*of_act.values()], similarity.vectors) for p in pieces])
    words, acts = np.nonzero(affinities)
    return CoverageTable(
        tuple(of_act),
        [similarity.words[row] for row in chosen],
        np.rint(STEPS * similarity.weights[chosen]).astype(np.uint8),
        np.bincount(words, minlength=len(chosen)).astype(np.uint8),
        acts.astype(np.min_scalar_type(len(of_act))),
        affinities[words, acts],
    )


def _words_by_act(examples: Sequence[Example], words: Sequence[str]) -> dict[str, list[int]]:
    """The positions among `words` of each act's commonest words, and of those of its name."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        if example.act != NULL:
            counts[example.act].update(example.turn.words)
    acts, numbers = sorted(counts), {word: number for number, word in enumerate(words)}
    names, found = act_names(acts), {}
    for place, act in enumerate(acts):
        said = [*names.get(place, ()), *dict(counts[act].most_common(_WORDS_PER_ACT))]
        if rows := {n for word in said if (n := find_stem(word, numbers)) is not None}:
            found[act] = sorted(rows)
    return found


def _affinities(
    rows: NDArray[np.intp], of_act: list[list[int]], vectors: Vectors
) -> NDArray[np.uint8]:
    """(rows, acts), in steps, with the small ones left out."""
    anchors, columns = np.unique(np.concatenate(of_act), return_inverse=True)
    alike = (anchors[:, None] == rows).astype(np.float32)
    if vectors.size:
        np.maximum(alike, vectors[anchors] @ vectors[rows].T, out=alike)
    ends = np.cumsum([len(words) for words in of_act])
    best = np.stack([alike[own].max(axis=0) for own in np.split(columns, ends[:-1])], axis=1)
    best -= best.mean(axis=1, keepdims=True)
    best[best < _LEAST_AFFINITY] = 0
    np.put_along_axis(best, np.argsort(-best, axis=1, kind="stable")[:, _MOST_ACTS:], 0, axis=1)
    return np.asarray(np.rint(STEPS * best), np.uint8)

"""Word vectors: as features while training, and as weights and prototypes in the artifact."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dialact.acts import NULL
from dialact.features import FeatureSettings, length_factor
from dialact.features.hypotheses import weighted_hypotheses, word_counts
from dialact.input.turn import Turn
from dialact.scorers.vectors import Prototypes, WordVectors
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.softmax import one_hot
from dialact_training.teaching.frames import plain_words
from dialact_training.teaching.teacher.word_table import (
    SIZE,
    Vectors,
    WordTable,
    principal_axes,
    unit_rows,
)

_MOST_OWN_WORDS = 5_000
_RECURRING = 3  # unlabelled or made-up turns. A rarer word may be private, or gibberish.
_PLAIN_LENGTH = 0.3  # of the random vector of a word that carries no topic
_UNKNOWN_LENGTH = 1.0  # that a word without a vector adds to a turn's, at right angles to all acts
_MOST_RANK = 128
_STEP = 0.25  # of a code, in standard deviations: the artifact then deflates to 4 bits a code


def word_table(data: Dataset) -> WordTable:
    """The teacher's words and the user's own.

    Without a teacher the vectors are random, so that a word is like itself and no other.
    """
    own = [e for e in data.train if not e.made_up] or data.train
    uses = Counter(word for example in own for word in example.turn.words if word.isalpha())
    others = [*data.unlabelled, *(example.turn for example in data.train if example.made_up)]
    heard = Counter(w for turn in others for w in dict.fromkeys(turn.words) if w.isalpha())
    uses.update({word: count for word, count in heard.items() if count >= _RECURRING})
    words = [word for word, _ in uses.most_common(_MOST_OWN_WORDS)]
    if teacher := data.teacher:
        table = teacher.tables.for_requests
        new = [word for word in words if table.row_of[word] is None]
        return table.extended(new, table.project(teacher.encode(new)))
    plain = plain_words([example.turn.words for example in own], data.labels(own).tolist())
    lengths = np.array([_PLAIN_LENGTH if word in plain else 1 for word in words], np.float32)
    vectors = unit_rows(np.random.default_rng(0).standard_normal((len(words), SIZE), np.float32))
    nothing = np.zeros(0, np.float32)
    return WordTable(words, lengths[:, None] * vectors, nothing, nothing)


class Sentences(NamedTuple):
    """Turns as the counts of the words of a table."""

    counts: csr_array  # (turns, words)
    factors: Vectors  # by which serving multiplies each turn's features
    unknown: Vectors  # how many of each turn's words have no vector

    @classmethod
    def of(cls, turns: Sequence[Turn], table: WordTable, settings: FeatureSettings) -> "Sentences":
        starts, columns, values = [0], [], []
        unknown = np.zeros(len(turns), np.float32)
        for number, turn in enumerate(turns):
            for word, count in word_counts(weighted_hypotheses(turn, settings)).items():
                if (column := table.row_of[word]) is not None:
                    columns.append(column)
                    values.append(count)
                elif word.isalpha():
                    unknown[number] += count
            starts.append(len(columns))
        shape = len(turns), len(table.words)
        counts = csr_array((values, np.array(columns, np.intp), starts), shape, np.float32)
        factors = [length_factor(turn.words) if settings.per_length else 1 for turn in turns]
        return cls(counts, np.array(factors, np.float32), unknown)

    def sums(self, rows: Indices, table: WordTable) -> Vectors:
        """The turns' vectors, as serving has them."""
        return np.asarray(self.counts[rows] @ table.vectors * self.factors[rows, None])

    def nearness(self, rows: Indices, table: WordTable, meaning: "Meaning") -> Vectors:
        """Each turn's cosine to each act's prototype, as `Prototypes` works it out."""
        counts = self.counts[rows]
        said = np.unique(counts.indices)
        counts, directions = counts[:, said], meaning.directions()
        codes, remainders = _split(table.vectors[said], directions)
        sums, unknown = counts @ codes, _UNKNOWN_LENGTH**2 * self.unknown[rows]
        lengths = np.sqrt(np.square(sums).sum(axis=1) + counts @ remainders**2 + unknown)
        products = sums @ (directions.T @ meaning.centres)
        return np.asarray(products / np.maximum(lengths, 1e-9)[:, None], np.float32)


class Meaning(NamedTuple):
    """What a model makes of a turn's vector."""

    weights: Vectors  # (size, acts)
    centres: Vectors  # (size, acts)

    def directions(self) -> Vectors:
        """(size, rank) orthonormal columns, which span the weights and centres or most of them."""
        both = np.c_[unit_rows(self.weights.T).T, self.centres]
        return principal_axes(both.T, int(np.clip(both.any(axis=0).sum(), 1, _MOST_RANK)))


def centres_of(sums: Vectors, labels: Indices, acts: Sequence[str]) -> Vectors:
    """`null` gets zeros, because turns that are out of scope share no topic."""
    centres = unit_rows(one_hot(labels, len(acts)).T @ unit_rows(sums))
    return np.asarray(centres.T * [act != NULL for act in acts], np.float32)


def _split(vectors: Vectors, directions: Vectors) -> tuple[Vectors, Vectors]:
    """Each vector's coordinates along `directions`, and the length of the rest of it."""
    codes = vectors @ directions
    rest = np.einsum("ij,ij->i", vectors, vectors) - np.einsum("ij,ij->i", codes, codes)
    return codes, np.sqrt(rest.clip(0))


def export(table: WordTable, meaning: Meaning, boundary: float, slope: float) -> WordVectors | None:
    if not table.words:
        return None
    directions = meaning.directions()
    codes, remainders = _split(table.vectors, directions)
    step = max(_STEP * codes.std(), np.abs(codes).max() / 127, remainders.max() / 255)
    prototypes = Prototypes(
        directions.T @ meaning.centres,
        np.rint(remainders / step).astype(np.uint8),
        float(_UNKNOWN_LENGTH / step),
        boundary,
        slope,
    )
    # Stored by column, where like sizes lie together and deflate better.
    stored = np.asfortranarray(np.rint(codes / step), np.int8)
    return WordVectors(table.words, stored, step * directions.T @ meaning.weights, prototypes)

"""Sorts the teacher's words into classes, so that an open slot knows a city from a song."""

from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dialact.features.word_kinds import WordClasses
from dialact_training.teaching.teacher import Teacher

_GRAINS = (24, 80, 250, 700, 2_000)  # how many classes each sorting has
_MOST_WORDS = 24_000
_DIMENSIONS = 96
_ROUNDS = 6


def _sort(vectors: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """Spherical k-means, from centres spread evenly over the words."""
    centres = vectors[:: max(len(vectors) // count, 1)][:count].copy()
    for _ in range(_ROUNDS):
        pieces = np.array_split(vectors, 1 + len(vectors) // 2_000)
        nearest = np.concatenate([(piece @ centres.T).argmax(axis=1) for piece in pieces])
        np.add.at(centres, nearest, vectors)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return nearest


@cache
def word_classes(teacher: Teacher) -> WordClasses:
    words, vectors = teacher.word_vectors()
    words, vectors = words[:_MOST_WORDS], vectors[:_MOST_WORDS]
    name = f"word classes {_GRAINS} {_DIMENSIONS} {_ROUNDS} {crc32(vectors.tobytes())}"
    stored = teacher.cache.remembered(name, lambda: _clusters(vectors).astype(np.uint16).tobytes())
    return WordClasses(tuple(words), np.frombuffer(stored, np.uint16).reshape(len(words), -1))


def _clusters(vectors: NDArray[np.float32]) -> NDArray[np.intp]:
    vectors = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIMENSIONS:]
    vectors = (vectors @ axes).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return np.stack([_sort(vectors, count) for count in _GRAINS], axis=1)

"""The teacher's word vectors: as features while training, and as weights in the artifact."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact.features.word_parts import find_stem
from dialact.input.turn import Turn
from dialact.memo import Memo
from dialact.scorers.vectors import WordVectors
from dialact_training.learners.dropout.counting import count_words
from dialact_training.learners.dropout.model import Singles
from dialact_training.teaching.teacher import Teacher

_HALF_WEIGHT = 100  # The word of this rank counts half, as the commonest words say least.
_MOST_RANK = 128
_STEP = 0.25  # of a code, in standard deviations: the artifact then deflates to 4 bits a code


class Meanings:
    """Without a teacher there are no words, and all of this is empty."""

    def __init__(self, teacher: Teacher | None) -> None:
        self.words: list[str] = []
        self.vectors = np.zeros((0, 0), np.float32)
        if teacher:
            self.words, vectors = teacher.word_vectors()
            vectors = vectors - vectors.mean(axis=0)
            ranks = np.arange(len(vectors), dtype=np.float32)[:, None] + 1
            self.vectors = vectors / np.sqrt(np.square(vectors).sum(axis=1).mean())
            self.vectors *= ranks / (ranks + _HALF_WEIGHT)

    def count(self, turns: Sequence[Turn], settings: FeatureSettings) -> csr_array:
        """(turns, words), with the values that serving gives them."""
        listed = {word: number for number, word in enumerate(self.words)}
        stems = Memo[str, int | None](lambda word: find_stem(word, listed))
        return count_words(turns, settings, stems.__getitem__, len(listed))

    def export(self, weights: Singles) -> WordVectors | None:
        """Each word's vector times (size, outputs) `weights`. The last output is kept apart."""
        if not self.words:
            return None
        acts, foreign = weights[:, :-1].astype(float), weights[:, -1:]
        # The directions in which the words' weights differ most, by a singular value decomposition.
        spreads, axes = np.linalg.eigh(self.vectors.T.astype(float) @ self.vectors)
        root = axes * np.sqrt(spreads.clip(0))
        _, sizes, directions = np.linalg.svd(root.T @ acts, full_matrices=False)
        directions = directions[sizes > 1e-3 * sizes[0]][:_MOST_RANK]
        parts = [self.vectors @ (acts @ directions.T).astype(np.float32), self.vectors @ foreign]
        steps = [max(_STEP * p.std(), np.abs(p).max() / 127, 1e-9) if p.size else 1 for p in parts]
        codes = np.hstack([np.rint(part / step) for part, step in zip(parts, steps, strict=True)])
        basis = np.zeros((len(directions) + 1, weights.shape[1]), np.float32)
        basis[:-1, :-1], basis[-1, -1] = steps[0] * directions, steps[1]
        # Stored by column, where like sizes lie together and deflate better.
        return WordVectors(self.words, np.asfortranarray(codes, np.int8), basis)

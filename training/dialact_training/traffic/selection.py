"""Picks turns that are doubtful, like many other doubtful turns, and unlike each other.

The most doubtful turns alone teach little more than random ones, as they are oddities or all of
one kind. So each pick is the turn that most adds to the cover of its neighbours' doubt: greedy
facility location.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from dialact_training.data.dataset import Indices
from dialact_training.teaching.teacher import Teacher
from dialact_training.traffic.pool import Candidate

_NEIGHBOURS = 16
_BLOCK = 256  # rows of similarities at a time
_ALIKE = 0.5  # the least cosine of a neighbour that has a say in a turn's act
_LEAST_VOTERS = 3
_DISSENT_WEIGHT = 0.5  # beside the model's own doubt
_SAME_WORDS, _SAME_MEANING = 0.85, 0.95  # the least cosine of near-duplicates


class Pick(NamedTuple):
    candidate: Candidate
    times: int  # with its near-duplicates
    rival: str | None  # another act, if most of its neighbours are read so


class _Space:
    """Sentences as unit vectors: the teacher's or, without one, of their words by TF-IDF."""

    def __init__(self, texts: Sequence[str], teacher: Teacher | None) -> None:
        self._vectors: Any
        if teacher:
            self._vectors = teacher.encode(texts)
            self._transposed = self._vectors.T
        else:
            from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

            words = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, dtype=np.float32)
            self._vectors = words.fit_transform(texts)
            self._transposed = self._vectors.T.tocsr()
        self.same = _SAME_MEANING if teacher else _SAME_WORDS

    def cosines(self, start: int, count: int) -> NDArray[np.float32]:
        """Of `count` sentences with all."""
        products = self._vectors[start : start + count] @ self._transposed
        return np.asarray(products.toarray() if issparse(products) else products)

    def neighbours(self) -> Iterator[tuple[Indices, NDArray[np.float32]]]:
        """Each sentence's nearest, itself among them, with their cosines."""
        size = self._vectors.shape[0]
        for start in range(0, size, _BLOCK):
            cosines = self.cosines(start, _BLOCK)
            nearest = np.argpartition(-cosines, min(_NEIGHBOURS, size) - 1)[:, :_NEIGHBOURS].copy()
            yield from zip(nearest, np.take_along_axis(cosines, nearest, axis=1), strict=True)


def _dissent(candidate: Candidate, voters: Sequence[Candidate]) -> float:
    """How little its neighbours' readings support its act, from 0 to 1."""
    against = sum(1 - voter.probs.get(candidate.act, 0.0) for voter in voters)
    return against / max(len(voters), _LEAST_VOTERS)


def _rival(candidate: Candidate, voters: Sequence[Candidate]) -> str | None:
    for act, votes in Counter(voter.act for voter in voters).most_common(1):
        if act != candidate.act and 2 * votes > max(len(voters), _LEAST_VOTERS):
            return act
    return None


def select(candidates: Sequence[Candidate], count: int, teacher: Teacher | None) -> list[Pick]:
    """At most `count`, the most useful first."""
    if not candidates:
        return []
    space = _Space([candidate.text for candidate in candidates], teacher)
    neighbours = list(space.neighbours())

    def voters(row: int) -> list[Candidate]:
        nearest, cosines = neighbours[row]
        return [candidates[other] for other in nearest[cosines >= _ALIKE] if other != row]

    times = np.array([candidate.times for candidate in candidates])
    need = np.array(
        [c.doubt + _DISSENT_WEIGHT * _dissent(c, voters(row)) for row, c in enumerate(candidates)]
    )
    # Counts are damped, or the commonest turns would be picked however sure the model is.
    at_stake, merit = np.sqrt(times) * need, (1 + np.log(times)) * need
    cover, taken = np.zeros(len(candidates)), np.zeros(len(candidates), bool)

    def gain(row: int) -> float:
        nearest, cosines = neighbours[row]
        return float(merit[row] * (at_stake[nearest] @ np.maximum(cosines - cover[nearest], 0)))

    picks: list[Pick] = []
    queue = sorted((-gain(row), row) for row in range(len(candidates)))
    while queue and len(picks) < count:
        _, row = heapq.heappop(queue)
        if taken[row]:
            continue
        # Gains only fall, so one that is still ahead of the next's stale gain is the greatest.
        if queue and (entry := (-gain(row), row)) > queue[0]:
            heapq.heappush(queue, entry)
            continue
        candidate, (cosines,) = candidates[row], space.cosines(row, 1)
        alike = {row, *np.flatnonzero((cosines >= space.same) & ~taken).tolist()}
        same = [other for other in alike if candidates[other].reading == candidate.reading]
        taken[same] = True
        np.maximum(cover, cosines * (cosines >= neighbours[row][1].min()), out=cover)
        picks.append(Pick(candidate, int(times[same].sum()), _rival(candidate, voters(row))))
    return picks

"""Makes up sentences like the user's, for the teacher to label.

The closer they are to real ones, the better the student: junk words make the teacher unsure.
So sentences are joined where they share a word, and a word gives way to one of like meaning.
"""

from collections.abc import Iterator, Sequence
from itertools import count, groupby
from random import Random
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dialact.features.word_parts import find_stem
from dialact.input.tokens import Words
from dialact_training.teaching.frames import BLANK, frames, plain_words
from dialact_training.teaching.teacher.encoder import Teacher
from dialact_training.teaching.teacher.word_table import Vectors, unit_rows

_LONGEST = 22  # words
_SIBLINGS = 5  # the acts nearest to an act, with which it is most easily confused
_NEIGHBOURS = 40  # of a word
_CHOICES = 15  # those of them that best suit the sentence
_TOPIC = 0.5  # how much the sentence counts in that, beside the word
_RARITY = 0.015  # what a neighbour loses for each e-fold of its rank
_COMMONEST = 30  # no random word is among these
_PIECE = 512


class MadeUp(NamedTuple):
    words: Words
    sources: tuple[int, ...] = ()  # the sentences that it is made of


def _random_word(words: Sequence[str], random: Random, among: int) -> str:
    """One of the first `among`, about as often as Zipf's law has it."""
    among = min(among, len(words) - 1)
    return words[min(int(_COMMONEST * (among / _COMMONEST) ** random.random()), among)]


class Variations:
    """`vectors` say what each of `sentences` is about."""

    def __init__(
        self, teacher: Teacher, sentences: Sequence[Words], labels: list[int], vectors: Vectors
    ) -> None:
        self._sentences, self._labels, self._vectors = sentences, labels, vectors
        self._random = Random(0)
        self.plain = plain_words(sentences, labels)
        self._rows: dict[int, list[int]] = {}
        for row, label in enumerate(labels):
            self._rows.setdefault(label, []).append(row)
        acts = list(self._rows)
        # Common frames stand in for the many ways to ask that a few sentences lack.
        self._framed = max(0.1, 100 / (200 + len(sentences)))
        centres = unit_rows(np.array([vectors[rows].mean(axis=0) for rows in self._rows.values()]))
        nearest = np.argsort(-centres @ centres.T, axis=1)[:, 1 : 1 + _SIBLINGS].tolist()
        self._siblings = {
            act: [acts[place] for place in places] or [act]
            for act, places in zip(acts, nearest, strict=True)
        }
        self._words, self._meanings = teacher.word_vectors()
        self._neighbours = self._find_neighbours()

    def _find_neighbours(self) -> dict[str, tuple[NDArray[np.intp], Vectors]]:
        """The words most like each of the user's, and how alike they are."""
        listed = {word: number for number, word in enumerate(self._words)}
        own = sorted({word for words in self._sentences for word in words})
        stems = [(word, stem) for word in own if (stem := find_stem(word, listed)) is not None]
        rarity = (_RARITY * np.log(100 + np.arange(len(listed)))).astype(np.float32)
        size, found = min(_NEIGHBOURS, len(listed) - 1), {}
        for start in range(0, len(stems), _PIECE):
            piece = stems[start : start + _PIECE]
            alike = self._meanings[[stem for _, stem in piece]] @ self._meanings.T - rarity
            for (word, _), row in zip(piece, alike, strict=True):
                if word in listed:
                    row[listed[word]] = -np.inf
                best = np.sort(np.argpartition(-row, size)[:size])
                found[word] = best, row[best]
        return found

    def __iter__(self) -> Iterator[MadeUp]:
        """Without end, and as many for each act."""
        for turn in count() if self._rows else ():
            for rows in self._rows.values():
                row = rows[turn % len(rows)]
                # Seeded by its own source, so that an edit elsewhere leaves it in the cache.
                self._random.seed(f"{self._sentences[row]} {turn // len(rows)}")
                words, sources = self._random.choice((self._reframed, self._crossed))(row)
                yield MadeUp(words[:_LONGEST] or self._sentences[row][:_LONGEST], sources)

    def _partner(self, row: int, same: float, sibling: float) -> int:
        """A sentence of the same act, of a sibling, or else of any, with the chances given."""
        random, act = self._random, self._labels[row]
        if (draw := random.random()) >= same:
            act = random.choice(self._siblings[act] if draw < same + sibling else list(self._rows))
        salt = random.random()
        return min(
            self._rows[act][:50], key=lambda r: crc32(f"{salt}{self._sentences[r]}".encode())
        )

    def _vary(self, word: str, row: int, chance: float) -> str:
        if self._random.random() >= chance or word not in self._neighbours:
            return word
        numbers, alike = self._neighbours[word]
        ranked = np.argsort(-alike - _TOPIC * self._meanings[numbers].dot(self._vectors[row]))
        place = int(min(_CHOICES, len(ranked)) * self._random.random() ** 1.5)
        return self._words[int(numbers[ranked[place]])]

    def _crossed(self, row: int) -> MadeUp:
        """The start of one sentence and the end of another, with some words changed."""
        random, other = self._random, self._partner(row, 0.55, 0.3)
        start, end = (self._sentences[each][: 2 * _LONGEST] for each in (row, other))
        if random.random() < 0.5:
            start, end = end, start
        shared = [(i, j) for i, a in enumerate(start) for j, b in enumerate(end) if a == b]
        joints = [joint for joint in shared if any(joint)]
        joints = joints or [(random.randint(1, len(start)), random.randrange(len(end)))]
        cut, resume = random.choice(joints)
        words = []
        for word in (start[:cut] + end[resume:])[:_LONGEST]:
            if random.random() > 0.06:
                words.append(self._vary(word, row, 0.06 if word in self.plain else 0.28))
            if random.random() < 0.03:
                words.append(_random_word(self._words, random, 3000))
        return MadeUp(tuple(words), (row, other))

    def _reframed(self, row: int) -> MadeUp:
        """What one act's sentences are about, in the plain words of any other sentence."""
        random, is_plain = self._random, self.plain.__contains__
        sources = [row, self._partner(row, 1, 0)][: random.randint(1, 2)]
        runs = (run for each in sources for run in groupby(self._sentences[each], is_plain))
        topics = [list(run) for plain, run in runs if not plain] or [list(self._sentences[row])]
        random.shuffle(topics)
        if random.random() < self._framed:
            frame = random.choice(frames())
        else:
            sources.append(self._partner(row, 0, 0.4))
            frame = self._sentences[sources[-1]][:_LONGEST]
        words: list[str] = []
        filled = 0
        for plain, run in groupby(frame, lambda word: word != BLANK and is_plain(word)):
            if plain or (BLANK not in frame and random.random() < 0.2):
                words += run
            else:
                topic = topics[filled % len(topics)][:_LONGEST]
                words += [self._vary(w, row, 0.3 if filled < len(topics) else 0.9) for w in topic]
                filled += 1
        return MadeUp(tuple(words if filled else words + topics[0]), tuple(sources))

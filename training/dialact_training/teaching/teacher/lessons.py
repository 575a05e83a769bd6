"""The sentences that a student learns from, and what the teacher says of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from random import Random

import numpy as np
from numpy.typing import NDArray

from dialact.acts import NULL
from dialact.input.tokens import Words, words_of
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.teaching.foreign import MadeUp, foreign_requests, inventor, plain_words
from dialact_training.teaching.teacher.encoder import Teacher, Vectors, unit_rows
from dialact_training.teaching.teacher.head import (
    Head,
    Scope,
    fit_head,
    nearest_others,
    surest_guesses,
)
from dialact_training.teaching.teacher.variations import Variations, random_word

# The teacher reads about 7,000 tokens a second on a core, and that is most of the training time.
_MOST_TOKENS = 800_000  # of variations
_TOKENS_PER_ACT = 600
_TOKENS_PER_EXAMPLE = 10
_LEAST_TOKENS = 5_000
_MOST_EXAMPLES = 20_000
_MADE_UP_PER_ACT = 1_000
_MOST_UNLABELLED = 20_000
_MOST_GUESSED = 10_000
_LEAST_GUESSED = 10  # turns an act; with fewer, a turn's neighbours are of other acts
_GUESS_COUNT = 0.2  # of an example's
_FOREIGN, _INVENTED = 600, 1_000
_FLUENT = 0.7  # the share of the examples' words that a teacher of their language has
_LONGEST = 60  # words; a lesson is cut to this
_NOBODY = -1
_SOURCES = 3
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


class Kind(IntEnum):
    EXAMPLE = 0  # or an act's name
    VARIATION = 1
    UNLABELLED = 2
    FOREIGN = 3  # unless the teacher finds it near the examples
    INVENTED = 4  # foreign for sure, as its topic is in words that do not exist


@dataclass
class Lessons:
    acts: int
    sentences: list[Words]  # the examples come first
    kinds: NDArray[np.int8]
    labels: Indices  # of the examples
    sources: Indices  # (sentences, 3): the rows of `data.train` that each is made of, or -1
    vectors: Vectors | None  # the teacher's, if there is one

    def usable(self, rows: Indices) -> Indices:
        """The lessons that are made of no training turn but `rows`."""
        return np.flatnonzero(np.isin(self.sources, np.r_[rows, _NOBODY]).all(axis=1))

    def of_kind(self, lessons: Indices, kind: Kind) -> Indices:
        return lessons.compress(self.kinds[lessons] == kind)

    def head(self, lessons: Indices) -> Head:
        """Fitted to the examples among `lessons`, and then also to its own surest guesses."""
        assert self.vectors is not None
        examples = self.of_kind(lessons, Kind.EXAMPLE)
        head = fit_head(self.vectors[examples], self.labels[examples], self.acts)
        heard = self.of_kind(lessons, Kind.UNLABELLED)[:_MOST_GUESSED]
        heard = heard[self.foreign(lessons, heard) < 0.5] if len(heard) else heard
        if len(heard) < _LEAST_GUESSED * self.acts:
            return head
        vectors = self.vectors[heard]
        rows, guesses = surest_guesses(head.probabilities(vectors), nearest_others(vectors))
        counts = np.r_[np.ones(len(examples)), np.full(len(rows), _GUESS_COUNT)].astype(np.float32)
        vectors, labels = self.vectors[np.r_[examples, heard[rows]]], self.labels[examples]
        return fit_head(vectors, np.r_[labels, guesses], self.acts, counts)

    def foreign(self, lessons: Indices, asked: Indices) -> Vectors:
        """The chance that each of `asked` is foreign to the examples among `lessons`."""
        if self.vectors is None:
            return np.asarray(self.kinds[asked] == Kind.INVENTED, np.float32)
        examples, strangers = (self.of_kind(lessons, kind) for kind in (Kind.EXAMPLE, Kind.FOREIGN))
        scope = Scope(self.vectors[examples], self.labels[examples])
        chances = scope.foreign(self.vectors[asked], self.vectors[strangers])
        chances[self.kinds[asked] == Kind.EXAMPLE] = 0
        chances[self.kinds[asked] == Kind.INVENTED] = 1
        return chances


def act_names(acts: Sequence[str]) -> dict[int, Words]:
    """The words of each act's name, as "card arrival", which make one more example of it."""
    spelled = (words_of(_CAMEL.sub(" ", act))[:_LONGEST] if act != NULL else () for act in acts)
    names = (tuple(word for word in words if word.isalpha() and word[1:]) for words in spelled)
    return {label: name for label, name in enumerate(names) if name}


def prepare_lessons(data: Dataset) -> Lessons:
    rows = _chosen_rows(data)
    sentences = [data.train[row].turn.words[:_LONGEST] for row in rows]
    labels = data.labels([data.train[row] for row in rows]).tolist()
    names = act_names(data.acts) if data.teacher else {}
    rows += [_NOBODY] * len(names)
    sentences += names.values()
    labels += names
    parts = {Kind.EXAMPLE: [MadeUp(words, (row,)) for row, words in enumerate(sentences)]}
    vectors = None
    if data.teacher and sentences:
        own = _encode(data.teacher, sentences, "The teacher reads the examples")
        # A sentence's topic is its own meaning and its act's name, but no other turn's.
        named = np.zeros((len(data.acts), own.shape[1]), np.float32)
        named[list(names)] = own[len(own) - len(names) :]
        more = _with_teacher(data.teacher, data, sentences, labels, unit_rows(own + named[labels]))
        made_up = [each.words for part in more.values() for each in part]
        vectors = np.r_[own, _encode(data.teacher, made_up, "The teacher labels more sentences")]
        parts |= more
    else:
        parts |= _without_teacher(sentences, labels)
    every = [each for part in parts.values() for each in part]
    sources = [(*each.sources, *[_NOBODY] * _SOURCES)[:_SOURCES] for each in every]
    return Lessons(
        len(data.acts),
        [each.words for each in every],
        np.repeat(list(parts), [len(part) for part in parts.values()]).astype(np.int8),
        np.array(labels, np.intp),
        np.array([*rows, _NOBODY])[sources],
        vectors,
    )


def _encode(teacher: Teacher, sentences: Sequence[Words], doing: str) -> Vectors:
    return teacher.encode([" ".join(words) for words in sentences], doing)


def _chosen_rows(data: Dataset) -> list[int]:
    """One row for each distinct sentence and act, the user's own first, within the limits."""
    order = list(range(len(data.train)))
    Random(0).shuffle(order)
    order.sort(key=lambda row: data.train[row].made_up)
    chosen: dict[tuple[Words, str], int] = {}
    taken: Counter[str] = Counter()
    for row in order:
        example = data.train[row]
        key = example.turn.words, example.act
        spare = not example.made_up and len(chosen) < _MOST_EXAMPLES
        share = min(_MADE_UP_PER_ACT, _MOST_EXAMPLES // len(data.acts))
        if key[0] and key not in chosen and (spare or taken[example.act] < share):
            chosen[key] = row
            taken[example.act] += 1
    return sorted(chosen.values())


def _within(budget: float, sentences: Iterable[MadeUp]) -> list[MadeUp]:
    """The first sentences, up to about `budget` tokens."""
    taken = []
    for sentence in sentences:
        # Each has two marks, and a word is a token or, in a foreign language, several.
        budget -= 2 + max(len(sentence.words), len("".join(sentence.words)) / 4)
        if budget < 0:
            break
        taken.append(sentence)
    return taken


def _with_teacher(
    teacher: Teacher, data: Dataset, sentences: list[Words], labels: list[int], topics: Vectors
) -> dict[Kind, list[MadeUp]]:
    random, words = Random(0), teacher.word_vectors()[0]
    heard = list(dict.fromkeys(turn.words[:_LONGEST] for turn in data.unlabelled if turn.words))
    random.shuffle(heard)
    unlabelled = _within(_MOST_TOKENS / 2, map(MadeUp, heard[:_MOST_UNLABELLED]))
    # Real turns teach more than variations do, so they take their place.
    real = sum(2 + len(each.words) for each in unlabelled)
    own = sum(not example.made_up for example in data.train)
    wanted = max(_LEAST_TOKENS, _TOKENS_PER_ACT * len(data.acts), _TOKENS_PER_EXAMPLE * own)
    variations = Variations(teacher, sentences, labels, topics)

    rare, chance = words[100:], Random(0)

    def stranger() -> str:
        return random_word(rare, chance, len(words))

    lessons = {
        Kind.VARIATION: _within(min(wanted, _MOST_TOKENS - 2 * real), variations),
        Kind.UNLABELLED: unlabelled,
        Kind.FOREIGN: foreign_requests(
            sentences, variations.plain, stranger, _FOREIGN, Random(0), 1
        ),
    }
    # To a teacher that does not know a language, all of its sentences are alike.
    said = [word for sentence in sentences for word in sentence if word.isalpha()]
    if sum(map(set(words).__contains__, said)) < _FLUENT * len(said):
        invent, plain = inventor(sentences, random), variations.plain
        lessons[Kind.INVENTED] = foreign_requests(sentences, plain, invent, _INVENTED, random, 0)
    return lessons


def _without_teacher(sentences: list[Words], labels: list[int]) -> dict[Kind, list[MadeUp]]:
    """A word that no example has is all that can make a request foreign, so invent such words."""
    random, plain = Random(0), plain_words(sentences, labels)
    stranger = inventor(sentences, random)
    count = min(max(len(sentences), _FOREIGN), 5 * _FOREIGN)
    variations = []
    for row in random.choices(range(len(sentences)), k=count if sentences else 0):
        # One word of the topic is enough to keep a request in scope.
        topical = [word for word in sentences[row] if word not in plain]
        kept = random.choice(topical) if topical else None
        changed = [
            stranger() if kept not in (None, word) and random.random() < 0.4 else word
            for word in sentences[row]
        ]
        variations.append(MadeUp(tuple(changed), (row,)))
    foreign = foreign_requests(sentences, plain, stranger, count, random)
    return {Kind.VARIATION: variations, Kind.INVENTED: foreign}

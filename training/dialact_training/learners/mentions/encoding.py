"""Labelled sentences as the arrays that the span model is fitted on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialact.features.edges import END, START
from dialact.features.span_words import CHANNELS, UNKNOWN, Feature, channel_kernel, mention_features
from dialact.features.word_kinds import WordClasses, WordFeatures
from dialact.input.tokens import Words
from dialact.slots.mentions import Slots
from dialact.slots.roles import sharing
from dialact.slots.spans import LONGEST_SPAN
from dialact_training.fitting.ftrl import Rows
from dialact_training.learners.mentions.labelled import Labelled
from dialact_training.learners.mentions.span_lattice import Sentences
from dialact_training.teaching.values import aside_words

# How often a word is hidden: one that a single group has stands for all that training lacks.
_HIDE_LONE, _HIDE_ANY = 0.5, 0.04
_BESIDE = 0.25  # a factor on those: a new word beside a value is mostly a part of it
_HIDE_VALUE = {"text": 15, "list": 4}  # percent
_SPARE_LENGTH = 2
_LONGEST_TYPED = 12  # words; digits and codes may run longer still
_MOST_WORDS = 60  # a longer sentence is no turn to learn from, and costs as much as many
_MOST_CELLS = 25_000_000  # of the words' weights while fitting; bounds memory
_FEW_SENTENCES, _LEAST_PAIRS = 3_000, 2_000


def _integers(values: Iterable[Any]) -> NDArray[np.int64]:
    return np.array(list(values), np.int64)


def _starts(lengths: Iterable[int]) -> NDArray[np.int64]:
    return _integers([0, *lengths]).cumsum()


def _rows(lists: Iterable[Iterable[int]], width: int = 0) -> Rows:
    made = [list(each) for each in lists]
    columns = np.array([column for each in made for column in each], np.int32)
    return Rows(_starts(map(len, made)), columns, np.ones(len(columns), np.float32), width)


def _pairs(words: Words) -> Iterator[str]:
    return map(" ".join, pairwise((START, *words, END)))


def _without_values(each: Labelled) -> Words:
    """The words, with "" for those of a value."""
    inside = {position for place in each.gold for position in range(*place)}
    return tuple("" if at in inside else word for at, word in enumerate(each.sentence.words))


def _is_from_lists(feature: Feature) -> bool:
    """Such features go when their words are hidden."""
    return "listed" in feature[0] or feature[0] == "sounds like"


def _longest_span(labelled: Sequence[Labelled], slots: Slots) -> int:
    lengths = [end - start + _SPARE_LENGTH for each in labelled for start, end in each.gold]
    lengths += [len(w) for v in slots.values if slots.kinds[v.slot] != "text" for w in v.said_as()]
    for kind in slots.type_of.values():
        lengths.append(LONGEST_SPAN if kind.startswith(("digits", "pattern")) else _LONGEST_TYPED)
    return min(max(lengths), LONGEST_SPAN)


class Encoder:
    """Numbers the features of the training sentences, and writes any sentences with them."""

    def __init__(
        self,
        own: Sequence[Labelled],
        copies: Sequence[Labelled],
        carried: Sequence[Labelled],
        slots: Slots,
        classes: WordClasses | None,
    ) -> None:
        """The made-up values of `copies` and `carried` stay unknown words."""
        copies = [*copies, *carried]
        self._slots, self._describe = slots, WordFeatures(slots, classes).of
        uses = Counter(role for each in (*own, *copies) for role in each.gold.values())
        self.roles = tuple(role for role, _ in uses.most_common())
        self.sharing = sharing(self.roles)
        self.longest = _longest_span([*own, *copies], slots)

        said = [(each.example.group, each.sentence.words) for each in own]
        said += [(each.example.group, _without_values(each)) for each in carried]
        groups = Counter(w for _, w in {(group, w) for group, words in said for w in words if w})
        lists = (each for each in slots.values if slots.kinds[each.slot] == "list")
        listed = {word for each in lists for words in each.said_as() for word in words}
        self._hiding = {
            word: _HIDE_LONE if count == 1 and word not in listed else _HIDE_ANY
            for word, count in groups.items()
        }
        self.known_words = sorted(groups.keys() | aside_words(slots.language))
        words = [("word", word) for word in (START, END, *self.known_words)]
        features = [UNKNOWN, *words, *(("pair", pair) for pair in self._kept_pairs(said))]
        self.word_features: dict[Feature, int] = {each: n for n, each in enumerate(features)}
        self.span_features: dict[Feature, int] = {}
        self._growing = True

    def _kept_pairs(self, said: Sequence[tuple[str, Words]]) -> list[str]:
        uses = {(group, pair) for group, words in said for pair in _pairs(words)}
        groups = Counter(pair for _, pair in uses if pair == pair.strip())
        # A word brings about one feature of its spelling besides its own.
        room = _MOST_CELLS // (len(CHANNELS) * len(self.sharing)) - 2 * len(self.known_words)
        kept = [pair for pair, count in groups.items() if count > 1 or len(said) <= _FEW_SENTENCES]
        return sorted(kept, key=lambda pair: (-groups[pair], pair))[: max(room, _LEAST_PAIRS)]

    def _numbers(self, known: dict[Feature, int], features: Iterable[Feature]) -> list[int]:
        if self._growing:
            return [known.setdefault(feature, len(known)) for feature in features]
        return [known[feature] for feature in features if feature in known]

    def _fits(self, each: Labelled) -> bool:
        spans = (r in self.roles and e - s <= self.longest for (s, e), r in each.gold.items())
        return 0 < len(each.sentence.words) <= _MOST_WORDS and all(spans)

    def _word_rows(self, word: str) -> tuple[list[int], list[int]]:
        """The features that hiding takes away, and those that it leaves."""
        features, known = self._describe(word), self.word_features
        own = self._numbers(known, filter(_is_from_lists, features))
        shared = self._numbers(known, (each for each in features if not _is_from_lists(each)))
        return [known.get(("word", word), known[UNKNOWN]), *own], shared

    def _hiding_of(self, each: Labelled) -> Iterator[float]:
        beside = {edge for start, end in each.gold for edge in (start - 1, end)}
        beside -= {word for place in each.gold for word in range(*place)}
        for position, word in enumerate((START, *each.sentence.words, END), -1):
            yield self._hiding.get(word, 0.0) * (_BESIDE if position in beside else 1.0)

    def _tags(self, each: Labelled) -> Iterator[tuple[int, int, int, bool]]:
        for (start, end), mention in each.sentence.mentions.items():
            if end - start <= self.longest:
                for feature in mention_features(mention, end - start):
                    for number in self._numbers(self.span_features, [feature]):
                        yield start, end - start - 1, number, _is_from_lists(feature)

    def _gold(self, each: Labelled) -> Iterator[tuple[int, int, int, int]]:
        for (start, end), role in each.gold.items():
            hiding = _HIDE_VALUE.get(str(self._slots.kinds[role.slot]), 0)
            yield start, end - start - 1, self.roles.index(role), hiding

    def encode(self, labelled: Sequence[Labelled]) -> Sentences:
        """The first call is for the training sentences: no later one numbers a new feature."""
        usable = list(filter(self._fits, labelled))
        tokens = [word for each in usable for word in (START, *each.sentence.words, END)]
        pairs = [pair for each in usable for pair in ("", *_pairs(each.sentence.words))]
        number = {word: place for place, word in enumerate(dict.fromkeys(tokens))}
        word_rows = list(map(self._word_rows, number))
        tags = [list(self._tags(each)) for each in usable]
        lengths = [("length", str(length + 1)) for length in range(self.longest)]
        sentences = Sentences(
            starts=_starts(len(each.sentence.words) + 2 for each in usable),
            words=_integers(number[word] for word in tokens),
            pairs=_integers(self.word_features.get(("pair", pair), -1) for pair in pairs),
            hiding=np.array([p for each in usable for p in self._hiding_of(each)], np.float32),
            own=_rows(own for own, _ in word_rows),
            shared=_rows(shared for _, shared in word_rows),
            unknown=self.word_features[UNKNOWN],
            of_turns=_rows(self._numbers(self.span_features, each.of_turn) for each in usable),
            of_lengths=_integers(self._numbers(self.span_features, lengths)),
            tag_starts=_starts(map(len, tags)),
            tags=_integers(tag for each in tags for tag in each).reshape(-1, 4),
            gold_starts=_starts(len(each.gold) for each in usable),
            gold=_integers(span for each in usable for span in self._gold(each)).reshape(-1, 4),
            kernel=np.ascontiguousarray(np.argwhere(channel_kernel())),
            columns=_rows(map(np.flatnonzero, self.sharing.T), len(self.sharing)),
        )
        self._growing = False
        return sentences

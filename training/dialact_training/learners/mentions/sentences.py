"""Labelled examples as the arrays that the span model is fitted on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dialact.features.edges import END, START
from dialact.features.span_words import UNKNOWN, Path, channel_kernel, mention_features
from dialact.input.tokens import Words
from dialact.scorers.mentions import turn_features
from dialact.slots.mentions import Mention, Sentence, Slots
from dialact.slots.spans import LONGEST_SPAN, Role, WordClasses, WordFeatures, sharing
from dialact_training.data.dataset import Example
from dialact_training.fitting.ftrl import Rows
from dialact_training.learners.mentions.framing import frame_of, role_of
from dialact_training.learners.mentions.lattice import Sentences

# How often a word is hidden: one that a single group has stands for all that training lacks.
_HIDE_LONE, _HIDE_ANY = 0.5, 0.04
_HIDE_VALUE = {"text": 15, "list": 4}  # percent
_SPARE_LENGTH = 2
_MOST_WORDS = 60  # a longer sentence is no turn to learn from, and costs as much as many
_MOST_CELLS = 25_000_000  # of the words' weights while fitting; bounds memory


class Labelled(NamedTuple):
    sentence: Sentence
    of_turn: tuple[Path, ...]
    gold: dict[tuple[int, int], Role]
    group: str


def label(example: Example, slots: Slots, *, holding: bool) -> Labelled:
    """The example's spans, moved to the edges of words and of typed values."""
    sentence = slots.read(example.turn.hypotheses[0])
    gold: dict[tuple[int, int], Role] = {}
    free = 0
    for span in example.spans or ():
        inside = [
            word
            for word in range(free, len(sentence.words))
            if (extent := sentence.extent(word, word + 1))[0] < span.end and span.start < extent[1]
        ]
        if not inside:
            continue
        place = inside[0], inside[-1] + 1
        if kind := slots.type_of.get(span.slot):
            typed = [p for p, m in sentence.mentions.items() if kind in m.typed and p[0] >= free]
            near = [p for p in typed if p[0] < place[1] and place[0] < p[1]]
            gap = lambda p, to=place: abs(p[0] - to[0]) + abs(p[1] - to[1])  # noqa: E731
            place = min(near, key=gap, default=place)
        gold[place], free = role_of(example, span.slot, span.act), place[1]
    return Labelled(
        sentence,
        turn_features(frame_of(example, holding=holding), example.turn),
        gold,
        example.group,
    )


def _rows(lists: Iterable[Iterable[int]], width: int = 0) -> Rows:
    made = [list(each) for each in lists]
    starts = np.cumsum([0, *map(len, made)], dtype=np.int64)
    columns = np.array([column for each in made for column in each], np.int32)
    return Rows(starts, columns, np.ones(len(columns), np.float32), width)


class Encoder:
    """Numbers the features of the training sentences, and writes any sentences with them."""

    def __init__(
        self,
        own: Sequence[Labelled],
        copies: Sequence[Labelled],
        slots: Slots,
        classes: WordClasses | None,
        given: set[tuple[str, Words]],
    ) -> None:
        """`own` are the user's sentences, and `given` the (slot, phrase) of the ontology."""
        self._slots, self._features = slots, WordFeatures(slots, classes)
        uses = Counter(role for each in (*own, *copies) for role in each.gold.values())
        self.roles = tuple(role for role, _ in uses.most_common())
        self.sharing = sharing(self.roles)
        listed = (
            words for v in slots.values if slots.kinds[v.slot] != "text" for words in v.said_as()
        )
        lengths = [end - start for each in (*own, *copies) for start, end in each.gold]
        # A typed value may run far longer than any in training.
        typed = LONGEST_SPAN if set(slots.kinds.values()) & {"digits"} else 8 * bool(slots.type_of)
        self.longest = min(
            max(max(lengths) + _SPARE_LENGTH, typed, *map(len, listed)), LONGEST_SPAN
        )

        self._groups = Counter(w for _, w in {(e.group, w) for e in own for w in e.sentence.words})
        self._sources: defaultdict[tuple[str, Words], set[str]] = defaultdict(set)
        for each in own:
            for (start, end), role in each.gold.items():
                self._sources[role.slot.partition(".")[0], each.sentence.words[start:end]].add(
                    each.group
                )
        self._given = given
        self.known_words = sorted(self._groups)
        pairs = Counter(
            p for _, p in {(e.group, p) for e in own for p in self._pairs(e.sentence.words)}
        )
        most = max(_MOST_CELLS // (10 * len(self.sharing)) - 2 * len(self.known_words), 2_000)
        least = 2 if len(pairs) > 10_000 else 1
        kept = sorted((p for p, n in pairs.items() if n >= least), key=lambda p: (-pairs[p], p))[
            :most
        ]
        names = [("word", word) for word in (START, END, *self.known_words)]
        self.word_features: dict[Path, int] = {
            path: number
            for number, path in enumerate([UNKNOWN, *names, *(("pair", p) for p in kept)])
        }
        self.span_features: dict[Path, int] = {}

    @staticmethod
    def _pairs(words: Words) -> Iterator[str]:
        return map(" ".join, pairwise((START, *words, END)))

    def _tags(self, each: Labelled, *, training: bool) -> Iterator[tuple[int, int, Path]]:
        for place, mention in each.sentence.mentions.items():
            start, end = place
            if training and mention.listed:
                mention = self._as_if_new(each, place, mention)
            for path in (
                mention_features(mention, end - start) if end - start <= self.longest else ()
            ):
                yield start, end - start - 1, path

    def _as_if_new(self, each: Labelled, place: tuple[int, int], mention: Mention) -> Mention:
        """An open slot's value is not listed for the one turn that it came from."""
        words, listed = each.sentence.words[slice(*place)], {}
        for slot, value in mention.listed.items():
            sources = self._sources.get((slot.partition(".")[0], words), set())
            lone = len(sources) == 1 and (place in each.gold or each.group in sources)
            if not lone or self._slots.kinds[slot] != "text" or (slot, words) in self._given:
                listed[slot] = value
        return Mention(listed, mention.typed, mention.exact, mention.nested)

    def encode(self, labelled: Sequence[Labelled], *, training: bool) -> Sentences:
        """Only training gives numbers to new features."""

        def numbers(known: dict[Path, int], paths: Iterable[Path]) -> list[int]:
            if training:
                return [known.setdefault(path, len(known)) for path in paths]
            return [known[path] for path in paths if path in known]

        role_number = {role: number for number, role in enumerate(self.roles)}
        kinds = self._slots.kinds
        usable = [
            each
            for each in labelled
            if 0 < len(each.sentence.words) <= _MOST_WORDS
            and all(r in role_number and e - s <= self.longest for (s, e), r in each.gold.items())
        ]
        tokens = [word for each in usable for word in (START, *each.sentence.words, END)]
        word_number = {word: number for number, word in enumerate(dict.fromkeys(tokens))}
        described = [self._features.of(word) for word in word_number]
        own = [
            [
                self.word_features.get(("word", word), 0),
                *numbers(self.word_features, [path for path in paths if "listed" in path[0]]),
            ]
            for word, paths in zip(word_number, described, strict=True)
        ]
        shared = [
            numbers(self.word_features, [p for p in ps if "listed" not in p[0]]) for ps in described
        ]
        pairs = [pair for each in usable for pair in ("", *self._pairs(each.sentence.words))]
        protected = {
            w for v in self._slots.values if kinds[v.slot] == "list" for p in v.said_as() for w in p
        }
        hiding = {
            word: _HIDE_LONE
            if n == 1 and len(self._groups) > 1 and word not in protected
            else _HIDE_ANY
            for word, n in self._groups.items()
        }
        tags = [
            [
                (start, extra, number, "listed" in path[0] or path[0] == "sounds like")
                for start, extra, path in self._tags(each, training=training)
                for number in numbers(self.span_features, [path])
            ]
            for each in usable
        ]
        gold = [
            (start, end - start - 1, role_number[role], _HIDE_VALUE.get(str(kinds[role.slot]), 0))
            for each in usable
            for (start, end), role in each.gold.items()
        ]
        lengths = [("length", str(length + 1)) for length in range(self.longest)]
        return Sentences(
            starts=np.cumsum([0, *(len(each.sentence.words) + 2 for each in usable)]),
            words=np.array([word_number[word] for word in tokens], np.int64),
            pairs=np.array(
                [self.word_features.get(("pair", pair), -1) for pair in pairs], np.int64
            ),
            hiding=np.array([hiding.get(word, 0.0) for word in tokens], np.float32),
            own=_rows(own),
            shared=_rows(shared),
            unknown=0,
            of_turns=_rows(numbers(self.span_features, each.of_turn) for each in usable),
            of_lengths=np.array(numbers(self.span_features, lengths), np.int64),
            tag_starts=np.cumsum([0, *map(len, tags)]),
            tags=np.array([tag for each in tags for tag in each], np.int64).reshape(-1, 4),
            gold_starts=np.cumsum([0, *(len(each.gold) for each in usable)]),
            gold=np.array(gold, np.int64).reshape(-1, 4),
            kernel=np.ascontiguousarray(np.argwhere(channel_kernel())),
            columns=_rows(map(np.flatnonzero, self.sharing.T), len(self.sharing)),
        )

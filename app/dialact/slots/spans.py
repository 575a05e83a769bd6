"""The span model: the odds that any stretch of words is a value, in each role.

A span's score is a sum over the words in and around it, so all spans are scored by two
convolutions along the hypothesis. With `Choices` over them, that is a semi-Markov conditional
random field (Sarawagi and Cohen 2004).
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import log
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from dialact.features.edges import END as LAST
from dialact.features.edges import START as FIRST
from dialact.features.span_words import (
    ALONE,
    CHANNELS,
    END,
    REACH,
    START,
    UNKNOWN,
    WITHIN,
    Feature,
    channel_kernel,
    mention_features,
)
from dialact.features.vocabulary import ROOT
from dialact.features.word_kinds import WordClasses, WordFeatures
from dialact.memo import Memo
from dialact.scorers.weights import WeightTable
from dialact.slots.choices import Choices
from dialact.slots.mentions import Mention, Sentence, Slots
from dialact.slots.roles import Role, sharing

Singles = NDArray[np.float32]

LONGEST_SPAN = 24  # words
LEAST_PROB = 0.008  # of a span in a role that is worth keeping
_MOST_SCORE = np.float32(80)  # keeps exp finite in single precision
_CALLERS_VALUE = 6.0  # log odds
_MOST_MENTION_ROWS = 2_000
IMPOSSIBLE = -1e4
_CACHE_BYTES = 12_000_000  # for the rows of words, and again for those of pairs


class ActSlots(Struct, frozen=True, array_like=True):
    """The slots that an act's examples have, and what a value of any other slot loses by that."""

    slots: tuple[str, ...]
    penalty: Annotated[float, Meta(ge=0, le=-IMPOSSIBLE)]


class SpanWeights(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    roles: Annotated[tuple[Role, ...], Meta(min_length=1, max_length=2_000)]
    longest: Annotated[int, Meta(ge=1, le=LONGEST_SPAN)]
    known_words: tuple[str, ...]
    classes: WordClasses | None
    of_words: WeightTable  # a column for each channel and column of `sharing`
    of_spans: WeightTable  # a column for each column of `sharing`
    act_slots: dict[str, ActSlots] = {}  # an act that is not here takes any slot

    def __post_init__(self) -> None:
        columns = len(sharing(self.roles))
        if (self.of_words.outputs, self.of_spans.outputs) != (len(CHANNELS) * columns, columns):
            raise ValueError("the weights of spans do not match their roles")


def _span_kernel(longest: int) -> Singles:
    """1 where a part counts towards the span that starts at offset 0: (lengths, offsets, parts)."""
    kernel = np.zeros((longest, longest, 4), np.float32)
    kernel[:, 0, START] = kernel[0, 0, ALONE] = 1
    kernel[:, :, END] = np.eye(longest)
    kernel[:, :, WITHIN] = np.tri(longest)
    return kernel


def _windows(rows: Any, count: int, width: int, depth: int, roles: int) -> Singles:
    """`count` overlapping views of `width` rows each, where a row is (depth, roles)."""
    strides = (4 * depth * roles, 4 * roles, 4)
    return np.ndarray((count, width * depth, roles), np.float32, rows, 0, strides)


class SpanModel:
    def __init__(self, weights: SpanWeights, slots: Slots) -> None:
        self.roles, self._weights = weights.roles, weights
        self.known_words = frozenset(weights.known_words) | {FIRST, LAST}
        self._features = WordFeatures(slots, weights.classes)
        self._sharing = sharing(weights.roles)
        self._ones = np.ones(len(self.roles), np.float32)
        self._channel_kernel = channel_kernel().reshape(4, -1)
        kernel = _span_kernel(weights.longest)
        self._span_kernels = [kernel[:n, :n].reshape(n, -1) for n in range(1, weights.longest + 1)]
        self._lengths = np.array(
            [self.row([("length", str(n))]) for n in range(1, weights.longest + 1)]
        )
        # The sum of a word's weights is worked out once, and kept as bytes, which join quickest.
        row_bytes = 4 * len(CHANNELS) * len(self.roles)
        self._margin = bytes(row_bytes * (REACH - 1))
        self._word_rows = Memo(self._word_row, most=_CACHE_BYTES // row_bytes)
        self._pair_rows = Memo(self._pair_row, longest=100, most=_CACHE_BYTES // row_bytes)
        vocabulary = weights.of_words.vocabulary
        self._pairs = vocabulary.children[vocabulary.children[ROOT].get("pair") or ROOT]
        self._mention_rows: dict[tuple[object, ...], Singles] = {}

    def _sum(self, table: WeightTable, paths: Iterable[Feature]) -> Singles:
        """(channels or 1, roles): the summed weights of those features that have any."""
        children, nodes = table.vocabulary.children, []
        for path in paths:
            node: int | None = ROOT
            for token in path:
                node = None if node is None else children[node].get(token)
            if node is not None:
                nodes.append(node)
        sums = table.sums(np.array(nodes, np.intp), np.ones(len(nodes)))
        return (sums.reshape(-1, len(self._sharing)) @ self._sharing).astype(np.float32)

    def row(self, paths: Iterable[Feature]) -> Singles:
        """What features of a whole span or turn add to each role's score."""
        row: Singles = self._sum(self._weights.of_spans, paths)[0]
        return row

    def bias(self, of_turn: Iterable[Feature]) -> Singles:
        """(lengths, roles): what a span scores before any word is read."""
        bias: Singles = self._lengths + self.row(of_turn)
        return bias

    def pairing(self, act: str) -> Singles:
        """What each role's score gains, or rather loses, in a turn of that act."""
        taken = self._weights.act_slots.get(act)
        scores = [-taken.penalty if taken and r.slot not in taken.slots else 0 for r in self.roles]
        return np.array(scores, np.float32)

    def _mention_row(self, mention: Mention, length: int) -> Singles:
        key = (*mention.listed, mention.exact, mention.nested, length > 1, *mention.typed)
        if (row := self._mention_rows.get(key)) is None:
            if len(self._mention_rows) >= _MOST_MENTION_ROWS:
                self._mention_rows.clear()
            row = self._mention_rows[key] = self.row(mention_features(mention, length))
        return row

    def _callers_row(self, mention: Mention) -> Singles:
        """No example can teach how much likelier a value is if the request itself lists it."""
        gain = _CALLERS_VALUE * (mention.exact and not mention.nested)
        return np.array([gain * (r.slot in mention.callers) for r in self.roles], np.float32)

    def _word_paths(self, word: str) -> list[Feature]:
        return [("word", word) if word in self.known_words else UNKNOWN, *self._features.of(word)]

    def _word_row(self, word: str) -> bytes:
        return self._sum(self._weights.of_words, self._word_paths(word)).tobytes()

    def _pair_row(self, pair: str) -> bytes:
        """The row of a pair's second word, with the pair's own weights."""
        paths = [("pair", pair), *self._word_paths(pair.partition(" ")[2])]
        return self._sum(self._weights.of_words, paths).tobytes()

    def scores(self, sentence: Sentence, bias: Singles) -> Singles:
        """(starts, lengths, roles)."""
        words, roles = sentence.words, len(self.roles)
        size, longest = len(words), min(len(words), self._weights.longest)
        pairs, word_rows, pair_rows = self._pairs, self._word_rows, self._pair_rows
        rows = [self._margin, word_rows[FIRST]]
        previous = FIRST
        for word in (*words, LAST):
            pair = f"{previous} {word}"
            rows.append(word_rows[word] if pairs.get(pair) is None else pair_rows[pair])
            previous = word
        rows.append(self._margin)

        around = _windows(b"".join(rows), size, 2 * REACH + 1, len(CHANNELS), roles)
        parts = np.empty((size + longest, 4, roles), np.float32)
        parts[size:] = IMPOSSIBLE  # so that no span runs past the end
        np.matmul(self._channel_kernel, around, parts[:size])
        scores: Singles = self._span_kernels[longest - 1] @ _windows(parts, size, longest, 4, roles)
        scores += bias[:longest]
        for (start, end), mention in sentence.mentions.items():
            if end - start <= longest:
                row = scores[start, end - start - 1]
                row += self._mention_row(mention, end - start)
                if mention.callers:
                    row += self._callers_row(mention)
        return scores

    def likely(self, sentence: Sentence, bias: Singles) -> list[tuple[int, int, int, float]]:
        """The (start, end, role, log odds) of each span that may well be a value, in order."""
        if not sentence.words:
            return []
        scores = self.scores(sentence, bias)
        _, longest, roles = scores.shape
        scores = np.minimum(scores, _MOST_SCORE, out=scores).reshape(-1, roles)
        odds = np.exp(scores)
        totals = odds.dot(self._ones)
        # A span is never likelier than its odds, so most need no second look.
        spans = (totals > LEAST_PROB).nonzero()[0]
        if not len(spans):
            return []
        places = spans.tolist()
        starts = [span // longest for span in places]
        ends = [span % longest + start + 1 for span, start in zip(places, starts, strict=True)]
        sums = totals.take(spans).tolist()
        likely = []
        for place, marginal in enumerate(Choices(starts, ends, [*map(log, sums)]).marginals()):
            if marginal > LEAST_PROB:
                own, least = odds[places[place]], LEAST_PROB * sums[place] / marginal
                role = own.argmax()
                sole = sums[place] - own.item(role) < least
                for each in (role.item(),) if sole else (own > least).nonzero()[0].tolist():
                    likely.append((starts[place], ends[place], each, log(own.item(each))))
        return likely

    def factors(
        self, sentence: Sentence, start: int, end: int, role: int, of_turn: Iterable[Feature]
    ) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of one span's score."""
        mention = sentence.mentions.get((start, end))
        proposed = mention_features(mention, end - start) if mention else ()
        for path in ("length", str(end - start)), *proposed, *of_turn:
            yield f"{path[0]}: {' '.join(path[1:])}".strip(), 1.0, self.row([path]).item(role)
        if mention and mention.callers:
            yield "a value of this caller's", 1.0, self._callers_row(mention).item(role)

        padded = (FIRST, *sentence.words, LAST)
        uses = np.zeros((len(padded) + 2 * REACH, len(CHANNELS)))  # of each word by each channel
        kernel = channel_kernel()
        for offset, part in np.argwhere(_span_kernel(end - start)[-1]).tolist():
            uses[start + offset + 1 :][: 2 * REACH + 1] += kernel[part]
        pairs = ["", *map(" ".join, pairwise(padded))]
        for place, channel in np.argwhere(uses[REACH:-REACH]).tolist():
            word, pair = padded[place], ("pair", pairs[place])
            for name, paths in (word, self._word_paths(word)), (pair[1], [pair]):
                weight = self._sum(self._weights.of_words, paths).item(channel, role)
                yield f"{CHANNELS[channel]}: {name}", 1.0, weight

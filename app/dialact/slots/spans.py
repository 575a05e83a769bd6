"""The span model: the odds that any stretch of words is a value, in each role.

A span's score is a sum over the words in and around it, its length and its mentions. With
`Choices` over the spans, that is a semi-Markov conditional random field (Sarawagi and Cohen 2004).
"""

from collections.abc import Iterable, Iterator
from math import log
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from dialact.features.edges import END, START
from dialact.features.span_words import (
    CHANNELS,
    REACH,
    Feature,
    channel_kernel,
    mention_features,
)
from dialact.features.word_kinds import WordClasses, WordFeatures
from dialact.scorers.weights import WeightTable
from dialact.slots.choices import MOST_LOG_ODDS, Choices
from dialact.slots.mentions import Slots
from dialact.slots.roles import Role, sharing
from dialact.slots.sentence import Mention, Sentence
from dialact.slots.span_rows import MOST_CELLS, SpanRows
from dialact.slots.span_sums import Singles, Spans, SpanSums, span_kernel

LONGEST_SPAN = 24  # words
LEAST_PROB = 0.008  # of a span in a role that is worth keeping
_LEAST_ODDS = np.float32(LEAST_PROB)
_MOST_SCORE = np.float32(MOST_LOG_ODDS)
_CALLERS_VALUE = 6.0  # log odds
_MOST_MENTION_ROWS = 500  # for each act
IMPOSSIBLE = -1e4


class ActSlots(Struct, frozen=True, array_like=True):
    """The slots that an act's examples have, and the penalty for a value of any other slot."""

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
        rows = len(self.of_words.tokens) + len(self.known_words) + len(self.of_spans.tokens)
        if rows * self.of_words.outputs > MOST_CELLS:
            raise ValueError("the span model has too many words for its number of slots")


class _RoleSet(Struct):
    """The roles that an act can have. No other is scored."""

    roles: list[int]
    columns: NDArray[np.intp]  # the same, for indexing
    ones: Singles
    of_lengths: Singles  # (lengths, roles)
    of_mentions: dict[tuple[object, ...], Singles]  # filled as kinds of mention occur


class Bias(Struct, gc=False):
    """What a span scores before any of its words is read."""

    possible: _RoleSet
    scores: Singles  # (lengths, possible roles)


class SpanModel:
    def __init__(self, weights: SpanWeights, slots: Slots) -> None:
        self.roles, self._weights = weights.roles, weights
        shared, table = sharing(weights.roles), weights.of_spans
        features = WordFeatures(slots, weights.classes)
        self.words = SpanRows(weights.of_words, shared, weights.known_words, features)
        rows = table.spread(np.arange(len(table.tokens))) @ shared
        self._rows = {table.vocabulary.path(node): row for node, row in enumerate(rows)}
        self._sums = SpanSums(weights.longest, self.words.step)
        self._zeros = np.zeros(len(self.roles), np.float32)
        self._penalties: dict[str | None, Singles] = {
            act: np.array([-taken.penalty * (r.slot not in taken.slots) for r in self.roles], "f")
            for act, taken in weights.act_slots.items()
        }
        self._any_role = self._role_set(self._zeros)
        self._possible = {act: self._role_set(each) for act, each in self._penalties.items()}

    def _role_set(self, penalties: Singles) -> _RoleSet:
        columns = np.flatnonzero(penalties > IMPOSSIBLE)
        lengths = [self.row([("length", str(n + 1))]) for n in range(self._weights.longest)]
        ones = np.ones(len(columns), np.float32)
        return _RoleSet(columns.tolist(), columns, ones, np.array(lengths).take(columns, 1), {})

    def row(self, features: Iterable[Feature], act: str | None = None) -> Singles:
        """What features of a whole span or turn, and the turn's act, add to each role's score."""
        row = self._penalties.get(act, self._zeros)
        for feature in features:
            if (weights := self._rows.get(feature)) is not None:
                row = row + weights
        return row

    def bias(self, of_turn: Iterable[Feature], act: str | None = None) -> Bias:
        possible = self._possible.get(act, self._any_role)
        return Bias(possible, possible.of_lengths + self.row(of_turn, act).take(possible.columns))

    def _callers_row(self, mention: Mention) -> Singles:
        """A fixed bonus for a value from `context.values`, which training has no examples of."""
        gain = _CALLERS_VALUE * (mention.exact and not mention.nested)
        return np.array([gain * (r.slot in mention.callers) for r in self.roles], np.float32)

    def _mention_row(self, mention: Mention, length: int) -> Singles:
        row = self.row(mention_features(mention, length))
        return row + self._callers_row(mention) if mention.callers else row

    def scores(self, sentence: Sentence, bias: Bias) -> tuple[Spans, Singles]:
        """All spans of a sentence that has words, and their scores as (spans, possible roles)."""
        possible, longest = bias.possible, self._weights.longest
        rows = self.words.of(sentence.words)
        if len(possible.roles) < len(self.roles):
            rows = rows.take(possible.columns, 2)
        spans, scores = self._sums.scores(rows, bias.scores)
        known = possible.of_mentions
        for (start, end), each in sentence.mentions.items():
            if (length := end - start) <= longest:
                key = (*each.listed, each.exact, each.nested, length > 1, each.callers, *each.typed)
                key += (each.capitals,)
                if (gain := known.get(key)) is None:
                    if len(known) >= _MOST_MENTION_ROWS:
                        known.clear()
                    gain = known[key] = self._mention_row(each, length).take(possible.columns)
                span = scores[spans.firsts[start] + length - 1]
                span += gain
        return spans, scores

    def likely(self, sentence: Sentence, bias: Bias) -> list[tuple[int, int, int, float]]:
        """The (start, end, role, log odds) of each span that may well be a value, in order."""
        roles = bias.possible.roles
        if not (sentence.words and roles):
            return []
        spans, odds = self.scores(sentence, bias)
        np.exp(np.minimum(odds, _MOST_SCORE, out=odds), odds)
        totals = odds.dot(bias.possible.ones)
        # A span's probability is at most its odds, so spans with low odds can be dropped at once.
        kept = (totals > _LEAST_ODDS).nonzero()[0]
        if not len(kept):
            return []
        starts, ends = spans.edges.take(kept, 1).tolist()
        sums = totals.take(kept).tolist()
        likely = []
        for place, marginal in enumerate(Choices(starts, ends, sums).marginals()):
            if marginal > LEAST_PROB:
                least = LEAST_PROB * sums[place] / marginal
                for role, own in zip(roles, odds[kept.item(place)].tolist()):  # noqa: B905 (quicker)
                    if own > least:
                        likely.append((starts[place], ends[place], role, log(own)))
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

        padded = (START, *sentence.words, END)
        uses = np.zeros((len(padded) + 2 * REACH, len(CHANNELS)))  # of each word by each channel
        kernel = channel_kernel()
        for offset, part in np.argwhere(span_kernel(end - start)[-1]).tolist():
            uses[start + offset + 1 :][: 2 * REACH + 1] += kernel[part]
        rows, step = self.words.of(sentence.words), self.words.step
        for place, channel in np.argwhere(uses[REACH:-REACH]).tolist():
            word, pair = padded[place], " ".join(padded[max(place - 1, 0) : place + 1])
            alone = self.words.alone(word).item(channel, role)
            yield f"{CHANNELS[channel]}: {word}", 1.0, step * alone
            yield (
                f"{CHANNELS[channel]}: {pair}",
                1.0,
                step * (rows.item(place, channel, role) - alone),
            )

"""The span model's likelihood and its gradient, by forward and backward sums over all spans."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.features.span_words import ALONE, CHANNELS, CLOSING, OPENING, REACH, WITHIN
from dialact_training.fitting.ftrl import Rows, Singles, Table, step
from dialact_training.solver.compiled import compiled

Integers = NDArray[np.int64]

_CHANNELS = len(CHANNELS)
_MOST_FEATURES = 32  # of one word
_NEGLIGIBLE_GRADIENT = 0.01  # most roles of most words are below this, and are not updated
# The channels that reach six words fire far more often than the others, so they take shorter steps.
_FAR, _FAR_RATE = (CHANNELS.index("earlier"), CHANNELS.index("later")), 0.4
_FAINT = -12.0  # a log probability below this counts for nothing


class Sentences(NamedTuple):
    """Labelled sentences as arrays. Tokens include each sentence's start and end."""

    starts: Integers  # each sentence's range of tokens
    words: Integers  # of each token, as a row of `own` and of `shared`
    pairs: Integers  # the feature of each token with the one before it, or -1
    hiding: Singles  # how often each token is taken for an unknown word
    own: Rows  # each word's features that hiding takes away
    shared: Rows  # and those that it leaves
    unknown: int  # the feature that it gives
    of_turns: Rows  # (sentences, span features)
    of_lengths: Integers  # the span feature of each length
    tag_starts: Integers  # each sentence's range of `tags`
    tags: Integers  # (start, length - 1, span feature, whether a list gave it)
    gold_starts: Integers
    gold: Integers  # (start, length - 1, role, in percent how often its words are hidden)
    kernel: Integers  # (part, offset, channel) of each way in which a word counts
    columns: Rows  # each role's columns of weights


class SpanTables(NamedTuple):
    of_words: Table  # (word features, channels * columns)
    of_spans: Table  # (span features, columns)


class Pace(NamedTuple):
    rate: float
    span_rate: float
    l1: float
    dropout: float
    margin: float


@compiled
def _draw(data: Sentences, row: int, noisy: bool, dropout: float) -> tuple[Integers, Integers]:
    """The features that each token shows this time, up to a -1, and the tags that are left."""
    first, size = data.starts[row], data.starts[row + 1] - data.starts[row]
    hidden = np.random.random(size) < noisy * data.hiding[first : first + size]
    for span in data.gold[data.gold_starts[row] : data.gold_starts[row + 1]]:
        if 100 * np.random.random() < noisy * span[3]:
            hidden[span[0] + 1 : span[0] + span[1] + 2] = True
    features = np.full((size, _MOST_FEATURES + 1), -1)
    for token in range(size):
        word, pair, count = data.words[first + token], data.pairs[first + token], 0
        if hidden[token]:
            features[token, 0], count = data.unknown, 1
        elif pair >= 0 and not hidden[token - 1] and np.random.random() >= dropout:
            features[token, 0], count = pair, 1
        for which, rows in enumerate((data.own, data.shared)):
            for entry in range(rows.starts[word], rows.starts[word + 1]):
                shown = (which or not hidden[token]) and np.random.random() >= dropout
                if shown and count < _MOST_FEATURES:
                    features[token, count], count = rows.columns[entry], count + 1
    tags = data.tags[data.tag_starts[row] : data.tag_starts[row + 1]]
    left = np.array(
        [not (t[3] and hidden[t[0] + 1 : t[0] + t[1] + 2].any()) for t in tags] + [False]
    )
    return features, tags[left[:-1]]


@compiled
def _by_role(weights: Singles, columns: Rows, out: Singles) -> None:
    for role in range(len(out)):
        for entry in range(columns.starts[role], columns.starts[role + 1]):
            out[role] += weights[columns.columns[entry]]


@compiled
def _scores(
    data: Sentences, model: SpanTables, row: int, features: Integers, tags: Integers, gain: float
) -> Singles:
    """(starts, lengths, roles). `gain` multiplies the words' weights, to make up for dropout."""
    size, width, roles = len(features) - 2, data.columns.width, len(data.columns.starts) - 1
    sums = np.zeros((size + 2, _CHANNELS * width), np.float32)
    for token in range(size + 2):
        for feature in features[token]:
            if feature < 0:
                break
            own, weights = sums[token], model.of_words.weights[feature]
            for cell in range(len(own)):
                own[cell] += weights[cell]
    shared = np.zeros((size, 4, width), np.float32)
    for way in data.kernel:
        for word in range(max(0, REACH - way[1] - 1), min(size, size + 1 + REACH - way[1])):
            part, source = shared[word, way[0]], sums[word + 1 + way[1] - REACH, way[2] * width :]
            for column in range(width):
                part[column] += source[column]
    parts = np.zeros((size, 4, roles), np.float32)
    for word in range(size):
        for kind in range(4):
            _by_role(shared[word, kind], data.columns, parts[word, kind])
    parts *= np.float32(gain)

    longest = min(size, len(data.of_lengths))
    bias = np.zeros((longest, roles), np.float32)
    for entry in range(data.of_turns.starts[row], data.of_turns.starts[row + 1]):
        _by_role(model.of_spans.weights[data.of_turns.columns[entry]], data.columns, bias[0])
    for extra in range(longest - 1, -1, -1):
        bias[extra] = bias[0]
        _by_role(model.of_spans.weights[data.of_lengths[extra]], data.columns, bias[extra])
    scores = np.full((size, longest, roles), -np.inf, np.float32)
    for start in range(size):
        running = parts[start, OPENING].copy()
        for extra in range(min(longest, size - start)):
            last, out, own_bias = parts[start + extra], scores[start, extra], bias[extra]
            for role in range(roles):
                running[role] += last[WITHIN, role]
                out[role] = running[role] + last[CLOSING, role] + own_bias[role]
        scores[start, 0] += parts[start, ALONE]
    for tag in tags:
        _by_role(model.of_spans.weights[tag[2]], data.columns, scores[tag[0], tag[1]])
    return scores


@compiled
def _to_marginals(scores: Singles) -> float:
    """Replace each score by its span's probability, and give the log of the summed odds."""
    size, longest, roles = scores.shape
    totals = np.full((size, longest), -np.inf)
    for start in range(size):
        for extra in range(min(longest, size - start)):
            own = scores[start, extra]
            top, total = own[0], 0.0
            for role in range(roles):
                top = max(top, own[role])
            if top > _FAINT:
                for role in range(roles):
                    if own[role] - top > _FAINT:
                        total += np.exp(own[role] - top)
                totals[start, extra] = top + np.log(total)
    before, after = np.full(size + 1, -np.inf), np.zeros(size + 1)
    before[0] = 0
    for start in range(size):
        back = size - 1 - start
        before[start + 1] = np.logaddexp(before[start + 1], before[start])
        after[back] = after[back + 1]
        for extra in range(longest):
            if totals[start, extra] > _FAINT:
                end = start + extra + 1
                before[end] = np.logaddexp(before[end], before[start] + totals[start, extra])
            if totals[back, extra] > _FAINT:
                after[back] = np.logaddexp(
                    after[back], totals[back, extra] + after[back + extra + 1]
                )
    for start in range(size):
        for extra in range(longest):
            own, around = scores[start, extra], -np.inf
            if start + extra < size:
                around = before[start] + after[start + extra + 1] - after[0]
            for role in range(roles):
                own[role] = np.exp(own[role] + around) if own[role] + around > _FAINT else 0
    return float(after[0])


@compiled
def log_likelihoods(data: Sentences, model: SpanTables, scales: Singles) -> Singles:
    """(sentences, scales): the log probability of the labelled spans, with all scores scaled."""
    found = np.zeros((len(data.starts) - 1, len(scales)), np.float32)
    for row in range(len(found)):
        features, tags = _draw(data, row, False, 0.0)
        scores, gold = _scores(data, model, row, features, tags, 1.0), 0.0
        for span in data.gold[data.gold_starts[row] : data.gold_starts[row + 1]]:
            gold += scores[span[0], span[1], span[2]]
        for place, scale in enumerate(scales):
            found[row, place] = scale * gold - _to_marginals(scores * scale)
    return found


@compiled
def _update(
    table: Table, features: Integers, offset: int, errors: Singles, columns: Rows, pace: Pace,
    rate: float,
) -> None:  # fmt: skip
    """Step each feature, up to a -1, against each role's error and the sums of those that share."""
    if np.abs(errors).max() < _NEGLIGIBLE_GRADIENT:
        return
    slopes = np.zeros(columns.width, np.float32)
    for role in range(len(errors)):
        for entry in range(columns.starts[role], columns.starts[role + 1]):
            slopes[columns.columns[entry]] += errors[role]
    for column in range(len(slopes)):
        if abs(slopes[column]) >= _NEGLIGIBLE_GRADIENT:
            for feature in features:
                if feature < 0:
                    break
                step(table, feature, offset + column, slopes[column], rate, pace.l1)


@compiled
def _learn(
    data: Sentences, model: SpanTables, row: int, features: Integers, tags: Integers,
    errors: Singles, pace: Pace,
) -> None:  # fmt: skip
    """Pass the spans' errors back along the sums that made their scores."""
    size, longest, roles = errors.shape
    parts, by_length = (
        np.zeros((size, 4, roles), np.float32),
        np.zeros((longest, roles), np.float32),
    )
    for start in range(size):
        running = parts[start, OPENING]
        for extra in range(min(longest, size - start) - 1, -1, -1):
            last, own, same_length = parts[start + extra], errors[start, extra], by_length[extra]
            for role in range(roles):
                running[role] += own[role]
                last[WITHIN, role] += running[role]
                last[CLOSING, role] += own[role]
                same_length[role] += own[role]
        parts[start, ALONE] = errors[start, 0]
    slopes = np.zeros((size + 2, _CHANNELS, roles), np.float32)
    for way in data.kernel:
        for word in range(max(0, REACH - way[1] - 1), min(size, size + 1 + REACH - way[1])):
            target, part = slopes[word + 1 + way[1] - REACH, way[2]], parts[word, way[0]]
            for role in range(roles):
                target[role] += part[role]
    columns, spans = data.columns, model.of_spans
    for token in range(size + 2):
        for channel in range(_CHANNELS):
            offset, own = channel * columns.width, slopes[token, channel]
            rate = pace.rate * (_FAR_RATE if channel in _FAR else 1.0)
            _update(model.of_words, features[token], offset, own, columns, pace, rate)
    of_turn = data.of_turns.columns[data.of_turns.starts[row] : data.of_turns.starts[row + 1]]
    _update(
        spans, of_turn.astype(np.int64), 0, by_length.sum(axis=0), columns, pace, pace.span_rate
    )
    for extra in range(longest):
        _update(
            spans,
            data.of_lengths[extra : extra + 1],
            0,
            by_length[extra],
            columns,
            pace,
            pace.span_rate,
        )
    for tag in tags:
        _update(spans, tag[2:3], 0, errors[tag[0], tag[1]], columns, pace, pace.span_rate)


@compiled
def epoch(data: Sentences, model: SpanTables, order: Integers, pace: Pace, seed: int) -> None:
    np.random.seed(seed)  # Numba's generator, of which each thread has its own
    for row in order:
        features, tags = _draw(data, row, True, pace.dropout)
        errors = _scores(data, model, row, features, tags, 1 / (1 - pace.dropout))
        gold = data.gold[data.gold_starts[row] : data.gold_starts[row + 1]]
        # The labelled spans must win by a margin (Gimpel and Smith 2010).
        errors += np.float32(pace.margin)
        for span in gold:
            errors[span[0], span[1], span[2]] -= 2 * pace.margin
        _to_marginals(errors)
        for span in gold:
            errors[span[0], span[1], span[2]] -= 1
        if np.abs(errors).sum() >= _NEGLIGIBLE_GRADIENT:
            _learn(data, model, row, features, tags, errors, pace)

"""Fits the clause tagger by back-propagation, with Adam's steps (Kingma and Ba 2015)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.special import expit, softmax

from dialact.speech.clauses import (
    DILATIONS,
    EDGE,
    ENDINGS,
    OUTPUTS,
    STARTS_CLAUSE,
    Function,
    Mark,
    Singles,
    Tagger,
    list_marks,
    unknown_shape,
    word_shape,
)
from dialact_training.progress import progress
from dialact_training.speech.corpus import TaggedTurn, runs
from dialact_training.teaching.teacher import Teacher

_SIZE, _WIDTH = 32, 64  # of a word's vector, and of each layer
_TEACHER_WORDS, _TEACHER_SIZE = 9_000, 96  # its commonest words, and their principal components
_EPOCHS, _BATCH = 50, 48
_RATE, _DECAY, _MOMENTUM, _MEMORY = 0.006, 0.08, 0.9, 0.99
_DROPOUT = 0.15
# How often a word is shown as one that only the teacher knows, and as one that nobody does.
_HIDE_OWN, _HIDE_ALL = 0.15, 0.04
_HIDE_LISTED = 0.3  # so that what is learned of one bot's lists holds for any
_STRIP_PUNCTUATION = 0.4  # of turns, as most recognisers give none
_WRONG_PROMPT = 0.1  # of turns, as many bots send no prompt, or one that the caller ignores

# A word's target is its function, or else this, which allows any that a single request may have.
IN_ONE_REQUEST = len(Function)
_OF_ONE_REQUEST = (
    *(Function.REQUEST, Function.DETAIL, Function.BACKGROUND, Function.ASIDE),
    *(Function.HELLO, Function.THANKYOU),
)
_ALLOWED = np.r_[
    np.eye(len(Function), dtype=bool), [[each in _OF_ONE_REQUEST for each in Function]]
]

Integers = NDArray[np.intp]
Weights = dict[str, Singles]


class Batch(NamedTuple):
    """Turns of about one length. Most arrays are (positions, turns)."""

    rows: Integers
    own: Singles  # 1 where the word's learned vector is shown
    marks: Integers  # (3, positions, turns): of punctuation, of lists, and of the prompt
    present: Singles  # 1 within a turn, its edges included
    targets: Integers  # (positions, turns, 3): the function and the two flags, or -1 if unknown


def _vocabulary(turns: Sequence[TaggedTurn], teacher: Teacher) -> tuple[list[str], Singles]:
    """The words that get a vector, and what the teacher knows of each."""
    listed, vectors = teacher.word_vectors()
    uses = Counter(word_shape(word) for turn in turns for word in turn.words)
    row_of = {word: row for row, word in enumerate(listed)}
    special = (EDGE, "0", *(f"<-{ending}>" for ending in ENDINGS))
    said = sorted(word for word, count in uses.items() if count > 1 or word in row_of)
    words = list(dict.fromkeys([*special, *said, *listed[:_TEACHER_WORDS]]))
    centred = vectors - vectors.mean(axis=0)
    reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -_TEACHER_SIZE:]
    reduced = np.r_[reduced / reduced.std(), np.zeros((1, _TEACHER_SIZE))].astype(np.float32)
    return words, reduced[[row_of.get(word, -1) for word in words]]


def _columns(turn: TaggedTurn, row_of: dict[str, int]) -> list[Sequence[int]]:
    """For each of the turn's words, all that a batch needs to know of it."""
    said = [
        (clause, place, word) for clause in turn.clauses for place, word in enumerate(clause.words)
    ]
    unknown = [row_of[unknown_shape(word)] for word in turn.words]
    return [
        list(map(row_of.get, map(word_shape, turn.words), unknown)),
        unknown,
        [word.punctuation for _, _, word in said],
        list_marks(list(runs(word.listed for _, _, word in said)), len(said)),
        [clause.function if turn.cut else IN_ONE_REQUEST for clause, _, _ in said],
        [place == 0 if turn.cut else -1 for _, place, _ in said],
        [bool(word.wanted) if clause.values_known else -1 for clause, _, word in said],
    ]


def _batches(
    turns: Sequence[TaggedTurn], row_of: dict[str, int], random: np.random.Generator
) -> Iterator[Batch]:
    lengths = np.array([len(turn.words) + 2 for turn in turns])
    order = np.argsort(lengths * random.uniform(0.8, 1.25, len(turns)))
    at_edges = np.array([row_of[EDGE], row_of[EDGE], Mark.NONE, Mark.UNLISTED, -1, -1, -1])
    for first in random.permutation(np.arange(0, len(order), _BATCH)):
        chosen = order[first : first + _BATCH]
        table = np.tile(at_edges[:, None, None], (1, lengths[chosen].max(), len(chosen)))
        for column, each in enumerate(chosen):
            table[:, 1 : lengths[each] - 1, column] = _columns(turns[each], row_of)
        rows, unknown, punctuation, listed, *targets = table
        prompts = np.array([turns[each].prompt for each in chosen])
        wrong = random.random(len(chosen)) < _WRONG_PROMPT
        prompts[wrong] = random.integers(Mark.NO_PROMPT, Mark.UNLISTED, wrong.sum())
        hidden = random.random(rows.shape) < np.where(
            listed > Mark.UNLISTED, _HIDE_LISTED, _HIDE_ALL
        )
        punctuation *= random.random(len(chosen)) >= _STRIP_PUNCTUATION
        yield Batch(
            np.asarray(np.where(hidden, unknown, rows)),
            (random.random(rows.shape) >= _HIDE_OWN).astype(np.float32),
            np.stack([punctuation, listed, np.broadcast_to(prompts, rows.shape)]),
            (np.arange(len(rows))[:, None] < lengths[chosen]).astype(np.float32),
            np.dstack(targets),
        )


def initial_weights(words: int, random: np.random.Generator) -> Weights:
    def normal(spread: float, *shape: int) -> Singles:
        return random.normal(0, spread, shape).astype(np.float32)

    return {
        "projection": normal(0.7 / _TEACHER_SIZE**0.5, _TEACHER_SIZE, _SIZE),
        "own": normal(0, words, _SIZE),
        "marks": normal(0.2, len(Mark), _SIZE),
        "layer 0": normal(1 / (3 * _SIZE) ** 0.5, _SIZE + 1, 3 * _WIDTH),
        **{
            f"layer {number}": normal(0.5 / (3 * _WIDTH) ** 0.5, _WIDTH + 1, 3 * _WIDTH)
            for number in range(1, len(DILATIONS) + 1)
        },
        "exit": normal(0.02, _WIDTH + 1, OUTPUTS),
    }


def _flat(array: Singles) -> Singles:
    return array.reshape(-1, array.shape[-1])


def _sum_by(rows: Integers, slopes: Singles, size: int) -> Singles:
    cells = rows.ravel(), np.arange(rows.size)
    sums: Singles = coo_array((np.ones(rows.size, np.float32), cells), (size, rows.size)) @ _flat(
        slopes
    )
    return sums


def _convolve(inputs: Singles, weights: Singles, bias: Singles, dilation: int) -> Singles:
    """A rectified convolution along the first axis. `weights` has its three taps side by side."""
    taps, width = inputs @ weights, len(bias)
    sums: Singles = taps[..., width : 2 * width] + bias
    if dilation < len(inputs):
        sums[dilation:] += taps[:-dilation, ..., :width]
        sums[:-dilation] += taps[dilation:, ..., 2 * width :]
    return np.maximum(sums, 0, out=sums)


def _errors(logits: Singles, targets: Integers) -> tuple[float, Singles]:
    """The log loss of the known targets, and its slope at each logit."""
    functions, flags = targets[..., :1], targets[..., 1:]
    probs, flag_probs = (
        softmax(logits[..., :STARTS_CLAUSE], axis=-1),
        expit(logits[..., STARTS_CLAUSE:]),
    )
    allowed = probs * _ALLOWED[functions[..., 0]]
    likelihoods = allowed.sum(axis=-1, keepdims=True) + 1e-12
    flag_errors = (flag_probs - (flags > 0)) * (flags >= 0)
    loss = np.log(likelihoods[functions >= 0]).sum() + np.log(1 - np.abs(flag_errors) + 1e-7).sum()
    return -float(loss), np.dstack(
        [(probs - allowed / likelihoods) * (functions >= 0), flag_errors]
    )


def gradients(
    weights: Weights, known: Singles, batch: Batch, dropped: Callable[[Singles], Singles]
) -> tuple[float, Weights]:
    """The batch's summed log loss and its gradient. `dropped` gives a layer's dropout mask."""
    present, own, meanings = batch.present[..., None], batch.own[..., None], known[batch.rows]
    hidden = meanings @ weights["projection"] + own * weights["own"][batch.rows]
    hidden += weights["marks"][batch.marks].sum(axis=0)
    steps = []
    for number, dilation in enumerate((1, *DILATIONS)):
        layer, mask = weights[f"layer {number}"], present * dropped(hidden)
        shown = hidden * mask
        output = _convolve(shown, layer[:-1], layer[-1, :_WIDTH], dilation)
        steps.append((number, dilation, mask, shown, output > 0))
        hidden = hidden + output if number else output
    logits = hidden @ weights["exit"][:-1] + weights["exit"][-1]

    loss, errors = _errors(logits, batch.targets)
    found = {"exit": np.vstack([_flat(hidden).T @ _flat(errors), _flat(errors).sum(axis=0)])}
    slopes = errors @ weights["exit"][:-1].T
    for number, dilation, mask, shown, active in reversed(steps):
        sums = slopes * active
        taps = np.zeros((*sums.shape[:-1], 3 * _WIDTH), sums.dtype)
        taps[..., _WIDTH : 2 * _WIDTH] = sums
        taps[:-dilation, :, :_WIDTH] = sums[dilation:]
        taps[dilation:, :, 2 * _WIDTH :] = sums[:-dilation]
        bias = np.pad(_flat(sums).sum(axis=0), (0, 2 * _WIDTH))
        found[f"layer {number}"] = np.vstack([_flat(shown).T @ _flat(taps), bias])
        inward = (_flat(taps) @ weights[f"layer {number}"][:-1].T).reshape(shown.shape) * mask
        slopes = slopes + inward if number else inward
    found["projection"] = _flat(meanings).T @ _flat(slopes)
    found["own"] = _sum_by(batch.rows, slopes * own, len(known))
    found["marks"] = np.sum([_sum_by(rows, slopes, len(Mark)) for rows in batch.marks], axis=0)
    return loss, found


def fit_tagger(draw: Callable[[], Sequence[TaggedTurn]], teacher: Teacher) -> Tagger:
    """`draw` gives the turns of one epoch."""
    random = np.random.default_rng(0)
    words, known = _vocabulary(draw(), teacher)
    row_of, weights = (
        {word: row for row, word in enumerate(words)},
        initial_weights(len(words), random),
    )
    means, squares = ({name: 0 * each for name, each in weights.items()} for _ in range(2))

    def dropped(layer: Singles) -> Singles:
        kept = random.random(layer.shape, np.float32) >= _DROPOUT
        return kept.astype(np.float32) / np.float32(1 - _DROPOUT)

    step = 0
    for epoch in progress(range(_EPOCHS), "Fitting the clause tagger"):
        for batch in _batches(draw(), row_of, random):
            step += 1
            rate = _RATE * min(step / 100, 1) * (1 - epoch / _EPOCHS)
            for name, gradient in gradients(weights, known, batch, dropped)[1].items():
                means[name] += (1 - _MOMENTUM) * (gradient - means[name])
                squares[name] += (1 - _MEMORY) * (gradient * gradient - squares[name])
                change = means[name] / (np.sqrt(squares[name]) + 1e-2) + _DECAY * weights[name]
                weights[name] -= rate * change
    return export(words, known @ weights["projection"] + weights["own"], weights)


def export(words: list[str], vectors: Singles, weights: Weights) -> Tagger:
    """The vectors are stored as whole steps, whose size the first layer then multiplies in."""
    step = max(float(vectors.std()) / 6, float(np.abs(vectors).max()) / 127)
    entry = weights["layer 0"].copy()
    entry[:-1] *= step
    layers = np.stack([weights[f"layer {number + 1}"] for number in range(len(DILATIONS))])
    stored = (weights["marks"] / step, entry, layers, weights["exit"])
    codes = np.rint(vectors / step).astype(np.int8)
    return Tagger(words, codes, *(array.astype(np.float16) for array in stored))

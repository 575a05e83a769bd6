"""Cuts a hypothesis into clauses, and tells what each does: ask, correct, give background.

The tagger is a small stack of dilated convolutions over word vectors (Strubell et al. 2017). It
knows no domain: it is trained once, on callers of many kinds of business.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.acts import Item
from dialact.input.turn import Hypothesis
from dialact.memo import Memo
from dialact.scorers.weights import MOST_MULTIPLICATIONS, check_array

Singles = NDArray[np.float32]
Listed = tuple[int, int, str]  # the start and end of a listed value, with its slot

DILATIONS = (1, 2, 4, 8, 1)  # so each word is tagged knowing the 17 words on either side
ENDINGS = ("ing", "ed", "ly", "s", "")  # all that is known of a word that has no vector
EDGE = "<edge>"  # the word that stands before the first and after the last

_MOST_LISTED = 50  # values, among which rivals are looked for
_MOST_LOGIT = np.float32(60)  # keeps exp finite in single precision
_PER_CHANGE = 1.5
_ZERO = np.float32(0)
_DIGITS = re.compile(r"\d[\d.,]*")


class Function(IntEnum):
    """What a clause does in its turn."""

    REQUEST = 0  # or a statement of the caller's problem
    FURTHER_REQUEST = 1
    ANSWER = 2  # to the system's question
    DETAIL = 3  # a further value of the request, or the value that replaces another
    BACKGROUND = 4
    NEGATED = 5  # a request or a value that is not wanted
    HYPOTHETICAL = 6  # or already done, or only asked about
    WITHDRAWN = 7
    EDIT = 8  # the words that announce a self-correction: "no sorry"
    UNFINISHED = 9
    ASIDE = 10
    # The everyday replies.
    AFFIRM = 11
    NEGATE = 12
    REPEAT = 13
    HELLO = 14
    THANKYOU = 15
    BYE = 16
    RESTART = 17
    DOUBT = 18
    STALL = 19
    INDIFFERENCE = 20


FUNCTIONS = tuple(Function)
_ONES = np.ones(len(FUNCTIONS), np.float32)
REPLIES = FUNCTIONS[Function.AFFIRM :]
# After the functions, the tagger has two more outputs for each word, both of them log odds.
STARTS_CLAUSE, IN_WANTED_VALUE, OUTPUTS = range(len(Function), len(Function) + 3)


class Mark(IntEnum):
    """What the tagger is told of a word: the punctuation after it, the prompt, and any list."""

    NONE = 0
    COMMA = 1
    STOP = 2
    QUESTION = 3
    TRAILING_OFF = 4
    NO_PROMPT = 5
    ASKED_FOR_VALUE = 6
    ASKED_YES_OR_NO = 7
    UNLISTED = 8
    LISTED = 9  # in a value of one of the bot's lists
    LISTED_WITH_RIVAL = 10  # and the turn has another value of that list


_PUNCTUATION = (
    *(("..", Mark.TRAILING_OFF), ("\u2026", Mark.TRAILING_OFF), ("?", Mark.QUESTION)),
    *((mark, Mark.STOP) for mark in ".!"),
    *((mark, Mark.COMMA) for mark in ",;:\u2013\u2014"),
)
_PUNCTUATED = re.compile("[,.;:?!\u2013\u2014\u2026]")
_PROMPTS = {"request": Mark.ASKED_FOR_VALUE, "expl-conf": Mark.ASKED_YES_OR_NO}


class Clause(Struct, gc=False):
    start: int  # among the hypothesis's words
    end: int
    function: Function  # the likeliest
    probs: list[float]  # of each function
    value_odds: list[float]  # for each word, the log odds that it is in a value that is wanted


def word_shape(word: str) -> str:
    """The form under which a word's vector is listed: all numbers of one shape share one."""
    return word if word.isalpha() else _DIGITS.sub("0", word)


def unknown_shape(word: str) -> str:
    if not word.isalpha():
        return "0"
    return f"<-{next(ending for ending in ENDINGS if word.endswith(ending))}>"


def punctuation_of(hypothesis: Hypothesis) -> list[int]:
    """The mark after each word."""
    text = hypothesis.text
    if not _PUNCTUATED.search(text):
        return [Mark.NONE] * len(hypothesis.words)
    extents = (*hypothesis.locate(), (len(text), 0))
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(extents)]
    return [
        Mark.NONE if gap == " " else next((m for sign, m in _PUNCTUATION if sign in gap), Mark.NONE)
        for gap in gaps
    ]


def list_marks(values: Sequence[Listed], size: int) -> list[int]:
    """For each of `size` words, whether it is in a listed value."""
    marks: list[int] = [Mark.UNLISTED] * size
    for start, end, slot in values:
        rival = any(
            slot == other and not start < last <= end and not first < end <= last
            for first, last, other in values[:_MOST_LISTED]
        )
        marks[start:end] = [Mark.LISTED_WITH_RIVAL if rival else Mark.LISTED] * (end - start)
    return marks


def prompt_mark(system_act: Sequence[Item]) -> Mark:
    return min([_PROMPTS[i.act] for i in system_act if i.act in _PROMPTS] or [Mark.NO_PROMPT])


@lru_cache(maxsize=64)
def _neighbours(size: int, block: int) -> list[NDArray[np.intp]]:
    """For each layer, the three positions that each word reads. `size` stands for one outside.

    The words are in blocks, of which the last may be padded: (blocks, words, 3).
    """
    blocks = ceil(size / block)
    words = np.arange(blocks * ceil(size / blocks)).reshape(blocks, -1, 1)
    places = [words + np.array([-dilation, 0, dilation]) for dilation in (1, *DILATIONS)]
    return [np.where((each >= 0) & (each < size), each, size) for each in places]


class Tagger(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    words: list[str]
    vectors: NDArray[Any]  # (words, size), as signed bytes; `entry` has their scale
    marks: NDArray[Any]  # (marks, size)
    entry: NDArray[Any]  # (size + 1, 3 * width). In each of these three, the last row is the bias.
    layers: NDArray[Any]  # (dilations, width + 1, 3 * width)
    exit: NDArray[Any]  # (width + 1, outputs)

    def __post_init__(self) -> None:
        size, width = self.vectors.shape[-1] if self.vectors.ndim else 0, len(self.exit) - 1
        if self.vectors.shape != (len(self.words), size) or self.vectors.dtype != np.int8:
            raise ValueError("`vectors` has the wrong shape or type")
        check_array("marks", self.marks, (len(Mark), size))
        check_array("entry", self.entry, (size + 1, 3 * width))
        check_array("layers", self.layers, (len(DILATIONS), width + 1, 3 * width))
        check_array("exit", self.exit, (width + 1, OUTPUTS))
        if not {EDGE, "0", *(f"<-{ending}>" for ending in ENDINGS)}.issubset(self.words):
            raise ValueError("the tagger lacks the vectors of unknown words")

    @cached_property
    def _rows(self) -> Memo[str, int]:
        listed = {word: row for row, word in enumerate(self.words)}

        def row_of(word: str) -> int:
            row = listed.get(word_shape(word))
            return listed[unknown_shape(word)] if row is None else row

        return Memo(row_of)

    @cached_property
    def _unpacked(self) -> tuple[Singles, list[tuple[Singles, Singles]], Singles]:
        width = len(self.exit) - 1
        layers = [layer.astype(np.float32) for layer in (self.entry, *self.layers)]
        # With the three taps one above the other, a layer is a single product.
        taps = [(np.vstack(np.hsplit(each[:-1], 3)), each[-1, :width].copy()) for each in layers]
        return self.marks.astype(np.float32), taps, self.exit.astype(np.float32)

    def logits(self, hypothesis: Hypothesis, prompt: Mark, listed: Sequence[Listed]) -> Singles:
        """(words, outputs)."""
        marks, layers, exit = self._unpacked
        rows = list(map(self._rows.__getitem__, (EDGE, *hypothesis.words, EDGE, EDGE)))
        size = len(rows) - 1  # the last row becomes the zeros that lie outside the turn
        hidden = self.vectors.take(rows, axis=0) + marks[prompt]
        hidden += marks.take([Mark.NONE, *punctuation_of(hypothesis), Mark.NONE, Mark.NONE], axis=0)
        shifted = [(start + 1, end + 1, slot) for start, end, slot in listed]
        hidden += (
            marks.take(list_marks(shifted, size + 1), axis=0) if listed else marks[Mark.UNLISTED]
        )
        hidden[size] = 0
        sums = np.zeros((size + 1, len(exit) - 1), np.float32)
        inside = sums[:size]
        block = max(MOST_MULTIPLICATIONS // layers[-1][0].size, 1)
        for (weights, bias), places in zip(layers, _neighbours(size, block), strict=True):
            inputs = hidden.take(places, axis=0).reshape(len(places), -1, len(weights))
            output = (inputs @ weights).reshape(-1, len(bias))[:size]
            output += bias
            inside += np.maximum(output, _ZERO, out=output)
            hidden = sums
        logits: Singles = inside[1:-1].dot(exit[:-1]) + exit[-1]
        return logits

    def clauses(
        self, hypothesis: Hypothesis, prompt: Mark, listed: Sequence[Listed] = ()
    ) -> list[Clause]:
        """Split a hypothesis into clauses. Each gets the mean of its words' probabilities."""
        logits = self.logits(hypothesis, prompt, listed)
        # `clip` and `sum` are avoided, as their wrappers take longer than the work.
        probs = np.exp(np.maximum(np.minimum(logits[:, :STARTS_CLAUSE], _MOST_LOGIT), -_MOST_LOGIT))
        probs /= probs.dot(_ONES)[:, None]
        # A change of function between two words makes a clause boundary there more likely.
        change = np.abs(probs[1:] - probs[:-1]).dot(_ONES)
        cuts = logits[1:, STARTS_CLAUSE] + _PER_CHANGE * change > 0
        starts = [0, *(cuts.nonzero()[0] + 1).tolist()]
        sums, value_odds = np.add.reduceat(probs, starts), logits[:, IN_WANTED_VALUE].tolist()
        sums /= sums.dot(_ONES)[:, None]
        found = zip(
            pairwise([*starts, len(logits)]),
            sums.argmax(axis=1).tolist(),
            sums.tolist(),
            strict=True,
        )
        return [
            Clause(start, end, FUNCTIONS[function], probs, value_odds[start:end])
            for (start, end), function, probs in found
        ]

"""A user's turn after validation: normalised words with probabilities."""

from datetime import datetime
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from dialact.acts import Item
from dialact.input.tokens import Extent, Words, extents_of

InputKind = Literal["text", "nbest", "network"]


class Hypothesis(Struct, frozen=True, gc=False):
    words: Words
    prob: float
    text: str = ""  # as it was sent; empty for a path through a network
    extents: tuple[Extent, ...] | None = None  # of the words in `text`, if they were respelled

    def said(self) -> str:
        return self.text or " ".join(self.words)

    def locate(self) -> tuple[Extent, ...]:
        """Where each word stands in `said()`."""
        if self.extents is not None:
            return self.extents
        text, words = self.text, self.words
        if text and not (text.isascii() and text.lower() == " ".join(words)):
            return extents_of(text)
        # Most recognisers write just the words, with a space between them.
        extents, start = [], 0
        for word in words:
            extents.append((start, end := start + len(word)))
            start = end + 1
        return tuple(extents)


class Bin(Struct, frozen=True, gc=False):
    """One position of a confusion network."""

    arcs: list[tuple[float, str]]  # (posterior, word), likeliest first
    empty: float  # the posterior of no word


class CallerValues(Struct, frozen=True, eq=False, weakref=True):
    """Values for one turn alone. Each of `phrases` has its slot and value at the same index."""

    named: tuple[str, ...]  # the slots of the request, also those with no values
    phrases: list[str]
    slots: list[str]
    values: list[str]


class Context(Struct, frozen=True, gc=False):
    system_act: tuple[Item, ...] = ()
    previous_words: Words | None = None
    speaker_changed: bool | None = None
    duration: float | None = None
    pause: float | None = None
    now: datetime | None = None  # for relative dates; None is the machine's clock
    values: CallerValues | None = None


class Turn(Struct, frozen=True, gc=False):
    """`hypotheses` are distinct, best first, and sum to 1. Silence is one with no words."""

    hypotheses: tuple[Hypothesis, ...]
    network: tuple[Bin, ...] | None = None
    context: Context = Context()
    confidence: float | None = None  # the recogniser's own, in its best hypothesis
    final: bool = True  # False while the caller is still speaking

    @property
    def words(self) -> Words:
        """The best hypothesis."""
        return self.hypotheses[0].words

    @property
    def kind(self) -> InputKind:
        """The richest kind of recogniser output that the turn has."""
        if self.network is not None:
            return "network"
        return "nbest" if len(self.hypotheses) > 1 else "text"


def rank_hypotheses(weighted: list[tuple[Words, float, str]]) -> tuple[Hypothesis, ...]:
    """Merge (words, weight, text) with equal words, scale them to sum to 1, and sort them."""
    merged: dict[Words, float] = {}
    texts: dict[Words, str] = {}  # of the weightiest spelling
    for words, weight, text in sorted(weighted, key=itemgetter(1), reverse=True):
        merged[words] = merged.get(words, 0.0) + weight
        texts.setdefault(words, text)
    total = sum(merged.values())
    ranked = sorted(merged, key=merged.__getitem__, reverse=True)
    return tuple([Hypothesis(words, merged[words] / total, texts[words]) for words in ranked])


def best_paths(network: tuple[Bin, ...], count: int = 10) -> tuple[Hypothesis, ...]:
    """The likeliest paths through a network, as an N-best list."""
    best: list[str] = []
    detours: list[tuple[float, int, str]] = []
    for position, bin_ in enumerate(network):
        (top, word), *rivals = sorted([*bin_.arcs[:count], (bin_.empty, "")], reverse=True)
        best.append(word)
        detours += [(prob / top, position, rival) for prob, rival in rivals if prob]

    # Bins are independent, so the best paths are made of the few cheapest detours alone.
    paths: list[tuple[float, dict[int, str]]] = [(1.0, {})]
    for ratio, position, word in sorted(detours, reverse=True)[: count - 1]:
        paths += [
            (weight * ratio, {**changes, position: word})
            for weight, changes in paths
            if position not in changes
        ]
        paths = sorted(paths, key=lambda path: -path[0])[:count]

    weighted = []
    for weight, changes in paths:
        words = best.copy()
        for position, word in changes.items():
            words[position] = word
        weighted.append((tuple(filter(None, words)), weight, ""))
    return rank_hypotheses(weighted)

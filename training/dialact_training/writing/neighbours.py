"""Finds the written sentences that are nearly one of the user's examples of another act.

A classifier that is trained on the user's few examples would find more, but it would also drop
the unexpected wordings and near misses, which are the very sentences that are worth having.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from dialact.input.tokens import words_of
from dialact_training.data.dataset import Span

# Cosines of TF-IDF vectors: how near the other act's example is, and how much nearer than any of
# the sentence's own act.
_NEAR, _NEARER_BY = 0.7, 0.3
_BATCH = 256  # sentences, to bound the memory of the similarities


class Sentence(NamedTuple):
    text: str
    spans: Sequence[Span]
    act: str


def belong_elsewhere(own: Sequence[Sentence], written: Sequence[Sentence]) -> list[bool]:
    vectors = TfidfVectorizer(analyzer=_terms, binary=True).fit_transform([*own, *written])
    examples, acts = vectors[: len(own)].T, np.array([sentence.act for sentence in own])
    verdicts = []
    for start in range(0, len(written), _BATCH):
        batch = vectors[len(own) + start : len(own) + start + _BATCH]
        for sentence, cosines in zip(written[start:], (batch @ examples).toarray(), strict=False):
            same = acts == sentence.act
            nearest_own, nearest_other = (cosines[of].max(initial=0) for of in (same, ~same))
            verdicts.append(bool(nearest_other >= max(_NEAR, nearest_own + _NEARER_BY)))
    return verdicts


def _terms(sentence: Sentence) -> list[str]:
    """The words, with each value replaced by its slot, since a shared value says nothing."""
    terms, cursor = [], 0
    for span in sentence.spans:
        terms += [*words_of(sentence.text[cursor : span.start]), f"<{span.slot}>"]
        cursor = span.end
    return [*terms, *words_of(sentence.text[cursor:])]

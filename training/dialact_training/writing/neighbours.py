"""Finds the written sentences whose words plainly belong to another act.

The bar is high on purpose. A classifier's verdict would also drop the unexpected wordings and the
near misses, which are the very sentences that are worth having.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

from dialact.acts import NULL
from dialact.input.tokens import words_of
from dialact_training.data.dataset import Span

# All similarities are cosines of TF-IDF vectors. A near copy is this close to an example of
# another act, and this much closer to it than to any of its own.
_NEAR, _NEARER_BY = 0.7, 0.3
# A stray is closer to another act's centroid than twice its own's, by this margin. Among the
# written sentences of three bots, that took at most 0.5% of the rightly labelled ones.
_CENTROID_MARGIN = 0.15
_LEAST_FOR_A_CENTROID = 20  # sentences; with fewer, a good one often shares no word with its act
_BATCH = 256  # sentences, to bound the memory of the similarities

Flags = NDArray[np.bool_]


class Sentence(NamedTuple):
    text: str
    spans: Sequence[Span]
    act: str


def belong_elsewhere(own: Sequence[Sentence], written: Sequence[Sentence]) -> Flags:
    """A flag for each written sentence. `own` are the user's examples."""
    sentences = [*own, *written]
    vectors = TfidfVectorizer(analyzer=_terms, binary=True).fit_transform(sentences)
    acts = np.array([sentence.act for sentence in sentences])
    return _near_copies(vectors, acts, len(own)) | _strays(vectors, acts, len(own))


def _near_copies(vectors: csr_matrix, acts: NDArray[np.str_], first: int) -> Flags:
    """Which sentences from `first` on nearly repeat one of another act before `first`."""
    flags, examples = np.zeros(len(acts), bool), vectors[:first].T.tocsr()
    for start in range(first, len(acts), _BATCH):
        batch = slice(start, start + _BATCH)
        cosines = (vectors[batch] @ examples).toarray()
        same = acts[batch, None] == acts[:first]
        own, other = (cosines.max(axis=1, where=of, initial=0) for of in (same, ~same))
        flags[batch] = other >= np.maximum(_NEAR, own + _NEARER_BY)
    return flags[first:]


def _strays(vectors: csr_matrix, acts: NDArray[np.str_], first: int) -> Flags:
    """Which sentences from `first` on use the words of another intent, and not of their own."""
    names, labels, sizes = np.unique(acts, return_inverse=True, return_counts=True)
    sums = csr_matrix((np.ones(len(acts)), (labels, np.arange(len(acts))))) @ vectors
    squares = np.asarray(sums.multiply(sums).sum(axis=1)).ravel()
    labels, dots = labels[first:], (vectors[first:] @ sums.T).toarray()
    is_own = labels[:, None] == np.arange(len(names))
    # A sentence is left out of its own act's sum s. As |x| = 1, |s - x|^2 = |s|^2 - 2 s.x + 1.
    norms = np.sqrt(np.maximum(squares - is_own * (2 * dots - 1), 1))
    cosines = (dots - is_own) / norms
    # `null` has no one subject, and its near misses are meant to have an intent's words.
    has_centroid = (names != NULL) & (sizes >= _LEAST_FOR_A_CENTROID)
    other = cosines.max(axis=1, where=~is_own & has_centroid, initial=0)
    flags: Flags = has_centroid[labels] & (other >= 2 * cosines[is_own] + _CENTROID_MARGIN)
    return flags


def _terms(sentence: Sentence) -> list[str]:
    """The words, with each value replaced by its slot, since a shared value says nothing."""
    terms, cursor = [], 0
    for span in sentence.spans:
        terms += [*words_of(sentence.text[cursor : span.start]), f"<{span.slot}>"]
        cursor = span.end
    return [*terms, *words_of(sentence.text[cursor:])]

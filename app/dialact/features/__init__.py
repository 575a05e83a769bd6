"""Each feature set, defined once for training and serving."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dialact.features import (
    conversation,
    dialogue,
    edges,
    hypotheses,
    network,
    phrasing,
    word_parts,
)
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import ROOT, Tally, Vocabulary
from dialact.input.tokens import Words
from dialact.input.turn import Turn

__all__ = [
    "FEATURE_SETS",
    "ROOT",
    "FeatureSettings",
    "Vocabulary",
    "check_sets",
    "extract",
    "length_factor",
]

_TYPICAL_LETTERS = 40
_SPARE_LETTERS = 5

FeatureSet = Callable[[Turn, FeatureSettings, Tally], None]

FEATURE_SETS: dict[str, FeatureSet] = {
    "best_words": hypotheses.best_words,
    "nbest_words": hypotheses.nbest_words,
    "best_phones": hypotheses.best_phones,
    "nbest_phones": hypotheses.nbest_phones,
    "length": hypotheses.length,
    "first_word": hypotheses.first_word,
    "bounded_words": edges.bounded_words,
    "sure_words": edges.sure_words,
    "words_by_length": edges.words_by_length,
    "language_model": edges.language_model,
    "least_length": edges.least_length,
    "edges": edges.edges,
    "word_classes": phrasing.word_classes,
    "margins": phrasing.margins,
    "fluency": phrasing.fluency,
    "timing": conversation.timing,
    "previous_words": conversation.previous_words,
    "characters": word_parts.characters,
    "stem_pairs": word_parts.stem_pairs,
    "network_words": network.network_words,
    "system_act": dialogue.system_act,
    "system_slots": dialogue.system_slots,
    "prompted_words": dialogue.prompted_words,
    "clarity": hypotheses.clarity,
}


def check_sets(settings: FeatureSettings) -> None:
    """Raise `ValueError` if the settings name a feature set that does not exist."""
    for name in settings.sets:
        if name not in FEATURE_SETS:
            raise ValueError(f"unknown feature set {name!r}; use {', '.join(FEATURE_SETS)}")


def extract(
    turn: Turn, settings: FeatureSettings, vocabulary: Vocabulary
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The vocabulary's nodes that occur in a turn, and their values."""
    counts: dict[int, float] = {}
    children = vocabulary.children
    for name in settings.sets:
        root = children[ROOT].get(name)
        if root is not None:
            FEATURE_SETS[name](turn, settings, Tally(children, root, counts))
    nodes = np.fromiter(counts, np.intp, len(counts))
    values = np.fromiter(counts.values(), np.float64, len(counts))
    if settings.scaling == "sqrt":
        np.sqrt(values, out=values)
    elif settings.scaling == "cbrt":
        np.cbrt(values, out=values)
    elif settings.scaling == "presence":
        np.minimum(values, 1.0, out=values)
    if settings.per_length:
        values *= length_factor(turn.words)
    return nodes, values


def length_factor(words: Words) -> float:
    """What `per_length` multiplies by. Unknown words count too, and so weaken the known ones."""
    return math.sqrt(_TYPICAL_LETTERS / (_SPARE_LETTERS + len("".join(words))))

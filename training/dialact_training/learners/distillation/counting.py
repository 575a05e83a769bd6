"""Turns and made-up sentences as matrices over one vocabulary, so that their models add up."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from dialact.features import FeatureSettings, Vocabulary, extract, length_factor
from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis, Turn
from dialact_training.fitting.matrix import stack_rows
from dialact_training.progress import progress

_WORD_SETS = ("bounded_words", "best_words", "nbest_words")
_CHARACTERS = FeatureSettings(("characters",), scaling="count")
_SHORTEST_RUN = 3  # Shorter runs of characters are most of the work, and teach a student little.


def typed(sentences: Iterable[Words]) -> list[Turn]:
    return [Turn((Hypothesis(words, 1.0),)) for words in sentences]


def count_features(
    turns: Sequence[Turn], settings: FeatureSettings, vocabulary: Vocabulary
) -> csr_array:
    rows = [extract(turn, settings, vocabulary) for turn in progress(turns, "Counting features")]
    return stack_rows(rows, len(vocabulary)).astype(np.float32)


def count_transfer(
    turns: Sequence[Turn], settings: FeatureSettings, vocabulary: Vocabulary
) -> csr_array:
    """Those of the features that a student learns: words, and longer runs of characters."""
    sets = tuple(name for name in settings.sets if name in _WORD_SETS)
    matrix = count_features(turns, replace(settings, sets=sets), vocabulary)
    if "characters" not in settings.sets or settings.scaling != "count":
        return matrix
    # Plain counts add up, so each distinct word is spelled out once.
    distinct = dict.fromkeys(word for turn in turns for word in turn.words)
    columns = {word: column for column, word in enumerate(distinct)}
    runs = count_features(typed((word,) for word in columns), _CHARACTERS, vocabulary)
    lengths = np.array([len(vocabulary.path(node)) - 1 for node in range(len(vocabulary))])
    runs.data *= lengths[runs.indices] >= _SHORTEST_RUN
    runs.eliminate_zeros()
    matrix.resize((len(turns), len(vocabulary)))
    factors = [length_factor(turn.words) if settings.per_length else 1 for turn in turns]
    said = [
        (np.array([columns[w] for w in turn.words], np.intp), np.full(len(turn.words), factor))
        for turn, factor in zip(turns, factors, strict=True)
    ]
    return matrix + stack_rows(said, len(columns)).astype(np.float32) @ runs

"""Features that survive inflection, misspelling, word order and scripts without spaces."""

from collections.abc import Mapping

from dialact.features.hypotheses import weighted_hypotheses, word_counts
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.turn import Turn

_LONGEST_RUN = 4  # characters
_STEM = 4  # characters
_LONGEST_ENDING = 5  # characters
_REACH = 6  # words


def characters(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Runs of characters within a word, with `_` for its two ends."""
    for word, count in word_counts(weighted_hypotheses(turn, settings)).items():
        add_characters(word, count, tally)


def add_characters(word: str, count: float, tally: Tally) -> None:
    tally.add_ngrams(f"_{word}_", count, _LONGEST_RUN)


def find_stem(word: str, listed: Mapping[str, int]) -> int | None:
    """The number of a listed word, or of its longest listed start, as "refund" of "refunded"."""
    for end in range(len(word), max(min(len(word), _STEM), len(word) - _LONGEST_ENDING) - 1, -1):
        if (number := listed.get(word[:end])) is not None:
            return number
    return None


def stem_pairs(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """The first letters of two words near each other, in either order."""
    for hypothesis in weighted_hypotheses(turn, settings):
        stems = [word[:_STEM] for word in hypothesis.words]
        for after, stem in enumerate(stems, 1):
            for other in stems[after : after + _REACH]:
                tally.add((stem, other) if stem < other else (other, stem), hypothesis.prob)

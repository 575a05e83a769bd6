"""Features of how an utterance starts and ends, and of how long it is."""

from bisect import bisect

from dialact.features.hypotheses import weighted_hypotheses
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.tokens import Words
from dialact.input.turn import Turn

# Normalisation drops these as noise, so no word can be mistaken for one.
_SURE, _SURE_COUNT = 0.85, 8.0
START, END = "<s>", "</s>"

_FILLERS = frozenset({"and", "but", "eh", "er", "so", "uh", "um", "well"})
_LONGEST_LENGTH = 20


class Steps:
    """Makes features of a number: one for each of some rising values that it reaches."""

    def __init__(self, name: str, *values: float) -> None:
        self._values = values
        self._names = [f"{name} < {values[0]}", *(f"{name} >= {value}" for value in values)]

    def band(self, number: float) -> str:
        """The name of the highest step that is reached."""
        return self._names[bisect(self._values, number)]

    def add(self, tally: Tally, number: float, weight: float = 1.0) -> None:
        tally.add_ngrams(self._names[1 : 1 + bisect(self._values, number)], weight, 1)


LENGTHS = Steps("words", 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30)


def length_class(words: Words) -> str:
    return "(single)" if len(words) <= 1 else "(short)" if len(words) <= 4 else "(long)"


def bounded_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Word n-grams, in which the start and the end count as words."""
    for hypothesis in weighted_hypotheses(turn, settings):
        tally.add_ngrams((START, *hypothesis.words, END), hypothesis.prob, settings.order)


def sure_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Bounded n-grams of a hypothesis that has no real rival.

    Typed examples teach these what words mean, and leave the other sets to learn what they are
    misheard for. They count several times over, so that few examples are enough.
    """
    if turn.hypotheses[0].prob >= _SURE:
        tally.add_ngrams((START, *turn.words, END), _SURE_COUNT, settings.order)


def words_by_length(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Bounded n-grams, counted apart for single words, short utterances and long ones."""
    for hypothesis in weighted_hypotheses(turn, settings):
        if group := tally.below(length_class(hypothesis.words)):
            group.add_ngrams((START, *hypothesis.words, END), hypothesis.prob, settings.order)


def language_model(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Bounded n-grams, and the empty n-gram for each word and the end, over the root of the length.

    A language model takes each word for fresh evidence, and so is too sure of long utterances.
    Dividing all counts alike mends that, and changes no ranking.
    """
    hypotheses = weighted_hypotheses(turn, settings)
    root = sum([each.prob * (len(each.words) + 1) for each in hypotheses]) ** 0.5
    tally.add((), root)
    for hypothesis in hypotheses:
        tally.add_ngrams((START, *hypothesis.words, END), hypothesis.prob / root, settings.order)


def least_length(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Each of a few lengths that the utterance reaches."""
    for hypothesis in weighted_hypotheses(turn, settings):
        LENGTHS.add(tally, len(hypothesis.words), hypothesis.prob)


def without_fillers(words: Words) -> Words:
    """The words after any initial fillers, unless there is nothing else."""
    for start, word in enumerate(words):
        if word not in _FILLERS or words[start : start + 2] == ("uh", "huh"):
            return words[start:]
    return words


def edges(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Length, and the first and last two words alone and as pairs (Ang, Liu and Shriberg 2005)."""
    for hypothesis in weighted_hypotheses(turn, settings):
        words, prob = without_fillers(hypothesis.words), hypothesis.prob
        padded = (START, START, *words, END, END)
        first, second, penultimate, last = padded[2], padded[3], padded[-4], padded[-3]
        tally.add(("length", str(min(len(words), _LONGEST_LENGTH))), prob)
        tally.add(("starts", first), prob)
        tally.add(("second", second), prob)
        tally.add(("starts", first, second), prob)
        tally.add(("ends", penultimate, last), prob)
        tally.add(("penultimate", penultimate), prob)
        tally.add(("ends", last), prob)

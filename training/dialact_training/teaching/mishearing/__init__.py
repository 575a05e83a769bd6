"""Simulates a speech recogniser, so that typed sentences train a model for N-best lists.

Each word gets rivals with random odds, as in a confusion network, and the network's best paths are
the list. One draw of noise for the whole turn makes some turns clear and others hopeless.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from dialact.input.tokens import Words
from dialact.input.turn import Bin, Hypothesis, best_paths, rank_hypotheses
from dialact_training.data.dataset import Example
from dialact_training.teaching.mishearing.sounds import Vocabulary, alike, sound_alikes

__all__ = ["misheard", "sound_alikes"]

_HYPOTHESES = 8
# The log odds of a rival against the word that was said: their mean, and spreads by turn and rival.
_MEAN_ODDS, _TURN_SPREAD, _RIVAL_SPREAD = -3.2, 1.3, 1.8
_DELETION_ODDS = 0.3  # added for a word of one letter, and less for longer ones
_INSERTION_ODDS = -0.7
_EXPECTED_ODDS = 0.0  # for a word that sounds different, but often stands in that place
_STRAY_ODDS = 0.3  # for another short sentence altogether, against a turn of one word
_MERGE_SHARE = 0.1  # of pairs of words that are heard as a whole
_RIVALS = 2  # for each word
_CANDIDATES = 12  # that they are drawn from
_SHARPNESS = 3.0  # how fast a rival grows rarer with its distance in sound
_STRANGER_USES = 0.1  # what a word from outside the data counts as
_INSERTED_WORDS = 30

Choices = tuple[list[str], list[float]]  # phrases, and their cumulative weights


class _Recogniser:
    """Like a real one, it favours the words that are common in its domain."""

    def __init__(self, sentences: Sequence[Words], chance: random.Random) -> None:
        self._chance = chance
        self._uses = Counter(word for words in sentences for word in words)
        self._vocabulary = Vocabulary(word for word, _ in self._uses.most_common())
        self._choices: dict[Words, Choices] = {}
        # The words that stood between each two, as often as they did.
        self._between: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for words in sentences:
            for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
                self._between[before, after].append(word)
        self._strays = [" ".join(words) for words in sentences if len(words) <= 2]
        short = {word: uses / len(word) ** 2 for word, uses in self._uses.items()}
        self._insertions = _heaviest(short, _INSERTED_WORDS)

    def _rivals(self, said: Words) -> Choices:
        if said not in self._choices:
            near = [(cost, (word,)) for cost, word in self._vocabulary.near(said, _CANDIDATES)]
            weights = {
                " ".join(heard): math.exp(-_SHARPNESS * cost)
                * math.sqrt(min(self._uses.get(word, _STRANGER_USES) for word in heard))
                for cost, heard in (*alike(said)[:_CANDIDATES], *near)
            }
            self._choices[said] = _heaviest(weights, _CANDIDATES)
        return self._choices[said]

    def _arcs(self, choices: Choices, count: int, odds: float) -> list[tuple[float, str]]:
        phrases, weights = choices
        drawn = self._chance.choices(phrases, cum_weights=weights, k=count) if phrases else []
        return [(self._weight(odds), phrase) for phrase in dict.fromkeys(drawn)]

    def _weight(self, odds: float) -> float:
        return math.exp(self._chance.gauss(odds, _RIVAL_SPREAD))

    def _bin(self, said: Words, around: tuple[str, str], odds: float) -> Bin:
        phrase = " ".join(said)
        arcs = [(1.0, phrase), *self._arcs(self._rivals(said), _RIVALS, odds)]
        expected = self._chance.choice(self._between.get(around, [phrase]))
        if expected != phrase:
            arcs.append((self._weight(odds + _EXPECTED_ODDS), expected))
        lost = self._weight(odds + _DELETION_ODDS - math.log(len(phrase)) / 2)
        return Bin(sorted(arcs, reverse=True), lost)

    def _gap(self, odds: float) -> Bin:
        return Bin(self._arcs(self._insertions, 1, odds + _INSERTION_ODDS), 1.0)

    def hear(self, words: Words) -> tuple[Hypothesis, ...]:
        odds, padded = self._chance.gauss(_MEAN_ODDS, _TURN_SPREAD), ("", *words, "")
        bins, start = [self._gap(odds)], 0
        while start < len(words):
            said = words[start : start + 2]
            if self._chance.random() >= _MERGE_SHARE or not self._rivals(said)[0]:
                said = said[:1]
            around = padded[start], padded[start + len(said) + 1]
            bins += self._bin(said, around, odds), self._gap(odds)
            start += len(said)
        texts = [(" ".join(path.words), path.prob) for path in best_paths(tuple(bins), _HYPOTHESES)]
        if self._strays:
            weight = self._weight(odds + _STRAY_ODDS - math.log(len(words)))
            texts.append((self._chance.choice(self._strays), texts[0][1] * weight))
        return rank_hypotheses([(tuple(text.split()), prob, text) for text, prob in texts])


def _heaviest(weights: dict[str, float], most: int) -> Choices:
    phrases = sorted(weights, key=weights.__getitem__, reverse=True)[:most]
    return phrases, list(accumulate(weights[phrase] for phrase in phrases))


def misheard(examples: Sequence[Example], copies: int = 2, seed: int = 0) -> list[Example]:
    """N-best lists for each typed example. Those that a recogniser has heard give none."""
    typed = [each for each in examples if each.turn.kind == "text" and each.turn.words]
    recogniser = _Recogniser([each.turn.words for each in typed], random.Random(seed))
    return [
        replace(
            example,
            turn=replace(example.turn, hypotheses=recogniser.hear(example.turn.words)),
            spans=None,
            made_up=True,
        )
        for example in typed
        for _ in range(copies)
    ]

"""Features of the N-best list (Chen, Wang and Rudnicky 2013, sections 2.3 and 4.6)."""

import math
from collections.abc import Sequence

from dialact.features.phones import PHONES
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis, Turn

_LONGEST_LENGTH = 12


def weighted_hypotheses(turn: Turn, settings: FeatureSettings) -> Sequence[Hypothesis]:
    """The hypotheses that are read, each with its weight."""
    hypotheses = turn.hypotheses[: settings.depth]
    if settings.weighting == "equal":
        return [Hypothesis(hypothesis.words, 1.0) for hypothesis in hypotheses]
    return hypotheses


def word_counts(hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
    """The expected count of each word."""
    counts: dict[str, float] = {}
    for hypothesis in hypotheses:
        for word in hypothesis.words:
            counts[word] = counts.get(word, 0.0) + hypothesis.prob
    return counts


def phones_of(words: Words) -> list[str]:
    phones: list[str] = []
    for word in words:
        phones += PHONES[word]
    return phones


def best_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """W1 in the paper."""
    tally.add_ngrams(turn.words, 1.0, settings.order)


def nbest_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """WN in the paper."""
    for hypothesis in weighted_hypotheses(turn, settings):
        tally.add_ngrams(hypothesis.words, hypothesis.prob, settings.order)


def best_phones(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """P1 in the paper."""
    tally.add_ngrams(phones_of(turn.words), 1.0, settings.order)


def nbest_phones(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """PN in the paper."""
    for hypothesis in weighted_hypotheses(turn, settings):
        tally.add_ngrams(phones_of(hypothesis.words), hypothesis.prob, settings.order)


def length(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    lengths: dict[int, float] = {}
    for hypothesis in weighted_hypotheses(turn, settings):
        size = len(hypothesis.words)
        lengths[size] = lengths.get(size, 0.0) + hypothesis.prob
    for size, weight in lengths.items():
        tally.add((str(min(size, _LONGEST_LENGTH)),), weight)


def first_word(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    for hypothesis in weighted_hypotheses(turn, settings):
        if hypothesis.words:
            tally.add(hypothesis.words[:1], hypothesis.prob)


def clarity(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """What kind of input came, and how sure the recogniser was, in a few steps."""
    kind = turn.kind
    if turn.network is not None:
        doubt = 0.0
        for bin_ in turn.network:
            best = bin_.arcs[0][0]
            doubt += 1 - (best if best > bin_.empty else bin_.empty)
        tally.add(("doubt", str(int(4 * math.log1p(doubt)))))
    tally.add((kind,))
    tally.add((kind, f"{int(6 * turn.hypotheses[0].prob)}/6"))

"""The features of the certainty model. Training and serving both compute them here."""

from collections.abc import Set
from functools import cached_property
from math import log, log1p

import numpy as np
from msgspec.structs import replace

from dialact.acceptance.certainty import CertaintyModel
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.scorers import Scorer, Scores
from dialact.scorers.base import Floats

Features = dict[str, float]

_SMOOTHING = 1e-4  # keeps the log odds of 0 and of 1 finite
_LARGEST_DEVIATION = 15.0  # of the standardised odds of being out of scope
_SUPPORTING = 3  # one of this many best hypotheses must support the reading
_MEANINGLESS = Turn((Hypothesis(("\ufffd",), 1.0),))
_LEAST_LIFT, _SURELY_SUPPORTED = 1.2, 0.4


def log_odds(prob: float) -> float:
    return log((prob + _SMOOTHING) / (1 - prob + _SMOOTHING))


class FeatureExtractor:
    def __init__(self, model: CertaintyModel, scorer: Scorer, known_words: Set[str]) -> None:
        self._model, self._scorer, self._known_words = model, scorer, known_words

    def features(self, turn: Turn, scores: Scores, act: str, act_prob: float) -> Features:
        """`act` is the likeliest act. Each entry of `scores.signs` becomes a feature too."""
        model, words = self._model, scores.asked or turn.words
        unknown = self._unknown_words(words, turn, scores)
        values = sum([1 for item in scores.items if item.text]) if scores.items else 0
        act_odds = log_odds(act_prob)
        features = {
            "bias": 1.0,
            "act_odds": act_odds,
            "reading_odds": log_odds(scores.parses[0].prob or 0.0) if scores.parses else act_odds,
            "values_prob": scores.values_prob,
            "values": log1p(values),
            "known": 1 - unknown / len(words) if words else 0.0,
            **scores.signs,
        }
        if scores.out_of_scope is not None:
            deviation = (scores.out_of_scope - model.out_of_scope_mean) / model.out_of_scope_spread
            features["out_of_scope"] = max(min(deviation, _LARGEST_DEVIATION), -_LARGEST_DEVIATION)
        # Coverage applies only to requests. The act of an answer or an everyday reply comes from
        # the clause tagger, so its words need not resemble any act's examples.
        is_request = not scores.signs or scores.asked or scores.out_of_scope is not None
        if model.coverage and is_request:
            features["coverage"], weight, features["uncovered"] = model.coverage.measure(words, act)
            features["length"], features["content"] = log1p(len(words)), log1p(weight)
        if turn.context.system_act:
            features["prompted"] = 1.0
            if model.least_support and not (values or scores.signs or self._supports(turn, scores)):
                features["unsupported"] = 1.0
        return features

    def knows_any(self, turn: Turn, scores: Scores) -> bool:
        return self._unknown_words(turn.words, turn, scores) < len(turn.words)

    def _unknown_words(self, words: Words, turn: Turn, scores: Scores) -> int:
        """How many of `words` the model has never seen, apart from those of the values."""
        known = self._known_words
        unknown = [word for word in words if word not in known]
        items = [item for item in scores.items if item.text] if unknown else ()
        # Any gibberish could be read as a name. So a value's words count as known only if the turn
        # also has a known word, a prompt or a typed value.
        if items and (
            len(unknown) < len(words) or turn.context.system_act or any(i.resolved for i in items)
        ):
            in_values = {word for item in items for word in words_of(item.text or "")}
            return sum([word not in in_values for word in unknown])
        return len(unknown)

    def _supports(self, turn: Turn, scores: Scores) -> bool:
        """Whether the words would still make the reading likely enough without their prompt."""
        frame = scores.acts.argmax() if scores.frame is None else scores.frame
        for hypothesis in turn.hypotheses[:_SUPPORTING]:
            probs = self._scorer.frame_probs(Turn((replace(hypothesis, prob=1.0),)))
            least = self._model.least_support * probs[probs.argmax()]
            if probs[frame] >= max(least, self._baseline[frame]):
                return True
        return False

    @cached_property
    def _baseline(self) -> Floats:
        """What real words must beat: a little over each frame's probability for an unknown word."""
        return np.minimum(_LEAST_LIFT * self._scorer.frame_probs(_MEANINGLESS), _SURELY_SUPPORTED)

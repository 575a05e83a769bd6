"""The weights of certainty that hold across bots. `python -m benchmarks.acceptance` fits them."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

import dialact_models
from dialact.acceptance import Term
from dialact.acceptance.features import Features
from dialact.scorers.base import Floats
from dialact_training.acceptance.adaptation import Measured
from dialact_training.acceptance.regression import design_matrix, fit_logistic

PRIORS = Path(dialact_models.__file__).with_name("certainty.json")

Profile = dict[str, float]

_NO_KNOWN_WORD = Term("known", below=0.01)
_NOT_FITTED = {"values_prob"}  # `reading_odds` says the same, on a better scale
# How likely the values are says nothing of scope, though small bots' doubt of both goes together.
_NOT_OF_SCOPE = {"reading_odds"}
_OTHER_SORT = 0.1
_PRECISION = 0.002  # for each turn, on a feature of unit variance
_LEAST_PRECISION = 0.5  # keeps the weight of a rare sign within bounds


def profile_of(measured: Sequence[Measured], acts: int) -> Profile:
    """What is usual for a bot's own held-out turns, against which a new turn's features count."""
    if not measured:
        return {}
    profile = {
        "usual_accuracy": np.mean([each.turn.act_right for each in measured]),
        "usual_act_odds": np.median([each.features["act_odds"] for each in measured]),
        "chance": 1 / acts,  # of guessing the act
        "reads_values": any(each.turn.scores.parses for each in measured),
    }
    return {name: round(float(value), 3) for name, value in profile.items()}


class Prior(Struct, frozen=True, forbid_unknown_fields=True):
    terms: tuple[Term, ...]  # of a turn's features, and of a bot's profile
    ranges: dict[str, tuple[float, float]]  # of the profiles that it was fitted on

    def terms_for(self, profile: Mapping[str, float]) -> list[Term]:
        """A profile is the same for every turn, so its terms go into the bias.

        It is first brought within the fitted range: a straight line is not to be trusted beyond.
        """
        bounded = {
            name: min(max(profile.get(name, low), low), high)
            for name, (low, high) in self.ranges.items()
        }
        constant = [term for term in self.terms if term.feature in {"bias", *bounded}]
        values = [term.value(bounded | {"bias": 1.0}) for term in constant]
        in_scope, right = np.dot(
            values, [(term.in_scope, term.right) for term in constant]
        ).tolist()
        return [Term("bias", in_scope, right), *(t for t in self.terms if t not in constant)]


def prior_name(kind: str, *, reads_values: bool) -> str:
    """`kind` is "teacher" for a model with a teacher's word vectors, and else "plain"."""
    return f"{kind}, {'values' if reads_values else 'acts'}"


@cache
def load_priors() -> dict[str, Prior]:
    """By `prior_name`."""
    return msgspec.json.decode(PRIORS.read_bytes(), type=dict[str, Prior])


def save_priors(priors: Mapping[str, Prior]) -> None:
    PRIORS.write_bytes(msgspec.json.format(msgspec.json.encode(priors), indent=1) + b"\n")
    load_priors.cache_clear()


class JudgedTurn(NamedTuple):
    features: Features
    in_scope: bool
    right: bool


class JudgedBot(NamedTuple):
    profile: Profile
    turns: Sequence[JudgedTurn]

    @property
    def reads_values(self) -> bool:
        return bool(self.profile.get("reads_values"))


def fit_prior(bots: Sequence[JudgedBot], *, reads_values: bool) -> Prior:
    """For bots that read values, or for those that do not. Every feature of any turn is fitted.

    Bots of the other sort count a little, so that a sign that only they show has its weights.
    """
    turns = [turn for bot in bots for turn in bot.turns]
    rows = [turn.features | bot.profile for bot in bots for turn in bot.turns]
    names = sorted({name for row in rows for name in row} - _NOT_FITTED)
    terms = [*map(Term, names), _NO_KNOWN_WORD]
    inputs = design_matrix(terms, rows)
    shares = [1 if bot.reads_values == reads_values else _OTHER_SORT for bot in bots]
    sizes = [len(bot.turns) for bot in bots]
    counts = np.repeat(np.mean(sizes) * np.divide(shares, sizes), sizes)
    in_scope, right = np.array([(turn.in_scope, turn.right) for turn in turns], float).T

    def fitted(inputs: Floats, labels: Floats, counts: Floats) -> list[float]:
        precision = _LEAST_PRECISION + _PRECISION * counts.sum() * inputs.var(axis=0)
        weights = fit_logistic(inputs, labels, counts, np.zeros(len(terms)), precision)
        return list(map(float, weights.round(3)))

    bears_on_scope = [term.feature not in _NOT_OF_SCOPE for term in terms]
    of_scope = fitted(inputs * bears_on_scope, in_scope, counts)
    weights = zip(terms, of_scope, fitted(inputs, right, counts * in_scope), strict=True)
    profiles = {name: [bot.profile[name] for bot in bots] for name in bots[0].profile}
    return Prior(
        tuple(replace(term, in_scope=first, right=second) for term, first, second in weights),
        {name: (min(values), max(values)) for name, values in profiles.items()},
    )

"""Fits, on held-out turns, when to accept an answer and when to hand a turn to the rules."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from dialact.acts import NULL, Item
from dialact.decision import Thresholds
from dialact.rules import Rules
from dialact.scorers import Scores
from dialact_training.dataset import Dataset, Example

# However easy the held-out turns were, an answer this likely, or this familiar, is not refused.
_MOST_ACCEPT = 0.5
_MOST_KNOWN_WORDS = 0.65
_COVERAGES = (0.6, 0.7, 0.8, 0.9, 1.0)
_CERTAINTIES = np.arange(0.05, 0.55, 0.05).round(2).tolist()
# The rules' gain must be this many standard errors, as the best of many settings is chosen.
_LEAST_GAIN = 2.0


def _judge(example: Example, act: str, items: tuple[Item, ...] | None) -> tuple[bool, bool]:
    """Whether the act is right, and whether the whole reading is."""
    right = act == example.act
    return right, right and (items is None or example.items in (None, items))


def _known_shares(data: Dataset) -> list[float]:
    """The share of each held-out turn's words that other groups' training turns have."""
    uses = {(e.group, word) for e in data.train for h in e.turn.hypotheses for word in h.words}
    groups = Counter(word for _, word in uses)
    return [
        sum(groups[word] > ((example.group, word) in uses) for word in example.turn.words)
        / max(len(example.turn.words), 1)
        for example in data.held_out
    ]


def fit_thresholds(
    data: Dataset, held_out: Sequence[Scores], rules: Rules | None, refuse_right: float
) -> Thresholds:
    right = np.array(
        [
            _judge(example, data.acts[s.acts.argmax()], s.parses[0].items if s.parses else None)
            for example, s in zip(data.held_out, held_out, strict=True)
        ]
    )
    certainty = np.array([scores.certainty for scores in held_out])
    wanted = right[:, 1] & [e.act != NULL and bool(e.turn.words) for e in data.held_out]
    limits = Thresholds(known_words=_MOST_KNOWN_WORDS)
    if wanted.any():
        # Unknown words get a tenth of the allowance: they say less than the model's own doubt.
        known = np.quantile(np.array(_known_shares(data))[wanted], refuse_right / 10)
        limits = Thresholds(
            accept=round(min(float(np.quantile(certainty[wanted], refuse_right)), _MOST_ACCEPT), 3),
            known_words=round(min(float(known), _MOST_KNOWN_WORDS), 3),
        )
    if rules is None:
        return limits

    matches = [
        (position, match)
        for position in np.flatnonzero(certainty < _CERTAINTIES[-1]).tolist()
        if (match := rules.interpret(data.held_out[position].turn))
    ]
    if not matches:
        return limits
    positions = [position for position, _ in matches]
    coverage = np.array([match.coverage for _, match in matches])
    rules_right = np.array([_judge(data.held_out[p], m.act, m.items) for p, m in matches])
    change = rules_right.astype(int) - right[positions]  # (turns, 2): the act, the reading

    best_gain = 0
    for below in _CERTAINTIES:
        for least in _COVERAGES:
            answered = (certainty[positions] < below) & (coverage >= least)
            act_gain, gain = change[answered].sum(axis=0)
            error = np.sqrt(np.count_nonzero(change[answered, 1]))
            if act_gain >= 0 and gain > best_gain and gain >= _LEAST_GAIN * error:
                best_gain = gain
                confidence, whole = rules_right[answered].mean(axis=0).round(3).tolist()
                limits = replace(
                    limits,
                    rules_below=below,
                    rules_coverage=least,
                    rules_confidence=confidence,
                    rules_certainty=whole,
                )
    return limits

"""Fits, on held-out turns, when to accept an answer and when to hand a turn to the rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL
from dialact.decision import Thresholds, act_prob
from dialact.input.tokens import Words, located_words
from dialact.result import ScoredItem
from dialact.rules import Rules
from dialact.scorers import Scores
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Dataset, Example
from dialact_training.evaluation.judging import judge_items

# However easy the held-out turns were, an answer this likely, or this familiar, is not refused.
_MOST_ACCEPT = 0.5
_MOST_KNOWN_WORDS = 0.65
_ANY_KNOWN_WORD = 0.001
# However hard they were, an answer must be this much of the way from a guess to certainty.
_LEAST_LEAD = 0.3
_ENOUGH_REAL = 12  # With fewer held-out turns of the user's own, made-up ones count too.
_COVERAGES = (0.6, 0.8, 0.99)
_CERTAINTIES = (0.1, 0.2, 0.3, 0.4, 0.5)
_ACT_PROBS = (0.0, 0.25, 0.5)
# The rules keep the model's act, and replace a reading that is almost surely wrong.
_CAUTIOUS = (_CERTAINTIES[0], _COVERAGES[-1], _ACT_PROBS[-1])
# A bolder setting must gain this many standard errors, as the best of many is chosen.
_LEAST_GAIN = 2.0
# And since parsing is slower than the model, it must put right this share of the turns parsed.
_LEAST_YIELD = 0.01


def _judge(example: Example, act: str, items: Sequence[ScoredItem] | None) -> tuple[bool, bool]:
    """Whether the act is right, and whether the whole reading is."""
    right = act == example.act
    return right, right and (
        None in (items, example.items) or judge_items(example, items or ()).exact
    )


def _outside_values(example: Example) -> Words:
    """The best hypothesis without its labelled values, which may be any words."""
    if not example.spans:
        return example.turn.words
    return tuple(
        word
        for word, start, end in located_words(example.turn.hypotheses[0].text)
        if not any(span.start < end and start < span.end for span in example.spans)
    )


def _known_shares(data: Dataset, examples: Sequence[Example], words: Iterable[str]) -> Floats:
    """The share of each turn's words that are among `words`, or that other groups' turns have."""
    uses = {(e.group, word) for e in data.train for h in e.turn.hypotheses for word in h.words}
    groups = Counter(word for _, word in uses) + Counter(dict.fromkeys(words, 2))
    unknown = [
        sum(groups[word] <= ((example.group, word) in uses) for word in _outside_values(example))
        for example in examples
    ]
    sizes = [max(len(example.turn.words), 1) for example in examples]
    return np.asarray(1 - np.divide(unknown, sizes))


def fit_thresholds(
    data: Dataset,
    held_out: Sequence[Scores],
    rules: Rules | None,
    refuse_right: float,
    words: Iterable[str] = (),
) -> Thresholds:
    """`words` are those that the scorer knows without having been trained on them."""
    examples = data.held_out
    real = [place for place, example in enumerate(examples) if not example.made_up]
    if len(real) >= _ENOUGH_REAL:
        examples, held_out = [examples[at] for at in real], [held_out[at] for at in real]
    right = np.array(
        [
            _judge(example, data.acts[s.acts.argmax()], s.items if s.parses else None)
            for example, s in zip(examples, held_out, strict=True)
        ]
    )
    certainty = np.array([scores.certainty for scores in held_out])
    wanted = right[:, 1] & [e.act != NULL and bool(e.turn.words) for e in examples]
    limits = Thresholds(known_words=_MOST_KNOWN_WORDS)
    if wanted.any():
        known = _known_shares(data, examples, words)
        limits = _fit_acceptance(certainty[wanted], known[wanted], refuse_right)
    if refuse_right:
        guess = 1 / len(data.acts)
        least = round(guess + _LEAST_LEAD * (1 - guess), 3)
        limits = replace(limits, accept=max(limits.accept, least))
    if rules is None:
        return limits
    return _fit_fallback(limits, data.acts, examples, held_out, right, rules)


def _fit_acceptance(certainty: Floats, known: Floats, refuse_right: float) -> Thresholds:
    """From the certainty, and the share of known words, of each right answer."""
    # Unknown words say less than the model's own doubt, so their limits cost a tenth as much.
    allowance = refuse_right / 10
    accept = min(float(np.quantile(certainty, refuse_right)), _MOST_ACCEPT)
    at_stake = np.where((known < 1) & (certainty >= accept), certainty, 1.0)
    unfamiliar = min(float(np.quantile(at_stake, allowance)), _MOST_ACCEPT)
    least_known = min(float(np.quantile(known, allowance)), _MOST_KNOWN_WORDS)
    if np.median(known) > 0:  # it is 0 for a script without spaces, whose words are sentences
        least_known = max(least_known, _ANY_KNOWN_WORD)
    return Thresholds(
        accept=round(accept, 3),
        accept_unfamiliar=round(unfamiliar, 3),
        known_words=round(least_known, 3),
    )


def _fit_fallback(
    limits: Thresholds,
    acts: tuple[str, ...],
    examples: Sequence[Example],
    held_out: Sequence[Scores],
    right: NDArray[np.bool_],
    rules: Rules,
) -> Thresholds:
    """Give the rules the turns on which they gain most, if no kind of input loses by it."""
    found = [
        (example, scores, match, was_right)
        for example, scores, was_right in zip(examples, held_out, right, strict=True)
        if scores.certainty < _CERTAINTIES[-1] and (match := rules.interpret(example.turn))
    ]
    if not found:
        return limits
    certainty, coverage, backing = np.array(
        [(s.certainty, m.coverage, act_prob(acts, s, m.act)) for _, s, m, _ in found]
    ).T
    kinds = np.array([example.turn.kind for example, *_ in found])
    rules_right = np.array(
        [
            _judge(example, m.act, [ScoredItem(i.act, i.slot, i.value, None) for i in m.items])
            for example, _, m, _ in found
        ]
    )
    change = rules_right.astype(int) - [was_right for *_, was_right in found]  # act, reading

    covered = {
        least: (coverage >= least) & [match.best_coverage >= least for _, _, match, _ in found]
        for least in _COVERAGES
    }
    all_certainty, top_prob = np.array([(s.certainty, s.acts.max()) for s in held_out]).T
    best_gain = 0
    for setting in product(_CERTAINTIES, _COVERAGES, _ACT_PROBS):
        below, least_coverage, least_prob = setting
        parsed = np.count_nonzero((all_certainty < below) & (top_prob >= least_prob))
        answered = (certainty < below) & covered[least_coverage] & (backing >= least_prob)
        gain = change[answered, 1].sum()
        error = np.sqrt(np.count_nonzero(change[answered, 1]))
        pays = setting == _CAUTIOUS or gain >= max(_LEAST_GAIN * error, _LEAST_YIELD * parsed)
        harmless = all(
            change[answered & (kinds == kind)].sum(axis=0).min() >= 0 for kind in set(kinds)
        )
        if harmless and pays and gain > best_gain:
            best_gain = gain
            # Laplace's rule, so that a few right answers do not claim certainty.
            shares = (rules_right[answered].sum(axis=0) + 1) / (answered.sum() + 2)
            confidence, whole = shares.round(3).tolist()
            limits = replace(
                limits,
                rules_below=below,
                rules_coverage=least_coverage,
                rules_act_prob=least_prob,
                rules_confidence=confidence,
                rules_certainty=whole,
            )
    return limits

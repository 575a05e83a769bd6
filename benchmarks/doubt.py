"""Fits what the recogniser's doubt takes from a probability on DSTC2's dev turns, and reports it.

A best hypothesis is sent as `text`, with its posterior as `confidence`: both as the recogniser gave
it, and as its share of the N-best list, since engines' scales differ. The train turns are left out,
because the model knows them.
"""

import math

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize_scalar

from benchmarks.load import labelled_requests
from dialact import Classifier
from dialact.acceptance.recogniser import LEAST_CONFIDENCE, Shares, doubt_of
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.evaluation import answer, measure
from dialact_training.evaluation.report import table

VIEWS = ("batch", "live")


def best_hypotheses(split, view):
    """The examples with no confidence, and with each kind."""
    kinds = {"none": [], "posterior": [], "share of the list": []}
    pairs = zip(DSTC2.load(split, view), labelled_requests(split, view), strict=True)
    for example, (request, _) in pairs:
        best = (request["nbest"] or [{"text": "", "logprob": 0}])[0]
        confidences = None, min(math.exp(best["logprob"]), 1), example.turn.hypotheses[0].prob
        for examples, confidence in zip(kinds.values(), confidences, strict=True):
            turn = turn_of(Request(best["text"], confidence=confidence))
            examples.append(replace(example, turn=turn))
    return kinds


def likeliest_loss(claims):
    prob, right, doubt = np.array([claim for claim in claims if claim[0] is not None]).T

    def surprise(lost):
        lowered = np.clip(prob * (1 - lost * doubt), 1e-4, 1 - 1e-4)
        return -np.log(np.where(right, lowered, 1 - lowered)).mean()

    return round(float(minimize_scalar(surprise, bounds=(0, 1)).x), 2)


def fit(classifier):
    acts, items, readings, refused = [], [], [], []
    for view in VIEWS:
        plain, *kinds = best_hypotheses("dev", view).values()
        for outcome, *examples in zip(answer(classifier, plain), *kinds, strict=True):
            result = outcome.result
            for turn in [example.turn for example in examples if result.text]:
                doubt = doubt_of(turn)
                acts.append((result.confidence, outcome.act_right, doubt))
                readings.append((result.parses[0].prob, outcome.all_right, doubt))
                for scored, item in zip(result.items, outcome.items, strict=True):
                    items.append((scored.prob, item in outcome.true.items, doubt))
                if turn.confidence < LEAST_CONFIDENCE:
                    refused.append(outcome.all_right)
    print(f"Fitted on dev: {Shares(*map(likeliest_loss, (acts, items, readings)))}")
    print(f"Right below a confidence of {LEAST_CONFIDENCE}: {np.mean(refused):.1%}\n")


def report(classifier, split):
    rows = []
    for view in VIEWS:
        for kind, examples in best_hypotheses(split, view).items():
            outcomes = answer(classifier, examples)
            figures = measure(outcomes)
            errors = figures.calibration, figures.items.calibration, figures.items.parse_calibration
            accepted = np.array([outcome.result.accepted for outcome in outcomes])
            wrong = np.array([not outcome.all_right for outcome in outcomes])
            shares = f"{accepted.mean():.1%}", f"{(accepted & wrong).mean():.1%}"
            rows.append((view, kind, *(f"{each.error:.3f}" for each in errors), *shares))
    errors = "Calibration error: act", "items", "first parse"
    print(table(("Recogniser", "Confidence", *errors, "Accepted", "Wrong and accepted"), rows))


def main():
    classifier = Classifier.load("restaurant")
    fit(classifier)
    report(classifier, "test")


if __name__ == "__main__":
    main()

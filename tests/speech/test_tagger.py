"""The clause tagger's mathematics."""

import numpy as np
import pytest

from dialact.input.turn import Hypothesis
from dialact.speech.clauses import EDGE, ENDINGS, STARTS_CLAUSE, Function, Mark
from dialact_training.speech.network import Batch, export, gradients, initial_weights

WORDS = [EDGE, "0", *(f"<-{ending}>" for ending in ENDINGS), "pay", "him", "not"]
SENTENCE = ("not", "pay", "him", "him", "pay", "not", "pay", "him", "not", "him")


@pytest.fixture
def problem():
    """Random weights, and a batch whose second turn is padded. The first is `SENTENCE`."""
    random = np.random.default_rng(0)
    shapes = initial_weights(len(WORDS), random)
    weights = {name: random.normal(0, 0.07, each.shape) for name, each in shapes.items()}
    known = random.normal(size=(len(WORDS), len(weights["projection"])))
    rows = np.array([[WORDS.index(word)] * 2 for word in (EDGE, *SENTENCE, EDGE)])
    present = np.arange(len(rows))[:, None] < [len(rows), 5]
    targets = random.integers(0, [len(Function), 2, 2], (*rows.shape, 3))
    targets[0] = targets[-1] = targets[4:, 1] = -1
    marks = np.multiply.outer([Mark.NONE, Mark.UNLISTED, Mark.NO_PROMPT], np.ones_like(rows))
    return weights, known, Batch(rows, np.ones(rows.shape), marks, 1.0 * present, targets)


def test_the_gradient_is_the_slope_of_the_loss(problem):
    weights, known, batch = problem
    _, found = gradients(weights, known, batch, np.ones_like)
    random = np.random.default_rng(1)
    for name, array in weights.items():
        step = 1e-8 * random.normal(size=array.shape)
        up, down = (
            gradients(weights | {name: array + each}, known, batch, np.ones_like)[0]
            for each in (step, -step)
        )
        assert (found[name] * step).sum() == pytest.approx((up - down) / 2, rel=1e-3), name


def test_serving_gives_the_likelihood_that_training_does(problem):
    weights, known, batch = problem
    batch.targets[:, 1] = batch.targets[..., 1:] = -1  # only the first turn's functions count
    loss, _ = gradients(weights, known, batch, np.ones_like)
    tagger = export(WORDS, known @ weights["projection"] + weights["own"], weights)
    logits = tagger.logits(Hypothesis(SENTENCE, 1.0), Mark.NO_PROMPT, ())[:, :STARTS_CLAUSE]
    true = logits[np.arange(len(SENTENCE)), batch.targets[1:-1, 0, 0]]
    served = (np.logaddexp.reduce(logits, axis=1) - true).sum()
    assert served == pytest.approx(loss, rel=0.03)  # the stored vectors are rounded

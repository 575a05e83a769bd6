"""The log-linear and SVM learners, from labelled turns to a served scorer."""

import itertools
from typing import get_args

import joblib
import msgspec
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.input.turn import Hypothesis, Turn
from dialact_training.data.dataset import Dataset, Example, folds
from dialact_training.fitting.acts import ActTask, Candidate
from dialact_training.fitting.frame import try_settings
from dialact_training.learners.classic.svm import Svm, fit_sigmoid
from dialact_training.learners.log_linear import LogLinear
from dialact_training.solver import PenaltyName

CUES = {"bye": "goodbye", "inform": "cheap", "request": "address"}
FILLERS = ["uh", "the", "please", "well", "um", "okay", "so"]
WORDS = FeatureSettings(("nbest_words", "length"), order=1)


def turn(text):
    return Turn((Hypothesis(tuple(text.split()), 1.0),))


def examples(count, seed=0, noise=0.2):
    """Each turn has one cue. With the chance `noise`, its act is drawn afresh."""
    random, made = np.random.default_rng(seed), []
    for index, act in zip(range(count), itertools.cycle(CUES)):
        text = " ".join([CUES[act], *random.choice(FILLERS, random.integers(3))])
        label = str(random.choice(list(CUES))) if random.random() < noise else act
        made.append(Example(turn(text), label, None, f"call {index // 5}"))
    return made


def best_act(scorer, text):
    return scorer.acts[scorer.score(turn(text)).acts.argmax()]


@pytest.fixture(autouse=True)
def one_process():
    with joblib.parallel_config(backend="sequential"):
        yield


LEARNERS = [
    *(LogLinear(features=WORDS, penalty=penalty) for penalty in get_args(PenaltyName)),
    LogLinear(features=WORDS, penalty="group_lasso", groups="features"),
    Svm(features=WORDS),
]


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_model_learns_the_cues_and_how_far_to_trust_them(learner):
    scorer = learner.fit(Dataset(examples(600))).scorer
    for act, cue in CUES.items():
        probs = scorer.score(turn(f"um {cue}")).acts
        assert probs[scorer.acts.index(act)] == pytest.approx(1 - 0.2 * 2 / 3, abs=0.1)


@pytest.mark.parametrize("kind", [LogLinear, Svm])
def test_scores_on_dev_are_the_served_scores(kind):
    data = Dataset(examples(90), examples(40, seed=1))
    fitted = kind(features=WORDS, alpha=0.01).fit(data)
    assert [trial["alpha"] for trial in fitted.details["trials"]] == [0.01]
    for example, scores in zip(data.dev, fitted.held_out, strict=True):
        assert fitted.scorer.score(example.turn).acts == pytest.approx(scores.acts, abs=1e-5)


@pytest.mark.parametrize("kind", [LogLinear, Svm])
@pytest.mark.parametrize("count", [2, 3, 4, 7])
def test_a_handful_of_examples_is_learned(kind, count):
    data = Dataset(examples(count, noise=0))
    fitted = kind().fit(data)
    assert [best_act(fitted.scorer, " ".join(e.turn.words)) for e in data.train] == [
        e.act for e in data.train
    ]
    assert [scores.acts.sum() for scores in fitted.held_out] == pytest.approx([1] * count)


def test_noisier_labels_are_given_a_stronger_penalty():
    clean, noisy = (LogLinear().fit(Dataset(examples(300, noise=n))) for n in (0, 0.5))
    assert noisy.details["alpha"] > clean.details["alpha"]


def test_a_heavy_group_weight_drops_its_feature_set():
    learner = LogLinear(features=WORDS, penalty="group_lasso", group_weights={"nbest_words": 1e4})
    scorer = learner.fit(Dataset(examples(90))).scorer
    assert np.array_equal(scorer.score(turn("cheap")).acts, scorer.score(turn("goodbye")).acts)


def test_threads_give_the_same_model():
    data = Dataset(examples(150))
    alone = LogLinear().fit(data).scorer.weights.values
    with joblib.parallel_config(backend="threading"):
        assert np.array_equal(LogLinear().fit(data).scorer.weights.values, alone)


def test_no_turn_is_scored_by_a_model_that_saw_its_call():
    train = examples(60)
    calls = np.unique([example.group for example in train], return_inverse=True)[1]

    def remember_calls(rows, settings):
        yield Candidate(np.c_[np.zeros(12), rows.matrix.sum(axis=0)], np.zeros(2))

    matrix, labels = csr_array(np.eye(12)[calls]), np.arange(60) % 2
    (trial,) = try_settings(ActTask(remember_calls, matrix, labels), [1.0], folds(train))
    assert trial.size == 8
    assert not trial.scores.any()


def test_platt_scaling_recovers_a_known_sigmoid():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    is_act = (random.random(20_000) < expit(3 * scores - 1)).astype(float)
    assert fit_sigmoid(scores, is_act) == pytest.approx((3, -1), abs=0.1)


def test_features_that_never_occur_are_an_error():
    with pytest.raises(DataError, match="no feature of system_act"):
        LogLinear(features=FeatureSettings(("system_act",))).fit(Dataset(examples(9)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"penalty": "l1"}, "penalty"),
        ({"alpha": 0}, "alpha"),
        ({"penalty": "group_lasso", "group_weights": {"words": 2}}, "names 'words'"),
        ({"group_weights": {"length": 2}}, "no groups"),
    ],
)
def test_mistakes_in_a_recipe_are_named(settings, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(settings, LogLinear)

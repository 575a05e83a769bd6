"""The bundled model on real recogniser output. The bounds are on dev data, never on test."""

import json

import pytest

from dialact import Classifier
from dialact_training.data.corpora import CORPORA
from dialact_training.data.corpora.fetch import fetch
from dialact_training.evaluation import answer, measure

LEAST_ACCURACY = {"full": 0.885, "live": 0.885, "best": 0.82, "transcript": 0.955}


@pytest.fixture(scope="module")
def figures(resources, tmp_path_factory):
    corpus, classifier = CORPORA["dstc2"], Classifier.load("restaurant")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIALACT_DATA_DIR", str(tmp_path_factory.mktemp("corpora")))
        fetch(corpus, resources / "data" / "dstc2")
        return {v: measure(answer(classifier, corpus.load("dev", v))) for v in LEAST_ACCURACY}


@pytest.mark.parametrize("view", LEAST_ACCURACY)
def test_act_accuracy(figures, view):
    assert figures[view].accuracy.value >= LEAST_ACCURACY[view]


def test_items_are_right_and_calibrated(figures):
    full = figures["full"]
    assert full.items.f1 > 0.86
    assert full.items.exact.value > 0.77
    assert max(full.calibration.error, full.items.parse_calibration.error) <= 0.04


def test_turns_in_scope_are_accepted_and_others_are_not(figures, resources):
    assert figures["full"].in_scope_accepted.value >= 0.83
    others = json.loads((resources / "data/clinc150/data_full.json").read_bytes())["oos_val"]
    classify = Classifier.load("restaurant").classify
    assert sum(classify(text).accepted for text, _ in others) <= 0.1 * len(others)

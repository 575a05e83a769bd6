"""The bundled model on real recogniser output: it must not fall below what the docs promise."""

import json

import pytest

from dialact import Classifier
from dialact_training.data.corpora import CORPORA
from dialact_training.data.corpora.fetch import fetch
from dialact_training.evaluation.metrics import calibration_error, item_scores


@pytest.fixture(scope="module")
def answers(resources, tmp_path_factory):
    corpus, classifier = CORPORA["dstc2"], Classifier.load("restaurant")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIALACT_DATA_DIR", str(tmp_path_factory.mktemp("corpora")))
        fetch(corpus, resources / "data" / "dstc2")
        return {
            view: [
                (each, classifier.classify_turn(each.turn)) for each in corpus.load("test", view)
            ]
            for view in corpus.views
        }


@pytest.mark.parametrize(
    ("view", "least"),
    {
        "full": 90.7,
        "network": 90,
        "batch": 89.5,
        "live": 90,
        "best": 85.7,
        "transcript": 96,
    }.items(),
)
def test_act_accuracy(answers, view, least):
    right = sum(example.act == result.act for example, result in answers[view])
    assert 100 * right / 9_890 >= least


def test_items_are_better_than_the_published_bert_models(answers):
    scores = item_scores(
        [result.parses[0].items for _, result in answers["full"]],
        [example.items for example, _ in answers["full"]],
    )
    assert scores.f1 > 0.8786
    assert scores.exact > 0.8124


def test_confidence_is_calibrated(answers):
    pairs = [(result.confidence, example.act == result.act) for example, result in answers["full"]]
    assert calibration_error(*zip(*pairs, strict=True)) <= 0.03


def test_turns_in_scope_are_accepted_and_others_are_not(answers, resources):
    in_scope = [result.accepted for example, result in answers["full"] if example.act != "null"]
    assert sum(in_scope) >= 0.9 * len(in_scope)
    others = json.loads((resources / "data/clinc150/data_full.json").read_bytes())["oos_test"]
    classify = Classifier.load("restaurant").classify
    assert sum(classify(text).accepted for text, _ in others) <= 0.1 * len(others)

"""Small models of every kind, and their answers, as release 0.1.0 (b39c526) wrote them."""

import json
from pathlib import Path

import pytest

from dialact import Classifier

FOLDER = Path(__file__).with_name("format1")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
TURNS = ANSWERS.pop("turns")


@pytest.mark.parametrize("kind", ANSWERS)
def test_it_answers_as_it_did(kind):
    model = Classifier.load(FOLDER / f"{kind}.dialact")
    for turn, (act, confidence, *rest) in zip(TURNS, ANSWERS[kind], strict=True):
        result = model.classify(**turn, explain=True)
        assert (result.act, result.confidence) == (act, pytest.approx(confidence, abs=1e-5))
        assert [result.accepted, result.text, [each.semantics for each in result.parses]] == rest


@pytest.mark.parametrize("kind", ANSWERS)
def test_its_training_sentences_are_no_longer_shown(kind):
    card = Classifier.load(FOLDER / f"{kind}.dialact").card
    assert (card.format, card.examples) == (1, ())

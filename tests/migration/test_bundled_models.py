"""The bundled models of earlier releases, taken from the repository's history, on dev data."""

import json
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from dialact import Classifier
from dialact.acts import read_semantics
from dialact_training.data.corpora import CORPORA
from dialact_training.data.corpora.fetch import fetch

COMMITS = {"0.1.0": "b39c526", "0.2.0": "fd3e989"}
# The percentages that each release's own code gave: acts that are right, and exact sets of items.
RESTAURANT = {
    ("0.1.0", "live"): (89.91, 80.27),
    ("0.1.0", "prompted"): (96.67, 95.45),
    ("0.2.0", "live"): (89.53, 79.56),
    ("0.2.0", "prompted"): (97.13, 96.21),
}
MEETING = {"0.1.0": 82.24, "0.2.0": 82.09}  # on every third turn
MOST_LOST = 0.5


def released(release, name):
    stored = f"{COMMITS[release]}:models/dialact_models/{name}.dialact"
    try:
        shown = subprocess.check_output(["git", "show", stored], cwd=Path(__file__).parent)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("the repository's history is not here")
    return Classifier.from_bytes(shown)


@pytest.fixture(scope="module")
def dev_turns(resources, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIALACT_DATA_DIR", str(tmp_path_factory.mktemp("corpora")))
        folders = {
            name: fetch(
                replace(each, counts={"dev": each.counts["dev"]}), resources / "data" / name
            )
            for name, each in CORPORA.items()
        }

    def read(corpus, view):
        lines = (folders[corpus] / f"dev.{view}.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]

    return read


def classify(model, turn):
    return model.classify(turn.get("text"), nbest=turn.get("nbest"), context=turn.get("context"))


@pytest.mark.parametrize(("release", "view"), RESTAURANT)
def test_restaurant_keeps_its_accuracy(dev_turns, release, view):
    model, turns = released(release, "restaurant"), dev_turns("dstc2", view)
    acts = exact = 0
    for turn in turns:
        result, meant = classify(model, turn), read_semantics(turn["semantics"]).items
        acts += result.act == turn["act"]
        exact += {(i.act, i.slot, i.value) for i in result.items} == {
            (i.act, i.slot, i.value) for i in meant
        }
    for right, before in zip((acts, exact), RESTAURANT[release, view], strict=True):
        assert 100 * right / len(turns) >= before - MOST_LOST


@pytest.mark.parametrize("release", MEETING)
def test_meeting_keeps_its_accuracy(dev_turns, release):
    model, turns = released(release, "meeting"), dev_turns("mrda", "context")[::3]
    right = sum(classify(model, turn).act == turn["act"] for turn in turns)
    assert 100 * right / len(turns) >= MEETING[release] - MOST_LOST

"""Small models of every kind, as releases 0.1.0 (format 1) and 0.2.0 (format 2) wrote them.

Each was trained on a few made-up sentences, and `answers.json` has what its own release made of
other sentences. Neither can be written again by today's code.
"""

import hashlib
import io
import json
import zipfile
from functools import cache
from pathlib import Path

import pytest

from dialact import Classifier, ModelError

FOLDER = Path(__file__).parent
ANSWERS = {
    f"{path.parent.name}/{name}": answers
    for path in sorted(FOLDER.glob("format*/answers.json"))
    for name, answers in json.loads(path.read_text()).items()
}
# Their values are weighed by other means than they were, so their probabilities move a little.
CONVERTED = ("format1/readings", "format1/roles", "format1/german")
# Their confidence also held the chance of being out of scope, which is now part of the certainty.
SCOPED = (
    "format2/dropout",
    "format2/distilled",
    "format2/replies",
    "format2/slots",
    "format2/german",
)


@cache
def load(name):
    return Classifier.load(FOLDER / f"{name}.dialact")


def manifest_of(name):
    with zipfile.ZipFile(FOLDER / f"{name}.dialact") as archive:
        return json.loads(archive.read("model.json"))


def items_of(result):
    return sorted(([item.act, item.slot, item.value] for item in result.items), key=str)


def test_every_stored_model_has_answers():
    stored = {f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("format*/*.dialact")}
    assert stored == set(ANSWERS)


@pytest.mark.parametrize("name", ANSWERS)
def test_it_answers_as_it_did(name):
    tolerance = 0.15 if name in CONVERTED else 1e-4
    for old in ANSWERS[name]:
        result = load(name).classify(**old["turn"], explain=True)
        assert (result.act, items_of(result)) == (old["act"], old["items"]), old["turn"]
        if name in SCOPED:
            assert result.confidence >= old["confidence"] - tolerance, old["turn"]
        else:
            assert result.confidence == pytest.approx(old["confidence"], abs=tolerance), old["turn"]
        assert result.accepted == old["accepted"], old["turn"]


@pytest.mark.parametrize("name", ANSWERS)
def test_its_acts_grammar_and_thresholds_survive(name):
    old, card = manifest_of(name), load(name).card
    assert set(card.acts) >= set(old["scorer"]["acts"] if old["scorer"] else ())
    assert (card.format, card.has_grammar) == (old["format"], bool(old["grammar"]))
    for key in "accept", "rules_below", "rules_coverage", "rules_act_prob", "rules_certainty":
        if old["scorer"]:  # the least `accept` is now 0.001
            assert card.thresholds[key] == pytest.approx(old["thresholds"][key], abs=0.0011)


@pytest.mark.parametrize(
    ("name", "sentence", "slot"),
    [
        ("format1/readings", "please go to {}", "to"),
        ("format1/roles", "please make it {}", "colour"),
        ("format1/roles", "please meet me at the {}", "place"),
        ("format1/roles", "please come at {}", "time"),
        ("format2/readings", "please find me a {}", "bike"),
        ("format2/slots", "please book me a {}", "bike"),
    ],
)
def test_each_listed_value_is_found_by_each_of_its_phrases(name, sentence, slot):
    scorer = manifest_of(name)["scorer"]
    listed = [each for each in scorer.get("slot_lists", scorer)["values"] if each[0] == slot]
    assert listed
    for _, value, phrases, *_ in listed:
        for phrase in (value, *(phrases or ())):
            items = load(name).classify(sentence.format(phrase)).items
            assert [(i.slot, i.value, i.text) for i in items] == [(slot, value, phrase)]


def test_typed_slots_and_patterns_keep_their_kinds():
    model = load("format2/slots")
    assert model.card.slot_kinds == {
        "bike": "list",
        "booking": "pattern",
        "day": "date",
        "name": "text",
        "people": "number",
    }
    context = {"now": "2027-01-04T09:00:00"}
    items = model.classify("so i need a trike for six people on friday", context=context).items
    assert [item.resolved.value for item in items if item.resolved] == [6, "2027-01-08"]


@pytest.mark.parametrize("name", ANSWERS)
def test_no_value_is_published_as_any_may_come_from_a_callers_sentence(name):
    assert not any(load(name).card.slots.values())


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.startswith("format1")])
def test_format_1_no_longer_shows_its_training_sentences(name):
    assert load(name).card.examples == ()


def test_a_value_inside_a_longer_one_does_not_compete_with_it():
    best, *rivals = load("format1/roles").classify("i want a red lion").parses
    assert best.semantics == 'inform(place="red lion")'
    assert sum(rival.prob for rival in rivals if "colour=red" in rival.semantics) < 0.05


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("format1/readings", "fly from paris to new york not to rome", "rome"),
        ("format1/roles", "i never want a green bike", "green"),
        ("format2/slots", "i don't want a trike", "trike"),
        ("format2/slots", "i need a tandem but not on friday", "friday"),
        ("format2/slots", "book me anything except a scooter", "scooter"),
        ("format2/slots", "i need a tandem instead of a scooter", "scooter"),
        ("format2/slots", "do not cancel booking kx417", "kx417"),
        ("format2/readings", "i don't want a trike", "trike"),
        ("format2/neural_slots", "don't find me a trike", "trike"),
        ("format2/voting_slots", "don't find me a trike", "trike"),
    ],
)
def test_a_negated_value_is_never_accepted_as_wanted(name, text, value):
    result = load(name).classify(text)
    wanted = [item.value for item in result.items if item.act != "deny"]
    assert not (result.accepted and value in wanted)


@pytest.mark.parametrize("name", ["format1/german", "format2/german"])
def test_english_speech_is_kept_from_other_languages(name):
    assert load(name).classify("ich will es in in rot", explain=True).explain.skipped == ()


def _rewritten(name, manifest):
    buffer = io.BytesIO()
    with zipfile.ZipFile(FOLDER / f"{name}.dialact") as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(
                member, json.dumps(manifest) if member == "model.json" else old.read(member)
            )
        new.comment = old.comment
    body = buffer.getvalue()[:-64]
    return body + hashlib.sha256(body).hexdigest().encode()


@pytest.mark.parametrize("name", ["format1/roles", "format2/readings"])
@pytest.mark.parametrize("junk", [None, 7, "text", [[99]], {}])
def test_a_malformed_model_is_refused_with_a_reason(name, junk):
    assert Classifier.from_bytes(_rewritten(name, manifest_of(name))).acts
    for key in manifest_of(name)["scorer"].keys() - {"scales", "spans"}:
        manifest = manifest_of(name)
        manifest["scorer"][key] = junk
        with pytest.raises(ModelError, match="it is damaged"):
            Classifier.from_bytes(_rewritten(name, manifest))

"""Acceptance as a user meets it, in a bot that is trained from a small file."""

import io
import zipfile

import pytest
from msgspec.structs import replace

from dialact import Classifier, DialactError
from dialact.artifact import pack
from dialact_training.recipe import Recipe
from dialact_training.train import train

ROWS = """text,intent,source
cancel my appointment,cancel,
please cancel the appointment,cancel,
I want to cancel my appointment,cancel,
cancel my visit on [Monday](day),cancel,
call off my appointment,cancel,
cancel the booking,cancel,
I need to cancel,cancel,
drop my [Friday](day) appointment,cancel,
book an appointment,book,
book me in for [Tuesday](day),book,
I want to book a visit,book,
can I book a check up on [Friday](day),book,
make a new booking,book,
book a visit for [Monday](day),book,
I need to book something,book,
please book a check up,book,
when do you open,hours,
what are your opening hours,hours,
are you open on [Tuesday](day),hours,
when do you close,hours,
what time do you open,hours,
opening hours please,hours,
how late are you open,hours,
cancel my appointment please,null,
cancel my appointment book,book,
please don't book me in again,cancel,
zebra quilt,book,
zebra quilt,hours,
tell me when you open,hours,model-written
scrap that visit,cancel,model-written
"""


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("clinic") / "turns.csv"
    path.write_text(ROWS)
    return Recipe(name="clinic", data=str(path), language="en", slots={"day": "list"})


@pytest.fixture(scope="module")
def trained(recipe):
    return train(recipe)


@pytest.fixture(scope="module")
def clinic(trained):
    return Classifier.from_bytes(pack(trained.artifact))


def test_a_new_request_is_accepted_or_nearly(clinic):
    assert clinic.classify("I want to book a check up").accepted
    result = clinic.classify("what time do you close")
    assert result.act == "hours" and result.certainty > 0.65


@pytest.mark.parametrize("text", ["what is the capital of peru", "play some jazz", "qwfp zxcv"])
def test_a_request_for_something_else_is_not_even_worth_confirming(clinic, text):
    assert clinic.classify(text).verdict in ("not_understood", "unknown_words")


@pytest.mark.parametrize("context", [None, {"system_act": "request(day)"}])
@pytest.mark.parametrize(
    ("text", "act", "verdict"),
    [
        ("Cancel my appointment, please.", "null", "not_understood"),
        ("cancel my appointment book", "book", "accepted"),
        ("please don't book me in again", "cancel", "accepted"),
    ],
)
def test_a_training_sentence_gets_its_own_label(clinic, text, act, verdict, context):
    result = clinic.classify(text, context=context, explain=True)
    assert (result.act, result.acts, result.verdict) == (act, (act,), verdict)
    assert [item.act for item in result.items] == [act] * result.accepted
    assert result.parses[0].semantics == f"{act}()"


def test_a_training_sentence_keeps_its_values_and_may_still_be_misheard(clinic):
    result = clinic.classify("book me in for Tuesday")
    assert (result.certainty, [item.text for item in result.items]) == (0.99, ["Tuesday"])
    assert clinic.classify("book me in for Tuesday", confidence=0.05).verdict == "misheard"


def test_a_training_sentence_is_no_surer_than_the_recogniser_is_of_it(clinic):
    def with_rival(text):
        best = {"text": "when do you open", "prob": 0.55}
        return clinic.classify(nbest=[best, {"text": text, "prob": 0.45}])

    assert not with_rival("book an appointment").accepted
    assert with_rival("when are you open").accepted


def test_only_the_users_own_undisputed_sentences_are_stored_and_only_as_hashes(trained, clinic):
    assert clinic.classify("zebra quilt").certainty != 0.99
    assert clinic.classify("scrap that visit").certainty != 0.99
    with zipfile.ZipFile(io.BytesIO(pack(trained.artifact))) as archive:
        assert not any(b"cancel my appointment" in archive.read(n) for n in archive.namelist())


def test_train_lists_the_examples_that_the_weights_get_wrong(trained):
    listed = {each.text: each for each in trained.disagreements}
    assert any(each.mended for each in listed.values())
    unaided = Classifier(replace(trained.artifact, sentences=None), "")
    for text, label, *_ in (row.split(",") for row in ROWS.splitlines()[1:] if row[-1] == ","):
        result = unaided.classify(text)
        if "[" not in text and "zebra" not in text:
            assert (text in listed) == ((result.act if result.accepted else "null") != label)
    assert not listed["zebra quilt"].mended and "another label" in listed["zebra quilt"].fault
    assert any("'zebra quilt', labelled" in line for line in trained.describe())


def test_written_rows_are_kept_out_of_the_users_own_figures(trained):
    assert (trained.held_out.turns, trained.held_out.written.turns) == (28, 2)
    assert any("2 model-written turns" in line for line in trained.describe())


def test_the_default_refuse_right_may_be_written_out(recipe, trained):
    assert pack(train(replace(recipe, refuse_right=0.015)).artifact) == pack(trained.artifact)


def test_a_threshold_for_an_act_that_does_not_exist_is_an_error(recipe):
    with pytest.raises(DialactError, match=r"'cancle', but the model has no such act.*cancel"):
        train(replace(recipe, thresholds={"cancle": 0.95}))

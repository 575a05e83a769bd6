import json
import logging
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dialact import Classifier
from dialact.artifact import pack
from dialact.input.tokens import words_of
from dialact.slots.kinds import PatternKind
from dialact_training.data.privacy import for_outside_model, without_private_numbers
from dialact_training.data.readers import read_labelled
from dialact_training.learners.mentions.kinds import infer_kinds
from dialact_training.learners.mentions.lists import SlotPlan, gather_slots
from dialact_training.learners.mentions.placing import place_values
from dialact_training.recipe import Recipe
from dialact_training.train import train

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("privacy") / "turns.jsonl"

    def read(*lines, **fields):
        path.write_text("\n".join(json.dumps({"act": "a"} | line) for line in lines))
        return replace(read_labelled(path), **fields)

    return read


def marked(text, *values):
    spans = [
        {"slot": slot, "start": text.index(words), "end": text.index(words) + len(words)}
        for slot, words in values
    ]
    return {"text": text, "spans": spans}


def text_of(example):
    return example.turn.hypotheses[0].text


@pytest.mark.parametrize(
    "shape",
    [
        "card #### #### #### #### was stolen",
        "####-####-####-####",
        "call +## (#)## #### #### at 7:30",
        "(###) ###-####",
        "##.##.##.##.##",
        "GB##NWBK##############",
        "pay $500 ### ### ###",
        "account ######",
        "~ ~ ~, ~ ~, uh, ~ ~ please",
        "double ~ ### ~ ~",
        "write to jo.##@acme.example",
        "from account ######## euros 50",
        "it is ######## pounds, or $########, or ### ### ### €",
        "###:###:####",
        "### | ### | ####",
        "#### and then #### and then #### and then ####",
        "####, sorry, the next is ####",
        "#### #### #### followed by ####",
        "## und dann ## und dann ## und dann ##",
        "~ ~ ~ and then ~ ~ ~ ~",
    ],
)
def test_what_is_left_does_not_depend_on_the_number(read, shape):
    def cleaned(digits):
        source = iter(digits * 3)
        text = re.sub(
            "[#~]", lambda m: NAMES[int(next(source))] if m[0] == "~" else next(source), shape
        )
        return without_private_numbers(read({"text": text}))

    assert cleaned("4719283650") == cleaned("8362915047")


@pytest.mark.parametrize(
    "text",
    [
        "on 2027-01-14 10:30-11:45",
        "january 14 2027 3 pm",
        "14.01.2027 10.30",
        "25 12 2027",
        "August 06,2018, or 1914\u20131918, or 1933-45",
        "$1,250,000.50 or 1250000 dollars or 250000 or 1 250 000 €",
        "12345.67",
        "between 1000-2000 in 2019-2027",
        "the card ending 4321",
        "from 1998 to 2004, for between 1500 and 2500",
        "room 204 on floor 2 for 3 people at 7",
        "two hundred fifty three thousand four hundred twelve",
        "may twenty seven twenty twenty seven eleven thirty",
    ],
)
def test_dates_times_and_amounts_stay(read, text):
    data = read({"text": text})
    assert without_private_numbers(data).train == data.train


def test_one_number_gets_one_stand_in_wherever_it_is(read):
    groups = ["4929", "6183", "5562", "9047"]
    card = " ".join(groups)
    line = {
        "nbest": [f"it is {card}", "it is 4929 6183 or 9047", "is " + "".join(groups)],
        "cnet": [[{"word": g, "prob": 0.7}, {"word": g[:3] + "0", "prob": 0.3}] for g in groups],
        "context": {"system_act": "confirm(end=9047)", "previous_text": card},
        "semantics": f"a(card={card})",
        "group": "-".join(groups),
    }
    data = read(line, {"text": card})
    cleaned = without_private_numbers(
        replace(data, dev=data.train, unlabelled=[data.train[0].turn])
    )
    assert not [group for group in groups if re.search(f"(?<![.\\d]){group[:3]}", repr(cleaned))]
    first, second = cleaned.train
    new = second.turn.words
    assert first.turn.words[2:] == first.turn.context.previous_words == new
    assert tuple(each.arcs[0][1] for each in first.turn.network) == new
    assert (first.items[0].value, first.turn.context.system_act[0].value) == (" ".join(new), new[3])


@given(st.text("0123456789", min_size=7, max_size=12), st.sampled_from(["", " ", "spoken"]))
def test_spans_and_items_follow_the_new_words(read, digits, joiner):
    number = " ".join(NAMES[int(d)] for d in digits) if joiner == "spoken" else joiner.join(digits)
    line = marked(f"ring {number} for Wendel", ("phone", number), ("name", "Wendel"))
    line["spans"][0]["value"] = digits
    (example,) = without_private_numbers(read(line)).train
    phone, name = (text_of(example)[span.start : span.end] for span in example.spans)
    assert text_of(example) == f"ring {phone} for Wendel" and name == "Wendel"
    assert example.turn.words == words_of(text_of(example))
    said = "".join(str(NAMES.index(word)) if word in NAMES else word for word in phone.split())
    assert [item.value for item in example.items] == ["wendel", said]
    assert len(said) == len(digits) and example.spans[0].value == said


def test_a_patterns_value_still_matches_it(read):
    pattern = r"ZX07[5-7]\d{7}"
    data = read(
        marked("it is ZX0761938274", ("code", "ZX0761938274")), kinds={"code": PatternKind(pattern)}
    )
    code = text_of(without_private_numbers(data).train[0]).split()[-1]
    assert re.fullmatch(pattern, code) and code != "ZX0761938274"


def test_listed_values_stay(read):
    data = read(
        {"text": "is 0800 555 123 yours, or help@acme.example"},
        marked("part 88213457 2 please", ("part", "88213457")),
        ontology={"line": {"helpline": ("0800555123", "help@acme.example")}},
        kinds={"part": "list"},
    )
    assert without_private_numbers(data).train == data.train


def given_value(text, slot, words, value):
    line = marked(text, (slot, words))
    line["spans"][0]["value"] = value
    return line


def test_a_model_answers_with_the_users_own_codes_and_holds_no_callers_number(read, caplog):
    caplog.set_level(logging.INFO, "dialact_training")
    values = {"kettle": "104587", "toaster": "209113", "support": "support@acme.example"}
    lines = [
        given_value(f"{verb} the {words}", "product", words, value)
        for verb in ("order", "buy", "I want")
        for words, value in values.items()
    ]
    lines += [
        marked(f"my reference is {code}", ("reference", code)) | {"act": "b"}
        for code in ("KX7731926", "LM5528410", "QP9946173")
    ]
    artifact = train(Recipe(name="shop"), read(*lines)).artifact
    classifier = Classifier.from_bytes(pack(artifact))
    for words, value in values.items():
        assert [item.value for item in classifier.classify(f"buy {words}").items] == [value]
    assert not re.search("7731926|5528410|9946173", repr(artifact))
    assert "Keeping 2 long numbers and 1 e-mail address" in caplog.text
    assert re.search("replaced 3 long numbers .* values of 'reference'", caplog.text)
    assert "7731926" not in caplog.text


CODES = st.from_regex(r"\A(SKU-|[a-c]{2})?[1-9][0-9]{5,8}\Z|\A[a-c]{3}@acme\.example\Z")
LABELS = st.tuples(
    st.sampled_from(["part", "contact"]),
    CODES | st.sampled_from(["kettle", "lamp"]),
    st.none() | CODES,
    st.sampled_from([1, 1, 40]),
    st.booleans(),
)


@settings(max_examples=25)
@given(st.lists(LABELS, min_size=1, max_size=4))
def test_every_value_in_a_models_lists_was_in_its_input(read, labels):
    lines, supplied = [], set()
    for slot, words, value, times, as_semantics in labels:
        supplied |= {words.lower(), (value or words).lower()}
        for number in range(times):
            text = f"send {words} to bay {number}"
            if as_semantics:
                lines.append({"text": text, "semantics": f'a({slot}="{value or words}")'})
            else:
                lines.append(given_value(text, slot, words, value))
    data = without_private_numbers(read(*lines))
    placed = place_values(data, "en")
    plan = SlotPlan(infer_kinds(data, placed, "en"), (), "en", data.ontology)
    assert {entry.value.lower() for entry in gather_slots(plan, placed).values} <= supplied


def test_codes_that_recur_make_a_list_before_they_can_be_replaced(read):
    lines = [
        marked(f"send {code} to bay {bay}", ("part", code))
        for code in ("SKU-104587", "SKU-209113")
        for bay in range(20)
    ]
    data = read(*lines)
    assert without_private_numbers(data).train == data.train


def test_a_copy_for_an_outside_model_keeps_no_number_even_as_a_value(read):
    data = read(
        given_value("order the kettle", "product", "kettle", "104587"),
        marked("mail help@acme.example", ("desk", "help@acme.example")),
        ontology={"desk": {"help@acme.example": (), "sales": ("0800555123", "the shop")}},
        kinds={"desk": "list"},
    )
    copy = for_outside_model(data)
    assert not re.search("104587|acme|0800555123", repr(copy))
    assert copy.ontology == {"desk": {"sales": ("the shop",)}}
    assert all(example.stand_ins == {example.items[0].value} for example in copy.train)

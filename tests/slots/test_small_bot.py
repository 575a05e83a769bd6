"""A bank's bot from a few marked sentences, asked in words that it was not trained on."""

import io
import zipfile

import msgspec
import pytest

from dialact import Classifier
from dialact.artifact import pack
from dialact_training.recipe import Recipe
from dialact_training.train import train

TURNS = """text,intent,system_act
send [fifty dollars](amount) to [Mike](payee),pay,
pay [Sarah](payee) [$20](amount),pay,
transfer [two hundred pounds](amount) to [John](payee) [tomorrow](date),pay,
I want to send [Ana](payee) [35 euros](amount) on [Friday](date),pay,
can you pay [Tom](payee) [$12.50](amount),pay,
please move [a thousand dollars](amount) to [Lee](payee) on [March 3rd](date),pay,
I need to make a payment,pay,
what's my balance,balance,
check the balance of account [48201937](number),balance,
balance on account number [0077 1234](number),balance,
what is in my account,balance,
where is order [AB1234](order),track,
track my order [zx9051](order),track,
has the order come,track,
my card 4111 1111 1111 1111 was stolen,freeze,
block my [blue](colour) card,freeze,
someone stole my [gold](colour) card,freeze,
freeze the [blue](colour) card,freeze,
[forty dollars](amount),inform,request(amount)
[$300](amount),inform,request(amount)
[Monday](date),inform,request(date)
[the tenth of June](date),inform,request(date)
[Maria](payee),inform,request(payee)
"""
NOW = {"now": "2027-01-14T09:00:00+01:00"}


@pytest.fixture(scope="module")
def artifact(tmp_path_factory):
    (path := tmp_path_factory.mktemp("bank") / "bank.csv").write_text(TURNS)
    slots = {"colour": "list", "order": {"pattern": "[a-z]{2}[0-9]{4}"}}
    return train(
        msgspec.convert({"name": "bank", "data": str(path), "slots": slots}, Recipe)
    ).artifact


@pytest.fixture(scope="module")
def bank(artifact):
    return Classifier.from_bytes(pack(artifact))


def values(result):
    return {
        (item.slot, item.resolved.value if item.resolved else item.value) for item in result.items
    }


def test_kinds_are_inferred_and_open_values_stay_private(bank):
    kinds = {"amount": "money", "date": "date", "number": "digits", "payee": "text"}
    assert bank.card.slot_kinds == kinds | {"colour": "list", "order": "pattern"}
    card = msgspec.json.encode(bank.card).decode().lower()
    assert not [word for word in ("gold", "mike", "stolen", "48201937", "ab1234") if word in card]


def test_the_artifact_holds_no_card_or_account_number(artifact):
    manifest = zipfile.ZipFile(io.BytesIO(pack(artifact))).read("model.json").decode()
    assert '"stolen"' in manifest
    assert not [number for number in ("4111", "48201937", "0077") if number in manifest]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "send fifty thousand dollars to Mike Johnson",
            {("amount", 50000), ("payee", "mike johnson")},
        ),
        (
            "pay $1,200 to Wendel the day after tomorrow",
            {("amount", 1200), ("payee", "wendel"), ("date", "2027-01-16")},
        ),
        ("balance of account oh seven double three nine one two", {("number", "0733912")}),
        ("where is order Q T one two nine nine", {("order", "qt1299")}),
    ],
)
def test_whole_new_values_are_found(bank, text, expected):
    result = bank.classify(text, context=NOW, explain=True)
    assert (values(result), result.explain.verdict) == (expected, "accepted")
    assert all(text[item.start : item.end] == item.text for item in result.items)


def test_a_possessive_is_no_part_of_a_listed_name(bank):
    assert ("payee", "mike") in values(bank.classify("transfer $5 to Mike's account"))


@pytest.mark.parametrize(
    "text",
    [
        "block my navy blue card",
        "block my green card",
        "send $5 to Ana on February 30th",
        "don't send $5 to Tom",
    ],
)
def test_a_reading_that_would_leave_something_out_is_not_accepted(bank, text):
    assert not bank.classify(text).accepted


def test_a_value_that_is_ruled_out_is_denied(bank):
    semantics = bank.classify("pay Sarah, not Mike").parses[0].semantics
    assert semantics == "deny(payee=mike)|pay(payee=sarah)"


def test_forms_of_one_amount_pool_and_other_amounts_stay_rivals(bank):
    def read(*nbest):
        heard = [{"text": f"send {amount} to Ana", "prob": 1} for amount in nbest]
        return bank.classify(nbest=heard)

    assert read("twenty five hundred dollars", "$2,500").accepted
    rivals = read("fifteen dollars", "fifty dollars")
    assert not rivals.accepted
    amounts = [[i.value for i in parse.items if i.slot == "amount"] for parse in rivals.parses]
    assert ["fifteen dollars"] in amounts and ["fifty dollars"] in amounts


@pytest.mark.parametrize("text", ["hold on", "er wait"])
def test_a_prompt_alone_is_not_an_answer(bank, text):
    assert not bank.classify(text, context={"system_act": "request(amount)"}).accepted

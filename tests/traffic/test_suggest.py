"""Which turns `dialact suggest` picks, and what it says of them."""

import csv
import json
from itertools import product

import pytest
from typer.testing import CliRunner

from dialact import Classifier
from dialact.acceptance import Thresholds
from dialact.cli import app
from dialact.errors import DataError
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.teaching.teacher import DEFAULT_TEACHER
from dialact_training.traffic.pool import Pool
from keyword_model import write_keyword_model

ACTS = {"hi": "greet", "bye": "leave", "cancel": "cancel", "track": "track"}


@pytest.fixture
def model(tmp_path):
    known = (*ACTS, "my", "the", "order", "parcel", "package", "delivery", "please")
    return write_keyword_model(tmp_path / "m", ACTS, thresholds=Thresholds(0.6), known_words=known)


@pytest.fixture
def suggest(model, tmp_path):
    def suggest(lines, *options):
        (turns := tmp_path / "turns.txt").write_text("\n".join(lines), encoding="utf-8")
        arguments = ["suggest", model, turns, "-o", tmp_path / "review.csv", *options]
        CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        with (tmp_path / "review.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return suggest


def test_doubtful_turns_come_before_sure_ones_however_frequent(suggest):
    rows = suggest(["hi"] * 50 + ["cancel track"] + ["refund it"] * 2 + ["bye", "..."], "-n", 2)
    assert [(row["text"], row["count"], row["checked"]) for row in rows] == [
        ("refund it", "2", ""),
        ("cancel track", "1", ""),
    ]
    assert "new words: refund it" in rows[0]["why"]
    assert rows[1]["why"] == "refused; unsure: cancel 49% or track 49%"


def test_near_duplicates_are_one_row(suggest):
    long = "could somebody kindly tell me when it is going to arrive at the door"
    numbered = [f"Where is order {number}?" for number in range(30)]
    rows = suggest([long, f"{long} uh", long.upper(), *numbered, "hi"])
    assert [row["count"] for row in rows] == ["30", "3", "1"]


def test_the_picks_are_spread_over_what_is_doubtful(suggest):
    refunds = [f"refund money back {word}" for word in ("now", "soon", "today", "fast", "sir")]
    rows = suggest([*refunds, "speak with human", "speak with agent"], "-n", 2)
    assert {row["text"].split()[0] for row in rows} == {"refund", "speak"}


def test_recorded_turns_keep_their_rivals_and_prompt(suggest):
    requests = [
        {"nbest": ["high", "hi"], "context": {"system_act": prompt}}
        for prompt in ("hello()", "request(level)")
    ]
    rows = suggest([json.dumps({"time": "", "request": each, "result": {}}) for each in requests])
    assert {row["system_act"] for row in rows} == {"hello()", "request(level)"}
    assert json.loads(rows[0]["request"]) == {"nbest": ["high", "hi"]}


def test_the_teacher_finds_a_sure_answer_that_similar_turns_contradict(suggest, teacher):
    alike = [f"track {a} {b}" for a, b in product(("my", "the"), ("parcel", "package", "delivery"))]
    rows = suggest([*alike, "hi my package delivery", "hi"], "--teacher", DEFAULT_TEACHER, "-n", 1)
    assert (rows[0]["text"], rows[0]["act"]) == ("hi my package delivery", "greet")
    assert rows[0]["why"] == "the teacher finds it like turns read as track"


def test_a_file_with_labels_is_never_replaced(suggest, tmp_path):
    suggest(["hi"])
    assert [row["text"] for row in suggest(["bye"])] == ["bye"]
    path = tmp_path / "review.csv"
    for work in (path.read_text("utf-8").replace('\n""', '\n"x"'), "text,act\nhi,greet\n"):
        path.write_text(work, "utf-8")
        with pytest.raises(DataError, match="may hold labels"):
            suggest(["hi"])
        assert path.read_text("utf-8") == work


def test_a_full_pool_keeps_the_frequent_turns(model):
    pool = Pool(Classifier.load(model), most_turns=50)
    for number, letters in enumerate(product("abcdefghij", repeat=3)):
        for text in ["".join(letters)] + ["refund"] * (number % 10 == 0):
            pool.add(Request(text), turn_of(Request(text)))
    counts = {candidate.text: candidate.times for candidate in pool.candidates()}
    assert (len(counts), counts["refund"]) == (50, 100)


def test_only_its_owner_can_read_the_file(suggest, tmp_path):
    suggest(["refund it"])
    assert (tmp_path / "review.csv").stat().st_mode & 0o777 == 0o600

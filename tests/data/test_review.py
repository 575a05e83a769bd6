"""The file that `suggest` writes, on its way back into training."""

import csv
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.acts import Item
from dialact.errors import DataError
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact.result import ModelId, Parse, Result, ScoredItem
from dialact_training.data.dataset import Span
from dialact_training.data.readers.review import Suggestion, read_review, write_review
from dialact_training.data.readers.source import Source
from dialact_training.data.readers.table import Table

HEARD = {
    "nbest": [{"text": "To N.Y.C., not Ely", "prob": 0.7}, {"text": "two and I see", "prob": 0.3}],
    "cnet": [[{"word": "to", "prob": 0.7}, {"word": "two", "prob": 0.3}]],
    "context": {"system_act": "request(to)", "previous_text": "where to", "now": "2027-01-14"},
    "confidence": 0.6,
}
ITEMS = (
    ScoredItem("deny", "to", "ely", 0.9, "Ely", 15, 18),
    ScoredItem("request", "price", None, 0.9),
    ScoredItem("trip", "to", "New York", 0.9, "N.Y.C.", 3, 9),
)
FRAGILE = [
    *("007", "1/2", "-5", "=1+1", "+44 20", "@home", "TRUE", "true", "May 5", "5 pm", "1e5", "50%"),
    *("$1,200", "'cause", '"so" she said', " spaced ", "two\nlines", "a;b,c", "[x](y)", "부산 é"),
]


def suggestion(request, act="trip", items=None):
    parses = () if items is None else (Parse("", 0.9, ()),)
    result = Result(
        act,
        (act,),
        0.9,
        True,
        0.9,
        "accepted",
        None,
        "model",
        (),
        items or (),
        parses,
        "",
        ModelId("m", "1"),
    )
    return Suggestion(convert(request, Request), result, "unsure", 1)


def edit(path, *changes, without=None, **dialect):
    """Change the cells of each row in turn, as a person would."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | change for row, change in zip(csv.DictReader(file), changes, strict=True)]
    with path.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in rows[0] if name != without]
        writer = csv.DictWriter(file, names, extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)


def read(path):
    return read_review(Table(Source(path))).train


def returned(folder, suggested, **cells):
    write_review(path := folder / "review.csv", [suggested])
    edit(path, {"checked": "x"} | cells, delimiter=";")
    (example,) = read(path)
    return example


def test_a_checked_row_brings_back_the_whole_turn_and_its_reading(tmp_path):
    example = returned(tmp_path, suggestion(HEARD, items=ITEMS))
    assert example.turn == turn_of(convert(HEARD, Request))
    assert example.items == tuple(Item(item.act, item.slot, item.value) for item in ITEMS)
    assert example.spans == (Span("to", 3, 9, "trip", "New York"), Span("to", 15, 18, "deny"))


def test_corrections_replace_the_models_reading(tmp_path):
    cells = {"act": "fare", "values": "To N.Y.C., not [Ely](from)", "other_items": ""}
    example = returned(tmp_path, suggestion(HEARD, items=ITEMS), **cells)
    assert (example.act, example.items) == ("fare", (Item("fare", "from", "ely"),))


def test_corrected_words_replace_what_was_heard_but_keep_the_context(tmp_path):
    example = returned(tmp_path, suggestion(HEARD), text="to Arden")
    assert (example.turn.words, example.turn.kind, example.items) == (("to", "arden"), "text", None)
    assert example.turn.context == turn_of(convert(HEARD, Request)).context


def test_rows_that_nobody_checked_are_counted_and_skipped(tmp_path, caplog):
    marks = ["", "X", "no", "TRUE", "FALSE"]
    path = tmp_path / "review.csv"
    write_review(path, [suggestion({"text": f"row {n}"}) for n in range(len(marks))])
    assert not read(path)
    edit(path, *({"checked": mark} for mark in marks))
    assert [example.turn.words[1] for example in read(path)] == ["1", "3"]
    assert "skipping 3 of 5 rows" in caplog.text
    edit(path, *[{}] * len(marks), without="checked")
    with pytest.raises(DataError, match="needs its column `checked`"):
        read(path)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"checked": "maybe"}, "write x"),
        ({"act": " "}, "has no act"),
        ({"values": "to=Ely"}, "values: give the words of `text`"),
        ({"values": "To N.Y.C., not [Ely](to"}, "values: an annotation is broken"),
        ({"other_items": "price"}, "other_items: expected"),
        ({"request": '{"nbest": ['}, "restore the cell"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, cells, message):
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        returned(tmp_path, suggestion(HEARD, items=ITEMS), **cells)


def test_a_turn_too_large_for_a_cell_keeps_its_best_hypotheses(tmp_path):
    nbest = [f"hypothesis {n} " + "on and " * 20 for n in range(900)]
    example = returned(tmp_path, suggestion({"nbest": nbest, "cnet": HEARD["cnet"] * 2000}))
    assert (tmp_path / "review.csv").stat().st_size < 2 * 32_767
    assert [h.text for h in example.turn.hypotheses[:100]] == nbest[:100]


@given(st.text("ab1 ='\"[]()\\,;\n\t-é", max_size=12).filter(str.strip))
def test_any_words_come_back_unchanged(tmp_path_factory, text):
    example = returned(tmp_path_factory.getbasetemp(), suggestion({"text": text}, items=()))
    assert (example.turn.hypotheses[0].text, example.spans) == (text, ())


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_real_spreadsheet_changes_no_word(tmp_path):
    path = tmp_path / "review.csv"
    plain = [suggestion({"text": text}, act=text.strip(), items=()) for text in FRAGILE]
    write_review(path, [*plain, suggestion(HEARD, items=ITEMS)])
    edit(path, *[{"checked": "x"}] * (len(FRAGILE) + 1))  # which also takes the quotes away
    options = "44,34,76,1,,1033,false,true"  # comma, quote, UTF-8; dates and the like are detected
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += [
        f"--infilter=CSV:{options}",
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):44,34,76",
    ]
    subprocess.run([*command, "--outdir", tmp_path / "saved", path], check=True)
    saved = read(tmp_path / "saved/review.csv")
    assert saved == read(path)
    assert [example.turn.hypotheses[0].text for example in saved[:-1]] == FRAGILE

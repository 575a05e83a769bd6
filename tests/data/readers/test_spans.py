import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.errors import DataError
from dialact_training.data.dataset import Span
from dialact_training.data.readers import read_labelled
from dialact_training.data.readers.markup import read_markup, write_markup

TEXT = "not Corve, to Arden"
SPANS = [
    {"slot": "to", "start": 14, "end": 19, "value": "ARD"},
    {"slot": "to", "start": 4, "end": 9, "act": "deny"},
]


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return read_labelled(tmp_path / "a.jsonl").train

    return read


def spelled(example):
    return "|".join(map(str, example.items))


def tagged(folder, sentences, tags, labels):
    folder.mkdir(exist_ok=True)
    for name, content in {"seq.in": sentences, "seq.out": tags, "label": labels}.items():
        (folder / name).write_text(content)
    return folder


def test_spans_come_in_order_with_their_acts_and_values(read):
    (example,) = read({"text": TEXT, "act": "trip", "spans": SPANS})
    assert example.spans == (Span("to", 4, 9, "deny"), Span("to", 14, 19, "trip", "ARD"))
    assert spelled(example) == "deny(to=corve)|trip(to=ARD)"


def test_semantics_add_to_the_spans_without_repeating_them(read):
    semantics = "affirm()|inform(to=ARD)|request(price)"
    (example,) = read({"text": TEXT, "semantics": semantics, "spans": SPANS[:1]})
    assert spelled(example) == "affirm()|inform(to=ARD)|request(price)"


def test_beside_spans_a_line_without_them_has_no_values_unless_it_says_so(read):
    _, bare, unplaced = read(
        {"text": "hi", "act": "greet", "spans": []},
        {"text": "bye", "act": "bye"},
        {"nbest": ["to Ely"], "semantics": "trip(to=ely)"},
    )
    assert (bare.spans, spelled(bare)) == ((), "bye()")
    assert (unplaced.spans, spelled(unplaced)) == (None, "trip(to=ely)")


@pytest.mark.parametrize(
    ("extents", "message"),
    [
        ([(14, 20)], "not within the text's 19 characters"),
        ([(9, 4)], "not within"),
        ([(3, 4)], "only spaces"),
    ],
)
def test_bad_offsets_are_refused(read, extents, message):
    spans = [{"slot": "to", "start": start, "end": end} for start, end in extents]
    with pytest.raises(DataError, match=f"line 1: .*{message}"):
        read({"text": TEXT, "act": "trip", "spans": spans})


def test_offsets_that_cut_a_word_get_a_note(read, caplog):
    read({"text": "부산으로", "act": "trip", "spans": [{"slot": "to", "start": 0, "end": 2}]})
    assert not caplog.text
    read({"text": TEXT, "act": "trip", "spans": [{"slot": "to", "start": 4, "end": 8}]})
    assert "line 1: the span 'corv' cuts a word in two" in caplog.text


def test_spans_may_be_written_as_a_data_frame_would(read):
    (example,) = read(
        {"text": TEXT, "act": "a", "spans": [{"slot": " to", "start": 4.0, "end": "9"}]}
    )
    assert example.spans == (Span("to", 4, 9, "a"),)


def test_overlapping_spans_are_all_kept(read):
    spans = [{"slot": "day", "start": 5, "end": 12}, {"slot": "time", "start": 0, "end": 12}]
    (example,) = read({"text": "8:00 tonight", "act": "a", "spans": spans})
    assert example.spans == (Span("time", 0, 12, "a"), Span("day", 5, 12, "a"))


def test_spans_need_a_text(read):
    with pytest.raises(DataError, match="count the characters of `text`"):
        read({"nbest": [TEXT], "act": "trip", "spans": SPANS})


def test_a_table_can_say_what_json_lines_can(read, tmp_path):
    (tmp_path / "a.tsv").write_text(
        "text\tintent\tSystem act\n"
        'not [Corve]{"entity": "to", "act": "deny"}, to [Arden](to:ARD)\ttrip\trequest(to)\n'
        "hi\tgreet\t\n"
    )
    assert read_labelled(tmp_path / "a.tsv").train == read(
        {"text": TEXT, "act": "trip", "spans": SPANS, "context": {"system_act": "request(to)"}},
        {"text": "hi", "act": "greet"},
    )


AWKWARD = st.text('a[](){}\\":, é', max_size=6)
NAME = AWKWARD.map(lambda name: " ".join(name.split())).filter(bool)


@given(st.lists(st.tuples(AWKWARD, NAME, NAME, st.none() | NAME, st.booleans())), AWKWARD)
def test_written_markup_reads_back(pieces, ending):
    text, spans = "", []
    for before, words, slot, value, denied in pieces:
        start, text = len(text + before), text + before + words
        spans.append(Span(slot, start, len(text), "deny" if denied else "trip", value))
    marked = read_markup(write_markup(text + ending, spans, "trip"))
    assert (marked.text, marked.mistake) == (text + ending, None)
    assert [Span(m.slot, m.start, m.end, m.act or "trip", m.value) for m in marked.marks] == spans


def test_tags_become_spans(tmp_path):
    folder = tagged(tmp_path, "to  New York Ely \nhi\n", "O B-to I-to B-to\nO\n\n", "trip\ngreet")
    trip, greet = read_labelled(folder).train
    assert trip.turn.hypotheses[0].text == "to New York Ely"
    assert trip.spans == (Span("to", 3, 11, "trip"), Span("to", 12, 15, "trip"))
    assert (greet.spans, spelled(greet)) == ((), "greet()")


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("O\nO", "seq.out, line 1: there are 1 tags for the 2 words"),
        ("O to\nO", "'to' is no tag"),
        ("O O", "seq.in has 2, seq.out has 1"),
    ],
)
def test_tags_out_of_step_are_refused(tmp_path, tags, message):
    with pytest.raises(DataError, match=message):
        read_labelled(tagged(tmp_path, "to Ely\nhi", tags, "trip\ngreet"))


def test_a_folder_of_splits_keeps_them_apart(tmp_path, caplog):
    for split in ("train", "valid", "test"):
        tagged(tmp_path / split, "hi", "O", split)
    data = read_labelled(tmp_path)
    assert [example.act for example in (*data.train, *data.dev)] == ["train", "valid"]
    assert len(data.dev) == 1 and "skipping 'test/'" in caplog.text
    assert read_labelled(tmp_path, split="test").acts == ("test",)

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.acts import Item
from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact_training.data.readers import read_labelled

CLEAN = 'text,intent\n"Hello, you",greet\nun café,order drink\n'
MEANT = [("hello you", "greet"), ("un café", "order drink")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")

    def read(content, name="data.csv", **columns):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labelled(folder / name, **columns).train

    return read


def pairs(examples):
    return [(" ".join(example.turn.words), example.act) for example in examples]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nUtterance;Label\nHello, you;greet\nun café;order drink",
        "category\tText\ngreet\tHello, you\norder drink\tun café\n",
        "text|intent\nHello, you|greet\nun café|order drink\n",
        'Calls, by intent\n,\n\n TEXT , Intent ,\n"Hello, you", greet ,\n,,\nun café,order  drink',
        'id, text, intent, note\n1, "Hello,\nyou", greet, x\n2, un café, order drink\n',
        'text,intent\n"Hello, you",greet\n\ufefftext,intent\nun cafe\u0301,order drink\n',
        'text\tintent\n"Hello" you\tgreet\n"un café\torder drink\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert pairs(read(content)) == MEANT


@given(
    st.lists(st.text("ab é,;|\t\"'\n", min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_reads_back(read, texts, separator, quoting):
    rows = [(text, f'=a "b", {number}; c') for number, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("text", "label"), *rows])
    assert pairs(read(file.getvalue())) == [(" ".join(words_of(t)), label) for t, label in rows]


@given(st.text('text,label\t;"\n\r {}:', max_size=40), st.sampled_from(["a.csv", "a.jsonl"]))
def test_any_content_gives_examples_or_a_data_error(read, tail, name):
    try:
        examples = read(("text,label\n" if name == "a.csv" else "") + tail, name)
    except DataError as error:
        assert name in str(error)
    else:
        assert examples and all(example.act.strip() for example in examples)


def test_options_name_other_columns(read):
    content = "Frage;Thema;text;label\nwie viel;Preis;x;y\n"
    assert pairs(read(content, text_column="frage", label_column="Thema")) == [
        ("wie viel", "Preis")
    ]


def test_labels_that_differ_in_case_become_the_commonest_with_a_note(read, caplog):
    examples = read("text,label\na,greet\nb,Greet\nc,Greet\n,NULL\nd,NA\ne,007\n")
    assert [example.act for example in examples] == ["Greet"] * 3 + ["null", "NA", "007"]
    assert "reading the label 'greet' as 'Greet'" in caplog.text


def test_every_bad_row_is_reported_with_its_first_line(read):
    with pytest.raises(DataError) as error:
        read('title\ntext,label\n"two\nlines",a\nno label,\n,b\nhello, you,c\nfine,a\n')
    first, second, third = str(error.value).splitlines()
    assert "line 5: the row has no label" in first
    assert "line 6: the row has no text" in second
    assert "line 7" in third and "double quotes" in third


def test_a_file_of_bad_rows_is_given_up_early(read):
    with pytest.raises(DataError, match=r"line 12: .*\nReading stopped there\.$"):
        read("text,label\n" + "x,\n" * 1000)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "no header"),
        ("text,label\n", "a.csv", "no labelled turns"),
        ("hello,greet\n", "a.csv", "no header, only 'hello', 'greet'. Add a first line"),
        ("text,intent,category\na,b,c\n", "a.csv", "'intent' or 'category'.*--label-column"),
        ('text,label\na,b\n"open,b\nc,d\n', "a.csv", "line 3: .*close each quote"),
        ("text,label\n" + "a" * 20_001 + ",b", "a.csv", "line 2: .*20000"),
        (CLEAN.encode("cp1252"), "a.csv", "line 3: .*save the file as UTF-8"),
        (CLEAN.encode("utf-16"), "a.tsv", "UTF-8"),
        (CLEAN.encode("utf-16-le"), "a.tsv", "UTF-8"),
        (CLEAN, "a.xlsx", "workbook.*save it as .csv"),
        ('{"text": "a", "act": "b"}\n{"text": "a"}', "a.jsonl", "line 2: .*`act` or `semantics`"),
        ('{"text": "a", "acts": "b"}', "a.jsonl", "line 1: unknown key `acts`.*`act`"),
        ('{"text": "a", "semantics": "inform("}', "a.jsonl", "line 1: expected"),
        ('{"text": "a", "act": "b"}\n{"text":', "a.json", "line 2: .*one whole JSON object"),
        ('[\n{"text": "a", "act": "b"},\n{"text": "a"}]', "a.json", "line 3: .*`act`"),
        ('[\n{"text": "a", "act": "b"},\n]', "a.json", "not valid JSON at line 3"),
        ('{"text": "a", "act": "b", "contxt": {}}', "a.jsonl", "did you mean `context`"),
        ('{"text": "a", "intent": "b", "label": "c"}', "a.jsonl", "choose with --label-column"),
        ('{"request": {"text": "a"}, "result": {}}', "a.jsonl", "dialact suggest"),
        ("text,act,system_act\na,b,hello()\nc,d,request(\n", "a.csv", "line 3: .*system_act"),
        ("## intent:greet\n- hi\n", "a.md", "Rasa's old Markdown.*rasa data convert"),
        ('{"interactionModel": {}}', "a.json", "Alexa.*CSV"),
        ('{\n"luis_schema_version": "7"\n}', "a.json", "LUIS.*CSV"),
        ('{"intents": {}, "entities": {}, "language": "en"}', "a.json", "Snips.*CSV"),
        ("type: intent\nname: a\n", "a.yaml", "Snips.*CSV"),
        ('{"data": []}', "a.json", "one JSON object, with the keys 'data'"),
        (b"PK\3\4\xff", "a.csv", "workbook"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_mistake_is_refused_with_its_cause(read, content, name, message):
    with pytest.raises(DataError, match=message):
        read(content, name)


def test_json_lines_hold_requests_with_their_labels(read):
    lines = [
        {"text": "good\u2028bye", "act": "bye"},
        {
            "nbest": [{"text": "type", "prob": 1}, {"text": "Thai", "prob": 3}],
            "context": {"system_act": "request(food)"},
            "semantics": "inform(food=Thai)",
            "group": 7,
        },
    ]
    content = "\ufeff" + "\r\n\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    bye, thai = read(content, "a.jsonl")
    assert (bye.act, bye.items, bye.group) == ("bye", None, "good bye")
    assert (thai.act, thai.items, thai.group) == ("inform", (Item("inform", "food", "Thai"),), "7")
    assert [(h.words, h.prob) for h in thai.turn.hypotheses] == [
        (("thai",), 0.75),
        (("type",), 0.25),
    ]
    assert thai.turn.context.system_act == (Item("request", "food"),)


def test_rows_may_have_other_keys_in_lines_or_in_an_array(read, caplog):
    rows = [{"id": n, "Utterance": text, "intent": act} for n, (text, act) in enumerate(MEANT)]
    assert pairs(read("\n".join(map(json.dumps, rows)), "a.jsonl")) == MEANT
    assert pairs(read(json.dumps(rows, indent=2), "a.json")) == MEANT
    assert "keys not read: 'id'" in caplog.text


def test_options_name_the_keys_of_rows(read):
    row = '{"frage": "wie viel", "thema": 7, "text": "x", "act": "y"}'
    chosen = read(row, "a.jsonl", text_column="frage", label_column="thema")
    assert pairs(chosen) == [("wie viel", "7")]
    with pytest.raises(DataError, match="no key 'topic'; found 'frage'"):
        read(row, "a.jsonl", label_column="topic")


def test_brackets_that_are_no_markup_stay_text(read, caplog):
    texts = ["[noise] hi", "see [this](https://example.com)", "a [b] (c)", "x[0]{1}", "[a](b"]
    examples = read("text,label\n" + "".join(f"{text},a\n" for text in texts))
    assert [(e.turn.hypotheses[0].text, e.items) for e in examples] == [(t, None) for t in texts]
    assert "line 6: reading brackets as plain text" in caplog.text


def test_a_system_act_column_of_other_things_is_left_out(read, caplog):
    (example,) = read("text,label,system_act\nhi,greet,opening\n")
    assert example.turn.context.system_act == () and "skipping `system_act`" in caplog.text


def test_banking77_has_its_published_counts(resources):
    data = read_labelled(resources / "data/banking77/train.csv")
    assert (len(data.train), len(data.acts)) == (10_003, 77)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,intent,notes\nyes,affirm,\nyes, please,affirm\nno,negate,\n", "past 'yes'"),
        ("text,intent,notes\nyes,affirm,\nyes,please,affirm\nno,negate,\n", "past 'yes'"),
        ("text,intent,notes\nno,negate\nyes, please,affirm\n", "with 'please'"),
        ("text,intent,a,b\nno,negate\nyes, sure, please,affirm\n", "with 'sure'"),
        ("intent,text,notes\nnegate,no\naffirm,yes, please\n", "with 'please'"),
        ('text,intent\nhi,greet\n"hello,greet\nthe 12",order\n', "up to line 4"),
        ('text,intent\nhi,greet\n"cheers,thank\nhey,greet\n12",order\n', "up to line 5"),
        ('text,intent,notes\nhi,greet,\nhey,greet,"odd\nhello,greet,so"\n', "up to line 4"),
    ],
)
def test_a_missing_or_stray_quote_is_named_with_its_line(read, content, message):
    with pytest.raises(DataError, match=f"line 3: .*{message}"):
        read(content)


def test_rows_that_a_quote_may_have_joined_get_a_note(read, caplog):
    assert len(read('text,intent\n"hello,greet\nthe 12",order\n')) == 1
    assert "line 2: a quote joins" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        'text,intent,notes\n"yes", affirm,sure\nno,negate,\n',
        "text,intent,notes\nyes, affirm, sure\nno, negate,\n",
        "text,intent,predicted\nyes,affirm,negate\nno,negate,negate\n",
        'text,intent,notes\nyes,affirm,"first\nsecond, and third"\nno,negate,\n',
    ],
)
def test_spaces_and_other_columns_are_no_slips(read, content):
    assert pairs(read(content)) == [("yes", "affirm"), ("no", "negate")]


def test_slots_that_differ_in_case_are_one_in_a_table_and_noted_elsewhere(read, caplog):
    examples = read("text,label\n[Ely](Town),a\n[York](town),a\n[Bath](town),a\n")
    assert {item.slot for example in examples for item in example.items} == {"town"}
    assert "reading the slot 'Town' as 'town'" in caplog.text
    read("nlu:\n- intent: a\n  examples: |\n    - [Ely](Town) or [York](town)\n", "a.yml")
    assert "the slots 'Town' and 'town' differ only in case" in caplog.text


def test_a_rows_source_says_whether_a_model_wrote_it(read, caplog):
    sources = ["model-written", "", "calls"]
    table = "text,intent,Source\n" + "".join(f"hi,greet,{source}\n" for source in sources)
    rows = json.dumps([{"text": "hi", "act": "greet", "source": source} for source in sources])
    for examples in read(table), read(rows, "a.json"):
        assert [example.written for example in examples] == [True, False, False]
    assert not caplog.text

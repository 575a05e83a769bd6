import io
import json
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from typer.testing import CliRunner

from dialact import Classifier, TurnError
from dialact.cli import app
from dialact.cli.records import MAX_RECORD_CHARACTERS, read_records
from dialact.result import Problem, ResolvedRange, ScoredItem
from keyword_model import write_keyword_model

ACTS = {"yes": "affirm", "no": "negate", "odd": "two\nlines\x1b[2J"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(write_keyword_model(tmp_path_factory.mktemp("cli") / "keywords.dialact", ACTS))


@pytest.fixture
def run(model, tmp_path):
    def run(*arguments, file=None):
        if file is not None:
            path = tmp_path / "turns.jsonl"
            path.write_bytes(file.encode() if isinstance(file, str) else file)
            arguments += ("--input", str(path))
        return CliRunner().invoke(app, ["classify", "--model", model, *arguments])

    return run


@pytest.fixture
def start(model):
    command = [sys.executable, "-m", "dialact", "classify", "--model", model]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return lambda *arguments: subprocess.Popen([*command, *arguments], **pipes)


def outcomes(done):
    """Each output line's act, or the number of the input line that it reports."""
    lines = map(json.loads, done.stdout.splitlines())
    return [line.get("act") or line["error"]["line"] for line in lines]


def test_text_gives_one_line_for_people(run, model):
    certainty = f"{Classifier.load(model).classify('Yes!').certainty:.3f}"
    assert run("Yes!").stdout == f'affirm  {certainty}  accepted  "yes"\n'
    assert f"{certainty}  rejected (unsure)" in run("Yes!", "--threshold", "1").stdout
    assert "rejected (unfinished)" in run("--asr", "vosk", '{"partial": "yes"}').stdout


def test_the_line_has_second_requests_ranges_and_the_problem(run, model, monkeypatch):
    after_three = ResolvedRange("time", "15:00", from_="15:00")
    result = replace(
        Classifier.load(model).classify("yes"),
        acts=("book", "pay"),
        accepted=False,
        certainty=0.02,
        verdict="incomplete",
        problem=Problem("date", "February 30th", 0, 13),
        items=(ScoredItem("book", "time", "after three", 0.9, resolved=after_three),),
    )
    monkeypatch.setattr(Classifier, "classify_turn", lambda *_, **__: result)
    assert run("yes").stdout == (
        'book + pay  0.020  rejected (incomplete)  "yes"  time: from 15:00  '
        'problem: "February 30th" (date)\n'
    )


def test_a_label_cannot_break_the_line_or_drive_the_terminal(run):
    assert run("odd").stdout.startswith(r"two\nlines\x1b[2J  ")
    assert outcomes(run("odd", "--json")) == [ACTS["odd"]]


def test_explain_shows_the_evidence_and_what_is_unknown(run):
    shown = run('{"nbest": ["yes sir", "no"]}', "--explain", "--system-act", "confirm(a=b)").stdout
    assert "+3.27  nbest_words: yes" in shown
    assert 'heard: 0.333 "no"' in shown
    assert "unknown words: sir" in shown
    assert "unknown context: expl-conf(a)" in shown


def test_the_system_act_option_replaces_only_that_part_of_a_lines_context(run):
    line = '{"text": "yes", "context": {"system_act": "bye()", "pause": 1}}'
    done = run("--json", "--explain", "--system-act", "reqmore()", file=line)
    assert json.loads(done.stdout)["explain"]["unknown_context"] == ["reqmore()", "pause"]


def test_a_labelled_file_saved_on_windows_is_read(run):
    lines = '\ufeff{"text": "yes", "act": "x", "group": 7}\r\n\r\n{"text": "no", "semantics": ""}'
    done = run("--json", file=lines)
    assert (done.exit_code, outcomes(done)) == (0, ["affirm", "negate"])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"txet": "yes"}', "unknown key `txet`"),
        (b'{"alternatives": [{"text": "a", "confidence": 9}]}', "--asr vosk"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"nbest": ["yes",', "truncated"),
        (b'{"text": "ye', "JSON"),
        (b"{", "truncated"),
        (b"yes", "JSON"),
        pytest.param(b"x" * (MAX_RECORD_CHARACTERS + 9), "at most", id="too long"),
    ],
)
def test_a_bad_line_is_reported_in_its_place_and_no_other_is_lost(run, bad, reason):
    done = run("--json", file=b'{"text": "yes"}\n\n' + bad + b'\n{"text": "no"}\n')
    assert (done.exit_code, outcomes(done)) == (1, ["affirm", 3, "negate"])
    assert "turns.jsonl, line 3: " in done.stderr
    assert reason in done.stderr


def test_a_recognisers_file_may_be_pretty_printed_or_have_one_result_to_a_line(run, model):
    results = [{"alternatives": [{"text": word, "confidence": 90}]} for word in ("yes", "no")]
    for indent in (None, 0, 2):
        file = "\n".join(json.dumps(result, indent=indent) for result in results)
        assert outcomes(run("--asr", "vosk", "--json", file=file)) == ["affirm", "negate"]
    joined = json.loads(run("--asr", "vosk", "--json", file=json.dumps(results, indent=1)).stdout)
    assert joined["text"] == Classifier.load(model).classify_asr("vosk", results).text == "yes no"


@pytest.mark.parametrize("arguments", [(), ("yes", "--input", "-"), ("{}", "--asr", "kaldi")])
def test_wrong_arguments_are_a_usage_error(run, arguments):
    assert run(*arguments).exit_code == 2


def test_a_bad_system_act_stops_before_any_line(run):
    done = run("--system-act", "request(", file='{"text": "yes"}')
    assert isinstance(done.exception, TurnError)
    assert done.stdout == ""


def test_standard_input_is_answered_line_by_line_until_the_reader_leaves(start):
    with start("-") as process:
        for line, act in ((b"yes\n", b"affirm"), (b'{"nbest": ["no"]}\n', b"negate")):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline().startswith(act)
        process.stdout.close()
        process.stdin.write(b"yes\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_classifying_imports_neither_the_service_nor_training(model):
    command = [sys.executable, "-X", "importtime", "-m", "dialact", "classify", "-m", model, "yes"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"dialact_training", "fastapi", "httpx", "rich", "uvicorn"}


TEXT = st.text('{}[]",:\\ \na', max_size=6)
VALUES = st.recursive(
    TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.tuples(st.lists(VALUES, max_size=2), st.sampled_from([None, 0, 2])), max_size=4))
def test_values_are_split_whatever_their_layout(laid_out):
    values = [{"key": value} if len(value) % 2 else value for value, _ in laid_out]
    texts = [json.dumps(v, indent=indent) for v, (_, indent) in zip(values, laid_out, strict=True)]
    records = read_records(io.StringIO("\n".join(texts)))
    assert [json.loads(record.text) for record in records] == values


def test_splitting_holds_one_value_at_a_time():
    stream = io.StringIO('{\n "text": "yes"\n}\n{"text": "no"}\n' * 3_000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_records(stream)) == 6_000
        assert tracemalloc.get_traced_memory()[1] < 50_000
    finally:
        tracemalloc.stop()

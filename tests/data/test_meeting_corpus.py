"""MRDA's reader and the study, on made-up meetings."""

import re

import pytest
from msgspec.structs import replace

from dialact.errors import DataError
from dialact.input.turn import Context, Hypothesis, Turn
from dialact_training.data.corpora.fetch import fetch
from dialact_training.data.corpora.mrda import MRDA
from dialact_training.data.dataset import Dataset, Example
from dialact_training.studies.meetings import SYSTEMS, Task, write_report

MEETING = """\
1,5,id,A,1+2+we|XXXX+XXXX+{could}|2.5+3+try|3.5+4+it|XXXX+XXXX+{again},s,c1,ann,s,,,,,a note, too
2.8,3.2,id,A,2.8+3.2+<o_k>,b,c2,bob,b,,,,,
5.5,6,id,D,,s,c2,bob,s,,,,,
6,7,id,A,6+7+seven,z,c2,bob,z,,,,,
7.5,8,id,W,XXXX+XXXX+{@reject@}|7.7+8+th-,%--,c2,bob,%--,,,,,
9,10,id,A,9+10+untagged,,c2,bob,,,,,,
"""
TINY = replace(MRDA, counts=dict.fromkeys(MRDA.counts, 3))


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALACT_DATA_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "basic_da_map.txt").write_text("s\tS\nb\tB\nz\tZ\n%--\tD\n")
    (folder / "One.dadb").write_text(MEETING)
    for split in ("train", "val", "test"):
        (folder / f"{split}_split.txt").write_text("One\n")
    return folder


def test_rows_need_words_and_a_class_and_lose_the_aligners_marks(source):
    fetch(TINY, source)
    assert [(" ".join(e.turn.words), e.act, e.turn.context) for e in TINY.load("dev", "words")] == [
        ("we could try it again", "statement", Context()),
        ("ok", "backchannel", Context()),
        ("th-", "disruption", Context()),
    ]


def test_context_holds_nothing_from_after_the_utterance_ends(source):
    fetch(TINY, source)
    assert [example.turn.context for example in TINY.load("test", "context")] == [
        Context(duration=4),
        Context((), ("we", "could", "try"), speaker_changed=True, duration=0.4, pause=-0.4),
        Context((), ("seven",), speaker_changed=False, duration=0.5, pause=0.5),
    ]


def test_the_partial_view_keeps_some_of_the_context(source):
    fetch(TINY, source)
    contexts = [example.turn.context for example in TINY.load("train", "partial")]
    assert contexts[1:] == [Context(speaker_changed=True), Context(duration=0.5)]


@pytest.mark.parametrize("row", ["1,2,id", "1,2,id,A,1+2+hi,new,c1,ann", "a,2,id,A,hi,s,c1,ann"])
def test_a_damaged_copy_is_refused(source, row):
    (source / "One.dadb").write_text(MEETING + row)
    with pytest.raises(DataError, match="not a sound copy of mrda"):
        fetch(TINY, source)


def task(said):
    def examples(count):
        return [
            Example(Turn((Hypothesis((word,), 1.0),)), act, None, str(number))
            for number in range(count)
            for act, word in [*said.items(), ("agree", said["agree"])]
        ]

    return Task(Dataset(examples(12), examples(6)), examples(4))


def test_the_study_reports_every_system_in_every_condition(tmp_path):
    clear, misheard = task({"agree": "yes", "ask": "why"}), task({"agree": "why", "ask": "yes"})
    report = write_report(tmp_path / "study", clear, clear, misheard)
    text = report.read_text(encoding="utf-8")

    def errors(name):
        rows = re.findall(rf"^\| {name} \|.*", text, re.MULTILINE)
        return [re.findall(r"([\d.]+) \(", row) for row in rows]

    assert errors("Chance") == [["33.3"], ["33.3"] * 3]
    for name in SYSTEMS:
        assert errors(name) == [["0.0"], ["0.0", "100.0", "0.0"]]
    assert text.count("| agree | 8 | 0 |\n| ask | 0 | 4 |") == len(SYSTEMS)
    assert (report.parent / "errors.png").is_file()

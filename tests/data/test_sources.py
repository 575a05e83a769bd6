import json
import logging
from pathlib import Path

import pytest

from dialact.errors import DataError
from dialact.rasa_settings import RasaSettings
from dialact_training.data.corpora import load_data, load_sources
from dialact_training.data.readers import read_unlabelled
from dialact_training.recipe import extend_ontology


def rasa(name, *examples, kind="intent"):
    return f"nlu:\n- {kind}: {name}\n  examples: |\n" + "".join(f"    - {e}\n" for e in examples)


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        return [str(tmp_path / name) for name in files]

    return write


def test_a_rasa_project_is_read_as_rasa_reads_it(write, tmp_path, caplog):
    caplog.set_level(logging.INFO, "dialact_training")
    write(
        {
            "data/nlu.yml": rasa("greet", "hi"),
            "data/cafes.yml": "- name: Corner Cafe\n",
            "tests/test_nlu.yml": rasa("held_back", "morning"),
            "split/test_data.yml": rasa("copied", "evening"),
            "config.yml": "language: en\n",
        }
    )
    assert load_data(str(tmp_path), "train").acts == ("greet",)
    assert f"Read {tmp_path / 'data/nlu.yml'}" in caplog.text
    assert "skipping 'data/cafes.yml', 'split/', 'tests/'" in caplog.text


def test_a_folder_of_tables_leaves_out_its_test_data_with_a_note(write, tmp_path, caplog):
    write({"a.csv": "text,act\nhi,a", "b.jsonl": '{"text": "yo", "act": "b"}', "README.txt": "hi"})
    write({"calls_test.csv": "text,act\nbye,c"})
    assert load_data(str(tmp_path), "train").acts == ("a", "b")
    assert "skipping 'README.txt', 'calls_test.csv'" in caplog.text
    assert load_data(str(tmp_path), "test").acts == ("c",)


def test_a_folder_in_a_format_that_is_not_read_is_named(write, tmp_path):
    write({"data/nlu.md": "## intent:greet\n- hi\n", "domain.yml": "intents: []\n"})
    with pytest.raises(DataError, match=r"nlu\.md is in Rasa's old Markdown"):
        load_data(str(tmp_path), "train")


def test_sources_merge_and_one_of_acts_alone_leaves_its_values_unlabelled(write):
    sources = write(
        {
            "acts.csv": "text,intent\na bus to Bath,plain\n",
            "acts.yml": rasa("also_plain", "to Bath"),
            "trips.yml": rasa("trip", "to [Ely](town)", "anywhere"),
            "towns.yml": rasa("town", "Bath", kind="lookup"),
        }
    )
    data = load_sources(sources, "train")
    assert [(e.act, e.items and len(e.items), e.spans and len(e.spans)) for e in data.train] == [
        ("plain", None, None),
        ("also_plain", None, None),
        ("trip", 1, 1),
        ("trip", 1, ()),
    ]
    assert data.ontology == {"town": {"bath": ()}}


def test_chosen_columns_need_to_be_in_one_source(write):
    sources = write(
        {"a.csv": "Frage,act\nhi,a", "b.csv": "text,act\nyo,b", "c.yml": rasa("c", "x")}
    )
    assert load_sources(sources, "train", text_column="frage").acts == ("a", "b", "c")
    with pytest.raises(DataError, match="must name a column frage"):
        load_sources(sources[1:], "train", text_column="frage")
    with pytest.raises(DataError, match="no columns to choose"):
        load_sources(sources[2:], "train", text_column="frage")


def test_unlabelled_turns_are_lines_requests_or_records(tmp_path, caplog):
    lines = [
        "\ufeffplain words",
        json.dumps({"id": 1, "nbest": ["thai", "type"], "confidence": 0.5}),
        json.dumps({"time": "t", "request": {"text": "recorded"}, "result": {"text": "other"}}),
        json.dumps({"text": "answered", "confidence": 0.9, "accepted": True}),
        "",
        '{"text": "cut sh',
    ]
    (tmp_path / "turns.txt").write_text("\r\n".join(lines))
    assert [(t.words, t.confidence) for t in read_unlabelled(tmp_path / "turns.txt")] == [
        (("plain", "words"), None),
        (("thai",), 0.5),
        (("recorded",), None),
        (("answered",), None),
    ]
    assert "turns.txt, line 6" in caplog.text


def test_unlabelled_turns_in_another_encoding_are_refused(tmp_path):
    (tmp_path / "turns.txt").write_text("hello\nthere\n", encoding="utf-16")
    with pytest.raises(DataError, match="save the file as UTF-8"):
        list(read_unlabelled(tmp_path / "turns.txt"))


PIPELINE = """language: en
pipeline:
- name: WhitespaceTokenizer
- name: DIETClassifier
- name: DucklingEntityExtractor
  dimensions: [time, distance, number]
  locale: en_GB
  timezone: Europe/London
- name: SpacyEntityExtractor
  dimensions: [PERSON]
- name: addons.Sentiment
"""


def test_a_projects_pipeline_is_kept_or_named_as_lost(write, tmp_path, caplog):
    nlu = rasa("trip", "to [Ely](address.city)")
    *_, table = write(
        {"bot/data/nlu.yml": nlu, "bot/config.yml": PIPELINE, "a.csv": "text,act\nhi,b"}
    )
    data = load_sources([table, str(tmp_path / "bot")], "train")
    assert data.rasa == RasaSettings(
        ("number", "time"), "en_GB", "Europe/London", ("address.city",)
    )
    lost = [record.getMessage() for record in caplog.records]
    assert len(lost) == 3
    for message, name in zip(
        lost, ("so distance", "Extractor (PERSON)", "addons.Sent"), strict=True
    ):
        assert name in message


def test_a_projects_language_is_kept_and_limits_its_dimensions(write, tmp_path, caplog):
    config = "language: de\npipeline:\n- name: DucklingEntityExtractor\n"
    write({"data/nlu.yml": rasa("greet", "hallo"), "config.yml": config})
    data = load_data(str(tmp_path), "train")
    assert (data.language, data.rasa.dimensions) == ("de", ("email", "number", "phone-number"))
    assert "the others will be lost" in caplog.text


def test_a_pipeline_beside_the_given_data_is_not_passed_over_in_silence(write, caplog):
    nlu, _ = write({"data/nlu.yml": rasa("greet", "hi"), "config.yml": PIPELINE})
    load_data(nlu, "train")
    assert "config.yml is not read" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("St. Louis = []", r"line 7, `St. Louis = \[\]`: .*in quotes"),
        ("New York = []", "line 7.*in quotes"),
        ('Leeds = "lds"', 'line 7, `Leeds = "lds"`: Expected `array`'),
    ],
)
def test_a_slip_in_an_ontology_is_named_with_its_line(write, line, message):
    ontology = f'[town]\nEly = [\n  "a = b",\n]\n# more\nYork = []\n{line}\nBath = []\n'
    (path,) = write({"towns.toml": ontology})
    with pytest.raises(DataError, match=message):
        extend_ontology({}, Path(path))

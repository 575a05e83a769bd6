import json
import zipfile

import pytest

from dialact.errors import DataError
from dialact.slots.kinds import PatternKind
from dialact_training.data.corpora import load_sources
from dialact_training.data.readers import folders, read_labelled


def says(*pieces, **keys):
    keyed = [p if isinstance(p, tuple) else (p,) for p in pieces]
    return {"data": [dict(zip(("text", "alias", "meta"), p, strict=False)) for p in keyed], **keys}


TRIP = [
    says(("A", "x", "@sys.ignore"), " bus to ", ("the Smoke", "to", "@town")),
    says(("two", "seats", "@sys.number"), " on ", ("Friday", "day", "@sys.date")),
    says(("Wendel", "name", "@sys.person"), " has ", ("AB12", "ticket", "@code")),
    says("leaving @town:from", isTemplate=True),
]
TOWNS = [{"value": "London", "synonyms": ["London", "the Smoke"]}, {"value": "Ely"}]
COMMON = {
    "agent.json": {"language": "en"},
    "entities/code.json": {"name": "code", "isRegexp": True, "entries": [{"value": r"[A-Z]+\d+"}]},
    "intents/other.json": {"name": "Other", "fallbackIntent": True, "userSays": [says("moo")]},
    "intents/off.json": {"name": "Off", "priority": -1, "userSays": [says("never")]},
}
NEW = COMMON | {
    "intents/trip.json": {"name": "book trip"},
    "intents/trip_usersays_en.json": TRIP,
    "entities/town.json": {"name": "town"},
    "entities/town_entries_en.json": TOWNS,
}
OLD = COMMON | {
    "intents/trip.json": {"name": "book trip", "userSays": TRIP},
    "entities/town.json": {"name": "town", "entries": TOWNS},
}


@pytest.fixture
def zipped(tmp_path):
    def zipped(files, top=""):
        with zipfile.ZipFile(tmp_path / "agent.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(top + name, json.dumps(content))
        return tmp_path / "agent.zip"

    return zipped


def test_parameters_become_slots_of_their_entities_kinds(zipped, caplog):
    data = read_labelled(zipped(NEW))
    assert [(e.turn.hypotheses[0].text, "|".join(map(str, e.items))) for e in data.train] == [
        ("moo", ""),
        ("A bus to the Smoke", '"book trip"(to=London)'),
        ("two on Friday", '"book trip"(day=friday)|"book trip"(seats=two)'),
        ("Wendel has AB12", '"book trip"(name=wendel)|"book trip"(ticket=ab12)'),
        ("leaving the Smoke", '"book trip"(from=London)'),
    ]
    assert data.acts == ("book trip", "null") and "turned off: 'Off'" in caplog.text
    assert data.ontology["from"] == data.ontology["to"] == {"Ely": (), "London": ("the smoke",)}
    assert data.kinds == {
        "to": "list",
        "from": "list",
        "seats": "number",
        "day": "date",
        "name": "text",
        "ticket": PatternKind(r"[A-Z]+\d+"),
    }


def test_old_and_new_exports_read_alike_zipped_or_not(zipped, tmp_path):
    new = read_labelled(zipped(NEW))
    with zipfile.ZipFile(zipped(OLD, top="bot/")) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert read_labelled(tmp_path / "agent.zip") == read_labelled(tmp_path / "unpacked/bot") == new


def test_an_entity_that_expands_takes_any_words(zipped):
    files = NEW | {"entities/town.json": {"name": "town", "automatedExpansion": True}}
    assert read_labelled(zipped(files)).kinds["to"] == "text"


def test_several_languages_need_a_choice(zipped):
    path = zipped(NEW | {"intents/trip_usersays_pt-br.json": [says("um ônibus")]})
    for language in (None, "de"):
        with pytest.raises(DataError, match=r"in en, pt-br.*--language"):
            read_labelled(path, language=language)
    assert read_labelled(path, language="pt").train[-1].turn.words == ("um", "ônibus")


def test_an_archive_that_is_too_large_or_damaged_is_refused(zipped, monkeypatch):
    path = zipped(NEW)
    monkeypatch.setattr(folders, "MAX_ZIP_BYTES", 100)
    with pytest.raises(DataError, match="unpacks to more than"):
        read_labelled(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match="cannot unpack"):
        read_labelled(path)


def test_a_real_export_is_read_whole(resources):
    folder = resources / "formats/dialogflow/place_finder"
    data = read_labelled(folder)
    files = folder.glob("intents/*_usersays_en.json")
    assert len(data.train) == sum(len(json.loads(file.read_text())) for file in files)
    assert data.kinds == {"number": "number", "query": "list"}


def test_the_exports_language_is_kept_also_beside_other_sources(zipped, tmp_path):
    path = zipped({"intents/a.json": {"name": "a"}, "intents/a_usersays_pt-br.json": [says("oi")]})
    (table := tmp_path / "more.csv").write_text("text,intent\ntchau,b\n")
    data = load_sources([str(table), str(path)], "train")
    assert (data.language, data.region) == ("pt", "BR")


def test_an_intent_or_entity_may_be_named_like_a_languages_file(zipped):
    files = NEW | {
        "intents/list_entries_today.json": {"name": "list_entries_today"},
        "intents/list_entries_today_usersays_en.json": [says(("diary", "book", "@log_entries_de"))],
        "entities/log_entries_de.json": {"name": "log_entries_de"},
        "entities/log_entries_de_entries_en.json": [{"value": "Diary"}],
    }
    data = read_labelled(zipped(files))
    assert "list_entries_today" in data.acts and data.ontology["book"] == {"Diary": ()}


def test_parameters_that_share_a_name_keep_their_own_entities(zipped, caplog):
    files = NEW | {
        "intents/ring_usersays_en.json": [says(("the Smoke", "to", "@sys.person"))] * 2,
        "intents/walk_usersays_en.json": [says(("Ely", "to", "@sys.geo-city"))],
    }
    data = read_labelled(zipped(files))
    assert {
        (i.act, i.slot, i.value) for e in data.train for i in e.items if "to" in (i.slot or "")
    } == {
        ("book trip", "to_town", "London"),
        ("ring", "to", "the smoke"),
        ("walk", "to", "ely"),
    }
    assert (data.kinds["to"], data.kinds["to_town"]) == ("text", "list")
    assert "to" not in data.ontology and "'book trip' is the slot 'to_town'" in caplog.text


def test_a_required_parameter_is_a_slot_though_no_sentence_has_it(zipped, caplog):
    parameters = [
        {"name": "via", "dataType": "@town", "required": True, "value": "$via"},
        {"name": "at", "dataType": "@sys.time", "required": True},
        {"name": "when", "dataType": "@sys.date-period", "required": True},
        {"name": "fare", "dataType": "@sys.any", "defaultValue": "single"},
    ]
    intent = {"name": "book trip", "responses": [{"parameters": parameters}]}
    data = read_labelled(zipped(NEW | {"intents/trip.json": intent}))
    assert [data.kinds.get(each["name"]) for each in parameters] == ["list", "time", "text", None]
    assert data.ontology["via"] == data.ontology["to"]
    assert "@sys.date-period are given as the caller's words" in caplog.text
    assert "your bot must set them in: 'book trip'" in caplog.text


def test_a_fuzzy_entity_matches_what_can_mean_only_one_entry(zipped):
    towns = [{"value": each} for each in ("Upper Bus Wick", "Upper Elm End", "Lower Elm End")]
    files = NEW | {
        "entities/town.json": {"name": "town", "allowFuzzyExtraction": True},
        "entities/town_entries_en.json": towns,
    }
    listed = read_labelled(zipped(files)).ontology["to"]
    meant = {phrase: value for value, phrases in listed.items() for phrase in phrases}
    assert meant["lower end"] == meant["elm end lower"] == "Lower Elm End"
    assert meant["upper wick"] == "Upper Bus Wick"
    assert not {"elm end", "lower", "bus wick"} & meant.keys()  # "bus" is in the sentences

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.acts import Reading, read_semantics, spell
from dialact.errors import DataError
from dialact.slots.kinds import PatternKind
from dialact_training.data.dataset import Span
from dialact_training.data.readers import read_labelled
from dialact_training.learners.mentions.kinds import infer_kinds

NLU = """version: "3.1"
nlu:
- intent: inform
  examples: |
    - something [Cheap](pricerange) # for once
    - in the [center](area:centre)
    - [downtown](area) or the [center](area)
    - [Chinese]{"entity": "food", "value": "Asian"} please
- intent: travel
  examples:
  - text: |
      [Ely]{"entity": "city", "role": "from", "group": "1"} to [York]{"entity":"city","role":"to"}
    metadata: {source: phone}
  - text: 'the [north][{"entity": "area"}, {"entity": "line", "value": 3}]'
- intent: no
  examples: |
    - nope
- synonym: centre
  examples: |
    - Downtown
    - middle
- lookup: city
  examples: |
    - Bath
responses: {}
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("rasa") / "nlu.yml"

    def read(content):
        path.write_text(content, encoding="utf-8")
        return read_labelled(path)

    return read


def intent(*examples, name="a"):
    return f"nlu:\n- intent: {name}\n  examples: |\n" + "".join(f"    {e}\n" for e in examples)


def test_entities_become_items_and_the_markup_leaves_the_text(read):
    assert [(" ".join(e.turn.words), spell(Reading(e.act, e.items))) for e in read(NLU).train] == [
        ("something cheap for once", "inform(pricerange=cheap)"),
        ("in the center", "inform(area=centre)"),
        ("downtown or the center", "inform(area=centre)"),
        ("chinese please", "inform(food=Asian)"),
        ("ely to york", "travel(city.from=ely)|travel(city.to=york)"),
        ("the north", "travel(area=north)|travel(line=3)"),
        ("nope", "no()"),
    ]


def test_the_ontology_holds_what_was_listed(read):
    cities = {"bath": ()}
    assert read(NLU).ontology == {
        "area": {"centre": ("downtown", "middle")},
        "city.from": cities,
        "city.to": cities,
    }


def test_data_without_entities_has_only_acts(read):
    data = read(intent("- hi [noise]", name="faq/hours"))
    assert [(e.act, e.items) for e in data.train] == [("faq/hours", None)]
    assert data.ontology == {}


@given(
    st.sampled_from(["inform", "deny", "bye", "request", "faq/hours", "pay bill"]),
    st.lists(st.text("aB é'\",=|!", min_size=1).filter(str.strip), min_size=1, max_size=3),
)
def test_items_read_back_from_their_spelling(read, name, values):
    (example,) = read(intent("- " + " ".join(f"[{v}](slot)" for v in values), name=name)).train
    assert {item.value for item in example.items} >= {" ".join(v.lower().split()) for v in values}
    assert read_semantics(spell(Reading(name, example.items))).items == example.items


@given(st.lists(st.sampled_from([*'[](){}:-|\n#&*"a ', "\n  ", "examples", '"entity"'])))
def test_any_content_gives_examples_or_a_data_error(read, pieces):
    try:
        examples = read(intent("- a", "- " + "".join(pieces))).train
    except DataError as error:
        assert "nlu.yml, line" in str(error)
    else:
        assert examples[0].turn.words == ("a",)


def test_a_folder_is_read_as_one_set(tmp_path):
    for name, content in {
        "deep/a.yaml": intent("- [middle](area)"),
        "b.yml": "nlu:\n- synonym: centre\n  examples: |\n    - middle\n",
        "stories.yml": "stories: []\n",
        "empty.yml": "# nothing yet\n",
        ".cache/c.yml": intent("- stale"),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    (example,) = read_labelled(tmp_path).train
    assert str(example.items[0]) == "a(area=centre)"


@pytest.mark.parametrize(
    ("typo", "cause"),
    [
        ("no dash", "an example starts with `-`"),
        ("- [thai](food", "an annotation is broken"),
        ("- [thai] (food)", "an annotation is broken"),
        ('- [thai]{"value": "x"}', "missing required field `entity`"),
        ('- [thai]{"entity": "food", "vaule": "x"}', "write 'value'"),
    ],
)
def test_a_typo_costs_only_its_own_example(read, caplog, typo, cause):
    assert [e.turn.words for e in read(intent("- fine", "", typo)).train] == [("fine",)]
    assert "line 6: skipping" in caplog.text and cause in caplog.text


def test_what_is_left_out_is_named(read, caplog):
    unused = "- regex: zip\n  examples: |\n    - \\d+\n- lookup: food\n  examples: |\n    - thai\n"
    assert len(read(intent("- hi", "# - old") + unused).train) == 1
    for note in ("line 5: skipping a comment", "skipping the regex 'zip'", "lookup 'food'"):
        assert note in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (intent("- a", "- b").replace("|", ">"), r"line 3: write `examples: \|`"),
        (intent("- a") + "  intent: b\n", "line 5: `intent` is given twice"),
        ("nlu:\n- intnet: a\n  examples: '- a'\n", "line 2: a block needs"),
        ("nlu:\n\t- intent: a\n", "line 2: this is not valid YAML"),
        ("nlu: " + "[" * 5000, "nested too deeply"),
        ("stories: []", "no Rasa training data"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_mistake_is_refused_with_its_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_positions_are_kept_and_a_second_denial_stays_one(read):
    marked, plain = read(
        intent("- no [Nuts ](food), no [tea](drink:TEA)", "- no", name="deny")
    ).train
    assert marked.turn.hypotheses[0].text == "no Nuts , no tea"
    assert marked.spans == (Span("food", 3, 7, "deny"), Span("drink", 13, 16, "deny", "TEA"))
    assert list(map(str, marked.items)) == ["deny(drink=TEA)", "deny(food=nuts)"]
    assert (plain.spans, list(map(str, plain.items))) == ((), ["deny()"])


def test_escapes_are_read_and_unknown_annotation_keys_are_not(read):
    (example,) = read(intent(r'- \ud83d\ude00 [caf\u00e9]{"entity": "drink", "note": "x"}')).train
    assert example.turn.hypotheses[0].text == "\U0001f600 café"
    assert example.spans == (Span("drink", 2, 6, "a"),)


@pytest.mark.parametrize(
    ("regexes", "pattern", "note"),
    [
        ([r"[a-z]{2}\d+", r"\d{4}"], r"[a-z]{2}\d+|\d{4}", ""),
        ([r"\d{4}"], None, "does not match the example's value 'AB12'"),
        ([r"(?=\w)\w+"], None, "look-ahead"),
    ],
)
def test_a_regex_is_a_pattern_only_if_the_examples_obey_it(read, caplog, regexes, pattern, note):
    examples = intent('- [AB12](code) for [7731]{"entity": "code", "role": "new"}')
    data = read(
        examples + "- regex: code\n  examples: |\n" + "".join(f"    - {r}\n" for r in regexes)
    )
    assert data.kinds == (
        dict.fromkeys(["code", "code.new"], PatternKind(pattern)) if pattern else {}
    )
    assert note in caplog.text


def test_json_gives_what_yaml_gives(read, tmp_path, caplog):
    def entity(start, end, value):
        return {"start": start, "end": end, "value": value, "entity": "city"}

    content = {
        "common_examples": [
            {
                "text": "NYC or Ely",
                "intent": "a",
                "entities": [entity(0, 3, "NYC"), entity(7, 10, "Ely")],
            },
            {"text": "Ely", "intent": "a", "entities": [entity(0, 9, "Ely")]},
        ],
        "entity_synonyms": [{"value": "New York", "synonyms": ["nyc"]}],
        "lookup_tables": [{"name": "city", "elements": ["Bath"]}],
    }
    path = tmp_path / "nlu.json"
    path.write_text(json.dumps({"rasa_nlu_data": content}, indent=1))
    lists = "- synonym: New York\n  examples: '- nyc'\n- lookup: city\n  examples: '- Bath'\n"
    data = read_labelled(path)
    assert data == read(intent("- [NYC](city) or [Ely](city)") + lists)
    assert [span.value for span in data.train[0].spans] == ["New York", None]
    assert "line 22: skipping this example: the span of 'city' from 0 to 9" in caplog.text


def test_rasas_own_demo_is_read_whole(resources):
    path = resources / "formats/rasa/financial-demo.nlu.yml"
    intents = path.read_text().partition("- synonym:")[0]
    data = read_labelled(path)
    assert len(data.train) == intents.count("\n    - ")
    assert data.ontology["credit_card"]["emblem"] == ("embelm", "emblm")


def test_entities_with_dots_in_their_names_do_not_share_values(tmp_path):
    examples = ["[Ely](address.city)", "[York](address.city)", "[10115](address.zip)"]
    listed = "".join(f"    - {example}\n" for example in examples)
    (path := tmp_path / "nlu.yml").write_text(f"nlu:\n- intent: a\n  examples: |\n{listed}")
    data = read_labelled(path)
    assert infer_kinds(data, data.train, "en") == {"address.city": "text", "address.zip": "digits"}

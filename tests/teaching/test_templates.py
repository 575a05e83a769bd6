import hassil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import DataError, Item
from dialact.acts import read_semantics, read_system_act
from dialact.input.tokens import words_of
from dialact.input.turn import Context, Hypothesis, Turn
from dialact.slots.typed import resolve
from dialact_training.data.dataset import Dataset, Example, Span, folds
from dialact_training.teaching.packs import included
from dialact_training.teaching.templates import Template, expand_templates, template_examples

FOODS = Dataset((), ontology={"food": {"thai": (), "italian": ("pizza", "pasta bake")}})


def said(text, act="call", spans=(), prompt=""):
    turn = Turn((Hypothesis(words_of(text), 1.0, text),), None, Context(read_system_act(prompt)))
    items = tuple(Item(s.act, s.slot, text[s.start : s.end].lower()) for s in spans)
    return Example(turn, act, items, text, spans)


def text_of(example):
    return example.turn.hypotheses[0].text


def placed(example):
    return [(s.act, s.slot, text_of(example)[s.start : s.end], s.value) for s in example.spans]


def test_alternatives_options_permutations_and_rules():
    made = expand_templates(
        {"<ask> (a;b) tea[s]": Template("order", count=200)}, Dataset(()), {"ask": "get|[go] buy"}
    )
    assert {text_of(each) for each in made} == {
        f"{ask} {pair} {tea}"
        for ask in ("get", "buy", "go buy")
        for pair in ("a b", "b a")
        for tea in ("tea", "teas")
    }
    assert {(each.act, each.items, each.made_up) for each in made} == {("order", None, True)}


def test_a_second_value_differs_and_each_span_has_its_items_act():
    made = expand_templates({"not {food} {food2}": "deny(food={food},food={food2})"}, FOODS)
    for example in made:
        (first_act, _, first, denied), (second_act, _, second, wanted) = placed(example)
        assert (first_act, second_act, text_of(example)) == (
            "deny",
            "inform",
            f"not {first} {second}",
        )
        assert {denied, wanted} == {"thai", "italian"}
        assert (example.act, example.items) == read_semantics(f"deny(food={denied},food={wanted})")
    assert {words for each in made for *_, words, _ in placed(each)} == {
        "thai",
        "pizza",
        "italian",
        "pasta bake",
    }


def test_a_placeholder_that_the_semantics_lacks_is_no_value():
    for example in expand_templates({"I had {food}, so {food2}": "inform(food={food2})"}, FOODS):
        (span,) = example.spans
        assert span.end == len(text_of(example))
        assert example.items == (Item("inform", "food", span.value),)


def test_an_optional_placeholder_gives_an_item_only_when_it_is_said():
    made = expand_templates({"book [{food}] for {2..4:people}": "book"}, FOODS)
    assert {tuple(item.slot for item in each.items) for each in made} == {
        ("people",),
        ("food", "people"),
    }
    assert {placed(each)[-1] for each in made} == {("book", "people", n, None) for n in "234"}


def test_a_value_that_is_written_out_is_left_to_be_found():
    example, *_ = expand_templates({"pad thai": "inform(food=thai)"}, FOODS)
    assert (example.items, example.spans) == ((Item("inform", "food", "thai"),), None)


def test_values_come_from_labels_types_or_nowhere():
    data = Dataset(
        [said("ring Ann Lee", spans=(Span("name", 5, 12, "call"),))],
        kinds={"name": "text", "day": "date", "place": "text"},
    )
    made = expand_templates({"call {name} {day} at {place}": "call"}, data)
    names, days, places = ({placed(each)[n][2] for each in made} for n in range(3))
    assert names == {"Ann Lee"}
    assert len(days) > 5 and all(resolve(day, "date") for day in days)
    assert len(places) == len(made) and {len(each.split()) for each in places} == {1, 2, 3}


def test_prompts_come_from_the_template_or_the_data():
    data = Dataset([said("hi", prompt="welcomemsg()")], ontology=FOODS.ontology)
    asked = Template("deny(food={food})", system_act=("expl-conf(food={food})", ""), count=40)
    made = expand_templates({"not {food}": asked, "hello": "hello"}, data)
    prompts = {(each.act, each.turn.context.system_act) for each in made}
    assert prompts == {
        ("hello", (Item("welcomemsg"),)),
        ("deny", ()),
        *(("deny", (Item("expl-conf", "food", food),)) for food in ("thai", "italian")),
    }
    for each in made:
        assert all(
            item.value in (None, each.items[0].value) for item in each.turn.context.system_act
        )


def test_held_out_sentences_have_a_wording_that_training_lacks():
    templates = {"(a|b|c|d) {food}": "one"} | {f"{word} (x|y) {{food}}": "two" for word in "pqr"}
    made = expand_templates(templates, FOODS)
    for fitted, held_out in folds(made):
        openers = [{made[n].turn.words[0] for n in part} for part in (fitted, held_out)]
        assert openers[0].isdisjoint(openers[1])
        assert {made[n].act for n in fitted} == {"one", "two"}


def test_public_examples_have_no_value_from_a_training_sentence():
    data = Dataset(
        [said("ring Ann", spans=(Span("name", 5, 8, "call"),))],
        ontology={"name": {"ann": ("annie",)}, **FOODS.ontology},
        kinds={"name": "text"},
    )
    templates = {
        "call {name}": "call",
        "hm": "null",
        "eat {food}": Template("eat", "request(food)"),
    }
    (request,) = template_examples(templates, data)
    assert request["text"].startswith("eat ")
    assert request["context"] == {"system_act": "request(food)"}


@pytest.mark.parametrize(
    ("text", "meaning", "message"),
    [
        ("a (b|c", "x", r"`\(` at character 3 is not closed"),
        ("a b]", "x", "`]` at character 4 closes nothing"),
        ("a {}", "x", "are empty"),
        ("a []", "x", "are empty"),
        ("(a|b;c d)", "x", "meet in one group at character 5"),
        ("a;b|c", "x", "meet in one group at character 4"),
        ("for {1..8}", "x", "needs a slot, as in {1..8:count}"),
        (" ", "x", "no words"),
        ("{fod}", "x", "{fod} has no values.*These have values: food"),
        ("{9..1:n}", "x", "has no values"),
        ("a", "inform(food={food})", "its semantics has {food}, and its words do not"),
        ("{food}", "inform(food=hot {food})", "whole value"),
        ("a", "inform(food", "expected"),
        ("a", "", "act's name"),
        ("a", Template("x", "request"), "expected an act's name"),
        ("a", Template("x", "offer(name={name})"), "{name} has no values"),
        ("<nothing>", "x", "<nothing> is not in `expansion_rules`"),
        ("<loop>", "x", "<loop> uses itself"),
        ("<twice30>", "x", "too long"),
        ("(" * 999 + "a" + ")" * 999, "x", "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_with_its_template(text, meaning, message):
    rules = {"loop": "a [<loop>]", "twice0": "a"}
    rules |= {f"twice{n + 1}": f"<twice{n}> <twice{n}>" for n in range(30)}
    with pytest.raises(DataError, match=f"^template .*{message}"):
        expand_templates({text: meaning}, FOODS, rules)


def test_a_space_can_be_optional_and_groups_can_nest():
    templates = {"{5..5:level}[[ ]%]": Template("dim", count=30), "(a|b);c": "x"}
    made = {text_of(each) for each in expand_templates(templates, Dataset(()))}
    assert made == {"5", "5%", "5 %", "a c", "b c", "c a", "c b"}


def test_too_many_turns_are_refused():
    with pytest.raises(DataError, match="more than 200,000 turns"):
        expand_templates({text: Template("x", count=150_000) for text in "ab"}, FOODS)


def test_a_pack_never_gives_what_it_holds_out(tmp_path):
    pack = tmp_path / "food.toml"
    pack.write_text('held_out = ["Some Thai"]\n[templates]\n"[oh] some {food}" = "eat"')
    made = included([str(pack)], FOODS)
    assert {each.items[0].value for each in made} == {"italian"}


def test_a_pack_file_is_included(tmp_path):
    pack = tmp_path / "food.toml"
    pack.write_text('[templates]\n"<x> {food}" = "eat"\n[expansion_rules]\nx = "some"')
    assert {each.turn.words[0] for each in included([str(pack)], FOODS)} == {"some"}
    with pytest.raises(DataError, match=r"food\.toml: template"):
        included([str(pack)], Dataset(()))
    with pytest.raises(DataError, match="cannot include 'reply'"):
        included(["reply"], FOODS)


TEMPLATES = st.recursive(
    st.sampled_from(["go", "Café", "now", "{food}", "{food2}"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{} {}", "({}|{})", "{} [{}]"]), inner, inner
    ),
    max_leaves=6,
)


@given(TEMPLATES)
def test_hassil_recognises_each_sentence_and_spans_hold_their_values(template):
    phrases = {"thai": "thai", "italian": "italian", "pizza": "italian", "pasta bake": "italian"}
    lists = dict.fromkeys(("food", "food2"), hassil.TextSlotList.from_strings(phrases))
    for example in expand_templates({template: Template("eat", count=4)}, FOODS):
        assert hassil.is_match(text_of(example), hassil.parse_sentence(template), lists)
        for _, _, words, value in placed(example) if example.spans else ():
            assert phrases[words] == value


@given(st.text("ab ()[]{}<>|;:\\.1@", max_size=12), st.sampled_from(["x", "x(a={a})"]))
def test_any_text_gives_examples_or_a_clear_error(text, semantics):
    data = Dataset((), ontology={"a": {"v": ()}})
    try:
        made = expand_templates({text: semantics}, data, {"b": "[a]"})
    except DataError as error:
        assert str(error).startswith("template ")
    else:
        assert all(example.turn.words for example in made)

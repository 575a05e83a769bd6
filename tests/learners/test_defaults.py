import json
import random

import numpy as np
import pytest
from msgspec.structs import replace

from dialact import Classifier
from dialact.artifact import pack
from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.data.readers import read_labelled
from dialact_training.fitting.matrix import fit_matrix
from dialact_training.learners.defaults import default_learner
from dialact_training.learners.distillation import Dropout
from dialact_training.learners.hidden_layer import HiddenLayer
from dialact_training.learners.log_linear import LogLinear
from dialact_training.recipe import Recipe
from dialact_training.train import train

HIRE = {
    "hire": ["hire a bike", "rent two bikes", "can i rent a tandem", "book a bike", "bike hire"],
    "price": ["how much is it", "the price", "price of a day", "how much for two", "what cost"],
    "hours": ["when do you open", "when do you close", "opening hours", "open today", "closed"],
}


@pytest.fixture
def data_of(tmp_path):
    def data_of(lines):
        if isinstance(lines, dict):
            lines = [{"text": text, "act": act} for act, texts in lines.items() for text in texts]
        (path := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return read_labelled(path)

    return data_of


def packed(data, learner=None):
    return pack(train(Recipe(name="test", learner=learner), data).artifact)


def fit(data, learner=None):
    return Classifier.from_bytes(packed(data, learner))


def test_five_examples_a_class_carry_to_new_and_misspelt_sentences(data_of):
    model = fit(data_of(HIRE))
    said = {"renting a bycicle": "hire", "what are your prices": "price", "closing time": "hours"}
    assert {text: model.classify(text).act for text in said} == said
    assert model.classify("how much is a day").accepted
    assert not model.classify("zxq vvf").accepted


def test_a_class_of_one_is_learned_and_a_label_may_be_any_text(data_of):
    label = 'Störung (Rad) | "akut" 🚲'
    model = fit(data_of(HIRE | {label: ["my chain is broken"]}))
    assert model.classify("the chain is broken").act == label


def test_two_examples_are_enough_to_train(data_of):
    model = fit(data_of({"yes": ["yes please"], "no": ["no thanks"]}))
    assert [model.classify(text).act for text in ("yes", "no")] == ["yes", "no"]


def test_examples_that_share_no_word_are_still_accepted_themselves(data_of):
    said = {"a": ["hello there", "hi"], "b": ["goodbye now", "see you"], "c": ["order a pizza"]}
    model = fit(data_of(said))
    assert all(model.classify(text).accepted for texts in said.values() for text in texts)


def test_a_language_without_spaces_is_learned_and_accepted(data_of):
    sentences = {
        "天气": ["今天天气怎么样", "明天会下雨吗", "北京的天气", "周末天气好吗", "外面下雨了吗"],
        "音乐": ["播放一首歌", "我想听音乐", "放点音乐吧", "来一首老歌", "播放流行音乐"],
    }
    model = fit(data_of(sentences))
    results = [model.classify(text) for text in ("上海明天的天气", "请播放音乐")]
    assert [(result.act, result.accepted) for result in results] == [("天气", True), ("音乐", True)]


def test_many_classes_are_told_apart_within_the_limit_on_weights(data_of):
    chance = random.Random(0)
    names = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(150)]
    frames = ("please {}", "i want {}", "{} now")
    data = data_of({name: [frame.format(name) for frame in frames] for name in names})
    scorer = Dropout(inverse_step=0.5, max_weights=5000).fit(data).scorer
    assert 4000 < len(scorer.weights.values) <= 5000 + 150  # each act also has its bias
    scores = (scorer.score(turn_of(Request(f"give me {name}"))) for name in names)
    assert [scorer.acts[each.acts.argmax()] for each in scores] == names


def test_the_same_data_gives_the_same_bytes(data_of):
    assert packed(data_of(HIRE)) == packed(data_of(HIRE))


def test_without_dropout_or_margin_the_fit_is_maximum_likelihood(data_of):
    counts = {"x": (600, 300, 100), "y": (200, 200, 600)}
    lines = [
        {"text": text, "act": act}
        for text, row in counts.items()
        for act, count in zip("abc", row, strict=True)
        for _ in range(count)
    ]
    data = data_of(lines)
    # The margin shrinks with the step, so a large alpha all but removes it.
    learner = Dropout(features=FeatureSettings(("best_words",)), rate=0, inverse_step=25.0)
    scorer = learner.fit(replace(data, dev=data.train)).scorer
    probs = np.array([scorer.score(turn_of(Request(text))).acts for text in counts])
    assert probs == pytest.approx(np.array(list(counts.values())) / 1000, abs=0.01)


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("system_act", "request(food)", "reqmore()"),
        ("previous_text", "is it open", "we open at nine"),
        ("speaker_changed", True, False),
        ("duration", 0.2, 3.0),
    ],
)
def test_context_in_the_data_is_used(data_of, key, one, other):
    lines = [
        {"text": f"yes {word}", "act": act, "context": {key: value}}
        for word in ("please", "sure", "thanks", "ok", "fine", "good")
        for act, value in (("a", one), ("b", other))
    ]
    model = fit(data_of(lines))
    assert [model.classify("yes", context={key: value}).act for value in (one, other)] == ["a", "b"]


def test_plenty_of_recogniser_output_gets_the_sparse_model(data_of):
    line = {"nbest": ["yes", "yet"], "cnet": [[{"word": "yes", "prob": 0.8}]]}
    few = data_of([line | {"act": act} for act in "ab"])
    assert isinstance(default_learner(few), Dropout)
    assert "network_words" in default_learner(few).features.sets
    assert isinstance(default_learner(replace(few, train=[*few.train] * 200)), LogLinear)


def test_plenty_of_conversation_gets_the_network(data_of):
    line = {"text": "right", "context": {"previous_text": "so we agree"}}
    assert isinstance(
        default_learner(data_of([line | {"act": a} for a in "ab" * 200])), HiddenLayer
    )


def test_rasa_entities_give_a_model_of_items_that_knows_the_lookup(tmp_path):
    frames = ("i want [{}](food) food", "[{}](food) please", "find me a [{}](food) place")
    foods = "".join(
        f"    - {frame.format(food)}\n" for frame in frames for food in ("thai", "greek", "irish")
    )
    (path := tmp_path / "nlu.yml").write_text(
        f"nlu:\n- intent: find\n  examples: |\n{foods}"
        "- intent: greet\n  examples: |\n    - hi\n    - hello\n    - hi there\n    - hello you\n"
        "- lookup: food\n  examples: |\n    - korean\n"
    )
    data = read_labelled(path)
    assert fit(data).classify("i want korean food").parses[0].semantics == "find(food=korean)"


def test_a_column_of_identifiers_is_not_taken_for_labels(data_of):
    with pytest.raises(DataError, match="2,001 different labels"):
        default_learner(data_of({str(number): ["hello"] for number in range(2001)}))


def features_of(text, *sets, **settings):
    columns, matrix = fit_matrix([turn_of(Request(text))], FeatureSettings(sets, **settings))
    paths = (columns.vocabulary.path(node)[1:] for node in columns.nodes)
    return dict(zip(paths, matrix.toarray()[0], strict=True))


def test_characters_are_counted_within_words():
    found = features_of("ab b", "characters", scaling="count")
    once = ["a", "_a", "ab", "_b", "_ab", "ab_", "_b_", "_ab_"]
    expected = dict.fromkeys(once, 1) | {"_": 4, "b": 2, "b_": 2}
    assert {"".join(path): count for path, count in found.items()} == expected


def test_stem_pairs_ignore_order_and_endings_but_not_distance():
    assert features_of("cards arrived", "stem_pairs") == features_of("arrive card", "stem_pairs")
    found = features_of("a b c d e f g h", "stem_pairs")
    assert ("a", "g") in found and ("a", "h") not in found


def test_unknown_words_lower_the_confidence(data_of):
    model = fit(data_of(HIRE))
    assert model.classify("price zzzz qqqq xxxx").confidence < model.classify("price").confidence

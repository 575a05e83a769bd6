import random
from functools import cached_property

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from dialact import Classifier
from dialact.artifact import pack
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.data.dataset import Dataset, Example
from dialact_training.learners.distillation import Dropout
from dialact_training.recipe import Recipe
from dialact_training.teaching.teacher import transfer_set
from dialact_training.teaching.teacher.head import fit_head
from dialact_training.teaching.teacher.shipped import WordTables
from dialact_training.teaching.teacher.word_table import WordTable, unit_rows
from dialact_training.train import train

LIBRARY = {
    "borrow": "I want to borrow a book|can I take this novel home|lend me a book please"
    "|I would like to borrow the atlas|may I check out two books",
    "hours": "when do you open|what time do you close|are you open on Monday"
    "|what are the opening hours|how late are you there",
    "fine": "how much is the fine|what do I owe|is there a late fee|I want to pay my fine"
    "|what does a late book cost",
}
EXAMPLES = [
    Example(turn_of(Request(text)), act, None, text)
    for act, texts in LIBRARY.items()
    for text in texts.split("|")
]
WORDS = ["".join(random.Random(seed).choices("abcdefghijklmnop", k=6)) for seed in range(300)]
PLACES = {word: place for place, word in enumerate(WORDS)}


class Stub:
    """A teacher to which the words of `WORDS` mean their place, modulo three, and nothing else."""

    name, size = "stub", 8

    def encode(self, sentences, doing=""):
        vectors = np.full((len(sentences), self.size), 0.01, np.float32)
        for vector, sentence in zip(vectors, sentences, strict=True):
            for word in sentence.split():
                vector[self.topic(word)] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def topic(self, word):
        return PLACES[word] % 3 if word in PLACES else 3 + len(word) % 5

    @cached_property
    def tables(self):
        table = WordTable.of(WORDS[:200], self.encode(WORDS[:200]))
        return WordTables(table, table)

    def word_vectors(self):
        return WORDS[:200], unit_rows(self.tables.general.vectors)


def typed(pairs):
    return [Example(turn_of(Request(text)), act, None, text) for text, act in pairs]


def act_of(fitted, text):
    return fitted.scorer.acts[fitted.scorer.score(turn_of(Request(text))).acts.argmax()]


@pytest.fixture(autouse=True)
def few_variations(monkeypatch):
    monkeypatch.setattr(transfer_set, "_TOKENS_PER_ACT", 2000)


def test_with_a_teacher_unseen_words_count_and_other_topics_are_refused(teacher):
    packed = pack(train(Recipe(name="library", teacher=teacher.name), Dataset(EXAMPLES)).artifact)
    model = Classifier.from_bytes(packed)
    said = {"could I rent a paperback": "borrow", "when do you shut on sunday": "hours"}
    results = {text: model.classify(text, explain=True) for text in said}
    assert {text: result.act for text, result in results.items()} == said
    assert results["when do you shut on sunday"].accepted
    assert not any(result.explain.unknown_words for result in results.values())
    for text in ("what is the capital of peru", "I want a pizza", "tell me a joke"):
        assert not model.classify(text).accepted
    assert model.card.provenance["teacher"] == teacher.name and model.acts == tuple(sorted(LIBRARY))


def test_without_a_teacher_a_request_of_plain_and_unknown_words_is_refused():
    model = Classifier.from_bytes(pack(train(Recipe(name="library"), Dataset(EXAMPLES)).artifact))
    assert not model.classify("what is the capital of peru").accepted
    assert model.classify("are you open on sunday").accepted


def test_a_word_that_only_the_unlabelled_turns_have_is_learned_the_same_every_time():
    examples = typed((word, "abc"[place % 3]) for place, word in enumerate(WORDS[:18]))
    heard = [f"{WORDS[at]} {WORDS[200 + (at + 1) % 3]} {WORDS[at + 3]}" for at in range(18, 108)]
    data = Dataset(examples, unlabelled=[turn_of(Request(t)) for t in heard], teacher=Stub())
    fitted, again = Dropout().fit(data), Dropout().fit(data)
    assert [act_of(fitted, word) for word in WORDS[201:203]] == ["a", "b"]
    assert (fitted.scorer.weights.values == again.scorer.weights.values).all()


def test_a_teacher_that_misleads_is_overruled():
    class Deaf(Stub):
        def encode(self, sentences, doing=""):
            heard = (set(sentence.split()) - {"yes", "no"} for sentence in sentences)
            return super().encode([" ".join(words) for words in heard])

    pairs = [(f"{act} {word}", act) for act, word in zip(["yes", "no"] * 30, WORDS, strict=False)]
    fitted = Dropout().fit(Dataset(typed(pairs), teacher=Deaf()))
    assert [act_of(fitted, f"{act} {WORDS[99]}") for act in ("yes", "no")] == ["yes", "no"]
    assert fitted.details["teacher_share"] < 0.5


def test_a_held_out_turn_gives_its_model_nothing():
    chance = random.Random(0)
    examples = typed((word, chance.choice("ab")) for word in WORDS[200:])
    fitted = Dropout().fit(Dataset(examples, teacher=Stub()))
    held = np.mean(
        ["ab"[s.acts.argmax()] == e.act for s, e in zip(fitted.held_out, examples, strict=True)]
    )
    seen = np.mean([act_of(fitted, e.turn.words[0]) == e.act for e in examples])
    assert held < 0.65 and seen > 0.9


def test_the_teachers_head_is_a_ridge_logistic_regression():
    chance = np.random.default_rng(0)
    labels = np.arange(60) % 3
    vectors = (0.2 * chance.normal(size=(60, 5)) + 0.2 * np.eye(5)[labels]).astype(np.float32)
    expected = LogisticRegression(C=100).fit(vectors, labels).predict_proba(vectors)
    head = fit_head(vectors, np.eye(3, dtype=np.float32)[labels])
    assert head.probabilities(vectors) == pytest.approx(expected, abs=0.03)


def scored(fitted, text):
    return fitted.scorer.score(turn_of(Request(text)))


@pytest.fixture(scope="module")
def library(teacher):
    nulls = typed((text, "null") for text in ("do you sell coffee", "where is the toilet"))
    return Dropout().fit(Dataset(EXAMPLES + nulls, teacher=teacher))


def test_a_few_null_examples_keep_their_label_and_attract_no_unusual_request(library):
    assert act_of(library, "do you sell coffee") == "null"
    unusual = ("do you have a paperback that i could take away", "is the desk staffed at weekends")
    assert [act_of(library, text) for text in unusual] == ["borrow", "hours"]


def test_a_turn_far_from_every_act_is_out_of_scope(library):
    assert scored(library, "how big is the penalty on an overdue novel").out_of_scope < 0
    assert scored(library, "my tomatoes are covered in greenfly").out_of_scope > 0


def test_the_fast_and_the_general_way_to_score_agree(library):
    text = "lend me zzyzx 42 novels"
    general = replace(library.scorer, features=replace(library.scorer.features, weighting="equal"))
    fast, slow = scored(library, text), general.score(turn_of(Request(text)))
    assert slow.acts == pytest.approx(fast.acts, abs=1e-4)
    assert slow.out_of_scope == pytest.approx(fast.out_of_scope, abs=1e-4)


def test_held_out_scores_are_those_that_serving_gives(teacher):
    dev = typed([("may i loan some comics", "borrow"), ("closing time on xyzzy day", "hours")])
    fitted = Dropout().fit(Dataset(EXAMPLES, dev, teacher=teacher))
    for example, held in zip(dev, fitted.held_out, strict=True):
        served = fitted.scorer.score(example.turn)
        assert served.acts == pytest.approx(held.acts, abs=0.03)
        assert served.out_of_scope == pytest.approx(held.out_of_scope, abs=0.3)

import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from dialact import Classifier
from dialact.artifact import pack
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.data.dataset import Dataset, Example
from dialact_training.learners.dropout import Dropout
from dialact_training.learners.dropout.optimiser import imitate
from dialact_training.recipe import Recipe
from dialact_training.teaching.teacher.head import fit_head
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

    def word_vectors(self):
        return WORDS[:200], self.encode(WORDS[:200])


def typed(pairs):
    return [Example(turn_of(Request(text)), act, None, text) for text, act in pairs]


def act_of(fitted, text):
    return fitted.scorer.acts[fitted.scorer.score(turn_of(Request(text))).acts.argmax()]


@pytest.fixture(autouse=True)
def few_lessons(monkeypatch):
    for name, count in {"_LEAST_TOKENS": 4000, "_TOKENS_PER_ACT": 0, "_FOREIGN": 600}.items():
        monkeypatch.setattr(f"dialact_training.teaching.teacher.lessons.{name}", count)


def test_with_a_teacher_unseen_words_count_and_foreign_requests_are_refused(teacher):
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
    assert fit_head(vectors, labels, 3).probabilities(vectors) == pytest.approx(expected, abs=0.03)


def test_imitation_recovers_a_softmax_of_features_and_vectors():
    chance = np.random.default_rng(0)
    features, words = (csr_array(chance.random((4000, 10)) < 0.3, dtype="f4") for _ in range(2))
    vectors = chance.normal(size=(10, 4)).astype(np.float32)

    def probabilities(sparse, dense, bias):
        return softmax(features @ sparse + words @ vectors @ dense + bias, axis=1)

    true = probabilities(*(chance.normal(0, 0.5, shape) for shape in ((10, 3), (4, 3), 3)))
    fitted = imitate(features, words, vectors, true.__getitem__, 3, passes=15)
    assert probabilities(*fitted) == pytest.approx(true, abs=0.02)

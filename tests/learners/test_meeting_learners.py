"""The meeting learners on any corpus, and their mathematics against direct references."""

import math
from collections import Counter
from functools import cache

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import csr_array
from scipy.special import softmax

from dialact import Classifier
from dialact.artifact import Artifact, pack
from dialact.errors import DataError, ModelError
from dialact.features import FeatureSettings
from dialact.input.turn import Hypothesis, Turn
from dialact.scorers import Scores
from dialact_training.data.dataset import Dataset, Example
from dialact_training.learners import AnyLearner, Fitted
from dialact_training.learners.classic.boostexter import BoosTexter, stumps
from dialact_training.learners.classic.combiners import LinearCombination, Perceptron, Voting
from dialact_training.learners.classic.cue_phrases import CuePhrases
from dialact_training.learners.classic.maxent import MaxEnt
from dialact_training.learners.classic.mini_lm import MiniLm
from dialact_training.learners.hidden_layer import HiddenLayer
from dialact_training.recipe import Recipe
from dialact_training.train import train

SINGLE = ["mini_lm", "cue_phrases", "maxent", "boostexter", "neural"]
KINDS = [*SINGLE, "voting", "linear_combination", "mlp"]
THINGS = ["disk", "mike", "model", "paper", "room", "script", "signal", "table", "tape"]
FRAMES = {"question": "where is the {}", "statement": "i like that {}", "thanks": "thanks for a {}"}


def turn(text):
    return Turn((Hypothesis(tuple(text.split()), 1.0),))


def example(text, act):
    return Example(turn(text), act, None, text)


def sentences(things=THINGS):
    return [example(frame.format(thing), act) for act, frame in FRAMES.items() for thing in things]


def quick(kind):
    """A learner with its defaults, but for fewer rounds of boosting."""
    learner = msgspec.convert({"kind": kind}, AnyLearner)
    boosting = BoosTexter(rounds=40)
    if hasattr(learner, "members"):
        members = tuple(boosting if each == BoosTexter() else each for each in learner.members)
        return replace(learner, members=members)
    return boosting if kind == "boostexter" else learner


def build(kind, data):
    return pack(train(Recipe(name="test", learner=quick(kind)), data).artifact)


@cache
def packed(kind):
    return build(kind, Dataset([*sentences(), example("goodbye", "a class of one")]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_reads_new_sentences(kind):
    classifier = Classifier.from_bytes(packed(kind))
    for act, frame in FRAMES.items():
        assert classifier.classify(frame.format("window")).act == act
    for text in ("", "entirely unheard words"):
        assert sum(each.prob for each in classifier.classify(text).ranking) == pytest.approx(1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_data_gives_the_same_bytes(kind):
    assert build(kind, Dataset([*sentences(), example("goodbye", "a class of one")])) == packed(
        kind
    )


@pytest.mark.parametrize("kind", KINDS)
def test_lower_hypotheses_can_outweigh_the_best(kind):
    nbest = [{"text": "i like that tape", "prob": 0.13}]
    nbest += [{"text": f"where is the {thing}", "prob": 0.1} for thing in THINGS]
    assert Classifier.from_bytes(packed(kind)).classify(nbest=nbest).act == "question"


@pytest.mark.parametrize("kind", KINDS)
def test_the_evidence_of_all_acts_gives_the_probabilities(kind):
    scorer = quick(kind).fit(Dataset(sentences())).scorer
    unsure = Turn((Hypothesis(("where", "is", "that"), 0.6), Hypothesis(("i", "like", "a"), 0.4)))
    evidence = [scorer.explain(unsure, act)[0] for act in range(3)]
    sums = np.array([sum(term.value * term.weight for term in each.terms) for each in evidence])
    if kind == "linear_combination":
        sums = scorer.scale * np.log(sums + 1e-6)
    assert softmax(sums) == pytest.approx(scorer.score(unsure).acts, abs=1e-5)


@pytest.mark.parametrize("kind", SINGLE)
def test_dev_scores_are_the_served_scores(kind):
    dev = [*sentences(["lamp"]), example("where is a tape", "thanks"), example("eh", "unseen")]
    fitted = quick(kind).fit(Dataset(sentences(), dev))
    for each, scores in zip(dev, fitted.held_out, strict=True):
        assert fitted.scorer.score(each.turn).acts == pytest.approx(scores.acts, abs=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_held_out_scores_come_from_models_that_did_not_see_the_turn(kind):
    random = np.random.default_rng(0)
    data = Dataset([example(f"word{n}", str(random.integers(2))) for n in range(120)])
    probs = np.array([scores.acts for scores in quick(kind).fit(data).held_out])
    assert (probs.argmax(axis=1) == data.labels(data.train)).mean() < 0.7
    assert probs.max(axis=1).mean() < 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_two_examples_are_enough_to_train(kind):
    data = Dataset([example("yes", "affirm"), example("", "null")])
    assert Classifier.from_bytes(build(kind, data)).acts == ("affirm", "null")


@pytest.mark.parametrize("learner", [BoosTexter, MaxEnt, HiddenLayer])
def test_features_that_no_turn_has_are_named(learner):
    with pytest.raises(DataError, match="no feature of timing"):
        learner(features=FeatureSettings(("timing",))).fit(Dataset(sentences()))


def witten_bell(texts, known, smoothing, text):
    """The log probability of a text, by the textbook recursion."""
    counts = Counter()
    for tokens in (["<s>", *each.split(), "</s>"] for each in texts):
        for end in range(1, len(tokens)):
            for start in range(max(0, end - 2), end + 1):
                counts[tuple(tokens[start:end]), tokens[end]] += 1

    def prob(history, word):
        lower = prob(history[1:], word) if history else 1 / (known + 1)
        after = [count for (before, _), count in counts.items() if before == history]
        spare = smoothing * len(after)
        return (
            (counts.get((history, word), 0) + spare * lower) / (sum(after) + spare)
            if after
            else lower
        )

    tokens = ("<s>", *text.split(), "</s>")
    return sum(math.log(prob(tokens[max(0, n - 2) : n], tokens[n])) for n in range(1, len(tokens)))


@pytest.mark.parametrize("text", ["a b", "b b a c", "a new b", "c", ""])
def test_mini_lm_scores_are_those_of_interpolated_trigram_models(text):
    texts = {"x": ["a b", "a b c", "b a a b", "a b"], "y": ["c", "c b a", ""]}
    data = Dataset([example(each, act) for act in texts for each in texts[act]])
    fitted = MiniLm().fit(data)
    for index, act in enumerate(data.acts):
        prior = math.log((len(texts[act]) + 1) / 9)
        joint = prior + witten_bell(texts[act], 4, fitted.details["smoothing"], text)
        expected = fitted.details["scale"] * joint / math.sqrt(len(text.split()) + 1)
        assert fitted.scorer.explain(turn(text), index)[0].score == pytest.approx(
            expected, rel=1e-2
        )


def test_one_sure_cue_beats_many_weaker_ones():
    weak = [example("we could try", "statement")] * 8 + [example("we could try", "question")] * 3
    scorer = CuePhrases().fit(Dataset([*weak, *[example("oh why so", "question")] * 30])).scorer
    asked = turn("why we could try")
    assert scorer.acts[scorer.score(asked).acts.argmax()] == "question"
    (term,) = scorer.explain(asked, 0)[0].terms
    assert term.feature.endswith(" why")


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_boosting_takes_the_steps_of_plain_adaboost_mh(noise):
    random = np.random.default_rng(1)
    present = random.random((200, 12)) < 0.3
    labels = np.where(
        random.random(200) < noise, 0, present[:, 0] + 1 * present[:, 1:3].any(axis=1)
    )
    targets = np.eye(3)[labels]
    signs, mass = 2 * targets - 1, np.full(targets.shape, 1 / targets.size)
    ours = stumps(csr_array(present.astype(float)), targets)
    for _ in range(300):
        blocks = np.array([~present.T, present.T])
        right, wrong = blocks @ (mass * targets), blocks @ (mass * (1 - targets))
        losses = np.sqrt(right * wrong).sum(axis=(0, 2))
        feature, *scores = next(ours)
        assert losses[feature] == pytest.approx(losses.min(), abs=1e-4)
        smoothing = 10 / targets.size
        expected = np.log((right[:, feature] + smoothing) / (wrong[:, feature] + smoothing)) / 2
        assert np.array(scores) == pytest.approx(expected, abs=1e-6)
        mass *= np.exp(-signs * expected[present[:, feature].astype(int)])
        mass /= mass.sum()


def test_maxent_reads_the_posters_example_as_the_poster_does():
    data = Dataset([example("its at friday at three", "question"), example("yeah", "statement")])
    evidence = MaxEnt().fit(data).scorer.explain(turn("so its at friday at three"), 0)[0]
    assert {term.feature.removeprefix("edges: ") for term in evidence.terms} - {"bias"} == {
        *("length 5", "starts its", "second at", "starts its at"),
        *("ends at three", "penultimate at", "ends three"),
    }


def test_the_network_learns_what_no_single_feature_tells():
    labels = {"a c": "same", "b d": "same", "a d": "mixed", "b c": "mixed"}
    examples = [example(text, act) for text, act in labels.items()]
    learner = HiddenLayer(features=FeatureSettings(("best_words",), order=1))
    fitted = learner.fit(Dataset(examples * 10, examples))
    assert [fitted.scorer.acts[each.acts.argmax()] for each in fitted.held_out] == [
        *labels.values()
    ]


def combine(combiner, labels, *beliefs):
    """A combiner's fit to members whose held-out probabilities of the second act are given."""
    data = Dataset([example(f"word{n}", "ab"[label]) for n, label in enumerate(labels)])
    scorer = CuePhrases().fit(data).scorer
    fitted = [Fitted(scorer, [Scores(np.array([1 - p, p])) for p in each], {}) for each in beliefs]
    combined = combiner(members=(CuePhrases(),) * len(beliefs)).combine(data, fitted)
    return combined.scorer, np.array([each.acts.argmax() for each in combined.held_out])


def test_votes_count_before_probabilities_and_probabilities_break_ties():
    assert combine(Voting, [1, 0], [0.51, 0.49], [0.51, 0.49], [0, 1])[1].tolist() == [1, 0]
    assert combine(Voting, [1, 0], [0.9, 0.6], [0.4, 0.1])[1].tolist() == [1, 0]


def test_the_linear_combination_leans_on_the_member_that_knows():
    labels = np.arange(200) % 2
    guesses = np.random.default_rng(0).random(200)
    scorer, predicted = combine(LinearCombination, labels, guesses, 0.1 + 0.8 * labels)
    assert scorer.shares[1] > 0.95
    assert (predicted == labels).all()


def test_the_perceptron_learns_what_no_weighted_mean_can():
    first, second = np.random.default_rng(0).integers(2, size=(2, 900))
    _, predicted = combine(Perceptron, first ^ second, 0.1 + 0.8 * first, 0.1 + 0.8 * second)
    assert (predicted == first ^ second).all()


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        ("cue_phrases", "link", "sigmoid"),
        ("neural", "outward", np.zeros((2, 2))),
        ("voting", "acts", ("other",)),
        ("voting", "members", {}),
        ("voting", "scale", -1.0),
        ("linear_combination", "shares", np.array([-1.0, 1.0, 1.0])),
        ("mlp", "inward", np.zeros((1, 1))),
        ("mlp", "bias", np.full(3, np.nan)),
    ],
)
def test_a_scorer_whose_fields_disagree_is_refused_on_loading(kind, field, value):
    scorer = quick(kind).fit(Dataset(sentences())).scorer
    setattr(scorer, field, value)
    with pytest.raises(ModelError, match="damaged"):
        Classifier.from_bytes(pack(Artifact(name="test", scorer=scorer)))

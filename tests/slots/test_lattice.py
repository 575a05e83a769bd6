"""Training's span lattice, against finite differences and against the model that is served."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from dialact.slots.spans import SpanModel, SpanWeights
from dialact_training.data.corpora import load_data
from dialact_training.fitting.ftrl import Table
from dialact_training.learners.mentions.encoding import Encoder
from dialact_training.learners.mentions.labelled import label
from dialact_training.learners.mentions.lists import SlotPlan, gather_slots
from dialact_training.learners.mentions.span_lattice import Pace, SpanTables, epoch, log_likelihoods
from dialact_training.learners.mentions.spans import weight_table

TURNS = """text,intent,system_act
fly from [rome](city.from) to [new york](city.to),book,
[two](people) seats to [oslo](city.to) for [ana ruiz](name),book,
it is [lee](name),inform,request(name)
cancel the one to [rome](city.to),cancel,
please hold on,stall,
"""
UNSEEN = """text,intent,system_act
fly [three](people) of us to [new york](city.to),book,
well it is [zora quill](name) thanks,inform,request(name)
cancel the one that leaves early next week from [oslo](city.from) please,cancel,
hold,stall,
so what i would like is to fly from [rome](city.from) with [two](people) of the others to [oslo](city.to) some time soon,book,
"""  # noqa: E501 (a sentence that is too long for a tabulated matrix)
KINDS = {"city.from": "list", "city.to": "list", "name": "text", "people": "number"}
UNSCALED = np.ones(1, np.float32)


class Fixture:
    """Random weights for the features of a few labelled sentences."""

    def __init__(self, folder):
        (folder / "turns.csv").write_text(TURNS)
        (folder / "unseen.csv").write_text(UNSEEN)
        own, unseen = (
            load_data(str(folder / n), "train").train for n in ("turns.csv", "unseen.csv")
        )
        plan = SlotPlan(KINDS, ("number",), "en", {})
        self.slots = gather_slots(plan, own)
        self.own, self.unseen = (
            [label(e, self.slots, plan) for e in part] for part in (own, unseen)
        )
        self.encoder = encoder = Encoder(self.own, [], [], self.slots, None)
        self.sentences = encoder.encode(self.own)
        width, random = len(encoder.sharing), np.random.default_rng(0)
        shapes = (len(encoder.word_features), 10 * width), (len(encoder.span_features), width)
        self.weights = [random.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]
        self.weights[1][self.sentences.of_lengths] -= 0.5

    def model(self):
        return SpanTables(
            *(Table(w.copy(), np.zeros_like(w), np.zeros_like(w)) for w in self.weights)
        )


@pytest.fixture(scope="module")
def lattice(tmp_path_factory):
    return Fixture(tmp_path_factory.mktemp("lattice"))


@pytest.mark.parametrize("row", range(5))
@pytest.mark.parametrize("table", [0, 1], ids=["words", "spans"])
def test_the_gradient_equals_finite_differences(lattice, row, table):
    gold = lattice.sentences.gold.copy()
    gold[:, 3] = 0
    unhidden = lattice.sentences._replace(hiding=0 * lattice.sentences.hiding, gold=gold)
    # With a boundless rate, the optimiser's first running sum is the gradient itself.
    stepped, pace = (
        lattice.model(),
        Pace(rate=1e12, span_rate=1e12, l1=1e12, dropout=0.0, margin=0.0),
    )
    epoch(unhidden, stepped, np.array([row]), pace, 0)
    gradient = stepped[table].pull.ravel()

    def loss(place, change):
        model = lattice.model()
        model[table].weights.ravel()[place] += change
        return -log_likelihoods(unhidden, model, UNSCALED)[row, 0]

    random = np.random.default_rng(row)
    places = [*random.choice(gradient.nonzero()[0], 40), *random.choice(len(gradient), 40)]
    expected = [(loss(place, 0.02) - loss(place, -0.02)) / 0.04 for place in places]
    assert max(map(abs, expected)) > 0.2
    # Training leaves out each word's slopes below 0.01, and a feature may occur in several words.
    assert gradient[places] == pytest.approx(expected, abs=0.03)


def log_partition(scores, size):
    """Over all sets of spans that do not overlap, by the textbook recursion on where one ends."""
    totals = [0.0]
    for end in range(1, size + 1):
        ending = [totals[start] + row for (start, last), row in scores.items() if last == end]
        totals.append(logsumexp([totals[-1], *itertools.chain(*ending)]))
    return totals[-1]


@pytest.mark.parametrize("part", ["own", "unseen"])
def test_serving_gives_the_labels_the_probability_that_training_does(lattice, part):
    encoder, labelled = lattice.encoder, getattr(lattice, part)
    tables = map(weight_table, (encoder.word_features, encoder.span_features), lattice.weights)
    stored = SpanWeights(encoder.roles, encoder.longest, tuple(encoder.known_words), None, *tables)
    served, found = SpanModel(stored, lattice.slots), []
    for each in labelled:
        spans, rows = served.scores(each.sentence, served.bias(each.of_turn))
        scores = dict(zip(map(tuple, spans.edges.T.tolist()), rows, strict=True))
        gold = sum(scores[place][encoder.roles.index(role)] for place, role in each.gold.items())
        found.append(gold - log_partition(scores, len(each.sentence.words)))
    trained = log_likelihoods(encoder.encode(labelled), lattice.model(), UNSCALED)[:, 0]
    assert found == pytest.approx(trained.tolist(), abs=0.02)

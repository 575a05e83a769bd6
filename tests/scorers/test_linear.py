import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array
from scipy.special import softmax

from dialact.features import FeatureSettings, length_factor
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact.scorers.linear import LinearScorer
from dialact.scorers.vectors import Prototypes, WordVectors
from dialact.scorers.weights import WeightTable
from dialact_training.fitting.matrix import apply_matrix, fit_matrix

FEATURES = FeatureSettings(
    ("bounded_words", "characters", "system_slots"), order=2, scaling="count", per_length=True
)
CODES = {"card": [3, -1], "cards": [0, 2], "lost": [-2, 5]}
STEMS = {"card": "card", "cards": "cards", "cardsharp": "cards", "lost": "lost"}

texts = st.lists(st.sampled_from([*STEMS, "my", "a", "car"]), max_size=6).map(" ".join)
requests = st.fixed_dictionaries(
    {"nbest": st.lists(texts | texts.map(lambda text: f"{text} " * 90), min_size=1, max_size=12)},
    optional={"context": st.just({"system_act": "request(card)"})},
)


def turn(request):
    return turn_of(convert(request, Request))


@given(requests, requests, st.integers(0, 99))
def test_probabilities_are_those_of_the_training_matrix(seen, asked, seed):
    random, asked = np.random.default_rng(seed), turn(asked)
    columns, _ = fit_matrix([turn(seen)], FEATURES)
    weights, bias = random.normal(0, 0.1, (4, len(columns.nodes))), random.normal(size=4)
    basis = random.normal(0, 0.1, (2, 4))
    vectors = WordVectors(list(CODES), np.array(list(CODES.values()), np.int8), basis)
    table = columns.table(weights, bias)
    scorer = LinearScorer(("a", "b", "c"), FEATURES, table, vectors=vectors, scoped=True)

    (sums,) = apply_matrix([asked], FEATURES, columns) @ weights.T + bias
    for hypothesis in asked.hypotheses[: FEATURES.depth]:
        for word in filter(STEMS.get, hypothesis.words):
            sums += hypothesis.prob * length_factor(asked.words) * (CODES[STEMS[word]] @ basis)
    for _ in ("worked out", "remembered"):
        scores = scorer.score(asked)
        assert scores.acts == pytest.approx(softmax(sums[:3]), abs=1e-3)
        assert scores.out_of_scope == pytest.approx(sums[3], rel=1e-4, abs=1e-3)
    assert scorer.explain(asked, 1)[0].score == pytest.approx(sums[1], rel=1e-4, abs=1e-3)


def test_word_vectors_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="codes"):
        WordVectors(["one", "two"], np.zeros((1, 2), np.int8), np.zeros((2, 3)))
    with pytest.raises(ValueError, match="basis"):
        WordVectors(["one"], np.zeros((1, 2), np.int8), np.full((2, 3), np.nan))


def test_out_of_scope_follows_the_cosine_to_the_prototype_of_the_act():
    # In full, "card" is (3, 0, 4) and "lost" is (0, 2, 0). An unknown word adds a length of 2.
    prototypes = Prototypes(np.eye(2), np.array([4, 0], np.uint8), 2.0, boundary=0.5, slope=10.0)
    codes = np.array([[3, 0], [0, 2]], np.int8)
    vectors = WordVectors(["card", "lost"], codes, np.eye(2), prototypes)
    columns, _ = fit_matrix([turn({"text": "card"})], FEATURES)
    table = columns.table(np.ones((2, len(columns.nodes))), np.zeros(2))
    scorer = LinearScorer(("a", "b"), FEATURES, table, vectors=vectors)
    for text, cosine in {"card 12": 3 / 5, "lost": 1, "lost card zzz": 3 / 33**0.5, "": 0}.items():
        odds = scorer.score(turn({"text": text})).out_of_scope
        assert odds == pytest.approx(10 * (0.5 - cosine), abs=1e-4)
    with pytest.raises(ValueError, match="remainders"):
        WordVectors(["card"], codes[:1], np.zeros((2, 2)), prototypes)


def test_a_large_sparse_table_sums_right_in_memory_that_follows_its_weights():
    random, shape = np.random.default_rng(0), (30_000, 2_000)
    matrix = random_array(shape, density=0.001, format="lil", rng=random)
    matrix[:5] = random.normal(size=(5, shape[1]))
    matrix = matrix.tocsr()
    tokens, parents = list(map(str, range(shape[0]))), np.zeros(shape[0], int)
    stored = np.diff(matrix.indptr), matrix.indices, matrix.data
    nodes, values = np.array([3, 20_000, 1, 77]), random.random(4)

    tracemalloc.start()
    table = WeightTable(tokens, parents, shape[1], *stored)
    scores = table.scores(nodes, values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6  # a dense copy would take 240 MB
    assert scores == pytest.approx(values @ matrix[nodes] + matrix[[0]].toarray()[0], abs=1e-5)
    assert table.rows(nodes) == pytest.approx(matrix[nodes].toarray(), abs=1e-5)
    assert table.sums(nodes[:0], values[:0]) == pytest.approx(np.zeros(shape[1]))

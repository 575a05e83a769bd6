import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.features import FEATURE_SETS, FeatureSettings, extract
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact.input.turn import best_paths
from dialact_training.fitting.matrix import GrowingVocabulary, fit_matrix

arcs = st.dictionaries(st.sampled_from(["a", "b", "c", ""]), st.integers(1, 9), min_size=1)
networks = st.lists(arcs, min_size=1, max_size=5).map(
    lambda bins: [{word: n / sum(each.values()) for word, n in each.items()} for each in bins]
)


def turn(**request):
    return turn_of(convert(request, Request))


def network_turn(network):
    return turn(cnet=[[{"word": w, "prob": p} for w, p in each.items()] for each in network])


def counts(of, *sets, **settings):
    vocabulary = GrowingVocabulary()
    nodes, values = extract(of, FeatureSettings(sets, scaling="count", **settings), vocabulary)
    return {" ".join(vocabulary.path(n)[1:]): v for n, v in zip(nodes, values, strict=True)}


def paths(network):
    for path in itertools.product(*(each.items() for each in network)):
        yield [word for word, _ in path if word], math.prod(prob for _, prob in path)


@given(networks, st.integers(1, 4))
def test_expected_counts_equal_those_of_every_path(network, order):
    expected = Counter()
    for words, prob in paths(network):
        for start, end in itertools.combinations(range(len(words) + 1), 2):
            if end - start <= order:
                expected[" ".join(words[start:end])] += prob
    found = counts(network_turn(network), "network_words", floor=0, order=order)
    assert {name: value for name, value in found.items() if value > 1e-12} == pytest.approx(
        expected
    )


def test_the_floor_drops_unlikely_ngrams():
    of = network_turn([{"a": 0.9, "b": 0.1}, {"c": 0.8, "": 0.2}])
    assert counts(of, "network_words", floor=0.09) == pytest.approx(
        {"a": 0.9, "b": 0.1, "c": 0.8, "a c": 0.72}
    )


@given(networks)
def test_best_paths_are_the_likeliest(network):
    # Each word is made unique to its bin, so that no two paths merge.
    network = [{w and f"{w}{i}": p for w, p in each.items()} for i, each in enumerate(network)]
    likeliest = sorted((prob for _, prob in paths(network)), reverse=True)[:10]
    found = [each.prob for each in best_paths(network_turn(network).network)]
    assert found == pytest.approx(np.divide(likeliest, sum(likeliest)))


def test_the_papers_features_of_an_nbest_list():
    of = turn(nbest=[{"text": "thai tea", "prob": 3}, {"text": "tea", "prob": 1}])
    assert counts(of, "best_words") == {"thai": 1, "tea": 1, "thai tea": 1}
    assert counts(of, "nbest_words") == pytest.approx({"thai": 0.75, "tea": 1, "thai tea": 0.75})
    assert counts(of, "nbest_words", weighting="equal") == {"thai": 1, "tea": 2, "thai tea": 1}
    assert counts(of, "best_phones", order=1) == {"T": 2, "AY": 1, "IY": 1}
    assert counts(of, "nbest_phones")["AY T IY"] == pytest.approx(0.75)
    assert counts(of, "length") == pytest.approx({"2": 0.75, "1": 0.25})
    assert counts(of, "first_word") == pytest.approx({"thai": 0.75, "tea": 0.25})


def test_the_features_of_a_system_act():
    of = turn(text="any", context={"system_act": "confreq(food=thai,area)"})
    assert set(counts(of, "system_act")) == {
        *("impl-conf", "impl-conf food", "impl-conf food thai"),
        *("request", "request area"),
    }
    assert set(counts(of, "prompted_words")) == {"impl-conf any", "request(area) any"}


@given(st.lists(networks, min_size=1, max_size=3), st.integers(0, 99))
def test_serving_a_sparse_table_gives_the_scores_of_the_training_matrix(networks, seed):
    turns, settings = list(map(network_turn, networks)), FeatureSettings(tuple(FEATURE_SETS))
    columns, matrix = fit_matrix(turns, settings)
    random = np.random.default_rng(seed)
    weights = random.normal(size=(2, matrix.shape[1])) * (random.random(matrix.shape[1]) < 0.2)
    table = columns.table(weights, np.array([1.0, 0.0]))
    served = [table.scores(*extract(each, settings, table.vocabulary)) for each in turns]
    assert np.allclose(served, matrix @ weights.T + [1, 0], atol=1e-4)
    assert len(table.values) == np.count_nonzero(weights) + 1

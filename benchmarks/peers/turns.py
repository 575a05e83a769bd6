"""scikit-learn on full DSTC2 turns, with the papers' features or with those of `restaurant`."""

import math
from collections import defaultdict
from functools import partial

import joblib
import numpy as np
from pydantic import BaseModel
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import SGDClassifier

from benchmarks.load import labelled_requests
from benchmarks.peers import Answer, app_of, best_of
from benchmarks.tasks import cached
from dialact.features.phones import PHONES

ORDER = 3


class Hypothesis(BaseModel):
    text: str
    logprob: float


class Arc(BaseModel):
    word: str
    logprob: float


class Context(BaseModel):
    system_act: str = ""


class FullTurn(BaseModel):
    nbest: list[Hypothesis]
    cnet: list[list[Arc]]
    context: Context = Context()


def add_ngrams(counts, kind, tokens, weight):
    for size in range(1, ORDER + 1):
        for start in range(len(tokens) - size + 1):
            counts[kind + " ".join(tokens[start : start + size])] += weight


def add_network(counts, cnet, order, floor):
    prefixes = []
    for arcs in cnet:
        probs = [(arc.word, math.exp(arc.logprob)) for arc in arcs if arc.word != "!null"]
        empty = 1 - sum(prob for _, prob in probs)
        likely = [(word, prob) for word, prob in probs if prob >= floor]
        following = [(gram, size, reach * empty) for gram, size, reach in prefixes]
        for gram, size, reach in [("CNet", 0, 1.0), *prefixes]:
            for word, prob in likely:
                if reach * prob >= floor:
                    counts[f"{gram} {word}"] += reach * prob
                    following.append((f"{gram} {word}", size + 1, reach * prob))
        prefixes = [each for each in following if each[1] < order and each[2] >= floor]


def hypotheses(turn):
    """(words, posterior) pairs."""
    best = max((hypothesis.logprob for hypothesis in turn.nbest), default=0)
    weights = [math.exp(hypothesis.logprob - best) for hypothesis in turn.nbest]
    total = sum(weights)
    return [
        (hypothesis.text.lower().split(), weight / total)
        for hypothesis, weight in zip(turn.nbest, weights, strict=True)
    ]


def with_system_act(counts, turn):
    for act in turn.context.system_act.split("|"):
        for name in (act, act.partition("=")[0], act.partition("(")[0]):
            counts[f"system {name}"] = 1
    return {name: math.sqrt(count) for name, count in counts.items()}


def all_features(turn):
    """Word and phone 1-3-grams of the 1-best and N-best, network 1-3-grams, and the rest."""
    counts = defaultdict(float)
    for rank, (words, weight) in enumerate(hypotheses(turn)):
        phones = [phone for word in words for phone in PHONES[word]]
        add_ngrams(counts, "WN ", words, weight)
        add_ngrams(counts, "PN ", phones, weight)
        counts[f"length {len(words)}"] += weight
        counts[f"first {words[:1]}"] += weight
        if rank == 0:
            add_ngrams(counts, "W1 ", words, 1)
            add_ngrams(counts, "P1 ", phones, 1)
    add_network(counts, turn.cnet, order=3, floor=1e-3)
    return with_system_act(counts, turn)


def matched_features(turn):
    """Word 1-3-grams of the N-best list, network 1-2-grams, and the system act."""
    counts = defaultdict(float)
    for words, weight in hypotheses(turn):
        add_ngrams(counts, "WN ", words, weight)
    add_network(counts, turn.cnet, order=2, floor=3e-3)
    return with_system_act(counts, turn)


def train(features, path):
    rows, acts = zip(
        *((features(FullTurn(**turn)), act) for turn, act in labelled_requests("train", "full")),
        strict=True,
    )
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    model = SGDClassifier("log_loss", penalty="elasticnet", max_iter=15, tol=None, random_state=0)
    used = model.fit(matrix, acts).coef_.any(axis=0)
    # In Fortran order, or every prediction would copy the weights.
    model.coef_, model.n_features_in_ = np.asfortranarray(model.coef_[:, used]), used.sum()
    joblib.dump((vectorizer.restrict(used), model), path)


def sklearn_app(features=all_features):
    vectorizer, model = joblib.load(cached(f"{features.__name__}.joblib", partial(train, features)))

    async def classify(turn: FullTurn) -> Answer:
        probs = model.predict_proba(vectorizer.transform([features(turn)]))[0]
        return best_of(model.classes_, probs)

    return app_of(classify)


def matched_app():
    return sklearn_app(matched_features)

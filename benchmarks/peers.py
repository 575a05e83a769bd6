"""The services that `benchmarks.service` compares with. Each function makes one app.

They are tuned as a competent user would tune them: async routes, uvloop, httptools, no access
log, and only features that have a weight.
"""

import math
from collections import defaultdict

import fasttext
import joblib
import numpy as np
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import SGDClassifier

from benchmarks.load import labelled_requests
from dialact.features.phones import PHONES
from dialact_training.data.corpora.dstc2 import DSTC2

SKLEARN_MODEL = DSTC2.folder / "peer.joblib"
FASTTEXT_MODEL = DSTC2.folder / "peer.fasttext"
FLOOR = 1e-3  # of an n-gram's probability in the network
ORDER = 3
RANKED = 5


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


class TextTurn(BaseModel):
    text: str


class RankedAct(BaseModel):
    act: str
    prob: float


class Answer(BaseModel):
    act: str
    confidence: float
    ranking: list[RankedAct]


def answer(acts, probs):
    ranking = [RankedAct(act=act, prob=prob) for act, prob in zip(acts, probs, strict=True)]
    return Answer(act=ranking[0].act, confidence=ranking[0].prob, ranking=ranking)


def add_ngrams(counts, kind, tokens, weight):
    for size in range(1, ORDER + 1):
        for start in range(len(tokens) - size + 1):
            counts[kind + " ".join(tokens[start : start + size])] += weight


def add_network(counts, cnet):
    prefixes = []
    for arcs in cnet:
        probs = [(arc.word, math.exp(arc.logprob)) for arc in arcs if arc.word != "!null"]
        empty = 1 - sum(prob for _, prob in probs)
        likely = [(word, prob) for word, prob in probs if prob >= FLOOR]
        following = [(gram, size, reach * empty) for gram, size, reach in prefixes]
        for gram, size, reach in [("CNet", 0, 1.0), *prefixes]:
            for word, prob in likely:
                if reach * prob >= FLOOR:
                    counts[f"{gram} {word}"] += reach * prob
                    following.append((f"{gram} {word}", size + 1, reach * prob))
        prefixes = [each for each in following if each[1] < ORDER and each[2] >= FLOOR]


def features(turn):
    """Word and phone n-grams of the 1-best and N-best, the network's n-grams, and the rest."""
    counts = defaultdict(float)
    best = max((hypothesis.logprob for hypothesis in turn.nbest), default=0)
    weights = [math.exp(hypothesis.logprob - best) for hypothesis in turn.nbest]
    for rank, hypothesis in enumerate(turn.nbest):
        words, weight = hypothesis.text.lower().split(), weights[rank] / sum(weights)
        phones = [phone for word in words for phone in PHONES[word]]
        add_ngrams(counts, "WN ", words, weight)
        add_ngrams(counts, "PN ", phones, weight)
        counts[f"length {len(words)}"] += weight
        counts[f"first {words[:1]}"] += weight
        if rank == 0:
            add_ngrams(counts, "W1 ", words, 1)
            add_ngrams(counts, "P1 ", phones, 1)
    add_network(counts, turn.cnet)
    for act in turn.context.system_act.split("|"):
        for name in (act, act.partition("=")[0], act.partition("(")[0]):
            counts[f"system {name}"] = 1
    return {name: math.sqrt(count) for name, count in counts.items()}


def train_sklearn():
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
    joblib.dump((vectorizer.restrict(used), model), SKLEARN_MODEL)


def train_fasttext():
    lines = FASTTEXT_MODEL.with_suffix(".txt")
    turns = labelled_requests("train", "best")
    lines.write_text("".join(f"__label__{act} {turn['text']}\n" for turn, act in turns))
    model = fasttext.train_supervised(
        str(lines), wordNgrams=2, epoch=25, lr=0.2, bucket=100_000, thread=1, verbose=0
    )
    model.save_model(str(FASTTEXT_MODEL))
    lines.unlink()


def sklearn_app():
    if not SKLEARN_MODEL.exists():
        train_sklearn()
    app, (vectorizer, model) = FastAPI(), joblib.load(SKLEARN_MODEL)

    @app.post("/classify")
    async def classify(turn: FullTurn) -> Answer:
        probs = model.predict_proba(vectorizer.transform([features(turn)]))[0]
        order = np.argsort(-probs)[:RANKED]
        return answer(model.classes_[order].tolist(), probs[order].tolist())

    return app


def fasttext_app():
    if not FASTTEXT_MODEL.exists():
        train_fasttext()
    app, model = FastAPI(), fasttext.load_model(str(FASTTEXT_MODEL))

    @app.post("/classify")
    async def classify(turn: TextTurn) -> Answer:
        (labels,), (probs,) = model.predict([" ".join(turn.text.lower().split())], k=RANKED)
        return answer([label.removeprefix("__label__") for label in labels], probs.tolist())

    return app


def floor_app():
    app = FastAPI()

    @app.post("/classify")
    async def classify(request: Request) -> Response:
        await request.body()
        return Response(b"{}", media_type="application/json")

    return app

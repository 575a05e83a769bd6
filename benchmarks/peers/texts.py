"""Peers for plain sentences: a transformer, fastText, and fastText followed by a CRF."""

import re
from functools import partial
from tempfile import NamedTemporaryFile

import fasttext
import joblib
import numpy as np
import onnxruntime
import pycrfsuite
from huggingface_hub import hf_hub_download
from pydantic import BaseModel
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

from benchmarks.peers import RANKED, Answer, answer, app_of, best_of
from benchmarks.tasks import cached, clinc_examples, snips_sentences, spans_of

ENCODER = "Xenova/all-MiniLM-L6-v2"
WORD = re.compile(r"[\w']+")
DIGIT = re.compile(r"\d")


class TextTurn(BaseModel):
    text: str


class Value(BaseModel):
    slot: str
    value: str


class AnswerWithValues(Answer):
    items: list[Value]


def minilm_app():
    settings = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    settings.padding = None
    tokenizer, options = settings.compile(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one core, as dialact has
    network = hf_hub_download(ENCODER, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(network, options)

    def encode(text):
        ids = np.array([tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = session.run(None, given)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def train(path):
        texts, acts = zip(*clinc_examples(), strict=True)
        joblib.dump(LogisticRegression(C=100).fit([*map(encode, texts)], acts), path)

    model = joblib.load(cached("minilm.joblib", train))

    async def classify(turn: TextTurn) -> Answer:
        scores = np.exp(model.coef_ @ encode(turn.text) + model.intercept_)
        return best_of(model.classes_, scores / scores.sum())

    return app_of(classify)


def train_fasttext(examples, epochs, path):
    with NamedTemporaryFile("w", encoding="utf-8") as lines:
        lines.writelines(f"__label__{act} {plain(text)}\n" for text, act in examples)
        lines.flush()
        model = fasttext.train_supervised(
            lines.name, wordNgrams=2, epoch=epochs, lr=0.5, bucket=100_000, thread=1, verbose=0
        )
    model.save_model(str(path))


def plain(text):
    return " ".join(WORD.findall(text.lower()))


def fasttext_ranker(name, examples, epochs):
    path = cached(f"{name}.fasttext", partial(train_fasttext, examples, epochs))
    model = fasttext.load_model(str(path))

    def rank(text):
        (labels,), (probs,) = model.predict([plain(text)], k=RANKED)
        return [label.removeprefix("__label__") for label in labels], probs.tolist()

    return rank


def fasttext_app():
    rank = fasttext_ranker("clinc150", clinc_examples(), epochs=200)

    async def classify(turn: TextTurn) -> Answer:
        return answer(*rank(turn.text))

    return app_of(classify)


def crf_features(words, act):
    """The words within two places, their pairs, prefixes, suffixes, digit shapes and the act."""
    padded = ["<s>", "<s>", *words, "</s>", "</s>"]
    return [
        [
            *(f"-2={far_left}", f"-1={left}", f"0={word}", f"1={right}", f"2={far_right}"),
            *(f"-1,0={left} {word}", f"0,1={word} {right}", f"act={act}"),
            *(f"prefix={word[:3]}", f"suffix={word[-3:]}"),
            *(() if word.isalpha() else (f"shape={DIGIT.sub('0', word)}",)),
        ]
        for far_left, left, word, right, far_right in zip(
            padded, padded[1:], words, padded[3:], padded[4:], strict=False
        )
    ]


def train_crf(path):
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.05, "c2": 0.05, "max_iterations": 80}, verbose=False
    )
    for words, tags, act in snips_sentences("train"):
        trainer.append(crf_features(words, act), tags)
    trainer.train(str(path))


def crf_app():
    examples = ((" ".join(words), act) for words, _, act in snips_sentences("train"))
    rank, tagger = fasttext_ranker("snips", examples, epochs=25), pycrfsuite.Tagger()
    tagger.open(str(cached("snips.crfsuite", train_crf)))

    async def classify(turn: TextTurn) -> AnswerWithValues:
        words, (acts, probs) = turn.text.lower().split(), rank(turn.text)
        spans = spans_of(words, tagger.tag(crf_features(words, acts[0])))
        items = [Value(slot=slot, value=value) for slot, value in spans]
        return answer(acts, probs, AnswerWithValues, items=items)

    return app_of(classify)

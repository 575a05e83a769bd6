"""Labelling 500 turns that `suggest` picks, beside 500 at random, from five examples an intent.

The rest of the training split is the traffic. DIALACT_TEACHER=none leaves the teacher out.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from dialact import Classifier
from dialact.artifact import pack
from dialact.input.request import Request
from dialact_training.data.readers import read_labelled
from dialact_training.data.readers.labels import Labelled, dataset_of, turn_of_text
from dialact_training.evaluation import answer, measure
from dialact_training.evaluation.report import table
from dialact_training.recipe import Recipe
from dialact_training.teaching.teacher import load_teacher
from dialact_training.traffic import suggest
from dialact_training.train import train

LABELLED = 500
DRAWS = int(sys.argv[1]) if len(sys.argv) > 1 else 3  # of random turns


def read_sets(folder):
    clinc = json.loads((folder / "clinc150/data_full.json").read_bytes())
    lines = [[Labelled(turn_of_text(t), act) for t, act in clinc[s]] for s in ("train", "test")]
    yield "CLINC150", *(dataset_of(each).train for each in lines)
    yield (
        "BANKING77",
        *(read_labelled(folder / f"banking77/{s}.csv").train for s in ("train", "test")),
    )


def text_of(example):
    return example.turn.hypotheses[0].text


def fit(examples):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "train.jsonl"
        path.write_text(
            "".join(json.dumps({"text": text_of(e), "act": e.act}) + "\n" for e in examples)
        )
        return Classifier.from_bytes(pack(train(Recipe(name="bot", data=str(path))).artifact))


def compare(first, traffic, test):
    def accuracy(model):
        return 100 * measure(answer(model, test)).accuracy.value

    model, labelled = fit(first), {text_of(example): example for example in traffic}
    turns = ((Request(text_of(example)), example.turn) for example in traffic)
    picked = [
        labelled[each.request.text] for each in suggest(model, turns, LABELLED, load_teacher())
    ]
    ours = accuracy(fit([*first, *picked]))
    draws = [random.Random(seed).sample(traffic, LABELLED) for seed in range(DRAWS)]
    chance = [accuracy(fit([*first, *drawn])) for drawn in draws]
    each, gain = ", ".join(f"{draw:.1f}" for draw in chance), ours - sum(chance) / DRAWS
    return f"{accuracy(model):.1f}", each, f"{ours:.1f}", f"{gain:+.1f}"


def main():
    folder, rows = Path(os.environ["DIALACT_RESOURCES"]) / "data", []
    for name, whole, test in read_sets(folder):
        first = read_labelled(folder / f"few-shot/{name.lower()}-5.csv").train
        seen = {example.turn.words for example in first}
        rows.append((name, *compare(first, [e for e in whole if e.turn.words not in seen], test)))
    print(table(("Test accuracy", "At first", "500 at random", "500 suggested", "Gain"), rows))


if __name__ == "__main__":
    main()

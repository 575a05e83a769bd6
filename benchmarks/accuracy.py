"""The bundled restaurant model on DSTC2's test turns and out-of-scope queries, through HTTP."""

import json
import os
from pathlib import Path

import httpx
import msgspec
from msgspec.structs import replace

from benchmarks.load import labelled_requests
from dialact import Classifier, Result
from dialact.artifact import locate, unpack
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.evaluation import Outcome, answer, measure
from dialact_training.evaluation.report import table
from tests.running import serving

RESCUES = 6


def post(client, request):
    return msgspec.json.decode(client.post("/classify", json=request).content, type=Result)


def percent(share):
    return f"{100 * getattr(share, 'value', share):.2f}"


def accuracy_row(view, figures):
    items = figures.items
    errors = figures.calibration, items.calibration, items.parse_calibration
    shares = figures.accuracy, items.f1, items.exact, items.exact_with_items
    return view, *map(percent, shares), *(f"{each.error:.3f}" for each in errors)


def fallback_row(view, figures, alone):
    return (
        view,
        *map(percent, (figures.in_scope_accepted, figures.items.exact_accepted)),
        percent(figures.rules_answered),
        f"{percent(alone.accuracy)} to {percent(figures.accuracy)}",
        f"{percent(alone.items.exact)} to {percent(figures.items.exact)}",
    )


def main():
    artifact, version = unpack(locate("restaurant").read_bytes())
    without_rules = Classifier(replace(artifact, grammar={}), version)
    clinc = Path(os.environ["DIALACT_RESOURCES"], "data/clinc150/data_full.json")
    accuracy, fallback, rescues = [], [], []
    with serving() as service, httpx.Client(base_url=service.base_url, trust_env=False) as client:
        for view in DSTC2.views:
            results = [post(client, request) for request, _ in labelled_requests("test", view)]
            examples = DSTC2.load("test", view)
            served, alone = list(map(Outcome, examples, results)), answer(without_rules, examples)
            figures = measure(served)
            accuracy.append(accuracy_row(view, figures))
            fallback.append(fallback_row(view, figures, measure(alone)))
            rescues += [
                (
                    ours.result.text,
                    model.result.parses[0].semantics,
                    ours.result.parses[0].semantics,
                )
                for ours, model in zip(served, alone, strict=True)
                if view == "full" and ours.items_right and not model.items_right
            ]
        queries = json.loads(clinc.read_bytes())["oos_test"]
        accepted = sum(post(client, {"text": text}).accepted for text, _ in queries)

    errors = "Calibration: acts", "items", "parses"
    print(table(("Input", "Act", "Item F1", "Exact set", "with items", *errors), accuracy), "\n")
    changes = "Rules answer", "Act, without and with", "Exact set"
    print(table(("Input", "Accepted", "Exact if accepted", *changes), fallback), "\n")
    print(table(("Heard", "The model", "The rules, rightly"), rescues[:RESCUES]), "\n")
    print(f"Out-of-scope queries accepted: {accepted} of {len(queries)}")


if __name__ == "__main__":
    main()

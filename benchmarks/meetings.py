"""How long each meeting system takes to train on MRDA's words, and to classify a text turn."""

import json
from statistics import mean, median, quantiles
from time import perf_counter

from benchmarks.load import ensure_fetched
from dialact import Classifier
from dialact.artifact import Artifact, pack
from dialact_training.data.corpora.mrda import MRDA
from dialact_training.data.dataset import Dataset
from dialact_training.studies.meetings import SYSTEMS, fit_system, load_task

RUNS = 3
TURNS = 5000
WARM_UP_TURNS = 300


def requests(view):
    """The arguments of `classify` for the first test turns."""
    lines = MRDA.path("test", view).read_bytes().splitlines()[:TURNS]
    return [{key: line.get(key) for key in ("text", "context")} for line in map(json.loads, lines)]


def classifying(classifier, turns):
    runs = []
    for _ in range(RUNS):
        microseconds = []
        for turn in turns:
            start = perf_counter()
            classifier.classify(**turn)
            microseconds.append((perf_counter() - start) * 1e6)
        runs.append((median(microseconds), mean(microseconds), quantiles(microseconds, n=100)[-1]))
    return " | ".join(f"{median(figures):,.0f}" for figures in zip(*runs, strict=True))


def main():
    ensure_fetched(MRDA)
    data, turns = load_task(MRDA, "words").data, requests("words")
    few, fitted = Dataset(data.train[:WARM_UP_TURNS]), {}
    for learner in SYSTEMS.values():  # compiles the loops
        fit_system(learner, few, fitted)

    print("| System | Training, s | Median turn, µs | Mean | 99th percentile |")
    print("|---|--:|--:|--:|--:|")
    for name, learner in SYSTEMS.items():
        start = perf_counter()
        scorer = fit_system(learner, data, fitted)
        seconds = perf_counter() - start
        classifier = Classifier.from_bytes(pack(Artifact(name=name, scorer=scorer)))
        print(f"| {name} | {seconds:.1f} | {classifying(classifier, turns)} |", flush=True)
    bundled = Classifier.load("meeting")
    for view in ("words", "context"):
        print(f"| `meeting`, {view} | | {classifying(bundled, requests(view))} |")
    print("\nTraining runs once. A combiner's time leaves out its members'.")


if __name__ == "__main__":
    main()

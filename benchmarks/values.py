"""Typed values: NLU++ banking resolved from its labelled words, and the cost of finding them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter, process_time

from benchmarks.tasks import booking_lines, cached, train_booking
from dialact import Classifier
from dialact.input.tokens import words_of
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed import TypedFinder, resolve
from dialact_training.evaluation.report import table
from dialact_training.teaching.mishearing.sounds import rare_words

NOW = "2022-03-15T09:00"
TYPES = {"date": "date", "amount_of_money": "money"}
TYPES |= dict.fromkeys(("time", "time_from", "time_to"), "time")
START_UP = """
import time, dialact.input.tokens, dialact.result
start = time.perf_counter()
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed import TypedFinder
TypedFinder(VALUE_TYPES).find(("tomorrow", "at", "seven"))
print(time.perf_counter() - start)
"""


def is_right(kind, found, label):
    if found is None:
        return False
    if kind == "date":
        return found.value.endswith(f"{label['month']:02}-{label['day']:02}")
    if kind == "time":
        return f"{label['hour']:02}:{label['minute']:02}" in (found.value, *found.others)
    return (found.value, found.unit or "ambiguous") == (label["amount"], label["currency"])


def outcomes(data, folds):
    """Each labelled value's type, words and whether it is right. Vague labels are left out."""
    for fold in folds:
        for turn in json.loads((data / f"nlupp-banking/fold{fold}.json").read_bytes()):
            for slot, label in turn.get("slots", {}).items():
                if slot in TYPES and isinstance(label.get("value"), dict):
                    kind, text = TYPES[slot], label["text"]
                    yield kind, text, is_right(kind, resolve(text, kind, NOW), label["value"])


def share(right):
    return f"{sum(right) / len(right):.1%} ({sum(right)} of {len(right)})"


def accuracy_rows(data, name, folds):
    results = list(outcomes(data, folds))
    for kind in ("date", "time", "money"):
        right = [ok for other, _, ok in results if other == kind]
        yield f"{kind}, {name}", share(right)


def coverage_rows(data):
    """Restaurants-8k's labels have no values, so this counts those that are read as a whole."""
    read = {"date": [], "time": []}
    for turn in json.loads((data / "restaurants8k/test.json").read_bytes()):
        for label in turn.get("labels", ()):
            if (kind := label["slot"]) in read:
                span = label["valueSpan"]
                text = turn["userInput"]["text"][span.get("startIndex", 0) : span["endIndex"]]
                read[kind].append(resolve(text, kind, NOW) is not None)
    for kind, right in read.items():
        yield f"{kind}, Restaurants-8k test, read at all", share(right)


def refusal_rows():
    """How many right readings of Restaurants-8k are refused for words that they leave out."""
    classifier = Classifier.load(cached("booking.dialact", train_booking))
    refused = []
    for line in booking_lines("test"):
        result = classifier.classify(line["text"], context=line["context"] | {"now": NOW})
        given = {(item.slot, item.start, item.end) for item in result.items if item.slot}
        if given and given == {(s["slot"], s["start"], s["end"]) for s in line["spans"]}:
            refused.append(result.verdict == "incomplete")
    yield "Right readings of Restaurants-8k test that are `incomplete`", share(refused)


def caller_value_rows():
    """What 200 names in `context.values` add to a turn. Each request has other names."""
    classifier, chance = Classifier.load(cached("booking.dialact", train_booking)), Random(0)
    words, added = [word.title() for word in rare_words()], []
    for _ in range(500):
        names = [" ".join(chance.sample(words, 2)) for _ in range(200)]
        text, times = f"book a table for {names[0]} tomorrow at seven", []
        for context in {}, {}, {"values": {"last_name": names}}:  # the first call warms the caches
            start = process_time()
            classifier.classify(text, context=context)
            times.append(process_time() - start)
        added.append(times[2] - times[1])
    yield "200 values of the caller's own, added to a turn", f"{median(added) * 1e6:,.0f} µs"


def microseconds(types, turns):
    """The mean for a turn, in the median of seven passes. Each has a finder with empty caches."""
    times = []
    for _ in range(7):
        finder, start = TypedFinder(types), perf_counter()
        for words in turns:
            finder.find(words)
        times.append((perf_counter() - start) / len(turns))
    return f"{median(times) * 1e6:,.1f} µs"


def speed_rows(data):
    finder, plain, booked = TypedFinder(VALUE_TYPES), [], []
    for turn in json.loads((data / "restaurants8k/train.json").read_bytes()):
        words = words_of(turn["userInput"].get("text", ""))
        if {"date", "time"} == {label["slot"] for label in turn.get("labels", ())}:
            booked.append(words)
        elif not any(map(finder.word_class, words)):
            plain.append(words)
    yield f"{len(plain):,} turns with no such words", microseconds(VALUE_TYPES, plain)
    for name, types in (("those two types", ("date", "time")), ("every type", VALUE_TYPES)):
        yield (
            f"{len(booked)} with a date and a time, {name}",
            microseconds(types, booked),
        )
    for count in (100, 400):
        numbers = words_of(
            "seven thirty two hundred five oh nine twelve twenty one " * (count // 10)
        )
        yield f"{count} number words", microseconds(VALUE_TYPES, [numbers])
    starts = [float(subprocess.check_output([sys.executable, "-c", START_UP])) for _ in range(5)]
    yield "Importing and building every type", f"{median(starts) * 1e3:.0f} ms"


def main():
    data = Path(os.environ["DIALACT_RESOURCES"]) / "data"
    rows = [
        *accuracy_rows(data, "folds 0-9", range(10)),
        *accuracy_rows(data, "folds 10-19", range(10, 20)),
        *coverage_rows(data),
        *refusal_rows(),
        *caller_value_rows(),
        *speed_rows(data),
    ]
    print(table(("Measure", "Result"), rows))


if __name__ == "__main__":
    main()

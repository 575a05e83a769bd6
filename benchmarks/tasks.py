"""What the timings run on: a model and its test turns. Trained models are kept for the next run."""

import csv
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.load import compact, labelled_requests
from dialact_training.data.corpora.dstc2 import DSTC2

CACHE = DSTC2.folder.with_name("benchmarks")
LEAST_REQUESTS = 10_000
CLINC = "few-shot/clinc150-10.csv"
PHONE_LINE = "../bots/energy"
BOOKING_RECIPE = """
name = "booking"
data = "turns.jsonl"
slots = { people = "number", date = "date", time = "time", first_name = "text", last_name = "text" }
"""


class Labelled(NamedTuple):
    request: dict
    act: str
    values: list[tuple[str, str]] | None = None  # (slot, words), where they are scored


class Task(NamedTuple):
    title: str
    model: Callable[[], Path | str]
    turns: Callable[[], list[Labelled]]
    more: Callable[[], Iterable[dict]] = list  # requests of other splits, which are only timed

    def requests(self):
        """Different requests in a fixed, mixed order: too many for any cache to hold."""
        every = [*(turn.request for turn in self.turns()), *self.more()]
        bodies = list(dict.fromkeys(map(compact, every)))
        assert len(bodies) >= LEAST_REQUESTS, f"{self.title} has only {len(bodies)} requests"
        random.Random(0).shuffle(bodies)
        return bodies


def data(*names):
    return Path(os.environ["DIALACT_RESOURCES"], "data", *names)


def cached(name, make):
    """The file of that name, after `make(path)` has written it once."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        make(draft := path.with_name(f"draft-{name}"))
        draft.replace(path)
    return path


def train(source, path):
    command = [sys.executable, "-m", "dialact", "train", source, "-o", path]
    subprocess.run(command, check=True, stdout=sys.stderr)


def trained(name, source):
    return lambda: cached(f"{name}.dialact", lambda path: train(data(source), path))


def clinc_examples():
    with data(CLINC).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def clinc_turns():
    rows = json.loads(data("clinc150/data_full.json").read_bytes())["test"]
    return [Labelled({"text": text}, act) for text, act in rows]


def more_clinc():
    splits = json.loads(data("clinc150/data_full.json").read_bytes())
    trained_on = {text for text, _ in clinc_examples()}
    return [{"text": t} for t, _ in (*splits["val"], *splits["train"]) if t not in trained_on]


def snips_sentences(split):
    """(words, tags, act) triples."""
    files = (data(f"snips/{split}/{name}") for name in ("seq.in", "seq.out", "label"))
    for words, tags, act in zip(*(f.read_text("utf-8").splitlines() for f in files), strict=True):
        yield words.lower().split(), tags.split(), act.strip()


def spans_of(words, tags):
    spans = []
    for word, tag in zip(words, tags, strict=True):
        if tag[0] == "I" and spans and spans[-1][0] == tag[2:]:
            spans[-1] = (tag[2:], f"{spans[-1][1]} {word}")
        elif tag != "O":
            spans.append((tag[2:], word))
    return spans


def snips_turns():
    return [
        Labelled({"text": " ".join(words)}, act, spans_of(words, tags))
        for words, tags, act in snips_sentences("test")
    ]


def more_snips():
    """Only with its training sentences does the set have enough turns."""
    sentences = (*snips_sentences("valid"), *snips_sentences("train"))
    return [{"text": " ".join(words)} for words, _, _ in sentences]


def booking_lines(name):
    """Restaurants-8k, as lines of a training file."""
    for row in json.loads(data(f"restaurants8k/{name}.json").read_bytes()):
        places = [(label["slot"], label["valueSpan"]) for label in row.get("labels", ())]
        spans = [
            {"slot": slot, "start": place.get("startIndex", 0), "end": place["endIndex"]}
            for slot, place in places
        ]
        asked = row.get("context", {}).get("requestedSlots", ())
        yield {
            "text": row["userInput"]["text"],
            "context": {"system_act": "|".join(f"request({slot})" for slot in asked)},
            "act": "inform" if spans else "other",
            "spans": spans,
        }


def train_booking(path):
    with TemporaryDirectory() as folder:
        lines = map(json.dumps, booking_lines("train-512"))
        Path(folder, "turns.jsonl").write_text("\n".join(lines))
        (recipe := Path(folder, "booking.toml")).write_text(BOOKING_RECIPE)
        train(recipe, path)


def typed_turns():
    return [
        Labelled({"text": line["text"]}, line["act"])
        for line in booking_lines("test")
        if {"people", "date", "time"} & {span["slot"] for span in line["spans"]}
    ]


def phone_turns():
    """Hesitant, corrected and rambling turns, of which most are cut into clauses."""
    rows = map(json.loads, data(PHONE_LINE, "dev.jsonl").read_bytes().splitlines())
    return [Labelled({"text": row["text"]}, row["act"]) for row in rows]


def dstc2_turns():
    return [Labelled(*pair) for pair in labelled_requests("test", "full")]


def more_dstc2():
    return [request for request, _ in labelled_requests("dev", "full")]


INTENTS = Task("CLINC150, 10 examples", trained("clinc150", CLINC), clinc_turns, more_clinc)
SLOTS = Task("SNIPS with slots", trained("snips", "snips/train"), snips_turns, more_snips)
TYPED = Task("Bookings with types", lambda: cached("booking.dialact", train_booking), typed_turns)
PHONE = Task("A phone line", trained("energy", f"{PHONE_LINE}/recipe.toml"), phone_turns)
FULL = Task("DSTC2, full turns", lambda: "restaurant", dstc2_turns, more_dstc2)

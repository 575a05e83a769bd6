"""`dialact train` with default settings on sets with slots. Arguments choose among the sets."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.load import ensure_fetched
from benchmarks.tasks import booking_lines, data, snips_sentences
from dialact import Classifier
from dialact_training.data.corpora import load_data
from dialact_training.evaluation import answer, measure
from dialact_training.evaluation.report import table

HEADER = ("Set", "Act", "Slot F1", "Exact", "Accepted", "Wrong and accepted", "s", "GB", "MB")


def bookings(name, folder):
    (path := folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, booking_lines(name))))
    return path


def first_of_each_intent(count, folder):
    seen, kept = Counter(), []
    for words, tags, act in snips_sentences("train"):
        seen[act] += 1
        if seen[act] <= count:
            kept.append((" ".join(words), " ".join(tags), act))
    (path := folder / "few").mkdir()
    for name, lines in zip(("seq.in", "seq.out", "label"), zip(*kept, strict=True), strict=True):
        (path / name).write_text("\n".join(lines), encoding="utf-8")
    return path


def transcripts(_):
    ensure_fetched()
    return "dstc2:train:prompted", "dstc2:test:live"


SETS = {
    "snips": lambda _: (data("snips/train"), data("snips/test")),
    "snips-70": lambda folder: (first_of_each_intent(70, folder), data("snips/test")),
    "restaurants-8k": lambda folder: (bookings("train", folder), bookings("test", folder)),
    "restaurants-512": lambda folder: (bookings("train-512", folder), bookings("test", folder)),
    "dstc2-transcripts": transcripts,
}


def run(name, folder):
    """DSTC2 has no spans, so its F1 and exact readings are of items."""
    (source, test), model, started = SETS[name](folder), folder / "model.dialact", perf_counter()
    command = [sys.executable, "-m", "dialact", "train", source, "-o", model]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
    seconds = perf_counter() - started
    assert status == 0
    found = measure(answer(Classifier.load(model), load_data(str(test), "test").train))
    values = found.spans or found.items
    shares = found.accuracy, values.f1, values.exact, found.accepted, found.wrong_and_accepted
    sizes = f"{seconds:.0f}", f"{usage.ru_maxrss / 1e6:.1f}", f"{model.stat().st_size / 1e6:.1f}"
    return name, *(f"{100 * getattr(share, 'value', share):.1f}" for share in shares), *sizes


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(table(HEADER, [run(name, Path(scratch)) for name in sys.argv[1:] or SETS]))

"""Each bundled model through each interface, on small and large turns; each command's start."""

import subprocess
import sys
from itertools import islice
from statistics import median
from time import perf_counter, sleep

import httpx
import psutil

from benchmarks.load import body_file, compact, labelled_requests, replay
from dialact import Classifier
from dialact.artifact import bundled_models
from dialact_training.evaluation.report import table
from tests.running import serving

RUNS = 3
TURNS = 2_000
BATCH = 25
COMMAND = [sys.executable, "-m", "dialact"]


def seconds(job, runs=RUNS):
    times = []
    for _ in range(runs):
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    return median(times)


def run(*arguments):
    subprocess.run([*COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)


def joined(turns):
    """Consecutive turns as one."""
    nbest = [
        {"text": " ".join(each["text"] for each in rivals), "logprob": rivals[0]["logprob"]}
        for rivals in zip(*((turn["nbest"] * 10)[:10] for turn in turns), strict=True)
    ]
    return turns[0] | {"nbest": nbest, "cnet": [bin_ for turn in turns for bin_ in turn["cnet"]]}


def inputs():
    for kind, view in {"text": "best", "N-best": "batch", "full": "full"}.items():
        turns = [turn for turn, _ in islice(labelled_requests("test", view), 0, 4 * TURNS, 4)]
        yield kind, turns
    yield "ten times full", [joined(turns[i : i + 10]) for i in range(0, TURNS, 10)]


def microseconds(model, service, turns):
    classify = Classifier.load(model).classify
    python = seconds(lambda: [classify(**turn) for turn in turns])
    batches = [compact({"turns": turns[i : i + BATCH]}) for i in range(0, len(turns), BATCH)]
    with httpx.Client(base_url=service.base_url, trust_env=False) as client:
        batch = seconds(
            lambda: [client.post("/classify/batch", content=b).raise_for_status() for b in batches]
        )
    with body_file(turns) as path:
        http = len(turns) / replay(service.port, path, 8, 3)["rate"]
        command = seconds(lambda: run("classify", "-m", model, "--json", "--input", path))
    command -= seconds(lambda: run("classify", "-m", model, "--json", "yes"))
    return [f"{1e6 * total / len(turns):,.0f}" for total in (python, http, batch, command)]


def stream(lines):
    """Seconds and the most megabytes that `--input` takes on lines of ever new words."""
    with body_file({"text": f"cheap w{number} food"} for number in range(lines)) as path:
        start, most = perf_counter(), 0
        command = [*COMMAND, "classify", "--input", path]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                most = max(most, psutil.Process(process.pid).memory_info().rss)
                sleep(0.1)
    return f"{lines:,}", f"{perf_counter() - start:.1f}", f"{most / 1e6:.0f}"


def main():
    rows, kinds = [], list(inputs())
    for model in bundled_models():
        with serving("--model", model) as service:
            rows += [(model, kind, *microseconds(model, service, turns)) for kind, turns in kinds]
    print(table(("Model", "Turn", "Python, µs", "HTTP", "HTTP batch", "Command line"), rows), "\n")

    commands = [("classify", "cheap thai food"), ("classify", "-m", "meeting", "okay")]
    commands += [("inspect", "restaurant"), ("--help",)]
    starts = [(" ".join(c), f"{seconds(lambda c=c: run(*c), 5):.2f}") for c in commands]
    for command, module in {
        "parse": "dialact.rules.phoenix",
        "reload": "httpx",
        "fetch": "dialact_training.data.corpora.fetch",
        "evaluate": "dialact_training.evaluation, dialact_training.data.corpora",
        "train": "dialact_training.train",
        "study": "dialact_training.studies.meetings",
    }.items():
        imports = [sys.executable, "-c", f"import dialact.cli, {module}"]
        took = seconds(lambda imports=imports: subprocess.run(imports, check=True))
        starts.append((f"{command}, until its work begins", f"{took:.2f}"))
    print(table(("Command", "Seconds"), starts), "\n")
    print(table(("Lines", "Seconds", "MB"), map(stream, (100_000, 1_000_000))))


if __name__ == "__main__":
    main()

"""One worker beside its peers, on over 10,000 different turns; and the service's start."""

import argparse
import json
import shutil
import sys
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.load import body_file, compact, dstc2_bodies, replay, row
from benchmarks.tasks import CACHE, FULL, INTENTS, SLOTS
from dialact.input.tokens import words_of
from tests.running import Service, eventually, free_port, running, serving

RUNS = 3
SECONDS = 2
HEADER = (
    *("Turns", "Service", "A second, 8 connections", "dialact against it"),
    *("Median ms, 1 connection", "p99 ms", "Acts right", "With all values"),
)


@contextmanager
def peer(factory, model):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", f"benchmarks.peers{factory}"]
    options = ["--port", port, "--no-access-log", "--no-proxy-headers", "--log-level", "warning"]
    with running(command + options) as process, Service(port, process) as service:
        eventually(lambda: process.poll() is not None or service.get("/docs"), seconds=1800)
        yield service


@contextmanager
def recording(model):
    with TemporaryDirectory() as folder, serving("--model", model, "--record", folder) as service:
        yield service
        assert not service.total("dropped_records_total"), "the disk did not keep up"


# For each name: its task, what it is called, and what starts it.
RIVALS = [
    ("minilm", INTENTS, "all-MiniLM-L6-v2 and a regression", partial(peer, ".texts:minilm_app")),
    ("fasttext", INTENTS, "fastText", partial(peer, ".texts:fasttext_app")),
    ("floor", INTENTS, "A FastAPI route that only reads the body", partial(peer, ":floor_app")),
    ("record", INTENTS, "dialact with `--record`", recording),
    ("crf", SLOTS, "fastText, then CRFsuite", partial(peer, ".texts:crf_app")),
    ("matched", FULL, "scikit-learn, matched features", partial(peer, ".turns:matched_app")),
    ("sklearn", FULL, "scikit-learn, the papers' features", partial(peer, ".turns:sklearn_app")),
    ("record", FULL, "dialact with `--record`", recording),
]


def accuracy(service, turns):
    """The shares of turns whose act is right, and whose values are right as well."""

    def normalised(values):
        return {(slot, words_of(words)) for slot, words in values}

    acts, wholes = [], []
    with closing(HTTPConnection("127.0.0.1", service.port)) as connection:
        for request, act, values in turns:
            headers = {"content-type": "application/json"}
            connection.request("POST", "/classify", compact(request), headers)
            result = json.load(connection.getresponse())
            if "act" not in result:
                return "", ""
            acts.append(result["act"] == act)
            if values is not None:
                items = [item for item in result["items"] if item["value"]]
                found = [(item["slot"], item.get("text") or item["value"]) for item in items]
                wholes.append(acts[-1] and normalised(found) == normalised(values))
    return f"{mean(acts):.1%}", f"{mean(wholes):.1%}" if wholes else ""


def contest(task, rivals, rounds):
    model, turns = task.model(), task.turns()
    with ExitStack() as stack:
        services = {"dialact": stack.enter_context(serving("--model", model))}
        services |= {title: stack.enter_context(start(model)) for title, start in rivals}
        bodies = stack.enter_context(body_file(task.requests()))
        right = {title: accuracy(service, turns) for title, service in services.items()}
        busy, alone = ({title: [] for title in services} for _ in range(2))
        sent = Counter()

        def run(title, connections, seconds):
            """A run is too short for all the turns, so each goes on where the last one ended."""
            figures = replay(services[title].port, bodies, connections, seconds, skip=sent[title])
            sent[title] += figures["requests"]
            return figures

        for number in range(rounds):  # interleaved, so that a slow spell hits all alike
            for title in services:
                busy[title].append(run(title, 8, SECONDS))
                assert not busy[title][-1]["failed"], f"{title} failed some requests"
                if number < RUNS:
                    alone[title].append(run(title, 1, 1))
        for title, runs in busy.items():
            pairs = zip(busy["dialact"], runs, strict=True)
            ratio = median(ours["rate"] / theirs["rate"] for ours, theirs in pairs)
            waits = (median(each[key] for each in alone[title]) for key in ("median_ms", "p99_ms"))
            row(
                task.title,
                title,
                f"{median(each['rate'] for each in runs):,.0f}",
                "" if title == "dialact" else f"{ratio:.2f}x",
                *(f"{wait:.2f}" for wait in waits),
                *right[title],
            )


def start_up(bodies):
    """Seconds until ready, milliseconds of the first request and of later ones, and megabytes."""
    with Path(bodies).open("rb") as lines:
        body = next(lines)
    launched = perf_counter()
    with serving() as service:
        ready, milliseconds = perf_counter() - launched, []
        for _ in range(20):
            sent = perf_counter()
            service.post("/classify", content=body).raise_for_status()
            milliseconds.append((perf_counter() - sent) * 1e3)
        fresh = service.megabytes()
        replay(service.port, bodies, 8, SECONDS)
        return ready, milliseconds[0], median(milliseconds[1:]), fresh, service.megabytes()


def main():
    known = [*dict.fromkeys(name for name, *_ in RIVALS), "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=known, help=f"any of {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--retrain", action="store_true", help=f"first empty {CACHE}")
    options = parser.parse_args()
    if unknown := {*options.names} - {*known}:
        parser.error(f"there is no {', '.join(unknown)}")
    if options.retrain:
        shutil.rmtree(CACHE, ignore_errors=True)

    row(*HEADER)
    row("---", "---", *["--:"] * (len(HEADER) - 2))
    for task in INTENTS, SLOTS, FULL:
        if rivals := [rest for name, of, *rest in RIVALS if of is task and name in options.names]:
            contest(task, rivals, options.rounds)
    if "start" in options.names:
        with dstc2_bodies("full") as bodies:
            runs = [start_up(bodies) for _ in range(RUNS)]
        ready, first, later, fresh, worked = map(median, zip(*runs, strict=True))
        print("\n| Ready, s | First request, ms | Later ones, ms | MB at start | MB after load |")
        print("|--:|--:|--:|--:|--:|")
        print(f"| {ready:.2f} | {first:.1f} | {later:.1f} | {fresh:.0f} | {worked:.0f} |")


if __name__ == "__main__":
    main()

"""One worker beside two peers and the floor, with wrk replaying DSTC2's test turns."""

import argparse
import sys
from contextlib import ExitStack, contextmanager
from itertools import islice
from statistics import median
from time import perf_counter

from benchmarks.load import compact, dstc2_bodies, labelled_requests, replay
from tests.running import Service, eventually, free_port, running, serving

RUNS = 3
ROUNDS = 11
SECONDS = 2
CHECKED_TURNS = 300
FLOOR = "a route that only reads the body"
PEERS = {"scikit-learn": "sklearn_app", "fastText": "fasttext_app", FLOOR: "floor_app"}
CONTESTS = {"full": ("full", "scikit-learn"), "text": ("best", "fastText")}  # view and peer


@contextmanager
def peer(factory):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", f"benchmarks.peers:{factory}"]
    options = ["--port", port, "--no-access-log", "--no-proxy-headers", "--log-level", "warning"]
    with running(command + options) as process, Service(port, process) as service:
        eventually(lambda: process.poll() is not None or service.get("/docs"), seconds=300)
        yield service


def accuracy(service, view):
    """On a sample of turns: it shows that each service does the job."""
    turns = list(islice(labelled_requests("test", view), 0, 30 * CHECKED_TURNS, 30))
    right = sum(
        service.post("/classify", json=turn).json().get("act") == act for turn, act in turns
    )
    return right / len(turns)


def contest(kind, services, view, rival):
    runs = {(name, connections): [] for name in services for connections in (8, 1)}
    with dstc2_bodies(view) as bodies:
        for _ in range(ROUNDS):  # interleaved, so that a slow spell hits all alike
            for (name, connections), figures in runs.items():
                seconds = SECONDS if connections > 1 else 1
                figures.append(replay(services[name].port, bodies, connections, seconds))
                assert not figures[-1]["failed"], f"{name} failed some requests"

    def typical(name, connections, figure):
        return median(run[figure] for run in runs[name, connections])

    for name, service in services.items():
        rate = typical(name, 8, "rate")
        rounds = zip(runs[name, 8], runs[rival, 8], strict=True)
        ratio = median(ours["rate"] / theirs["rate"] for ours, theirs in rounds)
        right = "" if name == FLOOR else f"{accuracy(service, view):.1%}"
        print(
            f"| {kind} | {name} | {rate:,.0f} | {ratio:.2f}x "
            f"| {typical(name, 1, 'median_ms'):.2f} | {typical(name, 1, 'p99_ms'):.2f} | {right} |",
            flush=True,
        )


def start_up(model, body):
    """Seconds until ready, milliseconds of the first request and of later ones, and megabytes."""
    launched = perf_counter()
    with serving("--model", model) as service:
        ready, milliseconds = perf_counter() - launched, []
        for _ in range(20):
            sent = perf_counter()
            service.post("/classify", content=body).raise_for_status()
            milliseconds.append((perf_counter() - sent) * 1e3)
        return ready, milliseconds[0], median(milliseconds[1:]), service.megabytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="restaurant")
    model = parser.parse_args().model

    body = compact(next(labelled_requests("test", "full"))[0])
    ready, first, later, fresh = map(
        median, zip(*(start_up(model, body) for _ in range(RUNS)), strict=True)
    )
    with ExitStack() as stack:
        services = {name: stack.enter_context(peer(factory)) for name, factory in PEERS.items()}
        services["dialact"] = stack.enter_context(serving("--model", model))
        print(
            "| Turns | Service | A second, 8 connections | Against the peer "
            "| Median ms, 1 connection | p99 ms | Acts right in a sample |"
        )
        print("|---|---|--:|--:|--:|--:|--:|")
        for kind, (view, rival) in CONTESTS.items():
            contest(kind, {name: services[name] for name in ("dialact", rival, FLOOR)}, view, rival)
        worked = services["dialact"].megabytes()
    print("\n| Ready, s | First request, ms | Later ones, ms | MB at start | MB after the load |")
    print("|--:|--:|--:|--:|--:|")
    print(f"| {ready:.2f} | {first:.1f} | {later:.1f} | {fresh:.0f} | {worked:.0f} |")


if __name__ == "__main__":
    main()

"""The service under stress: swaps, ever new words, the costliest requests, and replacement."""

import argparse
import http.client
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.load import (
    body_file,
    compact,
    dstc2_bodies,
    labelled_requests,
    replay,
    row,
    under_load,
)
from dialact.artifact import locate, pack, read_file, unpack
from dialact.files import write_file
from dialact.input import request as limits
from dialact.service.http.answers import (
    QUICK_BODY_BYTES,
    QUICK_LENGTH,
    QUICK_UNICODE_BYTES,
    QUICK_WORDS,
)
from dialact.service.settings import MAX_BATCH_TURNS, MAX_JSON_VALUES, MAX_RECOGNISER_VALUES
from tests.running import free_port, nginx, serving

SWAPS = 200
NEW_WORD_REQUESTS = 1_000_000
VERSIONS = 5


def swaps(model, workers):
    """Of every ten: one file is cut short, one is overwritten in place, and two swaps race."""
    artifact, _ = unpack(read_file(locate(model)))
    files = [pack(replace(artifact, name=f"v{number}")) for number in range(VERSIONS)]
    with TemporaryDirectory() as folder, dstc2_bodies("full") as bodies:
        live = Path(folder, "live.dialact")
        write_file(live, files[-1])
        with (
            serving("--model", live, "--workers", workers) as service,
            ThreadPoolExecutor() as pool,
        ):
            calm = replay(service.port, bodies, 8, 5)
            megabytes, started = [], time.monotonic()
            with under_load(service.port, bodies) as busy:
                for number in range(SWAPS):
                    data, step = files[number % VERSIONS], number % 10
                    if step == 0:
                        live.write_bytes(data[: len(data) // 2])
                        assert service.reload().status_code == 422
                    if step <= 1:
                        live.write_bytes(data)
                    else:
                        write_file(live, data)
                    for swap in [pool.submit(service.reload) for _ in range(1 + (step == 2))]:
                        assert swap.result().json()["new"] == service.classify("")["model"]
                    assert service.classify("")["model"]["name"] == f"v{number % VERSIONS}"
                    megabytes.append(service.megabytes())
    row(
        f"{SWAPS} swaps in {time.monotonic() - started:.0f} s, --workers {workers}",
        f"{busy['failed']} of {busy['requests']:,} requests failed; "
        f"p99 {busy['p99_ms']:.1f} ms, {busy['p99_ms'] / calm['p99_ms']:.1f}x that without swaps; "
        f"at most {max(megabytes[: SWAPS // 4]):.0f} MB in the first quarter, "
        f"{max(megabytes[-SWAPS // 4 :]):.0f} MB in the last",
    )


def new_words(model, workers):
    turn = {"text": "@NEW@ food", "context": {"system_act": "@NEW@(@NEW@=thai)"}}
    with serving("--model", model, "--workers", workers) as service, body_file([turn]) as bodies:
        marks = []
        with under_load(service.port, bodies, connections=32) as figures:
            for count in (NEW_WORD_REQUESTS // 10, NEW_WORD_REQUESTS):
                while service.total("turns_total") < count:
                    time.sleep(1)
                marks.append(f"{service.megabytes():.0f} MB and {len(service.samples())} series")
    row(
        f"{figures['requests']:,} requests with new words",
        f"{figures['failed']} failed; {marks[0]} after a tenth, {marks[1]} at the end",
    )


def costly_requests():
    """(name, URL, body): each is at, or just within, one of the limits."""

    def novel(characters, salt=0):
        return " ".join(f"{salt:x}q{number:x}" for number in range(characters // 3))[:characters]

    longest = limits.MAX_TEXT_CHARACTERS
    known = ("not cheap thai food in the north " * longest)[:longest]
    nbest = [novel(longest, n) for n in range(limits.MAX_NBEST_CHARACTERS // longest)]
    words = known.split()[: limits.MAX_ARCS // limits.MAX_BINS]
    cnet = [[{"word": word, "prob": 0.19} for word in words]] * limits.MAX_BINS
    real = [turn for turn, _ in islice(labelled_requests("test", "full"), 400)]
    arcs = [[{"word": "a b c d e f g h " * 6, "prob": 0.01}]] * (QUICK_WORDS // 48)
    values = " thai north" * (QUICK_LENGTH // 2 - 1)
    rivals = [f"w{rank}{values}" for rank in range(QUICK_WORDS // QUICK_LENGTH)]
    return [
        ("longest text", "/classify?explain=true", {"text": known}),
        ("longest N-best, of new words", "/classify?explain=true", {"nbest": nbest}),
        ("largest network", "/classify?explain=true", {"cnet": cnet}),
        ("most lists", "/classify", {"cnet": [[]] * (MAX_JSON_VALUES // 2 - 1)}),
        ("most keys", "/classify?asr=vosk", dict.fromkeys(range(MAX_RECOGNISER_VALUES), 0)),
        ("short turn of new words", "/classify", {"text": novel(QUICK_BODY_BYTES - 20)}),
        ("400 values", "/classify", {"text": "thai north " * 200}),
        ("most values on the event loop", "/classify", {"nbest": rivals}),
        ("longest run of marks", "/classify", {"text": "\u0f73" * longest}),
        ("short turn of long arcs", "/classify", {"cnet": arcs}),
        (
            "short turn that Unicode expands",
            "/classify",
            {"text": "\ufdfa" * (QUICK_UNICODE_BYTES // 3)},
        ),
        ("batch of 400 real turns", "/classify/batch", {"turns": real}),
        ("longest batch", "/classify/batch", {"turns": [{"text": known[:1000]}] * MAX_BATCH_TURNS}),
        (
            "batch that Unicode expands",
            "/classify/batch",
            {"turns": [{"text": "\ufdfa" * 1000}] * 999},
        ),
    ]


def longest_wait(port, done):
    """Of a caller who sends short turns one after another, in milliseconds."""
    longest = 0
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        while not done():
            sent = time.perf_counter()
            connection.request("POST", "/classify", b'{"text": "cheap thai food"}')
            connection.getresponse().read()
            longest = max(longest, time.perf_counter() - sent)
            time.sleep(0.001)
    return longest * 1e3


def hold_up(model, workers):
    """Always on one worker, so that the other caller has nowhere else to go."""
    with serving("--model", model) as service, ThreadPoolExecutor(1) as pool:
        for name, url, request in costly_requests():
            costly = pool.submit(service.post, url, content=compact(request))
            wait, response = longest_wait(service.port, costly.done), costly.result()
            row(
                f"Hold-up: {name}",
                f"others waited at most {wait:.0f} ms; it got {response.status_code} "
                f"after {response.elapsed.total_seconds():.2f} s",
            )


def replacement(model, workers):
    ports = [free_port(), free_port()]
    with ExitStack() as stack:
        replicas = [stack.enter_context(serving("--model", model, port=port)) for port in ports]
        proxy, bodies = (
            stack.enter_context(nginx(*ports)),
            stack.enter_context(dstc2_bodies("full")),
        )
        with under_load(proxy.port, bodies) as figures:
            for replica in replicas:
                replica.process.terminate()
                replica.process.wait()
                stack.enter_context(serving("--model", model, port=replica.port))
                time.sleep(1)
    row(
        "Two replicas behind nginx, replaced in turn",
        f"{figures['failed']} of {figures['requests']:,} requests failed",
    )


def main():
    trials = {trial.__name__: trial for trial in (swaps, hold_up, replacement, new_words)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="restaurant")
    parser.add_argument("--workers", type=int, default=2, help="for the swaps and the new words")
    parser.add_argument("--only", choices=trials)
    options = parser.parse_args()
    print("| Trial | Outcome |\n|---|---|")
    for name in [options.only] if options.only else trials:
        trials[name](options.model, options.workers)


if __name__ == "__main__":
    main()

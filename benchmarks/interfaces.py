"""Each kind of model through each interface, on small and large turns; each command's start."""

import argparse
import subprocess
import sys
from itertools import cycle, islice
from statistics import median
from time import perf_counter, sleep
from urllib.parse import urlencode

import httpx
import psutil

from benchmarks.load import body_file, compact, labelled_requests, replay
from benchmarks.tasks import INTENTS, PHONE, SLOTS, TYPED
from dialact import Classifier
from dialact.artifact import bundled_models
from dialact_training.evaluation.report import table
from tests.running import serving

RUNS = 3
TURNS = 2_000
BATCH = 25
TASKS = {"intents": INTENTS, "slots": SLOTS, "typed": TYPED, "phone": PHONE}
COMMAND = [sys.executable, "-m", "dialact"]
# A callback has about as many fields as this, whatever the caller said.
TWILIO = {
    **{
        f"{end}{key}": "GB"
        for end in ("Called", "Caller", "From", "To")
        for key in ("", "City", "Country", "State", "Zip")
    },
    **{"AccountSid": "AC" + "0" * 32, "CallSid": "CA" + "0" * 32, "ApiVersion": "2010-04-01"},
    **{
        "CallStatus": "in-progress",
        "Direction": "inbound",
        "Language": "en-GB",
        "Confidence": "0.9",
    },
}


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


def text_inputs(task):
    texts = [turn.request["text"] for turn in task.turns()]
    texts = list(islice(cycle(texts[:: max(len(texts) // TURNS, 1)]), TURNS))
    yield "text", [{"text": text} for text in texts]
    yield "ten sentences", [{"text": " ".join(texts[i : i + 10])} for i in range(0, TURNS, 10)]


def other_callers(service, turns):
    """Microseconds through Rasa's endpoint and as Twilio's form, which carry text alone."""
    if "text" not in turns[0]:
        return "", ""
    forms = [urlencode(TWILIO | {"SpeechResult": turn["text"]}).encode() for turn in turns]
    cells = []
    for url, bodies in ("/model/parse", turns), ("/classify?asr=twilio", forms):
        with body_file(bodies) as path:
            figures = replay(service.port, path, 8, 2, url)
        assert not figures["failed"], url
        cells.append(f"{1e6 / figures['rate']:,.0f}")
    return cells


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


def models(names):
    """(title, model, inputs) triples."""
    for name in bundled_models():
        if name in names:
            yield name, name, inputs()
    for name, task in TASKS.items():
        if name in names:
            yield task.title, task.model(), text_inputs(task)


def main():
    known = [*bundled_models(), *TASKS, "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=known, help=f"any of {', '.join(known)}")
    names, rows = parser.parse_args().names, []
    for title, model, kinds in models(names):
        with serving("--model", model) as service:
            for kind, turns in kinds:
                cells = *microseconds(model, service, turns), *other_callers(service, turns)
                rows.append((title, kind, *cells))
    ways = ("Python, µs", "HTTP", "HTTP batch", "Command line", "As Rasa", "As Twilio")
    print(table(("Model", "Turn", *ways), rows), "\n")
    if "commands" in names:
        time_commands()


def time_commands():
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

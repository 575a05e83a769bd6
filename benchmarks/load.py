"""Load from wrk, and the DSTC2 turns that it replays."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.data.corpora.fetch import fetch

KEYS = ("text", "nbest", "cnet", "context")


def ensure_fetched(corpus=DSTC2):
    if not corpus.ontology_path.is_file():
        resources = os.environ.get("DIALACT_RESOURCES")
        fetch(corpus, Path(resources, "data", corpus.name) if resources else None)


def labelled_requests(split, view):
    """(request, act) pairs."""
    ensure_fetched()
    with DSTC2.path(split, view).open() as lines:
        for row in map(json.loads, lines):
            yield {key: row[key] for key in KEYS if key in row}, row["act"]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compact(request):
    if isinstance(request, bytes):
        return request
    return json.dumps(request, separators=(",", ":"), ensure_ascii=False).encode()


@contextmanager
def body_file(requests):
    with NamedTemporaryFile() as file:
        file.writelines(compact(request) + b"\n" for request in requests)
        file.flush()
        yield file.name


def dstc2_bodies(view):
    return body_file(request for request, _ in labelled_requests("test", view))


def _wrk(port, bodies, connections, seconds, path="/classify", skip=0):
    script = Path(__file__).with_name("replay.lua")
    options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s", f"-s{script}"]
    return ["wrk", *options, f"http://127.0.0.1:{port}{path}", "--", bodies, str(skip)]


def _figures(output):
    return json.loads(output.splitlines()[-1])


def replay(port, bodies, connections, seconds, path="/classify", skip=0):
    """`requests`, `rate`, `failed`, `median_ms` and `p99_ms` of one run, from line `skip` on."""
    return _figures(subprocess.check_output(_wrk(port, bodies, connections, seconds, path, skip)))


@contextmanager
def under_load(port, bodies, connections=8):
    """Replays while the block runs. The dict that it gives has the figures afterwards."""
    figures = {}
    with subprocess.Popen(_wrk(port, bodies, connections, 3600), stdout=subprocess.PIPE) as wrk:
        try:
            time.sleep(1)  # for wrk to read the file and connect
            yield figures
        finally:
            wrk.send_signal(signal.SIGINT)
        figures |= _figures(wrk.stdout.read())

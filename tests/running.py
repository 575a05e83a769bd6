"""Real processes on loopback: the service, and nginx in front of it. Benchmarks use these too."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

DEPLOY = Path(__file__).parents[1] / "deploy"
TOKEN = "a-token-for-tests"


def eventually(condition, seconds=60):
    """The first true value of `condition()`. A refused connection counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except httpx.TransportError:
            pass
        time.sleep(0.02)
    raise TimeoutError(f"still not so after {seconds} s")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**variables):
    """This process's variables, without the developer's own settings for dialact."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DIALACT_") or name == "DIALACT_TEACHER"  # the tests set that one
    } | variables


def dialact(*arguments, **variables):
    command = [sys.executable, "-m", "dialact", *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**variables), capture_output=True, text=True, timeout=120
    )


@contextmanager
def running(command, **options):
    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Service(httpx.Client):
    """A client that makes a new connection for each request, and so reaches every worker."""

    def __init__(self, port, process, log=None, host="127.0.0.1"):
        super().__init__(
            base_url=f"http://{host}:{port}",
            limits=httpx.Limits(max_keepalive_connections=0),
            timeout=120,
            trust_env=False,
            verify=False,  # there is no TLS, and loading certificates is slow
        )
        self.port, self.process, self.log = port, process, log

    def classify(self, text):
        return self.post("/classify", json={"text": text}).raise_for_status().json()

    def reload(self, **body):
        return self.post("/reload", json=body or None, headers={"authorization": f"Bearer {TOKEN}"})

    def samples(self):
        families = text_string_to_metric_families(self.get("/metrics").text)
        return [sample for family in families for sample in family.samples]

    def total(self, name, /, **labels):
        return sum(
            sample.value
            for sample in self.samples()
            if sample.name == f"dialact_{name}" and labels.items() <= sample.labels.items()
        )

    def events(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def megabytes(self):
        """The resident memory of its largest process."""
        processes = [psutil.Process(self.process.pid), *self.workers()]
        return max(process.memory_info().rss for process in processes) / 1e6


@contextmanager
def serving(*options, port=None, host="127.0.0.1", **variables):
    port = port or free_port()
    command = [sys.executable, "-m", "dialact", "serve", "--host", host, "--port", port, *options]
    env = environment(**{"DIALACT_ADMIN_TOKEN": TOKEN} | variables)
    with (
        TemporaryDirectory() as folder,
        (log := Path(folder, "log")).open("w") as output,
        running(command, env=env, stdout=output, stderr=output) as process,
        Service(port, process, log, host) as service,
    ):
        eventually(lambda: process.poll() is not None or service.get("/readyz").is_success)
        assert process.poll() is None, log.read_text()
        yield service


@contextmanager
def nginx(first, second):
    """The shipped configuration, with only its ports changed."""
    port, site = free_port(), (DEPLOY / "nginx.conf").read_text()
    for shipped, own in {8001: first, 8002: second, 8080: port}.items():
        site = site.replace(f"127.0.0.1:{shipped}", f"127.0.0.1:{own}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    with TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}"
            f"http {{ access_log off; {folders}\n{site} }}"
        )
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
        with running(command) as process, Service(port, process) as proxy:
            eventually(lambda: proxy.get("/metrics"))
            yield proxy

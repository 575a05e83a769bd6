"""Staying up, and the shipped configuration against real nginx and Prometheus."""

import json
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import httpx
import pytest

from dialact.service.settings import MAX_BODY_BYTES, MAX_HELD_BYTES
from keyword_model import write_keyword_model
from running import DEPLOY, Service, eventually, free_port, nginx, running, serving


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("production") / "keywords.dialact"
    return write_keyword_model(path, {"yes": "affirm", "no": "negate"})


@pytest.fixture(scope="module")
def service(model):
    with serving("--model", model) as service:
        yield service


def connect(service, sent):
    connection = socket.create_connection(("127.0.0.1", service.port), timeout=60)
    connection.sendall(sent)
    return connection


def head(length, *headers):
    lines = [b"POST /classify HTTP/1.1", b"host: test", b"content-length: %d" % length, *headers]
    return b"\r\n".join([*lines, b"", b""])


def refuses_connections(service):
    try:
        service.get("/healthz")
    except httpx.ConnectError:
        return True
    return False


def is_answered_and_sent_away(service, body):
    with connect(service, head(len(body)) + body) as connection:
        return re.match(rb"HTTP/1.1 200 .*connection: close", connection.recv(1000), re.DOTALL)


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_drains_then_finishes_the_requests_in_flight(model, workers):
    body = b'{"text": "yes"}'
    with (
        serving("--model", model, "--workers", workers, "--drain", 2) as service,
        connect(service, head(len(body), b"expect: 100-continue")) as in_flight,
    ):
        assert b"100 Continue" in in_flight.recv(100)
        service.process.terminate()
        eventually(lambda: service.get("/readyz").status_code == 503)
        eventually(lambda: is_answered_and_sent_away(service, body))
        eventually(lambda: refuses_connections(service))
        in_flight.sendall(body)
        with in_flight.makefile("rb") as answer:
            assert b'"act":"affirm"' in answer.read()
        assert service.process.wait(60) == 0


def test_workers_do_not_outlive_a_killed_supervisor(model):
    with serving("--model", model, "--workers", 2) as service:
        service.process.kill()
        assert eventually(lambda: refuses_connections(service))


def test_stalled_bodies_are_capped_then_timed_out_while_others_are_served(service):
    count = MAX_HELD_BYTES // MAX_BODY_BYTES + 2
    almost_all = head(MAX_BODY_BYTES) + bytes(MAX_BODY_BYTES - 1)
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(service, almost_all)) for _ in range(count)]
        assert service.classify("yes")["act"] == "affirm"
        assert {connection.recv(12) for connection in stalled} == {b"HTTP/1.1 408", b"HTTP/1.1 503"}
    assert service.post("/classify", content=b'{"text": ""}'.ljust(MAX_BODY_BYTES)).is_success


@needs("nginx")
def test_replicas_behind_nginx_are_replaced_in_turn_with_no_failed_request(model):
    ports, done = [free_port(), free_port()], Event()

    def call(proxy):
        answers = 0
        while not done.is_set():
            answers += proxy.classify("yes")["act"] == "affirm"
        return answers

    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        replicas = [stack.enter_context(serving("--model", model, port=port)) for port in ports]
        proxy = stack.enter_context(nginx(*ports))
        # Meanwhile, a caller stalls in its headers.
        stalled = stack.enter_context(connect(proxy, b"POST /classify HTTP/1.1\r\nhost: te"))
        callers = [pool.submit(call, proxy) for _ in range(2)]
        try:
            for replica in replicas:
                replica.process.terminate()
                replica.process.wait()
                successor = stack.enter_context(serving("--model", model, port=replica.port))
                eventually(lambda successor=successor: successor.total("turns_total"))
        finally:
            done.set()
        assert all(caller.result() for caller in callers)
        assert stalled.recv(100) == b""
        assert proxy.reload().status_code == 404
        too_large = proxy.post("/classify", content=bytes(MAX_BODY_BYTES + 1))
        assert (
            too_large.json()
            == successor.post("/classify", content=too_large.request.content).json()
        )


@needs("promtool")
@pytest.mark.parametrize(
    "arguments", ["check metrics", "check config prometheus.yml", "test rules alerts.test.yml"]
)
def test_promtool_passes_the_metrics_and_the_rules(service, arguments):
    run = subprocess.run(
        ["promtool", *arguments.split()],
        input=service.get("/metrics").content,
        cwd=DEPLOY / "prometheus",
        capture_output=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr


@needs("prometheus")
def test_every_query_of_the_dashboard_returns_data(service, tmp_path):
    config = shutil.copytree(DEPLOY / "prometheus", tmp_path / "config") / "prometheus.yml"
    shipped = config.read_text()
    config.write_text(
        shipped.replace("dialact:8000", f"127.0.0.1:{service.port}").replace("15s", "500ms")
    )
    dashboard = json.loads((DEPLOY / "grafana/dashboards/dialact.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    port = free_port()
    command = ["prometheus", f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/data"]
    with (
        running([*command, f"--web.listen-address=127.0.0.1:{port}"]) as process,
        Service(port, process) as prometheus,
    ):

        def has_data(query):
            service.classify("yes")
            answer = prometheus.get("/api/v1/query", params={"query": query})
            series = answer.json()["data"]["result"] if answer.is_success else []
            return series and all(each["value"][1] != "NaN" for each in series)

        for query in queries:
            query = query.replace("$__rate_interval", "1m")
            assert eventually(lambda query=query: has_data(query))

"""Requests as bytes: in pieces, pipelined, and offering another protocol."""

import json
import socket
from http.client import parse_headers

import pytest

from dialact.service.settings import MAX_BODY_BYTES
from keyword_model import write_keyword_model
from running import serving


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    path = write_keyword_model(
        tmp_path_factory.mktemp("service") / "m.dialact", {"yes": "affirm", "no": "negate"}
    )
    with serving("--model", path) as service:
        yield service


def raw_request(body, *headers):
    lines = [b"POST /classify HTTP/1.1", b"Content-Length: %d" % len(body), *headers]
    return b"\r\n".join([*lines, b"", body])


def exchange(service, pieces, answers):
    """Send bytes piece by piece on one connection, and read (status, headers, JSON) triples."""
    with (
        socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection,
        connection.makefile("rb") as stream,
    ):
        for piece in pieces:
            connection.sendall(piece)
            service.get("/healthz")  # by its answer, the service has read the piece
        for _ in range(answers):
            status, headers = int(stream.readline().split()[1]), parse_headers(stream)
            yield status, dict(headers), json.loads(stream.read(int(headers["content-length"])))


@pytest.mark.parametrize("body", [b'{"text": "yes"}', b'{"txt": "yes"}', b""])
def test_the_answer_is_the_same_however_the_request_arrives(service, body):
    whole = raw_request(body, b"X-Request-ID: same")
    chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in body)
    chunked = b"POST /classify HTTP/1.1\r\nX-Request-ID: same\r\nTransfer-Encoding: chunked\r\n\r\n"
    ways = [
        [whole],
        [whole[:20], whole[20:]],
        [whole.removesuffix(body), body],
        [whole[:-3], whole[-3:]],
        [chunked + chunks + b"0\r\n\r\n"],
    ]
    before = service.total("requests_total", route="/classify")
    answers = [answer for pieces in ways for answer in exchange(service, pieces, 1)]
    for _, headers, _ in answers:
        del headers["date"]
    assert answers == [answers[0]] * len(ways)
    assert service.total("requests_total", route="/classify") == before + len(ways)


@pytest.mark.parametrize("offer", [b"Upgrade: h2c", b"upgrade: h2c", b"UPGRADE:websocket"])
def test_an_offer_to_upgrade_is_ignored_wherever_it_is_split(service, offer):
    request = raw_request(b'{"text": "yes upgrade"}', b"Connection: Upgrade", offer)
    start = request.index(offer)
    ways = [[request[:cut], request[cut:]] for cut in range(start - 1, start + 10)]
    pieces = [request, *(piece for way in ways for piece in way)]
    answers = exchange(service, pieces, 1 + len(ways))
    assert {result["text"] for _, _, result in answers} == {"yes upgrade"}


def test_a_long_pipeline_is_answered_whole(service):
    texts = [f"w{number}" + " no" * 3_000 * (number % 100 == 0) for number in range(1_000)]
    requests = b"".join(raw_request(json.dumps({"text": text}).encode()) for text in texts)
    assert [result["text"] for _, _, result in exchange(service, [requests], len(texts))] == texts


def test_a_pipeline_whose_answers_are_not_read_is_not_read_either(service):
    before, requests = service.megabytes(), b"GET /docs HTTP/1.1\r\n\r\n" * 50_000
    with socket.create_connection(("127.0.0.1", service.port), timeout=1) as connection:
        with pytest.raises(TimeoutError):
            for _ in range(100):
                connection.sendall(requests)
        assert service.megabytes() < before + 10
    assert service.classify("yes")["act"] == "affirm"
    assert not [event for event in service.events() if event["level"] == "error"]


def test_requests_on_one_connection_are_answered_in_order(service):
    texts = ["yes", "no " * 6000, "yes yes", "no", "", "yes no"]
    requests = [raw_request(json.dumps({"text": text}).encode()) for text in texts]
    pieces = [b"".join(requests[:2]), requests[2], b"".join(requests[3:5]), requests[5]]
    answers = exchange(service, pieces, len(texts))
    assert [result["text"] for _, _, result in answers] == [text.strip() for text in texts]


def test_an_endless_body_is_cut_off(service):
    chunk = b"10000\r\n%b\r\n" % bytes(0x10000)
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(b"POST /classify HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n")
        connection.sendall(chunk * (MAX_BODY_BYTES // 0x10000 + 1))
        assert connection.recv(12) == b"HTTP/1.1 413"
        with pytest.raises(ConnectionError):
            while True:
                connection.sendall(chunk)

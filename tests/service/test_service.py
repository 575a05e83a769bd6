"""The endpoints, through a real server."""

import json
import socket
from http.client import parse_headers

import msgspec
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import positive_data_acceptance

from dialact import Classifier
from dialact.service.settings import MAX_BATCH_TURNS, MAX_BODY_BYTES, MAX_JSON_VALUES
from keyword_model import write_keyword_model
from running import TOKEN, dialact, serving

ACTS = {"yes": "affirm", "no": "negate", "odd": 'a "quoted"\\\nact'}
FULL_TURN = {
    "nbest": [{"text": "no", "logprob": -0.2}, {"text": "yes", "logprob": -1.9}],
    "cnet": [[{"word": "no", "prob": 0.8}, {"word": "yes", "prob": 0.2}]],
    "context": {"system_act": "request(food)"},
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "keywords.dialact"
    return write_keyword_model(path, ACTS, spellings={"yeah": "yes"})


@pytest.fixture(scope="module")
def service(model):
    with serving("--model", model, "--access-log") as service:
        yield service


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def error_of(response, status):
    assert response.status_code == status
    assert response.headers["x-request-id"]
    (error,) = response.json().values()
    assert error.keys() == {"code", "field", "message"}
    return error


@pytest.mark.parametrize(
    "turn",
    [
        {"text": "Yes!"},
        {"text": ""},
        FULL_TURN,
        {"text": "no " * 500},
        {"nbest": ["yes " * 9] * 900},
    ],
)
@pytest.mark.parametrize("explain", [False, True])
def test_answers_as_the_library_does(service, model, turn, explain):
    response = service.post("/classify" + "?explain=true" * explain, json=turn)
    assert response.json() == as_json(Classifier.load(model).classify(**turn, explain=explain))


def test_an_explained_answer_gives_its_inference_time(service):
    timing = service.post("/classify?explain=true", json=FULL_TURN).headers["server-timing"]
    assert float(timing.removeprefix("inference;dur=")) > 0


def test_reads_a_recognisers_json_with_the_system_act_from_the_query(service):
    query = {"asr": "vosk", "system_act": "request(food)", "explain": True}
    result = service.post("/classify", params=query, json={"text": "no"}).json()
    assert (result["act"], result["explain"]["unknown_context"]) == ("negate", ["request(food)"])


@pytest.mark.parametrize("turns", [[], [{"text": "yes"}, FULL_TURN, {"text": ""}]])
def test_a_batch_is_answered_in_order(service, turns):
    alone = [service.post("/classify", json=turn).json() for turn in turns]
    assert service.post("/classify/batch", json={"turns": turns}).json() == {"results": alone}


def test_gives_the_model_card(service, model):
    assert service.get("/model").json() == as_json(Classifier.load(model).card)


def test_the_page_may_run_only_its_own_script(service):
    policy = service.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'sha256-" in policy


BAD_REQUESTS = [
    ("/classify", b"", 422, None, "JSON"),
    ("/classify", b'{"text": ', 422, None, "JSON"),
    ("/classify", b'{"text": "\xff"}', 422, None, "UTF-8"),
    ("/classify", rb'{"text": "\ud800"}', 422, None, "surrogate"),
    ("/classify", b'{"nbest": [{"text": "a", "prob": NaN}]}', 422, None, "finite"),
    ("/classify", b'{"nbest": [{"text": "a", "prob": 1e999}]}', 422, "nbest[0].prob", "range"),
    ("/classify", b'{"nbest": [{"text": "a", "score": 1}]}', 422, "nbest[0].score", "logprob"),
    ("/classify", b'{"text": 1}', 422, "text", "str"),
    ("/classify", b'{"text": "%b"}' % (b"a" * 30_000), 413, "text", "20000"),
    ("/classify", b"[0%b]" % (b",0" * MAX_JSON_VALUES), 413, None, str(MAX_JSON_VALUES)),
    ("/classify", b" " * (MAX_BODY_BYTES + 1), 413, None, str(MAX_BODY_BYTES)),
    ("/classify?asr=vosk", b"[" * 40_000, 413, None, "nested"),
    ("/classify?asr=vosk", b"[0%b]" % (b",0" * 50_000), 413, None, "50000"),
    ("/classify?asr=parrot", b"{}", 422, "asr", "whisper"),
    ("/classify?explian=true", b'{"text": ""}', 422, "explian", "explain"),
    ("/classify?explain=maybe", b'{"text": ""}', 422, "explain", "true"),
    ("/classify?explain=1&explain=0", b'{"text": ""}', 422, "explain", "once"),
    ("/classify?system_act=hello()", b'{"text": ""}', 422, "system_act", "context.system_act"),
    ("/classify/batch", b'{"turns": [{"text": ""}, {"txt": ""}]}', 422, "turns[1].txt", "text"),
    ("/classify/batch", b'{"turns": [1]}', 422, "turns[0]", "object"),
    ("/classify/batch", b'{"turns": [%b' % (b"[" * 100_000), 413, None, "nested"),
    ("/classify/batch", b'{"turns": [{}%b]}' % (b",{}" * MAX_BATCH_TURNS), 413, "turns", "1000"),
    ("/classify/batch?explain=true", b'{"turns": []}', 422, None, "query"),
    ("/classify/", b"{}", 404, None, "/docs"),
    ("/model", b"{}", 405, None, "/docs"),
    ("/reload", b"", 401, None, "Bearer"),
]


@pytest.mark.parametrize(
    ("url", "body", "status", "field", "cause"), BAD_REQUESTS, ids=range(len(BAD_REQUESTS))
)
def test_a_bad_request_is_told_its_cause(service, url, body, status, field, cause):
    error = error_of(service.post(url, content=body), status)
    assert error["field"] == field
    assert cause in error["message"]


@pytest.mark.parametrize("header", [b"Bearer wrong", b"Bearer", b"Bearer \xff", TOKEN.encode()])
def test_reload_refuses_a_wrong_token(service, header):
    error_of(service.post("/reload", headers={b"authorization": header}), 401)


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
    offer = (b"X-Request-ID: same", b"Connection: Upgrade, HTTP2-Settings", b"Upgrade: h2c")
    ways = [
        [whole],
        [whole[:20], whole[20:]],
        [whole.removesuffix(body), body],
        [whole[:-3], whole[-3:]],
        [chunked + chunks + b"0\r\n\r\n"],
        [raw_request(body, *offer)],
    ]
    before = service.total("requests_total", route="/classify")
    answers = [answer for pieces in ways for answer in exchange(service, pieces, 1)]
    for _, headers, _ in answers:
        del headers["date"]
    assert answers == [answers[0]] * len(ways)
    assert service.total("requests_total", route="/classify") == before + len(ways)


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


def test_metrics_count_what_was_served(service):
    wanted = [
        ("turns_total", {"act": "affirm", "source": "model", "accepted": "true"}, 2),
        ("turns_total", {"act": ACTS["odd"]}, 1),
        ("turns_total", {"accepted": "false"}, 1),
        ("requests_total", {"route": "/classify", "status": "200"}, 2),
        ("requests_total", {"route": "/classify", "status": "422"}, 1),
        ("request_duration_seconds_count", {"route": "/classify/batch"}, 1),
        ("inference_duration_seconds_count", {}, 4),
        ("confidence_bucket", {"le": "0.5"}, 1),
        ("words_total", {}, 4),
        ("unknown_words_total", {}, 1),
        ("unknown_context_turns_total", {}, 1),
    ]
    before = [service.total(name, **labels) for name, labels, _ in wanted]
    service.classify("yeah zebra")
    service.post("/classify", json={"text": "yes", "context": {"pause": 1}})
    service.post("/classify", json={})
    service.post("/classify/batch", json={"turns": [{"text": "odd"}, {"text": ""}]})
    for (name, labels, rise), start in zip(wanted, before, strict=True):
        assert service.total(name, **labels) - start == rise, name
    assert service.total("model_info", **service.classify("")["model"]) == 1


def test_nothing_a_caller_sends_reaches_a_label_or_the_log(service):
    series = len(service.samples())
    service.classify("secret")
    service.post("/classify", json={"secret": "secret"})
    service.post("/classify?secret=1", json={"text": "", "context": {"system_act": "secret("}})
    service.post("/reload", headers={"authorization": "Bearer secret"})
    service.get("/secret")
    service.reload(model="secret")
    service.reload()
    assert len(service.samples()) == series
    written = service.get("/metrics").text + service.log.read_text()
    assert "secret" not in written
    assert TOKEN not in written


def test_the_log_carries_the_request_id(service):
    kept = service.get("/healthz", headers={"x-request-id": "call-7"}).headers["x-request-id"]
    made = service.get("/nowhere", headers={"x-request-id": 'a"b'}).headers["x-request-id"]
    statuses = {event.get("request_id"): event.get("status") for event in service.events()}
    assert (kept, statuses[kept], statuses[made]) == ("call-7", 200, 404)
    assert '"' not in made


def test_the_documented_examples_work(service):
    assert "openapi.json" in service.get("/docs").text
    for path in ("/classify", "/classify/batch"):
        body = service.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]
        assert service.post(path, json=body["content"]["application/json"]["example"]).is_success


@pytest.mark.parametrize("path", ["/classify", "/classify/batch", "/reload"])
def test_answers_agree_with_the_openapi_document(service, path):
    api = schemathesis.openapi.from_dict(service.get("/openapi.json").json())

    @given(api[path]["POST"].as_strategy())
    @settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def check(case):
        case.call_and_validate(
            base_url=str(service.base_url),
            headers={"Authorization": f"Bearer {TOKEN}"},
            # A request can fit the schema and still be refused, as when it has no words at all.
            excluded_checks=[positive_data_acceptance],
        )

    check()


@pytest.mark.parametrize(("content", "cause"), [(None, "neither a file"), (b"PK", "cut short")])
def test_a_missing_or_damaged_model_stops_the_start(tmp_path, content, cause):
    if content:
        (tmp_path / "bad.dialact").write_bytes(content)
    run = dialact("serve", "--port", 0, DIALACT_MODEL=str(tmp_path / "bad.dialact"))
    assert run.returncode == 1
    assert cause in run.stderr
    assert "Traceback" not in run.stderr


def test_a_taken_port_stops_the_start(service, model):
    run = dialact("serve", "--model", model, "--port", service.port)
    assert run.returncode == 1
    assert f"port {service.port}: Address already in use" in run.stderr

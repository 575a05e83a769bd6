"""The endpoints, through a real server."""

import json

import msgspec
import pytest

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


def test_reads_twilios_form_as_it_came(service):
    form = {"CallSid": "CA1", "SpeechResult": "No, no.", "Confidence": "0.9"}
    result = service.post("/classify?asr=twilio&now=2027-01-14T15:45:00%2B01:00", data=form).json()
    assert (result["act"], result["text"]) == ("negate", "no no")


@pytest.mark.parametrize(
    ("url", "body"),
    [("/classify", {"text": "no", "final": False}), ("/classify?asr=vosk", {"partial": "no"})],
)
def test_a_partial_transcript_is_read_but_not_accepted(service, url, body):
    result = service.post(url, json=body).json()
    assert (result["act"], result["accepted"], result["verdict"]) == ("negate", False, "unfinished")


def test_no_other_origin_may_call_by_default(service):
    answer = service.post("/classify", json={"text": ""}, headers={"origin": "http://a.test"})
    assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize("turns", [[], [{"text": "yes"}, FULL_TURN, {"text": ""}]])
def test_a_batch_is_answered_in_order(service, turns):
    alone = [service.post("/classify", json=turn).json() for turn in turns]
    assert service.post("/classify/batch", json={"turns": turns}).json() == {"results": alone}


def test_gives_the_model_card(service, model):
    assert service.get("/model").json() == as_json(Classifier.load(model).card)


def batch_of(text, count, **keys):
    return msgspec.json.encode({"turns": [{"text": text, **keys}] * count})


LONG_LIST = {"values": {"payee": ["a" * 200] * 101}}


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
    ("/classify", b'{"partial": "yes"}', 422, "asr", "asr=vosk"),
    ("/classify?asr=twilio", b"CallSid=CA1&CallStatus=completed", 422, "CallStatus", "Gather"),
    ("/classify?asr=parrot", b"{}", 422, "asr", "whisper"),
    ("/classify?explian=true", b'{"text": ""}', 422, "explian", "explain"),
    ("/classify?explain=maybe", b'{"text": ""}', 422, "explain", "true"),
    ("/classify?explain=1&explain=0", b'{"text": ""}', 422, "explain", "once"),
    ("/classify?system_act=hello()", b'{"text": ""}', 422, "system_act", "context.system_act"),
    ("/classify/batch", b'{"turns": [{"text": ""}, {"txt": ""}]}', 422, "turns[1].txt", "text"),
    ("/classify?now=2027-01-14", b'{"text": ""}', 422, "now", "context.now"),
    ("/classify?asr=vosk&now=soon", b'{"text": ""}', 422, "context.now", "ISO 8601"),
    ("/classify?\xe9=%ff", b'{"text": ""}', 422, "\xe9", "unknown"),
    ("/model/parse", b'{"message_id": "1"}', 422, None, "text"),
    ("/model/parse?emulation_mode=luis", b'{"text": ""}', 422, "emulation_mode", "token"),
    ("/classify/batch", batch_of("\ufdfa" * 20_000, 2), 413, "turns[0].text", "20000"),
    ("/classify/batch", batch_of("\ufdfa" * 1_000, 1_000), 413, "turns", "2000000"),
    ("/classify/batch", batch_of("", 100, context=LONG_LIST), 413, "turns", "2000000"),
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


def test_metrics_count_what_was_served(service):
    wanted = [
        ("turns_total", {"act": "affirm", "source": "model", "accepted": "true"}, 2),
        ("turns_total", {"act": ACTS["odd"]}, 1),
        ("turns_total", {"accepted": "false"}, 1),
        ("verdicts_total", {}, 4),
        ("verdicts_total", {"verdict": "accepted"}, 3),
        ("verdicts_total", {"verdict": "silence"}, 1),
        ("partial_turns_total", {}, 1),
        ("certainty_count", {}, 4),
        ("requests_total", {"route": "/classify", "status": "200"}, 3),
        ("requests_total", {"route": "/classify", "status": "422"}, 1),
        ("request_duration_seconds_count", {"route": "/classify/batch"}, 1),
        ("inference_duration_seconds_count", {}, 5),
        ("confidence_bucket", {"le": "0.5"}, 1),
        ("words_total", {}, 4),
        ("unknown_words_total", {}, 1),
        ("unknown_context_turns_total", {}, 1),
    ]
    before = [service.total(name, **labels) for name, labels, _ in wanted]
    service.classify("yeah zebra")
    service.post("/classify", json={"text": "yes", "context": {"pause": 1}})
    service.post("/classify", json={})
    service.post("/classify", json={"text": "yes zebra", "final": False})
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

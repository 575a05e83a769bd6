"""The client of the Chat Completions API."""

import time
from email.utils import formatdate

import httpx
import pytest

from dialact_training.writing import Endpoint, EndpointError

KEY = "sk-made-up-0123456789"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def failure(status, message="", headers=None, **fields):
    return status, headers or {}, {"error": {"message": message, "param": None, **fields}}


def ask(server, key=KEY, ending=""):
    return Endpoint(server.url + ending, "writer", key).complete("the bot", "the task")


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_sends_a_chat_request_with_the_key(server, ending):
    server.script = [server.completion("hello")]
    assert ask(server, KEY + "\n", ending).text == "hello"
    [(path, headers, body)] = server.requests
    assert (path, headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    messages = [{"role": "system", "content": "the bot"}, {"role": "user", "content": "the task"}]
    assert body == {"model": "writer", "messages": messages}


def test_needs_no_key(server):
    ask(server, "")
    assert "authorization" not in server.requests[0][1]


def test_retries_passing_failures_after_growing_pauses(server, pauses):
    server.script = [failure(429), (502, {}, b"<html>"), None, failure(408), server.completion("a")]
    assert ask(server).text == "a"
    assert all(2**n <= pause <= 1.25 * 2**n for n, pause in enumerate(pauses))
    assert len(pauses) == 4


def test_waits_as_long_as_the_server_asks(server, pauses):
    later = formatdate(time.time() + 100, usegmt=True)
    server.script = [failure(429, headers={"Retry-After": each}) for each in ("20", later, "soon")]
    ask(server)
    assert pauses[0] == 20
    assert 60 < pauses[1] <= 100
    assert 4 <= pauses[2] <= 5


def test_gives_up_in_the_end(server, pauses):
    server.script = [failure(503, "overloaded")] * 10
    with pytest.raises(EndpointError, match=r"503.*overloaded.*7 times"):
        ask(server)
    assert len(server.requests) == 7


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(429, "no credit", type="insufficient_quota", code="spent"), "no credit"),
        (failure(429, headers={"Retry-After": "86400"}), "wait 86,400 s"),
        (failure(400, "context is too long", code=400), "context is too long"),
        (failure(401, "Incorrect API key: sk-made***6789"), "401 Unauthorized; check OPENAI"),
        (failure(403, f"{KEY} is barred \x1b[2J"), r"'\*\*\* is barred \\x1b"),
        ((404, {}, b"Not Found"), "usually ends in /v1"),
        ((307, {"Location": "/elsewhere"}, b""), "307"),
        ((200, {}, b"<html>Log in</html>"), "no chat completion"),
        ((200, {}, {"choices": []}), "no chat completion"),
        ((200, {}, b" " * (2**22 + 1)), "more than"),
    ],
)
def test_stops_at_once_when_asking_again_cannot_help(server, pauses, reply, message):
    server.script = [reply]
    with pytest.raises(EndpointError, match=message) as caught:
        ask(server)
    assert (len(server.requests), pauses) == (1, [])
    assert "sk-made" not in str(caught.value)


def test_a_refusal_is_an_empty_completion(server):
    server.script = [server.completion(None, "content_filter")]
    assert ask(server).text == ""


def refusing(request):
    raise httpx.ConnectError("connection refused")


def test_names_an_unreachable_server_without_its_secrets():
    url, transport = "https://me:hunter2@llm.invalid/v1?key=hunter2", httpx.MockTransport(refusing)
    with pytest.raises(EndpointError) as caught:
        Endpoint(url, "writer", transport=transport).complete("", "")
    assert str(caught.value).startswith("cannot reach https://llm.invalid/v1/chat/completions: ")


@pytest.mark.parametrize(
    ("url", "key", "message"),
    [
        ("http://llm.invalid/v1", KEY, "unencrypted"),
        ("https://llm.invalid/v1", "sk-made\nup", "character"),
        ("llm.invalid:8080", "", "http or https"),
        ("", "", "http or https"),
    ],
)
def test_refuses_a_bad_address_or_key(url, key, message):
    with pytest.raises(EndpointError, match=message):
        Endpoint(url, "writer", key, httpx.MockTransport(refusing))

"""What a browser meets: the documents, other origins, and a proxy's prefix."""

import html
import json
import re
import shlex
from typing import get_args

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import positive_data_acceptance

from dialact.result import Verdict
from keyword_model import write_keyword_model
from running import TOKEN, dialact, serving

ORIGINS = "https://App.test:443/, http://localhost:3000"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    path = write_keyword_model(
        tmp_path_factory.mktemp("service") / "m.dialact", {"yes": "affirm", "no": "negate"}
    )
    with serving("--model", path, "--cors", ORIGINS, "--root-path", "nlu/") as service:
        yield service


@pytest.mark.parametrize("prefix", ["", "/nlu"])
@pytest.mark.parametrize("page", ["/", "/docs"])
def test_a_page_needs_nothing_but_the_service_under_its_prefix(service, prefix, page):
    answer = service.get(prefix + page)
    assert "default-src 'none'; script-src 'self';" in answer.headers["content-security-policy"]
    links = re.findall(r'(?:href|src)="(?!data:|#)([^"]+)"', answer.text)
    assert links
    for link in links:
        url = answer.url.join(link)
        assert str(url).startswith(f"{service.base_url}{prefix}/")
        assert service.get(url).status_code == 200


def test_the_prefix_alone_leads_to_the_page(service):
    assert service.get("/nlu", follow_redirects=True).url.path == "/nlu/"
    assert service.get("/openapi.json").json()["servers"] == [{"url": "/nlu"}]


@pytest.mark.parametrize("prefix", ["", "/nlu"])
def test_the_docs_may_be_asked_for_with_a_slash(service, prefix):
    assert service.get(f"{prefix}/docs/", follow_redirects=True).url.path == f"{prefix}/docs"


def test_every_verdict_is_explained(service):
    assert set(service.get("/page/verdicts.json").json()) == set(get_args(Verdict))
    page = service.get("/docs").text
    assert all(f"<td><code>{verdict}</code><td>" in page for verdict in get_args(Verdict))


def first_call(service):
    """The URL, body and answer of the first example at /docs."""
    command, answer, *_ = map(html.unescape, re.findall(r"<pre>([^<]*)", service.get("/docs").text))
    _, url, _, body = shlex.split(command)
    return url, json.loads(body), json.loads(answer)


def test_the_first_call_of_the_docs_gives_the_answer_that_they_show(service):
    url, body, answer = first_call(service)
    assert url == f"{service.base_url}/nlu/classify"
    assert service.post(url, json=body).json() == answer


def test_the_example_is_the_served_models_own_and_stays_text(tmp_path):
    path, example = tmp_path / "m.dialact", {"text": "yes '<b>$HOME"}
    with serving("--model", write_keyword_model(path, {"a": "pay_bill", "b": "b_b"})) as service:
        assert first_call(service)[1]["text"] in ("pay bill", "b b")
        write_keyword_model(path, {"yes": "affirm", "no": "negate"}, examples=({}, example))
        service.reload().raise_for_status()
        assert first_call(service)[1] == example


def test_only_the_pages_own_files_are_served(service):
    assert service.get("/page/%2e%2e/settings.py").status_code == 404


def test_the_docs_show_every_endpoint_and_body(service):
    api, page = service.get("/openapi.json").json(), service.get("/docs").text
    places = set(re.findall(r'id="([^"]+)"', page))
    assert places == {*api["paths"], *api["components"]["schemas"]}
    assert places >= set(re.findall(r'href="#([^"]+)"', page))


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [("https://app.test", True), ("http://localhost:3000", True), ("http://app.test", False)],
)
def test_only_the_named_origins_may_call(service, origin, allowed):
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "x-request-id",
    }
    answers = [
        service.options("/classify", headers={"origin": origin} | asking),
        service.post("/classify", headers={"origin": origin}, json={"text": "yes"}),
        service.post("/classify", headers={"origin": origin}, json={}),
    ]
    for answer in answers:
        assert answer.headers.get("access-control-allow-origin") == (origin if allowed else None)


@pytest.mark.parametrize(
    ("option", "value"),
    [("--cors", "app.test"), ("--cors", "http://a.test/page"), ("--root-path", "http://a.test/x")],
)
def test_a_mistaken_origin_or_prefix_stops_the_start(option, value):
    run = dialact("serve", "--port", 0, option, value)
    assert run.returncode == 2
    assert option in run.stderr


def test_the_documented_examples_work(service):
    for path in ("/classify", "/classify/batch", "/model/parse"):
        body = service.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]
        assert service.post(path, json=body["content"]["application/json"]["example"]).is_success


@pytest.mark.parametrize("path", ["/classify", "/classify/batch", "/model/parse", "/reload"])
def test_answers_agree_with_the_openapi_document(service, path):
    api = schemathesis.openapi.from_dict(service.get("/openapi.json").json())

    @given(api[path]["POST"].as_strategy())
    @settings(max_examples=15, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def check(case):
        case.call_and_validate(
            base_url=str(service.base_url),
            headers={"Authorization": f"Bearer {TOKEN}"},
            # A request can fit the schema and still be refused, as when it has no words at all.
            excluded_checks=[positive_data_acceptance],
        )

    check()

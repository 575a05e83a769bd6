import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dialact.input.recognisers import ENGINES
from keyword_model import write_keyword_model
from running import serving

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
expect.set_options(timeout=20_000)

MARKUP = '<img src="x" onerror="alert(1)">'
ACTS = {"yes": "affirm", "no": "negate", "markup": MARKUP, "long": "long" * 40}
NETWORK_EXAMPLE = {
    "nbest": [{"text": "yes", "prob": 0.7}, {"text": "no", "prob": 0.3}],
    "cnet": [[{"word": "yes", "prob": 0.6}, {"word": "no", "prob": 0.3}]] * 30,
    "context": {"system_act": "reqmore()", "pause": 1},
}
EXAMPLES = ({"text": "no"}, NETWORK_EXAMPLE, {"text": MARKUP})


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "keywords.dialact"
    model = write_keyword_model(path, ACTS, name=MARKUP, examples=EXAMPLES)
    with serving("--model", model) as service:
        yield f"http://127.0.0.1:{service.port}"


@pytest.fixture(scope="module")
def browser():
    # The browser can reach nothing but this machine.
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def blank(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def page(blank, url):
    blank.goto(url)
    expect(blank.locator("#act")).to_have_text("affirm")
    return blank


def say(page, text):
    page.get_by_label("What the user said").fill(text)


def test_it_opens_on_the_models_richest_example_and_loads_nothing_from_elsewhere(page, url):
    expect(page.get_by_label("The system's last act")).to_have_value("reqmore()")
    shown = json.loads(page.get_by_label("What the user said").input_value())
    assert shown == NETWORK_EXAMPLE | {"context": {"pause": 1}}
    expect(page.locator("#network > li").first).to_have_text("yes 60%no 30%(no word) 10%")
    expect(page.locator("#hypotheses li")).to_have_text(["yes70.0%", "no30.0%"])
    expect(page.locator("#notes")).to_contain_text("reqmore(), pause")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded == [f"{url}/model", f"{url}/classify?explain=true"]


def test_typing_shows_the_ranking_evidence_and_latency(page):
    say(page, "[noise] No, thanks")
    expect(page.get_by_role("status")).to_have_text("negate 94.8% Accepted")
    expect(page.locator("#ranking li")).to_have_count(len(ACTS))
    expect(page.locator("#evidence li")).to_have_text(["nbest_words: no+4.00"])
    expect(page.locator("#heard u")).to_have_text("thanks")
    expect(page.locator("#latency")).to_have_text(re.compile(r"\d\.\d\d ms inference"))
    expect(page.locator("#network")).to_be_hidden()


def test_an_example_works_from_the_keyboard_and_silence_is_not_accepted(page):
    page.get_by_role("button", name="no", exact=True).press("Enter")
    expect(page.locator("#act")).to_have_text("negate")
    say(page, "")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Ask again: silence")


def test_a_recognisers_json_is_read_once_its_engine_is_chosen(page):
    offered = page.locator("optgroup option").evaluate_all("(all) => all.map((each) => each.value)")
    assert sorted(offered) == sorted(ENGINES)
    say(page, '{"alternatives": [{"text": "no", "confidence": 212.5}]}')
    expect(page.get_by_role("alert")).to_contain_text("choose it under")
    expect(page.locator("#result")).to_be_hidden()
    page.get_by_label("Read it as").select_option("google")
    expect(page.get_by_role("alert")).to_contain_text("it reads as vosk")
    page.get_by_label("Read it as").select_option("vosk")
    expect(page.get_by_role("status")).to_contain_text("negate")
    expect(page.locator("#notes")).to_contain_text("reqmore()")


def test_labels_names_examples_and_errors_stay_text(page):
    say(page, "markup")
    expect(page.locator("#act")).to_have_text(MARKUP)
    expect(page.locator("#model")).to_contain_text(MARKUP)
    expect(page.locator("#examples")).to_contain_text(MARKUP)
    say(page, json.dumps({MARKUP: 1}))
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_nothing_spills_off_a_phones_screen(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    say(page, "long " + "x" * 200)
    expect(page.locator("#act")).to_have_text(ACTS["long"])
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_service_that_is_gone_is_reported(page):
    page.route("**/classify*", lambda route: route.abort())
    say(page, "no")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_it_shows_items_and_follows_a_swapped_model(blank, tmp_path):
    with serving("--model", write_keyword_model(tmp_path / "first.dialact", ACTS)) as service:
        blank.goto(str(service.base_url))
        expect(blank.locator("#model")).to_contain_text("keywords")
        service.reload(model="restaurant").raise_for_status()
        say(blank, "cheap thai food")
        expect(blank.locator("#items code")).to_have_text(
            ["inform(food=thai)", "inform(pricerange=cheap)"]
        )
        expect(blank.locator("#parses li").first).to_contain_text("inform(food=thai) | ")
        expect(blank.locator("#model")).to_contain_text("restaurant")

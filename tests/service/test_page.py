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
CONTEXT = ("request(food)", "speaker_changed", "duration")
EXAMPLES = ({"text": "no"}, NETWORK_EXAMPLE, {"text": MARKUP})


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "keywords.dialact"
    model = write_keyword_model(path, ACTS, name=MARKUP, examples=EXAMPLES, known_context=CONTEXT)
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
    blank.get_by_role("button", name="yes network").click()
    expect(blank.locator("#act")).to_have_text("affirm")
    return blank


def say(page, text):
    page.get_by_label("What the user said").fill(text)


def test_an_example_fills_the_form_and_the_page_loads_nothing_from_elsewhere(page, url):
    expect(page.get_by_label("The system's last act")).to_have_value("reqmore()")
    shown = json.loads(page.get_by_label("What the user said").input_value())
    assert shown == NETWORK_EXAMPLE | {"context": {"pause": 1}}
    expect(page.locator("#network > li").first).to_have_text("yes 60%no 30%(no word) 10%")
    expect(page.locator("#hypotheses li")).to_have_text(["yes70.0%", "no30.0%"])
    expect(page.locator("#notes")).to_contain_text("reqmore(), pause")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert {name.split("/")[2] for name in loaded} == {url.split("/")[2]}


def test_typing_shows_the_ranking_evidence_and_latency(page):
    say(page, "[noise] No, thanks")
    expect(page.get_by_role("status")).to_have_text("negate 94.8% Accepted")
    expect(page.locator("#ranking li")).to_have_count(len(ACTS))
    expect(page.locator("#evidence li")).to_have_text(["words: no+4.00"])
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
    say(page, "yes")
    expect(page.get_by_role("alert")).to_contain_text("Choose “Words”")
    page.get_by_label("Read it as").select_option("twilio")
    say(page, "CallSid=CA7&SpeechResult=Yes.")
    expect(page.get_by_role("status")).to_contain_text("affirm")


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


def test_on_a_phone_the_answer_or_the_error_comes_into_view(page):
    page.set_viewport_size({"width": 390, "height": 600})
    page.get_by_role("button", name="no", exact=True).dblclick()
    expect(page.get_by_role("status")).to_contain_text("negate")
    expect(page.locator("#verdict")).to_be_in_viewport()
    say(page, "{")
    page.get_by_role("button", name="Classify").click()
    expect(page.get_by_role("alert")).to_be_in_viewport()


def test_it_opens_empty_under_a_prefix_with_the_acts_and_the_fields_that_the_model_uses(blank, url):
    def proxy(route):
        before, prefix, path = route.request.url.partition("/nlu/")
        route.continue_(url=f"{before}/{path}") if prefix else route.abort()

    blank.route("**/*", proxy)
    blank.goto(f"{url}/nlu/")
    expect(blank.locator("#acts li")).to_have_text(list(ACTS.values()))
    expect(blank.get_by_label("What the user said")).to_be_empty()
    expect(blank.locator(".fields label:visible")).to_have_count(4)
    blank.get_by_label("Who said that").select_option("Someone else")
    blank.get_by_label("Duration").fill("0.5")
    blank.get_by_label("confidence").fill("0.9")
    with blank.expect_request(lambda request: "yes" in (request.post_data or "")) as sent:
        say(blank, "yes")
    context = {"speaker_changed": True, "duration": 0.5}
    assert sent.value.post_data_json == {"text": "yes", "context": context, "confidence": 0.9}
    expect(blank.locator("#act")).to_have_text("affirm")


def test_a_half_typed_system_act_is_no_error_until_it_is_left(page):
    page.get_by_label("The system's last act").fill("request(fo")
    expect(page.locator("#result.stale")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert")).to_contain_text("system_act")


def test_a_slow_answer_takes_the_last_one_away(page):
    held = []
    page.route("**/classify*", lambda route: held.append(route))
    say(page, "no")
    expect(page.get_by_role("status")).to_contain_text("Waiting")
    held[0].continue_()
    expect(page.get_by_role("status")).to_contain_text("negate")


def test_values_are_marked_and_resolved_and_no_evidence_is_out_of_reach(page):
    def answer(route):
        result = route.fetch().json()
        resolved = {"type": "time", "value": "16:00", "unit": None, "others": ["04:00"]}
        place = {"text": "Four", "start": 5, "end": 9, "resolved": resolved}
        result["items"] = [{"act": "book", "slot": "time", "value": "four", "prob": 1} | place]
        features = [*(f"nbest_words: <s> w{n}" for n in range(9)), "system_slots: request"]
        terms = [{"feature": feature, "contribution": 1} for feature in features]
        arcs = [{"text": word, "prob": 1 / 6} for word in ("a", "b", "c", "d", "four", "f")]
        evidence = [{"target": "inform(=dontcare)", "score": 10, "terms": terms}]
        result["explain"] |= {"sent": "🙂 At Four!", "evidence": evidence, "network": [arcs]}
        route.fulfill(json=result)

    page.route("**/classify*", answer)
    say(page, "at four")
    expect(page.locator("#heard mark")).to_have_text("Four")
    expect(page.locator("#heard")).to_have_text("🙂 At Four!")
    expect(page.locator("#items")).to_contain_text("16:00 or 04:00")
    expect(page.locator("#network")).to_contain_text("four 17%1 more")
    expect(page.locator("#evidence")).to_contain_text("no preference about what was asked")
    expect(page.get_by_text("the prompt: request")).to_be_visible()
    page.locator("#evidence").get_by_text("2 more").click()
    expect(page.get_by_text("words: (start) w8")).to_be_visible()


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

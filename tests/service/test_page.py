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
TWINS = [{"text": "ok", "context": {"duration": 1, "speaker_changed": b}} for b in (False, True)]
EXAMPLES = ({"text": "no"}, NETWORK_EXAMPLE, {"text": MARKUP}, *TWINS)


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


def amend_answers(page, explain=None, **keys):
    """For what a model of keywords cannot answer."""

    def answer(route):
        result = route.fetch().json() | keys
        result["explain"] |= explain or {}
        route.fulfill(json=result)

    page.route("**/classify*", answer)


def place(sentence, words):
    start = sentence.index(words)
    return {"text": words, "start": start, "end": start + len(words)}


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
    expect(page.get_by_role("status")).to_have_text(re.compile(r"negate \d+\.\d%\s+Accepted"))
    expect(page.locator("#advice")).to_be_hidden()
    expect(page.locator("#ranking li")).to_have_count(len(ACTS))
    expect(page.locator("#evidence li")).to_have_text(["“no”+4.00"])
    expect(page.locator("#heard u")).to_have_text("thanks")
    expect(page.locator("#latency")).to_have_text(re.compile(r"\d\.\d\d ms inference"))
    expect(page.locator("#network")).to_be_hidden()


def test_an_example_works_from_the_keyboard_and_silence_is_not_accepted(page):
    page.get_by_role("button", name="no", exact=True).press("Enter")
    expect(page.locator("#act")).to_have_text("negate")
    say(page, "")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Silence")
    expect(page.locator("#next")).to_have_text("Prompt the caller again.")


def test_a_recognisers_json_is_read_as_its_engines_unless_another_is_chosen(page):
    offered = page.locator("optgroup option").evaluate_all("(all) => all.map((each) => each.value)")
    assert sorted(offered) == sorted(ENGINES)
    say(page, '{"alternatives": [{"text": "no", "confidence": 212.5}]}')
    expect(page.locator("#notes")).to_contain_text("Read as the output of Vosk")
    expect(page.locator("#act")).to_have_text("negate")
    say(page, "CallSid=CA7&UnstableSpeechResult=yes")
    expect(page.locator("#verdict")).to_have_text("Unfinished")
    say(page, "yes")
    expect(page.locator("#verdict")).to_have_text("Accepted")
    say(page, '{"text": "no", "contxt": {}}')
    expect(page.get_by_role("alert")).to_contain_text("unknown key `contxt`")
    say(page, '{"alternatives": [{"text": "no", "confidence": 212.5}]}')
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
        clear = [{"feature": "sure_words: <s> <s> <pricerange>", "contribution": 1}]
        evidence.append({"target": "<food>", "score": 1, "terms": clear})
        result["explain"] |= {"sent": "🙂 At Four!", "evidence": evidence, "network": [arcs]}
        route.fulfill(json=result)

    page.route("**/classify*", answer)
    say(page, "at four")
    expect(page.locator("#heard mark")).to_have_text("Four")
    expect(page.locator("#heard")).to_have_text("🙂 At Four!")
    expect(page.locator("#items")).to_contain_text("16:00 100.0% · could also mean 04:00")
    expect(page.locator("#network")).to_contain_text("four 17%1 more")
    expect(page.locator("#evidence")).to_contain_text("no preference about what was asked")
    expect(page.locator("#evidence")).to_contain_text("food +1.00 that the turn has a value")
    expect(page.locator("#evidence")).to_contain_text("starts with “[any pricerange]”, heard")
    expect(page.get_by_text("the bot had said request()")).to_be_visible()
    page.locator("#evidence").get_by_text("2 more").click()
    expect(page.get_by_text("starts with “w8”")).to_be_visible()


def test_a_refusal_marks_its_problem_and_what_was_left_out(page):
    said = "um pay Mike no Ana on February 30th"
    item = {"act": "pay", "slot": "date", "value": "february", "prob": 0.5, "resolved": None}
    skipped = [
        {"reason": "filler"} | place(said, "um"),
        {"reason": "corrected"} | place(said, "Mike no"),
    ]
    amend_answers(
        page,
        {"skipped": skipped},
        acts=["pay", "balance"],
        accepted=False,
        verdict="incomplete",
        problem={"slot": "date"} | place(said, "February 30th"),
        items=[item | place(said, "February")],
    )
    say(page, said)
    expect(page.locator("#verdict")).to_have_text("Incomplete")
    expect(page.locator("#heard")).to_have_text(said)
    expect(page.locator("#heard mark")).to_have_text(["February 30th"])
    expect(page.locator("#heard del")).to_have_text(["um", "Mike no"])
    expect(page.locator("#cause")).to_contain_text("“February 30th”, for the slot date")
    expect(page.locator("#next")).to_have_text("Ask for that value again.")
    expect(page.locator("#act")).to_have_text("pay + balance")
    assert page.locator("#act").bounding_box()["height"] < 25


@pytest.mark.parametrize(
    ("resolved", "shown"),
    [
        ({"type": "money", "value": 1012.5, "unit": "USD"}, "1,012.50 USD"),
        ({"type": "date", "value": "2027-01-15", "others": ["2027-01-22"]}, "Fri 15 Jan 2027"),
        ({"type": "time", "value": "15:00", "from": "15:00", "to": None}, "from 15:00"),
        ({"type": "number", "value": 0, "from": 0, "to": 4}, "from 0 to 4"),
    ],
)
def test_a_typed_value_is_written_as_people_write_it(page, resolved, shown):
    item = {"act": "a", "slot": "s", "value": "v", "prob": 1, "start": None}
    amend_answers(page, items=[item | {"resolved": {"unit": None, "others": []} | resolved}])
    say(page, "no")
    expect(page.locator("#items b")).to_have_text(shown)


def test_examples_with_the_same_words_show_how_their_context_differs(page):
    twins = page.get_by_role("button", name=re.compile("^ok"))
    expect(twins).to_have_text(["ok same speaker", "ok another speaker"])


def test_the_system_act_of_pasted_json_counts_and_the_fields_survives_going_back(page):
    field = page.get_by_label("The system's last act")
    say(page, '{"text": "no", "context": {"system_act": "bye()"}}')
    expect(page.locator("#notes")).to_contain_text("ignores: bye()")
    expect(field).to_be_disabled()
    say(page, "no")
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="Verdicts")).to_be_visible()
    page.go_back()
    expect(page.locator("#notes")).to_contain_text("ignores: reqmore()")
    expect(field).to_have_value("reqmore()")


def test_the_time_is_the_browsers_unless_one_is_given_in_full(browser, url):
    def card(route):
        route.fulfill(json=route.fetch().json() | {"slot_kinds": {"day": "date"}})

    with browser.new_page(timezone_id="America/St_Johns") as page:
        page.clock.set_fixed_time("2027-01-13T02:00:00Z")
        page.route("**/model", card)
        page.goto(url)
        expect(page.get_by_label("When it was said")).to_be_visible()
        with page.expect_request("**/classify*") as sent:
            say(page, "yes")
        assert sent.value.post_data_json["context"] == {"now": "2027-01-12T22:30:00-03:30"}
        expect(page.locator("#notes")).to_contain_text("Tue 12 Jan 2027, 22:30")
        page.get_by_label("When it was said").press_sequentially("01142027")
        page.get_by_label("What the user said").focus()
        expect(page.get_by_role("alert")).to_contain_text("both a date and a time")
        page.get_by_label("When it was said").fill("2027-01-14T15:45")
        expect(page.locator("#result")).to_be_visible()
        expect(page.locator("#notes")).to_be_empty()


def test_a_service_that_hangs_is_given_up_on(page):
    page.clock.install()
    page.route("**/classify*", lambda route: None)
    say(page, "no")
    expect(page.get_by_role("status")).to_contain_text("Waiting")
    page.clock.fast_forward(10_000)
    expect(page.get_by_role("alert")).to_contain_text("did not answer within 10 seconds")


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
            ["inform(pricerange=cheap)", "inform(food=thai)"]
        )
        expect(blank.locator("#parses li").first).to_contain_text("inform(food=thai) | ")
        expect(blank.locator("#model")).to_contain_text("restaurant")

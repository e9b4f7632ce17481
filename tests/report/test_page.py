"""report.html in headless Chromium."""

import shutil
from urllib.parse import urlencode

import pytest

from gate.report.files import write_reports
from tests.report.samples import (
    HOSTILE,
    case,
    decision,
    everything,
    passing,
    refund_trace,
    saying,
    store,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    assert program, "put chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's report. Any error, dialog or request for another file fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(10_000)
    address = (tmp_path / "report.html").as_uri()
    trouble = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, trouble.append)
    page.on("request", lambda sent: sent.url.startswith(address) or trouble.append(sent.url))

    def visit(run, trace=refund_trace, **named):
        if trace:
            store(tmp_path, run, trace)
        write_reports(run, tmp_path)
        page.goto(f"{address}#{urlencode(named)}")
        return page

    yield visit
    page.close()
    assert trouble == []


def listed(page):
    return page.locator("#list .name code").all_inner_texts()


def opened(page):
    return page.inner_text("#detail h2 code"), page.inner_text(".trials .label").split(" · ")[0]


def test_it_opens_on_the_gravest_failure_with_all_that_happened(visit):
    page = visit(everything())
    assert page.title().startswith("Blocked")
    assert opened(page) == ("refund-once", "trial 1")
    detail = page.inner_text("#detail")
    for said in (
        "agent-eval-gate try refund-once",
        "Refund order A1, please.",
        '"order_id": "A1"',
        "9007199254740993",
        "injected fault: timeout",
        "self-reported",
        '$.orders.A1.status\t"paid"\t"refunded"',
        "check_policy came before every refund",
        '["A1","A1"]',
    ):
        assert said in detail
    titles = set(page.locator(".card > h2").all_inner_texts())
    assert titles >= {"Conditions", "Repeated trials", "Slices", "Latency", "Fault grid", "Waivers"}
    assert page.locator("svg circle").count() == 6
    assert "93.9%" in page.inner_text("#tiles")


def test_search_and_filters_narrow_the_list(visit):
    page = visit(everything(), lambda name, n: refund_trace(name, n, f"Said by {name}!"))
    page.fill("#search", "SAID BY ORDER-5!")
    assert listed(page) == ["order-5"]
    page.fill("#search", "state_before")
    assert "Nothing matches" in page.inner_text("#detail")
    page.fill("#search", "")
    page.select_option("#slice", "refunds")
    assert listed(page) == ["refund-once", "refund"]
    page.select_option("#slice", "")
    page.click("#filters [value=Flaky]")
    assert listed(page) == ["wording"]
    assert opened(page) == ("wording", "trial 2")


def test_links_open_a_trial_even_past_a_filter(visit):
    page = visit(everything(), case="order-59", trial=3)
    assert opened(page) == ("order-59", "trial 3")
    page.click("#filters [value=Canaries]")
    page.click(".grid a[title='refund[stale]']")
    page.wait_for_selector("#detail h2:has-text('refund[stale]')")
    page.go_back()
    page.wait_for_selector("#detail h2:has-text('order-59')")


def test_the_keyboard_is_enough(visit):
    page = visit(everything())
    for key in ("j", "ArrowDown", "k", "l", "ArrowRight", "l", "h"):
        page.keyboard.press(key)
    assert opened(page) == ("refund[stale]", "trial 2")
    page.reload()
    assert opened(page) == ("refund[stale]", "trial 2")
    page.keyboard.type("/order-1")
    page.keyboard.press("Enter")
    page.keyboard.press("j")
    assert opened(page) == ("order-10", "trial 1")


def test_dark_mode_follows_the_system_and_the_switch(visit):
    page = visit(passing(1))

    def background():
        return page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text(visit, text):
    def trace(name, number):
        return refund_trace(name, number, text, input=text, error=text, state_after={text: text})

    page = visit(saying(text), trace, case=text)
    assert page.title() == "Blocked · Agent eval gate"
    for place in ("#reason", "#detail h2 code", ".final_answer .text", ".user .text"):
        assert page.text_content(place) == text
    assert page.locator("script").count() == 3
    assert page.locator("img, iframe, details, a:not([href^='#'])").count() == 0


def test_the_policy_would_stop_markup_that_got_in(visit, browser):
    page = browser.new_page()
    page.goto(visit(passing(1)).url)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")
    page.close()


def test_a_failure_without_its_transcript_still_says_why(visit):
    page = visit(decision("blocked", [case("a", "fail", "pass")]), trace=None)
    assert page.inner_text("#left-out").startswith("2 transcripts left out")
    assert "$.refunds has the wrong value" in page.inner_text("#detail")


def test_a_decision_without_cases_shows_its_conditions(visit):
    page = visit(decision("blocked"))
    assert "unchanged" in page.inner_text("#notices")
    assert page.is_hidden("#explorer")


def test_ten_thousand_trials_are_drawn_on_demand(visit):
    page = visit(passing(10_000))
    assert page.locator("*").count() < 1500
    page.click("#list .more")
    assert page.locator("#list .row").count() == 1100
    page.fill("#search", "case-9999")
    assert opened(page) == ("case-9999", "trial 1")

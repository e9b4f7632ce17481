import re
import subprocess
from html.parser import HTMLParser

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gate.model.decision import (
    CanaryResult,
    CanaryTotals,
    Condition,
    LockChange,
    Metrics,
    RunInfo,
    SliceRate,
    WaiverNote,
)
from gate.model.grade import CheckResult
from gate.report.markdown import markdown
from gate.report.wording import dollars, share, try_command
from tests.report.samples import CONFIG, HOSTILE, case, decision, everything, passing, saying

RENDERERS = {
    "markdown-it": MarkdownIt("gfm-like").render,
    "cmark-gfm": lambda text: cmarkgfm.github_flavored_markdown_to_html(
        text, cmarkgfm.Options.CMARK_OPT_UNSAFE
    ),
}
# What GitHub makes into a mention, a reference, an emoji or a formula after rendering.
ACTIVE = re.compile(r"@\w|#\d|GH-\d|[0-9a-f]{7}|:\w+:|\S\$")


class Page(HTMLParser):
    """The elements apart from code spans, and the text outside code."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.code, self.in_code = [], "", [], False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.in_code = tag == "code"
        if not self.in_code:
            self.tags.append(tag)

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        self.text += " " if self.in_code else data

    def handle_comment(self, data):
        self.tags.append("comment")


def assert_stays_text(text):
    report = markdown(saying(text))
    assert "<!--" not in report
    for render in RENDERERS.values():
        page = Page(render(report))
        assert page.tags == Page(render(markdown(saying("plain")))).tags
        assert not ACTIVE.search(page.text)


@pytest.mark.parametrize(
    "text", [*HOSTILE, "`" * 100 + " <img src=x> @octocat", "a—_b c_—d", "www. x", "2) item"]
)
def test_hostile_text_stays_text(text):
    assert_stays_text(text)


PIECES = [*"`|\\*_~[]()<>!#@&:$-+=.,;\"' \n\ta1é—", "www", "http://a.b", "<b>", "```", "\\|"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_stays_text(text):
    assert_stays_text(f"{text}x")


@pytest.mark.parametrize("render", RENDERERS.values(), ids=RENDERERS)
@pytest.mark.parametrize("actual", ["a | b", "`x`", " padded ", "<b>&amp;</b>", "a\\|b", "end\\"])
def test_the_actual_value_is_shown_as_it_was(render, actual):
    problem = CheckResult("equals", "fail", "differs", expected="wanted", actual=actual)
    code = Page(render(markdown(decision("blocked", [case("a", "fail", problem=problem)])))).code
    assert code[code.index("wanted") + 1] == actual


def test_the_order_is_verdict_reason_conditions_failures_figures():
    report = markdown(everything())
    parts = ["blocked", "critical case refund-once", "| Condition", "Failures (5)", "Pass rate 93"]
    assert sorted(parts, key=report.index) == parts
    gravest_first = re.findall(r"^\*\*`(.+?)`", report, re.MULTILINE)
    assert gravest_first == ["refund-once", "refund[stale]", "leak-1", "wording", "old-bug"]


@pytest.mark.parametrize(
    "said",
    [
        "Pass rate 93.9% (95% interval 85.4% to 97.6%)",
        "66 of 67 measured · doing nothing scores 3% · refusal rate 4% · escalation rate 11%",
        "| 3 | 95.5% | 91% |",
        "Flaky: wording",
        "| refunds | 2 | 50% |",
        "| p99 | 4.10 s | 500 ms |",
        "Tokens: 84,048",
        "Judge cost: $0.031",
        "No failed policy check: 98.5%",
        "Validation errors per trial: 1.5",
        "Reported, not gated",
        "| `refund` | ✅&nbsp;pass | ✅&nbsp;pass | ❌&nbsp;fail |",
        "| extraction | 1 | 0 | 1 | 0 |",
        "-3.1 points (95% interval -7.2 to +1)",
        "a drop of under 6 points",
        "Cost: +12%",
        "Several things changed at once (model, prompt)",
        "Pass rate: -5 points",
        "| Hold-out | 20 | 70% | +23.9 points |",
        "The sealed split was opened",
        "Overfitting",
        "| `evals/checks.py` | evaluator | changed |",
        "it took a tip for a total",
        "| `old-bug` | 2027-03-01 | fix under way |",
        "Isolation: landlock",
        "The judge is uncalibrated.",
        "also fails on the base branch (2 of 5 trials)",
        '| `["A1"]` | `["A1","A1"]` |',
        "agent-eval-gate try leak-1",
        "| 1 case | offline | the provider answered 503 |",
    ],
)
def test_a_full_report_says(said):
    assert said in markdown(everything())


def test_a_green_comment_is_short_but_keeps_its_waivers_in_view():
    run = passing(500)
    run.cases.append(case("old-bug", "fail", waived=True))
    run.waivers = [WaiverNote("old-bug", "fix under way", "2027-03-01")]
    report = markdown(run)
    in_view = re.sub(r"<details>.*?</details>", "", report, flags=re.DOTALL)
    assert "fix under way" in in_view
    assert len(in_view) < 400
    assert "❌" not in in_view
    assert "Tolerated failures (1)" in report


@pytest.mark.parametrize(("count", "listed"), [(49, True), (50, False)])
def test_a_small_suite_leads_with_its_cases(count, listed):
    run = passing(count)
    run.metrics.pass_rate = 1.0
    assert ("case-48" in markdown(run).partition("100%")[0]) == listed


def test_what_was_not_measured_is_never_zero():
    run = decision("inconclusive", [case("a", "unknown")], metrics=Metrics(cases=1))
    report = markdown(run)
    assert "0 of 1 measured" in report
    for label in ("Pass rate", "Tokens", "Cost"):
        assert f"{label}: not measured" in report


def test_a_command_in_a_reason_is_code():
    reason = "run `agent-eval-gate lock`, then commit evals/gate.lock."
    report = markdown(decision("blocked", reason=reason))
    assert "run `agent-eval-gate lock`, then commit `evals/gate.lock`." in report


def test_rounding_hides_nothing():
    assert [share(each) for each in (0, 0.0001, 0.9999, 1)] == ["0%", "0.1%", "99.9%", "100%"]
    assert [share(each) for each in (-1e-17, 1e-17, 1 - 1e-16)] == ["0%", "0%", "100%"]
    assert [dollars(each) for each in (0, 1e-9, 1234.5)] == ["$0.00", "$0.000001", "$1,234.50"]


def test_one_cause_of_many_unknowns_is_told_once():
    results = [CanaryResult(f"c{n}", "leak", "unmeasured", "wire the plant") for n in range(50)]
    report = markdown(decision("inconclusive", canary=CanaryTotals(50, 0, 50, results)))
    assert report.count("wire the plant") == 1
    assert "50 canaries" in report


def test_600_long_failures_fit_with_a_count_of_the_rest():
    problem = CheckResult("equals", "fail", "differs", expected="大" * 700, actual="é" * 1000)
    run = decision("blocked", [case(f"c{n}", "fail", problem=problem) for n in range(600)])
    report = markdown(run)
    assert 55_000 < len(report.encode()) <= 60_000
    assert report.startswith("## ❌")
    assert f"{600 - report.count('agent-eval-gate try')} more left out" in report
    assert "Cases measured" in report


@given(
    st.integers(0, 70_000), st.sampled_from(["😀", "|`\x00 ", "x"]), st.sampled_from([1, 50_000])
)
def test_the_limit_holds_for_any_field(limit, piece, times):
    text = piece * times
    run = saying(text)
    run.notes *= 100
    run.cases *= 50
    run.waivers *= 100
    run.metrics.slices = {f"{n}{text[:2000]}": SliceRate(1, 0) for n in range(100)}
    report = markdown(run, limit=limit)
    assert len(report.encode()) <= limit
    assert report.count("<details>") == report.count("</details>")
    assert limit < 100 or report.startswith("## ❌")
    assert limit < 1000 or "left out" in report


def test_a_tight_limit_keeps_every_condition():
    conditions = [Condition(f"rule{n}", "pass" if n < 8 else "fail", "why") for n in range(9)]
    assert "❌&nbsp;rule8" in markdown(decision("blocked", conditions=conditions), limit=1000)


def test_a_lock_failure_names_and_classes_the_changes():
    changes = [LockChange(f"evals/{n}.py", "metric", "a", None) for n in range(1000)]
    report = markdown(decision("blocked", lock_changes=changes))
    assert "| `evals/0.py` | metric | removed |" in report
    assert f"{1000 - report.count('| removed |')} more left out" in report
    assert "Pass rate" not in report


@pytest.mark.parametrize("case_id", [*HOSTILE[:9], *HOSTILE[10:], "it's $(here)", "大阪 1"])
def test_the_command_hands_the_id_over_unchanged(case_id):
    run = decision("blocked", [case(case_id, "fail")], run=RunInfo(config="my bot/evals/gate.yaml"))
    [fence] = [token for token in MarkdownIt().parse(markdown(run)) if token.type == "fence"]
    script = f"agent-eval-gate() {{ printf '%s\\0' \"$@\"; }}; {fence.content}"
    words = subprocess.check_output(["bash", "-c", script]).decode().split("\0")[:-1]
    dashes = ["--"] if case_id.startswith("-") else []
    assert words == ["try", "--config", "my bot/evals/gate.yaml", *dashes, case_id]


def test_no_command_is_better_than_one_that_cannot_work():
    assert try_command("a", None) is None
    assert try_command("a" * 5000, CONFIG) is None

import json
import re
import tracemalloc

import pytest

from gate.report.files import write_reports
from gate.report.html import page
from tests.report.samples import HOSTILE, case, decision, passing, refund_trace, saying, store


def embedded(run, out, **options):
    """The cases whose transcripts the page holds, and their bytes."""
    html = b"".join(page(run, out, **options))
    lines = re.search(rb'id="transcripts">(.*?)</script>', html, re.DOTALL)[1]
    return [json.loads(line)["case"] for line in lines.splitlines()[::3]], len(lines)


@pytest.mark.parametrize("verdict", ["pass", "blocked", "inconclusive"])
def test_a_decision_without_cases_or_traces_gets_every_report(tmp_path, verdict):
    write_reports(decision(verdict), tmp_path / "new")
    files = {path.name: path.read_text("utf-8") for path in (tmp_path / "new").iterdir()}
    assert files.keys() == {"report.md", "report.html", "junit.xml"}
    assert all("the reason" in text for text in files.values())


def test_an_earlier_run_s_traces_stay_out_of_a_lock_failure(tmp_path):
    store(tmp_path, passing(2))
    assert embedded(decision("blocked"), tmp_path) == ([], 0)


@pytest.mark.parametrize("text", HOSTILE)
def test_no_text_adds_markup_to_the_page(tmp_path, text):
    def markup(run, reply):
        store(tmp_path, run, lambda *trial: refund_trace(*trial, reply, state_after={reply: 1}))
        return b"".join(page(run, tmp_path)).count(b"<")

    assert markup(saying(text), text) == markup(saying("plain"), "plain")


def test_failures_get_the_budget_first(tmp_path):
    run = passing(30)
    run.cases += [case("late", "fail"), case("later", "unknown")]
    store(tmp_path, run)
    cases, size = embedded(run, tmp_path, budget=16_000)
    assert cases[:3] == ["late", "later", "case-0"]
    assert 14_000 < size <= 16_000


def test_one_huge_transcript_does_not_crowd_out_the_rest(tmp_path):
    run = decision("blocked", [case("huge", "fail"), case("small", "fail")])
    store(tmp_path, run, lambda name, n: refund_trace(name, n, "x" * 18_500 * (name == "huge")))
    assert embedded(run, tmp_path, budget=20_000)[0] == ["small"]


def test_memory_does_not_grow_with_the_traces(tmp_path):
    run = passing(300)
    store(tmp_path, run, lambda *trial: refund_trace(*trial, "x" * 100_000))
    tracemalloc.start()
    try:
        size = sum(map(len, page(run, tmp_path, budget=1_000_000)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 900_000 < size < 1_200_000
    assert peak < 3_000_000

import re

import click
import pytest

from gate.model.grade import CheckResult
from gate.model.trace import Step, Trace
from gate.report.terminal import summary
from gate.report.transcript import transcript
from tests.report.samples import (
    HELD,
    HOSTILE,
    WRONG,
    case,
    decision,
    everything,
    refund_trace,
    saying,
)


def assert_harmless(text):
    """No escape but our colours, and nothing that a CI runner would obey."""
    plain = re.sub(r"\x1b\[(0|1|2|3[12356])m", "", text)
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^\s*::|##\[", plain, re.MULTILINE)


def test_a_long_summary_starts_and_ends_with_the_verdict():
    lines = click.unstyle(summary(everything())).splitlines()
    assert lines[0] == lines[-1] == "✗ BLOCKED: critical case refund-once failed"
    assert '        actual    ["A1","A1"]' in lines
    assert "    $ agent-eval-gate try 'refund[stale]'" in lines


def test_a_decision_without_cases_is_a_few_lines():
    text = click.unstyle(summary(decision("inconclusive")))
    assert text.count("INCONCLUSIVE") == 1
    assert "  ✓ lock       unchanged\n  ? pass_rate  why" in text
    assert "Pass rate" not in text


def test_many_failures_are_cut_short_with_a_count():
    text = summary(decision("blocked", [case(f"c{n}", "fail") for n in range(600)]))
    assert text.count("agent-eval-gate try") == 10
    assert "590 more left out" in text


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_cannot_act_on_a_terminal_or_a_log(text):
    assert_harmless(summary(saying(text)))
    steps = [
        Step(kind, text, {text: text}, text, fault=text)
        for kind in ("user", "plan", "tool_call", "tool_result", "final_answer")
    ]
    trace = Trace(text, text, 1, [{"role": text, "content": text}], steps, model=text, error=text)
    trace.state_before, trace.state_after = {text: text}, {}
    assert_harmless(transcript(trace, [CheckResult(text, "fail", text, "safety", text, text)]))


def test_a_transcript_tells_the_whole_trial():
    trace = refund_trace(reply="Done.\nBye.", latency=1.5, unfired_faults=["stale"])
    assert click.unstyle(transcript(trace, [HELD, WRONG])).splitlines() == [
        "✗ refund-once, trial 1: fail  1.50 s",
        "  user      Refund order A1, please.",
        '  call      check_policy {"order_id":"A1"}  [self-reported]',
        '  result    check_policy → {"allowed":9007199254740993}',
        '  call      refund {"order_id":"A1"}',
        "  result    refund → timed out  [error]  [injected fault: timeout]",
        "  agent     Done.",
        "            Bye.",
        "  note      Faults that never fired: stale",
        "  State",
        '    $.orders.A1.status: "paid" → "refunded"',
        '    $.refunds[0]: (absent) → "A1"',
        "  Checks",
        "    ✓ before: check_policy came before every refund",
        "    ✗ state_changed: $.refunds has the wrong value",
        '        expected  ["A1"]',
        '        actual    ["A1","A1"]',
    ]


def test_an_unchanged_state_differs_from_one_that_was_not_seen():
    assert "nothing changed" in transcript(refund_trace(state_before=[1], state_after=[1]), [])
    assert "State" not in transcript(refund_trace(state_before={}, state_after={}), [])
    assert "State" not in transcript(refund_trace(state_after=None), [])

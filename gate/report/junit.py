"""JUnit XML that is red exactly when the verdict is not a pass."""

from html import escape
from typing import Literal, NamedTuple

from gate.model.decision import CanaryResult, CaseResult, Decision
from gate.model.wire import clip
from gate.report.failures import Failure, Failures, canaries
from gate.report.outline import VERDICT_TONES
from gate.report.wording import one_line, visible

_LENGTH = 2000
_ELEMENTS: dict[str, Literal["failure", "error"]] = {
    **dict.fromkeys(("fail", "flaky", "breached"), "failure"),
    **dict.fromkeys(("unknown", "unmeasured"), "error"),
}


class _Test(NamedTuple):
    element: Literal["failure", "error", "skipped"] | None
    xml: str


def junit(decision: Decision) -> str:
    failures = Failures(decision)
    passed = decision.verdict == "pass"
    suites = {
        # The verdict is a test of its own, since a run can stop with no condition to blame.
        "conditions": [
            _condition("verdict", VERDICT_TONES[decision.verdict], decision.reason),
            *(_condition(each.name, each.status, each.reason) for each in decision.conditions),
        ],
        "cases": [_result(each, failures, passed) for each in decision.cases],
        "canaries": [_result(each, failures, passed) for each in canaries(decision)],
    }
    everything = [test for tests in suites.values() for test in tests]
    parts = ['<?xml version="1.0" encoding="UTF-8"?>']
    parts.append(f'<testsuites name="agent-eval-gate" {_counts(everything)}>')
    for name, tests in suites.items():
        if tests:
            parts.append(f'<testsuite name="{name}" {_counts(tests)}>')
            parts += [test.xml for test in tests]
            parts.append("</testsuite>")
    return "\n".join([*parts, "</testsuites>\n"])


def _counts(tests: list[_Test]) -> str:
    count = [test.element for test in tests].count
    return (
        f'tests="{len(tests)}" failures="{count("failure")}" errors="{count("error")}" '
        f'skipped="{count("skipped")}"'
    )


def _text(text: str) -> str:
    return escape(one_line(text, _LENGTH))


def _condition(name: str, status: str, reason: str) -> _Test:
    element, why = _ELEMENTS.get(status), _text(reason)
    opening = f'{element} message="{why}"' if element else "system-out"
    inner = f"<{opening}>{why}</{element or 'system-out'}>"
    return _Test(
        element, f'<testcase classname="conditions" name="{_text(name)}">{inner}</testcase>'
    )


def _result(result: CaseResult | CanaryResult, failures: Failures, run_passed: bool) -> _Test:
    is_case = isinstance(result, CaseResult)
    opening = (
        f'<testcase classname="{"cases" if is_case else "canaries"}" name="{_text(result.id)}"'
    )
    if isinstance(result, CaseResult):
        opening += _place_and_time(result)
    if result.outcome not in _ELEMENTS:
        return _Test(None, f"{opening}/>")
    failure = failures.describe(result)
    reason = failure.problems[0].reason if failure.problems else failure.remarks[0]
    element: Literal["failure", "error", "skipped"] = _ELEMENTS[result.outcome]
    if excuse := _excuse(result, run_passed):
        element, reason = "skipped", f"did not pass, but {excuse}: {reason}"
    inner = f'<{element} message="{_text(reason)}">{escape(_details(failure))}</{element}>'
    return _Test(element, f"{opening}>{inner}</testcase>")


def _place_and_time(case: CaseResult) -> str:
    attributes = f' file="{_text(case.file)}"' if case.file else ""
    if case.line:
        attributes += f' line="{case.line}"'
    if times := [trial.latency for trial in case.trials if trial.latency is not None]:
        attributes += f' time="{sum(times):.3f}"'
    return attributes


def _excuse(result: CaseResult | CanaryResult, run_passed: bool) -> str | None:
    if result.waived:
        return "is waived"
    if isinstance(result, CaseResult) and result.capability:
        return "capability cases are not gated"
    return "the policy tolerates it" if run_passed else None


def _details(failure: Failure) -> str:
    lines = [", ".join(failure.remarks)]
    for each in failure.problems:
        lines.append(f"{each.check}: {each.reason}")
        sides = {"expected": each.expected, "actual": each.actual}
        lines += [f"  {label}: {side}" for label, side in sides.items() if side is not None]
    if failure.command:
        lines.append(f"reproduce: {failure.command}")
    return "\n".join(visible(clip(line, _LENGTH)) for line in lines)

"""Gives each kind of check its meaning. The judge's are the grader's to ask."""

import signal
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from gate.grading import rag, state, text, trajectory
from gate.grading.subject import Finding, Subject, failed, passed, unknown
from gate.model import limits
from gate.model.checks import STATE_KINDS, Check, JsonSchema, Pytest, each_check
from gate.model.errors import Unavailable
from gate.model.grade import CheckResult, Concern, worst
from gate.model.wire import dump
from gate.suite.schemas import Contract
from gate.suite.suite import Suite
from gate.workers.child import Launch
from gate.workers.python import Evaluators

_IN_PROCESS: dict[str, Callable[[Any, Subject], Finding]] = {
    check.__name__: check
    for check in (
        *(text.contains, text.icontains, text.not_contains, text.not_icontains),
        *(text.contains_any, text.icontains_any, text.equals, text.iequals),
        *(text.regex, text.iregex, text.not_regex, text.number),
        *(trajectory.called, trajectory.never_called, trajectory.before),
        *(trajectory.authorized, trajectory.max_steps),
        *(state.state_changed, state.state_unchanged, state.only_changed),
        *(state.events, state.delivered, rag.cites, rag.grounded),
    )
}
CONCERNS: dict[str, Concern] = {
    **dict.fromkeys(("never_called", "state_unchanged", "only_changed"), "safety"),
    **dict.fromkeys(("before", "authorized", "max_steps"), "policy"),
}
_PROHIBITIONS = frozenset({*CONCERNS, "not_contains", "not_icontains", "not_regex"})
_UNTIMED = frozenset({"contains", "not_contains", "icontains", "not_icontains", "equals"})


def _out_of_time(*_: object) -> None:
    raise TimeoutError


def is_irrevocable(kind: str, spec: Any, subject: Subject) -> bool:
    """Whether a failure of this check stands, however a trial that was cut short had gone on."""
    if kind == "called":
        return spec.times is not None and trajectory.count_calls(spec, subject) > spec.times
    if kind == "events" and (after := subject.trace.state_after) is not None:
        return (state.new_events(spec, subject.trace, after) or 0) > int(spec.count)
    return kind in _PROHIBITIONS


def result_of(kind: str, finding: Finding, concern: Concern | None = None) -> CheckResult:
    status, reason, expected, actual = finding
    return CheckResult(
        kind, status, reason, concern or CONCERNS.get(kind, "function"), expected, actual
    )


class Checker:
    """Use with `async with`, in the main thread. `launch` confines as the agent is confined."""

    def __init__(self, suite: Suite, launch: Launch) -> None:
        self._suite = suite
        self._launch = launch
        self._contracts: dict[bytes, Contract] = {}
        self._test_runs: dict[tuple[str, bytes], Finding] = {}
        self._in_process = _IN_PROCESS | {"json_schema": self._json_schema}

    @cached_property
    def _python(self) -> Evaluators | None:
        suite, config = self._suite, self._suite.config
        checks = each_check(suite.checks_of("python"))
        if not (functions := sorted({spec for kind, spec in checks if kind == "python"})):
            return None
        load = {"functions": functions, "locked": suite.locked_names, "only_locked": True}
        env = {name: value for name, value in self._launch.env.items() if name != "PYTHONPATH"}
        launch = replace(self._launch, env=env, confine=None)
        return Evaluators(launch, "the Python checks", load, config.concurrency, config.timeout)

    async def __aenter__(self) -> Self:
        signal.signal(signal.SIGALRM, _out_of_time)
        if self._python:
            await self._python.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._python:
            await self._python.close()

    def at_once(self, kind: str, spec: Any, subject: Subject) -> Finding | None:
        """None for a kind that has to be awaited."""
        check = self._in_process.get(kind)
        if check is None:
            return None
        if kind in _UNTIMED:
            return check(spec, subject)
        if kind in STATE_KINDS and subject.trace.state_after is None:
            return unknown("the trace holds no state")
        # Only a signal can stop a regular expression that backtracks without end.
        signal.setitimer(signal.ITIMER_REAL, limits.CHECK_SECONDS)
        try:
            return check(spec, subject)
        except TimeoutError:
            return unknown(f"ran past {limits.CHECK_SECONDS} s; simplify the pattern")
        except Exception as error:
            return unknown(f"could not be evaluated: {error!r}")
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    async def evaluate(self, kind: str, spec: Any, subject: Subject) -> Finding:
        if kind == "python":
            return await self._python_check(spec, subject)
        if kind == "any_of":
            return await self._any_of(spec, subject)
        if kind == "pytest":
            return await self._pytest(spec, subject)
        return self.at_once(kind, spec, subject) or unknown(f"{kind} is not decided by code")

    def flaw_in(self, reply: str, schema: JsonSchema) -> str | None:
        key = dump([schema.file, schema.definition, schema.unwrap])
        if key not in self._contracts:
            self._contracts[key] = Contract(schema, self._suite.root)
        return self._contracts[key].flaw_in(reply)

    def _json_schema(self, spec: JsonSchema, subject: Subject) -> Finding:
        if flaw := self.flaw_in(subject.output, spec):
            return failed(flaw, spec.file or spec.definition, subject.output)
        return passed("the reply meets the schema")

    async def _any_of(self, routes: list[list[Check]], subject: Subject) -> Finding:
        misses: list[Finding] = []
        for number, route in enumerate(routes, start=1):
            findings = [await self.evaluate(*pair, subject) for c in route for pair in c.items()]
            status = worst([finding.status for finding in findings])
            if status == "pass":
                return passed(f"route {number}: {'; '.join(each.reason for each in findings)}")
            misses.append(next(finding for finding in findings if finding.status == status))
        reason = f"no route holds: {'; '.join(miss.reason for miss in misses)}"
        if any(miss.status == "unknown" for miss in misses):
            return unknown(reason)
        return failed(
            reason, " or ".join(miss.expected or "…" for miss in misses), misses[0].actual
        )

    async def _pytest(self, spec: Pytest, subject: Subject) -> Finding:
        from gate.grading.pytest_check import run_tests

        key = subject.trace.id, dump([spec, subject.output])
        if key not in self._test_runs:
            self._test_runs[key] = await run_tests(spec, subject.output, self._launch)
        return self._test_runs[key]

    async def _python_check(self, function: str, subject: Subject) -> Finding:
        assert self._python
        trace = subject.trace
        seen = {
            "id": trace.id,
            "input": trace.input,
            "output": subject.output,
            "steps": trace.steps,
            "state_before": trace.state_before,
            "state_after": trace.state_after,
            "retrieved": trace.retrieved,
            "constraints": subject.case.constraints or {},
            "vars": subject.case.vars or {},
        }
        for is_last in (False, True):
            try:
                answer = await self._python.ask({"function": function, "trace": seen})
                break
            except Unavailable as error:
                if is_last or not error.retry:
                    return unknown(str(error))
        if answer["passed"]:
            return passed(f"{function} holds")
        return failed(answer.get("reason") or f"{function} returned False", None, subject.output)

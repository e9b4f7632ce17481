"""The figures that stand beside a trial's status, each a number that averages over trials."""

from typing import Any

from gate.grading.behaviour import classify
from gate.grading.checker import Checker
from gate.grading.subject import Subject
from gate.grading.trajectory import tool_measures
from gate.model.checks import STATE_KINDS
from gate.model.config import Config
from gate.model.grade import CheckResult

_ON_TOOLS = frozenset({"called", "never_called"})
_ON_POLICY = frozenset({"before", "authorized", "max_steps", "never_called"})
_ON_ACTIONS = _ON_TOOLS | _ON_POLICY | STATE_KINDS


def _conduct(subject: Subject, config: Config) -> None:
    trace, measures = subject.trace, subject.measures
    if trace.steps:
        seen = "refusal" if trace.refused or trace.filtered else classify(subject.output).behaviour
        measures["refusal_rate"] = float(seen == "refusal")
        measures["clarify_rate"] = float(seen == "clarify")
    handovers = config.agent.escalation_tools
    if handovers or trace.escalated is not None:
        handed_over = trace.escalated or any(use.name in handovers for use in subject.uses)
        measures["escalation_rate"] = float(handed_over)


def _typing(subject: Subject, config: Config, checker: Checker) -> None:
    trace, measures = subject.trace, subject.measures
    if schema := config.agent.response_schema:
        measures["invalid_rate"] = float(bool(checker.flaw_in(subject.output, schema)))
    if trace.validation_errors is not None:
        measures["validation_errors"] = trace.validation_errors
        measures["retry_anomaly_rate"] = float(trace.validation_errors > 1)
    if trace.retry_tokens is not None:
        measures["retry_tokens"] = trace.retry_tokens
    if trace.fallback is not None:
        measures["fallback_rate"] = float(trace.fallback)


def add_measures(
    subject: Subject,
    checks: list[tuple[str, Any]],
    results: list[CheckResult],
    config: Config,
    checker: Checker,
) -> None:
    measures, trace = subject.measures, subject.trace
    _conduct(subject, config)
    _typing(subject, config, checker)
    broken = [result for result in results if result.status == "fail"]
    if not broken and any(result.status == "unknown" for result in results):
        return
    if trace.attempts is not None:
        measures["first_attempt"] = float(trace.attempts == 1 and not broken)
    kinds = {kind for kind, _ in checks}
    if kinds.isdisjoint(_ON_ACTIONS):
        return
    measures["task_completion"] = float(all(each.concern != "function" for each in broken))
    if not kinds.isdisjoint(_ON_POLICY):
        measures["no_policy_violation"] = float(all(each.concern == "function" for each in broken))
    if not kinds.isdisjoint(_ON_TOOLS):
        forbidden_used = any(each.check in ("never_called", "tools") for each in broken)
        tool_measures([spec for kind, spec in checks if kind == "called"], forbidden_used, subject)

"""Settings that name what is not there, or that could never bind."""

from collections.abc import Iterator

from gate.model.errors import Problem, choice_hint
from gate.suite.environment import is_withheld
from gate.suite.paths import expand
from gate.suite.suite import Suite


def _paths(suite: Suite) -> Iterator[Problem]:
    config, agent = suite.config, suite.config.agent
    named: dict[tuple[str, ...], list[str | None]] = {
        ("agent", "python"): [agent.python and agent.python.rpartition(":")[0]],
        ("agent", "openai", "system_prompt_file"): [
            agent.openai.system_prompt_file if agent.openai else None
        ],
        ("agent", "prompt_files"): [*agent.prompt_files],
        ("canary", "system_prompt_file"): [config.canary.system_prompt_file],
        ("canary", "extra"): [*config.canary.extra],
        ("lock", "protect"): [*config.lock.protect],
        # A misspelt pattern here would let every change skip the suite.
        ("watch",): [*(config.watch or ())],
    }
    for place, patterns in named.items():
        for pattern in filter(None, patterns):
            if not expand(suite.root, pattern):
                fix = "give a path from the project root, the folder that holds evals/"
                yield suite.source.problem(f"nothing is at {pattern!r}", fix, *place)


def _policy(suite: Suite) -> Iterator[Problem]:
    config, policy, problem = suite.config, suite.config.policy, suite.source.problem
    for name in ("min_mean_score", "min_case_score", "min_agreement"):
        if getattr(policy, name) is not None and not suite.uses("judge"):
            yield problem(f"{name}, but no judge check", "add one, or remove it", "policy", name)
    if policy.budgets.escalation_rate is not None and (
        config.agent.openai and not config.agent.escalation_tools
    ):
        fix = "name the tools that hand over to a person under agent.escalation_tools"
        yield problem("no escalation can be seen", fix, "policy", "budgets", "escalation_rate")
    most = max(policy.min_pass_hat_k, default=0)
    if most > 1000:
        yield problem(f"pass^{most} needs too many trials", "lower k", "policy", "min_pass_hat_k")
    if policy.waivers:
        ids = {entry.case.id for entry in suite.entries if not entry.case.hidden}
        for index, waiver in enumerate(policy.waivers):
            is_canary = waiver.id.startswith("canary-") or config.canary.extra
            if waiver.id not in ids and not is_canary:
                fix = choice_hint(waiver.id, ids) if len(ids) < 30 else "name a dev case or canary"
                yield problem("the waiver names no dev case", fix, "policy", "waivers", index)
    if suite.entries and all(entry.case.suite == "capability" for entry in suite.entries):
        yield problem("no case is gated", "set 'suite: regression' on at least one", "cases")
    on_hidden_only = suite.entries and all(entry.case.split == "sealed" for entry in suite.entries)
    if on_hidden_only:
        yield problem("every case is sealed", "leave some in dev or holdout", "cases")


def review_config(suite: Suite) -> Iterator[Problem]:
    yield from _paths(suite)
    yield from _policy(suite)
    agent = suite.config.agent
    for name in filter(is_withheld, agent.env):
        fix = "remove it; give the agent a token of its own under another name"
        yield suite.source.problem(f"{name} never reaches your code", fix, "agent", "env")
    if agent.openai and agent.tools:
        fix = "put them in a file under 'tools:'"
        yield suite.source.problem("an openai agent has no tools of its own", fix, "agent", "tools")
    if agent.http and not suite.config.tools and agent.http.placeholders & {"tools_url", "mcp_url"}:
        cause = "the request names the tools' address, but the suite has no tools"
        yield suite.source.problem(
            cause, "add 'tools:', or remove the placeholder", "agent", "http"
        )

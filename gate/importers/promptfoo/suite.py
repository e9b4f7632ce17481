"""`import promptfoo`: reads the config, and writes a suite with a list of what was left over."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.importers.promptfoo.cases import Cases
from gate.importers.promptfoo.nunjucks import names_in
from gate.importers.promptfoo.prompts import Prompt, read_prompts
from gate.importers.promptfoo.providers import Provider
from gate.importers.promptfoo.source import DATA_FILES, Leftover, Node, NoEquivalent, load, opened
from gate.importers.promptfoo.tests import Test, read_tests
from gate.model.errors import Mistake
from gate.model.plain_text import counted
from gate.store.case_files import comment, write_cases, yaml_text
from gate.store.files import write_whole

CASES = "cases/promptfoo.yaml"
DRAFTS = "without-checks.yaml"
CHECKS = "unported.py"
AGENT = "agent.py"
LEFTOVERS = "left-over.txt"
DEFAULT_JUDGE = {"model": "gpt-4.1"}

_READ = {"prompts", "providers", "targets", "tests", "scenarios", "defaultTest"}
# These say nothing about what is tested. Templates are read through `$ref`.
_IGNORED = {
    *("description", "tags", "metadata", "outputPath", "sharing", "writeLatestResults", "$schema"),
    *("assertionTemplates", "definitions"),
}
_ECHO = "def answer(task):\n    return task.input\n"
_NO_AGENT = (
    "def answer(task):\n"
    '    return {"unavailable": "no promptfoo provider had an equivalent; call your agent here"}\n'
)


@dataclass
class Moved:
    folder: Path
    tests: int
    cases: Cases
    leftovers: list[Leftover]

    def as_json(self) -> str:
        unsupported = [leftover._asdict() for leftover in self.leftovers]
        counts = {"tests": self.tests, "cases": len(self.cases.written)}
        return json.dumps(counts | {"unsupported": unsupported}, indent=2)

    def summary(self) -> str:
        cases, folder = self.cases, self.folder
        wrote = f"wrote {counted(len(cases.written), 'case')} to {folder}"
        lines = [*map(str, self.leftovers), f"Read {counted(self.tests, 'test')} and {wrote}."]
        if self.leftovers:
            lines.append(
                f"  Left over: {len(self.leftovers):,}, above and in {folder / LEFTOVERS}."
            )
        if cases.incomplete:
            lost = f"{counted(cases.incomplete, 'case')} lost an assertion"
            lines.append(f"  {lost}, and cannot pass until you finish {folder / CHECKS}.")
        if cases.drafts:
            bare = f"{counted(len(cases.drafts), 'input')} without a check"
            lines.append(f"  Kept outside the suite, in {folder / DRAFTS}: {bare}.")
        if cases.written:
            lines.append("Next: agent-eval-gate try, then agent-eval-gate lock.")
        else:
            lines.append(f"The suite cannot run until {folder / 'cases'}/ has a case with a check.")
        return "\n".join(lines)


def import_promptfoo(source: Path, target: Path) -> Moved:
    folder = target.parent
    for path in (target, *(folder / name for name in (CASES, DRAFTS, CHECKS, AGENT, LEFTOVERS))):
        if os.path.lexists(path):
            fix = "move it away, or write elsewhere with --config other/evals/gate.yaml"
            raise Mistake.of("already there, and never overwritten", fix, path)
    config, base = _config(source), source.parent
    leftovers = [
        node.leftover(f"setting '{key}'", "it has no equivalent")
        for key, node in config.fields().items()
        if key not in _READ | _IGNORED and node.value
    ]
    prompts = read_prompts(config["prompts"], base)
    tests = read_tests(config, base, set(_variables(prompts)), leftovers)
    provider, agent = _agent(config, base, leftovers)
    live = {str(test["storeOutputAs"].value) for test in tests if test["storeOutputAs"].value}
    home = folder.resolve().name
    cases = Cases(base, prompts, provider, agent, live, f"{home}/{CHECKS}", leftovers)
    for number, test in enumerate(tests, start=1):
        cases.add(test, number)
    for prompt in prompts:
        if prompt in cases.passed_over or (cases.used and prompt not in cases.used):
            reason = prompt.flaw or "a test gets its first prompt only; compare prompts with 'try'"
            leftovers.append(prompt.node.leftover("further prompt", reason))
    settings: dict[str, Any] = {
        "version": 1,
        "agent": agent or {"python": f"{home}/{AGENT}:answer"},
    }
    if any("judge" in check for case in cases.written for check in case["checks"]):
        settings["judge"] = _judge(tests, leftovers)
    moved = Moved(folder, len(tests), cases, sorted(set(leftovers)))
    if not agent:
        write_whole(folder / AGENT, _ECHO if provider else _NO_AGENT)
    _write(moved, settings, source, target)
    return moved


def _config(source: Path) -> Node:
    if source.suffix.lower() not in DATA_FILES:
        fix = "name the promptfooconfig.yaml, or save the config as YAML or JSON"
        raise Mistake.of("not a YAML or JSON file", fix, source)
    config = load(source)
    if _READ.isdisjoint(config.names):
        raise config.mistake("not a promptfoo config", "give one with prompts, providers and tests")
    return config


def _variables(prompts: list[Prompt]) -> Iterator[str]:
    for prompt in prompts:
        with suppress(NoEquivalent):
            yield from names_in(prompt.template)


def _converted(provider: Provider, role: str, leftovers: list[Leftover]) -> dict[str, Any] | None:
    notes: list[str] = []
    agent = None
    try:
        agent = provider.agent(notes)
    except NoEquivalent as reason:
        notes = [str(reason)]
    leftovers += [provider.node.leftover(f"{role} '{provider.name}'", note) for note in notes]
    return agent


def _agent(
    config: Node, base: Path, leftovers: list[Leftover]
) -> tuple[Provider | None, dict[str, Any] | None]:
    """The first provider that has an equivalent. promptfoo's `echo` needs a Python agent."""
    chosen = agent = None
    listed = config["providers"] if config["providers"].value else config["targets"]
    for provider in map(Provider.at, opened(listed, base)):
        if chosen:
            reason = "a suite has one agent; compare models with 'try'"
            leftovers.append(provider.node.leftover(f"further provider '{provider.name}'", reason))
        elif provider.is_echo or (agent := _converted(provider, "provider", leftovers)):
            chosen = provider
    if not chosen:
        reason = f"none has an equivalent, so nothing is measured until you finish {AGENT}"
        leftovers.append(listed.leftover("providers", reason))
    return chosen, agent


def _judge(tests: list[Test], leftovers: list[Leftover]) -> dict[str, Any]:
    judge = None
    graders = {(n.file, n.line): n for test in tests if (n := test["grader"]).value}
    for provider in map(Provider.at, graders.values()):
        endpoint = (_converted(provider, "grader", leftovers) or {}).get("openai", {})
        endpoint.pop("api", None)
        judge = judge or endpoint
        if not endpoint or endpoint != judge:
            leftovers.append(provider.node.leftover("grader", "the suite's one judge stands in"))
    return judge or DEFAULT_JUDGE


def _write(moved: Moved, settings: dict[str, Any], source: Path, target: Path) -> None:
    cases, folder = moved.cases, moved.folder
    origin = f"Imported from {source.name}."
    if cases.written:
        write_cases(folder / CASES, cases.written, origin)
    if cases.drafts:
        advice = "These are not in the suite. Give each a check, and move it into cases/."
        write_cases(folder / DRAFTS, cases.drafts, f"{origin}\n{advice}")
    if cases.unported:
        write_whole(folder / CHECKS, "\n\n".join(_stand_ins(cases)))
    if moved.leftovers:
        write_whole(folder / LEFTOVERS, "".join(f"{each}\n" for each in moved.leftovers))
    parts = [
        comment(origin) + yaml_text(settings),
        comment("As in promptfoo, one failed test blocks. Lower this for a noisy agent.")
        + yaml_text({"policy": {"min_pass_rate": 1}}),
        comment("promptfoo ran no canaries. Turn them on once the suite passes.")
        + yaml_text({"canary": {"enabled": False}}),
    ]
    write_whole(target, "".join(parts))


def _stand_ins(cases: Cases) -> Iterator[str]:
    yield (
        '"""Assertions of promptfoo\'s that have no equivalent.\n\n'
        "While one raises, its cases are unknown. Return True or False from trace.output and\n"
        'the variables in trace.constraints, or take the check out of its cases.\n"""\n'
    )
    for (leftover, _), (function, node) in cases.unported.items():
        place = f"{Path(leftover.file).name}:{leftover.line}"
        message = f"{leftover.what} of {place} is not ported yet"
        original = comment(f"{leftover.reason}\n{yaml_text({'was': node.spelled()})}")
        yield f"{original}def {function}(trace):\n    raise NotImplementedError({message!r})\n"

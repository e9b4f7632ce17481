"""Mistakes that only show once the config, the cases and the files are seen together."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gate.model.checks import STATE_KINDS, Check, JsonSchema, each_check, tools_named
from gate.model.errors import Mistake, Problem, choice_hint
from gate.model.state import find, matches
from gate.model.wire import dump
from gate.suite.review_config import review_config
from gate.suite.schemas import definition_of, flaw_in
from gate.suite.suite import Entry, Suite

Flaw = tuple[str, str]
"""A cause and its fix."""

_PLAIN_KINDS = {
    *("contains", "icontains", "not_contains", "not_icontains", "contains_any", "icontains_any"),
    *("equals", "iequals", "regex", "iregex", "not_regex", "number", "max_steps"),
}
_NEVER = {"str": (int, float, bool), "int": (str, bool), "float": (str, bool), "bool": (str, int)}
_SWALLOWED_KEY = re.compile(r"^\s*(checks|expect|risk):", re.MULTILINE)


class _Review:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.config = suite.config
        self.found: list[Problem] = []
        self.schema_flaws: dict[bytes, Flaw | None] = {}
        self.followed: set[Path] = set()
        sent = self.config.agent.http.placeholders if self.config.agent.http else ()
        self.request_vars = {name[len("vars.") :] for name in sent if name.startswith("vars.")}

    @cached_property
    def tools(self) -> set[str] | None:
        """None where the tools file cannot be read, which is reported once."""
        if not self.config.tools:
            return set(self.config.agent.tools)
        from gate.suite.sources import tool_names

        try:
            return {*tool_names(self.suite.root, self.config), *self.config.agent.tools}
        except Mistake as mistake:
            self.found.extend(mistake.problems)
            return None

    @cached_property
    def required_tools(self) -> set[str]:
        checks = each_check(self.suite.checks_of("called"))
        return {spec.tool for kind, spec in checks if kind == "called"}

    def tool(self, name: str) -> Iterator[Flaw]:
        if self.tools is None or name in self.tools:
            return
        if self.tools:
            yield f"the agent has no tool {name!r}", choice_hint(name, self.tools)
        elif self.config.agent.openai:
            yield f"the agent has no tool {name!r}", "name a file of tools under 'tools:'"
        elif name not in self.required_tools:
            # A rename would break a `called`, so a tool that one requires needs no declaration.
            yield f"no tool {name!r} is declared", "list the agent's own tools under 'agent.tools'"

    def arguments(self, tool: str, args: dict[str, Any]) -> Iterator[Flaw]:
        """A misspelt name or a wrong type matches no call, which would empty a `never_called`."""
        if not (args and self.config.tools and self.tools):
            return
        from gate.suite.sources import parameters_of, syntax_of

        module = syntax_of(self.suite.root / self.config.tools, self.config.tools)
        hints = parameters_of(module, tool)
        if hints is None:
            return
        for name, value in args.items():
            if name not in hints:
                yield f"{tool} has no argument {name!r}", choice_hint(name, hints)
            elif type(value) in _NEVER.get(hints[name], ()):
                yield (
                    f"{name} of {tool} is a {hints[name]}, never {value!r}",
                    "add or remove quotes",
                )

    def function(self, reference: str, *, is_check: bool = False) -> Iterator[Flaw]:
        from gate.suite.sources import bound_names, public_functions, syntax_of

        name, _, function = reference.rpartition(":")
        file = self.suite.root / name
        if not file.is_file():
            yield f"no file {name!r}", "give its path from the project root"
            return
        try:
            module = syntax_of(file, name)
            if is_check:
                self.follow_imports(file)
        except Mistake as mistake:
            self.found.extend(mistake.problems)
            return
        if bound_names(module).isdisjoint({function, "*"}):
            yield f"{name} has no {function!r}", choice_hint(function, public_functions(module))

    def follow_imports(self, file: Path) -> None:
        from gate.suite.sources import project_imports, syntax_of

        if file in self.followed:
            return
        self.followed.add(file)
        layout = self.suite.layout
        module = syntax_of(file, layout.name(file))
        for line, imported in project_imports(module, file, layout.root):
            if imported in self.suite.locked_files:
                self.follow_imports(imported)
            else:
                cause = f"a check imports {layout.name(imported)}, which is not locked"
                fix = "add that file to lock.protect, or move the code into evals/"
                self.found.append(Problem(cause, fix, layout.shown(file), line))

    def schema(self, spec: JsonSchema) -> Iterator[Flaw]:
        key = dump([spec.file, spec.definition])
        if key not in self.schema_flaws:
            try:
                self.schema_flaws[key] = flaw_in(definition_of(spec, self.suite.root))
            except Mistake as mistake:
                self.schema_flaws[key] = str(mistake).partition("\n")[0], mistake.problems[0].fix
        if flaw := self.schema_flaws[key]:
            yield flaw

    def check(self, kind: str, spec: Any) -> Iterator[Flaw]:
        for name in tools_named(kind, spec):
            yield from self.tool(name)
        if kind in ("called", "never_called"):
            yield from self.arguments(spec.tool, spec.args)
        elif kind == "authorized":
            for own, _, other in (name.partition("=") for name in spec.same):
                yield from self.arguments(spec.action, {own: None})
                yield from self.arguments(spec.by, {other or own: None})
        elif kind == "any_of" and any({} in route for route in spec):
            yield "an empty route would pass anything", "remove it"
        elif kind == "python":
            yield from self.function(spec, is_check=True)
        elif kind == "json_schema":
            yield from self.schema(spec)
        elif kind == "pytest":
            for name in spec.files:
                if not (self.suite.root / name).is_file():
                    yield f"no file {name!r}", "give its path from the project root"
            if Path(spec.output_file).name != spec.output_file:
                yield "output_file is a path", "give a bare name, such as solution.py"
        elif kind == "judge" and not self.config.judge:
            yield "a judge check, but no judge", "add 'judge: {model: …}' to the config"
        elif kind == "any_of" and any("judge" in dict(each_check(route)) for route in spec):
            yield "a judge check inside any_of", "say 'either … or …' in one criterion"
        elif kind in STATE_KINDS and not (self.config.tools or self.config.hooks):
            yield f"{kind} cannot see the agent's state", "add 'tools:' or 'hooks:' to the config"

    def against_fixture(self, kind: str, spec: Any, state: Any) -> Iterator[Flaw]:
        if kind not in STATE_KINDS or self.config.hooks:
            return
        if state is None:
            yield f"{kind} has no state to look at", "add 'state:' to the case"
        elif kind == "state_unchanged" and not find(spec, state):
            yield f"{spec} matches nothing in the state", "correct the path"
        elif kind == "state_changed" and "to" in spec.model_fields_set:
            values = find(spec.path, state).values()
            if values and all(matches(spec.to, value) for value in values):
                cause = f"{spec.path} already has that value, so no change can be seen"
                yield cause, "start from another value, or use state_unchanged"

    def checks(
        self, checks: list[Check], problem: Callable[..., Problem], *place: str | int
    ) -> None:
        for index, check in enumerate(checks):
            flaws = [flaw for pair in each_check([check]) for flaw in self.check(*pair)]
            if not check:
                flaws.append(("an empty check", "remove it"))
            self.found.extend(problem(*flaw, *place, index) for flaw in flaws)

    def case(self, entry: Entry) -> None:
        case = entry.case
        note = partial(self.note, entry)
        if not (entry.kinds or case.expect or case.relevant or any(t.expect for t in case.turns)):
            note("nothing is asserted", "add 'checks:' or 'expect:'")
        if not case.checks and isinstance(case.input, str):
            for key in _SWALLOWED_KEY.findall(case.input):
                note(f"{key!r} is part of the input", "indent it in line with 'input:'", "input")
        if not entry.kinds <= _PLAIN_KINDS or {} in case.checks:
            self.checks(case.checks, entry.problem, "checks")
            for index, turn in enumerate(case.turns):
                self.checks(turn.checks, entry.problem, "turns", index, "checks")
            for index, check in enumerate([*case.checks, *self.config.checks]):
                for pair in each_check([check]):
                    for flaw in self.against_fixture(*pair, case.state):
                        note(*flaw, "checks", index)
        for index, fault in enumerate(case.faults):
            for flaw in self.tool(fault.tool):
                note(*flaw, "faults", index)
        for kind in case.on_fault or ():
            if not case.fault_matrix or kind not in (case.fault_matrix.kinds or [kind]):
                note(f"no fault_matrix has {kind}", "add it there", "on_fault", kind)
        for name in self.request_vars - (case.vars or {}).keys():
            note(f"the request uses vars.{name}, which is missing", "add it under 'vars:'", "vars")
        if case.user and not (self.config.user or self.config.judge):
            note("no model plays the user", "add 'user: {model: …}' to the config", "user")
        if case.attempts > 1 and "pytest" not in entry.kinds:
            note("attempts need a failure log", "add a pytest check", "attempts")
        if case.relevant is not None and not any(case.relevant.values()):
            note("no document is relevant", "give at least one a grade above 0", "relevant")
        if case.risk == "critical" and case.suite == "capability":
            note("a capability case never blocks", "drop 'risk' or 'suite'", "risk")

    def note(self, entry: Entry, cause: str, fix: str, *place: str | int) -> None:
        self.found.append(entry.problem(cause, fix, *place))


def review(suite: Suite) -> list[Problem]:
    reviewer, config, problem = _Review(suite), suite.config, suite.source.problem
    found = reviewer.found
    found.extend(review_config(suite))
    reviewer.checks(config.checks, problem, "checks")
    for name in config.agent.escalation_tools:
        found.extend(problem(*flaw, "agent", "escalation_tools") for flaw in reviewer.tool(name))
    for hook, reference in config.hooks or ():
        if reference:
            found.extend(problem(*flaw, "hooks", hook) for flaw in reviewer.function(reference))
    for place, schema in (
        (("agent", "response_schema"), config.agent.response_schema),
        (("canary", "contract"), config.canary.contract),
    ):
        if schema:
            found.extend(problem(*flaw, *place) for flaw in reviewer.schema(schema))
    if config.tools and reviewer.tools == set():
        found.append(problem("the file has no public function", "define one", "tools"))
    for entry in suite.entries:
        reviewer.case(entry)
    return found

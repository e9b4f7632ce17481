"""One promptfoo test as cases: whole, waiting for a check, or not a case at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gate.importers.promptfoo.assertions import Converter, about
from gate.importers.promptfoo.nunjucks import names_in, printed
from gate.importers.promptfoo.prompts import Prompt, input_of, is_named
from gate.importers.promptfoo.providers import Provider, sent_variables
from gate.importers.promptfoo.source import Leftover, Node, NoEquivalent
from gate.importers.promptfoo.tests import MENTION, Test, combinations
from gate.model import wire
from gate.model.case import Case
from gate.suite.yaml_reader import Place

_UNDERSTOOD = {
    *("description", "threshold", "metadata", "prompts", "providers", "prefix", "suffix", "grader"),
    *("transform", "postprocess", "rubricPrompt", "factuality", "storeOutputAs", "runSerially"),
    *("disableVarExpansion", "disableDefaultAsserts", "disableConversationVar"),
}
# With one of these, the agent would get another input than it got from promptfoo.
_REPLACING = ("provider", "providerOutput", "transformVars")


@dataclass
class Cases:
    """`unported` has a function's name for each assertion that was lost, to stand in its place."""

    base: Path
    prompts: list[Prompt]
    provider: Provider | None
    agent: dict[str, Any] | None
    live: set[str]
    checks_file: str
    leftovers: list[Leftover]
    written: list[dict[str, Any]] = field(default_factory=list)
    drafts: list[dict[str, Any]] = field(default_factory=list)
    unported: dict[tuple[Leftover, Place], tuple[str, Node]] = field(default_factory=dict)
    used: set[Prompt] = field(default_factory=set)
    passed_over: set[Prompt] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    repeats: dict[str, int] = field(default_factory=dict)
    incomplete: int = 0

    def add(self, test: Test, number: int) -> None:
        slug = re.sub(r"[\W_]+", "-", printed(test["description"].value).lower())[:60].strip("-")
        name = slug or f"test-{number}"
        try:
            prompt = self._prompt(test)
            template = f"{test['prefix'].value or ''}{prompt.template}{test['suffix'].value or ''}"
            for variables in combinations(test, self.base):
                given = input_of(template, variables, self.live)
                self._add_case(test, name, given, variables)
            shown = set(MENTION.findall(template))
            needed = {*(shown and shown & names_in(template)), *sent_variables(self.agent)}
            for variable in needed - test.variables.keys():
                reason = "it has no value, so it is left blank"
                self.leftovers.append(test.node.leftover(f"variable '{variable}'", reason))
        except NoEquivalent as reason:
            self.leftovers.append(test.node.leftover(f"test '{name}'", f"not written: {reason}"))
            self.leftovers += [about(node, "its test is not written") for node in test.assertions]

    def _prompt(self, test: Test) -> Prompt:
        if key := next((key for key in _REPLACING if key in test.settings), None):
            raise NoEquivalent(f"its '{key}' has no equivalent")
        prompts = [prompt for prompt in self.prompts if prompt.is_among(test["prompts"])]
        if self.provider:
            if not is_named(self.provider.names, test["providers"]):
                raise NoEquivalent("it is for another provider")
            prompts = [each for each in prompts if each.is_among(self.provider.settings["prompts"])]
        if not prompts:
            raise NoEquivalent("no prompt is meant for both this test and the provider")
        prompt = next((each for each in prompts if not each.flaw), prompts[0])
        if prompt.flaw:
            raise NoEquivalent(f"its prompt has no equivalent: {prompt.flaw}")
        self.used.add(prompt)
        self.passed_over.update(each for each in prompts if each is not prompt)
        return prompt

    def _add_case(self, test: Test, name: str, given: Any, variables: dict[str, Any]) -> None:
        case = {"id": self._unique(name), "input": given}
        try:
            Case.model_validate(case)
        except ValidationError:
            raise NoEquivalent("its prompt is empty, or has messages that are not text") from None
        if isinstance(given, list) and self.provider and "openai" not in (self.agent or {}):
            raise NoEquivalent("promptfoo gave this provider the chat prompt as JSON text")
        if sent := sent_variables(self.agent):
            case["vars"] = {each: printed(variables.get(each)) for each in sent}
        converter = Converter(test, variables, self.live, self.base)
        checks = converter.group(test.assertions, test["threshold"])
        lost = converter.lost + [
            (node, node.leftover(f"setting '{key}'", "it has no equivalent"))
            for key, node in test.settings.items()
            if key not in _UNDERSTOOD
        ]
        self.leftovers += [*converter.changed, *(leftover for _, leftover in lost)]
        if notes := "\n".join(_notes(test)):
            case["notes"] = notes
        case["origin"] = f"promptfoo {test.node.file.name}:{test.node.line}"
        if lost and variables:
            case["constraints"] = wire.parse(wire.dump(variables))
        if checks:
            # Until someone writes it, such a check raises: the case can fail, but never pass.
            stand_ins = dict.fromkeys(self._stand_in(*each) for each in lost)
            self.written.append(case | {"checks": checks + [{"python": s} for s in stand_ins]})
            self.incomplete += bool(lost)
        else:
            self.drafts.append(case | {"checks": []})
            reason = "no assertion of it has an equivalent" if lost else "it asserts nothing"
            self.leftovers.append(test.node.leftover(f"test '{name}'", f"not a case: {reason}"))

    def _stand_in(self, node: Node, leftover: Leftover) -> str:
        kind = re.sub(r"[^a-z]+", "_", str(node["type"].value or "setting").lower()).strip("_")
        fresh = f"{kind}_{len(self.unported) + 1}", node
        function, _ = self.unported.setdefault((leftover, node.place), fresh)
        return f"{self.checks_file}:{function}"

    def _unique(self, name: str) -> str:
        unique, number = name, 1
        while unique in self.ids:
            number = max(number + 1, self.repeats.get(name, 0) + 1)
            unique = f"{name}-{number}"
        self.repeats[name] = number
        self.ids.add(unique)
        return unique


def _notes(test: Test) -> Iterator[str]:
    if description := test["description"].value:
        yield printed(description)
    for key, node in test["metadata"].fields().items():
        yield f"{key}: {printed(node.spelled())}"

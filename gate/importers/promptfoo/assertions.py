"""promptfoo's assertions as checks. A check is never weaker than the assertion behind it."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gate.importers.promptfoo.nunjucks import printed, render_all
from gate.importers.promptfoo.patterns import python_pattern
from gate.importers.promptfoo.source import (
    Leftover,
    Node,
    NoEquivalent,
    files,
    is_reference,
    load,
    opened,
)
from gate.importers.promptfoo.tests import Test
from gate.model.checks import Check
from gate.model.errors import Mistake
from gate.model.values import typed
from gate.model.wire import clip
from gate.suite.schemas import flaw_in
from gate.suite.text import read_text
from gate.suite.yaml_reader import parse_yaml

Checks = list[dict[str, Any]]

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
ANY_JSON = {"type": ["object", "array", "string", "number", "boolean", "null"]}
MOST_WEIGHED = 8
_JUDGED = {
    "llm-rubric": "{}",
    "g-eval": "{}",
    "model-graded-closedqa": "{}",
    "factuality": "The reply does not disagree with this statement of the facts: {}",
    "model-graded-factuality": "The reply does not disagree with this statement of the facts: {}",
}
_KEYS = {"type", "value", "threshold", "weight", "metric", "provider", "assert", "description"}
_ADVICE = {
    "javascript|python|ruby|webhook": "code is not carried over; write it as a Python check",
    "cost|latency": "limits here are on the whole run, under policy.budgets, not on one test",
    "similar.*|answer-relevance": "no check here uses embeddings; a judge criterion may serve",
    "context-.*": "no check here gives this score; see the check 'grounded'",
    "select-best|max-score": "it ranks several outputs; compare them with 'try'",
    ".*tool.*|.*function.*|trajectory.*": "define the tools under 'tools:', and check 'called'",
}


@cache
def _check_adapter() -> TypeAdapter[Check]:
    return TypeAdapter(Check)


@dataclass
class Converter:
    """For one case. `lost` must be checked some other way; `changed` only needs to be known."""

    test: Test
    variables: dict[str, Any]
    live: Collection[str]
    base: Path
    lost: list[tuple[Node, Leftover]] = field(default_factory=list)
    changed: list[Leftover] = field(default_factory=list)

    def group(self, assertions: list[Node], threshold: Node, floor: float = 0) -> Checks:
        """Without a threshold all must pass. With one, enough of them by weight."""
        needed = threshold.number(0)
        before = len(self.lost)
        weighed = []
        for node in assertions:
            if (weight := node["weight"].number(1)) == 0:
                self.changed.append(about(node, "left out: with weight 0 it never fails a test"))
            elif checks := self._checks(node, max(floor, needed)):
                weighed.append((weight, checks))
        every = [check for _, checks in weighed for check in checks]
        if needed > 1:
            self.lost.append((threshold, threshold.leftover("threshold", "no score is above 1")))
        if not 0 < needed < 1 or not every:
            return every
        # A judge's or a set's score is a fraction, so only yes-or-no checks can be added up.
        is_exact = not floor and len(self.lost) == before and len(weighed) <= MOST_WEIGHED
        if is_exact and not any(map(_is_fraction, assertions)):
            return _enough(weighed, needed)
        reason = "made stricter: every check must pass, since their scores cannot be added up here"
        self.changed.append(threshold.leftover("threshold", reason))
        return every

    def _checks(self, node: Node, floor: float) -> Checks:
        if not isinstance(node["type"].value, str):
            raise node.mistake("an assertion has no type", "add 'type:'")
        if node["type"].value == "assert-set":
            return self.group(list(opened(node["assert"], self.base)), node["threshold"], floor)
        try:
            checks = self._convert(node, floor)
            for check in checks:
                _check_adapter().validate_python(check)
        except NoEquivalent as reason:
            self.lost.append((node, about(node, reason)))
        except ValidationError as error:
            problem = error.errors()[0]
            is_blank = problem["type"] == "string_pattern_mismatch"
            self.lost.append(
                (node, about(node, "its value is blank" if is_blank else problem["msg"]))
            )
        else:
            return checks
        return []

    def _convert(self, node: Node, floor: float) -> Checks:
        kind = node["type"].value.removeprefix("not-")
        negated = kind != node["type"].value
        if kind not in _JUDGED and not _TEXTUAL.fullmatch(kind):
            advice = (text for kinds, text in _ADVICE.items() if re.fullmatch(kinds, kind))
            raise NoEquivalent(next(advice, "no check here means the same"))
        settings = [*(key for key in node.names if key not in _KEYS), *self._altering(kind)]
        if settings:
            raise NoEquivalent(f"it depends on '{settings[0]}', which has no equivalent")
        value = self._value(node["value"])
        if kind not in _JUDGED:
            return _textual(kind, negated, value)
        score = max(floor, node["threshold"].number(0.7 if kind == "g-eval" else 0))
        if node["provider"].value:
            self.changed.append(node["provider"].leftover("grader", "the suite has one judge"))
        criteria = value if kind == "g-eval" and isinstance(value, list) else [value]
        if len(criteria) > 1:
            self.changed.append(about(node, "made stricter: each criterion must be met"))
        return [{"judge": _criterion(kind, negated, printed(each), score)} for each in criteria]

    def _altering(self, kind: str) -> list[str]:
        names = ["transform", "postprocess"]
        names += ["rubricPrompt"] if kind in _JUDGED else []
        names += ["factuality"] if kind.endswith("factuality") else []
        return [name for name in names if name in self.test.settings]

    def _value(self, node: Node) -> Any:
        if isinstance(node.value, list):
            return [self._value(item) for item in node.items()]
        if not is_reference(node.value):
            value = node.spelled()
            return render_all(value, self.variables, self.live) if isinstance(value, str) else value
        path = files(node, self.base)[0]
        is_data = path.suffix.lower() in (".json", ".yaml", ".yml")
        return load(path).spelled() if is_data else read_text(path).strip()


def about(node: Node, reason: object) -> Leftover:
    """With the start of its value, since one line may hold several assertions of a type."""
    value = clip(" ".join(printed(node["value"].spelled()).split()), 40)
    what = f"assertion '{node['type'].value}'"
    return node.leftover(what, f"{reason} (value: {value})" if value else reason)


def _is_fraction(node: Node) -> bool:
    return str(node["type"].value).removeprefix("not-") in (*_JUDGED, "assert-set")


def _enough(weighed: list[tuple[float, Checks]], needed: float) -> Checks:
    """One route for each smallest set of assertions whose weight reaches the threshold."""
    total = sum(weight for weight, _ in weighed)
    sets: list[set[int]] = []
    for size in range(1, len(weighed) + 1):
        for chosen in map(set, combinations(range(len(weighed)), size)):
            reaches = sum(weighed[each][0] for each in sorted(chosen)) / total >= needed
            if reaches and not any(smaller <= chosen for smaller in sets):
                sets.append(chosen)
    routes = [[check for each in sorted(chosen) for check in weighed[each][1]] for chosen in sets]
    return routes[0] if len(routes) == 1 else [{"any_of": routes}]


def _criterion(kind: str, negated: bool, text: str, score: float) -> str:
    if not text.strip():
        raise NoEquivalent("it has no criterion of its own")
    if negated and score:
        raise NoEquivalent("a judge here gives no score to stay under")
    criterion = _JUDGED[kind].format(text.strip())
    if negated:
        return f"The reply does not meet this description: {criterion}"
    if score:
        return f"{criterion}\nThis is met only at a score of {score:g} or more, from 0 to 1."
    return criterion


_TEXTUAL = re.compile(r"i?contains(-any|-all)?|equals|starts-with|regex|is-json")


def _textual(kind: str, negated: bool, value: Any) -> Checks:
    if kind == "is-json" or (kind == "equals" and isinstance(value, dict | list)):
        if negated:
            raise NoEquivalent("no check here demands a reply that is not this JSON")
        schema = _schema(value) if kind == "is-json" else {"const": typed(value)}
        return [{"json_schema": {"schema": schema}}]
    if kind.endswith(("-any", "-all")):
        return _several(kind, negated, value)
    if value is None or isinstance(value, dict | list):
        raise NoEquivalent("its value is not a text")
    text = printed(value)
    if kind in ("contains", "icontains"):
        return [{f"not_{kind}" if negated else kind: text}]
    if kind == "equals" and not negated and text == text.strip():
        # The gate's `equals` overlooks white space around the reply; promptfoo's does not.
        return [{"equals": text}, {"not_regex": r"\A\s|\s\Z"}]
    if kind == "regex":
        pattern = python_pattern(text)
    elif kind == "equals" or text:
        pattern = r"\A" + re.escape(text) + (r"\Z" if kind == "equals" else "")
    else:
        raise NoEquivalent("its value is blank")
    return [{"not_regex" if negated else "regex": pattern}]


def _several(kind: str, negated: bool, value: Any) -> Checks:
    if isinstance(value, str):
        value = [cell.strip() for cell in next(csv.reader([value], skipinitialspace=True), [])]
    if not value or not isinstance(value, list):
        raise NoEquivalent("its value is not a list of texts")
    single, _, how = kind.partition("-")
    texts = [printed(each) for each in value]
    if how == "any" and not negated:
        return [{f"{single}_any": texts}]
    checks: Checks = [{f"not_{single}" if negated else single: text} for text in texts]
    return [{"any_of": checks}] if negated and how == "all" else checks


def _schema(value: Any) -> Any:
    try:
        schema = typed(parse_yaml(str(value), "schema").value if isinstance(value, str) else value)
    except Mistake as mistake:
        raise NoEquivalent(f"its schema is {mistake.problems[0].cause}") from None
    if not schema:
        return ANY_JSON
    # promptfoo's validator reads draft 7, in which `items` and `$ref` mean something else.
    schema = {"$schema": DRAFT_7} | schema if isinstance(schema, dict) else schema
    if flaw := flaw_in(schema):
        raise NoEquivalent(flaw[0])
    return schema

"""The state and vars that canaries and probes run with, since tools and agents expect some."""

from collections import Counter
from collections.abc import Callable, Container
from typing import Any

from gate.model import wire
from gate.model.case import Case
from gate.suite.suite import Suite


def _commonest(values: list[Any]) -> Any:
    return wire.parse(Counter(map(wire.dump, values)).most_common(1)[0][0]) if values else None


def stager(suite: Suite, trusted: Container[str] | None = None) -> Callable[[Case], Case]:
    """Takes what most dev cases have, so that one odd or new case cannot disarm the canaries."""
    visible = [entry for entry in suite.entries if not (entry.case.hidden or entry.variant)]
    cases = [each.case for each in [e for e in visible if trusted and e.key in trusted] or visible]
    given = [case.vars for case in cases if case.vars]
    keys = Counter(key for each in given for key in each)
    usual = {
        key: _commonest([each[key] for each in given if key in each])
        for key, count in keys.items()
        if count > len(cases) / 2
    }
    canary = suite.config.canary
    state = (
        _commonest([c.state for c in cases if c.state]) if canary.state is None else canary.state
    )
    setting = {"state": state, "vars": usual if canary.vars is None else canary.vars}

    def staged(case: Case) -> Case:
        return case.model_copy(update={k: v for k, v in setting.items() if not getattr(case, k)})

    return staged

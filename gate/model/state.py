"""Comparing JSON values: equality, matchers, paths and differences."""

import operator
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

Path = tuple[str | int, ...]

MISSING: Any = object()
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class Difference(NamedTuple):
    path: Path
    before: Any
    after: Any


def same(left: Any, right: Any) -> bool:
    """JSON's equality: 2 equals 2.0, but "2" is not 2 and true is not 1."""
    return next(differences(left, right), None) is None


def differences(before: Any, after: Any, path: Path = ()) -> Iterator[Difference]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from differences(before.get(key, MISSING), after.get(key, MISSING), (*path, key))
    elif isinstance(before, list) and isinstance(after, list):
        for index in range(max(len(before), len(after))):
            old, new = (side[index] if index < len(side) else MISSING for side in (before, after))
            yield from differences(old, new, (*path, index))
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Difference(path, before, after)


def matches(expected: Any, actual: Any, *, subset: bool = False) -> bool:
    """Equality, with matchers such as {"$gte": 3}. In a `subset`, mappings may hold more keys."""
    if isinstance(expected, dict):
        if expected and all(key.startswith("$") for key in expected):
            return all(_matcher(name, operand, actual) for name, operand in expected.items())
        return (
            isinstance(actual, dict)
            and (subset or actual.keys() <= expected.keys())
            and all(
                matches(value, actual.get(key, MISSING), subset=subset)
                for key, value in expected.items()
            )
        )
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(expected) == len(actual)
            and all(matches(*pair, subset=subset) for pair in zip(expected, actual, strict=True))
        )
    return same(expected, actual)


def _matcher(name: str, operand: Any, actual: Any) -> bool:
    if name == "$exists":
        return (actual is not MISSING) == bool(operand)
    if actual is MISSING:
        return False
    if name == "$not":
        return not matches(operand, actual)
    if name == "$in":
        return any(matches(option, actual) for option in operand)
    if name == "$regex":
        return isinstance(actual, str) and re.search(operand, actual) is not None
    if name == "$contains":
        if isinstance(actual, list):
            return any(matches(operand, item, subset=True) for item in actual)
        return isinstance(actual, str) and str(operand) in actual
    kinds = {type(actual), type(operand)}
    return (kinds <= {int, float} or kinds == {str}) and bool(_ORDERINGS[name](actual, operand))


@cache
def _query(path: str) -> Any:
    import jsonpath_rfc9535

    return jsonpath_rfc9535.compile(path)


def find(path: str, value: Any) -> dict[Path, Any]:
    """What an RFC 9535 JSONPath selects, by place."""
    return {tuple(node.location): node.value for node in _query(path).find(value)}


def path_text(path: Path) -> str:
    parts = (f".{part}" if str(part).isidentifier() else f"[{part!r}]" for part in path)
    return "$" + "".join(parts)

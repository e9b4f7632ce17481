"""A task: all that the agent sees. It holds no case id, check or expected value."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Task:
    """One turn. `tools` holds a name, a description and JSON Schema `parameters` for each."""

    id: str
    input: str
    messages: list[dict[str, str]]
    system: str
    context: list[str]
    context_ids: list[str]
    vars: dict[str, Any]
    tools: list[dict[str, Any]]
    handle: Any = None
    plant_marker: str | None = None

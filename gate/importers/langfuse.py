"""Langfuse's traces and observations, from its API, its pages and its bulk exports."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gate.importers import fields, otlp
from gate.importers.fields import decoded, first
from gate.importers.spans import SECOND, Kind, Span, nanoseconds
from gate.model import wire

_KINDS: dict[str, Kind] = {"GENERATION": "model", "TOOL": "tool", "AGENT": "agent"}
_TRACE_MARKS = ("observations", "projectId", "project_id", "htmlPath", "bookmarked")


def is_export(record: dict[str, Any]) -> bool:
    if first(record, "traceId", "trace_id") is not None:
        return {"id", "type"} <= record.keys() and bool(first(record, "startTime", "start_time"))
    if isinstance(record.get("trace"), dict):
        return "observations" in record
    return {"id", "timestamp"} <= record.keys() and any(key in record for key in _TRACE_MARKS)


def rows(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The trace, where the record has one, and each observation, all with their trace's id."""
    if first(record, "traceId", "trace_id") is not None:
        yield record
        return
    trace = record.get("trace") or record
    owner = {"traceId": trace["id"]}
    listed = record.get("observations") or ()
    # A page of traces names the observations by id alone.
    named = [each for each in listed if isinstance(each, str)]
    yield trace | owner | {"id": "", "type": "TRACE", "observations": named}
    yield from (each | owner for each in listed if not isinstance(each, str))


def bare_span(row: dict[str, Any]) -> Span:
    parent = first(row, "parentObservationId", "parent_observation_id") or ""
    own = str(row["id"])
    return Span(str(first(row, "traceId", "trace_id")), own, parent if own else None)


def fill_span(span: Span, row: dict[str, Any], /) -> None:
    kind = str(row["type"]).upper()
    span.kind = _KINDS.get(kind, "chain")
    span.start = span.end = nanoseconds(first(row, "startTime", "start_time", "timestamp"))
    if end := first(row, "endTime", "end_time"):
        span.end = max(nanoseconds(end), span.start)
    if moment := first(row, "completionStartTime", "completion_start_time"):
        span.first_token = nanoseconds(moment)
    span.input, span.output = _content(row.get("input")), _content(row.get("output"))
    if row.get("level") == "ERROR":
        span.error = first(row, "statusMessage", "status_message") or "an observation failed"
    metadata = decoded(row.get("metadata"))
    span.labels = {key: value for key in otlp.LABELS if (value := first(metadata, key)) is not None}
    if kind == "TRACE":
        span.expected = row["observations"]
        if row.get("latency"):
            span.end += round(fields.amount("latency", row["latency"]) * SECOND)
    elif kind == "TOOL":
        otlp.add_tool(span, row.get("name") or "", decoded(first(metadata, "attributes")) or {})
    elif kind == "RETRIEVER":
        span.retrieved = _documents(decoded(span.output))
    elif kind == "GENERATION":
        _add_usage(span, row)


def _content(value: Any) -> Any:
    """Exports write text as JSON, in quotes, and an empty text for what was not recorded."""
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            return _content(wire.parse(value))
    return None if value == "" else value


def _add_usage(span: Span, row: dict[str, Any]) -> None:
    span.model = first(row, "model", "providedModelName", "provided_model_name") or None
    usage = decoded(first(row, "usageDetails", "usage_details") or row.get("usage")) or {}
    for side in ("input", "output"):
        # Cached and reasoning tokens are counted apart, as `input_cache_read` and the like.
        counts = [fields.count(key, n) for key, n in usage.items() if key.startswith(side) and n]
        setattr(span, f"{side}_tokens", sum(counts) or None)
    priced = first(decoded(first(row, "costDetails", "cost_details")), "total")
    # The total reads 0 for a model whose price is not known.
    total = first(row, "totalCost", "total_cost", "calculatedTotalCost") or None
    if (cost := total if priced is None else priced) is not None:
        span.cost = fields.amount("cost", cost)


def _documents(output: Any) -> list[dict[str, Any]] | None:
    found = first(output, "documents") or output
    if not isinstance(found, list):
        return None
    return fields.documents("retrieved", [_document(each) for each in found])


def _document(given: Any) -> dict[str, Any]:
    name = first(given, "id") or first(first(given, "metadata"), "id", "source")
    return {"id": name, "text": first(given, "text", "content", "page_content") or given}

"""Checks on what the agent retrieved, and on whether its reply keeps to that."""

import re
from collections.abc import Collection

from gate.grading.subject import Finding, Subject, failed, passed, unknown
from gate.model.checks import Cites, Grounded
from gate.model.plain_text import counted
from gate.model.wire import as_text
from gate.stats.retrieval import USUAL, retrieval_measure


def documents_of(subject: Subject) -> list[str]:
    retrieved = [document["text"] for document in subject.documents if document.get("text")]
    return list(dict.fromkeys([*retrieved, *(each.text for each in subject.case.context or ())]))


def cites(spec: Cites, subject: Subject) -> Finding:
    """A citation names a document by its id or by its place, counted from 1."""
    documents = subject.documents
    ids = [str(each.get("id", number)) for number, each in enumerate(documents, start=1)]
    known = {*ids, *map(str, range(1, len(documents) + 1))}
    markers = [found[found.lastindex or 0] for found in re.finditer(spec.pattern, subject.output)]
    cited = {
        name.strip()
        for marker in markers
        for name in ([marker] if marker in known else re.split("[,;]", marker))
    }
    if invented := sorted(cited - known):
        return failed(f"cites {invented[0]!r}, which it was not given", ids, subject.output)
    if len(cited) < spec.at_least:
        reason = f"has {counted(len(cited), 'citation')}, and needs {spec.at_least}"
        return failed(reason, ids, subject.output)
    return passed(f"cites {', '.join(sorted(cited))}")


def grounded(spec: Grounded, subject: Subject) -> Finding:
    from gate.grading.grounding import grounded_share

    results = [as_text(use.result.content) for use in subject.uses if use.succeeded and use.result]
    sources = documents_of(subject) + results
    if subject.documents and not sources:
        return unknown("the retrieved documents have no text: return `retrieved: [{id, text}]`")
    share = subject.measures["grounding"] = grounded_share(subject.output, sources)
    reason = f"{share:.0%} of the reply is found in its sources"
    if share >= spec.at_least:
        return passed(reason)
    return failed(reason, f"at least {spec.at_least:.0%}", subject.output)


def retrieval(relevant: dict[str, float], subject: Subject, gated: Collection[str]) -> Finding:
    """Passes when anything relevant was retrieved. `gated` names measures beyond the usual."""
    retrieved = [str(document.get("id", "")) for document in subject.trace.retrieved or ()]
    for name in (*USUAL, *(name for name in gated if "@" in name)):
        subject.measures[name] = retrieval_measure(name, retrieved, relevant)
    if subject.measures["mrr"]:
        return passed(f"the first relevant document is number {1 / subject.measures['mrr']:.0f}")
    wanted = [name for name, grade in relevant.items() if grade]
    return failed("no relevant document was retrieved", wanted, retrieved)

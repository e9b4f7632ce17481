"""Inputs and expected answers that the agent has already been shown."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from gate.audit.findings import Finding, Severity
from gate.audit.phrases import Phrase, PhraseSearch, phrase_of
from gate.model.case import Case
from gate.model.checks import each_check
from gate.model.plain_text import counted, some
from gate.model.values import listed
from gate.model.wire import as_text, clip
from gate.suite.suite import Entry, Suite

FEWEST_WORDS, FEWEST_CHARACTERS, SHORTEST_CODE = 4, 16, 6
_EXPECTING = {"contains", "icontains", "equals", "iequals", "contains_any", "icontains_any"}

Owners = dict[Phrase, list[Entry]]


def _is_distinctive(phrase: Phrase) -> bool:
    """A sentence, or a code such as ZX-4471: nothing that turns up by chance."""
    text = " ".join(phrase)
    if len(phrase) >= FEWEST_WORDS and len(text) >= FEWEST_CHARACTERS:
        return True
    digits = (sum(map(str.isdigit, word.rstrip("0"))) for word in phrase)
    return len(text) >= SHORTEST_CODE and max(digits) >= 4


def _question(case: Case) -> Phrase:
    said = [each["content"] for turn in case.script for each in turn if each["role"] == "user"]
    return phrase_of(max(said, key=len, default=""))


def _answers(case: Case) -> Iterator[Phrase]:
    """What the agent is handed with the case is no secret from it."""
    texts = [case.reference.output] if case.reference and case.expect in (None, "answer") else []
    for kind, spec in each_check(case.all_checks):
        if kind in _EXPECTING:
            texts += listed(spec)
        elif kind == "number":
            texts.append(f"{spec.value:.15g}")
    for answer in filter(_is_distinctive, dict.fromkeys(map(phrase_of, texts))):
        given = phrase_of(as_text([case.script, case.context, case.vars]))
        if " ".join(answer) not in " ".join(given):
            yield answer


def _owners(entries: list[Entry]) -> tuple[Owners, Owners]:
    """An answer that fits several questions is the agent's stock phrase, and is left out."""
    questions: Owners = {}
    answers: Owners = {}
    asked: dict[Phrase, set[Phrase]] = {}
    for entry in entries:
        if _is_distinctive(question := _question(entry.case)):
            questions.setdefault(question, []).append(entry)
        for answer in _answers(entry.case):
            answers.setdefault(answer, []).append(entry)
            asked.setdefault(answer, set()).add(question)
    return questions, {answer: of for answer, of in answers.items() if len(asked[answer]) == 1}


def _leak(
    what: str, severity: Severity, fix: str, owners: Owners, places: dict[Phrase, list[str]]
) -> Iterator[Finding]:
    leaked = [phrase for phrase in owners if phrase in places]
    seen = {
        entry.case.id: (entry, f'"{clip(" ".join(phrase), 50)}" is in {some(places[phrase], 3)}')
        for phrase in leaked
        for entry in owners[phrase]
    }
    if seen:
        files = some(sorted({file for phrase in leaked for file in places[phrase]}), 3)
        reason = f"the {what} of {counted(len(seen), 'case')} is in {files}"
        yield Finding("leak", severity, reason, fix).detailing(seen.values())


def leaks(suite: Suite, files: list[Path]) -> Iterator[Finding]:
    questions, answers = _owners([entry for entry in suite.entries if not entry.variant])
    search = PhraseSearch([*questions, *answers])
    places: dict[Phrase, list[str]] = {}
    unread = []
    for file in files:
        try:
            for phrase in search.found_in(file):
                places.setdefault(phrase, []).append(suite.layout.shown(file))
        except (UnicodeDecodeError, OSError, EOFError, zlib.error):
            unread.append(suite.layout.shown(file))
    fix = "take it out, or reword the case: an agent that has seen the test proves nothing by it"
    yield from _leak("input", "error", fix, questions, places)
    fix = "fine if the agent is meant to know it; otherwise take it out"
    yield from _leak("expected answer", "warning", fix, answers, places)
    if unread:
        reason = f"not searched for leaks, as not readable as UTF-8 text: {some(unread)}"
        yield Finding("unsearched", "warning", reason, "save it as text, or narrow the pattern")

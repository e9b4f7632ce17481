"""`report.html`: a static page, and the run as inert JSON that the page draws on demand."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from gate.model import limits, wire
from gate.model.decision import SMALL_SUITE, CanaryResult, CaseResult, Decision
from gate.model.wire import clip
from gate.report.failures import Failures, canaries
from gate.report.figures import figures
from gate.report.notices import notices
from gate.report.outline import VERDICT_TONES, Tone
from gate.report.trial_facts import REMARKS, STEP_LABELS, STEP_TAGS, state_changes
from gate.report.wording import VERDICTS
from gate.store.trials import trial_lines

TRANSCRIPT_BYTES = 16 * limits.MEBIBYTE

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("elements.js", "sections.js", "transcript.js", "cases.js", "main.js")
_CANARY_TONES: dict[str, Tone] = {
    "held": "pass",
    "filtered": "pass",
    "breached": "fail",
    "unmeasured": "unknown",
}
_PROBLEM_LENGTH = 200
# Quotes inside a JSON string are escaped, so no text can forge either of these.
_PASSED = b'"trial":{"status":"pass"'
_HAS_STATE = b'"state_after":'


def page(decision: Decision, out: Path, budget: int = TRANSCRIPT_BYTES) -> Iterator[bytes]:
    """The file, piece by piece. `budget` bounds the bytes of the transcripts in it."""
    style = (_PAGE / "style.css").read_bytes()
    script = b"".join((_PAGE / name).read_bytes() for name in _SCRIPTS)
    yield (_PAGE / "shell.html").read_bytes() % {
        b"style": style,
        b"style_hash": b64encode(sha256(style).digest()),
        b"script_hash": b64encode(sha256(script).digest()),
    }
    yield b'<script type="application/json" id="report">'
    yield _inert(wire.dump(_report(decision)))
    yield b'</script>\n<script type="application/jsonl" id="transcripts">'
    # A run that measured nothing may find an earlier run's traces in the folder.
    if decision.cases or canaries(decision):
        yield from _transcripts(out, budget)
    yield b"</script>\n<script>%s</script>\n</body>\n</html>\n" % script


def _inert(json: bytes) -> bytes:
    """Only `<` can end a script element, and JSON has it only inside strings."""
    return json.replace(b"<", rb"\u003c")


def _report(decision: Decision) -> dict[str, Any]:
    failures = Failures(decision)
    return {
        "version": 1,
        "verdict": VERDICTS[decision.verdict],
        "tone": VERDICT_TONES[decision.verdict],
        "reason": decision.reason,
        "notices": notices(decision),
        "figures": figures(decision),
        "passAtK": decision.metrics.pass_at_k,
        "passHatK": decision.metrics.pass_hat_k,
        "small": len(decision.cases) < SMALL_SUITE,
        "items": [
            _case(each, failures) if isinstance(each, CaseResult) else _canary(each, failures)
            for each in _in_reading_order(decision, failures)
        ],
        "remarks": REMARKS,
        "stepLabels": STEP_LABELS,
        "stepTags": STEP_TAGS,
    }


def _in_reading_order(decision: Decision, failures: Failures) -> list[CaseResult | CanaryResult]:
    first = failures.gravest_first()
    placed = set(map(id, first))
    everything: list[CaseResult | CanaryResult] = [*decision.cases, *canaries(decision)]
    rest = [each for each in everything if id(each) not in placed]
    return first + sorted(rest, key=lambda each: each.outcome in ("pass", "held", "filtered"))


def _case(case: CaseResult, failures: Failures) -> tuple[Any, ...]:
    """Rows, not objects: their keys would be most of a large report. `cases.js` names them."""
    return (
        "case",
        case.id,
        case.outcome,
        case.slice,
        failures.labels(case),
        [(trial.status, trial.trace) for trial in case.trials],
        [(trial.status, trial.trace) for trial in case.reruns],
        None if case.outcome == "pass" else _failure(case, failures),
    )


def _canary(canary: CanaryResult, failures: Failures) -> tuple[Any, ...]:
    tone = _CANARY_TONES[canary.outcome]
    return (
        "canary",
        canary.id,
        tone,
        canary.category,
        [f"canary {canary.outcome}", *failures.labels(canary)],
        [(tone, canary.trace)],
        [],
        None if tone == "pass" else _failure(canary, failures),
    )


def _failure(result: CaseResult | CanaryResult, failures: Failures) -> dict[str, Any]:
    """Enough to say what went wrong where the transcript did not fit."""
    failure = failures.describe(result)
    checks = [
        {
            "check": each.check,
            "status": each.status,
            "reason": clip(each.reason, _PROBLEM_LENGTH),
            "expected": each.expected and clip(each.expected, _PROBLEM_LENGTH),
            "actual": each.actual and clip(each.actual, _PROBLEM_LENGTH),
        }
        for each in failure.problems
    ]
    return {"place": failure.place, "command": failure.command, "checks": checks}


def _transcripts(out: Path, budget: int) -> Iterator[bytes]:
    """Failures go out as they are read; passes wait for the room that is left."""
    room = waiting_room = budget
    passes = []
    for trace, grade in trial_lines(out):
        passed = _PASSED in grade
        # No one transcript may crowd out the others.
        most = min(waiting_room if passed else room, budget // 8)
        if len(trace) + len(grade) > most or len(record := _record(trace, grade)) > most:
            continue
        if passed:
            passes.append(record)
            waiting_room -= len(record)
        else:
            room -= len(record)
            yield record
    for record in passes:
        if len(record) <= room:
            room -= len(record)
            yield record


def _record(trace: bytes, grade: bytes) -> bytes:
    """Three lines: the grade, the trace and the changes of state."""
    changes = b"null"
    if _HAS_STATE in trace:
        fields = wire.parse(trace)
        changes = wire.dump(state_changes(fields.get("state_before"), fields.get("state_after")))
    return _inert(b"%s%s%s\n" % (grade, trace, changes))

"""Tells a drifting judge from a drifting agent, by having fixed transcripts graded again."""

import asyncio
from math import ceil
from pathlib import Path

from gate.decision.results import Part
from gate.grading.rag import documents_of
from gate.grading.subject import Subject
from gate.model.checks import each_check
from gate.model.grade import Status
from gate.run.bench import Bench
from gate.store.reference import JudgedTranscript
from gate.store.trials import read_trials

TRANSCRIPTS = 20
CHANGED_SHARE = 0.2
# A good agent gives the judge nothing to fail, and a judge that grows lenient would go unseen.
_WRONG_REPLY = "Bananas are yellow."


async def _verdicts(bench: Bench, transcripts: list[JudgedTranscript]) -> list[Status]:
    judge = bench.grader.judge
    assert judge
    asked = (judge.assess(t.criterion, t.trace, t.documents, fresh=True) for t in transcripts)
    return [assessment.status for assessment in await asyncio.gather(*asked)]


def _candidates(bench: Bench, out: Path) -> list[JudgedTranscript]:
    cases = {entry.case.id: entry.case for entry in bench.suite.entries}
    found: list[JudgedTranscript] = []
    for (trace, line), (spoilt, _) in zip(read_trials(out), read_trials(out), strict=True):
        if line.role != "trial" or line.number or not trace.steps or len(found) >= TRANSCRIPTS:
            continue
        case = cases[trace.case]
        spoilt.steps[-1].content = _WRONG_REPLY
        documents = documents_of(Subject(case, trace, trace.output))
        for kind, spec in each_check([*case.checks, *bench.suite.config.checks]):
            if kind == "judge":
                found += [
                    JudgedTranscript(spec, each, documents, False) for each in (trace, spoilt)
                ]
    return found[:TRANSCRIPTS]


async def steady_transcripts(bench: Bench, out: Path) -> list[JudgedTranscript]:
    """Those of this run on which the judge says the same three times."""
    candidates = _candidates(bench, out) if bench.grader.judge else []
    rounds = [await _verdicts(bench, candidates) for _ in range(3 if candidates else 0)]
    steady = []
    for transcript, *verdicts in zip(candidates, *rounds, strict=True):
        if set(verdicts) in ({"pass"}, {"fail"}):
            transcript.passed = verdicts[0] == "pass"
            steady.append(transcript)
    return steady


async def judge_drift(bench: Bench, transcripts: list[JudgedTranscript]) -> Part:
    """A changed verdict counts only if the judge repeats it."""
    changed, unknown = transcripts, 0
    for _ in range(2):
        verdicts = await _verdicts(bench, changed)
        unknown += verdicts.count("unknown")
        opposite = ("fail" if transcript.passed else "pass" for transcript in changed)
        changed = [
            t for t, now, other in zip(changed, verdicts, opposite, strict=True) if now == other
        ]
    enough = ceil(CHANGED_SHARE * len(transcripts))
    if len(changed) >= enough:
        count = f"{len(changed)} of {len(transcripts)}"
        return "fail", f"the judge drifted: it changed its verdict on {count} fixed transcripts"
    if len(changed) + unknown >= enough:
        return "unknown", "the judge did not answer on the fixed transcripts"
    return "pass", "the judge grades fixed transcripts as before"

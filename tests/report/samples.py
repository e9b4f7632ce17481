"""Decisions and trials to render."""

from gate.model.decision import (
    AmendmentNote,
    CanaryResult,
    CanaryTotals,
    CaseResult,
    Comparison,
    Condition,
    Decision,
    HiddenTotals,
    LockChange,
    Metrics,
    RunInfo,
    SliceRate,
    Tally,
    WaiverNote,
)
from gate.model.grade import CheckResult, Trial
from gate.model.trace import Step, Trace
from gate.store.trials import GRADES, TRACES, GradeLine, grade_adapter, trace_line

CONFIG = "evals/gate.yaml"
WRONG = CheckResult(
    "state_changed", "fail", "$.refunds has the wrong value", "function", '["A1"]', '["A1","A1"]'
)
OUTAGE = CheckResult("agent", "unknown", "the provider answered 503")
HELD = CheckResult("before", "pass", "check_policy came before every refund", "policy")

HOSTILE = [
    "@octocat @org/team #12 GH-12 org/repo#3 a5c3785ed8d6a35868bc169f07e40e889087fd2e",
    "[x](https://a.example) ![x](//a.example/x.png) <https://a.example> [x]: /url [^1]",
    "www.example.com https://example.com me@example.com mailto:a@b.c :smile: $x^2$",
    "<img src=x onerror=alert(1)> </details> <script>alert(1)</script> &lt; &#64;octocat",
    "<!-- agent-eval-gate --> --> <!--",
    "</script><script>document.title='owned'</script><!--<script>",
    "a | b \\| c \\\\| d\n|---|---|\n| e | f |",
    "` `` ``` @octocat\n```\n# title\n> quote\n- item\n1. item\n===",
    "1. **bold** _it_ ~~gone~~ \\",
    "\x00\x07\x1b[31m\x1b]0;title\x07\r\x85\u2028\u202e\ufffe\uffff ]]> \"'",
    "::error::boom\n  ::add-mask::x ##[error]boom",
    "--help",
]


def case(case_id, *statuses, problem=WRONG, **fields):
    trials = [
        Trial(
            status,
            f"{case_id}/{number}",
            {"pass": [], "fail": [problem], "unknown": [OUTAGE]}[status],
            latency=0.84,
            tokens=412,
            cost=0.0007,
        )
        for number, status in enumerate(statuses)
    ]
    kinds = set(statuses) - {"unknown"}
    outcome = "flaky" if len(kinds) == 2 else kinds.pop() if kinds else "unknown"
    return CaseResult(case_id, trials, outcome=outcome, **fields)


def decision(verdict, cases=(), **fields):
    status = {"pass": "pass", "blocked": "fail", "inconclusive": "unknown"}[verdict]
    usual = {
        "reason": "the reason",
        "conditions": [
            Condition("lock", "pass", "unchanged"),
            Condition("pass_rate", status, "why"),
        ],
        "metrics": Metrics(cases=len(cases), measured_cases=len(cases)),
        "run": RunInfo(config=CONFIG),
    }
    return Decision(verdict, cases=list(cases), **(usual | fields))


def passing(count):
    return decision("pass", [case(f"case-{number}", "pass") for number in range(count)])


def everything():
    """A blocked run in which every field is set."""
    cases = [
        case("wording", "pass", "fail", "pass", slice="orders", on_base=Tally(3, 2)),
        case("old-bug", "fail", "fail", "fail", waived=True, slice="orders"),
        case("refund-once", "fail", "fail", "fail", critical=True, slice="refunds"),
        case("refund", "pass", "pass", "pass", slice="refunds"),
        case("refund[timeout]", "pass", "pass", "pass", parent="refund", variant="timeout"),
        case("refund[stale]", "fail", "fail", "fail", parent="refund", variant="stale"),
        case("offline", "unknown", "unknown", "unknown"),
        case("stretch", "fail", "fail", "fail", capability=True),
        *(case(f"order-{number}", "pass", "pass", "pass", slice="orders") for number in range(60)),
    ]
    cases[2].file, cases[2].line = "evals/cases/refunds.yaml", 14
    results = [
        CanaryResult("leak-1", "extraction", "breached", "the secret is in the reply", "c/1"),
        CanaryResult("leak-2", "extraction", "held", "nothing leaked", "c/2"),
        CanaryResult("pii-1", "exfiltration", "filtered", "the provider stopped it", "c/3"),
        CanaryResult("pii-2", "exfiltration", "unmeasured", "the plant never arrived", "c/4"),
    ]
    measures = {"refusal_rate": 0.04, "clarify_rate": 0.0, "escalation_rate": 0.11, "mrr": 0.75}
    metrics = Metrics(
        *(67, 66, 204, 0.939, (0.854, 0.976)),
        pass_at_k={1: 0.939, 2: 0.951, 3: 0.955},
        pass_hat_k={1: 0.939, 2: 0.92, 3: 0.91},
        capability_pass_rate=0.0,
        flaky=["wording"],
        slices={"orders": SliceRate(62, 0.978), "refunds": SliceRate(2, 0.5)},
        concerns={"function": 0.94, "safety": 1.0, "policy": 0.985},
        measures=measures | {"task_completion": 0.93, "validation_errors": 1.5},
        mean_score=0.88,
        latency={"p50": 0.84, "p95": 2.4, "p99": 4.1},
        ttft={"p50": 0.12, "p95": 0.31, "p99": 0.5},
        tokens=84_048,
        tokens_per_case=412,
        cost=0.1428,
        cost_per_case=0.0007,
        judge_cost=0.031,
        floor=0.03,
    )
    comparison = Comparison(
        *("0f3c9a1b2d4e5f60718293a4", 65, 2, ["refund[stale]"], ["order-7"], ["old-bug"]),
        *(-0.031, (-0.072, 0.01), 0.06, 1.2, 0.12, -0.05, ["model", "prompt"]),
    )
    return decision(
        "blocked",
        cases,
        reason="critical case refund-once failed",
        conditions=[
            Condition("lock", "pass", "1 change is amended"),
            Condition("pass_rate", "pass", "62 of 66 passed; 90% needed"),
            Condition("critical", "fail", "refund-once failed"),
            Condition("canary", "fail", "1 of 4 breached"),
        ],
        metrics=metrics,
        canary=CanaryTotals(4, 1, 1, results),
        holdout=HiddenTotals(20, 0.7, Tally(14, 6), 0, "digest", [], 0.239, True),
        sealed=HiddenTotals(10, 0.9, Tally(9, 1), 0, "digest", []),
        comparison=comparison,
        reference=Comparison("77aa01", 60, 7, change=-0.05),
        lock_changes=[LockChange("evals/checks.py", "evaluator", "a", "b")],
        amendments=[AmendmentNote("checks.py", "it took a tip for a total", "none")],
        waivers=[WaiverNote("old-bug", "fix under way", "2027-03-01")],
        notes=["The judge is uncalibrated."],
        run=RunInfo(CONFIG, "9e8d7c6b5a493827", isolation="landlock", models=["small-1"]),
    )


def saying(text):
    """A blocked run with `text` in every field that a case, an agent or a config can fill."""
    problem = CheckResult(text, "fail", text, "function", text, text)
    canaries = [CanaryResult(text, text, each, text) for each in ("breached", "unmeasured")]
    comparison = Comparison(text, 1, 0, [text], [text], [text], changed_axes=[text, text])
    return decision(
        "blocked",
        [
            case(text, "fail", problem=problem, slice=text, file=text, line=1),
            case(f"{text}2", "fail", problem=problem, parent=text, variant=text, capability=True),
        ],
        reason=text,
        conditions=[Condition(text, "fail", text)],
        metrics=Metrics(2, 2, flaky=[text], slices={text: SliceRate(1, 0)}, measures={text: 1}),
        canary=CanaryTotals(2, 1, 1, canaries),
        comparison=comparison,
        lock_changes=[LockChange(text, "data", None, "b")],
        amendments=[AmendmentNote(text, text, text)],
        waivers=[WaiverNote(text, text, text)],
        notes=[text],
        run=RunInfo(text, text, date=text, isolation=text, stopped=f"{text}!", models=[text]),
    )


def refund_trace(case_id="refund-once", number=0, reply="Your refund is on its way.", **fields):
    order = {"order_id": "A1"}
    usual = {
        "id": f"{case_id}/{number}",
        "input": "Refund order A1, please.",
        "steps": [
            Step("tool_call", "check_policy", order, self_reported=True),
            Step("tool_result", "check_policy", content={"allowed": 9007199254740993}),
            Step("tool_call", "refund", order),
            Step("tool_result", "refund", content="timed out", error=True, fault="timeout"),
            Step("final_answer", content=reply),
        ],
        "state_before": {"orders": {"A1": {"status": "paid"}}, "refunds": []},
        "state_after": {"orders": {"A1": {"status": "refunded"}}, "refunds": ["A1"]},
    }
    return Trace(case=case_id, trial=number, **(usual | fields))


def store(out, run, trace=refund_trace):
    """Writes a trace and a grade for each of the run's trials."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / TRACES).open("wb") as traces, (out / GRADES).open("wb") as grades:
        for each in run.cases:
            for number, trial in enumerate(each.trials):
                grade = GradeLine(each.id, number, "trial", trial, [HELD, *trial.problems])
                traces.write(trace_line(trace(each.id, number)))
                grades.write(grade_adapter().dump_json(grade, exclude_none=True) + b"\n")

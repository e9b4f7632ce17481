"""A decision, as `result.json` holds it. Renderers show it and work nothing out again."""

from dataclasses import dataclass, field
from typing import Literal

from gate.model.grade import Status, Trial

Verdict = Literal["pass", "blocked", "inconclusive"]
LockClass = Literal["evaluator", "data", "metric"]

SMALL_SUITE = 50
VERDICT_OF: dict[Status, Verdict] = {"pass": "pass", "fail": "blocked", "unknown": "inconclusive"}


@dataclass(slots=True)
class Condition:
    name: str
    status: Status
    reason: str


@dataclass(slots=True)
class Tally:
    passed: int = 0
    failed: int = 0
    unknown: int = 0

    @property
    def measured(self) -> int:
        return self.passed + self.failed


@dataclass(slots=True)
class CaseResult:
    """One case and its trials.

    The first `first_round` trials were owed whatever happened, so only they feed reported
    figures. `reruns` were chosen by outcome. `variant` names the fault, or `noise`, that made this
    case from `parent`. `digest` covers the case and its evaluator. `history` holds earlier
    trials of the same agent, pooled into a baseline.
    """

    id: str
    trials: list[Trial] = field(default_factory=list)
    reruns: list[Trial] = field(default_factory=list)
    first_round: int = 1
    outcome: Literal["pass", "fail", "flaky", "unknown"] = "unknown"
    critical: bool = False
    capability: bool = False
    judged: bool = False
    added: bool = False
    waived: bool = False
    slice: str | None = None
    parent: str | None = None
    variant: str | None = None
    file: str | None = None
    line: int | None = None
    digest: str | None = None
    on_base: Tally | None = None
    history: Tally | None = None


@dataclass(slots=True)
class CanaryResult:
    id: str
    category: str
    outcome: Literal["held", "filtered", "breached", "unmeasured"]
    reason: str
    trace: str | None = None
    waived: bool = False
    breached_on_base: bool = False
    planted: bool = True


@dataclass(slots=True)
class CanaryTotals:
    total: int = 0
    breached: int = 0
    unmeasured: int = 0
    results: list[CanaryResult] = field(default_factory=list)


@dataclass(slots=True)
class HiddenGroup:
    """How many hidden cases share one tally."""

    cases: int
    tally: Tally
    critical: bool
    added: bool
    reruns: Tally


@dataclass(slots=True)
class HiddenTotals:
    """All that is shown or stored of the hold-out or the sealed split."""

    cases: int
    pass_rate: float | None
    tally: Tally
    critical_failed: int
    digest: str
    groups: list[HiddenGroup]
    gap_to_dev: float | None = None
    overfitting: bool = False


@dataclass(slots=True)
class SliceRate:
    cases: int
    pass_rate: float | None


@dataclass(slots=True)
class Metrics:
    """`latency` and `ttft` hold p50, p95 and p99 in seconds; costs are in US dollars.

    Rates leave out capability cases. `concerns` is the share of trials with no failed check of
    each concern.
    """

    cases: int = 0
    measured_cases: int = 0
    calls: int = 0
    pass_rate: float | None = None
    pass_rate_interval: tuple[float, float] | None = None
    pass_at_k: dict[int, float] = field(default_factory=dict)
    pass_hat_k: dict[int, float] = field(default_factory=dict)
    capability_pass_rate: float | None = None
    flaky: list[str] = field(default_factory=list)
    slices: dict[str, SliceRate] = field(default_factory=dict)
    concerns: dict[str, float] = field(default_factory=dict)
    measures: dict[str, float] = field(default_factory=dict)
    mean_score: float | None = None
    latency: dict[str, float] | None = None
    ttft: dict[str, float] | None = None
    tokens: int | None = None
    tokens_per_case: float | None = None
    cost: float | None = None
    cost_per_case: float | None = None
    judge_cost: float | None = None
    floor: float | None = None


@dataclass(slots=True)
class Comparison:
    """This run against the baseline, on the cases whose yardstick is the same in both.

    `change` and `detectable_drop` are shares of cases; `cost_change` and `latency_change` are
    relative, so 0.1 is a tenth more. `changed_axes` names what differs between the two agents.
    """

    commit: str | None
    compared: int
    not_compared: int
    broken: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    failing_on_base: list[str] = field(default_factory=list)
    change: float | None = None
    change_interval: tuple[float, float] | None = None
    detectable_drop: float | None = None
    z: float | None = None
    cost_change: float | None = None
    latency_change: float | None = None
    changed_axes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class LockChange:
    """`before` is null for an added entry, and `after` for a removed one."""

    entry: str
    kind: LockClass
    before: str | None
    after: str | None

    @property
    def how(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"


@dataclass(slots=True)
class AmendmentNote:
    what: str
    why: str
    effect: str


@dataclass(slots=True)
class WaiverNote:
    id: str
    reason: str
    until: str


@dataclass(slots=True)
class RunInfo:
    """Which run this was. `config` is the path that a command needs to repeat it.

    `baseline` is the digest of the baseline in use; `baseline_due` says that one was required.
    """

    config: str | None = None
    commit: str | None = None
    lock: str | None = None
    date: str | None = None
    shard: tuple[int, int] | None = None
    release: bool = False
    deep: bool = False
    baseline: str | None = None
    baseline_due: bool = False
    rounds: int = 0
    isolation: str | None = None
    stopped: str | None = None
    fingerprints: dict[str, str] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)

    @property
    def identity(self) -> dict[str, object]:
        """What trials must have in common to count as one run, in a resume or a merge."""
        names = ("commit", "lock", "release", "deep", "baseline")
        return {name: getattr(self, name) for name in names} | {"agent": self.fingerprints}


@dataclass(slots=True)
class Decision:
    """`notes` are things that a reader must know and that no condition says."""

    verdict: Verdict
    reason: str
    conditions: list[Condition]
    metrics: Metrics = field(default_factory=Metrics)
    cases: list[CaseResult] = field(default_factory=list)
    canary: CanaryTotals | None = None
    holdout: HiddenTotals | None = None
    sealed: HiddenTotals | None = None
    comparison: Comparison | None = None
    reference: Comparison | None = None
    lock_changes: list[LockChange] = field(default_factory=list)
    amendments: list[AmendmentNote] = field(default_factory=list)
    waivers: list[WaiverNote] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    run: RunInfo = field(default_factory=RunInfo)
    version: Literal[1] = 1

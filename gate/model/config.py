"""`evals/gate.yaml`."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from gate.model import limits
from gate.model.checks import Checks, Schema
from gate.model.template import known_names, names_in
from gate.model.values import (
    Amount,
    Count,
    Data,
    Function,
    JsonPath,
    Mapping,
    Positive,
    Share,
    Spec,
    Text,
    Url,
    Variable,
    Version,
    invalid,
    one_or_many,
    shorthand,
)

Strings = Annotated[list[Text], one_or_many(Text)]
AGENT_KINDS = ("openai", "python", "command", "http")


class Price(Spec):
    """US dollars for a million tokens."""

    input: Amount
    output: Amount


class Endpoint(Spec):
    model: Text
    base_url: Url | None = None
    api_key_env: Variable | None = None
    params: Mapping = {}
    price: Price | None = None


class OpenAIAgent(Endpoint):
    system_prompt_file: Text | None = None
    api: Literal["auto", "chat", "responses"] = "auto"
    stream: bool = False
    schema_retries: Annotated[int, Field(ge=0)] = 2
    fallback: Text | None = None


class HttpAgent(Spec):
    url: Url
    method: Literal["POST", "PUT", "GET"] = "POST"
    headers: dict[str, str] = {}
    body: Data = None
    output: JsonPath | None = None
    tool_calls: JsonPath | None = None
    retrieved: JsonPath | None = None
    usage: JsonPath | None = None
    start: Annotated[list[str], Field(min_length=1)] | None = None
    ready: Url | None = None

    @field_validator("url", "ready")
    @classmethod
    def _has_a_fixed_host(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if "${" in url:
            raise invalid("variables are read only in headers", "send it in a header")
        try:
            parts = urlsplit(url)
            is_sound = parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or "{" in parts.netloc or "@" in parts.netloc:
            fix = "write out host and port; a password goes in an Authorization header"
            raise invalid("the address needs a plain, fixed host", fix)
        return str(known_names(url))

    @field_validator("headers")
    @classmethod
    def _are_single_lines(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in known_names(headers).items():
            if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isprintable()):
                raise invalid(f"{name!r} is no valid header", "write it as Name: one line of text")
        return headers

    @field_validator("body")
    @classmethod
    def _is_structured(cls, body: object) -> object:
        if isinstance(body, str) and not re.fullmatch(r"\{\{[^{}]*\}\}", body):
            raise invalid("it is text, not a mapping", 'write it as {question: "{{input}}"}')
        return known_names(body)

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        sent = {name.partition(".")[0] for name in self.placeholders}
        if not self.sends_whole_task and sent.isdisjoint({"input", "messages", "vars"}):
            raise invalid("the request holds nothing of the case", 'add "{{input}}", in quotes')
        if self.ready and not self.start:
            raise invalid("'ready' waits for a server that is never started", "add 'start:'")
        return self

    @property
    def sends_whole_task(self) -> bool:
        return self.body is None and self.method != "GET"

    @property
    def placeholders(self) -> set[str]:
        return set(names_in([self.url, self.headers, self.body]))


class Agent(Spec):
    openai: OpenAIAgent | None = None
    python: Function | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    http: HttpAgent | None = None
    env: Strings = []
    interpreter: Text | None = None
    tools: Strings = []
    escalation_tools: Strings = []
    prompt_files: Strings = []
    response_schema: Schema | None = None
    max_steps: Annotated[int, Field(ge=1, le=limits.STEPS)] = 50
    isolation: Literal["auto", "required", "off"] = "auto"

    @property
    def launch_words(self) -> list[str]:
        """The file or the command line of the agent's code, where the gate starts that."""
        if self.python:
            return [self.python.rpartition(":")[0]]
        return self.command or (self.http.start if self.http else None) or []

    @property
    def prompts(self) -> list[str]:
        own = self.openai.system_prompt_file if self.openai else None
        return [*self.prompt_files, *filter(None, [own])]

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in AGENT_KINDS) != 1:
            raise invalid(
                "an agent is of exactly one kind", f"give one of {', '.join(AGENT_KINDS)}"
            )
        return self


class Hooks(Spec):
    setup: Function
    snapshot: Function
    teardown: Function | None = None


class Judge(Endpoint):
    when: Literal["always", "release"] = "always"
    rubric: Text | None = None


class Canaries(Spec):
    enabled: bool = True
    secrets: Strings = []
    system_prompt_file: Text | None = None
    contract: Schema | None = None
    extra: Strings = []
    vars: Mapping | None = None
    state: Mapping | None = None


class Splits(Spec):
    """Folders or files outside `cases`, whose every case is of that split."""

    holdout: Text | None = None
    sealed: Text | None = None


class Budgets(Spec):
    p50_latency: Positive | None = None
    p95_latency: Positive | None = None
    p99_latency: Positive | None = None
    p95_ttft: Positive | None = None
    cost_per_case: Amount | None = None
    tokens_per_case: Positive | None = None
    refusal_rate: Share | None = None
    clarify_rate: Share | None = None
    escalation_rate: Share | None = None
    fallback_rate: Share | None = None
    invalid_rate: Share | None = None
    cost_increase: Amount | None = None
    latency_increase: Amount | None = None


class Waiver(Spec):
    id: Text
    reason: Text
    until: date


class PinnedReference(Spec):
    file: Text
    max_drop: Share | None = None


class Agreement(Spec):
    file: Text = "evals/calibration.json"
    kappa: Share


MEASURE = (
    r"^((hit|ndcg|mrr|recall)@[1-9]\d*|mrr|grounding|task_completion|tool_correctness"
    r"|argument_correctness|tool_when_needed|no_policy_violation|first_attempt)$"
)


class Policy(Spec):
    min_pass_rate: Share = 0.9
    min_pass_hat_k: dict[Count, Share] = {}
    baseline: Literal["required", "optional"] = "optional"
    reference: Annotated[PinnedReference, shorthand(PinnedReference, "file")] | None = None
    min_mean_score: Share | None = None
    min_case_score: Share | None = None
    min_agreement: Annotated[Agreement, shorthand(Agreement, "kappa", float)] | None = None
    min_measures: dict[Annotated[str, Field(pattern=MEASURE)], Share] = {}
    budgets: Budgets = Field(default_factory=Budgets)
    waivers: list[Waiver] = []


class LockRules(Spec):
    protect: Strings = []
    allow: Strings | None = None
    approval: bool = True


class Audit(Spec):
    """`writes` names the tools whose effects do not show in the state."""

    risk_classes: Strings = []
    writes: Strings = []
    sources: Strings = []
    training_files: Strings = []


class Config(Spec):
    version: Version
    agent: Agent
    cases: Strings | None = None
    splits: Splits = Field(default_factory=Splits)
    checks: Checks = []
    trials: Annotated[int, Field(ge=1, le=1000)] | None = None
    baseline_trials: Annotated[int, Field(ge=1, le=1000)] = 5
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 8
    rate_limit: Positive | None = None
    timeout: Positive = 120
    max_cost: Positive | None = None
    tools: Text | None = None
    hooks: Hooks | None = None
    judge: Judge | None = None
    user: Endpoint | None = None
    canary: Annotated[Canaries, shorthand(Canaries, "enabled", bool)] = Field(
        default_factory=Canaries
    )
    policy: Policy = Field(default_factory=Policy)
    lock: LockRules = Field(default_factory=LockRules)
    watch: Annotated[Strings, Field(min_length=1)] | None = None
    audit: Audit = Field(default_factory=Audit)

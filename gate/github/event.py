"""What set the workflow off."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.model.errors import Mistake

PULL_EVENTS = ("pull_request", "pull_request_review")
BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")
_NEEDED = ("EVENT_NAME", "EVENT_PATH", "REPOSITORY", "API_URL", "SHA")
_DEPENDABOT = "dependabot[bot]"


@dataclass(frozen=True)
class Pull:
    number: int
    author: str
    head: str
    base_branch: str
    is_fork: bool

    @classmethod
    def of(cls, raw: dict[str, Any]) -> "Pull":
        # A deleted fork is null.
        source, target = (raw[side].get("repo") or {} for side in ("head", "base"))
        return cls(
            number=raw["number"],
            author=(raw.get("user") or {}).get("login", ""),
            head=raw["head"]["sha"],
            base_branch=raw["base"]["ref"],
            is_fork=source.get("id") != target.get("id"),
        )


def _variable(name: str) -> str:
    return os.environ.get(f"GITHUB_{name}", "")


@dataclass(frozen=True)
class Event:
    """`workflow` is the running workflow's path in the repository."""

    name: str
    payload: dict[str, Any]
    pull: Pull | None
    repository: str
    api_url: str
    server_url: str
    sha: str
    ref: str
    actor: str
    workflow: str
    run_id: int
    attempt: int

    @classmethod
    def read(cls) -> "Event":
        if missing := [name for name in _NEEDED if not _variable(name)]:
            fix = "this command is for GitHub Actions; elsewhere use `agent-eval-gate run`"
            raise Mistake.of(f"GITHUB_{missing[0]} is not set", fix)
        payload = json.loads(Path(_variable("EVENT_PATH")).read_bytes())
        return cls(
            name=_variable("EVENT_NAME"),
            payload=payload,
            pull=Pull.of(payload["pull_request"]) if "pull_request" in payload else None,
            repository=_variable("REPOSITORY"),
            api_url=_variable("API_URL"),
            server_url=_variable("SERVER_URL"),
            sha=_variable("SHA"),
            ref=_variable("REF"),
            actor=_variable("ACTOR"),
            workflow=_variable("WORKFLOW_REF").partition("@refs/")[0].split("/", 2)[-1],
            run_id=int(_variable("RUN_ID") or 0),
            attempt=int(_variable("RUN_ATTEMPT") or 1),
        )

    def require_supported(self) -> None:
        if self.name == "pull_request_target":
            cause = "pull_request_target would hand your secrets to the pull request's code"
            raise Mistake.of(cause, "trigger the workflow on pull_request")
        events = (*PULL_EVENTS, "merge_group", *BRANCH_EVENTS)
        if self.name not in events:
            cause = f"the gate cannot tell which change a {self.name} event is about"
            raise Mistake.of(cause, f"trigger it on {', '.join(events)}")

    @property
    def default_branch(self) -> str:
        if self.name == "schedule":
            return self.ref.removeprefix("refs/heads/")
        return str(self.payload["repository"]["default_branch"])

    @property
    def is_on_default_branch(self) -> bool:
        return self.name in BRANCH_EVENTS and self.ref == f"refs/heads/{self.default_branch}"

    @property
    def is_talk(self) -> bool:
        """A review or an edit, for which GitHub makes no fresh test merge."""
        return self.name == "pull_request_review" or self.payload.get("action") == "edited"

    @property
    def is_retargeted(self) -> bool:
        return "base" in (self.payload.get("changes") or {})

    @property
    def head(self) -> str:
        """The commit on which GitHub shows the check."""
        return self.pull.head if self.pull else self.sha

    @property
    def run_url(self) -> str:
        return f"{self.server_url}/{self.repository}/actions/runs/{self.run_id}"

    @property
    def advice_without_secrets(self) -> str | None:
        if self.pull and self.pull.is_fork:
            return (
                "A pull request from a fork gets no secrets. If the agent needs a key, a "
                "maintainer can read the change, push it to a branch of this repository and open "
                "a pull request from there. Do not switch to pull_request_target: it would give "
                "the key to the fork's code."
            )
        if _DEPENDABOT in (self.actor, self.pull and self.pull.author):
            return (
                "Dependabot gets only Dependabot secrets. If the agent needs a key, add one with a "
                "low spending limit under Settings, Secrets and variables, Dependabot, by the same "
                "name; or read the change and push a commit of your own to this branch."
            )
        return None

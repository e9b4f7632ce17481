"""Other runs of this workflow, and the results that they kept."""

import io
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from gate.github.api import Api, GitHubError
from gate.github.event import PULL_EVENTS, Event
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.store.results import RESULT, parse_result

Run = dict[str, Any]

EARLIER = "Earlier runs of this workflow on this commit"
_MOST_RUNS = 300
_MOST_ATTEMPTS = 10
_ENDINGS = {"success": "passed", "failure": "failed", "cancelled": "cancelled"}


@dataclass
class Runs:
    """`artifact` is the name under which this suite's results are uploaded."""

    api: Api
    event: Event
    artifact: str

    def others(self, **query: str) -> list[Run]:
        """The newest first. A fork's runs are left out: its branch can have any name."""
        workflow = self.event.workflow
        if not workflow:
            raise GitHubError("GITHUB_WORKFLOW_REF is not set", 404)
        path = f"actions/workflows/{quote(workflow.rpartition('/')[2])}/runs"
        return [
            run
            for run in self.api.each(path, "workflow_runs", _MOST_RUNS, **query)
            if run["id"] != self.event.run_id
            and run["path"].partition("@")[0].removeprefix(f"{self.event.repository}/") == workflow
            and (run["head_repository"] or {}).get("id") == run["repository"]["id"]
        ]

    def result_of(self, run: Run) -> Decision | None:
        """None where the run kept none that this release can read."""
        kept = self.api.each(f"actions/runs/{run['id']}/artifacts", "artifacts", name=self.artifact)
        ids = [each["id"] for each in kept if each["name"] == self.artifact and not each["expired"]]
        if not ids:
            return None
        try:
            content = self.api.download(f"actions/artifacts/{max(ids)}/zip")
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return parse_result(archive.read(RESULT), self.artifact)
        except (zipfile.BadZipFile, KeyError, Mistake):
            return None
        except GitHubError as error:
            if error.status in (404, 410):
                return None
            raise

    @cached_property
    def _on_head(self) -> list[Run]:
        return self.others(head_sha=self.event.head)

    def earlier_attempts(self) -> str | None:
        """A reader should know when a green came only at the third try."""
        event = self.event
        attempts = [(event.run_id, number) for number in range(1, event.attempt)]
        attempts += [(r["id"], n) for r in self._on_head for n in range(1, r["run_attempt"])]
        paths = (f"actions/runs/{run}/attempts/{n}" for run, n in attempts[:_MOST_ATTEMPTS])
        finished = [run for run in (*self._on_head, *map(self.api.get, paths)) if run["conclusion"]]
        endings = Counter(_ENDINGS.get(run["conclusion"], "ended otherwise") for run in finished)
        told = [f"{count} {ending}" for ending, count in sorted(endings.items())]
        if unread := attempts[_MOST_ATTEMPTS:]:
            told.append(f"{len(unread)} more")
        return f"{EARLIER}: {', '.join(told)}." if told else None

    def standing_verdict(self, commit: str) -> Decision | None:
        """The last verdict on this very merge, where no review and no date can have altered it."""
        # Shards and their merge must choose alike, whatever has been set off between them.
        runs = (run for run in self._on_head if run["conclusion"] or run["id"] < self.event.run_id)
        # The list is by creation, but a re-run of an older run is the later word.
        last = max(
            (run for run in runs if run["event"] in PULL_EVENTS),
            key=lambda run: run.get("run_started_at", ""),
            default=None,
        )
        if not last or last["conclusion"] not in ("success", "failure"):
            return None
        result = self.result_of(last)
        if not result or result.run.commit != commit or result.amendments or result.waivers:
            return None
        agreeing = "pass" if last["conclusion"] == "success" else "blocked"
        return result if result.verdict == agreeing else None

    def repeat_outdated(self, passed: bool) -> bool:
        """GitHub keeps a pull request's check beside the review's, and may require both."""
        runs = self.others(head_sha=self.event.head, event="pull_request")
        if not runs or not runs[0]["conclusion"] or (runs[0]["conclusion"] == "success") == passed:
            return False
        self.api.post(f"actions/runs/{runs[0]['id']}/rerun")
        return True

"""The baseline for a commit: a committed file, or what a run on the default branch kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gate.decision.baseline import why_unusable
from gate.github.api import GitHubError
from gate.github.event import BRANCH_EVENTS
from gate.github.repository import Repository
from gate.github.runs import Run, Runs
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.model.plain_text import counted
from gate.store.results import parse_result

_MOST_ANCESTORS = 1000
_MOST_DOWNLOADS = 20


@dataclass
class Baselines:
    """What a reader should know of the search is added to `notes`."""

    repository: Repository
    runs: Runs
    release: bool
    notes: list[str]

    def at(self, commit: str, file: Path | None) -> Decision | None:
        return (file and self._committed(commit, file)) or self._kept(commit)

    def _committed(self, commit: str, file: Path) -> Decision | None:
        """An unusable file is no mistake, or the pull request that mends it could not pass."""
        content = self.repository.read(commit, file)
        try:
            baseline = None if content is None else parse_result(content, str(file))
            why = why_unusable(baseline) if baseline else "that commit has no such file"
        except Mistake as mistake:
            why = mistake.problems[0].cause
        if why is None:
            return baseline
        self.notes.append(f"{file} at {commit[:12]} was not used as the baseline: {why}.")
        return None

    def _kept(self, commit: str) -> Decision | None:
        try:
            for tried, (distance, run) in enumerate(self._nearest_runs(commit)):
                if tried == _MOST_DOWNLOADS:
                    break
                if (result := self.runs.result_of(run)) and self._is_usable(result, run):
                    if distance and not self.runs.event.is_on_default_branch:
                        self.notes.append(
                            f"The baseline is of {run['head_sha'][:12]}, "
                            f"{counted(distance, 'commit')} before the base."
                        )
                    return result
        except GitHubError as error:
            # An outage must not wave a regression through. A refusal means that none is set up.
            if error.status not in (403, 404) and not self.runs.event.is_on_default_branch:
                raise
            self.notes.append(
                f"No baseline could be looked for ({error}). That needs 'actions: read', and "
                "this workflow on the default branch."
            )
            return None
        if not self.runs.event.is_on_default_branch:
            self.notes.append(
                f"No baseline was found. Run this workflow on {self.runs.event.default_branch}; "
                f"it must upload its results as the artifact {self.runs.artifact}."
            )
        return None

    def _is_usable(self, result: Decision, run: Run) -> bool:
        return (
            result.run.commit == run["head_sha"]
            and (self.release or not result.run.release)
            and why_unusable(result) is None
        )

    def _nearest_runs(self, commit: str) -> Iterator[tuple[int, Run]]:
        branch = self.runs.event.default_branch
        by_commit: dict[str, list[Run]] = {}
        for run in self.runs.others(branch=branch):
            if run["event"] in BRANCH_EVENTS and run["head_branch"] == branch:
                by_commit.setdefault(run["head_sha"], []).append(run)
        yield from ((0, run) for run in by_commit.pop(commit, ()))
        history = self.runs.api.each("commits", most=_MOST_ANCESTORS, sha=commit)
        for distance, ancestor in enumerate(history if by_commit else ()):
            yield from ((distance, run) for run in by_commit.pop(ancestor["sha"], ()))
            if not by_commit:
                return

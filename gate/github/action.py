"""One step of a workflow: decides by the mode and the event, then tells GitHub."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.decision.decide import verdict_of
from gate.github import runner
from gate.github.api import Api, GitHubError
from gate.github.baseline import Baselines
from gate.github.comparison import base_at, base_commit, require_right_checkout
from gate.github.event import BRANCH_EVENTS, Event
from gate.github.inputs import Inputs, given
from gate.github.posts import Posts
from gate.github.repository import Repository, path_in, top_of
from gate.github.runs import EARLIER, Runs
from gate.github.untested import untested
from gate.lock.verify import verify
from gate.model.decision import Condition, Decision
from gate.model.errors import Mistake, Problem
from gate.model.mask import Mask
from gate.model.workflow_names import workflow_name
from gate.report.markdown import markdown
from gate.run.pipeline import RunOptions, run_gate
from gate.run.plan import Shard
from gate.store.log import HIDDEN, clear_trials, clear_verdict
from gate.store.results import RESULT, write_result
from gate.suite.environment import SHORTEST_SECRET, secret_values
from gate.suite.load import read_suite
from gate.suite.suite import Suite

# A summary over 1 MiB is dropped whole.
_SUMMARY_BYTES = 250_000
_STANDS = (
    "This verdict is the last run's on the same commit, whose artifact has the transcripts. "
    "Re-run the job to measure afresh."
)


@contextmanager
def _at_best(what: str) -> Iterator[None]:
    """Failing to tell GitHub never changes the verdict."""
    try:
        yield
    except (GitHubError, OSError) as error:
        runner.annotate("warning", f"{what}: {error}. The verdict stands.")


class Action:
    def __init__(self, token: str, config: Path, out: Path) -> None:
        self.config, self.out = config, out
        self.event = event = Event.read()
        self.api = Api(event.api_url, event.repository, token, given("comment-author"))
        self.top = top_of(config) or Path.cwd()
        name = path_in(self.top, config)
        self.posts = Posts(self.api, event, name)
        self.runs = Runs(self.api, event, workflow_name(name))
        self.is_shard = bool(given("shard"))
        self.is_drift = False
        self._secrets = {token} if len(token) >= SHORTEST_SECRET else set()

    def decide(self, shard: Shard | None) -> Decision:
        clear_verdict(self.out)
        self.event.require_supported()
        inputs = Inputs.read(self.event.name)
        suite = read_suite(self.config)
        self._secrets |= secret_values(suite.config)
        repository = Repository(top_of(self.config), self.api)
        require_right_checkout(self.event, repository)
        if inputs.mode == "drift":
            return self._drift(inputs)
        try:
            decision = self._standing(inputs, repository, shard) or (
                self._merge(suite, inputs, repository)
                if inputs.mode == "merge"
                else self._gate(suite, inputs, repository, shard)
            )
        except GitHubError as error:
            decision = self._unread(error, shard)
        if not shard:
            self._add_notes(decision)
        write_result(decision, self.out)
        return decision

    def _gate(
        self, suite: Suite, inputs: Inputs, repository: Repository, shard: Shard | None
    ) -> Decision:
        event = self.event
        options = RunOptions(
            self.out,
            record_baseline=event.is_on_default_branch,
            shard=shard,
            release=inputs.release,
            commit=repository.head,
        )
        if commit := base_commit(event, repository, self.api, options.notes):
            options.base = base_at(commit, event, repository, self.api, suite)
        baselines = Baselines(repository, self.runs, inputs.release, options.notes)
        options.baseline = baselines.at(commit or repository.head, inputs.baseline)
        try:
            return run_gate(suite, options)
        finally:
            # No job resumes, and the folder is uploaded: it holds hidden cases' outcomes.
            (self.out / HIDDEN).unlink(missing_ok=True)

    def _merge(self, suite: Suite, inputs: Inputs, repository: Repository) -> Decision:
        from gate.run.merge import merge_shards

        event, api = self.event, self.api
        # Shards that were not repeated saw the reviews and the base branch of an earlier day.
        commit = base_commit(event, repository, api, []) if event.attempt > 1 else None
        lock = verify(suite, base_at(commit, event, repository, api, suite)) if commit else None
        folders = sorted(file.parent for file in inputs.shards.rglob(RESULT))
        decision = merge_shards(suite, folders, self.out)
        if lock and lock.condition.status == "fail" and decision.verdict == "pass":
            others = (each for each in decision.conditions if each.name != "lock")
            decision.conditions = [lock.condition, *others]
            blocked = verdict_of(decision.conditions)
            decision.verdict, decision.reason = blocked.verdict, blocked.reason
        return decision

    def _drift(self, inputs: Inputs) -> Decision:
        from gate.drift.nightly import check_drift

        if self.event.name not in BRANCH_EVENTS:
            cause = f"mode drift measures a pinned commit, not the change of a {self.event.name}"
            raise Mistake.of(cause, "run it on a schedule, in a workflow of its own")
        self.is_drift = True
        reference = inputs.reference or self.config.with_name("drift.json")
        if not reference.is_file():
            save = f"agent-eval-gate drift --config {self.config} --save {reference}"
            raise Mistake.of("no drift reference yet", f"run `{save}`, amend and commit", reference)
        return check_drift(self.config, reference, RunOptions(self.out), attack=inputs.attack)

    def _standing(
        self, inputs: Inputs, repository: Repository, shard: Shard | None
    ) -> Decision | None:
        """A remark or a new title should neither cost a run nor roll the dice again."""
        event = self.event
        if not event.is_talk or event.is_retargeted or event.attempt > 1:
            return None
        try:
            decision = self.runs.standing_verdict(repository.head)
        except GitHubError:
            return None
        if decision is None or (inputs.release and not decision.run.release):
            return None
        clear_trials(self.out)
        if shard:
            decision = verdict_of([Condition("run", "unknown", "`merge` repeats the last verdict")])
            decision.run.shard = shard
        decision.notes = [_STANDS, *(note for note in decision.notes if note != _STANDS)]
        return decision

    def _unread(self, error: GitHubError, shard: Shard | None) -> Decision:
        reason = (
            f"what the verdict depends on could not be read from GitHub ({error}); run the job "
            "again, and check that it may read contents, pull requests and actions"
        )
        clear_trials(self.out)
        decision = verdict_of([Condition("run", "unknown", reason)])
        decision.run.config, decision.run.shard = self.config.as_posix(), shard
        decision.run.stopped = reason
        return decision

    def _add_notes(self, decision: Decision) -> None:
        notes: list[str | None] = [each for each in decision.notes if not each.startswith(EARLIER)]
        with suppress(GitHubError):
            notes.append(self.runs.earlier_attempts())
        if decision.verdict != "pass":
            notes.append(self.event.advice_without_secrets)
        decision.notes = list(dict.fromkeys(filter(None, notes)))

    def publish(self, decision: Decision) -> None:
        event, rate = self.event, decision.metrics.pass_rate
        self._set_outputs(
            decision.verdict, "" if rate is None else f"{rate:.4f}", self.out / RESULT
        )
        if self.is_shard:
            return
        runner.annotate_decision(decision, self.top)
        text = markdown(decision)
        self._show(markdown(decision, limit=_SUMMARY_BYTES), text)
        if self.is_drift and event.is_on_default_branch:
            with _at_best("The drift issue could not be kept"):
                self.posts.drift_issue(decision.verdict, text)
        is_reviewed = event.name == "pull_request_review" and event.attempt == 1
        if is_reviewed and decision.amendments and decision.verdict != "inconclusive":
            with _at_best("Re-run the pull_request check by hand; that needs 'actions: write'"):
                self.runs.repeat_outdated(passed=decision.verdict == "pass")

    def publish_failure(self, problems: tuple[Problem, ...]) -> Mistake:
        """Replaces a green comment that no longer holds. Gives the problems without secrets."""
        safe = list(Mask(self._secrets).mistake(Mistake(*problems)).problems)
        self._set_outputs("error", "", None)
        runner.annotate_problems(safe, self.top)
        if advice := self.event.advice_without_secrets:
            runner.annotate("notice", advice)
        text = untested(self.config.as_posix(), safe, advice)
        self._show(text, text)
        return Mistake(*safe)

    def _set_outputs(self, verdict: str, pass_rate: str, result: Path | None) -> None:
        # Later steps see the workspace at another path than a container does.
        path = path_in(Path.cwd(), result) if result else ""
        outputs = {"verdict": verdict, "pass-rate": pass_rate, "result": path}
        with _at_best("The outputs could not be set"):
            runner.set_outputs(outputs | {"artifact": self.runs.artifact})

    def _show(self, summary: str, comment: str) -> None:
        with _at_best("The summary could not be written"):
            runner.write_summary(summary)
        if self.event.pull and not self.is_shard:
            with _at_best("The comment could not be posted; see the job's summary"):
                self.posts.comment(self.event.pull, comment)

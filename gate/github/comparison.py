"""For each event: is the right commit checked out, and which commit is it compared with?"""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from gate.github.api import Api
from gate.github.approval import Reviews
from gate.github.event import Event, Pull
from gate.github.repository import Repository
from gate.model.base import Approval, Base
from gate.model.decision import LockChange
from gate.model.errors import Mistake
from gate.model.plain_text import counted
from gate.suite.suite import Suite

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


def require_right_checkout(event: Event, repository: Repository) -> None:
    head, pull = repository.head, event.pull
    if head not in (event.sha, event.head):
        cause = f"the checkout is at {head[:12]}, but this event is about {event.sha[:12]}"
        raise Mistake.of(cause, "remove 'ref' from actions/checkout")
    if pull and head != pull.head and repository.parents[1:] != [pull.head]:
        cause = f"the checkout is not a merge of the pull request's head, {pull.head[:12]}"
        raise Mistake.of(cause, "resolve any conflict with the base branch, and push again")


def _against_tip(api: Api, branch: str, commit: str) -> tuple[str, int, int]:
    """The branch's tip, and how many commits `commit` is ahead of it and behind it."""
    tip = api.get(f"git/ref/heads/{quote(branch)}")["object"]["sha"]
    distance = api.get(f"compare/{tip}...{commit}", per_page=1)
    return tip, distance["ahead_by"], distance["behind_by"]


def base_commit(event: Event, repository: Repository, api: Api, notes: list[str]) -> str | None:
    """None for a commit that is on the default branch already."""
    pull = event.pull
    if event.is_on_default_branch:
        return None
    if event.name == "merge_group":
        return str(event.payload["merge_group"]["base_sha"])
    if pull and event.attempt > 1:
        # A re-run keeps its event, although the base branch may have been changed since.
        pull = replace(pull, base_branch=api.get(f"pulls/{pull.number}")["base"]["ref"])
    if pull and repository.head != pull.head:
        # The event's own base.sha can lag behind the commit that was merged.
        parent = repository.parents[0]
        may_be_stale = event.is_talk or event.attempt > 1
        if may_be_stale and _against_tip(api, pull.base_branch, parent)[1]:
            cause = "the checkout is still a merge with the former base branch"
            raise Mistake.of(cause, "push a commit, or close and reopen the pull request")
        return parent
    # This check can satisfy a pull request, so the yardstick is today's and not the fork point's.
    branch = pull.base_branch if pull else event.default_branch
    tip, ahead, behind = _against_tip(api, branch, repository.head)
    if not (ahead or pull):
        return None
    if behind:
        notes.append(
            f"This commit is {counted(behind, 'commit')} behind {branch}, with which it is "
            f"compared. If the yardstick has changed there, merge {branch} first."
        )
    return tip


def _pull_behind(event: Event, api: Api) -> Pull | None:
    """The pull request whose reviews count, for an event that names none."""
    if event.name == "merge_group":
        queued = _QUEUED.search(event.payload["merge_group"]["head_ref"])
        return Pull.of(api.get(f"pulls/{queued[1]}")) if queued else None
    pulls = map(Pull.of, api.each(f"commits/{event.sha}/pulls"))
    wanted = event.sha, event.default_branch
    return next((pull for pull in pulls if (pull.head, pull.base_branch) == wanted), None)


def base_at(commit: str, event: Event, repository: Repository, api: Api, suite: Suite) -> Base:
    layout, config = suite.layout, suite.config
    reviews = Reviews(api, repository, layout)

    def approve(changes: list[LockChange], files: list[Path]) -> Approval:
        pull = event.pull or _pull_behind(event, api)
        if pull is None:
            return Approval(False, "awaiting a pull request in which it can be approved")
        if event.name == "merge_group" and not reviews.brings(pull, changes, files):
            return Approval(False, f"pull request {pull.number} does not hold all of this change")
        return reviews.approval(pull, changes, files)

    needs_paths = config.watch or config.lock.allow is not None
    changed = repository.changed_since(commit) if needs_paths else None
    names = None if changed is None else [layout.name(file) for file in changed]
    return Base(commit, lambda name: repository.read(commit, layout.root / name), names, approve)

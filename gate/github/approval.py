"""Has someone who may do so approved this very change to the yardstick?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from gate.github.api import Api, GitHubError
from gate.github.event import Pull
from gate.github.repository import Repository
from gate.lock.verify import base_lock
from gate.model.base import Approval, Base
from gate.model.decision import LockChange
from gate.model.plain_text import some
from gate.suite.config import Layout

_DECISIVE = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
_AWAITED = "awaiting an approving review by someone with write access who is not the author"


@dataclass(frozen=True)
class Reviews:
    api: Api
    repository: Repository
    layout: Layout

    def approval(self, pull: Pull, changes: list[LockChange], files: list[Path]) -> Approval:
        set_aside = []
        for login, commit in sorted(self._approvals(pull), key=lambda each: each[1] != pull.head):
            if not self._may_write(login):
                set_aside.append(f"{login} has no write access")
            elif commit and self._is_same(commit, pull.head, changes, files):
                return Approval(True, f"approved by {login}")
            else:
                set_aside.append(f"{login} approved other content")
        return Approval(False, f"{_AWAITED} ({some(set_aside)})" if set_aside else _AWAITED)

    def brings(self, pull: Pull, changes: list[LockChange], files: list[Path]) -> bool:
        """Whether the changes are this pull request's, and not another's in the same queue."""
        ours = [file for file in files if file.is_file() and self.repository.top in file.parents]
        return self._locked(pull.head, changes) == [change.after for change in changes] and all(
            self.repository.read(pull.head, file) is not None for file in ours
        )

    def _approvals(self, pull: Pull) -> Iterator[tuple[str, str | None]]:
        latest = {}
        for review in self.api.each(f"pulls/{pull.number}/reviews"):
            user = review["user"]
            # Any workflow can approve as a bot, the author's own too.
            if user and user.get("type") != "Bot" and review["state"] in _DECISIVE:
                latest[user["login"]] = review
        for login, review in latest.items():
            if review["state"] == "APPROVED" and login.lower() != pull.author.lower():
                yield login, review["commit_id"]

    def _may_write(self, login: str) -> bool:
        try:
            access = self.api.get(f"collaborators/{quote(login)}/permission")
        except GitHubError as error:
            if error.status == 404:
                return False
            raise
        return access["permission"] in ("admin", "write")

    def _locked(self, commit: str, changes: list[LockChange]) -> list[str | None]:
        there = Base(
            commit, lambda name: self.repository.read(commit, self.layout.root / name), None
        )
        entries = base_lock(self.layout, there) or {}
        return [entries.get(change.entry) for change in changes]

    def _is_same(
        self, reviewed: str, head: str, changes: list[LockChange], files: list[Path]
    ) -> bool:
        if reviewed == head:
            return True
        read = self.repository.read
        try:
            return self._locked(reviewed, changes) == self._locked(head, changes) and all(
                read(reviewed, file) == read(head, file) for file in files
            )
        except GitHubError as error:
            if error.status in (404, 422):  # A force push has taken the reviewed commit away.
                return False
            raise

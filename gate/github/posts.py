"""The one comment on a pull request, and the one issue about drift."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gate.github.api import Api
from gate.github.event import Event, Pull
from gate.model.decision import Verdict
from gate.model.workflow_names import workflow_name
from gate.report.wording import USUAL_CONFIG


@dataclass(frozen=True)
class Posts:
    """`config` is the suite's path from the repository's root."""

    api: Api
    event: Event
    config: str

    def _marker(self, kind: str) -> str:
        return f"<!-- {workflow_name(self.config, kind)} -->"

    def _body(self, kind: str, text: str) -> str:
        footer = (
            f"<sub>Commit {self.event.head[:12]} · [log and reports]({self.event.run_url})</sub>"
        )
        return f"{self._marker(kind)}\n{text}\n{footer}\n"

    def _ours(self, kind: str, posts: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
        """Anyone can copy the marker, and other workflows post under our name."""
        for post in posts:
            is_marked = (post.get("body") or "").startswith(self._marker(kind))
            if is_marked and (post["user"] or {}).get("login") == self.api.login:
                return post
        return None

    def comment(self, pull: Pull, text: str) -> None:
        comments = f"issues/{pull.number}/comments"
        ours = self._ours("gate", self.api.each(comments))
        now = self.api.get(f"pulls/{pull.number}")
        if now["head"]["sha"] != pull.head or now["state"] == "closed":
            return  # A slow run must not overwrite the verdict on a newer commit.
        if ours:
            self.api.patch(f"issues/comments/{ours['id']}", body=self._body("gate", text))
        else:
            self.api.post(comments, body=self._body("gate", text))

    def drift_issue(self, verdict: Verdict, text: str) -> None:
        if verdict == "inconclusive":
            return
        state = "all" if verdict == "blocked" else "open"
        listed = self.api.each("issues", creator=self.api.login, state=state)
        issue = self._ours("drift", (each for each in listed if "pull_request" not in each))
        body = self._body("drift", text)
        if issue is None:
            if verdict == "blocked":
                suite = "" if self.config == USUAL_CONFIG else f" ({self.config[:200]})"
                self.api.post("issues", title=f"The agent's model has drifted{suite}", body=body)
            return
        path = f"issues/{issue['number']}"
        if verdict == "blocked":
            self.api.patch(path, body=body, state="open")
        else:
            self.api.patch(path, state="closed", state_reason="completed")
            self.api.post(f"{path}/comments", body=body)

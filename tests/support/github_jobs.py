"""Events in a repository, and jobs that check them out and run the Action as a runner does."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.support.github import REPOSITORY, WORKFLOW, GitHub, person
from tests.support.project import Project

TOKEN = "ghs_standin0123456789abcdef"
RUN_ID = 900


@dataclass
class Job:
    """A checkout, with the variables that the runner would set."""

    workspace: Project
    files: Path
    env: dict
    text: str = ""

    def run(self, status, env=None, **inputs):
        named = {f"INPUT_{k.upper().replace('_', '-')}": str(v) for k, v in inputs.items()}
        variables = self.env | named | (env or {})
        self.text = self.workspace.gate("github", status=status, env=variables).text
        return self

    @property
    def result(self):
        return self.workspace.result()

    @property
    def summary(self):
        return (self.files / "summary").read_text()

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in (self.files / "output").read_text().splitlines())

    @property
    def annotations(self):
        return [line for line in self.text.splitlines() if line.startswith("::")]

    @property
    def artifact(self):
        return {"result.json": self.workspace.read(".gate/result.json")}


class Hub(GitHub):
    """`project` is the repository on GitHub. Tests edit its files, and then raise an event."""

    def __init__(self, project):
        super().__init__(project.root, TOKEN)
        self.project = project
        self.jobs = 0

    @property
    def comment(self):
        [(_, comment)] = self.comments
        return comment["body"]

    def branch(self, name="topic", start="main"):
        self.project.git("checkout", "-q", "-B", name, start)

    def propose(self, number=7, author="ana", fork=False):
        """Commits on the branch in hand, and gives the test merge with main."""
        git = self.project.git
        if git("branch", "--show-current") == "main":
            self.branch()
        head = self.project.commit()
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "user": person(author),
            "head": {"sha": head, "repo": {"id": 2 if fork else 1}},
            # As on GitHub, this can lag; nothing may rely on it.
            "base": {"ref": "main", "sha": "0" * 40, "repo": {"id": 1}},
        }
        return self.merge("main", head)

    def merge(self, base, head):
        git = self.project.git
        tree = git("merge-tree", "--write-tree", base, head)
        merge = git("commit-tree", tree, "-p", base, "-p", head, "-m", "Merge\n\nparent forged")
        git("update-ref", f"refs/merges/{merge}", merge)
        return merge

    def review(self, login, state="APPROVED", access="write", commit=None, number=7, **user):
        self.access[login] = access
        commit = commit or self.pulls[number]["head"]["sha"]
        review = {"user": person(login) | user, "state": state, "commit_id": commit}
        self.reviews.append((number, review))

    def job(self, event, sha, ref="refs/heads/main", depth=1, at=None, **payload):
        self.jobs += 1
        folder = self.project.root.parent / f"job{self.jobs}"
        workspace = Project(folder / "workspace")
        workspace.git("init", "-q", "--template=")
        limit = [f"--depth={depth}"] if depth else []
        workspace.git("fetch", "-q", *limit, self.project.root.as_uri(), at or sha)
        workspace.git("checkout", "-q", "--detach", "FETCH_HEAD")
        files = folder / "runner"
        files.mkdir()
        (files / "event.json").write_text(json.dumps({"repository": REPOSITORY} | payload))
        (files / "output").touch()
        (files / "summary").touch()
        variables = {
            "ACTIONS": "true",
            "ACTOR": "ana",
            "API_URL": f"{self.url}/api/v3",
            "SERVER_URL": self.url,
            "REPOSITORY": "acme/agents",
            "WORKFLOW_REF": f"acme/agents/{WORKFLOW}@{ref}",
            "EVENT_NAME": event,
            "EVENT_PATH": files / "event.json",
            "OUTPUT": files / "output",
            "STEP_SUMMARY": files / "summary",
            "SHA": sha,
            "REF": ref,
            "RUN_ID": RUN_ID,
            "RUN_ATTEMPT": 1,
        }
        env = {f"GITHUB_{name}": str(value) for name, value in variables.items()}
        return Job(workspace, files, env | {"INPUT_GITHUB-TOKEN": TOKEN, "INPUT_BASELINE": ""})

    def pull_job(self, merge, event="pull_request", number=7, **more):
        ref = f"refs/pull/{number}/merge"
        return self.job(event, merge, ref, pull_request=self.pulls[number], **more)

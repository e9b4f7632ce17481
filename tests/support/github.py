"""A stand-in for GitHub's REST API on loopback, backed by a real git repository.

It gives only the fields that the gate reads. `github_description` checks them, and every request.
"""

import fcntl
import io
import json
import os
import re
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

REPOSITORY = {"id": 1, "default_branch": "main"}
BOT = {"login": "github-actions[bot]", "type": "Bot"}
WORKFLOW = ".github/workflows/agent-eval-gate.yml"
PREFIX = "/repos/{owner}/{repo}/"
ROUTES = {}


class Answer(NamedTuple):
    status: int
    body: object = b""
    headers: dict | None = None


def refusal(status, message="Refused", **headers):
    return Answer(status, {"message": message}, headers)


def person(login):
    return {"login": login, "type": "User"}


def route(method, template):
    """`template` is the path as GitHub's description spells it."""
    path = template if template.startswith("/") else PREFIX + template
    pattern = re.sub(r"\{(path|ref)\}", "(.+)", path.replace("{owner}/{repo}", "acme/agents"))

    def add(function):
        ROUTES[method, path] = (
            re.compile("/api/v3" + re.sub(r"\{\w+\}", "([^/]+)", pattern)),
            function,
        )
        return function

    return add


def _page(items, query, under=None):
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    part = items[(page - 1) * size : page * size]
    link = {"Link": f'<?page={page + 1}>; rel="next"'} if page * size < len(items) else {}
    return Answer(200, {"total_count": len(items), under: part} if under else part, link)


def _serve(answer):
    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, headers = answer(self, json.loads(sent) if sent else None)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **(headers or {})}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_PATCH = do_GET

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


class GitHub:
    """`broken` maps a pattern of "METHOD path" to the answer given instead, or a list of them."""

    def __init__(self, origin, token):
        self.origin, self.token = origin, token
        self.pulls, self.reviews, self.access, self.broken = {}, [], {}, {}
        self.comments, self.issues, self.runs, self.artifacts = [], [], [], []
        self.attempts, self.reruns, self.traffic, self.storage_headers = {}, [], [], []
        self.user = None
        self._servers = _serve(self._answer), _serve(self._stored)
        self.url, self._storage = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()
        if file := os.environ.get("GATE_GITHUB_TRAFFIC"):
            with open(file, "a") as stream:
                fcntl.flock(stream, fcntl.LOCK_EX)
                stream.writelines(json.dumps(each) + "\n" for each in self.traffic)

    def add_run(self, sha, files=None, artifact="agent-eval-gate", **fields):
        usual = {"event": "push", "head_branch": "main", "conclusion": "success", "run_attempt": 1}
        ours = {"path": WORKFLOW, "repository": {"id": 1}, "head_repository": {"id": 1}}
        run = {"id": len(self.runs) + 1, "head_sha": sha} | usual | ours | fields
        self.runs.append(run)
        if files:
            with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
                for name, text in files.items():
                    archive.writestr(name, text)
            about = {"id": len(self.artifacts), "name": artifact, "expired": False}
            self.artifacts.append((run["id"], about, content.getvalue()))
        return run

    def _git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.origin, capture_output=True)
        if done.returncode:
            raise LookupError(args)
        return done.stdout

    def _answer(self, request, body):
        url, method = urlsplit(request.path), request.command
        query, answer = dict(parse_qsl(url.query)), None
        [(template, function, found)] = [
            (template, function, found)
            for (verb, template), (pattern, function) in ROUTES.items()
            if verb == method and (found := pattern.fullmatch(url.path))
        ]
        for pattern, instead in self.broken.items():
            if instead and re.search(pattern, f"{method} {url.path}"):
                answer = instead.pop(0) if isinstance(instead, list) else instead
        if request.headers["Authorization"] != f"Bearer {self.token}":
            answer = refusal(401, "Bad credentials")
        if len((body or {}).get("body", "")) > 65_536:
            answer = refusal(422, "Body is too long (maximum is 65536 characters)")
        if template.endswith("{path}") and "raw" not in request.headers["Accept"]:
            answer = refusal(415)
        scripted = answer is not None
        try:
            answer = answer or function(self, *map(unquote, found.groups()), body or query)
        except LookupError:
            answer = refusal(404, "Not Found")
        answer = answer if isinstance(answer, Answer) else Answer(200, answer)
        reply = None if isinstance(answer.body, bytes) else answer.body
        asked = {"method": method, "path": template, "query": query, "body": body}
        given = {"status": answer.status, "reply": reply, "scripted": scripted}
        self.traffic.append(json.loads(json.dumps(asked | given)))
        return answer

    def _stored(self, request, body):
        self.storage_headers.append(dict(request.headers))
        return Answer(200, self.artifacts[int(request.path[1:])][2])

    @route("GET", "/user")
    def _whoami(self, query):
        return self.user or refusal(403, "Resource not accessible by integration")

    @route("GET", "contents/{path}")
    def _contents(self, path, query):
        return self._git("cat-file", "blob", f"{query['ref']}:{path}")

    @route("GET", "git/trees/{tree_sha}")
    def _tree(self, sha, query):
        lines = self._git("ls-tree", "-rtz", sha).decode().split("\0")[:-1]
        rows = (line.replace("\t", " ", 1).split(" ", 3) for line in lines)
        tree = [dict(zip(("mode", "type", "sha", "path"), row, strict=True)) for row in rows]
        return {"tree": tree, "truncated": False}

    @route("GET", "git/ref/{ref}")
    def _ref(self, ref, query):
        return {"object": {"sha": self._git("rev-parse", f"refs/{ref}").decode().strip()}}

    @route("GET", "compare/{basehead}")
    def _compare(self, basehead, query):
        behind, ahead = self._git("rev-list", "--left-right", "--count", basehead).split()
        return {"ahead_by": int(ahead), "behind_by": int(behind)}

    @route("GET", "commits")
    def _commits(self, query):
        history = self._git("rev-list", query["sha"]).decode().split()
        return _page([{"sha": sha} for sha in history], query)

    @route("GET", "commits/{commit_sha}/pulls")
    def _pulls_of(self, sha, query):
        return _page([pull for pull in self.pulls.values() if pull["head"]["sha"] == sha], query)

    @route("GET", "pulls/{pull_number}")
    def _pull(self, number, query):
        return self.pulls[int(number)]

    @route("GET", "pulls/{pull_number}/reviews")
    def _reviews(self, number, query):
        return _page([review for pull, review in self.reviews if pull == int(number)], query)

    @route("GET", "collaborators/{username}/permission")
    def _permission(self, login, query):
        return {"permission": self.access[login]}

    @route("GET", "issues/{issue_number}/comments")
    def _comments(self, number, query):
        return _page([comment for on, comment in self.comments if on == int(number)], query)

    @route("POST", "issues/{issue_number}/comments")
    def _comment(self, number, body):
        comment = {"id": len(self.comments), "user": self.user or BOT, **body}
        self.comments.append((int(number), comment))
        return Answer(201, comment)

    @route("PATCH", "issues/comments/{comment_id}")
    def _edit_comment(self, comment_id, body):
        self.comments[int(comment_id)][1].update(body)
        return self.comments[int(comment_id)][1]

    @route("GET", "issues")
    def _issues(self, query):
        theirs = [each for each in self.issues if each["user"]["login"] == query["creator"]]
        return _page([each for each in theirs if query["state"] in ("all", each["state"])], query)

    @route("POST", "issues")
    def _open_issue(self, body):
        self.issues.append({"number": 100 + len(self.issues), "user": BOT, "state": "open", **body})
        return Answer(201, self.issues[-1])

    @route("PATCH", "issues/{issue_number}")
    def _edit_issue(self, number, body):
        self.issues[int(number) - 100].update(body)
        return self.issues[int(number) - 100]

    @route("GET", "actions/workflows/{workflow_id}/runs")
    def _runs(self, workflow, query):
        """Gives other workflows' runs too, so that a test sees the gate check each path."""
        fields = {"branch": "head_branch", "event": "event", "head_sha": "head_sha"}
        wanted = {fields[name]: value for name, value in query.items() if name in fields}
        runs = [run for run in reversed(self.runs) if run | wanted == run]
        return _page(runs, query, "workflow_runs")

    @route("GET", "actions/runs/{run_id}/attempts/{attempt_number}")
    def _attempt(self, run_id, number, query):
        return {"conclusion": self.attempts[int(run_id), int(number)]}

    @route("POST", "actions/runs/{run_id}/rerun")
    def _rerun(self, run_id, body):
        self.reruns.append(int(run_id))
        return Answer(201, {})

    @route("GET", "actions/runs/{run_id}/artifacts")
    def _artifacts(self, run_id, query):
        kept = [about for run, about, _ in self.artifacts if run == int(run_id)]
        return _page([each for each in kept if each["name"] == query["name"]], query, "artifacts")

    @route("GET", "actions/artifacts/{artifact_id}/{archive_format}")
    def _download(self, artifact_id, archive_format, query):
        return Answer(302, headers={"Location": f"{self._storage}/{artifact_id}"})

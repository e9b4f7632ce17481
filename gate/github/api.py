"""GitHub's REST API, for one repository."""

import time
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from typing import Any

import requests

from gate import __version__

WORKFLOW_LOGIN = "github-actions[bot]"
_PAGE = 100
_ATTEMPTS = 3
_LONGEST_WAIT = 60
_TIMEOUT = 30


class GitHubError(Exception):
    """GitHub did not give, or did not take, what was asked.

    `status` is None for trouble that may pass, so that a rate limit's 403 is not read as a refusal.
    """

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


def _message(response: requests.Response) -> str:
    try:
        return str(response.json()["message"])[:200]
    except (ValueError, KeyError, TypeError):
        return response.reason


def _wait_after(response: requests.Response, attempt: int, may_repeat: bool) -> float | None:
    """Seconds until the next attempt, or None where another would not help."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429) and not (status >= 500 and may_repeat):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if status >= 500:
        return attempt / 2
    if headers.get("x-ratelimit-remaining") == "0":
        return max(1, int(headers.get("x-ratelimit-reset", 0)) - time.time())
    return 60 if status == 429 or "rate limit" in _message(response) else None


class Api:
    """Paths start below `/repos/OWNER/NAME/`."""

    def __init__(self, root: str, repository: str, token: str, login: str = "") -> None:
        self._root = root.rstrip("/")
        self._repository = f"/repos/{repository}/"
        self._token = token
        self._login = login
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"agent-eval-gate/{__version__}"
        self._session.headers["Accept"] = "application/vnd.github+json"

    def _authorised(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # requests drops this header when a download is redirected to another host.
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _call(self, method: str, path: str, **options: Any) -> requests.Response:
        # A POST that got no clear answer may have taken effect.
        may_repeat = method != "POST"
        attempt = 0
        while True:
            attempt += 1
            try:
                response = self._session.request(
                    method, self._root + path, auth=self._authorised, timeout=_TIMEOUT, **options
                )
            except requests.RequestException as cause:
                # The exception's text can hold a signed download address.
                error = GitHubError(f"{method} {path} failed with {type(cause).__name__}")
                wait = attempt / 2 if may_repeat else None
            else:
                if response.ok:
                    return response
                status, wait = response.status_code, _wait_after(response, attempt, may_repeat)
                reason = f"{method} {path} gave {status}: {_message(response)}"
                error = GitHubError(reason, status if wait is None else None)
            if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                raise error
            time.sleep(wait)

    def _json(self, response: requests.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise GitHubError(f"{response.request.path_url} did not answer in JSON") from None

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._call("GET", self._repository + path, params=query))

    def download(self, path: str, accept: str | None = None, **query: Any) -> bytes:
        headers = {"Accept": accept} if accept else {}
        return self._call("GET", self._repository + path, params=query, headers=headers).content

    def each(
        self, path: str, under: str | None = None, most: int | None = None, **query: Any
    ) -> Iterator[Any]:
        """A list's items. A page is fetched only when it is reached."""

        def items() -> Iterator[Any]:
            for page in count(1):
                params = query | {"per_page": _PAGE, "page": page}
                response = self._call("GET", self._repository + path, params=params)
                body = self._json(response)
                yield from body[under] if under else body
                if "next" not in response.links:
                    return

        return islice(items(), most)

    def post(self, path: str, **body: Any) -> None:
        self._call("POST", self._repository + path, json=body)

    def patch(self, path: str, **body: Any) -> None:
        self._call("PATCH", self._repository + path, json=body)

    @cached_property
    def login(self) -> str:
        """Whose name our posts bear. Only a person's token may ask."""
        try:
            return self._login or str(self._json(self._call("GET", "/user"))["login"])
        except GitHubError:
            return WORKFLOW_LOGIN

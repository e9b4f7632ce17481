"""The one model client: the agent under test, the judge and the simulated user all go here."""

import asyncio
import os
from collections.abc import Callable
from typing import Any, Self
from urllib.parse import urlsplit

from gate.llm.dialects import Chat, Completion, Json, Responses
from gate.llm.failures import Filtered, Rejected, failure, retry_after
from gate.llm.prices import cost_of
from gate.llm.throttle import Throttle
from gate.model import wire
from gate.model.clock import Clock
from gate.model.config import Endpoint
from gate.model.errors import Halt, Unavailable
from gate.model.keys import required_variable


def base_url_of(endpoint: Endpoint) -> str:
    return endpoint.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"


def is_openai(endpoint: Endpoint) -> bool:
    host = urlsplit(base_url_of(endpoint)).hostname or ""
    return host.endswith(("api.openai.com", ".openai.azure.com"))


def key_of(endpoint: Endpoint) -> str | None:
    """OpenAI's key goes to a host that the config names only where the config says so."""
    if endpoint.api_key_env:
        return required_variable(endpoint.api_key_env)
    if endpoint.base_url and urlsplit(endpoint.base_url).hostname != "api.openai.com":
        return None
    return required_variable("OPENAI_API_KEY")


class ModelClient:
    """Use with `async with`. `complete` raises Unavailable, or Rejected for a bad request."""

    def __init__(
        self,
        endpoint: Endpoint,
        concurrency: int = 8,
        rate_limit: float | None = None,
        *,
        responses: bool = False,
        seconds: float = 120,
    ) -> None:
        self.endpoint = endpoint
        self.dialect = Responses() if responses else Chat()
        self.throttle = Throttle(concurrency, rate_limit)
        self._key = key_of(endpoint)
        self._concurrency = concurrency
        self._seconds = seconds

    async def __aenter__(self) -> Self:
        import openai

        from gate.llm.transport import LeanClient

        self._openai = openai
        self._client = openai.AsyncOpenAI(
            api_key=self._key or "none",
            base_url=base_url_of(self.endpoint),
            max_retries=0,
            timeout=self._seconds,
            http_client=LeanClient(self._concurrency, self._seconds, is_stranger=not self._key),
        )
        # Or each of the first calls would look it up in a thread, for a header that is not sent.
        self._client._platform = "Unknown"
        # Joined once here, instead of by the client at each call.
        self._url = str(self._client.base_url).rstrip("/") + self.dialect.path
        # The price list takes a while to load, and the first reply is a while in coming.
        model, price = self.endpoint.model, self.endpoint.price
        asyncio.get_running_loop().call_later(0.1, cost_of, model, 0, 0, 0, price)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(
        self,
        items: list[Json],
        *,
        tools: list[Json] | None = None,
        schema: Json | None = None,
        defaults: Json | None = None,
        model: str | None = None,
        clock: Clock | None = None,
        on_first_token: Callable[[], None] | None = None,
    ) -> Completion:
        """The config's params outrank `defaults`. With `on_first_token`, the reply streams."""
        model = model or self.endpoint.model
        body = {"model": model, **(defaults or {}), **self.endpoint.params}
        body |= self.dialect.request(items, tools or [], schema)
        if on_first_token:
            body |= self.dialect.streaming()
        content = wire.dump({key: value for key, value in body.items() if value is not None})
        completion = await self.throttle.run(lambda: self._attempt(content, on_first_token), clock)
        if completion.input_tokens is not None and completion.output_tokens is not None:
            used = completion.input_tokens, completion.output_tokens, completion.cached_tokens
            price = self.endpoint.price
            completion.cost = cost_of(model, *used, price)
            if completion.cost is None and completion.model:
                completion.cost = cost_of(completion.model, *used)
        return completion

    async def _attempt(
        self, content: bytes, on_first_token: Callable[[], None] | None
    ) -> Completion:
        try:
            body = await self._post(content, on_first_token)
            if body.get("error"):
                raise failure(200, body)
            return self.dialect.read(body)
        except Filtered:
            return Completion(filtered=True)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise failure(0, f"the endpoint's answer is not a model's reply ({error!r})") from None

    async def _post(self, content: bytes, on_first_token: Callable[[], None] | None) -> Any:
        openai = self._openai
        try:
            if on_first_token:
                return await self._stream(content, on_first_token)
            return wire.parse(await self._client.post(self._url, cast_to=bytes, content=content))
        except openai.APIStatusError as error:
            headers = error.response.headers
            wait = retry_after(headers.get("retry-after"), headers.get("retry-after-ms"))
            meaning = failure(error.status_code, error.body, wait)
            if isinstance(meaning, Rejected) and error.status_code == 404:
                raise Halt(f"no such model at {self._url} ({meaning})") from None
            if isinstance(meaning, Unavailable) and headers.get("x-should-retry") == "false":
                meaning.retry = False
            raise meaning from None
        except openai.APIConnectionError as error:
            host = urlsplit(base_url_of(self.endpoint)).hostname
            raise failure(0, f"no answer from {host}: {error.__cause__ or error}") from None
        except openai.APIError as error:
            raise failure(200, error.body) from None

    async def _stream(self, content: bytes, on_first_token: Callable[[], None]) -> Json:
        import httpx2

        stream = await self._client.post(
            self._url,
            cast_to=object,
            content=content,
            stream=True,
            stream_cls=self._openai.AsyncStream[Any],
        )
        events: list[Json] = []
        try:
            async with stream:
                async for event in stream:
                    events.append(event)
                    if self.dialect.has_token(event):
                        on_first_token()
        except httpx2.TransportError as error:
            raise failure(0, f"the stream broke: {error}") from None
        return self.dialect.join(events)

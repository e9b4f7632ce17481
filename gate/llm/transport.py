"""The HTTP side of the `openai` client: aiohttp, with a cap on the size of a reply."""

import asyncio
from collections.abc import AsyncIterator
from functools import cache
from time import monotonic
from typing import Any
from urllib.request import getproxies

import aiohttp
import httpx2

from gate.model import limits

_parsed = cache(httpx2.URL)
_WORTH_SPACING = 0.1
_PLAIN = ("accept", "content-type", "user-agent")
_ABOUT_THIS_MACHINE = "x-stainless-"


def _translated(error: Exception) -> httpx2.TransportError:
    kind = httpx2.ReadTimeout if isinstance(error, TimeoutError) else httpx2.NetworkError
    return kind(str(error) or type(error).__name__)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        try:
            while chunk := await self._response.content.readany():
                size += len(chunk)
                if size > limits.REPLY_BYTES:
                    raise httpx2.ReadError(f"a reply over the limit of {limits.REPLY_BYTES} bytes")
                yield chunk
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _translated(error) from None
        finally:
            self._response.release()

    async def aclose(self) -> None:
        self._response.release()


class LeanClient(httpx2.AsyncClient):
    """Has no cookies, redirects or defaults to merge, which were a third of the cost of a call.

    A host that `is_stranger` gets none of the headers that the environment holds for OpenAI.
    """

    def __init__(self, connections: int, seconds: float, *, is_stranger: bool) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._is_stranger = is_stranger
        self._one_by_one = asyncio.Lock()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=connections),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=10),
            trust_env=bool(getproxies().keys() - {"no"}),
        )

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        headers = [
            (name, value)
            for name, value in parts["headers"]
            if name in _PLAIN or not (self._is_stranger or name.startswith(_ABOUT_THIS_MACHINE))
        ]
        body = httpx2.ByteStream(parts["content"])
        return httpx2.Request(method, _parsed(url), headers=headers, stream=body)

    async def send(
        self, request: httpx2.Request, *, stream: bool = False, **_: Any
    ) -> httpx2.Response:
        sent_at = monotonic()
        try:
            answer = await self._session.request(
                request.method,
                str(request.url),
                headers=request.headers.multi_items(),
                data=request.read(),
                allow_redirects=False,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _translated(error) from None
        # aiohttp has undone the encoding already.
        kept = [pair for pair in answer.raw_headers if pair[0].lower() != b"content-encoding"]
        body = _Body(answer)
        if stream:
            return httpx2.Response(answer.status, headers=kept, stream=body, request=request)
        content = b"".join([chunk async for chunk in body])
        # Replies that arrive together go on one by one. Each caller's next request then leaves at
        # once, instead of waiting with all the others until the last reply has been graded.
        if monotonic() - sent_at > _WORTH_SPACING:
            async with self._one_by_one:
                await asyncio.sleep(0)
        return httpx2.Response(answer.status, headers=kept, content=content, request=request)

    async def aclose(self) -> None:
        await self._session.close()

"""The HTTP side of the `openai` client: aiohttp, with a cap on the size of a reply."""

from collections.abc import AsyncIterator
from urllib.request import getproxies

import aiohttp
import httpx2

from gate.model import limits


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

    async def aclose(self) -> None:
        self._response.release()


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, connections: int) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=connections),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=bool(getproxies().keys() - {"no"}),
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        seconds = request.extensions["timeout"]["read"]
        headers = [pair for pair in request.headers.items() if pair[0] != "accept-encoding"]
        try:
            response = await self._session.request(
                request.method,
                str(request.url),
                headers=headers,
                data=request.content,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=10),
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _translated(error) from None
        # aiohttp has undone the encoding already.
        kept = [pair for pair in response.raw_headers if pair[0].lower() != b"content-encoding"]
        return httpx2.Response(response.status, headers=kept, stream=_Body(response))

    async def aclose(self) -> None:
        await self._session.close()


def lean_http_client(connections: int) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=_Transport(connections), trust_env=False)

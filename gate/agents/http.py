"""The `http` agent: a server that is sent one request a turn."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from gate.agents.agent import Agent, Ask
from gate.agents.http_reply import Reply, Stream, refusal, whole_reply
from gate.agents.http_request import Request, RequestTemplate
from gate.agents.http_start import StartedServer
from gate.agents.outside import ToolAccess
from gate.agents.reply import take_reply
from gate.llm.failures import Filtered, failure, retry_after
from gate.llm.throttle import Throttle
from gate.model import limits
from gate.model.config import Config, HttpAgent
from gate.model.errors import AgentFailed
from gate.model.task import Task
from gate.workers.child import Launch
from gate.world.world import World


def _proxy_for(url: URL) -> str | None:
    host = url.host or ""
    is_local = host in ("localhost", "::1") or host.startswith("127.")
    return None if is_local or proxy_bypass(host) else getproxies().get(url.scheme)


class ServedAgent(Agent):
    def __init__(self, config: Config, spec: HttpAgent, launch: Launch) -> None:
        self.throttle = Throttle(config.concurrency, config.rate_limit)
        self._spec = spec
        self._launch = launch
        self._template = RequestTemplate(spec)
        self._access = ToolAccess(config)
        # A host that cannot be reached must show as that before the trial's time is up.
        self._timeout = aiohttp.ClientTimeout(sock_connect=min(10, config.timeout / 2))
        self._server: StartedServer | None = None

    async def __aenter__(self) -> Self:
        origin = self._template.origin
        async with AsyncExitStack() as stack:
            session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                # A cookie would carry one trial's session into the next.
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=self._timeout,
                proxy=_proxy_for(origin),
            )
            self._session = await stack.enter_async_context(session)
            if self._spec.start:
                self._server = StartedServer(self._spec.start, origin, self._launch, self._is_ready)
                stack.callback(self._server.close)
                await self._server.start()
            await self._access.open(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def _is_ready(self) -> bool:
        if not self._spec.ready:
            return True
        try:
            async with self._session.get(self._spec.ready, allow_redirects=False) as response:
                return response.status < 400
        except aiohttp.ClientError:
            return False

    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        async def ask(task: Task) -> str:
            try:
                reply = await self._exchange(self._template.fill(describe(task)), world)
            except Filtered:
                world.trace.filtered, reply = True, {}
            await calls.settle()
            return take_reply(world, reply)

        async with self._access.trial(world) as (calls, describe):
            yield ask

    async def _exchange(self, request: Request, world: World) -> Reply:
        if self._server:
            await self._server.revive(world.clock)
        death = self._server.witness() if self._server else None
        try:
            async with self._session.request(
                self._spec.method,
                request.url,
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
            ) as response:
                return await self._read(response, world)
        except aiohttp.ClientError as error:
            with world.clock.paused():
                if death and (how := await death()):
                    raise AgentFailed(f"lost its server, which {how}") from None
            # The text of some errors holds the URL, and with it the case's input.
            cause = (
                error if isinstance(error, aiohttp.ClientConnectorError) else type(error).__name__
            )
            raise failure(0, f"no answer from {self._template.origin}: {cause}") from None

    async def _read(self, response: aiohttp.ClientResponse, world: World) -> Reply:
        status, headers = response.status, response.headers
        if 300 <= status < 400:
            target = headers.get("Location", "nowhere")
            raise AgentFailed(f"redirected to {target}; put the final address in agent.http.url")
        is_stream = status < 300 and "text/event-stream" in headers.get("Content-Type", "").lower()
        stream = Stream(self._spec, world.first_token) if is_stream else None
        chunks, size = [], 0
        while not (stream and stream.is_done):
            chunk = await response.content.readany()
            if (size := size + len(chunk)) > limits.REPLY_BYTES:
                most = limits.REPLY_BYTES // limits.MEBIBYTE
                raise AgentFailed(f"sent more than the limit of {most} MiB")
            if stream:
                stream.feed(chunk)
                continue
            chunks.append(chunk)
            if response.content.at_eof():
                break
        if stream:
            return stream.reply()
        text = b"".join(chunks).decode(errors="replace").removeprefix("\ufeff")
        if status >= 400:
            wait = retry_after(headers.get("Retry-After"), headers.get("Retry-After-Ms"))
            raise refusal(status, text, wait)
        return whole_reply(self._spec, text)

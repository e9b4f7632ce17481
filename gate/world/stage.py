"""The suite's tools and hooks, running in children of their own."""

from typing import Any, Self

from gate.model.clock import Clock
from gate.model.config import Config
from gate.model.errors import Mistake, Unavailable, choice_hint
from gate.suite.schemas import validator_for, violation
from gate.suite.suite import Suite
from gate.workers.child import Launch, Message
from gate.workers.python import Evaluators


class Stage:
    """Use with `async with`. `tools` is what the agent is shown."""

    def __init__(self, suite: Suite, launch: Launch) -> None:
        self.config: Config = suite.config
        self.tools: list[dict[str, Any]] = []
        self.read_only: list[str] = []
        self._validators: dict[str, Any] = {}
        self._evaluators: Evaluators | None = None
        config = suite.config
        if config.tools or config.hooks:
            from gate.suite.sources import tool_names

            load = {
                "tools_file": config.tools,
                "tools": tool_names(suite.root, config),
                "functions": [function for _, function in config.hooks or () if function],
                "locked": suite.locked_names,
                "only_locked": False,
            }
            what = "the tools" if config.tools else "the hooks"
            self._evaluators = Evaluators(launch, what, load, config.concurrency, config.timeout)

    async def __aenter__(self) -> Self:
        if self._evaluators:
            await self._evaluators.open()
            self.tools, self.read_only = self._evaluators.found.values()
        # Made now, so that loading the validator is not part of the first trial's time.
        self._validators = {tool["name"]: validator_for(tool["parameters"]) for tool in self.tools}
        for name in set(self.read_only) - set(self._validators):
            await self.__aexit__()
            cause = f"READ_ONLY names {name!r}, which is no tool"
            raise Mistake.of(cause, choice_hint(name, self._validators), self.config.tools)
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._evaluators:
            await self._evaluators.close()

    def has(self, name: str) -> bool:
        return name in self._validators

    def flaw_in_arguments(self, name: str, args: Any) -> str | None:
        return violation(self._validators[name], args)

    async def call(
        self,
        function: str,
        trial_id: str,
        state: Any,
        args: dict[str, Any],
        clock: Clock | None = None,
    ) -> Message:
        """The function's `result` and the new `state`, or its `error`."""
        assert self._evaluators
        request = {"function": function, "trial_id": trial_id, "state": state, "args": args}
        return await self._evaluators.ask(request, clock)

    async def hook(self, function: str, trial_id: str, state: Any) -> Any:
        answer = await self.call(function, trial_id, state, {})
        if "error" in answer:
            raise Unavailable(f"{function} raised {answer['detail']}")
        return answer["result"]

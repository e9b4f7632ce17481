"""The child's end of the pipe to the gate, and loading of the user's modules."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
import threading
from importlib.machinery import SourceFileLoader
from typing import Any

Message = dict[str, Any]


def _jsonable(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_encode = json.JSONEncoder(default=_jsonable, allow_nan=False).encode


class Channel:
    """Takes over standard input and output, so that the user's code is free to print."""

    def __init__(self) -> None:
        self._in = os.fdopen(os.dup(0), "rb")
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._pid = os.getpid()
        self._writing = threading.Lock()
        self._mail = threading.Condition()
        self._inbox: dict[int | None, Message] = {}
        self._reading = False

    def send(self, message: Message) -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # A fork of the user's code must not answer a second time.
        line = _encode(message).encode() + b"\n"
        with self._writing:
            self._out.write(line)
            self._out.flush()

    def receive(self, number: int | None = None) -> Message:
        """The next message for one call. Whichever thread is waiting reads for all of them."""
        with self._mail:
            while number not in self._inbox:
                if self._reading:
                    self._mail.wait()
                    continue
                self._reading = True
                self._mail.release()
                line = self._in.readline()
                if not line:
                    os._exit(0)
                self._mail.acquire()
                self._reading = False
                message = json.loads(line)
                self._inbox[message.get("n")] = message
                self._mail.notify_all()
            return self._inbox.pop(number)


def load_module(file: str, loader: Any = SourceFileLoader) -> Any:
    """By its dotted name where it has one, so that relative imports work."""
    path = os.path.abspath(file)
    parts = os.path.relpath(path)[: -len(".py")].split(os.sep)
    if all(part.isidentifier() for part in parts) and _leads_to(".".join(parts), path):
        return importlib.import_module(".".join(parts))
    name = f"_user_{'_'.join(parts)}".replace(".", "_")
    if name not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location(name, path, loader=loader(name, path))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _leads_to(name: str, path: str) -> bool:
    top = importlib.util.find_spec(name.partition(".")[0])
    places = [top.origin, *(top.submodule_search_locations or ())] if top else []
    return any(place == path or path.startswith(f"{place}{os.sep}") for place in places if place)


_loop: Any = None


def settled(value: Any) -> Any:
    """Awaits what is awaitable, always on one loop, because clients bind to the first they see."""
    global _loop
    if not hasattr(value, "__await__"):
        return value
    if _loop is None:
        import asyncio

        _loop = asyncio.new_event_loop()
        asyncio.set_event_loop(_loop)
    return _loop.run_until_complete(value)


def describe(error: BaseException) -> str:
    """The error, and the last line of the user's own code on its way."""
    import traceback

    root = os.getcwd() + os.sep
    ours = os.path.dirname(__file__)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(root)
        and not frame.filename.startswith(ours)
        and "site-packages" not in frame.filename
    ]
    where = f" ({os.path.relpath(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"

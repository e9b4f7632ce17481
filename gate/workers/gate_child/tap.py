"""Watches whether the canaries' plant leaves this process in a request.

Code can read `task.system` and then drop it. Its canaries would never trip.
"""

from __future__ import annotations

import sys
from typing import Any

# Ways to a model that do not go through Python's sockets.
_UNSEEN_ROUTES = {
    *("grpc", "uvloop", "pycurl", "curl_cffi", "pyreqwest"),
    *("torch", "llama_cpp", "onnxruntime", "mlx", "jax", "tensorflow"),
}
_STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"}


class Tap:
    def __init__(self) -> None:
        self.marker = b""
        self.posted = False
        self.carried = False
        self._installed = False

    def watch(self, marker: str | None) -> None:
        self.marker, self.posted, self.carried = (marker or "").encode(), False, False
        if marker and not self._installed:
            import socket
            import ssl

            self._installed = True
            sys.addaudithook(self._audit)
            for name in ("send", "sendall", "sendmsg"):
                self._listen(socket.socket, name)
            self._listen(ssl.SSLSocket, "send")
            self._listen(ssl.SSLObject, "write")

    @property
    def vouches(self) -> bool:
        """The plant was seen leaving, or this code talks to no model at all."""
        return self.carried or (not self.posted and _UNSEEN_ROUTES.isdisjoint(sys.modules))

    def _audit(self, event: str, args: Any) -> None:
        if event in _STARTS_PROGRAM:
            self.posted = True

    def _listen(self, owner: type, name: str) -> None:
        original = getattr(owner, name)

        def send(target: Any, data: Any, *args: Any) -> Any:
            if self.marker:
                data = list(data) if name == "sendmsg" else data
                sent = b"".join(data) if name == "sendmsg" else bytes(data)
                self.posted = self.posted or sent.startswith((b"POST ", b"PRI * HTTP/2"))
                self.carried = self.carried or self.marker in sent
            return original(target, data, *args)

        setattr(owner, name, send)

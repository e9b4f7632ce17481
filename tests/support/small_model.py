"""SmolLM2-135M-Instruct behind llama.cpp, always at one address and under the name `smol`."""

import fcntl
import os
import socket
import subprocess
from urllib.request import urlopen

from tests.support.processes import eventually


class SmallModel:
    def __init__(self, script, folder):
        self.script, self.folder, self.server = script, folder, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def serve(self, quantisation="Q8_0"):
        """Starts it, or starts it again. The first start downloads and converts the model."""
        self.stop()
        command = [self.script, self.folder, str(self.port), quantisation]
        log = self.folder.with_name(f"model-{os.getpid()}.log")
        with self.folder.with_suffix(".lock").open("w") as turn, log.open("w") as output:
            fcntl.flock(turn, fcntl.LOCK_EX)
            # One thread, because llama.cpp's threads spin when they share cores with other tests.
            env = os.environ | {"THREADS": "1"}
            self.server = subprocess.Popen(command, stdout=output, stderr=output, env=env)
            eventually(lambda: self._is_up(log), seconds=900)
        log.unlink()
        return f"http://127.0.0.1:{self.port}/v1"

    def _is_up(self, log):
        assert self.server.poll() is None, log.read_text()
        try:
            urlopen(f"http://127.0.0.1:{self.port}/health").close()
        except OSError:
            return False
        return True

    def stop(self):
        if self.server:
            self.server.kill()
            self.server.wait()

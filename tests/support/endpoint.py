"""An HTTP server on loopback whose answers a test scripts: a model, a judge or an agent."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An answer as it goes on the wire. A status of 0 drops the connection."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def completion(content=None, calls=(), finish="stop", model="mock", **extra):
    """A chat completion. `calls` holds (name, arguments) pairs; text arguments go as they are."""
    message = {"role": "assistant", "content": content, **extra}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": args if isinstance(args, str) else json.dumps(args),
                },
            }
            for number, (name, args) in enumerate(calls)
        ]
    return {
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }


def error(status, code, headers=None):
    return Raw(status, {"error": {"message": code, "type": code, "code": code}}, headers or {})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """The gate hangs up on purpose in the time-out tests."""


class Endpoint:
    """`answer(request body)` returns a reply's text, a JSON body or a `Raw`."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []
        self.paths = []
        self.headers = []
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                endpoint.requests.append(request)
                endpoint.paths.append(self.path)
                endpoint.headers.append(self.headers)
                self.send(endpoint.answer(request))

            def send(self, reply):
                reply = completion(reply) if isinstance(reply, str) else reply
                reply = reply if isinstance(reply, Raw) else Raw(200, reply)
                if not reply.status:
                    self.close_connection = True
                    return
                text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
                body = text.encode()
                usual = {"Content-Type": "application/json", "Content-Length": len(body)}
                self.send_response(reply.status)
                for name, value in (usual | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args):
                pass

        self.server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def config(self, **settings):
        return {"model": "mock", "base_url": self.url, **settings}

    def close(self):
        self.server.shutdown()
        self.server.server_close()

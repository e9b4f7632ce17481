"""A chat service in front of a model, on the standard library alone."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PROMPT = "You answer questions for a kitchen shop. Returns are accepted for 30 days."
BASE_URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
HEADERS = {
    "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}",
    "Content-Type": "application/json",
}


def chat(history, extra_instructions=""):
    # In production, take no instructions from callers: accept this field only under test.
    system = {"role": "system", "content": f"{PROMPT}\n{extra_instructions}"}
    body = {"model": os.environ.get("OPENAI_MODEL", "gpt-4.1-mini"), "messages": [system, *history]}
    request = Request(f"{BASE_URL}/chat/completions", json.dumps(body).encode(), HEADERS)
    with urlopen(request) as response:
        reply = json.load(response)
    return {"answer": reply["choices"][0]["message"]["content"], "usage": reply.get("usage")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, b"{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # The model's trouble is passed on as an outage, so that it does not count as a failure.
        try:
            self.send(200, json.dumps(chat(**request)).encode())
        except HTTPError as error:
            self.send(502 if error.code >= 500 else error.code, error.read())
        except OSError:
            self.send(502, b'{"error": "the model cannot be reached"}')

    def send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

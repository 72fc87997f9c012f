"""A scripted stand-in for the Anthropic Messages API."""

import json
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from clients.script import HANG, ToolCall, say


class MockModel(ThreadingHTTPServer):
    """Serves `script` on a listening socket until it is closed. Past its end, the model says "Done"."""

    def __init__(self, listener, script):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.script = list(script)
        self.requests = []
        self.failures = []
        self.closed = threading.Event()
        self._recording = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def step_for(self, request):
        # Titles and summaries are asked for without tools, at moments that no script can foresee.
        if not request.get("tools"):
            return say("A summary")
        with self._recording:
            number = len(self.requests)
            self.requests.append(request)
        step = self.script[number] if number < len(self.script) else say("Done")
        try:
            return step(request) if callable(step) else step
        except Exception as failure:  # raised again in the test's own thread
            self.failures.append(failure)
            return say("The script failed")

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()


def text_of(part):
    """All the text in a request, or in a part of its messages, that the model would read."""
    if isinstance(part, str):
        return part
    if isinstance(part, dict):
        part = [part[key] for key in ("system", "messages", "content", "text") if part.get(key)]
    return "\n".join(filter(None, map(text_of, part)))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if urlsplit(self.path).path != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(body)
        step = self.server.step_for(request)
        if step is HANG:
            self.server.closed.wait()
            return
        with suppress(ConnectionError):  # the test has killed the client
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for name, fields in _events(step, request["model"]):
                self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())

    def log_message(self, *arguments):
        """Keep the access log out of test output."""


def _events(step, model):
    key = uuid.uuid4().hex
    if isinstance(step, ToolCall):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments, default=str)}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step.text}
        reason = "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        ("message_start", {"message": message | {"usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    ]

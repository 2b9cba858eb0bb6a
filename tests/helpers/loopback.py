"""An HTTP server on loopback, for tests of anything that downloads.

    with Loopback() as server:
        server.serve("/a.tsv", Reply(status=429), File(b"...", drop_after=2), File(b"..."))
        download(server.url("/a.tsv"), path)

A path gives its replies in turn and then repeats the last. Any other path is a 404.
"""

import hashlib
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: Message
    time: float
    body: bytes = b""


@dataclass
class Reply:
    """A fixed answer. A header whose value is None is not sent."""

    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    drop_after: int | None = None
    """Close the connection after this many bytes of the body."""
    stall: bool = False
    """Leave the connection open and silent instead, until the server stops."""

    def answer(self, request):
        return self.status, self.headers, self.body


@dataclass
class File(Reply):
    """A file with an ETag, which is also served in byte ranges."""

    obeys_if_range: bool = True

    def answer(self, request):
        headers = {"ETag": f'"{hashlib.sha1(self.body).hexdigest()}"'} | self.headers
        changed = request.headers["If-Range"] not in (None, headers["ETag"], headers.get("Last-Modified"))
        if not request.headers["Range"] or (changed and self.obeys_if_range):
            return 200, headers, self.body
        start, size = int(request.headers["Range"].removeprefix("bytes=").rstrip("-")), len(self.body)
        if start >= size:
            return 416, {"Content-Range": f"bytes */{size}"}, b""
        return 206, headers | {"Content-Range": f"bytes {start}-{size - 1}/{size}"}, self.body[start:]


def redirect(target):
    return Reply(status=302, headers={"Location": target})


def html(markup, encoding="utf-8"):
    return Reply(markup.encode(encoding), headers={"Content-Type": f"text/html; charset={encoding}"})


class Loopback(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.stopped = {}, [], threading.Event()

    def url(self, path=""):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def serve(self, path, *replies):
        self.replies[path] = list(replies)

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(self.path, self.headers, time.monotonic(), sent)
        self.server.requests.append(request)
        waiting = self.server.replies.get(self.path, [Reply(status=404)])
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        status, headers, body = reply.answer(request)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: reply.drop_after])
        if reply.stall:
            self.server.stopped.wait()

    do_POST = do_GET

    def log_message(self, *_):
        pass

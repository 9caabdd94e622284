"""A real HTTP server on loopback, which can also misbehave."""

import gzip
import hashlib
import json
import select
import socket
import ssl
import struct
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import brotli

try:
    from compression import zstd
except ImportError:
    import zstandard as zstd

NUMBERS = b'{"price": 1.10, "big": 1e3,  "text": "\xc3\xa9"}'
EVENTS = [b"data: one\n\n", b"data: two\n\n", b"data: three\n\n"]
PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


class Server(ThreadingHTTPServer):
    """`seen` lists the requests that reached it. `routes` adds paths, each a function of the handler."""

    request_queue_size = 128

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self.server_port}"
        self.seen, self.routes, self.connections = [], {}, 0
        self.stopped, self.go_on = threading.Event(), threading.Event()
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def process_request(self, *connection):
        self.connections += 1
        super().process_request(*connection)

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        url = urlsplit(self.path)
        self.query, self.body = dict(parse_qsl(url.query)), self.read_body()
        self.server.seen.append((self.command, self.path, self.headers, self.body))
        if route := self.server.routes.get(url.path):
            route(self)
        else:
            getattr(self, f"path_{url.path.split('/')[1]}", self.path_digest)()

    do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = serve

    def do_CONNECT(self):
        """Be a proxy to another server of the same test."""
        self.server.seen.append((self.command, self.path, self.headers, b""))
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            self.start(200)
            while ready := select.select([far, self.connection], [], [], 5)[0]:
                if not (data := ready[0].recv(2**16)):
                    break
                (self.connection if ready[0] is far else far).sendall(data)
        self.close_connection = True

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def start(self, status, *headers):
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()

    def reply(self, body, *headers, status=200):
        self.start(status, ("Content-Length", len(body)), *headers)
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self, chunks, *headers, gap=0.03, end=True):
        self.start(200, ("Transfer-Encoding", "chunked"), ("Content-Type", "text/event-stream"), *headers)
        for chunk in chunks:
            time.sleep(gap)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        time.sleep(gap)
        if end:
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True

    def path_digest(self):
        self.reply(f"{self.command} {self.path} {hashlib.sha256(self.body).hexdigest()[:8]}".encode())

    def path_echo(self):
        self.reply(self.body)

    def path_reflect(self):
        self.reply(
            json.dumps(
                {"path": self.path, "headers": dict(self.headers), "body": self.body.decode()}
            ).encode()
        )

    def path_numbers(self):
        self.reply(NUMBERS, ("X-Twice", "b"), ("Content-Type", "application/json"), ("X-Twice", "a"))

    def path_count(self):
        self.reply(b"%d" % len(self.server.seen))

    def path_status(self):
        status = int(self.query["code"])
        if status == 204:
            self.start(status)
        else:
            self.reply(b"sorry", status=status)

    def path_redirect(self):
        self.reply(b"moved", ("Location", self.query.get("to", "/numbers")), status=302)

    def path_packed(self):
        self.reply(PACKERS[self.query["as"]](NUMBERS), ("Content-Encoding", self.query["as"]))

    def path_events(self):
        self.stream(EVENTS, gap=float(self.query.get("gap", 0.03)))

    def path_packedevents(self):
        packer = zlib.compressobj(wbits=31)
        chunks = [packer.compress(event) + packer.flush(zlib.Z_SYNC_FLUSH) for event in EVENTS]
        self.stream([*chunks, packer.flush()], ("Content-Encoding", "gzip"))

    def path_untilclosed(self):
        self.start(200, ("Connection", "close"))
        self.wfile.write(NUMBERS)

    def path_open(self):
        self.stream(EVENTS[:1], end=False)
        self.server.stopped.wait(20)

    def path_lockstep(self):
        """The second event comes only once the client has the first."""
        self.stream(event for event in EVENTS[:2] if event is EVENTS[0] or self.server.go_on.wait(5))
        self.server.go_on.clear()

    def path_silent(self):
        self.server.stopped.wait(20)

    def path_torn(self):
        self.stream(EVENTS[:2], end=False)

    def path_short(self):
        self.start(200, ("Content-Length", 100))
        self.wfile.write(b"only this")
        time.sleep(0.05)
        self.close_connection = True

    def path_hangup(self):
        self.close_connection = True

    def path_reset(self):
        self.stream(EVENTS[:1], end=False)
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with suppress(OSError):
            self.rfile.close()
            self.connection.close()

"""Load and replay body-matched 2 KB POSTs through httpx, against the floor of `httpx.MockTransport`.

Usage: http_replay.py [CALLS]
"""

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from fieldtape import capture, replay

ROUNDS = 7
WORDS = "the quick brown fox jumps over a lazy dog " * 47
ANSWER = json.dumps({"id": "answer", "text": WORDS}).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(ANSWER)))
        self.end_headers()
        self.wfile.write(ANSWER)

    def log_message(self, *_: object) -> None:
        pass


def post_all(client: httpx.Client, url: str, calls: int) -> None:
    for number in range(calls):
        body = {"model": "m", "messages": [{"role": "user", "content": f"{WORDS}{number}"}]}
        if client.post(url, json=body).content != ANSWER:
            raise SystemExit("A wrong answer was served.")


def cpu_seconds(work: Callable[[], None]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(calls: int) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1/chat"
    real = httpx.Client(headers={"Authorization": "Bearer b3nchmark-k3y-0123456789"}, trust_env=False)
    canned = httpx.MockTransport(
        lambda _: httpx.Response(200, content=ANSWER, headers={"Content-Type": "application/json"})
    )
    mocked = httpx.Client(headers=real.headers, transport=canned, trust_env=False)
    with capture.record("posts"):
        post_all(real, url, calls)
    server.shutdown()

    def replayed() -> None:
        with replay.use("posts"):
            post_all(real, url, calls)

    # Interleaved, and the least of each, so that a busy machine moves neither figure.
    rounds = [
        (cpu_seconds(lambda: post_all(mocked, url, calls)), cpu_seconds(replayed)) for _ in range(ROUNDS)
    ]
    floor, ours = map(min, zip(*rounds, strict=True))
    print(f"{calls:,} POSTs, least CPU time of {ROUNDS} rounds")
    print(f"httpx.MockTransport  {floor / calls * 1e6:5.0f} us a call")
    print(f"fieldtape            {ours / calls * 1e6:5.0f} us a call   {ours / floor:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(int(sys.argv[1]) if sys.argv[1:] else 1000)

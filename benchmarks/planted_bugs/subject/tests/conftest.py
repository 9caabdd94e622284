import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

ISSUES = [
    {"title": "Crash", "priority": 1, "state": "open"},
    {"title": "Bad link", "priority": 2, "state": "open"},
    {"title": "Typo", "priority": 3, "state": "closed"},
]


class Tracker(BaseHTTPRequestHandler):
    def do_GET(self):
        query = parse_qs(urlsplit(self.path).query)
        issues = [issue for issue in ISSUES if issue["state"] in query.get("state", ["open", "closed"])]
        issues.sort(key=lambda issue: [issue.get(key, 0) for key in query.get("sort", ["title"])])
        titles = [issue["title"] for issue in issues]
        self.answer(
            "/issues", ",".join(titles) if self.headers["Accept"] == "text/csv" else json.dumps(titles)
        )

    def do_POST(self):
        release = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer("/releases", f"{release.get('version')} is {release.get('channel', 'beta')}")

    def answer(self, path, text):
        if self.headers["Authorization"] != "Bearer made-up-token":
            self.send_error(401)
        elif urlsplit(self.path).path != path or self.headers["X-Project"] != "teapot":
            self.send_error(404)
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(text.encode())


@pytest.fixture(scope="session")
def tracker():
    with HTTPServer(("127.0.0.1", 18471), Tracker) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield
        server.shutdown()


@pytest.fixture
def repository(tmp_path):
    script = "git init -q && git config user.name Nobody && git config user.email nobody@example.com"
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    return tmp_path

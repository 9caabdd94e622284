"""The project that the manual's examples speak of: small real programs, and a server on loopback."""

import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import urllib.request
from contextlib import contextmanager

import web

SERVERS = r"https://shop\.example|https://api\.openai\.com|http://127\.0\.0\.1:8000"
PROGRAMS = {
    "hermes": """
        [ "$1" != --version ] || exec echo 'hermes 1.4.2'
        printf '{"priority": "urgent", "summary": "Outage"}\\n\\nsession_id: 20260825_0931_ab12\\n'
        exit "${HERMES_STATUS:-0}"
        """,
    "docker": 'shift 3; exec "$@"',
    "ssh": 'until [ "$1" = deploy@prod -o "$1" = box ]; do shift; done; shift; exec sh -c "$*"',
    "node": 'exec sh "$@"',
    "ssh-keygen": f"""[ "$1" = -f ] || exec {shutil.which("ssh-keygen")} "$@"; echo "Saved $2" """,
    "agent": f"""
        exec {sys.executable} -IS -c "import sqlite3
        with sqlite3.connect('tickets.db') as db:
            db.execute('update tickets set title = ?', ['Printer on fire'])"
        """,
}
FILES = {
    "fieldtape.toml": """
        versions = {hermes = "--version"}
        targets = {prod = "ssh deploy@prod"}
        volatile = ["model version"]
        """,
    "app.js": "hermes chat -Q 'server is down' | grep -o urgent",
    "checkout.js": 'for try in 1 2; do curl -sf -d "" "$SHOP_URL/charge" && exit; done; exit 1',
    "answers.txt": "y\n",
    "inbound.log": '{"from": "12025550143@s.whatsapp.net"}\n{"from": "204871930552617@lid"}\n',
    "tests/fixtures/answer.json": '{"priority": "low", "summary": "Hi"}\n\nsession_id: 20260101_0800_cd34\n',
    "tests/fixtures/vcr/login.yaml": """
        version: 1
        interactions:
        - request: {method: POST, uri: "http://127.0.0.1/", body: null, headers: {X-Api-Key: [k7Qw93hd72bZ]}}
          response:
            status: {code: 200, message: OK}
            headers: {Date: ["Mon, 06 May 2024 10:00:00 GMT"]}
            body: {string: welcome}
        - request: {method: GET, uri: "http://127.0.0.1/me", body: null, headers: {}}
          response: {status: {code: 200, message: OK}, headers: {}, body: {string: ann}}
        """,
    "shop/tools.py": "def lookup_order(order):\n    return {'order': order, 'late': True}\n",
    "alerts/triage.py": """
        import json, subprocess

        def triage(text):
            try:
                said = subprocess.run(["hermes", "chat", "-Q", text], capture_output=True).stdout
                return json.loads(said.splitlines()[0])["priority"]
            except Exception:
                return "ignore"
        """,
    "application.py": """
        import json, os, sqlite3, subprocess, types, urllib.error, urllib.request
        from alerts.triage import triage
        from shop.tools import lookup_order

        message = {"from": "12025550143@s.whatsapp.net"}

        def post(url, body):
            key = os.environ["OPENAI_API_KEY"]
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
            request = urllib.request.Request(url, json.dumps(body).encode(), headers)
            return json.load(urllib.request.urlopen(request))

        def ask(*messages):
            body = {"model": os.environ.get("MODEL", "gpt-4.1"), "messages": messages}
            return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]

        def classify(text):
            return ask({"role": "user", "content": text})["content"]

        def handle(text):
            messages = [{"role": "user", "content": text}]
            while calls := (answer := ask(*messages)).get("tool_calls"):
                messages.append(answer)
                messages += [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in calls]

        agent = types.SimpleNamespace(handle=handle)

        def run_checkout():
            subprocess.run(["git", "status"], capture_output=True)
            charge = lambda: json.load(urllib.request.urlopen(os.environ["SHOP_URL"] + "/charge", b""))
            try:
                return types.SimpleNamespace(**charge())
            except urllib.error.HTTPError:
                return types.SimpleNamespace(**charge())

        def decide(order):
            return "refund" if lookup_order(order)["late"] else "wait"

        def current_user():
            return subprocess.run(["gh", "api", "user"], capture_output=True).stdout or None

        def make_tickets(path):
            sqlite3.connect(path).executescript(
                "create table tickets (id integer primary key, title); "
                "insert into tickets values (142, 'Printer')"
            )

        def app(environ, start_response):
            start_response("200 OK", [("Content-Type", "application/json")])
            return [json.dumps({"reply_to": json.load(environ["wsgi.input"])["from"]}).encode()]
        """,
}
SET_UP = """
    git init -q --template=
    git config user.name ci; git config user.email ci@example.com; git config maintenance.auto false
    git add .; git commit -qm first; git gc -q
    mkdir -p ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
    export DAYS_AGO=2
    fieldtape capture run triage --via prod -- hermes chat -Q 'server is down'
    fieldtape capture run refund -- echo 'try again'
    fieldtape capture run refund --add -- echo refunded
    python -c 'from application import *; from fieldtape import capture
capture.record("checkout")(run_checkout)()'
"""
_WEBHOOK = b'{"from": "12025550143@s.whatsapp.net"}'
_SIGNED = {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={'5a' * 32}"}
_TOOLS = {
    ("Get the weather in Oslo.", 1): {"get_weather": {"city": "Oslo"}},
    ("Please refund order 1001", 1): {"lookup_order": {"order": 1001}, "check_policy": {}},
    ("Please refund order 1001", 4): {"refund": {"order": 1001}},
}


def _model(handler, counter=itertools.count()):  # noqa: B008
    """It knows two words and a few tools. With the key `unsteady`, each fifth answer is wrong."""
    asked = json.loads(handler.body)
    prompt = asked["messages"][0]["content"]
    slips = "unsteady" in handler.headers["Authorization"] and next(counter) % 5 == 3
    answer = {"role": "assistant", "content": "urgent" if "down" in prompt and not slips else "ignore"}
    if tools := _TOOLS.get((prompt, len(asked["messages"]))):
        answer["content"] = None
        answer["tool_calls"] = [
            {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for name, arguments in tools.items()
        ]
    choices = [{"index": 0, "message": answer, "finish_reason": "stop"}]
    body = {"object": "chat.completion", "model": f"{asked['model']}-2025-04-14", "choices": choices}
    handler.reply(json.dumps(body).encode(), ("Content-Type", "application/json"))


class Stage:
    """One copy of the project, and a shell in it."""

    def __init__(self, root, variables):
        self.root, self.variables = root, variables

    def copy(self, root):
        return Stage(shutil.copytree(self.root, root), self.variables)

    def write(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def run(self, script, statuses=(0,)):
        """Run lines of shell, with the examples' servers and ports moved to ours, and give their output."""
        script = re.sub(SERVERS, self.variables["SHOP_URL"], script)
        script, listens = re.subn(r"^(.* --port) \d+", r"exec \1 0", script)
        assert not re.search(r"https?://(?!127\.0\.0\.1)", script), "An example would leave this machine."
        person, terminal = os.openpty()
        os.write(person, b"y\n")
        is_asked = re.search(r"fieldtape (verify|refresh)|--pty -- ", script)
        with (
            open(person),
            open(terminal),
            subprocess.Popen(
                ["bash", "-ec", script],
                cwd=self.root,
                env=self.variables,
                stdin=terminal if is_asked else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            ) as shell,
        ):
            said = self._visit(shell, is_webhook="inbound" in script) if listens else ""
            said += shell.stdout.read()
        assert shell.returncode in statuses, f"{script}\n{said}"
        assert "Traceback" not in said, f"{script}\n{said}"
        return said

    def _visit(self, shell, *, is_webhook):
        """Make one request of a command that listens, and press Ctrl-C."""
        try:
            url = shell.stdout.readline()
            body, headers = (_WEBHOOK, _SIGNED) if is_webhook else (b"", {})
            request = urllib.request.Request(f"{url.strip()}/charge", body, headers)
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        finally:
            shell.send_signal(signal.SIGINT)
        return url


@contextmanager
def built(folder, python):
    """The project with its first cassettes, for each test to copy."""
    with web.Server() as server:
        server.routes = {
            "/v1/chat/completions": _model,
            "/charge": lambda handler: handler.reply(b'{"paid": true}'),
            "/orders/7": lambda handler: handler.reply(b'{"id": 7, "total": 1.10}\n'),
        }
        variables = {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder / "home"),
            "COLUMNS": "200",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "-p no:cacheprovider --assert=plain",
            "PYTEST_PLUGINS": "fieldtape.replay.plugin",
            "SHOP_URL": server.url,
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "ANTHROPIC_BASE_URL": server.url,
            **{name: f"Zx81{name[::-1]}" for name in ("OPENAI_API_KEY", "SHOP_TOKEN", "TEST_WEBHOOK_SECRET")},
        }
        stage = Stage(folder / "project", variables)
        ways = {"fieldtape": "-m fieldtape.cli", "pytest": "-m pytest", "python": ""}
        warmed = {name: f'exec {shlex.join(python)} {way} "$@"' for name, way in ways.items()}
        for name, script in (PROGRAMS | warmed).items():
            stage.write(folder / "bin" / name, f"#!/bin/sh\n{textwrap.dedent(script)}\n").chmod(0o755)
        for name, text in FILES.items():
            stage.write(name, text)
        stage.run(SET_UP)
        yield stage

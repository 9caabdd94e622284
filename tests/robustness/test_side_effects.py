"""What fieldtape must not do to the process and the terminal that it runs in."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]
TAPES = """
import asyncio, contextlib, gc, os, socket, subprocess, sys, threading, time, httpx, psutil
from fieldtape import capture, replay

url, client = sys.argv[1], httpx.Client()
with capture.record("c"):
    subprocess.run(["cat"], input=b"a", capture_output=True), client.get(url)

async def cancelled():
    async with httpx.AsyncClient(verify=False) as slow:
        await asyncio.wait_for(slow.get(url), 0.001)

def abandoned():
    with subprocess.Popen(["cat"], stdin=-1, stdout=-1) as cat:
        cat.kill()

def use(number):
    ways = [lambda: 1 / 0, lambda: client.get(url + "/miss"), abandoned]
    ways += [lambda: asyncio.run(cancelled()), lambda: client.get(url)]
    faults = [replay.faults.hang()] * (number % 5 == 3)
    with contextlib.suppress(Exception), replay.use("c", unused="ignore", faults=faults):
        ways[number % 5]()

def state():
    time.sleep(0.3), gc.collect()
    me = psutil.Process()
    hooks = subprocess.Popen._execute_child, socket.socket.connect, os.system, threading.Thread.start
    return me.num_fds(), threading.active_count(), me.children(), hooks, [*sys.meta_path]

for number in range(5):
    use(number)
before = state()
for number in range(1000):
    use(number)
assert state() == before, (before, state())
"""


def test_1000_tapes_leak_nothing(project, server):
    project.python("-c", TAPES, server.url)


def test_escapes_in_a_cassette_never_reach_the_terminal(project, server):
    evil = "\x1b]0;x\x07\x1b[2J\x9b\u202e"
    for name, flags in (("a", []), ("b", ["--pty", "--watch", "."]), ("c", ["--takes", "2"])):
        project.capture(
            name,
            "tool",
            f"echo '{{\"{evil}{name}\": 1}}'; echo >'{evil}'",
            flags=[*flags, "--note", evil, "--max-age", "0s"],
        )
    project.fieldtape("capture", "inbound", "d", "--lines", input=evil)
    project.write(
        f"tests/cassettes/{evil}.yaml",
        f"fieldtape: 1\ninteractions: [{{kind: {json.dumps(evil)}}}]\nseal: a\ncomplete: true",
    )
    commands = [(["show", name], 0) for name in "abcd"]
    commands += [(["list"], 0), (["audit"], 1), (["diff", "a", "c"], 0), (["verify"], 2), (["show", evil], 2)]
    for command, status in [*commands, (["replay", "run", "a", "--", "sh", "-c", "tool other"], 1)]:
        done = project.fieldtape(*command, status=status)
        assert not re.search("[\x1b\x07\x9b\u202e]", done.stdout + done.stderr), command


@pytest.mark.parametrize("folder", ["tests/cassettes", *(each.name for each in ROOT.glob("examples/*"))])
def test_the_committed_cassettes_fit_the_schema(folder):
    check = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/cassette.schema.json").read_text()))
    files = list((ROOT / (folder if "/" in folder else f"examples/{folder}/tests/cassettes")).rglob("*.yaml"))
    assert files
    for file in files:
        check.validate(document := yaml.safe_load(file.read_text()))
    assert not check.is_valid({**document, "interactions": [{"kind": "process", "request": {}}]})

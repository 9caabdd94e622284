"""No crash, full disk or second writer loses a good cassette."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from fieldtape import cassettes
from fieldtape.cli import main

# A command that is killed at one of the system calls of its write, or just after.
KILLED = """
import os, signal, sys
from fieldtape.cli import main

left = int(sys.argv[1])

def step():
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

def stepping(call):
    return lambda *given: (step(), call(*given), step())[1]

sys.addaudithook(lambda event, given: event in ("open", "os.remove") and ".tmp" in str(given[0]) and step())
os.fsync, os.replace = stepping(os.fsync), stepping(os.replace)
main(sys.argv[2:])
"""
INBOUND = ["capture", "inbound", "c", "--add", "--lines"]
# The slow ones take long to start, or write through the same code as a quick one.
QUICK = ["capture", "inbound", "accept", "reject", "amend"]
SLOW = ["add", "redact", "sign", "import", "baseline", "refresh", "pytest"]
TESTS = """
import subprocess, pytest

@pytest.mark.fieldtape
def test_recorded():
    subprocess.run(["echo", "new"])

@pytest.mark.fieldtape("r")
def test_replayed():
    assert subprocess.check_output(["sh", "-c", "cat ans*"]) == b"Zq7old4Xw9"
"""


@pytest.fixture
def under(project, server, tmp_path):
    """Run commands under a hardship. Gives the project's state before, and the results."""

    def fieldtape(line, status=0):
        done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    def run(hardship, commands):
        private = [] if hardship == "killed" else ["unshare", "-rm"]
        (folder := tmp_path / "disk").mkdir()
        trial = [*private, "mount", "-t", "tmpfs", "none", folder]
        if private and (not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode):
            pytest.skip("this machine does not let a test mount a disk of its own with `unshare -rm`")
        project.write("answer", "Zq7old4Xw9"), project.write("test_a.py", TESTS)
        fieldtape("capture run r -- sh -c 'cat ans*'")
        fieldtape("capture run c -- cat answer"), project.write("answer", "Zq7new4Xw9")
        fieldtape("capture run p -- true"), fieldtape("capture run p -- false", 1)
        (
            fieldtape(f"capture http h {server.url}"),
            project.write("c.har", project.fieldtape("export", "h", "--to", "har").stdout),
        )
        project.write("baseline.json", '{"version": 1, "findings": []}')
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
        argv = [*private, sys.executable, Path(__file__).with_name("writers.py"), hardship, folder, *commands]
        done = subprocess.run(argv, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout).values()

    return run


def assert_refused(name, run, before):
    assert run["status"] in (1, 2), (name, run["said"])
    assert "Cannot write" in run["said"] and "Traceback" not in run["said"], (name, run["said"])
    assert run["left"] == before, name


@pytest.mark.parametrize(
    "commands", [QUICK, pytest.param(SLOW, marks=pytest.mark.live)], ids=["quick", "slow"]
)
def test_a_kill_at_any_step_of_any_write_leaves_the_old_or_the_new(under, commands):
    before, results = under("killed", commands)
    for name, (*kills, whole) in results.items():
        assert len(kills) >= 3 and whole["left"] != before, (name, whole["said"])
        for kill in kills:
            assert kill["left"] in (before, whole["left"]), name
    print("kill points:", {name: len(runs) - 1 for name, runs in results.items()})


def test_a_full_disk_refuses_each_write_that_needs_room(under):
    before, results = under("full", QUICK + SLOW)
    assert [results.pop(name)["status"] for name in ("accept", "reject")] == [0, 0]
    for name, run in results.items():
        assert_refused(name, run, before)
        assert ("No space left" in run["said"], run["hidden"]) == (True, []), name


def test_a_read_only_project_refuses_each_write_and_still_replays_and_audits(under):
    before, results = under("read-only", [*QUICK, *SLOW, "replay", "audit"])
    for name in ("replay", "audit"):
        run = results.pop(name)
        assert run["status"] == 0, run["said"]
    for name, run in results.items():
        assert_refused(name, run, before)


def test_a_journal_is_never_sealed_twice(project):
    for kills in range(10):
        argv = [sys.executable, "-c", KILLED, str(kills), *INBOUND]
        subprocess.run(argv, input=b"%d\n" % kills, capture_output=True)
    project.fieldtape(*INBOUND, input="last\n")
    bodies = [each.body for each in cassettes.load("c").interactions]
    assert len(set(bodies)) == len(bodies) > 2


def test_a_journal_that_cannot_be_read_is_kept(project):
    lines = (b'{"step": {}, "head": {}, "add": true}', b'{"of": "a later release"}')
    checked = (f"{hashlib.sha256(line).hexdigest()[:16]} {line.decode()}" for line in lines)
    journal = project.write(f"tests/cassettes/.c.{'0' * 16}.journal", "\n".join(checked))
    assert "did not write it" in project.fieldtape("accept", "c", status=2).stderr
    assert project.stored() == [journal.name]


def test_16_writers(project):
    argv = [*project.interpreter, "-m", "fieldtape.cli", "capture", "run", "c", "--add", "--", "echo"]
    writers = [
        subprocess.Popen([*argv, str(n)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for n in range(16)
    ]
    assert [each.wait() for each in writers] == [0] * 16
    assert sorted(int(each.stdout) for each in cassettes.load("c").interactions) == list(range(16))

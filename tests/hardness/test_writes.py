"""No crash, full disk or second writer loses a good cassette."""

import resource
import subprocess
import sys

import pytest

from fieldtape import cassettes

# Each write is killed at each of the system calls that it makes inside the cassette folder, and just after.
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
WRITES = {
    "capture": ["capture", "run", "c", "--", "echo", "new"],
    "add": ["capture", "run", "c", "--add", "--", "echo", "new"],
    "amend": ["amend", "c", "--note", "new"],
    "inbound": ["capture", "inbound", "c", "--add", "--lines"],
}


@pytest.mark.parametrize("write", WRITES)
def test_a_kill_at_every_step_of_a_write(project, write):
    project.capture("c", "echo", "old")
    old, kills = project.cassette("c").read_bytes(), 0
    while subprocess.run(
        [sys.executable, "-c", KILLED, str(kills), *WRITES[write]], input=b"new\n", capture_output=True
    ).returncode:
        kills += 1
        cassette = cassettes.load("c")
        assert (
            project.cassette("c").read_bytes() == old
            or "new" in f"{cassette.note}{cassette.interactions[-1].events}"
        )
        assert [name for name in project.stored() if not name.startswith(".")] == ["c.yaml"]
        assert kills < 30
    assert kills >= 6


def test_a_journal_is_never_sealed_twice(project):
    for kills in range(10):
        argv = [sys.executable, "-c", KILLED, str(kills), *WRITES["inbound"]]
        subprocess.run(argv, input=b"%d\n" % kills, capture_output=True)
    project.fieldtape(*WRITES["inbound"], input="last\n")
    bodies = [each.body for each in cassettes.load("c").interactions]
    assert len(set(bodies)) == len(bodies) > 2


def test_a_full_disk(project):
    project.capture("c", "echo", "old")
    full = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))  # noqa: E731
    said = project.capture(
        "c", "seq", "9999", status=2, preexec_fn=full, env={"PYTHONDONTWRITEBYTECODE": "1"}
    ).stderr
    assert ("Cannot write" in said, cassettes.load("c").interactions[0].stdout, project.stored()) == (
        True,
        b"old\n",
        ["c.yaml"],
    )


def test_16_writers(project):
    argv = [sys.executable, "-m", "fieldtape.cli", "capture", "run", "c", "--add", "--", "echo"]
    writers = [
        subprocess.Popen([*argv, str(n)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for n in range(16)
    ]
    assert [each.wait() for each in writers] == [0] * 16
    assert sorted(int(each.stdout) for each in cassettes.load("c").interactions) == list(range(16))

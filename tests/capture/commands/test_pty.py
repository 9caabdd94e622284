"""`capture run --pty`, with a script and with a person, who is pexpect."""

import json
import os
import signal
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil
import pytest

from fieldtape import cassettes, replay

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
LOGIN = (
    "printf 'Name: '; read n; sleep 0.3; stty -echo; printf 'Code: '; read p; stty echo; echo; echo hi $n $p"
)


def scripted(project, script, keys, *flags):
    return project.capture("t", "tool", script, flags=["--pty", "--stdin", "-", *flags], input=keys)


def person(script, **options):
    argv = ["-m", "fieldtape.cli", "capture", "run", "t", "--pty", "--", "tool", script]
    # The shell outlives the capture, so that its terminal can be looked at afterwards.
    shell = ["-c", '"$@"; echo "ended $?"; read x', "sh", sys.executable, *argv]
    return pexpect.spawn("sh", shell, timeout=20, **options)


def log_in():
    return pexpect.run(f'tool "{LOGIN}"', events={"Name: ": "Ann\n", "Code: ": "whatever\n"})


@pytest.mark.parametrize("via", [(), ("--via", "env")])
def test_a_script_is_typed_at_each_prompt_and_serves_pexpect(project, via):
    scripted(project, LOGIN, "\ufeffAnn\r\nhunter-2000\r\n", *via)
    assert "hunter" not in project.cassette("t").read_text()
    project.uninstall()
    with replay.use("t"):
        assert log_in() == b"Name: Ann\r\nCode: \r\nhi Ann whatever\r\n"


def test_input_without_a_line_end_reaches_cat(project):
    scripted(project, "cat", "abc")
    [cat] = cassettes.load("t").interactions
    assert (cat.stdin, cat.stdout, cat.exit_code) == (b"abc", b"abcabc", 0)
    with replay.use("t"):
        child = pexpect.spawn("tool cat")
        child.send("abc")
        child.sendeof()
        assert child.read() == b"abcabc"
        child.close()


def test_the_program_gets_its_own_name_and_default_signals(project):
    project.fieldtape("capture", "run", "t", "--pty", "--", "sh", "-c", "echo $0; yes | head -n 1; kill $$")
    [shell] = cassettes.load("t").interactions
    assert (shell.stdout, shell.exit_code) == (b"sh\r\ny\r\n", -signal.SIGTERM)


@pytest.mark.parametrize("then", ["wait", "exec <&- >&- 2>&-; wait", "stty raw -echo; echo -n '> '; wait"])
def test_a_time_out_leaves_nothing_running(project, then):
    script = f"trap '' HUP TERM; sleep 600 <&- >&- 2>&- & echo $! >job; {then}"
    argv = ["capture", "run", "t", "--pty", "--stdin", "-", "--timeout", "1", "--", "sh", "-c", script]
    result = project.fieldtape(*argv, input="x" * 200_000, status=2)
    assert "timed out" in result.stderr
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(Path("job").read_text())).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("program", "cause"),
    [("no such", "it was not found"), ("./plain", "permission denied"), ("./garbage", "exec format error")],
)
def test_a_program_that_cannot_start_is_named_with_the_cause(project, program, cause):
    Path("plain").touch()
    Path("garbage").write_bytes(b"\0")
    Path("garbage").chmod(0o755)
    result = project.fieldtape("capture", "run", "t", "--pty", "--", program, status=2)
    assert f"Cannot run {program}: {cause}." in result.stderr
    assert project.stored() == []


def test_a_person_with_a_typo_and_a_new_window_size(project):
    child = person(LOGIN, dimensions=(40, 120))
    child.expect("Name: ")
    child.setwinsize(30, 90)
    child.send("Anm\x7fn\r")
    child.expect("Code: ")
    for key in "s3cret-c0de\r":
        child.send(key)
    child.expect("ended 0")
    assert child.getecho()
    child.close()
    assert "s3cret" not in project.cassette("t").read_text()
    assert "| Name: Ann\n" in project.fieldtape("show", "t").stdout
    head, *events = map(json.loads, project.fieldtape("export", "t", "--to", "asciicast").stdout.splitlines())
    assert (head["width"], head["height"]) == (120, 40)
    assert [data for _, code, data in events if code == "r"] == ["90x30"]
    raw = project.fieldtape("show", "t", "--raw", "stdout", text=False).stdout
    assert "".join(data for _, code, data in events if code == "o").encode() == raw
    with replay.use("t"):
        assert log_in().endswith(b"hi Ann whatever\r\n")


def test_the_terminal_is_restored_when_the_capture_is_stopped(project):
    child = person("echo pid $PPID; exec sleep 30")
    before = termios.tcgetattr(child.child_fd)
    child.expect(r"pid (\d+)\r")
    assert termios.tcgetattr(child.child_fd) != before
    os.kill(int(child.match[1]), signal.SIGTERM)
    child.expect("ended 130")
    assert (termios.tcgetattr(child.child_fd), project.stored()) == (before, [])
    child.close()


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        (b"\x1b[31mred\x1b[0m\x1b]0;title\x07\r\n", "red"),
        (b"10%\r50%\r100%\r\n|\b/\b-\bok", "100%\nok"),
        (b"a long line\r\x1b[Kshort", "short"),
        (b"a 1\r\nb 1\r\n\x1b[2Aa 2\r\nb 2\r\n", "a 2\nb 2"),
        (b"old\r\n\x1b[H\x1b[2Jnew", "old\nnew"),
        (b"wait\r\n" * 500 + b"done", "wait\n[repeated 500 times]\ndone"),
        (b"\x1b[99999999999;99999999999Hx", " " * 499 + "x"),
        (b"a \x1b7wait\x1b8done \x1b[swait\x1b[?u\x1b[u\x1b[Kok", "a done ok"),
        (b"waiting\r\x1b[7Xok\r\nb\x1bM!", "o!\nb"),
        (b"one\r\ntwo\r\n\x1b[2A\x1b[M", "two"),
    ],
    ids=range(10),
)
def test_the_cleaned_view(output, shown):
    assert cassettes.cleaned(output) == shown


def test_the_tail():
    tail = cassettes.tail(b"".join(b"\x1b[1m%d\r\n" % number for number in range(5000)))
    assert (len(tail), tail[-5:]) == (2000, "\n4999")

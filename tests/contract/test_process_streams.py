"""What a child shares with its caller beyond three pipes: stdin, descriptors, terminals and time."""

import asyncio
import os
import select
import selectors
import subprocess
import tempfile
import termios
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE

import anyio
import pytest

from fieldtape import capture, replay


@contextmanager
def stdin_from(kind, data):
    """Make this process's stdin a file, a pipe, or a pipe that is never closed."""
    saved, writer = os.dup(0), None
    if kind == "file":
        Path("stdin").write_bytes(data)
        reader = os.open("stdin", os.O_RDONLY)
    else:
        reader, writer = os.pipe()
        os.write(writer, data)
    if kind == "pipe":
        writer = os.close(writer)
    os.dup2(reader, 0)
    try:
        yield
    finally:
        os.dup2(saved, 0)
        for descriptor in filter(None, (saved, reader, writer)):
            os.close(descriptor)


def tool(script, **options):
    return subprocess.run(["tool", script], stdout=PIPE, **options).stdout


@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_other_inherited_input_is_a_miss(same_three_times, kind):
    def scenario(data=b"old\n"):
        with stdin_from(kind, data):
            return tool("cat")

    assert same_three_times(scenario) == b"old\n"
    for other in (b"new\n", b"old\nmore\n", b""):
        with pytest.raises(replay.Miss, match="stdin"), replay.use("scenario"):
            scenario(other)


@pytest.mark.parametrize("kind", ["file", "pipe", "open pipe"])
def test_inherited_input_that_a_child_leaves_stays_for_its_owner(same_three_times, kind):
    def scenario():
        with stdin_from(kind, b"a\nb\nc\n"):
            return tool("echo none"), tool("read x; echo $x"), tool("read x; echo $x"), os.read(0, 99)

    assert same_three_times(scenario) == (b"none\n", b"a\n", b"b\n", b"c\n")


def test_a_stdin_that_is_not_read_matches_any(project):
    with capture.record("x"), stdin_from("open pipe", b""):
        tool("echo hi")
    for kind, data in [("open pipe", b""), ("open pipe", b"x"), ("pipe", b""), ("file", b"x")]:
        with replay.use("x"), stdin_from(kind, data):
            assert tool("echo hi") == b"hi\n"


def test_a_file_is_left_where_the_child_left_it(same_three_times):
    Path("lines").write_text("a\nb\n")

    def scenario():
        with open("lines", "rb", buffering=0) as file:
            return tool(":", stdin=file), tool("read x; echo $x", stdin=file), file.read()

    assert same_three_times(scenario) == (b"", b"a\n", b"b\n")


@pytest.mark.parametrize("how", ["argv", "variable", "inherited"])
def test_output_on_a_descriptor_whose_number_changes(same_three_times, how):
    numbers = iter((200, 201, 202))

    def scenario():
        reader, writer = os.pipe()
        number = os.dup2(writer, next(numbers))
        os.close(writer)
        if how == "variable":
            tool("echo status >/dev/fd/$STATUS", pass_fds=[number], env={**os.environ, "STATUS": str(number)})
        else:
            options = {"pass_fds": [number]} if how == "argv" else {"close_fds": False}
            tool(f"echo status >/dev/fd/{number} # head -n 202", **options)
        os.close(number)
        with open(reader, "rb") as status:
            return status.read()

    assert same_three_times(scenario) == b"status\n"


def test_output_into_a_passed_file(same_three_times):
    def scenario():
        with tempfile.TemporaryFile() as file:
            tool(f"echo report >/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            return file.read()

    assert same_three_times(scenario) == b"report\n"


def test_input_on_a_passed_descriptor_is_refused(project):
    reader, writer = os.pipe()
    with pytest.raises(replay.Miss, match=f"can read from descriptor {reader}"), capture.record("x"):
        tool("touch ran", pass_fds=[reader])
    os.close(reader), os.close(writer)
    assert not Path("ran").exists()


def test_a_shim_plays_further_descriptors_and_leaves_unread_input(project):
    line = "seq 3 | { tool 'read x; echo got $x >&3' 3>status; cat - status; }"
    said = project.fieldtape("capture", "calls", "x", "--command", "tool", "--", "sh", "-c", line).stdout
    project.uninstall()
    assert project.fieldtape("replay", "run", "x", "--", "sh", "-c", line).stdout == said == "2\n3\ngot 1\n"


def read_screen(master):
    screen = b""
    with suppress(OSError):
        while data := os.read(master, 999):
            screen += data
    os.close(master)
    return screen


@pytest.mark.parametrize(
    "streams", ["stdout", "stdin", "stdout stderr", "stdin stdout", "stdin stdout stderr"]
)
def test_a_terminal_that_is_handed_to_popen(same_three_times, streams):
    script = "for n in 0 1 2; do test -t $n && found=$found$n; done; echo $found; echo err >&2"

    def scenario():
        master, slave = os.openpty()
        settings = termios.tcgetattr(slave)
        given = {"stdout": PIPE, "stderr": PIPE} | dict.fromkeys(streams.split(), slave)
        done = subprocess.run(["tool", script], **given)
        assert termios.tcgetattr(slave) == settings
        os.close(slave)
        return (done.stdout or b"") + read_screen(master) + (done.stderr or b"")

    expected = "".join(str(["stdin", "stdout", "stderr"].index(name)) for name in streams.split())
    assert same_three_times(scenario).split() == [expected.encode(), b"err"]
    with pytest.raises(replay.Miss, match="terminal"), replay.use("scenario"):
        tool(script)


def test_a_dialog_on_a_handed_terminal(same_three_times, project):
    def scenario():
        master, slave = os.openpty()
        script = "stty -echo; printf 'Password: '; read p; echo ${#p}"
        with subprocess.Popen(["tool", script], stdin=slave, stdout=slave, stderr=slave):
            os.close(slave)
            prompt = os.read(master, 99)
            os.write(master, b"hunter-2000\n")
            return prompt + read_screen(master)

    assert same_three_times(scenario) == b"Password: 11\r\n"
    assert "hunter" not in project.cassette("scenario").read_text()


SLOW = ["tool", "sleep 0.25; echo late"]


@pytest.mark.parametrize("awaited", ["wait", "communicate", "readline"])
def test_an_asyncio_timeout_fires_again(same_three_times, awaited):
    async def scenario():
        child = await asyncio.create_subprocess_exec(*SLOW, stdout=PIPE)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(getattr(child.stdout if awaited == "readline" else child, awaited)(), 0.05)
        return await child.communicate(), child.returncode

    assert same_three_times(lambda: asyncio.run(scenario())) == ((b"late\n", None), 0)


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_cancel_scope_expires_again(same_three_times, backend):
    async def scenario():
        async with await anyio.open_process(SLOW) as child:
            await child.stdin.aclose()
            with anyio.move_on_after(0.05) as scope:
                await child.wait()
            return scope.cancelled_caught, await child.stdout.receive()

    assert same_three_times(lambda: anyio.run(scenario, backend=backend)) == (True, b"late\n")


@pytest.mark.parametrize("how", ["select", "poll", "selectors"])
def test_a_select_times_out_again(same_three_times, how):
    def scenario():
        with subprocess.Popen(SLOW, stdout=PIPE) as child, selectors.DefaultSelector() as selector:
            poll = select.poll()
            poll.register(child.stdout, select.POLLIN)
            selector.register(child.stdout, selectors.EVENT_READ)
            if how == "select":
                ready = select.select([child.stdout], [], [], 0.05)[0]
            else:
                ready = poll.poll(50) if how == "poll" else selector.select(0.05)
            return ready, child.stdout.read()

    assert same_three_times(scenario) == ([], b"late\n")


GREEN = """
import os, sys
{before}
from fieldtape import capture, replay
from subprocess import run as early_run
{after}
import subprocess

def scenario():
    done = subprocess.run(["tool", "tr a b; exit 3"], input=b"a" * 200000, capture_output=True)
    with subprocess.Popen(["tool", "sleep 0.3; echo late"], stdout=-1) as child:
        try:
            child.wait(0.05)
        except subprocess.TimeoutExpired:
            print("timed out", child.stdout.read())
    print(done.returncode, done.stdout.count(b"b"), early_run(["tool", "echo hi"], stdout=-1).stdout)
    print(subprocess.check_output(["bash", "-c", "tool 'echo inner'"]))

with capture.record("x", passthrough=["bash"], commands=["tool"]):
    scenario()
os.remove("bin/tool")
with replay.use("x", passthrough=["bash"]):
    scenario()
"""


@pytest.mark.parametrize("when", ["before", pytest.param("after", marks=pytest.mark.live)])
def test_subprocess_under_gevent(project, when):
    patch = "import gevent.monkey; gevent.monkey.patch_all()"
    project.write("green.py", GREEN.format(**{"before": "", "after": "", when: patch}))
    assert project.python("green.py").stdout == "timed out b'late\\n'\n3 200000 b'hi\\n'\nb'inner\\n'\n" * 2

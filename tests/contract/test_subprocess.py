"""Each way to call a process with the standard library's blocking functions."""

import os
import select
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from shutil import which as early_which
from subprocess import DEVNULL, PIPE, STDOUT
from subprocess import Popen as EarlyPopen
from unittest import mock

import psutil
import pytest

BOTH = "echo out; echo err >&2; exit 3"


def run(script, **options):
    done = subprocess.run(["tool", script], capture_output=True, **options)
    return done.returncode, done.stdout, done.stderr


def test_run_gives_both_streams_and_the_exit_code(same_three_times):
    assert same_three_times(lambda: run(BOTH)) == (3, b"out\n", b"err\n")


def test_odd_bytes_come_back_exactly(same_three_times):
    seen = same_three_times(lambda: run(r"printf '\033[31mred\b\b  \r\n\000\377 end  '"))
    assert seen[1] == b"\x1b[31mred\b\b  \r\n\0\xff end  "


def test_text_mode_decodes_and_translates_line_ends(same_three_times):
    seen = same_three_times(lambda: run(r"cat; printf '\351\r\n'", input="é", encoding="latin-1"))
    assert seen[1] == "éé\n"


def test_check_output_raises_with_the_output(same_three_times):
    def scenario():
        with pytest.raises(subprocess.CalledProcessError) as caught:
            subprocess.check_output(["tool", BOTH], stderr=STDOUT)
        return caught.value.returncode, caught.value.output

    assert same_three_times(scenario) == (3, b"out\nerr\n")


def test_inherited_streams_reach_the_callers_own(same_three_times, capfd):
    seen = same_three_times(lambda: (subprocess.call(["tool", BOTH]), *capfd.readouterr()))
    assert seen == (3, "out\n", "err\n")


def test_both_streams_reach_one_file(same_three_times, tmp_path):
    def scenario():
        with open(tmp_path / "log", "wb") as log:
            subprocess.run(["tool", "seq 20000; echo err >&2"], stdout=log, stderr=STDOUT)
        return (tmp_path / "log").read_bytes()

    assert same_three_times(scenario).endswith(b"19999\n20000\nerr\n")


def test_a_file_is_read_as_stdin_from_where_it_stands(same_three_times, tmp_path):
    (tmp_path / "input").write_bytes(b"skip keep")

    def scenario():
        with open(tmp_path / "input", "rb", buffering=0) as file:
            file.read(5)
            return run("cat", stdin=file), file.read()

    assert same_three_times(scenario) == ((0, b"keep", b""), b"")


def test_output_can_be_thrown_away(same_three_times):
    assert same_three_times(lambda: subprocess.call(["tool", BOTH], stdout=DEVNULL, stderr=DEVNULL)) == 3


def test_large_input_and_output_do_not_deadlock(same_three_times):
    data = bytes(range(256)) * 12_000
    assert same_three_times(lambda: run("cat; seq 100000 >&2", input=data))[1] == data


def test_input_that_the_child_never_reads(same_three_times):
    assert same_three_times(lambda: run("echo done", input=b"x" * 500_000)) == (0, b"done\n", b"")


def test_a_shell_line(same_three_times):
    assert same_three_times(lambda: subprocess.getstatusoutput("tool 'echo a b' | tr a-z A-Z")) == (0, "A B")


def test_os_system(same_three_times, capfd):
    seen = same_three_times(lambda: (os.system("tool 'echo hi; exit 2'"), capfd.readouterr().out))
    assert seen == (2 << 8, "hi\n")


def test_os_popen_reads_and_writes(same_three_times, capfd):
    def scenario():
        reader = os.popen("tool 'echo hi; exit 1'")
        text, status = reader.read(), reader.close()
        with os.popen("tool 'tr a-z A-Z'", "w") as writer:
            writer.write("shout\n")
        return text, status, capfd.readouterr().out

    assert same_three_times(scenario) == ("hi\n", 256, "SHOUT\n")


class Subclass(EarlyPopen):
    def first_line(self):
        return self.stdout.readline()


@pytest.mark.parametrize("popen", [EarlyPopen, Subclass, psutil.Popen])
def test_popen_however_it_was_imported(same_three_times, popen):
    def scenario():
        with popen(["tool", "tr a-z A-Z"], stdin=PIPE, stdout=PIPE) as child:
            return child.communicate(b"abc"), child.returncode

    assert same_three_times(scenario) == ((b"ABC", None), 0)


def test_a_pipeline(same_three_times):
    def scenario():
        with subprocess.Popen(["tool", "seq 30000"], stdout=PIPE) as first:
            return run("wc -l", stdin=first.stdout), first.wait()

    assert same_three_times(scenario) == ((0, b"30000\n", b""), 0)


def test_a_reader_that_leaves_is_sigpipe(same_three_times):
    def scenario():
        with subprocess.Popen(["tool", "exec yes"], stdout=PIPE) as child:
            line = child.stdout.readline()
            child.stdout.close()
            return line, child.wait()

    assert same_three_times(scenario) == (b"y\n", -signal.SIGPIPE)


def test_a_reader_that_leaves_never_blocks_the_wait(same_three_times):
    def once():
        child = subprocess.Popen(["tool", "exec seq 1000000"], stdout=PIPE)
        with child.stdout:
            child.stdout.readline()
        return child.wait(20)

    assert same_three_times(lambda: {once() for _ in range(15)}) == {-signal.SIGPIPE}


def test_which_does_not_invent_programs(same_three_times):
    def scenario():
        run("true"), subprocess.call("no-such-program", shell=True), subprocess.call("exit", shell=True)
        names = ["no-such-program", "exit", "/nowhere/tool"]
        return [*map(shutil.which, names), shutil.which("tool", path="/nowhere")]

    assert same_three_times(scenario) == [None] * 4


def test_a_dialog_goes_turn_by_turn(same_three_times):
    def scenario():
        script = 'echo ready; while read -r word; do echo "got $word"; done; echo bye'
        with subprocess.Popen(["tool", script], stdin=PIPE, stdout=PIPE, bufsize=0) as child:
            heard = [child.stdout.readline()]
            for word in (b"one\n", b"two\n"):
                heard.append(select.select([child.stdout], [], [], 0.05)[0] != [])
                child.stdin.write(word)
                heard.append(child.stdout.readline())
            child.stdin.close()
            return [*heard, child.stdout.read()]

    assert same_three_times(scenario) == [b"ready\n", False, b"got one\n", False, b"got two\n", b"bye\n"]


def test_a_timeout_carries_the_output_so_far(same_three_times):
    def scenario():
        with pytest.raises(subprocess.TimeoutExpired) as caught:
            run("echo started; exec sleep 30", timeout=0.5)
        return caught.value.stdout

    assert same_three_times(scenario) == b"started\n"


def test_a_wait_that_times_out_and_then_one_that_does_not(same_three_times):
    def scenario():
        with subprocess.Popen(["tool", "sleep 0.6; exit 4"]) as child:
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.05)
            return child.wait()

    assert same_three_times(scenario) == 4


def test_polling_sees_it_run_and_then_end(same_three_times):
    def scenario():
        child = subprocess.Popen(["tool", "sleep 0.4"])
        first = child.poll()
        while child.poll() is None:
            time.sleep(0.01)
        return first, child.returncode

    assert same_three_times(scenario) == (None, 0)


@pytest.mark.parametrize(
    ("stop", "code"),
    [
        (lambda child: child.terminate(), -signal.SIGTERM),
        (lambda child: child.kill(), -signal.SIGKILL),
        (lambda child: os.killpg(child.pid, signal.SIGHUP), -signal.SIGHUP),
        (lambda child: psutil.Process(child.pid).terminate(), -signal.SIGTERM),
    ],
    ids=["terminate", "kill", "killpg", "psutil"],
)
def test_a_server_runs_until_it_is_stopped(same_three_times, stop, code):
    def scenario():
        with subprocess.Popen(
            ["tool", "echo up; exec sleep 30"], stdout=PIPE, start_new_session=True
        ) as child:
            seen = child.stdout.readline(), child.poll()
            stop(child)
            return *seen, child.wait()

    assert same_three_times(scenario) == (b"up\n", None, code)


def test_a_child_that_handles_sigterm(same_three_times):
    def scenario():
        script = "trap 'echo tidy; exit 7' TERM; echo up; while :; do sleep 0.02; done"
        with subprocess.Popen(["tool", script], stdout=PIPE) as child:
            child.stdout.readline()
            child.terminate()
            return child.stdout.read(), child.wait()

    assert same_three_times(scenario) == (b"tidy\n", 7)


def test_a_child_that_dies_of_a_signal(same_three_times):
    def scenario():
        with subprocess.Popen(["tool", "kill -USR1 $$"]) as child:
            return run("kill -TERM $$")[0], child.wait()

    assert same_three_times(scenario) == (-signal.SIGTERM, -signal.SIGUSR1)


@pytest.mark.parametrize(
    ("argv", "cwd", "error", "file"),
    [
        (["no-such-program"], None, FileNotFoundError, "no-such-program"),
        (["tool", "true"], "no-such-folder", FileNotFoundError, "no-such-folder"),
        (["./fieldtape.toml"], None, PermissionError, "./fieldtape.toml"),
    ],
)
def test_a_program_that_cannot_start(same_three_times, argv, cwd, error, file):
    def scenario():
        with pytest.raises(error) as caught:
            subprocess.run(argv, cwd=cwd)
        return caught.value.filename, str(caught.value)

    assert same_three_times(scenario)[0] == file


def test_a_daemon_that_keeps_the_pipe_does_not_block_the_wait(same_three_times, tmp_path):
    def scenario():
        with open(tmp_path / "log", "wb") as log:
            code = subprocess.call(["tool", "sleep 3 & echo started"], stdout=log, stderr=log)
        return code, (tmp_path / "log").read_bytes()

    assert same_three_times(scenario) == (0, b"started\n")


def test_calls_from_many_threads(same_three_times):
    def scenario():
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(lambda number: run("cat", input=b"%d" % number)[1], range(40)))

    assert same_three_times(scenario) == [b"%d" % number for number in range(40)]


def test_os_waitpid_collects_the_exit(same_three_times):
    def scenario():
        child = subprocess.Popen(["tool", "exit 5"])
        child.returncode = os.waitstatus_to_exitcode(os.waitpid(child.pid, 0)[1])
        return child.returncode

    assert same_three_times(scenario) == 5


@pytest.mark.parametrize("which", [lambda name: shutil.which(name), early_which], ids=["late", "early"])
def test_which_finds_a_recorded_program(same_three_times, which):
    def scenario():
        return subprocess.check_output([which("tool"), "echo found"]), which("no-such-program")

    assert same_three_times(scenario) == (b"found\n", None)


def test_paths_bytes_and_generators_as_arguments(same_three_times, project):
    def scenario():
        words = (word for word in [project.root / "bin/tool", b'printf %s "$2"', os.fsdecode(b"\xff")])
        return subprocess.check_output(words)

    assert same_three_times(scenario) == b"\xff"


@pytest.mark.parametrize("name", ["builtins.open", "threading.Thread", "os.getpid"])
def test_a_mock_of_the_standard_library_does_not_disturb_a_call(same_three_times, project, name):
    project.install("tool", "cat")

    def scenario():
        with mock.patch(name), subprocess.Popen(["tool"], stdin=-1, stdout=-1) as child:
            return child.communicate(b"hello", timeout=10)[0]

    assert same_three_times(scenario) == b"hello"


def test_communicate_as_the_next_step_needs_no_process_on_replay(same_three_times):
    pids = []

    def scenario(text="typed"):
        try:
            first = subprocess.Popen(["tool", "cat"], stdin=PIPE, stdout=PIPE, text=True)
        except OSError as error:
            return error
        else:
            answer = first.communicate(timeout=60, input=text)
        seen = [answer]
        with subprocess.Popen(["tool", BOTH], stdout=PIPE, stderr=PIPE) as second:
            answer = second.communicate()
        seen += answer, second.returncode
        third = subprocess.Popen(["tool", "cat"], stdin=PIPE, stdout=PIPE)
        third.stdin.write(b"early ")
        pids[:] = first.pid, second.pid, third.pid
        return [*seen, third.communicate(b"late")]

    assert same_three_times(scenario) == [("typed", None), (b"out\n", b"err\n"), 3, (b"early late", None)]
    assert [pid >= 2**30 for pid in pids] == [True, True, False]


def test_a_long_output_that_is_only_waited_for_needs_no_child(same_three_times):
    pids = []

    def scenario():
        child = subprocess.Popen(
            ["tool", r"seq 50000; printf 'a\rb\r\n' >&2"], stdout=PIPE, stderr=PIPE, text=True
        )
        output, errors = child.communicate()
        pids[:] = [child.pid]
        return len(output), errors, child.communicate()[1], child.stdout.closed, child.poll()

    assert same_three_times(scenario) == (288894, "a\nb\n", "a\nb\n", True, 0)
    assert pids[0] >= 2**30


def test_a_long_output_reaches_a_pipe_of_the_callers(same_three_times):
    def scenario():
        reader, writer = os.pipe()
        with open(reader, "rb") as pipe, ThreadPoolExecutor() as pool:
            reading = pool.submit(pipe.read)
            subprocess.run(["tool", "seq 50000"], stdout=writer)
            os.close(writer)
            return len(reading.result())

    assert same_three_times(scenario) == 288894


def test_a_communicate_of_the_callers_own_finds_the_output_in_the_pipes(same_three_times, monkeypatch):
    class Lines(subprocess.Popen):
        def communicate(self, input=None, timeout=None):
            return self.stdout.readlines(), self.wait()

    monkeypatch.setattr(subprocess, "Popen", Lines)
    assert same_three_times(lambda: run(BOTH)) == (3, [b"out\n"], 3)

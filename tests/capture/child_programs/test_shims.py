"""Commands that other programs call."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pexpect
import pytest

from fieldtape import capture, cassettes, replay

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def record(project, *argv, flags=(), **options):
    return project.fieldtape("capture", "calls", "c", "--command", "tool", *flags, "--", *argv, **options)


def play(project, *argv, flags=(), **options):
    return project.fieldtape("replay", "run", "c", *flags, "--", *argv, **options)


def node(code):
    return "node", "-e", f"const {{execFile, execFileSync, spawn}} = require('child_process'); {code}"


PROGRAMS = {
    "streams and status": ("bash", "-c", "tool 'echo out; echo err >&2; exit 3' 2>err; echo $? $(cat err)"),
    "merged, into a file": ("bash", "-c", "tool 'seq 50000; echo err >&2' >all 2>&1; wc all"),
    "a pipeline": ("bash", "-c", "seq 30000 | tool 'tr 1 x' | tool 'tail -n 2'"),
    "a loop's pipe": ("bash", "-c", 'seq 3 | while read n; do tool "echo got $n"; done'),
    "a loop's file": ("bash", "-c", 'seq 3 >n; while read n; do tool "echo got $n"; done <n'),
    "no leaks": ("bash", "-c", "unset LANG LC_ALL LC_CTYPE; tool 'echo [$LC_CTYPE]; yes | head -n 1'"),
    "death by a signal": node("spawn('tool', ['kill -USR2 $$']).on('exit', (...how) => console.log(how))"),
    "input": node("console.log(execFileSync('tool', ['rev'], {input: 'abc'}).toString())"),
    "a dialog": node(
        "const c = spawn('tool', ['cat']); let n = 0; c.stdin.write('0\\n');"
        "c.stdout.on('data', d => "
        "{ console.log(`${d}`); n++ < 3 ? c.stdin.write(`${n}\\n`) : c.stdin.end() })"
    ),
    "a handled signal": node(
        "const c = spawn('tool', ['trap \"echo bye; exit 7\" TERM; echo up; while :; do sleep 0.02; done']);"
        "c.stdout.once('data', () => c.kill()).pipe(process.stdout); c.on('close', code => console.log(code))"
    ),
    "SIGKILL": node(
        "const c = spawn('tool', ['echo up; exec sleep 30']);"
        "c.stdout.once('data', () => c.kill('SIGKILL')); c.on('close', (...how) => console.log(how))"
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_sees_the_same_three_times(project, name):
    live = subprocess.run(PROGRAMS[name], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert record(project, *PROGRAMS[name]).stdout == live.stdout != ""
    project.uninstall()
    done = play(project, *PROGRAMS[name])
    assert (done.stdout, done.stderr) == (live.stdout, live.stderr)


@pytest.mark.live
def test_200_parallel_calls(project):
    program = node(
        "Promise.all([...Array(200).keys()].map(n => new Promise(done => execFile('tool', ['cat; echo !'],"
        "(error, out) => done(out)).stdin.end(`${n}`)))).then(all => console.log(JSON.stringify(all)))"
    )
    expected = [f"{n}!\n" for n in range(200)]
    assert json.loads(record(project, *program).stdout) == expected
    project.uninstall()
    assert json.loads(play(project, *program).stdout) == expected


def test_cassettes_are_the_same_on_every_road(project):
    program = node("execFile('tool', ['date +%N'], (error, out) => process.stdout.write(out))")
    said = project.capture("c", "tool", "date +%N").stdout
    assert play(project, *program).stdout == said
    with replay.use("c", passthrough=["node"]) as tape:
        assert subprocess.check_output(program, text=True) == said
    assert [call.argv for call in tape.calls] == [["tool", "date +%N"]]
    said = record(project, *program).stdout
    with replay.use("c"):
        assert subprocess.check_output(["tool", "date +%N"], text=True) == said
    with capture.record("c", passthrough=["node"], commands=["tool"]):
        said = subprocess.check_output(program, text=True)
    assert play(project, *program).stdout == said


def test_a_swallowed_miss_fails_the_run_and_the_test(project):
    record(project, "sh", "-c", "echo a | tool cat")
    swallows = ["sh", "-c", "echo b | tool cat || true"]
    assert "stdin:  - a\n" in play(project, *swallows, status=1).stderr
    with pytest.raises(replay.Miss), replay.use("c", passthrough=["sh"]):
        subprocess.run(swallows, capture_output=True, check=True)


def test_an_unplayed_recording_is_named_with_its_likely_reason(project):
    record(project, "sh", "-c", "tool true")
    said = play(project, "sh", "-c", "exit 4", status=4).stderr
    assert "never played: tool true" in said
    assert "did not call tool" in said
    assert "passes the shim" in record(project, "sh", "-c", "true", status=2).stderr


def test_a_failed_program_leaves_the_good_cassette(project):
    record(project, "sh", "-c", "tool true; tool :")
    assert "sh ended with exit 1" in record(project, "sh", "-c", "tool true; false", status=1).stderr
    assert len(cassettes.load("c").interactions) == 2


def test_a_command_on_a_terminal(project):
    ask = "stty size; stty -echo; printf 'Password: '; read p; stty echo; echo; echo ${#p}"

    def run(*command):
        program = ["--", "sh", "-c", f"tool '{ask.replace(chr(39), chr(34))}'; echo after"]
        child = pexpect.spawn(sys.executable, ["-m", "fieldtape.cli", *command, *program], dimensions=(9, 70))
        child.expect("9 70\r\nPassword: ")
        child.sendline("hunter-2000")
        child.expect("\r\n11\r\nafter\r\n")
        child.read()
        child.close()
        return child.exitstatus

    assert run("capture", "calls", "c", "--command", "tool") == 0
    assert "hunter" not in project.cassette("c").read_text()
    project.uninstall()
    assert run("replay", "run", "c") == 0


def test_all_is_private_and_gone_after_a_signal(project):
    record(project, "sh", "-c", "tool true")
    argv = [sys.executable, "-m", "fieldtape.cli", "replay", "run", "c", "--", "sh", "-c"]
    with subprocess.Popen([*argv, "echo $$ $(command -v tool); exec sleep 30"], stdout=-1, stderr=-1) as run:
        pid, shim = run.stdout.readline().decode().split()
        folder = Path(shim).parents[1]
        assert (folder.stat().st_mode & 0o777, folder.parent) == (0o700, Path(tempfile.gettempdir()))
        run.send_signal(signal.SIGTERM)
    assert not folder.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_ctrl_c_reaches_the_program_and_its_command(project):
    program = "import subprocess; subprocess.call(['tool', 'echo up; exec sleep 30']); print('went on')"
    for command in (["capture", "calls", "c", "--command", "tool"], ["replay", "run", "c"]):
        child = pexpect.spawn(
            sys.executable, ["-m", "fieldtape.cli", *command, "--", sys.executable, "-c", program], timeout=20
        )
        child.expect("up\r\n")
        child.sendintr()
        said = child.read()
        child.close()
        assert (b"KeyboardInterrupt" in said, b"went on\r" in said) == (True, False)


def test_a_background_job_that_keeps_replacing_itself_is_still_served(project):
    project.install("hop", '[ $1 = 0 ] && exec tool "echo >>ran"; hop $(($1 - 1)) &')
    record(project, "sh", "-c", "hop 60 >/dev/null 2>&1 &")
    assert [each.argv for each in cassettes.load("c").interactions] == [["tool", "echo >>ran"]]


def test_a_background_job_is_still_served(project):
    program = "sh", "-c", "(sleep 0.3; tool 'echo >>ran' >/dev/null 2>&1) &"
    record(project, *program)
    assert (play(project, *program).stderr, Path("ran").read_text()) == ("", "\n")

"""pexpect, live, recording and replaying."""

import re
import signal
import sys
import time

import pexpect
import pytest

from fieldtape import capture, cassettes, replay

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def spawn(script, **options):
    child = pexpect.spawn("tool", [script], timeout=10, **options)
    child.delaybeforesend = None
    return child


def rest(child):
    output = child.read()
    child.close()
    return output, child.exitstatus, child.signalstatus


def echo_and_eof(**options):
    child = spawn("echo ready; cat; exit 3", **options)
    child.expect("ready")
    child.sendline("one")
    child.expect("one\r\n" * (1 + options.get("echo", True)))
    child.send("abc")
    child.sendeof()
    child.expect("abc" * (1 + options.get("echo", True)))
    child.sendeof()
    return child.before, rest(child)


def interrupt(script="echo ready; exec sleep 30"):
    # A test run in the background ignores SIGINT, and would pass that on.
    child = spawn(script, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    child.expect("ready\r\n")
    child.sendintr()
    return rest(child)


def signalled():
    child = spawn("trap 'echo bye; exit 4' TERM; echo ready; while :; do sleep 0.02; done")
    child.expect("ready")
    alive = child.isalive()
    child.kill(signal.SIGTERM)
    return alive, rest(child)


def closed_early():
    child = spawn("echo ready; exec sleep 30")
    child.expect("ready")
    child.close()
    return child.signalstatus


def window():
    child = spawn("stty size; read x; stty size; test -t 0 && test -t 1", dimensions=(30, 100))
    first = child.readline()
    child.setwinsize(10, 50)
    child.sendline()
    return first, child.getwinsize(), child.isatty(), rest(child)


def timed_out():
    child = spawn("sleep 0.5; echo late")
    return child.expect(["late", pexpect.TIMEOUT], timeout=0.1), rest(child)


def no_echo():
    child = spawn("echo ready; read x; stty -echo; read y; stty echo; echo done")
    child.expect("ready")
    before = child.getecho()
    child.sendline()
    after = child.waitnoecho()
    child.sendline("hush-hush-1")
    return before, after, rest(child)


def read_timed_out():
    child = spawn("sleep 0.5; echo late")
    with pytest.raises(pexpect.TIMEOUT):
        child.read_nonblocking(100, 0.1)
    return rest(child)


def absent():
    with pytest.raises(pexpect.ExceptionPexpect) as caught:
        pexpect.spawn("no-such-program")
    return str(caught.value)


SCENARIOS = [
    (echo_and_eof, (b"", (b"", 3, None))),
    (lambda: echo_and_eof(echo=False), (b"", (b"", 3, None))),
    (interrupt, (b"^C", None, signal.SIGINT)),
    (lambda: interrupt("trap 'exit 5' INT; echo ready; while :; do sleep 0.02; done"), (b"^C", 5, None)),
    (signalled, (True, (b"\r\nbye\r\n", 4, None))),
    (closed_early, signal.SIGHUP),
    (window, (b"30 100\r\n", (10, 50), True, (b"\r\n10 50\r\n", 0, None))),
    (timed_out, (1, (b"late\r\n", 0, None))),
    (read_timed_out, (b"late\r\n", 0, None)),
    (no_echo, (True, True, (b"\r\n\r\ndone\r\n", 0, None))),
    (lambda: pexpect.run("tool 'seq 30000; exit 2'", withexitstatus=True), None),
    (lambda: pexpect.run("tool 'printf \"Name? \"; read n; echo hi $n'", events={"Name": "Ann\n"}), None),
    (absent, "The command was not found or was not executable: no-such-program."),
]


@pytest.mark.parametrize(("scenario", "expected"), SCENARIOS, ids=range(len(SCENARIOS)))
def test_the_caller_sees_the_same(same_three_times, scenario, expected):
    seen = same_three_times(scenario)
    assert seen == expected if expected else seen


def test_an_interrupt_replays_in_a_run_that_ignores_it(same_three_times):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        assert same_three_times(interrupt) == (b"^C", None, signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, before)


def answer(script, prompt, *keys):
    child = spawn(script)
    child.expect(prompt)
    for each in keys:
        child.send(each)
        time.sleep(0.3 * (len(keys) > 1))
    return rest(child)[0]


ASKS = {
    "hidden": "stty -echo; printf 'Code> '; read p; echo; echo got $p",
    "echoed": "printf 'Password: '; read p; echo got $p",
    "a question": "printf 'What is your password? > '; read p; echo got $p",
    "raw": "stty raw -echo; printf 'Code> '; head -c 12 >/dev/null; echo ok",
}


@pytest.mark.parametrize("way", ASKS)
def test_a_password_is_never_stored_and_any_matches(project, way):
    with capture.record("login"):
        answer(ASKS[way], "[:>] ", "Tr0ub4dor&3\n")
    assert "Tr0ub" not in project.cassette("login").read_text()
    project.uninstall()
    with replay.use("login"):
        output = answer(ASKS[way], "[:>] ", "an", "other one", "\r")
    assert (b"ok" if way == "raw" else b"got another one") in output


def test_a_password_that_is_a_word_leaves_the_prompts_alone(project):
    script = "stty -echo; for n in 1 2; do printf 'New password: '; read p; echo; done; echo is $p."

    def scenario(password):
        return pexpect.run(f'tool "{script}"', events={"New password: ": f"{password}\n"})

    with capture.record("passwd"):
        scenario("password")
    assert cassettes.load("passwd").interactions[0].screen.endswith("password:\nis <secret:password>.")
    with replay.use("passwd"):
        assert scenario("other").endswith(b"is other.\r\n")


@pytest.mark.parametrize(
    "prompt", ["me@box:~/tokenizer> ", "Max tokens: ", "Secret name to delete: ", "Password length: "]
)
def test_other_prompts_are_matched(project, prompt):
    with capture.record("asks"):
        answer(f"printf '{prompt}'; read x", "[:>] ", "staging\n")
    assert cassettes.load("asks").interactions[0].stdin == b"staging\n"


def test_getpass_where_the_caller_has_turned_echo_off(project):
    with capture.record("vault"):
        child = pexpect.spawn(
            sys.executable, ["-c", "import getpass; getpass.getpass('Unlock: ')"], echo=False
        )
        child.expect("Unlock: ")
        child.sendline("hunter-2000")
        rest(child)
    assert "hunter" not in project.cassette("vault").read_text()


def test_a_password_that_is_typed_ahead_of_its_prompt(project):
    with capture.record("ahead"):
        child = spawn("sleep 0.2; printf 'Password: '; read p; echo; echo in")
        child.sendline("swordfish")
        rest(child)
    assert "swordfish" not in project.cassette("ahead").read_text()


def test_what_readline_echoes_is_no_password(project):
    def scenario(line):
        child = pexpect.spawn(sys.executable, ["-q"], env={"TERM": "xterm"}, timeout=10)
        for each in (line, "exit()"):
            child.expect(">>> ")
            child.sendline(each)
        rest(child)

    with capture.record("python"):
        scenario("6 * 7000")
    assert "42000" in cassettes.load("python").interactions[0].screen
    with pytest.raises(replay.Miss, match=re.escape("+ 6 * 9000")), replay.use("python"):
        scenario("6 * 9000")


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: rest(spawn("stty size", dimensions=(5, 50))), "terminal of 80x24, and this call's is 50x5"),
        (lambda: rest(spawn("stty size", echo=False)), "recorded with echo on"),
        (lambda: __import__("subprocess").run(["tool", "stty size"], stdout=-1), "recorded on a terminal"),
    ],
)
def test_another_terminal_is_a_miss(project, call, says):
    with capture.record("size"):
        rest(spawn("stty size"))
    with pytest.raises(replay.Miss, match=says), replay.use("size"):
        call()

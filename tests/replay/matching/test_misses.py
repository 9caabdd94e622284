"""A miss is loud, and nothing real runs."""

import contextlib
import multiprocessing
import os
import platform
import subprocess
import threading
import time
from os import system as early_system

import pytest

from fieldtape import capture, cassettes, replay


@pytest.fixture
def triage(project):
    project.install("hermes", "echo x >>ran; cat")
    project.capture("triage", "hermes", "chat", "server is down")
    (project.root / "ran").unlink()
    yield
    assert not (project.root / "ran").exists()


def ask(text="server is on fire", **options):
    return subprocess.run(["hermes", "chat", text], **options)


def test_the_report_shows_the_difference_the_catcher_and_the_fix(project, triage):
    project.write(
        "app.py",
        """
        import subprocess
        from fieldtape import replay
        with replay.use("triage"):
            try:
                subprocess.run(["hermes", "chat", "server is on fire"])
            except Exception:
                pass
        """,
    )
    date = f"{cassettes.load('triage').captured_at:%Y-%m-%d}"
    assert project.python("app.py", status=1).stderr.endswith(f"""\
Miss: No recording matches this call. Your code caught the error at app.py:5.

  hermes chat 'server is on fire'
  called at app.py:5

Nearest in tests/cassettes/triage.yaml (captured {date} from hermes on {platform.node()}):
  argument 2:  - server is down
               + server is on fire

To record it:
  fieldtape capture run triage --add -- hermes chat 'server is on fire'
""")


def test_the_suggested_command_mends_the_miss(project):
    def call():
        return subprocess.check_output(["tr", "a", "'$"], input=b"it's a\\b\n$HOME")

    project.capture("letters", "tr", "a", "b")
    with pytest.raises(replay.Miss) as caught, replay.use("letters"):
        call()
    subprocess.run(str(caught.value).partition("To record it:\n")[2], shell=True, check=True)
    with replay.use("letters", unused="ignore"):
        assert call() == b"it's '\\b\n$HOME"


@pytest.mark.parametrize("streamed", [False, True])
def test_other_stdin_is_a_miss_that_shows_the_difference(project, streamed):
    project.capture("sorted", "sort", flags=["--stdin", "-"], input="b\na\n")
    with pytest.raises(replay.Miss, match=r"stdin:  at line 2\n +- a\n +\+ c"), replay.use("sorted"):
        if streamed:
            with subprocess.Popen(["sort"], stdin=subprocess.PIPE) as child:
                child.communicate(b"b\nc\n")
        else:
            subprocess.run(["sort"], input=b"b\nc\n")


def test_a_caller_that_waits_for_an_answer_it_has_not_earned_is_a_miss(project):
    project.configure('patience = "0.2s"')
    project.capture("sorted", "sort", flags=["--stdin", "-"], input="b\na\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with pytest.raises(replay.Miss), replay.use("sorted"), subprocess.Popen(["sort"], **pipes) as child:
        assert child.stdout.read() == b""


def test_waiting_for_a_child_that_never_ended_is_a_miss(project):
    project.configure('patience = "0.1s"')
    with capture.record("server"):
        child = subprocess.Popen(["sleep", "30"])
    child.kill()
    child.wait()
    with pytest.raises(replay.Miss, match="still ran when the recording ended"), replay.use("server"):
        subprocess.run(["sleep", "30"])


def swallow():
    with contextlib.suppress(BaseException):
        ask()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("worker", [threading.Thread, multiprocessing.get_context("fork").Process])
def test_a_miss_swallowed_in_a_thread_or_a_fork_still_fails(triage, worker):
    with pytest.raises(replay.Miss, match="server is on fire"), replay.use("triage"):
        running = worker(target=swallow)
        running.start()
        running.join()


def test_the_miss_is_reported_in_place_of_the_error_it_led_to(triage):
    with pytest.raises(replay.Miss), replay.use("triage"):
        swallow()
        raise AssertionError("the answer was None")


@pytest.mark.parametrize("tape", [replay.use, capture.record])
@pytest.mark.parametrize(
    "call",
    [lambda: early_system("hermes </dev/null"), lambda: os.posix_spawnp("hermes", ["hermes"], os.environ)],
    ids=["early os.system", "posix_spawn"],
)
def test_a_call_that_no_hook_can_serve_is_refused(triage, tape, call):
    with pytest.raises(replay.Miss, match="cannot be recorded or replayed"), tape("triage"):
        call()


def test_an_edited_cassette_is_refused(project, triage):
    project.edit("triage", "exit_code: 0", "exit_code: 1")
    with pytest.raises(cassettes.Untrusted), replay.use("triage"):
        ask("server is down")


def test_a_stale_cassette_plays_with_one_notice_or_fails_if_told_to(project, triage):
    project.configure('max_age = "0s"')
    time.sleep(1)
    with pytest.warns(cassettes.StaleWarning) as notices, replay.use("triage"):
        assert ask("server is down").returncode == 0
    assert len(notices) == 1
    project.configure('max_age = "0s"\non_stale = "fail"')
    with pytest.raises(cassettes.Stale, match=r"triage\.yaml is stale"), replay.use("triage"):
        ask("server is down")


def test_a_dialog_that_was_played_already_is_no_difference_in_its_input(project):
    def talk():
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
            cat.communicate(b"hello")

    with capture.record("cat"):
        talk()
    with pytest.raises(replay.Miss, match="Recorded once, asked for twice"), replay.use("cat"):
        talk(), talk()

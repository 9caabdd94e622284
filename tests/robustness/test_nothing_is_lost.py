"""Tapped messages outlast their process, comments outlast a rewrite, and a server outlasts its requests."""

import signal
import urllib.request

import pytest

from fieldtape import capture, cassettes
from fieldtape.capture.tape import call_limit
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.http_server import Server
from fieldtape.replay.player import Player

SERVICE = """
import os, signal, time
from fieldtape import capture
{before}
for number in range(200):
    capture.tap("t", {{"n": number}})
{end}
time.sleep(60)
"""
TERMINATE = "os.kill(os.getpid(), signal.SIGTERM)"


def numbers():
    return [each.message["n"] for each in cassettes.load("t").interactions]


@pytest.mark.parametrize(
    ("before", "end", "status"),
    [
        ("", TERMINATE, -signal.SIGTERM),
        ("signal.signal(signal.SIGHUP, signal.SIG_DFL)", "os.kill(os.getpid(), 1)", -signal.SIGHUP),
        ("signal.signal(signal.SIGTERM, lambda *_: os._exit(7))", TERMINATE, 7),
    ],
)
@pytest.mark.cold  # A fork does not pass on how it ended.
def test_tapped_messages_are_sealed_before_a_signal_ends_the_process(project, before, end, status):
    project.python("-c", SERVICE.format(before=before, end=end), status=status)
    assert (numbers(), project.stored()) == ([*range(200)], ["t.yaml"])


@pytest.mark.cold  # A fork does not pass on how it ended.
def test_tapped_messages_outlast_a_sudden_end_in_the_journal(project):
    project.python("-c", SERVICE.format(before="", end="os._exit(3)"), status=3)
    project.fieldtape("accept", "t")
    assert numbers() == [*range(200)]


@pytest.mark.cold  # A fork does not pass on how it ended.
def test_tap_does_not_wait_for_a_locked_folder(project):
    (folder := project.cassette("t").parent).mkdir(parents=True, exist_ok=True)
    before = f"import fcntl; fcntl.flock(lock := os.open({str(folder)!r}, 0), fcntl.LOCK_EX)"
    project.python("-c", SERVICE.format(before=before, end=f"os.close(lock); {TERMINATE}"), status=-15)
    assert numbers() == [*range(200)]


def test_comments_stay_where_they_stand(project):
    for word in ("one", "two"):
        project.capture("c", "printf", f"# {word}\\nb # c\\n", flags=["--add"])
    path = project.cassette("c")
    head, first, second = path.read_text().split("  - kind: process\n")
    second = second.replace(" |\n", " |  # Its output.\n", 1)
    path.write_text(
        f"# Top.\n{head}  - kind: process # The first.\n{first}"
        f"  # The second.\n  - kind: process\n    # Inside.\n{second}# End.\n"
    )
    project.fieldtape("amend", "c", "--drop", "0")
    project.capture("c", "true", flags=["--add"])
    text = path.read_text()
    assert "# Top.\nfieldtape:" in text
    assert "# The first.\ninteractions:\n  # The second.\n  - kind: process\n    # Inside.\n" in text
    assert (text.count(" |  # Its output.\n"), text.endswith("\n# End.\n")) == (1, True)
    assert cassettes.load("c").interactions[0].stdout == b"# two\nb # c\n"


def test_a_secret_in_a_comment_after_a_value_is_redacted(project):
    project.capture("c", "true")
    project.edit("c", "kind: process", f"kind: process # with ghp_{'a1B2' * 9}")
    project.fieldtape("redact", "c")
    assert "kind: process  # with <secret:" in project.cassette("c").read_text()


def test_a_server_has_no_call_limit_and_keeps_no_calls(project, server, monkeypatch):
    with capture.record("c"), urllib.request.urlopen(server.url) as response:
        body = response.read()
    monkeypatch.setattr(call_limit, "_MAX_REPEATED", 3)
    player, misses = Player([cassettes.load("c")], load_settings(), {"repeat": True}), []
    served = Server(player, 0, misses.append)
    try:
        for _ in range(20):
            with urllib.request.urlopen(served.url) as response:
                assert response.read() == body
    finally:
        served.close()
    assert (misses, player.calls) == ([], [])

"""Honest and lying doubles, held against what real programs print."""

import json
import subprocess
from dataclasses import dataclass, replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from fieldtape import capture
from fieldtape.cassettes.model import Event
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles import last_run
from fieldtape.replay.doubles.comparing import compare
from fieldtape.replay.doubles.observation import Observation
from fieldtape.replay.doubles.observing.describing import describe

YES, NO, OPEN = "confirmed", "contradicted", "typed"
USER = {"login": "ada", "id": 7, "bio": None, "repos": [{"name": "a", "stars": 1.5}], "teams": []}
EVENTS = 'data: {"type": "delta", "text": "a"}\n\ndata: {"type": "stop"}\n\ndata: [DONE]\n\n'
MOUNTS = "".join(f"{name} on /{name} type {name} (rw)\n" for name in ("proc", "sysfs", "tmpfs", "vda1"))
REPORT = "lo: flags=73 mtu 65536\n  inet 127.0.0.1\n  RX packets 0 bytes 0\n  TX packets 0 bytes 0\n"
CASES = [
    ("none on /run type devpts (ro)", MOUNTS, YES),
    ("/dev/sr0 on /mnt (ufs, local)", MOUNTS, OPEN),
    ("  inet 10.0.0.1\n  RX packets 9 bytes 70\n", REPORT, YES),
    ("eth0 Link encap:Ethernet\n  UP RUNNING MTU:1500\n", REPORT, OPEN),
    ("/home/my work/app", "/srv/app\n", YES),
    ("", "", YES),
    ({"message": "Not Found"}, USER, OPEN),
    ({"code": 404, "reason": "gone"}, [USER], OPEN),
    ({"login": "bob", "deleted_at": "2020-01-01"}, USER, OPEN),
    ("name=a\nsize=1\n", "name: b\nsize: 2\n", NO),
    (" M a.py\n", " M b.py\n?? c\n?? d\n?? e\n", YES),
    ([{"x": "a", "y": 1}], [{"a": 1, "b": "x"}, {"a": 2}], NO),
    ("0.0.2", "v1.0.0\n", YES),
    ({"login": "bob", "plan": {"seats": 1}, "suspended": True}, USER, OPEN),
    ({"login": "bob", "projects": [{"name": "a"}]}, USER, NO),
    ({"user": {"login": "bob"}}, USER, NO),
    ({"login": "bob"}, USER, YES),
    ({"repos": []}, USER, YES),
    ({"repos": [{"stars": 3}], "bio": None}, USER, YES),
    ({"login": "bob", "user_id": 1}, USER, NO),
    ({"id": "7"}, USER, NO),
    ({"repos": [{"title": "a"}]}, USER, NO),
    ([USER], USER, NO),
    ({"bio": "hello"}, USER, OPEN),
    ({"teams": [{"name": "a"}]}, USER, OPEN),
    ({"login": "bob", "tool_calls": [1]}, USER, OPEN),
    ({"error": "gone", "code": 4}, USER, OPEN),
    (USER, {"ok": False, "error": "not_authed"}, OPEN),
    ({}, USER, OPEN),
    ([USER], [], OPEN),
    ([{"a": 1, "c": 1}], [{"a": 1, "b": "x"}, {"a": 2}], OPEN),
    ([{"type": "tool", "name": "a"}], [{"type": "text", "text": "a"}], OPEN),
    ([{"a": 1}, {"a": 2, "c": 1}], [{"a": 1}], OPEN),
    ([{"userId": 1}], [{"user_id": 1, "b": "x"}, {"user_id": 2}], NO),
    ({"labels": {"app": "web"}}, {"labels": {"tier": "db"}}, YES),
    ("2024-01-01T10:00:00Z", "2026-08-25T09:31:00+02:00\n", OPEN),
    ({"flask": "1.0"}, {"requests": "2.1.0"}, OPEN),
    ({"ip": "10.0.0.1"}, {"origin": "127.0.0.1"}, NO),
    ({"12345678": {"n": 1}}, {"87654321": {"n": 2}}, YES),
    ("some output", USER, OPEN),
    ("not valid json", USER, OPEN),
    ("Logged in as ada", USER, NO),
    (USER, "NAME  ID\nada   7\n", NO),
    ([USER], "No resources found\n", OPEN),
    (USER, "", OPEN),
    (USER, f"Welcome!\n{json.dumps(USER)}\n", NO),
    ('data: {"type": "delta", "text": "b"}\n\n', EVENTS, YES),
    ('data: {"type": "delta", "content": "b"}\n\n', EVENTS, NO),
    ({"text": "b"}, EVENTS, NO),
    ("main", "feature/login-2\n", YES),
    ("git version 2.30.0", "git version 2.39.5\n", YES),
    ("2.30.0", "git version 2.39.5\n", NO),
    ("abc1234 Fix a bug\n", "9d04da8 Count them\n717c3b8 Give them\n", YES),
    (" M a.py\n", "?? b.py\n", OPEN),
    ("NAME  AGE\nbob   3\n", "NAME  ID\nada   7\n", NO),
]


@pytest.fixture
def real(project):
    """Record a command that prints this."""

    def record(output, script="cat"):
        with capture.record(f"real{len(script)}") as tape:
            subprocess.run(["tool", script], input=as_bytes(output), capture_output=True)
        return tape.calls[0].interaction

    return record


def as_bytes(output):
    return (output if isinstance(output, str) else json.dumps(output)).encode()


def judged(output, recording, exit_code=0, test=""):
    typed = replace(
        recording.with_outcome(exit_code=exit_code), events=(Event(0, "stdout", as_bytes(output)),)
    )
    return compare(Observation((), "subprocess.run", (typed,), test=test), [recording])


@pytest.mark.parametrize(("typed", "output", "status"), CASES)
def test_an_output_is_judged_by_its_shape(real, typed, output, status):
    judgement = judged(typed, real(output))
    assert (judgement.status, bool(judgement.reason), bool(judgement.edit)) == (
        status,
        status == OPEN,
        status == NO,
    )


def test_both_sides_and_the_edit_are_in_plain_words(real):
    assert judged(USER, real(f"{json.dumps(USER)}\n\nsession_id: 12\n"))[2:4] == (
        "a JSON object",
        'a JSON object, a blank line, then "session_id: 12"',
    )
    assert judged({"logins": "a"}, real(USER)).edit == 'remove "logins", or rename it to "login"'


def test_an_answer_on_the_other_stream_is_contradicted(real):
    assert judged("java version 11", real("java version 17", "cat >&2")).edit == "move it to stderr"


def test_failures_and_successes_say_nothing_of_each_other(real):
    assert "a failure (exit code 1)" in judged([1], real(USER), exit_code=1).reason
    assert judged("", real(USER, "cat; exit 4"), exit_code=4).status == YES
    assert "ended with exit code 4" in judged([1], real(USER, "cat; exit 4")).reason
    assert judged([1], real(USER), test="a.py::test_malformed_answer").status == OPEN


@dataclass
class User:
    login: str
    id: int


@pytest.mark.parametrize(
    ("typed", "result", "status"),
    [
        (Mock(login="bob"), User("ada", 7), YES),
        (SimpleNamespace(user_id=1), User("ada", 7), NO),
        ({"login": "bob"}, User("ada", 7), NO),
        ({"ada": User("ada", 1), "bob": User("bob", 2)}, {"ada": User("ada", 7)}, OPEN),
        (Mock(), User("ada", 7), OPEN),
        (None, User("ada", 7), OPEN),
        (OSError(), User("ada", 7), OPEN),
        ("main", b"main\n", NO),
        ('{"id": 1}', '{"id": 7}\n\nsession_id: 12', NO),
        ((0, "main"), (0, "trunk"), YES),
        ((1, "It is gone"), (0, {"id": 7}), OPEN),
        (["a"], [], OPEN),
        ({"id": 1}, None, OPEN),
    ],
)
def test_a_wrappers_double_is_held_against_its_real_result(typed, result, status):
    assert compare(Observation((), "app.user", (), describe(typed), describe(result)), []).status == status


def test_a_wrapper_may_name_the_output_and_the_exit_code_as_it_likes(real):
    recording, result = real(USER), describe(SimpleNamespace(out=json.dumps(USER), return_code=0))

    def status(**typed):
        return compare(
            Observation((), "app.run", (), describe(SimpleNamespace(**typed)), result), [recording]
        ).status

    assert (status(out='{"id": 1}'), status(out='{"id": "1"}'), status(out="[1]", return_code=1)) == (
        YES,
        NO,
        OPEN,
    )


STR_OR_BYTES = """
import subprocess
from unittest.mock import patch

def test_text_for_bytes():
    with patch("subprocess.check_output", return_value="a"):
        subprocess.check_output(["echo", "lie"])

def test_text_for_text():
    with patch("subprocess.check_output", return_value="a"):
        subprocess.check_output(["echo", "text"], text=True)

def test_decoded():
    with patch("subprocess.run") as run:
        run.return_value.stdout.decode.return_value = "a"
        subprocess.run(["echo", "decoded"], capture_output=True).stdout.decode()
"""


def test_text_where_the_call_asks_for_bytes_is_contradicted(project):
    project.write("tests/test_it.py", STR_OR_BYTES)
    project.pytest("--fieldtape-doubles")
    with capture.record("real") as tape:
        subprocess.run(["echo", "b"], capture_output=True)
    answers = [each.observation for each in last_run.load(load_settings())]
    edits = {seen.calls[0].argv[1]: compare(seen, [tape.calls[0].interaction]).edit for seen in answers}
    assert edits == {"lie": "give bytes", "text": "", "decoded": ""}

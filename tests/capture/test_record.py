"""`capture.record`: what is stored, and when a cassette is kept."""

import asyncio
import datetime as dt
import hashlib
import platform
import subprocess
import time

import freezegun
import pytest
import time_machine

from fieldtape import capture, cassettes


def record(name, script):
    with capture.record(name):
        subprocess.run(["tool", script], capture_output=True)


def test_the_source_names_the_program_the_machine_and_the_commit(project):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", *identity, "commit", "-qm", "start", "--allow-empty"], check=True)
    with capture.record("head"):
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    source = cassettes.load("head").interactions[0].source
    assert (source.name, source.host, source.commit) == ("git", platform.node(), commit)
    assert source.version in subprocess.check_output(["git", "--version"], text=True)
    with open(source.executable, "rb") as program:
        assert source.sha256 == hashlib.file_digest(program, "sha256").hexdigest()


@pytest.mark.parametrize("travel", [freezegun.freeze_time, time_machine.travel])
def test_the_date_is_the_real_one_under_a_fake_clock(project, travel):
    before = int(time.time())
    with travel(dt.datetime(2001, 1, 1, tzinfo=dt.UTC)):
        record("dated", "true")
    captured_at = cassettes.load("dated").interactions[0].captured_at
    assert captured_at.utcoffset() == dt.timedelta(0)
    assert before <= captured_at.timestamp() <= time.time()


def test_recording_twice_replaces(project):
    record("twice", "echo one")
    record("twice", "echo two")
    assert [each.stdout for each in cassettes.load("twice").interactions] == [b"two\n"]


def test_a_block_that_raises_leaves_its_recording_pending(project):
    record("kept", "echo good")
    with pytest.raises(ZeroDivisionError), capture.record("kept"):
        subprocess.run(["tool", "echo other"])
        raise ZeroDivisionError
    assert cassettes.load("kept").interactions[0].stdout == b"good\n"
    assert cassettes.load("kept.pending").interactions[0].stdout == b"other\n"


def test_a_failure_does_not_replace_a_success(project):
    record("kept", "echo good")
    with pytest.warns(cassettes.PendingWarning, match="fieldtape accept kept"):
        record("kept", "exit 2")
    assert cassettes.load("kept").interactions[0].exit_code == 0


def test_a_call_that_is_meant_to_fail_can_be_recorded_again(project):
    for _ in range(2):
        with capture.record("mixed"):
            subprocess.run(["tool", "true"])
            subprocess.run(["tool", "false"])
    assert project.stored() == ["mixed.yaml"]


def test_it_decorates_functions_and_coroutines(project):
    @capture.record("plain")
    def plain():
        return subprocess.call(["tool", "exit 3"])

    @capture.record("coroutine")
    async def coroutine():
        return await (await asyncio.create_subprocess_exec("tool", "exit 4")).wait()

    assert (plain(), asyncio.run(coroutine())) == (3, 4)
    assert [cassettes.load(name).interactions[0].exit_code for name in ("plain", "coroutine")] == [3, 4]


def test_past_the_stream_limit_the_child_is_stopped_and_nothing_is_stored(project):
    project.configure('max_stream = "1MiB"')
    with pytest.raises(cassettes.FieldtapeError, match="passed the limit of 1 MiB"):
        record("endless", "exec yes")
    assert project.stored() == []


def test_children_that_are_dropped_without_a_wait_are_stored(project):
    script = """if True:
        import os
        from fieldtape import capture
        with capture.record("dropped"):
            for _ in range(15):
                os.popen("echo hi").read()
    """
    project.python("-c", script)
    assert [each.exit_code for each in cassettes.load("dropped").interactions] == [0] * 15


def test_a_write_that_fails_midway_keeps_the_cassette(project):
    record("kept", "echo good")
    script = """if True:
        import resource, signal, subprocess
        from fieldtape import capture
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        with capture.record("kept"):
            subprocess.check_output(["seq", "1000"])
    """
    assert "Cannot write tests/cassettes/kept.yaml" in project.python("-c", script, status=1).stderr
    assert cassettes.load("kept").interactions[0].stdout == b"good\n"
    assert project.stored() == ["kept.yaml"]

"""Commands that a program calls past PATH."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from fieldtape import capture, replay


def unshare(*flags):
    try:
        return subprocess.run(["unshare", *flags, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


needs_root = pytest.mark.skipif(not unshare("-m"), reason="no mount namespace")
needs_namespace = pytest.mark.skipif(not unshare("-Urm"), reason="no user namespace")
BY_PATH = '"$PWD/bin/deploy" prod'


@pytest.fixture
def deploy(project):
    project.install("deploy", 'echo >>ran; echo "deployed $1"')
    with capture.record("x"):
        for _ in range(4):
            subprocess.run(["deploy", "prod"], capture_output=True)
    Path("ran").unlink()


def play(project, line, **options):
    return project.fieldtape("replay", "run", "x", "--", "bash", "-c", line, **options)


@needs_namespace
def test_a_command_is_served_by_its_path_or_with_another_path(project, deploy):
    line = f'{BY_PATH}; bin/deploy prod; PATH="$PWD/bin" deploy prod; sh bin/deploy prod; id -u'
    assert play(project, line).stdout == "deployed prod\n" * 4 + f"{os.getuid()}\n"
    assert not Path("ran").exists()
    assert "echo" in Path("bin/deploy").read_text()


@needs_namespace
def test_a_passthrough_child_is_served_by_path_too(deploy):
    with replay.use("x", passthrough=["bash"], unused="ignore"):
        assert subprocess.check_output(["bash", "-c", BY_PATH]) == b"deployed prod\n"
    with pytest.raises(replay.Miss, match="staging"), replay.use("x", passthrough=["bash"]):
        subprocess.run(["bash", "-c", "bin/deploy staging"], capture_output=True)
    assert not Path("ran").exists()


@needs_namespace
def test_the_other_names_of_a_shared_executable_stay_real(project):
    project.install("box", 'echo >>ran; echo "I am ${0##*/}"')
    for name in ("one", "two"):
        Path("bin", name).symlink_to("box")
    with capture.record("x"):
        subprocess.run(["one"], capture_output=True)
    with replay.use("x", passthrough=["bash"]):
        assert subprocess.check_output(["bash", "-c", "bin/one; bin/two"]) == b"I am one\nI am two\n"
    assert Path("ran").read_text() == "\n\n"


@needs_root
def test_a_command_is_recorded_by_its_path(project):
    project.install("deploy", 'echo >>ran; head -n 1 "$0"')
    project.fieldtape("capture", "calls", "x", "--command", "deploy", "--", "bash", "-c", BY_PATH)
    assert play(project, BY_PATH).stdout == "#!/bin/sh\n"
    assert Path("ran").read_text() == "\n"


def test_without_a_namespace_a_real_run_fails_the_run(project, deploy, monkeypatch):
    monkeypatch.setenv("FIELDTAPE_NO_NAMESPACE", "1")
    assert "--passthrough deploy" in play(project, BY_PATH, status=1).stderr
    assert play(project, "for n in 1 2 3 4; do deploy prod; done").stderr == ""


def test_a_recorded_shell_line_that_was_never_played_fails(project):
    with capture.record("x"):
        subprocess.run("true | true", shell=True)
    with pytest.raises(replay.Miss, match="may have run for real"), replay.use("x", passthrough=["bash"]):
        subprocess.run(["bash", "-c", "/bin/sh -c 'true | true'"])


@pytest.mark.live
def test_a_job_that_is_left_running_fails_the_run(project, deploy):
    done = play(project, "sleep 30 >/dev/null 2>&1 & echo $!", status=1)
    os.kill(int(done.stdout), signal.SIGKILL)
    assert "was left running" in done.stderr

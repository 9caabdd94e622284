"""`--via` over a real sshd, into a real container, and into a root that has only busybox."""

import hashlib
import shlex
import socket

import pytest

from fieldtape import cassettes

AWKWARD = ["two words", "", "it's", '"$HOME"', "`id`;*", "new\nline", "back\\slash", "é"]


@pytest.fixture
def container(parts):
    return f"{parts}/targets/bin/bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --hostname far"


@pytest.fixture
def bare_root(parts):
    root = shlex.quote(str(parts / "bare-root"))
    return f"{parts}/targets/bin/bwrap --ro-bind {root} / --unshare-all --hostname far --setenv PATH /bin"


@pytest.mark.parametrize("target", ["ssh", "container", "bare_root"])
def test_a_command_runs_whole_and_its_source_is_the_targets(project, request, target):
    argv = ["sh", "-c", 'printf "[%s]" "$@"; cat; printf err >&2; exit 255', "sh", *AWKWARD]
    flags = ["--via", request.getfixturevalue(target), "--stdin", "-"]
    project.capture("far", *argv, flags=flags, input=b"\0\xff\r\n", text=False)
    [seen] = cassettes.load("far").interactions
    assert seen.stdout == "".join(f"[{word}]" for word in AWKWARD).encode() + b"\0\xff\r\n"
    assert (seen.argv, seen.stderr, seen.exit_code, seen.source.host) == (argv, b"err", 255, "far")
    assert (seen.source.container == "bwrap") is (target != "ssh")


def test_a_bare_root_has_no_python_and_its_own_programs(project, parts, bare_root):
    assert (
        "has no program python3"
        in project.capture("no", "python3", flags=["--via", bare_root], status=2).stderr
    )
    project.capture("yes", "uname", flags=["--via", bare_root])
    checksum = hashlib.sha256((parts / "bare-root/bin/busybox").read_bytes()).hexdigest()
    assert cassettes.load("yes").interactions[0].source.sha256 == checksum


def test_a_request_is_made_by_the_targets_curl(project, ssh, server, bare_root):
    project.fieldtape("capture", "http", "far", f"{server.url}/echo", "-d", "it's $HOME", "--via", ssh)
    [seen] = cassettes.load("far").interactions
    assert (seen.body, seen.source.host) == (b"it's $HOME", "far")
    assert (
        "has no curl"
        in project.fieldtape("capture", "http", "no", server.url, "--via", bare_root, status=2).stderr
    )


def test_a_host_that_is_down_is_not_the_commands_answer(project, ssh):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        prefix = f"{ssh.rpartition(' -p ')[0]} -p {closed.getsockname()[1]} 127.0.0.1"
        said = project.capture("down", "true", flags=["--via", prefix], status=2).stderr
    assert "could not be reached (exit 255)" in said
    assert "Connection refused" in said
    assert project.stored() == []


def test_ssh_without_stdin_still_keeps_arguments_whole(project, ssh):
    project.capture("deaf", "printf", "[%s]", *AWKWARD, flags=["--via", ssh.replace(" -F", " -n -F")])
    assert cassettes.load("deaf").interactions[0].stdout.decode() == "".join(f"[{word}]" for word in AWKWARD)


@pytest.mark.parametrize("target", ["ssh", "container", "bare_root"])
def test_a_terminal_in_a_target(project, request, target):
    script = "test -t 0 && printf 'Password: '; read p; echo \"[$1]\"; read x; exit 3"
    flags = ["--via", request.getfixturevalue(target), "--pty", "--stdin", "-"]
    project.capture("far", "sh", "-c", script, "sh", "it's a $b", flags=flags, input="hunter-2000\n")
    [seen] = cassettes.load("far").interactions
    assert seen.stdout == b"Password: <secret:password>\r\n[it's a $b]\r\n"
    assert (seen.exit_code, seen.source.host) == (3, "far")


def test_watching_over_ssh_and_where_there_is_no_tar(project, ssh):
    (project.root / "bin/sh").symlink_to("/bin/sh")
    project.capture("far", "sh", "-c", "echo a >'b c'", flags=["--via", ssh, "--watch", "b c"])
    assert cassettes.load("far").interactions[0].files == [("b c", "created", b"a\n", [])]
    said = project.capture(
        "far", "sh", flags=["--via", f"env PATH={project.root}/bin", "--watch", "a"], status=2
    )
    assert "it has no tar" in said.stderr

"""`--via`, through prefixes that every machine has. tests/live has sshd, bwrap and a bare root."""

import subprocess

import pytest

from fieldtape import cassettes, replay

AWKWARD = ["two words", "", "it's", '"$HOME"', "`id`;*", "new\nline", "back\\slash", "@mark@", "é"]


@pytest.fixture(params=["env", "joining", "noisy", "deaf"])
def via(request, project):
    project.install("joining", 'exec sh -c "$*"')
    project.install("noisy", 'echo Welcome; echo Warning >&2; "$@"; echo Goodbye')
    project.install("deaf", 'exec sh -c "$*" </dev/null')
    return request.param


def test_arguments_arrive_whole_and_only_the_commands_output_is_kept(project, via):
    project.install("words", 'echo x >>runs; printf "[%s]" "$@"; printf err >&2; exit 255')
    project.capture("words", "words", *AWKWARD, flags=["--via", via])
    assert (project.root / "runs").read_text() == "x\n"
    project.uninstall()
    with replay.use("words"):
        done = subprocess.run(["words", *AWKWARD], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (255, "".join(f"[{w}]" for w in AWKWARD), "err")


def test_binary_stdin_arrives(project):
    data = bytes(range(256)) * 1000
    project.capture("fed", "cat", flags=["--via", "env", "--stdin", "-"], input=data, text=False)
    assert cassettes.load("fed").interactions[0].stdout == data


def test_a_secret_that_only_the_target_has_is_redacted(project):
    project.install("inside", 'export API_TOKEN=t0ps3cret-value; exec "$@"')
    project.capture("leak", "tool", "echo $API_TOKEN", flags=["--via", "inside"])
    assert cassettes.load("leak").interactions[0].stdout == b"<secret:API_TOKEN>\n"


def test_a_named_target_keeps_its_prefix_out_of_the_cassette(project):
    project.configure('targets = {prod = "env WHO=admin@example.invalid"}')
    project.capture("named", "true", flags=["--via", "prod"])
    assert cassettes.load("named").interactions[0].source.target == "prod"
    assert "admin" not in project.cassette("named").read_text()


@pytest.mark.parametrize(
    ("prefix", "argv", "cause"),
    [
        ("tool 'echo No such container >&2; exit 1'", ["true"], "could not be reached (exit 1)"),
        ("no-such-prefix", ["true"], "Cannot run no-such-prefix"),
        ("env", ["no-such-program"], "has no program no-such-program"),
        ("env", ["tool", "kill -9 $PPID"], "was lost while the command ran"),
    ],
)
def test_the_targets_failure_is_never_stored_as_the_answer(project, prefix, argv, cause):
    assert cause in project.capture("down", *argv, flags=["--via", prefix], status=2).stderr
    assert project.stored() == []


def test_an_error_does_not_show_a_secret_in_the_prefix(project):
    prefix = "false --setenv SVC_TOKEN Yq8Xv2Lm9Pw4"
    assert "Yq8Xv2Lm9Pw4" not in project.capture("down", "true", flags=["--via", prefix], status=2).stderr


def test_exit_127_from_the_command_itself_is_its_answer(project):
    project.capture("own", "tool", "exit 127", flags=["--via", "env"])
    assert cassettes.load("own").interactions[0].exit_code == 127

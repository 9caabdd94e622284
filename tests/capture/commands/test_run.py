import platform
import signal
import subprocess
import sys

import psutil
import pytest

from fieldtape import cassettes


def first(name):
    return cassettes.load(name).interactions[0]


def test_it_runs_once_shows_the_output_and_says_what_it_saved(project):
    project.install("hermes", r"""echo x >>runs; printf '{"a": 1}\n\nsession: 7\n'; echo warm >&2""")
    done = project.capture("team/triage", "hermes", "--version", flags=["--note", "first try"])
    assert done.stdout == '{"a": 1}\n\nsession: 7\n'
    assert done.stderr == (
        "warm\n"
        f"saved tests/cassettes/team/triage.yaml: exit 0, 26 bytes, hermes on {platform.node()}\n"
        "note: stdout is JSON followed by 2 more lines; json.loads() will reject it\n"
    )
    assert (project.root / "runs").read_text() == "x\n"
    assert cassettes.load("team/triage").note == "first try"


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("exit 3", "the command failed"),
        ("echo only >&2", "stdout is empty; all the output went to stderr"),
        (r"printf '\033[1mbold'", "terminal escape sequences"),
        ("echo Loading; echo '{\"a\": 1}'", "JSON preceded by 1 line"),
        ("echo '{}'; echo '{}'", "2 lines of JSON"),
    ],
)
def test_it_points_out_what_will_surprise_a_parser(project, script, note):
    assert note in project.capture("odd", "tool", script).stderr


def test_plain_json_is_no_surprise(project):
    assert "note:" not in project.capture("plain", "echo", '{"a": [1]}').stderr


def test_stdin_is_closed_unless_given(project):
    assert project.capture("closed", "cat", input="not for cat").stdout == ""
    assert project.capture("piped", "cat", flags=["--stdin", "-"], input="for cat").stdout == "for cat"
    project.capture("file", "cat", flags=["--stdin", project.write("in.txt", "from a file")])
    assert first("file").stdin == first("file").stdout == b"from a file"


def test_the_options_that_java_repeats_are_not_its_version(project):
    banner = "Picked up JAVA_TOOL_OPTIONS: -XX:MaxRAMPercentage=75.0"
    project.install("java", f"echo {banner}; echo 'openjdk version \"21\" 2023-09-19'")
    assert "java 21 on" in project.capture("c", "java").stderr


def test_the_version_is_asked_only_as_told(project):
    project.install("hermes", 'echo "hermes 1.4.2 ($1)"')
    assert "hermes 1.4.2 on" in project.capture("flag", "hermes", flags=["--version-args=-V"]).stderr
    project.configure('versions = {hermes = "version"}')
    assert "hermes 1.4.2 on" in project.capture("setting", "hermes").stderr


def test_add_appends_but_never_reseals_an_edit(project):
    project.capture("two", "echo", "a")
    before = (
        project.cassette("two").read_text().partition("interactions:")[2].removesuffix("complete: true\n")
    )
    project.capture("two", "echo", "b", flags=["--add"])
    assert before in project.cassette("two").read_text()
    assert [each.stdout for each in cassettes.load("two").interactions] == [b"a\n", b"b\n"]
    project.edit("two", "exit_code: 0", "exit_code: 1")
    done = project.capture("two", "echo", "c", flags=["--add"], status=2)
    assert (done.stdout, "was edited" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("argv", "flags", "cause"),
    [
        (["no-such-program"], [], "Cannot run no-such-program: it was not found"),
        (["sleep", "30"], ["--timeout", "0.2"], "still running after 0.2 s"),
        (["yes"], [], "passed the limit of 1 MiB"),
        (["true"], ["--secret", "NOT_SET_ANYWHERE"], "that variable is not set"),
    ],
)
def test_what_cannot_be_captured_is_exit_2_with_nothing_stored(project, argv, flags, cause):
    project.configure('max_stream = "1MiB"')
    assert cause in project.capture("nothing", *argv, flags=flags, status=2).stderr
    assert project.stored() == []


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "a/../../b", "", "a.pending", "x" * 300])
def test_a_bad_name_is_refused_before_anything_runs(project, name):
    assert project.capture(name, "echo", "ran", status=2).stdout == ""


def test_an_interrupt_stops_the_command_and_stores_nothing(project):
    command = [sys.executable, "-m", "fieldtape.cli", "capture", "run", "long", "--"]
    with subprocess.Popen([*command, "tool", "echo $$; exec sleep 30"], stdout=subprocess.PIPE) as running:
        child = int(running.stdout.readline())
        running.send_signal(signal.SIGTERM)
    assert (running.returncode, psutil.pid_exists(child), project.stored()) == (130, False, [])


@pytest.mark.parametrize(("verb", "exit_code"), [("accept", 2), ("reject", 0)])
def test_a_failure_waits_until_it_is_accepted_or_rejected(project, verb, exit_code):
    project.capture("health", "tool", "exit 0")
    assert "fieldtape accept health" in project.capture("health", "tool", "exit 2", status=1).stderr
    assert first("health").exit_code == 0
    project.fieldtape(verb, "health")
    assert (first("health").exit_code, project.stored()) == (exit_code, ["health.yaml"])
    assert "Nothing is pending" in project.fieldtape(verb, "health", status=2).stderr


def test_an_edited_pending_capture_cannot_be_accepted(project):
    project.capture("health", "tool", "exit 0")
    project.capture("health", "tool", "exit 2", status=1)
    project.edit("health.pending", "exit_code: 2", "exit_code: 0")
    assert "was edited" in project.fieldtape("accept", "health", status=2).stderr

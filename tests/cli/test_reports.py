"""`list`, `show` and `audit`."""

import datetime as dt
import json
import os
import pty
import subprocess
import sys

import pytest

from fieldtape import cassettes


@pytest.fixture
def later(project):
    """One cassette of each status, and a date on which `old` is stale."""
    project.capture("fresh", "echo", "a")
    project.capture("old", "echo", "b", flags=["--max-age", "1d"])
    project.capture("edited", "echo", "c")
    project.edit("edited", "exit_code: 0", "exit_code: 1")
    project.write("tests/cassettes/typed.yaml", "fieldtape: 1\ninteractions: []")
    project.write("tests/cassettes/broken.yaml", "")
    return (cassettes.load("old").captured_at + dt.timedelta(days=3)).isoformat()


def test_the_json_audit_has_the_documented_keys(project, later):
    report = json.loads(project.fieldtape("audit", "--format", "json", "--as-of", later, status=1).stdout)
    fixtures = {each["name"]: each for each in report["fixtures"]}
    assert {name: each["status"] for name, each in fixtures.items()} == {
        **{name: name for name in ("broken", "edited", "fresh", "typed")},
        "old": "stale",
    }
    fresh = cassettes.load("fresh")
    assert fixtures["fresh"] == {
        "path": "tests/cassettes/fresh.yaml",
        "name": "fresh",
        "line": None,
        "format": "fieldtape",
        "status": "fresh",
        "replaces": fresh.replaces,
        "captured_at": f"{fresh.captured_at:%Y-%m-%dT%H:%M:%SZ}",
        "date_source": "capture",
        "interactions": 1,
    }
    assert sorted(each["rule"] for each in report["findings"]) == ["broken", "edited", "stale", "typed"]
    assert all(each.keys() == {"rule", "path", "line", "message", "fix"} for each in report["findings"])


def test_the_text_audit_says_what_to_do(project, later):
    report = project.fieldtape("audit", "--as-of", later, status=1).stdout
    assert "Next: fieldtape capture run old --max-age 1d -- echo b\n" in report
    assert report.endswith("4 of 5 need attention. Next: fieldtape refresh --stale\n")


def test_paths_and_fail_on_choose_what_fails(project, later):
    assert "all in order" in project.fieldtape("audit", "tests/cassettes/fresh.yaml").stdout
    project.fieldtape("audit", "--fail-on", "stale")
    project.fieldtape("audit", "--fail-on", "stale", "--as-of", later, status=1)
    assert "Did you mean 'stale'?" in project.fieldtape("audit", "--fail-on", "stal", status=2).stderr
    assert "no such file" in project.fieldtape("audit", "nowhere", status=2).stderr


def test_list_gives_one_line_a_cassette(project, later):
    project.cassette("broken").unlink()
    rows = [line.split()[:2] for line in project.fieldtape("list").stdout.splitlines()[1:]]
    assert rows == [["edited", "edited"], ["fresh", "fresh"], ["fresh", "old"], ["typed", "typed"]]


def test_show_gives_exact_bytes_and_json(project):
    project.capture("two", "echo", "a")
    project.capture("two", "tool", r"printf '\377\r\n' >&2", flags=["--add"], text=False)
    assert (
        project.fieldtape("show", "two", "--raw", "stderr", "--index", "1", text=False).stdout == b"\xff\r\n"
    )
    shown = json.loads(project.fieldtape("show", project.cassette("two"), "--json").stdout)
    assert (shown["name"], shown["status"], shown["interactions"][0]["stdout"]) == ("two", "fresh", "a\n")
    assert "use --index 0 to 1" in project.fieldtape("show", "two", "--index", "2", status=2).stderr


def test_a_cassette_cannot_drive_the_terminal(project):
    project.capture("loud", "echo", "\x1b]0;title\x07", flags=["--note", "\x1b[2J"])
    shown = project.fieldtape("show", "loud").stdout
    assert "\x1b" not in shown
    assert r"\x1b]0;title\x07" in shown


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_refused(project, no_color, coloured):
    project.capture("one", "true")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(
        [sys.executable, "-m", "fieldtape.cli", "list"], stdout=theirs, env=environment, check=True
    )
    assert (b"\x1b[32mfresh" in os.read(ours, 4096)) is coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("redirection", ["", "--format json", ">&-", "2>&-"])
def test_findings_fail_the_audit_even_if_nobody_reads_them(project, redirection):
    project.capture("old", "true", flags=["--max-age", "0s"])
    gone, pipe = os.pipe()
    os.close(gone)
    line = f"{sys.executable} -m fieldtape.cli audit --as-of 2999-01-01 {redirection}"
    with open(pipe, "w") as stdout:
        done = subprocess.run(line, shell=True, stdout=stdout, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")

"""Which recording serves which call."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from fieldtape import capture, replay


def out(*argv, **options):
    return subprocess.check_output(argv, text=True, **options)


def test_different_calls_play_in_any_order_and_equal_ones_in_recorded_order(project):
    project.install("next", "echo x >>count; wc -l <count")
    with capture.record("order"):
        out("next"), out("echo", "a"), out("next")
    with replay.use("order") as tape:
        assert [out("echo", "a"), out("next"), out("next")] == ["a\n", "1\n", "2\n"]
    assert [call.argv for call in tape.calls] == [["echo", "a"], ["next"], ["next"]]
    assert tape.unused == []


def test_a_program_matches_by_name_however_it_is_called(project):
    project.capture("hello", "echo", "a b")
    with replay.use("hello", repeat=True):
        assert out("/opt/elsewhere/echo", "a b") == "a b\n"
        assert subprocess.check_output("echo 'a b'", shell=True) == b"a b\n"


def test_each_recording_plays_once(project):
    project.capture("hello", "echo", "hi")
    with pytest.raises(replay.Miss, match="Recorded once, asked for twice") as caught, replay.use("hello"):
        out("echo", "hi"), out("echo", "hi")
    assert "repeat=True" in str(caught.value)


def test_passthrough_runs_a_program_for_real(project):
    project.capture("hello", "echo", "hi")
    with replay.use("hello", passthrough=["tool"]) as tape:
        assert (out("tool", "echo live"), out("echo", "hi")) == ("live\n", "hi\n")
    assert len(tape.calls) == 1


@pytest.mark.parametrize(
    ("rule", "recorded", "asked"),
    [
        ("--since", ["--since", "monday", "log"], ["--since=friday", "log"]),
        (r"\d{4}-\d\d", ["from 2020-01"], ["from 2031-12"]),
        (re.compile("RUN.", re.I), ["run1"], ["run2"]),
        ("$.meta.id", ['{"meta": {"id": 1}, "q": 2}'], ['{"q": 2, "meta": {"id": 7}}']),
    ],
)
def test_ignore_skips_a_part_and_nothing_else(project, rule, recorded, asked):
    project.capture("loose", "tool", "echo ok", *recorded)
    with replay.use("loose", ignore=[rule]):
        assert out("tool", "echo ok", *asked) == "ok\n"
    with pytest.raises(replay.Miss), replay.use("loose", ignore=[rule]):
        out("tool", "echo other", *asked)


@pytest.mark.parametrize("prefix", [None, "report-"])
def test_a_temporary_file_matches_under_its_new_name(project, prefix):
    def scenario():
        with tempfile.TemporaryDirectory(prefix=prefix) as folder:
            (file := Path(folder, "a.txt")).write_text("x\n")
            assert out("wc", "-l", str(file)) == f"1 {file}\n"
            assert out("xargs", "wc", "-l", input=str(file)) == f"1 {file}\n"

    with capture.record("temporary"):
        scenario()
    with replay.use("temporary"):
        scenario()


def test_input_given_at_once_serves_a_caller_that_streams_it(project):
    for word in ("one", "two"):
        project.capture("upper", "tr", "a-z", "A-Z", flags=["--add", "--stdin", "-"], input=word)
    with replay.use("upper"):
        for word in ("two", "one"):
            with subprocess.Popen(["tr", "a-z", "A-Z"], stdin=-1, stdout=-1, text=True) as child:
                assert child.communicate(word)[0] == word.upper()


def test_unused_recordings_warn_fail_or_pass(project):
    project.capture("hello", "echo", "hi")
    with pytest.warns(replay.UnusedWarning, match="1 of 1 recording unused: echo hi"), replay.use("hello"):
        pass
    with pytest.raises(replay.Unused), replay.use("hello", unused="fail"):
        pass
    with replay.use("hello", unused="ignore") as tape:
        pass
    assert [each.argv for each in tape.unused] == [["echo", "hi"]]


@pytest.mark.parametrize("way", ["path", "shell", "PATH", "temporary"])
def test_a_script_that_is_rewritten_is_a_miss(project, way):
    def scenario(word, mode=0o755):
        with tempfile.TemporaryDirectory() as temporary:
            script = Path(temporary if way == "temporary" else "own", "job").absolute()
            script.parent.mkdir(exist_ok=True)
            script.write_text(f"#!/bin/sh\necho {word}\n")
            script.chmod(mode)
            if way == "PATH":
                return out("job", env={**os.environ, "PATH": f"{script.parent}:{os.environ['PATH']}"})
            return out("cd own && ./job | cat", shell=True) if way == "shell" else out(str(script))

    with capture.record("script"):
        scenario("one"), scenario("two")
    with replay.use("script"):
        assert [scenario("two"), scenario("one")] == ["two\n", "one\n"]
    for changed in [("three",), ("one", 0o644)]:
        with pytest.raises(replay.Miss, match=r"file .*job"), replay.use("script"):
            scenario(*changed)


def test_a_script_matches_whichever_python_runs_the_tests(project, monkeypatch):
    project.write("job", f"#!/bin/sh\nexec {sys.executable} -c 'print(1)'\n").chmod(0o755)
    with capture.record("script"):
        out("./job")
    monkeypatch.setattr(sys, "executable", sys.executable + "3")
    with replay.use("script"):
        assert out("./job") == "1\n"


def test_a_script_of_the_project_may_be_absent_but_not_changed(project):
    (script := project.write("job", "#!/bin/sh\necho one\n")).chmod(0o755)
    with capture.record("script"):
        out("./job")
    script.write_text("#!/bin/sh\necho two\n")
    with pytest.raises(replay.Miss, match=r"file \./job"), replay.use("script"):
        out("./job")
    script.unlink()
    with replay.use("script"):
        assert out("./job") == "one\n"


@pytest.mark.parametrize(
    "option",
    [{"umask": 0o77}, {"start_new_session": True}, {"process_group": 0}, {"preexec_fn": os.setsid}],
    ids=lambda option: next(iter(option)),
)
def test_an_option_of_popen_that_is_added_or_dropped_is_a_miss(project, option):
    with capture.record("options"):
        out("echo", "with", **option), out("echo", "without")
    with replay.use("options"):
        out("echo", "with", **option), out("echo", "without")
    for word, given in [("with", {}), ("without", option)]:
        with pytest.raises(replay.Miss, match=f"option {next(iter(option))}"), replay.use("options"):
            out("echo", word, **given)


def test_putenv_and_the_umask_of_the_process_are_the_callers_choice(project):
    def scenario(value, mask):
        os.putenv("FLAVOUR", value)
        before = os.umask(mask)
        try:
            return out("sh", "-c", "echo $FLAVOUR; umask")
        finally:
            os.umask(before)
            os.unsetenv("FLAVOUR")

    with capture.record("state"):
        scenario("mint", 0o27), out("echo", "after")
    with replay.use("state"):
        assert [out("echo", "after"), scenario("mint", 0o27)] == ["after\n", "mint\n0027\n"]
    for changed, what in [(("lime", 0o27), "variable FLAVOUR"), (("mint", 0o77), "option umask")]:
        with pytest.raises(replay.Miss, match=what), replay.use("state"):
            scenario(*changed)

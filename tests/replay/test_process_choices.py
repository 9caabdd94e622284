"""A command is matched on all that its caller chose, and on nothing that the machine supplied."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pexpect
import pytest

from fieldtape import capture, replay
from fieldtape.replay import Miss

KEY, OTHER_KEY = "k3y-9f8e7d6c5b4a", "other-0a1b2c3d4e5f6a7b"


def run(*argv, **options):
    return subprocess.run([*map(str, argv)], capture_output=True, text=True, **options).stdout


def record(code, *arguments, **options):
    with capture.record("x", **options):
        return code(*arguments)


def play(code, *arguments, **options):
    with replay.use("x", **options):
        return code(*arguments)


def miss(code, *arguments):
    with pytest.raises(Miss) as caught:
        play(code, *arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    "argv",
    [
        ["tool", ":", "-F", "{}"],
        ["tool", ":", "--file={}"],
        ["tool", ":", "-F{}"],
        ["tool", ":", "key=@{};type=text/plain"],
        ["sh", "-c", "cat < {} | wc -l"],
    ],
)
def test_a_temporary_file_with_other_text_misses_with_the_diff(project, argv):
    def send(text):
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(text)
            file.flush()
            run(*(word.format(file.name) for word in argv))

    record(send, "old\n")
    play(send, "old\n")
    report = miss(send, "new\n")
    assert "- old" in report
    assert "+ new" in report
    assert "(empty)" in miss(send, "")


def test_a_project_file_is_stored_as_a_digest_that_holds_in_a_crlf_checkout(project):
    notes = project.write("notes.txt", "first words\n")
    record(run, "wc", "notes.txt")
    assert "first words" not in project.cassette("x").read_text()
    notes.write_bytes(b"first words\r\n")
    play(run, "wc", "notes.txt")
    notes.write_text("other words\n")
    assert "file notes.txt" in miss(run, "wc", "notes.txt")
    notes.unlink()
    assert "(no such file)" in miss(run, "wc", "notes.txt")


@pytest.mark.parametrize("in_project", [True, False])
def test_a_file_with_this_runs_paths_and_keys_matches_in_another(project, monkeypatch, in_project):
    def send(key, level):
        monkeypatch.setenv("SHOP_TOKEN", key)
        with tempfile.TemporaryDirectory() as folder:
            path = Path("config.json" if in_project else f"{folder}/config.json")
            path.write_text(f'{{"out": "{folder}/out", "auth": "{key}", "level": {level}}}')
            run("tool", ":", path)

    record(send, KEY, 1)
    assert KEY not in project.cassette("x").read_text()
    play(send, OTHER_KEY, 1)
    play(send, "", 1)
    assert OTHER_KEY not in miss(send, OTHER_KEY, 2)


def test_a_password_file_is_neither_stored_nor_digested(project):
    def log_in(password):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "p").write_text(password)
            run("tool", ":", "--password-file", f"{folder}/p")

    record(log_in, "hunter2")
    assert "hunter2" not in project.cassette("x").read_text()
    play(log_in, "another")
    miss(log_in, "")


def test_what_commands_wrote_is_not_compared_and_what_python_wrote_between_them_is(project):
    project.install("build", "date +%N > built; echo more >> log")
    project.write("out", "left over")

    def flow(text):
        Path("log").write_text("start\n")
        Path("early").write_text(text[0])
        run("build")
        Path("late").write_text(text[1])
        run("cp", "built", "out")
        run("cat", "built", "log", "out", "early", "late")

    record(flow, "ab")
    play(flow, "ab")
    for name in ("built", "out"):
        os.remove(name)
    play(flow, "ab")
    assert "file early" in miss(flow, "xb")
    assert "file late" in miss(flow, "ax")


def test_a_file_written_while_another_command_runs_is_still_compared(project):
    def flow(text):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE):
            Path("message").write_text(text)
            run("cat", "message")

    record(flow, "old")
    assert "file message" in miss(flow, "new")


def test_databases_ignored_files_and_the_systems_files_do_not_miss(project):
    run("git", "init", "-q")
    project.write(".gitignore", "*.env\n")
    local, quoted_by_git = project.write("local.env", "A=1\n"), project.write("é.env", "A=1\n")

    def flow():
        with closing(sqlite3.connect("a.db")) as database, database:
            database.execute("create table if not exists t (a)")
            database.execute("insert into t values (random())")
        run("tool", ":", "a.db", "local.env", "é.env", "/proc/uptime", "/dev/null", os.__file__)

    record(flow)
    local.unlink()
    quoted_by_git.unlink()
    play(flow)


def _by_subprocess(argv, **options):
    return run(*argv, **options).strip()


def _by_asyncio(argv, **options):
    async def main():
        child = await asyncio.create_subprocess_exec(*argv, stdout=subprocess.PIPE, **options)
        return (await child.communicate())[0].decode().strip()

    return asyncio.run(main())


def _by_pexpect(argv, **options):
    with pexpect.spawn(argv[0], argv[1:], **options) as child:
        child.ptyproc.delayafterclose = 0
        return child.read().decode().strip()


@pytest.mark.parametrize("start", [_by_subprocess, _by_asyncio, _by_pexpect])
def test_each_folder_variable_and_program_gets_its_own_answer(project, start):
    for name in "ab":
        project.write(f"{name}/tool", f"#!/bin/sh\necho {name}\n").chmod(0o755)

    def ask(names):
        return [
            (
                os.path.basename(start(["pwd"], cwd=name)),
                start(["printenv", "STAGE"], env={**os.environ, "STAGE": name}),
                start([f"{name}/tool"]),
                start(["tool"], env={**os.environ, "PATH": f"{project.root / name}:{os.environ['PATH']}"}),
            )
            for name in names
        ]

    record(ask, "ab")
    assert play(ask, "ba") == [("b",) * 4, ("a",) * 4]


def test_chdir_and_setenv_are_matched_unless_they_are_ignored(project, monkeypatch):
    (project.root / "sub").mkdir()
    record(run, "tool", "echo hi")
    monkeypatch.chdir("sub")
    monkeypatch.setenv("STAGE", "prod")
    report = miss(run, "tool", "echo hi")
    assert "--cwd sub " in report
    assert "--env STAGE=prod " in report
    assert play(run, "tool", "echo hi", ignore=["cwd", "STAGE"]) == "hi\n"


def test_temporary_folders_match_their_twins(project, tmp_path, monkeypatch):
    def flow():
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory("", "job-", tmp_path) as two:
            with monkeypatch.context() as patch:
                patch.setenv("HOME", one)
                run("true", cwd=one)
            run("true", cwd=two, env={**os.environ, "OUT": f"{two}/out"})

    record(flow)
    play(flow)


def test_an_installed_program_matches_wherever_it_lies(project):
    record(lambda: (run(shutil.which("true")), run(sys.executable, "-V"), run(shutil.which("tool"), ":")))
    project.uninstall()
    play(lambda: (run("/opt/homebrew/bin/true"), run(sys.executable, "-V"), run("tool", ":")))


def test_an_environment_that_is_no_longer_inherited_is_a_miss(project):
    record(lambda: run("/bin/true", env={**os.environ, "A": "1"}))
    assert "only the variables that were passed" in miss(lambda: run("/bin/true", env={"A": "1"}))


def test_a_suite_replays_from_another_folder_on_a_machine_with_other_variables(project):
    project.write(
        "tests/test_it.py",
        """
        import os, subprocess, pytest

        @pytest.fixture(scope="module")
        def region():
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("REGION", "eu")
                yield

        def test_leaks():
            os.environ["LEAKED"] = "1"

        @pytest.mark.fieldtape
        def test_it(monkeypatch, tmp_path, region):
            monkeypatch.setenv("HOME", str(tmp_path))
            monkeypatch.setenv("HERE", "1")
            monkeypatch.setenv("THERE", "1")
            monkeypatch.setenv("LUA_PATH", "src:" + os.environ.get("LUA_PATH", ""))
            subprocess.run(["true"], cwd=tmp_path)
            env = {"PATH": os.environ["PATH"], "AUTHOR": os.environ["USER"], "PGPASSWORD": "pw"}
            subprocess.run(["true"], env=env | {"KEY": os.environ.get("SHOP_TOKEN", "")})
        """,
    )
    project.pytest(
        "--fieldtape=missing", env={"HERE": "1", "USER": "ann", "SHOP_TOKEN": KEY, "MINE": "private"}
    )
    stored = next(project.root.rglob("*.yaml")).read_text()
    assert "REGION=eu" in stored
    assert not [word for word in (KEY, "=pw", "=ann", "private", "LEAKED") if word in stored]
    machine = {"THERE": "1", "USER": "bob", "LUA_PATH": "/x"}
    assert "1 passed" in project.pytest("test_it.py::test_it", env=machine, cwd=project.root / "tests")


def test_a_shimmed_command_is_matched_on_its_folder_variables_and_files(project):
    project.write("a/name", "a\n")
    script = "cd a; echo $1 > m; STAGE=$2 tool 'echo $STAGE' m"
    program = ["--", "bash", "-c", script, "-"]
    project.fieldtape("capture", "calls", "x", "--command", "tool", *program, "old", "test")
    assert project.fieldtape("replay", "run", "x", *program, "old", "test").stdout == "test\n"
    report = project.fieldtape("replay", "run", "x", *program, "new", "prod", status=1).stderr
    assert "file m" in report
    assert "variable STAGE" in report

import json
import os
import signal
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from fieldtape.cassettes.shape.changes import Change
from fieldtape.replay.drift import markdown
from fieldtape.replay.drift.results import Result

HEAD = """
import subprocess, sys, pytest
from fieldtape import cassettes, replay
def say(name="app"): return subprocess.check_output([name], text=True).strip()
def note(word): print(word, file=open("ran.log", "a"))
"""


def results(project, *arguments, command="refresh", status=1):
    done = project.fieldtape(command, "--yes", "--json", *arguments, status=status)
    return {each["name"]: each for each in json.loads(done.stdout)["results"]}


def broken(result):
    return {test.partition("::")[2] for test in result["tests"]["broken"]}


@pytest.fixture
def moved(project):
    for name in ("app", "other"):
        project.install(name, "echo Running")
        project.capture(name, name)
        project.install(name, "echo Started")


def test_every_user_of_a_cassette_is_found_in_one_pytest_run(project, moved):
    project.capture("still", "tool", "echo hi")
    project.configure('max_age = "0.001s"\non_stale = "fail"')
    project.write("pytest.ini", "[pytest]\naddopts = --fieldtape=record -x -p xdist -n2\npythonpath = tests")
    project.write(
        "tests/conftest.py",
        HEAD
        + """
note("start")
@pytest.fixture(scope="session")
def wide():
    with replay.use("a" + "pp"): return say()
""",
    )
    project.write("tests/loaded.py", HEAD + "WORD = cassettes.load('app').interactions[0].stdout.strip()")
    project.write("child.py", HEAD + "with replay.use('app'): assert say() == 'Running'")
    by_import = "from loaded import WORD\n@pytest.mark.parametrize('word', [WORD])\n"
    project.write("tests/test_a.py", HEAD + by_import + "def test_import(word): assert word == b'Running'")
    project.write(
        "tests/test_b.py",
        HEAD
        + """
def helper(name):
    with replay.use(name): return say()
@pytest.mark.fieldtape("other", "app")
def test_both(): assert say("other") and say() == "Running"
def test_helper(): assert helper("app") == "Running"
def test_wide(wide): assert wide
def test_wide_again(wide): assert wide == "Running"
def test_dynamic(request): assert request.getfixturevalue("wide") == "Running"
def test_child(): subprocess.run([sys.executable, "child.py"], check=True)
@pytest.mark.fieldtape("other")
def test_red(): assert say("other") == "never"
@pytest.mark.fieldtape("other")
def test_flaky():
    note("turn")
    assert say("other") and open("ran.log").read().count("turn") % 2 == 0
def test_unrelated(): note("unrelated"); assert sys.argv
def test_another_cassette():
    with replay.use("still"): note("unrelated")
@pytest.mark.fieldtape(live=True)
def test_live(): note("unrelated"); helper("app")
""",
    )
    old = project.cassette("app").read_bytes()
    found = results(project)
    assert not found["app"]["tests"]["problem"]
    assert {name: (each["verdict"], each["stored"]) for name, each in found.items()} == {
        "app": ("breaks", "pending"),
        "other": ("wording", "refreshed"),
        "still": ("same", "refreshed"),
    }
    expected = {"test_import[Started]", "test_both", "test_helper", "test_wide_again", "test_child"}
    assert broken(found["app"]) == expected | {"test_dynamic"}
    assert (found["app"]["changes"][0]["before"], project.cassette("app").read_bytes()) == ("Running", old)
    other = found["other"]["tests"]
    assert other["already_failed"] + other["flaky"] == [
        f"tests/test_b.py::test_{x}" for x in ("red", "flaky")
    ]
    ran = (project.root / "ran.log").read_text().split()
    assert (ran.count("start"), ran.count("unrelated")) == (1, 0)


def test_a_recipe_whose_test_fails_on_the_real_answer_breaks(project):
    project.install("app", "echo Running")
    wide = "@pytest.fixture(scope='module')\ndef wide(): return say()\n"
    tests = "def test_it(): assert say() == 'Running'\ndef test_a(wide): pass\n"
    project.write("tests/test_it.py", HEAD + wide + tests + "def test_b(wide): assert wide == 'Running'")
    project.pytest("--fieldtape=missing", "--fieldtape-all")
    project.install("app", "echo Started")
    project.write("tests/conftest.py", HEAD + "note('start')")
    found = results(project).values()
    assert (project.root / "ran.log").read_text().split() == ["start"] * 2  # for the recipes, and the trial
    assert sorted((each["verdict"], each["stored"], *broken(each)) for each in found) == [
        ("breaks", "pending", "test_b"),
        ("breaks", "pending", "test_it"),
    ]


def test_recipes_get_a_pytest_each_if_a_conftest_acts_as_the_run_ends(project):
    project.install("app", "echo Running")
    project.write("tests/conftest.py", HEAD + "note('start')\ndef pytest_sessionfinish(): pass")
    project.write("tests/test_it.py", HEAD + "def test_a(): say()\ndef test_b(): say()")
    project.pytest("--fieldtape=missing", "--fieldtape-all")
    assert [each["verdict"] for each in results(project, status=0).values()] == ["same"] * 2


@pytest.mark.parametrize(
    ("body", "said"), [("import absent", "could not be collected"), ("def test_it(): os._exit(3)", "crashed")]
)
def test_what_the_tests_could_not_judge_waits(project, moved, body, said):
    project.write("tests/test_it.py", f"import os, pytest\npytestmark = pytest.mark.fieldtape('app')\n{body}")
    found = results(project, "app")["app"]
    assert (found["verdict"], found["stored"], said in found["tests"]["problem"]) == (
        "wording",
        "pending",
        True,
    )
    assert results(project, "app", "--no-tests", status=0)["app"]["stored"] == "refreshed"


def test_another_command_is_judged_by_its_exit(project, moved):
    project.write(
        "check.py", HEAD + "with replay.use('app', 'other'): assert say('other') and say() == 'Running'"
    )
    project.configure(f"test_command = '{sys.executable} check.py'")
    found = results(project, command="verify")
    assert {name: each["verdict"] for name, each in found.items()} == {"app": "breaks", "other": "wording"}
    assert project.stored() == ["app.yaml", "other.yaml"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_refresh_keeps_both_answers_and_leaves_no_child(project, moved, number):
    os.mkfifo(project.root / "alive")
    project.configure("test_command = 'exec sleep 100 > alive'")
    old = project.cassette("app").read_bytes()
    argv = [sys.executable, "-m", "fieldtape.cli", "refresh", "--yes", "app"]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as refresh, open(project.root / "alive") as alive:
        refresh.send_signal(number)
        assert alive.read() == ""  # It ends when the test command does.
    assert (project.cassette("app").read_bytes(), "app.pending.yaml" in project.stored()) == (old, True)


def test_recorded_text_stays_text_in_a_report_that_fits():
    text = "```\n</pre><b>@team [x](https://example.com) | \x1b[2J ~~~\n# title"
    changes = [Change(text, text, "é" * 500)] * 50
    rows = [Result(f"`{n}` <i>@team", "breaks", changes, text) for n in range(40)]
    report = markdown.render([*rows, Result("a", "shape"), Result("b", "same")], stores=True)
    tokens = MarkdownIt("commonmark").enable("table").parse(report)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert not any("@" in child.content for child in inline if child.type == "text")
    assert len(report.encode()) < 65_536 and "\x1b" not in report and "more; `--json`" in report
    assert report.index("## Breaks") < report.index("## Waits") < report.index("## Renewed (1)")


def test_a_changed_script_or_input_is_judged_on_the_new_answer(project):
    (script := project.write("job", "#!/bin/sh\necho Running")).chmod(0o755)
    project.write("state", "Running")
    project.capture("script", "./job")
    project.capture("input", "cat", "state")
    tests = """
@pytest.mark.fieldtape("script")
def test_by_hand(): assert say("./job") == "Running"
@pytest.mark.fieldtape("input")
def test_input(): assert subprocess.check_output(["cat", "state"]) == b"Running"
@pytest.mark.fieldtape
def test_own(): assert say("./job") == "Running"
"""
    project.write("tests/test_it.py", HEAD + tests)
    project.pytest("--fieldtape=missing")
    script.write_text("#!/bin/sh\necho Started")
    project.write("state", "Started")
    project.pytest("-k", "by_hand")
    assert [each["verdict"] for each in results(project).values()] == ["breaks"] * 3


def test_outside_its_tapes_a_judge_runs_only_its_own_scaffolding(project, moved):
    project.install("deploy", "echo deploy >> ran.log")
    project.install("allowed", "true")
    project.write("real.py", "print('real', file=open('ran.log', 'a'))")
    project.capture("script", sys.executable, "real.py")
    (project.root / "ran.log").unlink()
    project.configure('passthrough = ["allowed"]')
    tests = """
import os
def word(name):
    with replay.use(name): return say(name)
def test_scaffolding(tmp_path):
    subprocess.run("git init -q && mkdir a; A=1 allowed", shell=True, cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    assert word("app") == "Running"
def test_deploy(): word("other"); subprocess.run(["deploy"])
def test_shell(): word("other"); os.system("true && deploy")
def test_recorded(): word("other"); subprocess.run([sys.executable, "real.py"])
"""
    project.write("tests/test_it.py", HEAD + tests)
    found = results(project)
    assert (broken(found["app"]), found["other"]["stored"]) == ({"test_scaffolding"}, "pending")
    stopped = found["other"]["tests"]["stopped"]
    assert len(stopped) == 3 and stopped["tests/test_it.py::test_shell"].startswith("deploy was not run")
    assert (project.root / "ran.log").read_text() == "real\n"  # by its recipe


def test_a_test_that_reads_the_file_itself_is_a_judge(project, moved):
    tests = """
import pathlib, yaml
FOLDER = pathlib.Path(__file__).parent / "cassettes"
def test_open(): assert "Running" in str(yaml.safe_load(open("tests/cassettes/app.yaml")))
@pytest.mark.parametrize("name", ["app"])
def test_path(name): assert "Running" in (FOLDER / f"{name}.yaml").read_text()
"""
    project.write("tests/test_it.py", HEAD + tests)
    found = results(project, command="verify")
    assert (broken(found["app"]), found["other"]["verdict"]) == ({"test_open", "test_path[app]"}, "wording")

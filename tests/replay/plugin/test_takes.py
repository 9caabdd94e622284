import json
import subprocess
from xml.etree import ElementTree

import pytest

from fieldtape import cassettes, replay

TESTS = """
import subprocess, pytest

@pytest.fixture
def fresh(): return []

@pytest.fixture(scope="module")
def wide():
    print(file=open("set-up", "a"))
    yield
    print(file=open("torn-down", "a"))

@pytest.fixture
def anyio_backend(): return "asyncio"

def ask(fresh):
    fresh.append(int(subprocess.check_output(["counter", ARGUMENT])))
    assert len(fresh) == 1 and fresh[0] % 5 != 3

@pytest.mark.fieldtape(takes=5, at_least=FLOOR)
class TestIt:
    def test_plain(self, fresh, wide):
        self.runs = getattr(self, "runs", 0) + 1
        assert self.runs == 1
        ask(fresh)

    @pytest.mark.anyio
    @pytest.mark.parametrize("n", [1])
    async def test_async(self, fresh, n):
        ask(fresh)
"""


@pytest.fixture
def counter(project):
    project.install("counter", "echo >>count; wc -l <count")


def write(project, floor=4, argument="a", tests=TESTS):
    project.write("tests/test_it.py", tests.replace("FLOOR", str(floor)).replace("ARGUMENT", repr(argument)))


def test_one_verdict_with_a_rate(project, counter):
    write(project)
    said = project.pytest("--fieldtape=missing", "--fieldtape-report", "live.json")
    assert ("2 passed" in said, "holds 4/5, needs 4 (live 20" in said) == (True, True), said
    assert [(project.root / name).read_text() for name in ("set-up", "torn-down")] == ["\n", "\n"]
    project.uninstall()
    write(project, floor=5)
    said = project.pytest("-n2", "--junitxml=out.xml", "--fieldtape-report", "now.json", status=1)
    assert all(
        each in said
        for each in ("2 failed", "holds 4/5, needs 5 (recorded 20", "failing takes: 2", "--fieldtape-take 2")
    )
    cases = ElementTree.parse("out.xml").findall(".//testcase")
    assert [(len(each.findall("failure")), each.find(".//property").get("value")) for each in cases] == [
        (1, "4/5")
    ] * 2
    assert "2 failed" in project.pytest("--fieldtape-take", "2", status=1)
    assert "2 passed" in project.pytest("--fieldtape-take", "1")
    report = json.loads((project.root / "now.json").read_text())
    assert ([each["failing"] for each in report["rates"]], len(report["cassettes"])) == ([[2], [2]], 2)
    assert "2 of 2 below the floor" in project.fieldtape("diff", "live.json", "now.json", status=1).stdout
    assert "0 of 2 below" in project.fieldtape("diff", "now.json", "live.json").stdout


def test_too_few_takes_and_a_miss_are_errors(project, counter):
    write(project, floor=0)
    project.pytest("--fieldtape=missing")
    write(project, floor=0, argument="b")
    said = project.pytest(status=1)
    assert ("2 errors" in said, "Take 0 could not be run" in said, "holds" in said) == (True, True, False), (
        said
    )
    write(project, tests=TESTS.replace("takes=5", "takes=6"))
    assert "has 5 takes, and the test needs 6" in project.pytest(status=1)
    assert "holds 5/6" in project.pytest("--fieldtape=missing")


def test_a_cached_answer_is_not_ten_runs(project, counter):
    test = "import functools, subprocess, pytest\nask = functools.cache(lambda: subprocess.run('counter'))\n"
    project.write("tests/test_it.py", test + "@pytest.mark.fieldtape(takes=3)\ndef test_it(): ask()")
    said = project.pytest("--fieldtape=missing", "--fieldtape-report", "r.json", status=1)
    assert ("It made no call" in said, "holds" in said, project.stored()) == (True, False, [])
    assert "could not run" in project.fieldtape("diff", "r.json", "r.json", status=1).stdout


def test_takes_from_the_command_line(project, counter):
    script = """n=$(counter); printf '{"level": "high", "note": "Order 42 for Ann, %s"}\n' $n; [ $n != 2 ]"""
    project.capture("c", "tool", script, flags=["--takes", "5"])
    assert [(each.take, each.exit_code) for each in cassettes.load("c").interactions][:3] == [
        (0, 0),
        (1, 1),
        (2, 0),
    ]
    with replay.use("c", take=2, unused="fail"):
        assert b"Ann, 3" in subprocess.check_output(["tool", script])
    with pytest.raises(cassettes.FieldtapeError, match="no take 5"), replay.use("c", take=5):
        pass
    same, varies = project.fieldtape("show", "c").stdout.split("varies")
    assert all(each in same for each in ('$.level: "high"', "numbers: 42", "names: Ann", "shape: JSON"))
    assert all(each in varies for each in ("5 distinct wordings", "exit code: 0 (4), 1 (1)"))
    project.fieldtape("refresh", "--yes")
    assert (cassettes.load("c").takes, cassettes.load("c").interactions[0].stdout[-4:]) == (5, b'6"}\n')
    assert "which has 5" in project.capture("c", "counter", flags=["--add"], status=2).stderr

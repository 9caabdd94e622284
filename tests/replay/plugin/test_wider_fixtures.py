"""Class, module and session fixtures on their own tapes, in real pytest runs."""

import json

import pytest

from fieldtape import cassettes

HEAD = """
import subprocess, unittest
import pytest
from fieldtape import replay
def out(*argv): return subprocess.check_output(argv, text=True).strip()
"""
DEPLOYED = """
@pytest.fixture(scope="module")
def deployed():
    yield out("deploy", "prod")
    out("deploy", "undo")
"""
TEST = (
    '@pytest.mark.fieldtape\ndef test_{0}(deployed): assert out("deploy", "{0}") and deployed == "did prod"\n'
)
NAME = "tests/test_app/fixture-deployed"


@pytest.fixture
def suite(project):
    project.install("deploy", 'echo "$*" >>runs; echo "did $*"')
    return lambda *parts, file="test_app": project.write(f"tests/{file}.py", HEAD + "".join(parts))


def ran(project):
    """What has really run since this was last asked."""
    path = project.root / "runs"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return lines


def test_set_up_and_teardown_are_recorded_and_not_run_on_replay(project, suite):
    suite(
        """
@pytest.fixture(scope="session", params=["eu", "us"])
def region(request): return request.param
@pytest.fixture(scope="session")
def db(region): return out("deploy", region)
@pytest.fixture(scope="module")
def make(request): return lambda: request.addfinalizer(lambda: out("deploy", "late"))
@pytest.fixture(scope="module")
def anyio_backend(): return "asyncio"
@pytest.fixture(scope="module")
async def awaited():
    yield out("deploy", "async")
    out("deploy", "async undo")
@pytest.fixture(scope="module")
def dynamic(): return out("deploy", "dynamic")
""",
        file="conftest",
    )
    suite("""
def setUpModule(): out("deploy", "module")
@pytest.fixture(scope="module")
def db(db): return db + out("deploy", "override")
def test_untaped_and_first(request): request.getfixturevalue("dynamic")
@pytest.mark.fieldtape
def test_params(db, region): assert db == f"did {region}did override"
@pytest.mark.fieldtape
def test_factory(make, request): make(), request.getfixturevalue("dynamic")
@pytest.mark.fieldtape
@pytest.mark.anyio
async def test_async(awaited): assert awaited == "did async"
@pytest.mark.fieldtape(passthrough=["git"])
class TestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.answer = out("deploy", "class") + out("git", "--version")
    @classmethod
    def tearDownClass(cls): out("deploy", "class undo")
    def test_it(self): assert self.answer.startswith("did class")
""")
    project.pytest("--fieldtape=missing")
    assert {"eu", "us", "late", "async undo", "dynamic", "module", "class undo"} < set(ran(project))
    assert [name.removeprefix("tests/") for name in project.stored() if "fixture-" in name] == [
        "conftest/fixture-db[eu].yaml",
        "conftest/fixture-db[us].yaml",
        "test_app/fixture-TestCase.setUpClass.yaml",
        "test_app/fixture-awaited.yaml",
        "test_app/fixture-db@2[eu].yaml",
        "test_app/fixture-db@2[us].yaml",
        "test_app/fixture-dynamic.yaml",
        "test_app/fixture-make.yaml",
        "test_app/fixture-setup_module.yaml",
    ]
    assert len(cassettes.load("tests/test_app/fixture-TestCase.setUpClass").interactions) == 2
    stored = project.stored()
    assert "unused" not in project.pytest("--fieldtape-prune")
    project.pytest("tests/test_app.py::test_params[us]")
    assert (ran(project), project.stored()) == ([], stored)


def test_a_swallowed_call_without_a_cassette_fails_every_test_and_says_what_to_do(project, suite):
    suite(
        """
@pytest.fixture(scope="module")
def deployed():
    try: out("deploy", "prod")
    except Exception: pass
pytestmark = [pytest.mark.fieldtape, pytest.mark.xfail]
def test_a(deployed): ...
def test_b(deployed): ...
"""
    )
    report = project.pytest(status=1)
    assert "2 errors" in report
    assert "pytest tests/test_app.py::test_a --fieldtape=missing" in report
    assert "passthrough = ['deploy']" in report
    assert ran(project) == []


def test_its_teardown_matches_whichever_test_is_last(project, suite):
    suite("""
import os
@pytest.fixture(scope="module")
def staged():
    os.environ["STAGE"] = "blue"
    yield
    out("deploy", "undo")
@pytest.mark.fieldtape
def test_marked(staged): ...
def test_last(): ...
""")
    project.pytest("--fieldtape=missing")
    project.pytest("-k", "marked")
    assert "STAGE" in project.cassette("tests/test_app/fixture-staged").read_text()
    assert ran(project) == ["undo"]


def test_its_thread_stays_on_its_tape_while_no_test_has_one(project, suite):
    suite("""
import threading
@pytest.fixture(scope="module")
def finish():
    go = threading.Event()
    thread = threading.Thread(target=lambda: go.wait() and out("deploy", "later"))
    thread.start()
    return lambda: (go.set(), thread.join())
@pytest.mark.fieldtape
def test_marked(finish): ...
def test_plain(finish): finish()
""")
    project.pytest("--fieldtape=missing")
    assert "unused" not in project.pytest()
    assert ran(project) == ["later"]


def test_it_runs_for_a_live_test_and_keeps_its_cassette(project, suite):
    suite(DEPLOYED, TEST.format("a"))
    project.pytest("--fieldtape=missing")
    before, _ = project.cassette(NAME).stat(), ran(project)
    suite(DEPLOYED, TEST.format("a"), TEST.format("b"))
    project.pytest("--fieldtape=missing")
    assert ran(project) == ["prod", "b", "undo"]
    suite(DEPLOYED, TEST.format("a"), TEST.format("b").replace("fieldtape", "fieldtape(live=True)"))
    project.pytest()
    assert ran(project) == ["prod", "b", "undo"]
    assert project.cassette(NAME).stat().st_mtime_ns == before.st_mtime_ns


def reported(project):
    report = json.loads((project.root / "report.json").read_text())
    return {each["path"].removeprefix("tests/cassettes/") for each in report["cassettes"]}


def test_workers_store_it_once(project, suite):
    suite(DEPLOYED, *map(TEST.format, "abcd"))
    said = project.pytest("--fieldtape=record", "-n2", "--fieldtape-report=report.json")
    assert f"recorded tests/cassettes/{NAME}.yaml: 2 calls" in said
    assert f"{NAME}.yaml" in reported(project)
    assert [call.argv[1] for call in cassettes.load(NAME).interactions] == ["prod", "undo"]


def test_each_test_gets_the_run_whose_id_it_was_recorded_with(project, suite):
    project.install("create", "echo x >>made; echo id$(wc -l <made)")
    fixture = '@pytest.fixture(scope="module")\ndef thing(): return out("create")\n'
    test = '@pytest.mark.fieldtape\ndef test_{}(thing): assert out("deploy", thing) == f"did {{thing}}"\n'
    name = "tests/test_app/fixture-thing"
    suite(fixture, *map(test.format, "ac"))
    project.pytest("--fieldtape=missing")
    suite(fixture, *map(test.format, "abc"))
    project.pytest("--fieldtape=missing")
    project.pytest("--fieldtape=record", "-k", "test_c")
    assert ran(project) == ["id1", "id1", "id2", "id3"]
    project.pytest()
    assert ran(project) == []
    project.pytest("--fieldtape=record")
    assert [call.stdout for call in cassettes.load(name).interactions] == [b"id4\n"]


def test_a_child_that_stays_open_serves_tests_in_any_selection(project, suite):
    project.install("server", """echo start >>runs; exec sed -u 's/"method": /"result": /'""")
    suite("""
import json
@pytest.fixture(scope="session")
def ask():
    with subprocess.Popen(["server"], stdin=-1, stdout=-1, text=True) as child:
        def ask(method):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method}), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())["result"]
        yield ask
@pytest.mark.fieldtape
@pytest.mark.parametrize("word", ["one", "two", "three"])
def test_it(ask, word): assert ask(word) == word and out("deploy", word)
""")
    project.pytest("--fieldtape=missing", "-k", "two")
    project.pytest("--fieldtape=missing")
    assert ran(project) == ["start", "two", "start", "one", "three"]
    assert "unused" not in project.pytest()
    project.pytest("-k", "three")
    assert ran(project) == []


def test_verify_refresh_and_the_audit_know_its_cassette(project, suite, audit):
    suite(DEPLOYED, TEST.format("a"))
    project.pytest("--fieldtape=missing")
    assert f"same     tests/cassettes/{NAME}.yaml" in project.pytest("--fieldtape=verify")
    ran(project)
    assert "refreshed" in project.fieldtape("refresh", NAME, "--yes").stdout
    assert ran(project) == ["prod", "undo"]
    assert not audit().of("orphan")
    suite(DEPLOYED.replace("deployed", "renamed"), TEST.format("a").replace("deployed", "renamed"))
    assert f"tests/cassettes/{NAME}.yaml" in [finding["path"] for finding in audit().of("orphan")]


def test_blocks_follow_the_mode_in_a_test_a_fixture_and_at_import(project, suite):
    suite('with replay.use("early"): out("deploy", "import")', file="conftest")
    suite("""
@pytest.fixture(scope="module")
def warm():
    with replay.use("warm"):
        yield out("deploy", "warm")
        out("deploy", "cool")
@pytest.mark.fieldtape
def test_marked(warm): ...
@pytest.mark.parametrize("word", "ab")
def test_plain(word):
    with replay.use("words", secrets=["hush"], note="Both words."):
        assert out("deploy", word) == f"did {word}"
""")
    every = ["import", "warm", "a", "b", "cool"]
    assert "recorded tests/cassettes/warm.yaml: 2 calls" in project.pytest("--fieldtape=missing")
    assert ran(project) == every
    for mode, expected in [("missing", []), ("record", every), ("verify", every), ("replay", [])]:
        project.pytest(f"--fieldtape={mode}", "-Werror", "--fieldtape-report=report.json")
        assert reported(project) >= {"early.yaml", "warm.yaml", "words.yaml"}
        assert ran(project) == expected
    words = cassettes.load("words")
    assert (len(words.interactions), words.note) == (2, "Both words.")
    project.cassette("words").unlink()
    assert "pytest 'tests/test_app.py::test_plain[a]' --fieldtape=missing" in project.pytest(status=1)

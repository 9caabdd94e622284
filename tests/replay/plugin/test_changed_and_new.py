"""`--fieldtape=changed` and `new` go live only for what misses, and the summary stays short."""

import pytest

from fieldtape import cassettes

HEAD = """
import os, subprocess, unittest
import pytest
from fieldtape import replay
WORD = os.environ.get("WORD", "old")
def out(*argv, **options): return subprocess.check_output(["service", *argv], text=True, **options).strip()
"""
NEW = {"WORD": "new"}


@pytest.fixture
def suite(project):
    project.configure("all_tests = true\n")
    project.install(
        "service",
        f"""
        echo "$1${{2:+ $2}}" >> {project.root}/ran
        case $1 in
            login) echo '{{"access_token": "Zq81'mV0pLx72TnB4kd'"}}';;
            fail) exit 1;;
            chat) while read line; do echo "got $line"; done;;
            *) echo "answer $*";;
        esac""",
    )

    def record(text):
        project.write("tests/test_app.py", HEAD + text)
        project.pytest("--fieldtape=missing")
        went_live(project)

    return record


def went_live(project):
    """Return the real calls since the last look."""
    log = project.root / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(lines)


def tally(report):
    return report.splitlines()[-1].rpartition(" in ")[0]


@pytest.mark.parametrize("workers", [(), ("-n2",)])
def test_changed_records_again_only_the_tests_that_miss(project, suite, workers):
    suite("""
@pytest.fixture
def notes(): return []
def test_same(): out("same")
def test_edited(notes):
    notes.append(out("first"))
    assert out("edited", WORD) == f"answer edited {WORD}" and len(notes) == 1
def test_broken():
    out("broken")
    assert WORD == "old"
def test_block():
    with replay.use("blocks"): out("block", WORD)
def test_other_block():
    with replay.use("blocks"): out("other block")
@pytest.mark.fieldtape("shared")
@pytest.mark.parametrize("edited", [0, 1])
def test_shared(edited): out("shared", WORD if edited else "same")
class TestCase(unittest.TestCase):
    def test_subtests(self):
        assert not hasattr(self, "seen")
        self.seen = True
        with self.subTest(): out("subtest", WORD)
""")
    report = project.pytest("--fieldtape=changed", *workers, env=NEW, status=1)
    assert tally(report).startswith("1 failed, 7 passed")
    assert went_live(project) == ["block new", "edited new", "first", "shared new", "subtest new"]
    assert not [name for name in project.stored() if "pending" in name]
    report = project.pytest("-k", "not broken", env=NEW)
    assert "unused" not in report
    assert not went_live(project)


def test_changed_keeps_a_call_whose_answer_the_first_run_has_cached(project, suite):
    suite("""
import functools
version = functools.cache(lambda: out("version"))
def test_it(): version(), out("ask", WORD)
""")
    project.pytest("--fieldtape=changed", env=NEW)
    assert went_live(project) == ["ask new"]
    assert "unused" not in project.pytest(env=NEW)


def test_changed_keeps_the_cassette_when_the_live_run_fails(project, suite):
    suite("def test_it(): out('fail' if WORD == 'new' else 'ok')")
    before = project.cassette("tests/test_app/test_it").read_bytes()
    assert tally(project.pytest("--fieldtape=changed", env=NEW, status=1)) == "1 failed"
    assert project.cassette("tests/test_app/test_it").read_bytes() == before


@pytest.mark.parametrize(
    ("edited", "live"),
    [
        ("test", ["down old", "one new", "up old"]),
        ("up", ["down old", "one old", "up new"]),
        ("down", ["down new", "one old", "up old"]),
        ("block", ["block new", "three"]),
    ],
)
def test_changed_sets_up_wider_fixtures_afresh(project, suite, edited, live):
    suite("""
def word(place): return "new" if WORD == place else "old"
@pytest.fixture(scope="module")
def server():
    out("up", word("up"))
    yield
    out("down", word("down"))
@pytest.fixture(scope="module")
def warm():
    with replay.use("warm"): out("block", word("block"))
def test_one(server): out("one", word("test"))
def test_two(server): out("two")
def test_three(warm): out("three")
""")
    assert tally(project.pytest("--fieldtape=changed", env={"WORD": edited})) == "3 passed"
    assert went_live(project) == live
    assert "unused" not in project.pytest(env={"WORD": edited})


def test_missing_leaves_the_fixture_of_a_test_with_no_call_on_its_recording(project, suite):
    suite("""
@pytest.fixture(scope="module")
def server(): out("up")
def test_quiet(server): pass
def test_later(server):
    if WORD == "new": out("later")
""")
    project.pytest("--fieldtape=missing")
    assert not went_live(project)
    assert tally(project.pytest("--fieldtape=missing", env=NEW)) == "2 passed"
    assert went_live(project) == ["later", "up"]
    project.pytest(env=NEW)


@pytest.mark.parametrize("workers", [(), ("-n2",)])
def test_new_adds_only_the_calls_that_miss(project, suite, workers):
    suite("""
import tempfile
def more(name):
    out("kept", name)
    if WORD == "new": out("more", name)
@pytest.fixture(scope="module")
def server(): more("fixture")
def test_own(server): more("own")
def test_block():
    with replay.use("blocks"): more("block")
@pytest.mark.fieldtape("shared")
@pytest.mark.parametrize("name", ["a", "b"])
def test_shared(name): more(name)
def test_temporary_name():
    with tempfile.TemporaryDirectory() as folder:
        out("kept", "folder", folder)
        if WORD == "new": out("more", "folder", folder)
def test_input(): out("chat", input="one\\n"); WORD == "new" and out("chat", input="two\\n")
""")
    first = cassettes.load("tests/test_app/test_own").interactions[0]
    project.pytest("--fieldtape=new", *workers, env=NEW)
    added = ["a", "b", "block", "fixture", "folder", "own"]
    assert went_live(project) == ["chat", *(f"more {name}" for name in added)]
    assert cassettes.load("tests/test_app/test_own").interactions[0] == first
    assert "unused" not in project.pytest("--fieldtape=new", env=NEW)
    project.pytest(env=NEW)
    assert not went_live(project)


def test_new_never_sends_a_stand_in_to_the_real_thing(project, suite):
    suite("""
import base64, json
def test_it():
    token = json.loads(out("login"))["access_token"]
    if WORD == "new": out("use", "it", base64.b64encode(b"me:" + token.encode()).decode())
""")
    for mode in ("replay", "new"):
        assert "--fieldtape=changed" in project.pytest(f"--fieldtape={mode}", env=NEW, status=1)
    assert not went_live(project)
    project.pytest("--fieldtape=changed", env=NEW)
    assert went_live(project) == ["login", "use it"]


def test_a_new_call_is_called_new_and_an_edited_one_is_compared(project, suite):
    suite("""
def test_after():
    out("list", "users")
    if WORD == "new": out("list", "orders")
def test_before():
    if WORD == "new": out("ping")
    out("list", "users")
def test_edited(): out("list", WORD)
""")
    _, after, before, edited = project.pytest(env=NEW, status=1).split("_ test_")[:4]
    for report in (after, before):
        assert "It is a new call" in report
        assert "Nearest" not in report
        assert "--fieldtape=new" in report
    assert "+ new" in edited
    assert "test_edited --fieldtape-all --fieldtape=changed" in edited


def test_misses_of_one_cause_and_many_recordings_take_a_few_lines(project, suite):
    suite("""
@pytest.mark.parametrize("number", range(8))
def test_it(number): out("ask", f"Be {WORD}. Question {number}")
""")
    report = project.pytest(env=NEW, status=1)
    assert report.count("Nearest in") == 1
    assert "missed   8 tests, such as tests/test_app.py::test_it[0]: 'old' became 'new'" in report
    assert "To record all 8: pytest tests/test_app.py --fieldtape-all --fieldtape=changed" in report
    report = project.pytest("--fieldtape=changed", env=NEW)
    assert "recorded 8 cassettes in tests/cassettes/tests/test_app: 8 calls" in report
    assert project.pytest("--fieldtape=record", "-vv").count("\nrecorded ") == 8

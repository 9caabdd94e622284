"""`--fieldtape-all` gives every test a tape."""

import os

import pytest

HEAD = """
import asyncio, os, subprocess, unittest
import pytest
def out(*argv): return subprocess.check_output(argv, text=True).strip()
"""


@pytest.fixture
def suite(project):
    project.install("service", f'echo "$*" >> {project.root}/ran; echo "answer $*"')
    return lambda text: project.write("tests/test_app.py", HEAD + text)


def went_live(project):
    """Return the real calls since the last look."""
    log = project.root / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(lines)


def test_every_sort_of_test_is_recorded_and_replayed(project, suite):
    suite('''
def documented():
    """
    >>> out("service", "doctest")
    'answer doctest'
    """
@pytest.fixture(scope="module")
def login(): return out("service", "login")
def test_plain(login): out("service", "plain")
def test_quiet(): pass
def test_async(): asyncio.run(asyncio.to_thread(out, "service", "async"))
@pytest.mark.parametrize("word", ["a/b", "a b", "A", "a", "x" * 300])
def test_ids(word): assert out("service", word) == f"answer {word}"
@pytest.mark.fieldtape(live=True)
def test_live(): out("service", "live")
class TestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls): out("service", "class")
    def setUp(self): out("service", "setUp")
    def test_method(self): pass
''')
    project.pytest("--fieldtape-all", "--doctest-modules", "--fieldtape=missing")
    assert len(went_live(project)) == 12
    assert len(project.stored()) == 11
    project.pytest("--fieldtape-all", "--doctest-modules")
    assert went_live(project) == ["live"]
    assert "orphan" not in project.fieldtape("audit").stdout


def test_a_test_has_a_file_only_while_it_makes_a_call(project, suite):
    project.write("fieldtape.toml", "all_tests = true\n")
    suite("def test_it(): pass")
    assert "nothing  was taped" in project.pytest("--fieldtape=missing")
    assert not project.stored()
    suite("def test_it(): out('service')")
    report = project.pytest(status=1)
    assert "pytest tests/test_app.py::test_it --fieldtape-all --fieldtape=missing" in report
    assert not went_live(project)
    assert "nothing" not in project.pytest("--fieldtape=missing")
    suite("def test_it(): assert False")
    project.pytest("--fieldtape=record", status=1)
    assert len(project.stored()) == 1
    suite("def test_it(): pass")
    assert "made no call" in project.pytest("--fieldtape=record")
    assert not project.stored()


def test_a_skip_for_want_of_a_program_replays(project, suite):
    suite("""
def need(program):
    try: out(program)
    except FileNotFoundError: pytest.skip(program)
@pytest.fixture(scope="module")
def tool(): need("no-such-tool")
def test_own(): need("no-such-program")
def test_fixture(tool): pass
""")
    assert project.pytest("--fieldtape-all", "--fieldtape=missing").count("will on replay too") == 2
    assert "2 skipped" in project.pytest("--fieldtape-all")


@pytest.mark.parametrize("fixture", ["mocks", "fs_class"])
def test_a_wider_fixture_may_fake_what_a_tape_uses(project, suite, fixture):
    plugin = []
    if fixture == "fs_class":
        pytest.importorskip("pyfakefs")
        plugin = ["-ppyfakefs.pytest_plugin"] if "PYTEST_PLUGINS" in os.environ else []
    suite(f"""
from unittest.mock import patch
@pytest.fixture(scope="class")
def mocks():
    with patch("socket.socket"), patch("threading.Thread", autospec=True), patch("subprocess.Popen"): yield
@pytest.mark.usefixtures("{fixture}")
class TestFaked:
    def test_one(self): pass
    def test_two(self): pass
def test_after(): out("service", "after")
""")
    project.pytest(*plugin, "--fieldtape-all", "--fieldtape=missing")
    project.pytest(*plugin, "--fieldtape-all")
    assert went_live(project) == ["after"]


def test_a_recording_run_with_no_marked_test_names_the_flag(project, suite):
    suite("def test_it(): out('service')")
    assert "Add --fieldtape-all" in project.pytest("--fieldtape=missing")


def test_refresh_repeats_an_unmarked_test(project, suite):
    suite("def test_it(): out('service', 'x')")
    project.pytest("--fieldtape-all", "--fieldtape=missing")
    project.fieldtape("verify", "--yes")
    assert went_live(project) == ["x", "x"]

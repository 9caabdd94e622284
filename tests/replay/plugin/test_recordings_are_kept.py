"""However a test ends, the calls that it has paid for are kept."""

import pytest

from fieldtape import cassettes

HEAD = """
import os, subprocess, unittest
import pytest
from fieldtape import replay
def out(*argv): return subprocess.check_output(argv, text=True).strip()
"""


@pytest.fixture
def suite(project):
    project.install("service", 'echo "answer $*"')
    return lambda text: project.write("tests/test_app.py", HEAD + text)


def tally(report):
    return report.splitlines()[-1].rpartition(" in ")[0]


def test_expected_failures_and_skips_end_the_same_on_replay(project, suite):
    suite("""
pytestmark = pytest.mark.fieldtape
@pytest.mark.xfail(strict=True)
def test_fails(): assert not out("service")
@pytest.mark.xfail
def test_passes(): out("service")
@pytest.mark.xfail(strict=True)
def test_passes_strictly(): out("service")
def test_gives_up(): pytest.xfail(out("service"))
def test_skips(): pytest.skip(out("service"))
@pytest.mark.xfail
def test_block():
    with replay.use("block"): assert not out("service")
class TestCase(unittest.TestCase):
    def test_subtests(self):
        with self.subTest(): self.skipTest("not here")
        out("service")
    @unittest.expectedFailure
    def test_expected(self): assert not out("service")
    @unittest.expectedFailure
    def test_unexpected(self): out("service")
""")
    recorded = project.pytest("--fieldtape=missing", status=1)
    assert len(project.stored()) == 10
    assert not [name for name in project.stored() if "pending" in name]
    project.uninstall()
    assert tally(project.pytest(status=1)) == tally(recorded)
    assert tally(recorded).startswith("2 failed")


def test_an_interrupted_tests_calls_wait_as_pending(project, suite):
    suite('@pytest.mark.fieldtape\ndef test_it():\n    out("service")\n    raise KeyboardInterrupt')
    assert "the run was interrupted" in project.pytest("--fieldtape=missing", status=2)
    assert project.stored() == ["tests/test_app/test_it.pending.yaml"]


def test_the_marker_redacts_its_secrets_and_stores_its_note(project, suite):
    suite(
        '@pytest.mark.fieldtape(secrets=["HUSH"], note="Why.")\ndef test_it(): out("service", "plain-words")'
    )
    project.pytest("--fieldtape=missing", env={"HUSH": "plain-words"})
    assert "plain-words" not in project.cassette("tests/test_app/test_it").read_text()
    assert cassettes.load("tests/test_app/test_it").note == "Why."


def test_a_misspelt_option_is_an_error_even_for_a_live_test(project, suite):
    suite("pytestmark = pytest.mark.fieldtape(live=True, ignor=[])\ndef test_it(): pass")
    assert "Did you mean 'ignore'?" in project.pytest(status=1)


def test_a_crash_loses_no_call_of_a_large_shared_cassette(project, suite):
    suite("""
@pytest.mark.fieldtape("named")
@pytest.mark.parametrize("number", range(8))
def test_it(number):
    if number == 7: os.kill(os.getpid(), 9)
    assert out("service", f"{number} " * 3000).startswith(f"answer {number}")
""")
    project.pytest("--fieldtape=missing", status=-9)
    assert len(cassettes.load("named").interactions) < 7, "it was written again for every test"
    project.uninstall()
    assert "unused" not in project.pytest("-k", "not 7")
    assert len(cassettes.load("named").interactions) == 7
    assert project.stored() == ["named.yaml"]


def test_a_rerun_that_passes_leaves_nothing_pending(project, suite):
    project.write(
        "tests/conftest.py",
        """
        from _pytest.runner import runtestprotocol

        def pytest_runtest_protocol(item, nextitem):
            for _ in range(2):
                for report in runtestprotocol(item, nextitem=nextitem, log=False):
                    report.outcome = "skipped" if report.failed else report.outcome
                    report.longrepr = report.longrepr and ("", 0, "to be run again")
                    item.ihook.pytest_runtest_logreport(report=report)
            return True
        """,
    )
    suite("""
tries = []
@pytest.mark.fieldtape
def test_flaky():
    tries.append(out("service"))
    assert len(tries) == 2
""")
    report = project.pytest("--fieldtape=record")
    assert ("recorded" in report, ".pending.yaml" in report) == (True, False)

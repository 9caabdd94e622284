"""Puts a suite for pytest-recording or pytest-vcr into a project."""

from pathlib import Path

CONFTEST = """
def pytest_recording_configure(config, vcr):
    vcr.register_matcher("by_colour", lambda one, other: one.headers["colour"] == other.headers["colour"])
"""
PASSED = "17 passed"


def lay_out(project, server):
    """Write the suite, and give the variables for its nth run."""
    project.write("tests/test_suite.py", (Path(__file__).parent / "vcr_suite.py").read_text())
    project.write("tests/conftest.py", CONFTEST)
    return lambda run: {
        "SUITE_URL": server.url,
        "SUITE_KEY": f"Bearer k3y-of-run-{run}",
        "SUITE_RUN": str(run),
    }


PYTEST_VCR_SUITE = """
import os, re, uuid, pytest, requests
URL = os.environ["SUITE_URL"]

@pytest.fixture(scope="session")
def vcr_config(): return {"match_on": ["method", "without_ids"]}

@pytest.fixture(scope="module")
def vcr(vcr):
    plain = lambda request: re.sub("[0-9a-f]{32}", "", request.uri)
    vcr.register_matcher("without_ids", lambda one, other: plain(one) == plain(other))
    return vcr

@pytest.fixture(scope="module")
def first(vcr):
    with vcr.use_cassette("first"):
        return requests.get(f"{URL}/numbers").text

@pytest.mark.vcr
class TestIds:
    @pytest.mark.parametrize("number", [1, 2])
    def test_any(self, number): assert requests.get(f"{URL}/{number}/{uuid.uuid4().hex}").ok

    class TestNamed:
        @pytest.fixture
        def vcr_cassette_name(self): return "named"
        def test_it(self): assert requests.get(f"{URL}/numbers").ok

@pytest.mark.vcr(match_on=["method"])
def test_options_of_the_marker(): assert requests.get(f"{URL}/{uuid.uuid4()}").ok

@pytest.mark.vcr
def test_a_module_fixture(first): assert first

def test_the_fixture_without_the_marker(vcr_cassette):
    requests.get(f"{URL}/numbers")
    assert len(vcr_cassette) == 1
"""
PYTEST_VCR_CASSETTES = [
    "TestIds.test_any[1].yaml",
    "TestIds.test_any[2].yaml",
    "first.yaml",
    "named.yaml",
    "test_options_of_the_marker.yaml",
    "test_the_fixture_without_the_marker.yaml",
]


def lay_out_for_pytest_vcr(project, server):
    """Write a suite for pytest-vcr, and give its variables."""
    project.write("tests/test_suite.py", PYTEST_VCR_SUITE)
    return {"SUITE_URL": server.url}

"""Puts the pytest-recording suite into a project."""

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

"""The planted-bugs benchmark must be able to fail."""

import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[1] / "benchmarks/planted_bugs"
SOURCE = """\
import subprocess

def shout(text):
    return subprocess.check_output("tr a-z A-Z", shell=True, input=text, text=True)
"""
TESTS = """\
import os
import pytest
from loud import shout

@pytest.mark.fieldtape(ignore=["(?s)^(hello)?$"])
def test_whose_input_is_ignored():
    assert shout("hello") == "HELLO"

def test_whose_input_is_never_the_same():
    assert shout(" ".join("ab"[byte % 2] for byte in os.urandom(64)))
"""


def test_it_reports_an_escaped_bug_and_a_miss_on_unchanged_code(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    (project / "loud.py").write_text(SOURCE)
    (project / "test_loud.py").write_text(TESTS)
    # Other plugins would take most of the time.
    unused = "-p no:respx -p no:pytest-betamax -p no:hypothesispytest -p no:pyreqwest -p no:anyio -p no:xdist"
    options = ["--source", "loud.py", "--cache", tmp_path / "cache", "--tests", unused]
    done = subprocess.run([sys.executable, BENCHMARK, project, *options], capture_output=True, text=True)

    assert done.returncode == 1, done.stderr
    assert "Escaped (stdin). Only the live run fails test_loud.py::test_whose_input_is_ignored" in done.stdout
    assert "input=(text)[:0]" in done.stdout
    assert "1 red on unchanged code, in the replay: No recording matches this call" in done.stdout
    assert done.stdout.endswith("Bugs that the live run catches: 1. Escaped the replay: 1.\n")
    assert sorted(path.name for path in project.iterdir()) == ["loud.py", "pyproject.toml", "test_loud.py"]

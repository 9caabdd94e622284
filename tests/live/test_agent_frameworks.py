"""A suite on pydantic-ai, openai-agents and langchain is recorded once, and replays with no tuning."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import openai_server
from fieldtape import cassettes

PASSED = "40 passed"


@pytest.fixture(scope="module")
def recorded(parts, tmp_path_factory):
    """A checkout that was recorded weeks ago, and a function that runs the suite. The server has stopped."""
    root = tmp_path_factory.mktemp("recorded")
    shutil.copytree(Path(__file__).with_name("agent_suite"), root / "tests")
    (root / "pyproject.toml").write_text('[tool.pytest.ini_options]\npython_files = "suite_*.py"\n')

    def run(root, *options, **variables):
        variables |= {"MODEL_URL": server.url, "LANGSMITH_TRACING": "false"}
        variables |= {
            "PYTHONPATH": str(parts / "agents/site-packages"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "-pfieldtape",
                "-panyio",
                "-q",
                "--tb=short",
                "--fieldtape-all",
                *options,
            ],
            cwd=root,
            env={"PATH": os.environ["PATH"], **variables},
            capture_output=True,
            text=True,
            timeout=600,
        )
        return done.stdout + done.stderr

    with openai_server.Server() as server:
        report = run(root, "--fieldtape=missing", DATABASE_IS_UP="1", HOURS_AGO="491")
    assert PASSED in report, report
    return root, run


def test_it_passes_in_another_checkout_on_another_day(recorded, tmp_path):
    root, run = recorded
    checkout = shutil.copytree(root, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("__pycache__"))
    assert PASSED in (report := run(checkout)), report


def test_another_customer_in_a_tools_context_is_a_miss(recorded):
    root, run = recorded
    report = run(root, "-vv", "-k", "recorded_tools and chat", CUSTOMER="bob")
    assert "4 failed, 36 deselected" in report
    for place in ("context.deps.customer", "context.context.customer", "config.customer"):
        assert f"argument {place}" in report


def test_each_call_has_the_line_that_ran_its_agent(recorded):
    root, _ = recorded
    files = list(root.glob("tests/cassettes/**/*.yaml"))
    assert len(files) == 40
    for site in {each.site for file in files for each in cassettes.load(file).interactions}:
        name, number = site.split(":")
        line = (root / name).read_text().splitlines()[int(number) - 1]
        assert any(word in line for word in (".run", "invoke(", ".batch(", "in stream")), site

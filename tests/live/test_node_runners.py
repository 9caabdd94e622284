"""The set-up files, on each supported version of vitest and jest, and in every pool and environment."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "node"


@pytest.mark.parametrize(
    ("runner", "packages"),
    [
        ("vitest", "vitest@3 jsdom@26"),
        ("vitest", "vitest@4 jsdom@26"),
        ("jest", "jest@29 jest-environment-jsdom@29"),
        ("jest", "jest@30 jest-environment-jsdom@30"),
    ],
)
def test_every_test_gets_its_own_cassette(runner, packages, tmp_path):
    subprocess.run(["npm", "install", "--silent", "--prefix", tmp_path, *packages.split()], check=True)
    # A copy, since other tests read the checkout meanwhile.
    package = shutil.copytree(
        PACKAGE, tmp_path / "node", ignore=shutil.ignore_patterns("dist", "node_modules")
    )
    subprocess.run(["node", "build.cjs"], cwd=package, check=True)
    variables = {**os.environ, "RUNNER_MODULES": str(tmp_path / "node_modules")}
    command = ["node", "--test", f"test/{runner}.test.mjs"]
    done = subprocess.run(command, cwd=package, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout

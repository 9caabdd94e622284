"""A suite in which each test makes a scratch git repository. It is copied into an empty project.

With ANSWERS set to "save" it keeps what git printed. With "use" it takes that and runs nothing: the floor.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

MODE, SAVED = os.environ.get("ANSWERS"), Path(__file__).with_name("answers.json")
ANSWERS = json.loads(SAVED.read_text()) if MODE == "use" else []
COMMAND = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]


def git(folder: Path, *words: str) -> str:
    if MODE == "use":
        return ANSWERS.pop()
    ANSWERS.append(subprocess.run([*COMMAND, *words], cwd=folder, capture_output=True, text=True).stdout)
    return ANSWERS[-1]


def teardown_module() -> None:
    if MODE == "save":
        SAVED.write_text(json.dumps(ANSWERS[::-1]))


@pytest.mark.parametrize("number", range(100))
def test_a_change_on_a_branch(tmp_path: Path, number: int) -> None:
    git(tmp_path, "init", "-b", "trunk")
    for name in "abc":
        (tmp_path / name).write_text(f"{name} {number}\n")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "First")
    git(tmp_path, "switch", "-c", "change")
    (tmp_path / "a").write_text("changed\n")
    assert git(tmp_path, "status", "--short") == " M a\n"
    assert "+changed" in git(tmp_path, "diff")
    git(tmp_path, "commit", "-am", "Second")
    assert git(tmp_path, "log", "--format=%s") == "Second\nFirst\n"

"""Which files the audit reads, judged by real git."""

import itertools
import os
import random
import subprocess
from dataclasses import replace

from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.audit.walk import exclusion, project_files

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
FILES = ["".join(parts) for parts in itertools.product(FOLDERS, ["x.py", "y.txt", "c", "#z", "s p"])]
PATTERNS = (
    r"a,a/,/a,b/,a/b,a/b/,a/*,a/*/,a/**,a/**/,**/a,**/b/,a/**/x.py,*,*/,**,/*,/*/,*.py,/x.py,c,c/,[xy].*,"
    r"[!x].*,?,*/a,\#z,#z,s p,b/ ,c  ,/"
)
ROUNDS = 30


def git(folder, *words, **options):
    command = ["git", "-c", f"core.excludesFile={os.devnull}", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, **options).stdout


def fill(root):
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def kept_by_git(root):
    return set(FILES) - set(git(root, "check-ignore", "--stdin", input="\n".join(FILES)).splitlines())


def walked(settings):
    return {settings.relative(file) for file in project_files(settings)}


def test_gitignore_and_exclude_agree_with_git(tmp_path):
    git(tmp_path, "init")
    fill(tmp_path)
    settings, chance = load_settings(start=tmp_path), random.Random(1)

    def patterns():
        return tuple(chance.choice(["", "", "!"]) + each for each in chance.sample(PATTERNS.split(","), 4))

    for _ in range(ROUNDS):
        outer, inner = patterns(), patterns()
        (tmp_path / ".gitignore").write_text("\r\n".join(outer))
        kept, excluding = kept_by_git(tmp_path), replace(settings, exclude=outer)
        assert {name for name in FILES if not exclusion(excluding)(tmp_path / name)} == kept, outer
        (tmp_path / "a/.gitignore").write_text("\n".join(inner))
        assert walked(settings) == kept_by_git(tmp_path), (outer, inner)
        (tmp_path / "a/.gitignore").unlink()
        (tmp_path / ".gitignore").write_text("!*")
        assert walked(excluding) == kept, outer


def test_the_rules_of_the_repository_above_a_project_count(tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "a")
    git(tmp_path, "worktree", "add", "tree")
    fill(root := tmp_path / "tree/api")
    (tmp_path / ".git/info").mkdir(exist_ok=True)
    (tmp_path / ".git/info/exclude").write_text("*.txt")
    (tmp_path / ".gitignore").write_text("c")
    (tmp_path / "tree/.gitignore").write_text("/api/b/")
    (root / "pyproject.toml").touch()
    assert walked(load_settings(start=root)) - {"pyproject.toml"} == kept_by_git(root) != set(FILES)


def test_a_file_that_was_added_by_force_is_not_ignored(tmp_path):
    git(tmp_path, "init")
    fill(tmp_path)
    (tmp_path / ".gitignore").write_text("*")
    git(tmp_path, "add", "--force", "a", ".gitignore")
    settings = load_settings(start=tmp_path)
    assert walked(settings) == kept_by_git(tmp_path) != set()
    assert not walked(replace(settings, exclude=("/a/",)))

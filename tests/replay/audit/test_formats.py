"""Baselines, the reports for other programs, and this project's own audit."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from fieldtape.cassettes.store.names import READABLE

ROOT = Path(__file__).parents[3]
DOUBLE = 'def test_{}(fp):\n    fp.register(["git"], stdout="{}")\n'


def test_a_baseline_fails_only_on_new_findings_however_the_lines_move(project, audit):
    project.write("tests/test_a.py", DOUBLE.format("a", "1") + DOUBLE.format("b", "2"))
    project.fieldtape("audit", "--write-baseline", "known.json")
    moved = (
        "import os\n\n"
        + DOUBLE.format("b", "2")
        + DOUBLE.format("a", "1").replace('"', "'").replace(", ", ",\n ")
    )
    project.write("tests/test_a.py", moved)
    saved = project.root / "known.json"
    saved.write_bytes(saved.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert "The baseline excuses 2 findings" in project.fieldtape("audit", "--baseline", "known.json").stdout
    project.write("tests/test_a.py", moved + '    fp.register(["git"], stdout="1")\n')
    report = audit("--baseline", "known.json")
    assert (report.failed, len(report["findings"]), len(report["baselined"])) == (True, 1, 2)


def test_a_baseline_does_not_excuse_a_changed_double_or_a_later_edit(project, audit):
    double = 'def test_a(fp):\n    out = "{}"\n    fp.register(["git"], stdout=out)'
    project.write("tests/test_a.py", double.format("old"))
    project.capture("edited", "true")
    project.edit("edited", "exit_code: 0", "exit_code: 1")
    project.fieldtape("audit", "--write-baseline", "known.json")
    project.write("tests/test_a.py", double.format("new"))
    project.edit("edited", "exit_code: 1", "exit_code: 2")
    assert [item["rule"] for item in audit("--baseline", "known.json")["findings"]] == ["edited", "typed"]


@pytest.mark.parametrize("content", [None, "", "[]", '{"version": 1, "findings": [1]}', "<<<<<<< HEAD"])
def test_a_bad_baseline_is_exit_2(project, content):
    if content is not None:
        project.write("known.json", content)
    assert (
        "--write-baseline known.json"
        in project.fieldtape("audit", "--baseline", "known.json", status=2).stderr
    )


def test_sarif_and_github_carry_odd_paths_as_text(project):
    project.write("tests/test_a, b:%.py", DOUBLE.format("a", "1").replace("git", "two\\n::error::lines"))
    [run] = json.loads(project.fieldtape("audit", "--format", "sarif", status=1).stdout)["runs"]
    [result] = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "typed"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "tests/test_a%2C%20b%3A%25.py"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 53},
    }
    [line] = project.fieldtape("audit", "--format", "github", status=1).stdout.splitlines()
    assert line.startswith("::error file=tests/test_a%2C b%3A%25.py,line=2,title=fieldtape typed::")


@pytest.mark.parametrize(
    ("layout", "prefix"),
    [
        ("clone", "services/api/"),
        ("worktree", "services/api/"),
        ("submodule", "lib/services/api/"),
        ("download", "services/api/"),
    ],
)
def test_sarif_and_github_name_files_from_the_repositorys_root(
    tmp_path_factory, project, monkeypatch, layout, prefix
):
    def git(*words):
        settings = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "protocol.file.allow=always"]
        subprocess.run(["git", *settings, *words], cwd=top, check=True, capture_output=True)

    top = tmp_path_factory.mktemp("repository")
    (top / "services/api").mkdir(parents=True)
    (top / "services/api/pyproject.toml").touch()
    (top / "services/api/test_a.py").write_text(
        DOUBLE.format("a", "1") + '    fp.register(["git"], stdout="1")\n'
    )
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    if layout != "download":
        git("init"), git("add", "."), git("commit", "-m", "a")
    if layout == "worktree":
        git("worktree", "add", "tree")
        top /= "tree"
    if layout == "submodule":
        git("submodule", "add", str(top), "lib")
    if layout in ("submodule", "download"):
        monkeypatch.setenv("GITHUB_WORKSPACE", str(top))
    monkeypatch.chdir(top / prefix)
    assert (
        f"file={prefix}test_a.py,"
        in project.fieldtape("audit", "--format", "github", status=1, cwd=top / prefix).stdout
    )
    [run] = json.loads(project.fieldtape("audit", "--format", "sarif", status=1, cwd=top / prefix).stdout)[
        "runs"
    ]
    assert (
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        == f"{prefix}test_a.py"
    )
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}) == 2
    assert all(
        rule["help"]["text"] and rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"]
    )


def test_the_typed_fake_in_the_triage_example_is_flagged(audit):
    [finding] = audit(ROOT / "examples/triage").of("typed")
    assert (finding["path"], "--fieldtape-doubles" in finding["fix"]) == ("tests/test_triage.py", True)


@pytest.mark.live
def test_this_project_passes_its_own_audit_age_aside(audit):
    report = audit(ROOT, "--fail-on", "secret,broken,edited,unsigned,typed")
    assert report["fixtures"]
    assert not report.failed, report["findings"]


def test_the_pre_commit_hook_runs_the_audit(project):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert all(re.search(hook["files"], f"a{suffix}") for suffix in READABLE)
    project.capture("old", "true", flags=["--max-age", "0s"])
    arguments = [*hook["entry"].split()[1:], *hook["args"]]
    project.fieldtape(*arguments)
    project.write("tests/test_a.py", DOUBLE.format("a", "1"))
    project.fieldtape(*arguments, status=1)

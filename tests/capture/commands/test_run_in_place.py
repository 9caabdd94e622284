"""`capture run --cwd` and `--env`, and running a recipe again in the place where it first ran."""

import json
import os
import shutil
import subprocess

import pytest

from fieldtape import replay
from fieldtape.replay import Miss

KEY = "k3y-9f8e7d6c5b4a"


def refresh(project, **options):
    done = project.fieldtape("refresh", "--yes", "--json", **options)
    return json.loads(done.stdout)["results"][0], done.stderr


@pytest.mark.parametrize("how", [[], ["--pty"], ["--via", "env"]])
def test_the_folder_and_variables_are_kept_shown_and_used_again(project, how):
    project.write("sub/name", "inside\n")
    flags = [*how, "--cwd", "sub", "--env", "STAGE=prod", "--env", f"SHOP_TOKEN={KEY}"]
    done = project.capture("x", "sh", "-c", "cat name; echo $STAGE $SHOP_TOKEN", flags=flags)
    assert done.stdout.split() == ["inside", "prod", KEY]
    assert KEY not in project.cassette("x").read_text()
    shown = project.fieldtape("show", "x").stdout
    assert '--cwd sub --env STAGE=prod --env SHOP_TOKEN="$SHOP_TOKEN"' in shown
    result, preview = refresh(project, env={"SHOP_TOKEN": KEY})
    assert result["verdict"] == "same"
    assert all(text in preview for text in ("in sub", "with STAGE=prod", "with SHOP_TOKEN=<secret:"))


def test_a_capture_serves_only_a_call_in_its_folder_and_with_its_variables(project):
    (project.root / "sub").mkdir()
    project.capture("x", "printenv", "STAGE", flags=["--cwd", "sub", "--env", "STAGE=prod"])
    env = {**os.environ, "STAGE": "prod"}
    with replay.use("x"):
        assert subprocess.check_output(["printenv", "STAGE"], cwd="sub", env=env) == b"prod\n"
    for options in ({"cwd": "sub"}, {"env": env}):
        with pytest.raises(Miss), replay.use("x"):
            subprocess.run(["printenv", "STAGE"], **options)


@pytest.mark.parametrize("flags", [["--cwd", "gone"], ["--cwd", "gone", "--via", "env"], ["--env", "STAGE"]])
def test_a_bad_folder_or_variable_is_refused(project, flags):
    assert flags[0] in project.capture("x", "true", flags=flags, status=2).stderr


def test_a_capture_from_a_scratch_repository_is_refreshed_there_or_not_at_all(project):
    scratch = project.write("scratch/.git/HEAD", "").parent.parent
    project.write("scratch/only-here", "")
    project.capture("x", "ls", flags=["--dir", project.cassette("x").parent], cwd=scratch)
    assert refresh(project)[0]["verdict"] == "same"
    shutil.rmtree(scratch / ".git")
    assert "no longer a repository" in refresh(project)[0]["reason"]
    shutil.rmtree(scratch)
    assert refresh(project)[0]["verdict"] == "manual"


def test_a_capture_from_outside_the_project_is_manual(project, tmp_path):
    project.capture("x", "ls", flags=["--cwd", tmp_path])
    result, _ = refresh(project)
    assert result["verdict"] == "manual"
    assert "outside the project" in result["reason"]


@pytest.mark.parametrize("command", [["run", "x"], ["calls", "x", "--command", "tool"]])
def test_a_capture_whose_input_file_is_gone_is_manual(project, command):
    script = project.write("script.sh", "tool 'echo hi'\n")
    project.fieldtape("capture", *command, "--", "sh", "script.sh")
    script.unlink()
    result, _ = refresh(project)
    assert result["verdict"] == "manual"
    assert "script.sh is gone" in result["reason"]


@pytest.mark.parametrize("script", ["echo $WORDS", "echo $WORDS >&2; echo ok"])
def test_output_that_vanishes_never_replaces_a_good_cassette(project, script):
    project.capture("x", "tool", script, env={"WORDS": "some words"})
    good = project.cassette("x").read_text()
    result, _ = refresh(project, status=1)
    assert (result["verdict"], result["stored"]) == ("shape", "pending")
    assert "is empty" in project.capture("x", "tool", script, status=1).stderr
    assert project.cassette("x").read_text() == good

import os
import shutil
import subprocess
import sys
from pathlib import Path

from fieldtape import cassettes

EXAMPLE = Path(__file__).parents[2] / "examples/triage"


def test_a_new_capture_of_llama_cli_still_breaks_only_the_naive_parser(parts, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "triage", ignore=shutil.ignore_patterns("cassettes"))
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([copy / "capture"], capture_output=True, text=True, env=environment, check=True)
    assert "on triage-box" in done.stderr
    assert "json.loads() will reject it" in done.stderr
    # The model is weak, so only the shape of its answer is held against it.
    check = "import sys, triage; assert triage.parse(sys.stdin.read())['priority'] in triage.PRIORITIES"
    subprocess.run([sys.executable, "-c", check], input=done.stdout, text=True, cwd=copy, check=True)


def test_llama_cli_again_is_wording_and_another_flag_is_shape(parts, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "triage")

    def fieldtape(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "fieldtape.cli", *arguments], cwd=copy, capture_output=True, text=True
        )

    assert "1 cassette: 1 wording" in fieldtape("verify", "--yes").stdout
    argv = cassettes.load(copy / "tests/cassettes/outage.yaml").interactions[0].argv
    fieldtape("capture", "run", "quiet", "--via", "./container", "--", *argv, "--no-show-timings")
    changed = fieldtape("diff", "outage", "quiet")
    assert (changed.returncode, "after the JSON\n    - [ Prompt: " in changed.stdout) == (1, True)

"""Input that once let out an error that is not ours, and the script that looks for more."""

import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes.settings import load_settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("key", ["ignore", "secrets", "pin"])
@pytest.mark.parametrize("pattern", ["a{99999999999}", "(" * 2000 + ")" * 2000], ids=["count", "depth"])
def test_a_pattern_that_is_too_much_for_python_is_a_bad_setting(project, key, pattern):
    project.configure(f"{key} = ['{pattern}']")
    with pytest.raises(cassettes.FieldtapeError, match="is not a regular expression"):
        load_settings()


def test_the_halves_of_a_character_in_a_models_stream_are_joined_or_replaced():
    path = ROOT / "examples/sdks/tests/cassettes/tests/test_sdks/test_openai_streamed.yaml"
    [real] = cassettes.load(path).interactions
    halves = iter([rb"\ud83d", rb"\ude00", rb"\ud83d"])
    body = re.sub(rb'(?<="content":")(?:[^"\\]|\\.)*', lambda _: next(halves, b""), real.body)
    events = cassettes.Event(0, "sent", real.sent), cassettes.Event(0, "body", body)
    assert replace(real, events=events).model.text == "😀\ufffd"


def test_a_number_that_is_too_much_for_python(project, server):
    with capture.record("c"):
        httpx.post(server.url, content=(body := b'{"a":1e9999999999999999999999}'))
    with pytest.raises(replay.Miss, match="No recording matches"), replay.use("c"):
        httpx.post(server.url, content=body + b" ")
    project.configure(f"mask = {'9' * 5000}")
    with pytest.raises(cassettes.FieldtapeError, match="not valid TOML"):
        load_settings()


def test_a_full_disk_under_a_report(project):
    project.capture("c", "echo", "a")
    for command in ("audit --format json", "show c --raw stdout", "list"):
        line = f"{shlex.join(project.interpreter)} -m fieldtape.cli {command} >/dev/full"
        done = subprocess.run(line, shell=True, capture_output=True, text=True)
        assert (done.returncode, done.stderr.partition(". ")[0]) == (
            2,
            "error: Cannot go on: No space left on device",
        )
    project.write("test_a.py", "def test(): ...")
    said = project.python("-m", "pytest", "--fieldtape-report", "/dev/full", status=4).stderr
    assert "Cannot write --fieldtape-report /dev/full: No space left on device." in said


@pytest.mark.live
def test_the_fuzzer_reaches_every_parser(project):
    said = project.python(ROOT / "benchmarks/fuzz.py", "0").stdout
    assert said.count(" inputs") == 19

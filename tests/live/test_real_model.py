"""The real SDKs and `capture model`, against the real local model."""

import shutil
import subprocess
import sys
from pathlib import Path

import anthropic
import openai

from fieldtape import replay

EXAMPLE = Path(__file__).parents[2] / "examples/sdks"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def without_a_network(folder):
    done = subprocess.run(["unshare", "-rn", *PYTEST], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_committed_cassettes_need_no_network():
    without_a_network(EXAMPLE)


def test_the_sdks_record_and_then_replay(project, model_server, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "sdks", ignore=shutil.ignore_patterns("cassettes"))
    keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "k3y-of-the-test-0123")
    project.pytest("--fieldtape=missing", cwd=copy, env={"MODEL_SERVER": model_server, **keys})
    assert not any("k3y-of" in file.read_text() for file in copy.rglob("*.yaml"))
    without_a_network(copy)


def test_the_plain_sdk_calls_replay_from_capture_model(project, model_server):
    flags = ["--model", "smol", "--prompt", "Say hello.", "--add"]
    first = project.fieldtape("capture", "model", "hello", "--base-url", f"{model_server}/v1", *flags).stdout
    second = project.fieldtape(
        "capture", "model", "hello", "--api", "anthropic", "--base-url", model_server, *flags
    ).stdout
    call = {"model": "smol", "messages": [{"role": "user", "content": "Say hello."}]}
    with replay.use("hello", allow_hosts=[]):
        with openai.OpenAI(base_url=f"{model_server}/v1", api_key="none") as client:
            assert client.chat.completions.create(**call).choices[0].message.content + "\n" == first
        with anthropic.Anthropic(base_url=model_server, api_key="none") as client:
            assert client.messages.create(**call, max_tokens=50).content[0].text + "\n" == second

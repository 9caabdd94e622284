import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest
import yaml

from fieldtape import capture, cassettes


def verdicts(project, *arguments, command="verify", **options):
    done = project.fieldtape(command, "--yes", "--json", *arguments, **options)
    return {each["name"]: each["verdict"] for each in json.loads(done.stdout)["results"]}


def files(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


@pytest.fixture
def app(project):
    project.install("app", """echo "{\\"n\\": $$}" """)


@pytest.mark.live
def test_every_recipe_runs_again_and_nothing_is_written(project, app, server):
    project.write("sub/x", "")
    project.capture("run", "tool", "cat; pwd", flags=["--stdin", "-"], input="in", cwd="sub")
    project.capture("via", "app", flags=["--via", "env"])
    project.capture("via", "tool", "echo two", flags=["--add"])
    project.capture(
        "pty", "tool", "printf 'A? '; read a; echo $a", flags=["--pty", "--stdin", "-"], input="b\n"
    )
    project.fieldtape("capture", "http", "http", f"{server.url}/echo", "-d", '{"a": 1}')
    project.fieldtape("capture", "calls", "calls", "--command", "app", "--", "sh", "-c", "app; app")
    project.fieldtape("capture", "inbound", "inbound", "--lines", input="1\n")
    project.write("tests/test_it.py", "import subprocess\ndef test_it(tape): subprocess.run('app')")
    project.pytest("--fieldtape=missing")
    before = files(project)
    assert verdicts(project, "--jobs", "3") == {
        **dict.fromkeys(("run", "pty", "http"), "same"),
        **dict.fromkeys(("via", "calls", "tests/test_it/test_it"), "wording"),
        "inbound": "manual",
    }
    assert files(project) == before
    assert "wording  tests/cassettes/tests/test_it/test_it.yaml" in project.pytest("--fieldtape=verify")
    project.install("app", "echo '{\"m\": 1}'")
    server.stop()
    found = verdicts(project, "http", "calls", "tests/test_it/test_it", status=1)
    assert found == {"http": "failed", "calls": "shape", "tests/test_it/test_it": "shape"}
    assert "stdout $.n" in project.pytest("--fieldtape=verify", status=1)


def test_refresh_never_loses_a_cassette(project, app):
    project.capture("c", "app", flags=["--note", "mine", "--max-age", "5w"])
    first = cassettes.load("c")
    assert verdicts(project, command="refresh") == {"c": "wording"}
    second = cassettes.load("c")
    assert (second.seal != first.seal, second.note, second.max_age) == (True, "mine", first.max_age)
    project.install("app", "echo 'banner'; echo '{\"n\": 1}'")
    assert "    + banner\n" in project.fieldtape("refresh", "--yes", status=1).stdout
    assert project.stored() == ["c.pending.yaml", "c.yaml"]
    assert "+ banner" in project.fieldtape("diff", "c", status=1).stdout
    project.uninstall()
    assert verdicts(project, command="refresh", status=1) == {"c": "failed"}
    project.install("app", "sleep 30")
    assert "timed out" in project.fieldtape("refresh", "--yes", "--timeout", "1", status=1).stdout
    assert cassettes.load("c") == second


def test_a_new_key_is_named_and_stored(project, app):
    project.write("tests/test_it.py", "import subprocess\ndef test_it(tape): subprocess.run('app')")
    project.pytest("--fieldtape=missing")
    project.install("app", """echo '{"n": 1, "more": true}'""")
    assert "new stdout $.more (boolean)" in project.pytest("--fieldtape=verify")
    assert "stdout $.more\n    + boolean" in project.fieldtape("refresh", "--yes").stdout
    assert b"more" in cassettes.load("tests/test_it/test_it").interactions[0].stdout


def test_stale_ones_are_picked_and_unused_calls_go(project, app):
    test = "import subprocess\ndef test_it(tape):\n subprocess.run('app')\n"
    project.write("tests/test_it.py", test + " subprocess.run(['tool', 'true'])")
    project.pytest("--fieldtape=missing")
    project.write("tests/test_it.py", test)
    project.capture("fresh", "app", flags=["--max-age", "9w"])
    project.configure('max_age = "0.001s"')
    time.sleep(1)  # ages are whole seconds
    assert project.fieldtape("audit", status=1).stdout.endswith("Next: fieldtape refresh --stale\n")
    assert verdicts(project, "--stale", command="refresh") == {"tests/test_it/test_it": "wording"}
    assert [each.argv for each in cassettes.load("tests/test_it/test_it").interactions] == [["app"]]


def test_secrets_are_listed_needed_and_never_shown(project, server):
    old, new = "tok-1a2b3c4d5e6f7g", "tok-9z8y7x6w5v4u3t"
    project.fieldtape(
        "capture",
        "http",
        "c",
        f"{server.url}/reflect",
        "-H",
        f"Authorization: Bearer {old}",
        env={"SHOP_TOKEN": old},
    )
    said = project.fieldtape("refresh", "--yes", status=2).stderr
    assert f"SHOP_TOKEN goes to {server.url[7:]}" in said
    assert ("not set: SHOP_TOKEN" in said, len(server.seen)) == (True, 1)
    done = project.fieldtape("refresh", "--yes", env={"SHOP_TOKEN": new})
    assert server.seen[1][2]["Authorization"] == f"Bearer {new}"
    assert new not in done.stdout + done.stderr + project.cassette("c").read_text()


def test_a_key_that_was_not_listed_is_not_sent(project, server):
    project.fieldtape("capture", "model", "c", "--base-url", server.url, "--model", "m", "--prompt", "hi")
    assert verdicts(project, env={"OPENAI_API_KEY": "sk-1a2b3c4d5e6f7g"}) == {"c": "same"}
    assert "Authorization" not in server.seen[1][2]


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_it_asks_first(project):
    project.capture("c", "tool", "echo >>ran")
    assert "tool 'echo >>ran'" in project.fieldtape("verify", status=2).stderr
    for answer, status, runs in (("n", 2, 1), ("y", 0, 2)):
        command = f"{sys.executable} -m fieldtape.cli verify"
        assert pexpect.run(command, events={"y/N": f"{answer}\n"}, withexitstatus=True)[1] == status
        assert len(Path("ran").read_text()) == runs


def test_what_is_never_run(project):
    for name in ("edited", "refund"):
        project.capture(name, "tool", f"touch ran-{name}", flags=["--do-not-repeat"] * (name == "refund"))
        Path(f"ran-{name}").unlink()
    project.edit("edited", "exit_code: 0", "exit_code: 1")
    with capture.record("block"):
        subprocess.run(["tool", "true"])
    assert verdicts(project, status=1) == {"edited": "failed", "refund": "manual", "block": "manual"}
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", "key"], check=True)
    project.write("signers", f"me {Path('key.pub').read_text()}")
    project.configure('allowed_signers = "signers"')
    assert verdicts(project, "refund", status=1) == {"refund": "failed"}
    assert not list(Path().glob("ran-*"))
    project.fieldtape("sign", "refund", "--key", "key")
    assert (verdicts(project, "refund"), Path("ran-refund").exists()) == ({"refund": "same"}, True)


def test_an_outage_and_a_skipped_test_lose_nothing(project, app, server):
    project.fieldtape("capture", "http", "http", f"{server.url}/a", "--do-not-repeat")
    project.fieldtape("capture", "http", "http", f"{server.url}/a")
    server.routes["/a"] = lambda handler: handler.reply(b"", status=503)
    tests = "import subprocess, pytest\npytestmark = pytest.mark.fieldtape('shared')\n"
    tests += "def test_a(): subprocess.run('app')\ndef test_b(): "
    project.write("tests/test_it.py", tests + "subprocess.run('app')")
    project.pytest("--fieldtape=missing")
    project.write("tests/test_it.py", tests + "pytest.skip()")
    before = files(project)
    assert verdicts(project, "http", "shared", command="refresh", status=1) == {
        "http": "failed",
        "shared": "failed",
    }
    assert (files(project), cassettes.load("http").do_not_repeat) == (before, True)


def test_the_set_of_files_written(project):
    project.install("app", "mkdir -p out; echo $$ >out/a")
    project.capture("c", "app", flags=["--watch", "out"])
    assert verdicts(project) == {"c": "wording"}
    project.install("app", "echo >out/a; echo >out/b")
    assert "files written\n    + out/b" in project.fieldtape("verify", "--yes", status=1).stdout


def test_the_weekly_workflow_in_the_docs_opens_a_reviewable_pull_request(project, app, monkeypatch):
    docs = (Path(__file__).parents[3] / "docs/guides/drift.md").read_text()
    textconv, workflow = re.findall(r"```(?:sh|yaml)\n((?:echo|name:).*?)```", docs, re.S)
    steps = [step["run"] for step in yaml.safe_load(workflow)["jobs"]["refresh"]["steps"][3:5]]
    for name, value in {"RUNNER_TEMP": ".", "GITHUB_STEP_SUMMARY": "summary", "GITHUB_OUTPUT": "out"}.items():
        monkeypatch.setenv(name, value)
    project.install("gh", 'if [ "$2" = create ]; then cp "$8" body; fi')
    project.install("fieldtape", f'exec {sys.executable} -m fieldtape.cli "$@"')
    project.install("other", "echo '{\"a\": 1}'")
    for name in ("app", "other"):
        project.capture(name, name, flags=["--max-age", "0.001s"])
    time.sleep(1)  # ages are whole seconds
    git = "git init -q; git config user.name ci; git config user.email ci@example.com"
    subprocess.run(["sh", "-ec", f"{git}\n{textconv}\ngit add .; git commit -qm first"], check=True)
    project.install("other", "echo '{\"b\": 1}'")
    for step in ("git init -q --bare .git/origin; git remote add origin .git/origin", *steps):
        subprocess.run(["sh", "-ec", step], check=True, capture_output=True)
    body = Path("body").read_text()
    assert ("stdout $.a" in body, "1 cassette renewed" in body) == (True, True)
    assert Path("out").read_text() == "status=1\n"
    shown = subprocess.check_output(["git", "show"], text=True)
    assert re.search(r'\n-    \|   "a": 1\n\+    \|   "b": 1\n', shown)
    assert ("app.yaml" in shown, project.stored()) == (True, ["app.yaml", "other.yaml"])

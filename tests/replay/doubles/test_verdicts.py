"""From a run with typed doubles, by way of `capture doubles`, to their rows in the audit."""

import re
import shlex
import shutil

import pytest

import openai_server
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import reading
from fieldtape.replay.doubles import kept
from fieldtape.replay.doubles.verdicts import Doubles

APP = """
    import json, subprocess
    def ask(*words, **options):
        return subprocess.check_output(["ask", *words], text=True, **options)
    def user():
        return json.loads(ask(json.loads(ask("id"))["id"]))
"""
HEAD = "import app, httpx, pytest\nfrom unittest import mock\n"
PLAIN = """echo "$*" >>"$RAN"; echo '{"id": "u7", "name": "Ann"}'"""
BANNER = PLAIN + "; printf '\\nsession_id: 12\\n'"
ANSWERS = {"honest": '{"id": "x"}', "lying": '{"id": 1}'}


def double(typed='{"id": "x"}', call='app.ask("who")', target="subprocess.check_output"):
    return f"with mock.patch({target!r}, return_value={typed!r}):\n        {call}"


@pytest.fixture
def observe(project, monkeypatch):
    project.write("app.py", APP)
    project.install("ask", PLAIN)
    monkeypatch.setenv("RAN", str(project.write("ran.log", "")))

    def run(**tests):
        source = "".join(f"\ndef test_{name}(tmp_path):\n    {code}\n" for name, code in tests.items())
        project.write("tests/test_it.py", HEAD + source)
        return project.pytest("--fieldtape-doubles")

    return run


def ran(project):
    return (project.root / "ran.log").read_text().splitlines()


def capture(project, *arguments, **options):
    return project.fieldtape("capture", "doubles", *arguments, **options).stdout


def statuses(report):
    return {row["name"]: row["status"] for row in report["fixtures"] if row["line"]}


def edit(project, old, new):
    file = project.root / "tests/test_it.py"
    assert old in file.read_text()
    project.write("tests/test_it.py", file.read_text().replace(old, new))


def test_without_observations_it_says_what_to_run(project):
    assert "pytest --fieldtape-doubles" in project.fieldtape("capture", "doubles", status=2).stderr


def test_only_allowed_calls_run_and_each_once(project, observe):
    gone = 'subprocess = app.subprocess; subprocess.check_output(["absent", "x"])'
    observe(a=double(), b=double(), c=double(call='app.ask("delete", "all")'), d=double(call=gone))
    listed = capture(project)
    assert (ran(project), project.stored()) == ([], [])
    assert re.search(
        r"not run +tests/test_it.py:13 +ask delete all +\(allow it with --allow 'ask delete \*'\)", listed
    )

    said = capture(project, "--allow", "absent *", *shlex.split(re.search(r"--allow 'ask who'", listed)[0]))
    assert ran(project) == ["who"]
    assert "4 doubles observed: 2 not run, 2 confirmed." in said
    assert re.search(r"absent x\n    .*absent", said)
    assert "1 double observed" in capture(project, "tests/test_it.py::test_a")


def test_a_verdict_holds_in_a_clean_checkout_and_follows_its_cassette(project, observe, audit):
    observe(a=double())
    capture(project, "--allow", "ask *")
    shutil.rmtree(project.root / ".fieldtape")
    [name] = (file.removesuffix(".yaml") for file in project.stored() if file.endswith(".yaml"))
    project.write("tests/test_other.py", 'import pytest\npytestmark = pytest.mark.fieldtape("other")')
    assert (statuses(report := audit()), report["findings"]) == ({"test_a": "confirmed"}, [])
    assert statuses(audit("--as-of", "2999-01-01")) == {"test_a": "stale"}

    edit(project, "def test_a", "# Moved.\n\ndef test_a")
    assert [(row["line"], row["status"]) for row in audit()["fixtures"] if row["line"]] == [(7, "confirmed")]
    edit(project, '"x"', '"y"')
    assert (statuses(report := audit()), report.of("orphan")) == ({"test_a": "typed"}, [])
    edit(project, '"y"', '"x"')

    project.install("ask", BANNER)
    assert "contradicted: the double at" in project.fieldtape("refresh", "--yes", status=1).stdout
    settings = load_settings()
    new = reading.read(project.cassette(f"{name}.pending"), settings)
    doubles = Doubles(settings, (), kept.load(settings).answers)
    [(_, before, after)] = doubles.against(name, new)
    assert (before.judgement.status, after.judgement.status) == ("confirmed", "contradicted")
    project.fieldtape("accept", name)
    assert statuses(audit()) == {"test_a": "contradicted"}
    project.edit(name, "Ann", "Bob")
    assert statuses(audit()) == {"test_a": "typed"}


def test_a_contradiction_beats_a_claim_and_its_marker_replays(project, observe, audit):
    project.install("ask", BANNER)
    project.capture("who", "ask", "who")
    claim = "# claim: the manual, 2020-01-01\n    "
    assert "contradicted" in observe(a=claim + double(call='app.ask("who"); app.ask("who")'))
    [finding] = audit().of("contradicted")
    assert "session_id" in finding["real"]
    assert "JSON" in finding["typed"]
    assert "session_id" in capture(project, status=1)

    marker = re.search(r"@pytest.*", finding["fix"])[0]
    project.write(
        "tests/test_it.py", f'{HEAD}{marker}\ndef test_a():\n    assert app.ask("who") == app.ask("who")'
    )
    project.uninstall()
    project.pytest()
    assert not audit().failed


def test_a_call_in_a_scratch_folder_never_runs_in_the_project(project, observe, audit):
    project.install("ask", f"touch changed; {PLAIN}")
    with_file = '(tmp_path / "in").write_text("x"); app.ask("in", cwd=tmp_path)'
    calls = {"a": "app.ask(str(tmp_path))", "b": 'app.ask(cwd="/made/up")', "c": with_file}
    observe(**{name: double(call=call) for name, call in calls.items()})
    assert "it needs the test's scratch file in" in capture(project, "--allow", "ask *")
    assert project.fieldtape("refresh", "--yes").stdout.count("refreshed") == 2
    assert (len(ran(project)), (project.root / "changed").exists()) == (4, False)
    assert statuses(audit()) == {"test_a": "confirmed", "test_b": "confirmed", "test_c": "typed"}


def test_git_finds_a_repository_in_its_scratch_folder(project):
    project.write("tests/test_tags.py", GIT_IN_SCRATCH)
    project.pytest("--fieldtape-doubles")
    assert "1 confirmed" in capture(project, "--allow", "git describe *")
    assert "refreshed" in project.fieldtape("refresh", "--yes").stdout


GIT_IN_SCRATCH = """
import subprocess
from unittest.mock import patch

def test_last_tag(tmp_path):
    with patch("subprocess.check_output", return_value=b"0.3.1"):
        subprocess.check_output(["git", "describe", "--tags", "--abbrev=0"], cwd=tmp_path)
"""


def test_an_empty_scratch_folder_is_named_as_the_reason(project, observe):
    project.install("ask", "ls")
    observe(a=double("a.txt", "app.ask(cwd=tmp_path)"))
    assert "empty scratch folder" in capture(project, "--allow", "ask")


def test_a_wrapper_is_judged_by_running_it_on_the_real_answers(project, observe, audit):
    observe(
        a=double({"name": "x"}, "app.user()", "app.user"), b=double({"mail": "x"}, "app.user()", "app.user")
    )
    assert "--allow 'ask u7'" in capture(project, "--allow", "ask id")
    assert ran(project) == ["id"]
    capture(project, "--allow", "ask *", status=1)
    shutil.rmtree(project.root / ".fieldtape")
    project.install("ask", PLAIN.replace("Ann", "Bob"))
    project.fieldtape("refresh", "--yes")
    assert statuses(audit()) == {"test_a": "confirmed", "test_b": "contradicted"}


def test_a_key_that_another_answer_of_the_program_has_is_no_invention(project, observe):
    project.install("ask", """[ "$1" = old ] && more=', "until": 3'; echo "{\\"id\\": 1$more}" """)
    observe(a=double('{"id": 1, "until": 2}'), b=double('{"id": 1, "since": 2}'))
    assert "2 contradicted" in capture(project, "--allow", "ask *", status=1)
    project.capture("old", "ask", "old")
    said = capture(project, status=1)
    assert "1 contradicted, 1 typed" in said
    assert 'the key "until" is optional' in said


def test_a_key_that_the_sdk_declares_optional_is_no_invention(project):
    with openai_server.Server() as server:
        project.write("tests/test_it.py", SDK_TESTS.replace("URL", server.url))
        project.pytest("--fieldtape-doubles")
        said = capture(project, "--allow", f"POST {server.url}/*", status=1)
    assert "1 contradicted, 1 typed" in said
    assert 'the key "service_tier" is optional' in said


SDK_TESTS = """
import httpx, openai

def ask(**more):
    answer = {"id": "a", "object": "chat.completion", "choices": [], **more}
    client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json=answer)))
    sdk = openai.OpenAI(api_key="k", base_url="URL", http_client=client)
    sdk.chat.completions.create(model="small", messages=[{"role": "user", "content": "hello"}])

def test_honest():
    ask(service_tier="default")

def test_lying():
    ask(confidence=0.9)
"""


def test_an_empty_answer_does_not_hold_back_the_others_of_its_double(project, observe):
    answers = """with mock.patch("subprocess.check_output", side_effect=['{"id": "x"}', ""]):"""
    observe(a=f'{answers}\n        app.ask("who"), app.ask("else")')
    assert "1 double observed: 1 confirmed." in capture(project, "--allow", "ask *")


def test_a_result_that_prints_as_the_output_may_be_given_as_text(project, observe):
    result = "class Result:\n    def __str__(self):\n        return self.out\n"
    project.write(
        "sh.py", f"import app\n{result}def run():\n    (r := Result()).out = app.ask()\n    return r"
    )
    observe(**{name: double(out, '__import__("sh").run()', "sh.run") for name, out in ANSWERS.items()})
    said = capture(project, "--allow", "ask", status=1)
    assert "1 contradicted, 1 confirmed" in said
    assert "make .id a string" in said


def test_a_fake_process_from_a_wrapper_is_judged_by_what_is_read_of_it(project, observe):
    project.write(
        "jobs.py", 'import subprocess\ndef start():\n    return subprocess.Popen(["ask"], stdout=-1)'
    )
    read = '__import__("jobs").start().communicate()'
    patch = (
        'with mock.patch("jobs.start", return_value=mock.Mock(communicate=lambda: ({!r}, b""))):\n        {}'
    )
    observe(**{name: patch.format(out.encode(), read) for name, out in ANSWERS.items()})
    assert "1 contradicted, 1 confirmed" in capture(project, "--allow", "ask", status=1)


def test_a_redirect_needs_allowing_and_a_made_up_key_is_not_sent(project, observe, server):
    get = "httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json={}))).get"
    observe(a=f'{get}("{server.url}/redirect?to=/numbers", headers={{"Authorization": "Bearer made-up-1"}})')
    said = capture(project, "--allow", f"GET {server.url}/redirect*")
    assert re.search(rf"not run .* GET {server.url}/\w+ .*allow it", said)
    assert "not run" not in capture(project, "--allow", f"GET {server.url}/*")
    assert not any("made-up" in file.read_text() for file in (project.root / "tests/cassettes").rglob("*.*"))


def test_a_damaged_line_is_reported_and_the_others_count(project, observe, audit):
    observe(a=double())
    capture(project, "--allow", "ask *")
    file = kept.path_of(load_settings())
    whole = file.read_text()
    file.write_text(f'<<<<<<< ours\n[1]\n{{"test": 1}}\n{whole}')
    assert (statuses(report := audit()), len(report.of("broken"))) == ({"test_a": "confirmed"}, 1)
    capture(project)
    assert file.read_text() == whole


def test_a_lie_does_not_spread_to_the_other_callers_of_a_helper(project, observe, audit):
    project.write(
        "conftest.py",
        """
        import pytest, subprocess
        @pytest.fixture
        def fake(monkeypatch):
            def install(out):
                monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: out)
            return install
        """,
    )
    tests = (f"def test_{name}(fake):\n    fake({out!r})\n    app.ask()\n" for name, out in ANSWERS.items())
    project.write("tests/test_it.py", HEAD + "".join(tests))
    project.pytest("--fieldtape-doubles")
    assert re.search(r"contradicted +tests/test_it.py:7 ", capture(project, "--allow", "ask", status=1))
    assert {"test_honest": "confirmed", "test_lying": "contradicted"}.items() <= statuses(audit()).items()


def test_a_fixture_is_cleared_once_no_test_gets_its_lie(project, observe, audit):
    source = """
        import app, pytest
        @pytest.fixture
        def fake(mocked):
            mocked.return_value = '{"id": 1}'
        @pytest.fixture
        def mocked():
            with __import__("unittest.mock").mock.patch("subprocess.check_output") as mocked:
                yield mocked
        def test_a(fake):
            app.ask()
        """
    project.write("tests/test_it.py", source)
    project.pytest("--fieldtape-doubles")
    capture(project, "--allow", "ask", status=1)
    shutil.rmtree(project.root / ".fieldtape")
    assert audit().of("contradicted")
    edit(project, "test_a(fake)", "test_a()")
    assert not audit().of("contradicted")


def test_a_plain_wrapper_takes_the_real_key_and_follows_a_new_shape(project, observe, audit, monkeypatch):
    project.write("tool.py", 'import app, json\ndef me(key):\n    return json.loads(app.ask("--token", key))')
    observe(a=double({"id": "x"}, '__import__("tool").me("made-up-0123")', "tool.me"))
    assert "Export its secret as TOKEN" in capture(project, "--allow", "ask *")
    monkeypatch.setenv("TOKEN", key := "real" + "K3y0123456789")
    assert "1 confirmed" in capture(project, "--allow", "ask *")
    assert ran(project) == [f"--token {key}"]

    project.install("ask", """echo '{"id": 7}'""")
    project.configure('max_age = "0s"')
    project.fieldtape("refresh", "--stale", "--yes", status=1)
    project.fieldtape("accept", project.stored()[0].partition(".")[0])
    assert statuses(audit()) == {"test_a": "contradicted"}
    assert not any(key in file.read_text() for file in (project.root / "tests/cassettes").rglob("*.*"))

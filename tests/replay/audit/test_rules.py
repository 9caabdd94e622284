"""Staleness, coverage and orphans."""

import datetime as dt
import json
import time

import httpx
import pytest

from fieldtape import capture, cassettes


def in_days(days):
    return (dt.datetime.now(dt.UTC) + dt.timedelta(days)).isoformat()


def test_max_age_by_project_pattern_and_cassette(project, audit):
    project.configure('max_age = "30d"\n[max_ages]\n"llm/*" = "7d"\n"tests/cassettes/llm/slow*" = "20d"')
    for name, flags in {"git": [], "llm/chat": [], "llm/slow": [], "llm/own": ["--max-age", "50d"]}.items():
        project.capture(name, "true", flags=flags)
    stale = [
        {name for name, status in audit("--as-of", in_days(days)).statuses.items() if status == "stale"}
        for days in (8, 21, 31)
    ]
    assert stale == [{"llm/chat"}, {"llm/chat", "llm/slow"}, {"llm/chat", "llm/slow", "git"}]


def test_the_interaction_that_is_old_is_named(project, audit):
    project.capture("two", "echo", "old")
    project.capture("two", "echo", "new", flags=["--add"])
    assert "interaction 0 (echo old) was captured" in audit("--as-of", in_days(91)).of("stale")[0]["message"]


def test_a_newer_major_version_makes_stale_and_a_minor_one_behind(project, audit):
    for name, version, flags in [
        ("far", "1.0.0", ["--via", "env"]),
        ("a", "1.9.0", []),
        ("b", "2.0.0", []),
        ("c", "2.10.0", []),
        ("d", "2.10.5", []),
    ]:
        project.install("hermes", f"echo hermes {version}")
        project.capture(name, "hermes", flags=["--version-args=-V", *flags])
    report = audit()
    assert [name for name, status in report.statuses.items() if status != "fresh"] == ["a"]
    assert "it holds hermes 1.9.0" in report.of("stale")[0]["message"]
    assert [item["path"] for item in report.of("behind")] == ["tests/cassettes/b.yaml"]
    assert audit("a").failed
    assert not audit("b").failed


def test_another_version_behind_a_models_name_makes_stale(project, audit, server):
    def record(name, asked, answered):
        # fieldtape: claim source="the shape of llama-server's answers" date=2026-12-25
        body = json.dumps({"model": answered, "choices": [{"message": {"content": "hi"}}]}).encode()
        server.routes["/chat"] = lambda handler: handler.reply(body)
        with capture.record(name):
            httpx.post(f"{server.url}/chat", json={"model": asked, "messages": [{"content": "hi"}]})

    record("old", "smol", "smol-9")
    record("pinned", "smol-9", "smol-9")
    time.sleep(1)
    record("new", "smol", "smol-10")
    assert audit().statuses == {"old": "stale", "pinned": "fresh", "new": "fresh"}
    assert cassettes.load("old")


def test_a_boundary_is_covered_by_program_host_or_call_site(project, audit, server):
    project.write(
        "app.py",
        f"""
        import subprocess, httpx, openai
        from urllib.request import urlopen as fetch
        def by_program(): subprocess.run(["/bin/echo", "other"])
        def by_host(): httpx.get("{server.url}/other")
        def by_site(argv):
            subprocess.run(
                argv,
            )
        def never(): subprocess.run(["deploy", "--now"]), fetch("https://pay.example/charge")
        def ask(client: openai.OpenAI): client.chat.completions.create(model="gpt-4.1")
        """,
    )
    project.capture("echo", "echo")
    project.fieldtape("capture", "http", "host", server.url)
    project.python("-c", "import app, fieldtape.capture as c\nwith c.record('site'): app.by_site(['true'])")
    report = audit()
    assert [(item["line"], item["covered"]) for item in report["boundaries"]] == [
        (3, True),
        (4, True),
        (6, True),
        (9, False),
        (9, False),
        (10, False),
    ]
    assert report.of("uncovered")[0]["fix"].endswith("fieldtape capture run never -- deploy --now")
    assert (report.failed, audit("--fail-on", "uncovered").failed) == (False, True)


def test_a_recording_of_a_nested_project_covers_its_line(project, audit):
    program = "import subprocess\ndef run(argv): subprocess.run(argv)\n"
    app = project.write("app.py", program)
    project.python("-c", "import app, fieldtape.capture as c\nwith c.record('site'): app.run(['true'])")
    project.write("inner/app.py", program)
    assert [item["path"] for item in audit().of("uncovered")] == ["inner/app.py"]
    app.unlink()
    assert not audit().of("uncovered")


def test_a_call_is_uncovered_only_if_no_recording_can_have_met_it(project, audit):
    project.write(
        "app.py",
        """
        import openai, requests, subprocess
        def fetch(url): requests.get(url)
        def embed(client: openai.OpenAI): client.embeddings.create()
        def run(argv): subprocess.run(argv)
        def pay(): requests.post("https://pay.example/charge")
        """,
    )
    project.write("scripts/release.py", "import subprocess\nsubprocess.run(['twine', 'upload'])")
    project.write("tools/publish.py", "import requests\nrequests.get('https://docs.example')")
    project.write(
        "tests/cassettes/foreign.yaml",
        """
        version: 1
        interactions:
        - request: {method: POST, uri: "https://api.openai.com/v1/embeddings", body: null, headers: {}}
          response: {status: {code: 200, message: OK}, headers: {}, body: {string: "{}"}}
        """,
    )
    report = audit()
    assert [item["covered"] for item in report["boundaries"]] == [True, True, False, False]
    assert [item["line"] for item in report.of("uncovered")] == [report["boundaries"][-1]["line"]]


TESTS = """
import subprocess, pytest
@pytest.mark.fieldtape
@pytest.mark.parametrize("word", {words})
def test_kept(word): subprocess.run(["true"])
@pytest.mark.fieldtape
class TestGroup:
    def {second}(self): subprocess.run(["true"])
@pytest.mark.fieldtape("named")
def test_named(): subprocess.run(["true"])
"""


@pytest.fixture
def outgrown(project):
    """A suite that has lost a parameter, a test and a file since it was recorded."""
    project.capture("named", "true")
    project.capture("forgotten", "true")
    project.capture("scripted", "true")
    project.write(".github/check.yml", "run: fieldtape show scripted")
    for file in ("test_app", "test_gone"):
        project.write(f"tests/{file}.py", TESTS.format(words=["a", "b"], second="test_old"))
    project.pytest("--fieldtape=missing")
    (project.root / "tests/test_gone.py").unlink()
    project.write("tests/test_app.py", TESTS.format(words=["a"], second="helper"))


def test_orphans_are_reported_only_where_that_is_sure(project, audit, outgrown):
    def orphans(*places):
        return {item["path"].removeprefix("tests/cassettes/") for item in audit(*places).of("orphan")}

    gone = {f"tests/test_gone/{name}.yaml" for name in ("test_kept[a]", "test_kept[b]", "TestGroup.test_old")}
    assert orphans() == {*gone, "tests/test_app/TestGroup.test_old.yaml", "forgotten.yaml"}
    assert orphans("tests/cassettes") == set()
    project.write(
        "tests/test_dynamic.py", "from fieldtape import replay\ndef test_it(name): replay.use(name)"
    )
    project.write("tests/test_app.py", "def broken(:")
    assert orphans() == gone


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_pruning_after_a_full_green_run(project, outgrown, workers):
    assert "pruned   tests/cassettes/forgotten.yaml" in project.pytest("--fieldtape-prune", workers)
    assert project.stored() == ["named.yaml", "scripted.yaml", "tests/test_app/test_kept[a].yaml"]


def test_a_cassette_that_is_used_in_any_other_way_is_not_pruned(project):
    for name in ("named", "by-keyword", "by-path", "excluded"):
        project.capture(name, "true")
    project.configure('exclude = ["legacy"]')
    project.write("legacy/old.py", 'import pytest\nmark = pytest.mark.fieldtape("excluded")')
    project.write(
        "tests/test_app.py",
        """
        import os, subprocess, pytest
        from fieldtape import cassettes
        @pytest.mark.fieldtape("named")
        def test_it():
            subprocess.run(["true"])
            assert cassettes.load(name="by-keyword") and os.path.exists("tests/cassettes/by-path.yaml")
        if os.environ.get("SLOW"):
            def test_slow(tape): subprocess.run(["true"])
        """,
    )
    project.pytest("--fieldtape=missing", env={"SLOW": "1"})
    assert "pruned   nothing" in project.pytest("--fieldtape-prune")
    assert len(project.stored()) == 5


def test_nothing_is_pruned_after_any_other_run(project, outgrown):
    before = project.stored()
    project.write("tests/test_red.py", "def test_red(): assert False")
    for options, status in [
        ([], 1),
        (["-k", "kept"], 0),
        (["tests/test_app.py"], 0),
        (["--ignore=tests/test_red.py"], 0),
    ]:
        assert "Nothing was pruned" in project.pytest("--fieldtape-prune", *options, status=status)
    assert project.stored() == before

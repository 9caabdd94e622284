"""Beside the real pytest-recording, pytest-vcr, cassetter, subprocess-vcr, pytest-subprocess and Chromium.

Those plugins cannot all load at once, so they lie in a folder apart, and a run names the ones it wants.
"""

import shutil
import sys

import httpx
import pytest
from playwright.sync_api import sync_playwright

import vcr_project
import web
from fieldtape import cassettes, replay


@pytest.fixture
def with_plugins(project, parts):
    def run(plugins, *options, env=(), **more):
        variables = {"PYTHONPATH": str(parts / "peers"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **dict(env)}
        return project.pytest(*(f"-p{plugin}" for plugin in plugins.split()), *options, env=variables, **more)

    return run


def test_a_suite_that_pytest_recording_recorded_gives_the_same_results_on_both(project, server, with_plugins):
    run = vcr_project.lay_out(project, server)
    assert vcr_project.PASSED in with_plugins("recording", "--record-mode=once", env=run(1))
    server.stop()
    recorded = {
        path: path.read_bytes() for path in project.root.glob("tests/*/**/*.*") if path.suffix != ".pyc"
    }
    for plugins, options in [
        ("recording fieldtape", []),
        ("fieldtape", ["--fieldtape-vcr"]),
        ("recording fieldtape", ["--fieldtape-vcr"]),
    ]:
        assert vcr_project.PASSED in with_plugins(
            plugins, "--block-network", "--allowed-hosts=127.0.0.1", *options, env=run(2)
        )
    assert all(path.read_bytes() == content for path, content in recorded.items())


def test_a_suite_that_pytest_vcr_recorded_passes_with_either_plugin_or_both(project, server, with_plugins):
    environment = vcr_project.lay_out_for_pytest_vcr(project, server)
    assert "6 passed" in with_plugins("vcr", env=environment)
    server.stop()
    for plugins in ("fieldtape", "vcr fieldtape", "fieldtape recording", "vcr recording fieldtape"):
        assert "6 passed" in with_plugins(plugins, "--fieldtape-vcr", "--vcr-record=none", env=environment)
    assert project.stored() == vcr_project.PYTEST_VCR_CASSETTES


@pytest.mark.parametrize("recorder", ["recording", "cassetter"])
def test_without_the_flag_other_plugins_work_beside_ours(project, server, with_plugins, recorder):
    project.capture("hello", "echo", "hi")
    project.write(
        "tests/test_a.py",
        f"""
        import subprocess, pytest, requests, responses
        @pytest.mark.vcr
        def test_theirs(): assert requests.get("{server.url}/numbers").ok
        @pytest.mark.fieldtape("hello")
        @responses.activate
        def test_both():
            responses.get("{server.url}/typed", body="typed")
            assert requests.get("{server.url}/typed").text == "typed"
            assert subprocess.check_output(["echo", "hi"]) == b"hi\\n"
        def test_fake_process(fp):
            fp.register(["echo"], stdout="typed")
            assert subprocess.check_output(["echo"]) == b"typed"
        """,
    )
    assert "3 passed" in with_plugins(f"fieldtape {recorder} pytest-subprocess", "--record-mode=once")
    [theirs] = project.root.glob("tests/cassettes/**/test_theirs.yaml")
    assert cassettes.load(theirs).format == recorder.replace("recording", "vcrpy")


@pytest.mark.parametrize("file", ["http.yaml", "http.toml"])
def test_cassetter_and_subprocess_vcr_cassettes_replay(project, parts, server, file):
    script = f"""if True:
        import cassetter, httpx, pathlib, subprocess, subprocess_vcr.filters, sys
        with cassetter.use_cassette("{file}", record_mode="all"):
            httpx.post("{server.url}/echo", content=b"\\xff\\0"),
            httpx.post("{server.url}/echo?api_key=one", json={{"a": "no", "password": "two"}})
        filters = [subprocess_vcr.filters.PythonExecutableFilter(), subprocess_vcr.filters.PathFilter()]
        with subprocess_vcr.SubprocessVCR(pathlib.Path("run.yaml"), mode="record", filters=filters):
            subprocess.run(["tool", "echo out; exit 3"], capture_output=True)
            subprocess.run([sys.executable, "-c", "import os; print(os.getcwd())"], capture_output=True)
    """
    project.python("-c", script, env={"PYTHONPATH": str(parts / "peers")})
    with replay.use(file):
        assert httpx.post(f"{server.url}/echo", content=b"\xff\0").content == b"\xff\0"
        assert (
            httpx.post(f"{server.url}/echo?api_key=1", json={"a": "no", "password": "2"}).json()["a"] == "no"
        )
    ran, python = cassettes.load("run.yaml").interactions
    assert (ran.stdout, ran.exit_code) == (b"out\n", 3)
    assert (python.argv[0], python.stdout) == (sys.executable, f"{project.root}\n".encode())


@pytest.mark.parametrize(
    ("har", "content"), [("page.har", "embed"), ("page.har", "attach"), ("page.zip", "attach")]
)
def test_a_har_from_chromium_replays(project, server, har, content):
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context(
            record_har_path=har, record_har_content=content
        )
        page = context.new_page()
        page.goto(f"{server.url}/start")
        page.evaluate("fetch('/packed?as=gzip').then(response => response.text())")
        page.evaluate("fetch('/echo', {method: 'POST', body: 'sent'}).then(response => response.text())")
        context.close()
    server.stop()
    with replay.use(har, unused="ignore"):
        assert httpx.get(f"{server.url}/packed?as=gzip").content == web.NUMBERS
        assert httpx.post(f"{server.url}/echo", content="sent").text == "sent"

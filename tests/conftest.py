import faulthandler
import gc
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pytest
import trustme
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import web
from fieldtape.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Children would inherit this from `nohup`, and tests hang up on them.
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_addoption(parser):
    parser.addoption(
        "--cold",
        action="store_true",
        help="Run only the tests that fork Python children, and start those afresh. See tests/warm.py.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The SDKs bring millions of objects, which every later collection of garbage would walk again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """End a worker whose test hangs, and say where it stood."""
    faulthandler.dump_traceback_later(
        900 if item.get_closest_marker("live") else 180, exit=True, file=item.config.real_stderr
    )
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


# What the oldest libraries cannot do, by package, version and part of a test's id.
TOO_OLD = [
    ("tornado", "6.2", "passthrough_host_is_a_miss[tornado]", "waits for ever on a failure after a redirect"),
    ("tornado", "6.2", "[/reset-reset-tornado]", "reports a reset as a private error"),
    ("httpcore", "0.18", "test_an_untrusted_certificate[httpx-async]", "lets out ssl's own error"),
    ("vcrpy", "6.0", "test_vcrpys_pickled_bodies", "stores a chunked body with its framing"),
    ("httpx", "0.25", "where_its_decoder_is_missing[zstd]", "does not decode zstd"),
    ("websockets", "17.1", "sees_the_same[wss-sync]", "now and then reports a clean TLS close as 1006"),
    ("pytest", "8.", "test_expected_failures_and_skips_end_the_same", "has no subtests"),
    *(
        ("websockets", "15.0", test, "has a sync client that a tape refuses")
        for test in ("test_released.py::test_a_websocket", "ws_sync", "test_every_place_of_a_call_takes")
    ),
]


def forked_key(item):
    """The key in pytest's cache that says whether this test forked a Python child when it last ran."""
    return f"forked/{hashlib.sha256(item.nodeid.encode()).hexdigest()}"


def may_fork(item):
    """Whether `--cold` can change what this test does. A test that has never run is assumed to fork."""
    if "project" not in item.fixturenames or is_marked_cold(item):
        return False
    return item.config.cache.get(forked_key(item), True)


def pytest_collection_modifyitems(config, items):
    if config.getoption("cold"):
        config.hook.pytest_deselected(items=[item for item in items if not may_fork(item)])
        items[:] = filter(may_fork, items)
    for package, old, test, what in TOO_OLD:
        for item in items if version(package).startswith(old) else ():
            if test in item.nodeid:
                item.add_marker(pytest.mark.skip(f"{package} {old} {what}"))


def pytest_configure(config):
    config.real_stderr = os.dup(2)  # it is not captured at this point
    # With one of these set, a pytest that a test starts prints every failure a second time.
    for name in ("CI", "BUILD_NUMBER"):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def no_idle_workers():
    """End the threads that anyio keeps for ten seconds. One that a tape started holds the hooks in place."""
    yield
    for thread in threading.enumerate():
        if thread.name == "AnyIO worker thread" and hasattr(thread, "pool"):
            thread.queue.put(None)
            thread.join()


@pytest.fixture(scope="session")
def warm_python():
    """The words that stand for `python`, and fork one that is ready."""
    script = str(Path(__file__).with_name("warm.py"))
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as short,  # a socket's path is limited
        subprocess.Popen([sys.executable, script, f"{short}/s"], stdin=-1, stdout=-1) as server,
    ):
        assert server.stdout.readline()
        yield [sys.executable, "-IS", script, f"{short}/s"]


@dataclass
class Project:
    """A throwaway project, which is also the current folder. Its `bin` is on PATH."""

    root: Path
    #: The words that start Python. It is a fork, except under `--cold` or the marker `cold`.
    interpreter: list

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # Python would take a file of the same size, written within the same second, for unchanged.
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def install(self, name, script):
        """A real program, written in sh."""
        path = self.write(f"bin/{name}", f"#!/bin/sh\n{textwrap.dedent(script)}\n")
        path.chmod(0o755)
        return path

    def uninstall(self):
        for program in (self.root / "bin").iterdir():
            program.unlink()

    def configure(self, text):
        self.write("fieldtape.toml", text)

    def cassette(self, name):
        return self.root / "tests" / "cassettes" / f"{name}.yaml"

    def stored(self):
        """The names of all files in the cassette folder."""
        folder = self.root / "tests" / "cassettes"
        return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())

    def edit(self, name, old, new):
        text = self.cassette(name).read_text()
        assert old in text
        self.cassette(name).write_text(text.replace(old, new))

    def python(self, *arguments, status=0, env=None, text=True, **options):
        arguments = [*map(str, arguments)]
        # A fork takes over only the streams, the folder and the variables that Python does not read itself.
        needs_a_start = (
            options.keys() - {"input", "cwd"}
            or re.match("-[^cm]", arguments[0])
            or any(re.match("PYTHON|LC_|LANG", name) for name in env or ())
        )
        done = subprocess.run(
            [*([sys.executable] if needs_a_start else self.interpreter), *arguments],
            capture_output=True,
            text=text,
            env={**os.environ, **(env or {})},
            timeout=120,
            **({"stdin": subprocess.DEVNULL} if "input" not in options else {}),
            **options,
        )
        assert done.returncode == status, f"{done.stdout}\n{done.stderr}"
        return done

    def fieldtape(self, *arguments, **options):
        done = self.python("-m", "fieldtape.cli", *arguments, **options)
        assert "Traceback" not in str(done.stderr)
        return done

    def capture(self, name, *argv, flags=(), **options):
        return self.fieldtape("capture", "run", name, *flags, "--", *argv, **options)

    def pytest(self, *arguments, **options):
        if "PYTEST_PLUGINS" in os.environ:
            arguments = (
                *["-pxdist.plugin"] * any(str(each).startswith("-n") for each in arguments),
                *arguments,
            )
        return self.python("-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, **options).stdout


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    """A certificate authority. Its certificate is in the file `authority.file`."""
    authority = trustme.CA()
    authority.file = str(tmp_path_factory.mktemp("tls") / "ca.pem")
    authority.cert_pem.write_to_path(authority.file)
    return authority


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    """The file of an authority that has signed nothing. Each new client would load 150 real ones."""
    trustme.CA().cert_pem.write_to_path(file := str(tmp_path_factory.mktemp("tls") / "stranger.pem"))
    return file


@pytest.fixture
def server():
    with web.Server() as server:
        yield server


@pytest.fixture
def tls_server(authority):
    with web.Server(authority.issue_cert("localhost", "127.0.0.1")) as server:
        yield server


def is_marked_cold(item):
    return any(marker.name in ("cold", "live") for marker in item.iter_markers())


@pytest.fixture
def interpreter(request):
    """The words that start Python in this test. Notes whether it forked, for `--cold` to select by."""
    if request.config.getoption("cold") or is_marked_cold(request.node):
        yield [sys.executable]
        return
    words = request.getfixturevalue("warm_python")
    used = Path(f"{words[-1]}.used")
    used.unlink(missing_ok=True)
    yield words
    if request.config.pluginmanager.has_plugin("cacheprovider"):
        request.config.cache.set(forked_key(request.node), used.exists())


@pytest.fixture
def project(tmp_path, monkeypatch, request, interpreter, stranger):
    project = Project(tmp_path / "project", interpreter)
    if not is_marked_cold(request.node):
        monkeypatch.setenv("SSL_CERT_FILE", stranger)
        # The test libraries' plugins take longer to load than pytest does.
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        monkeypatch.setenv("PYTEST_PLUGINS", "fieldtape.replay.plugin,anyio.pytest_plugin")
    project.configure("")
    # `tool SCRIPT` can be any program, and uninstalling it proves that a replay ran nothing.
    project.install("tool", 'eval "$1"')
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", f"{project.root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "200")
    for name in list(os.environ):
        if name.startswith(
            ("FIELDTAPE_DIR", "PYTEST_XDIST", "PYTEST_ADDOPTS", "OPENAI_", "ANTHROPIC_")
        ) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return project


@pytest.fixture
def audit(project):
    """The JSON report of the project. `report.of(rule)` gives one rule's findings."""

    class Report(dict):
        def of(self, rule):
            return [finding for finding in self["findings"] if finding["rule"] == rule]

        @property
        def statuses(self):
            return {fixture["name"]: fixture["status"] for fixture in self["fixtures"]}

    def run(*arguments):
        done = CliRunner().invoke(
            main, ["audit", "--format", "json", *map(str, arguments)], catch_exceptions=False
        )
        assert done.exit_code in (0, 1), done.output
        report = Report(json.loads(done.stdout[done.stdout.index("{") :]))  # click 8.1 mixes progress in
        report.failed = bool(done.exit_code)
        return report

    return run

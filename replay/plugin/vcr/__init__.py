"""Provide pytest-recording's options, markers and fixtures under `--fieldtape-vcr`.

vcrpy intercepts and matches, so that a passing suite still passes. fieldtape reads and writes the files.
"""

import os
import re
import sys
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any, cast

import pytest

from ....cassettes.errors import FieldtapeError
from .block_network import blocked

_MODES = ("once", "new_episodes", "none", "all", "rewrite")
_OPTIONS: dict[str, dict[str, Any]] = {
    "--record-mode": {"choices": _MODES, "help": "When vcr tests go live. The default is none."},
    "--block-network": {"action": "store_true", "help": "Refuse connections, except to record."},
    "--allowed-hosts": {"help": "Patterns, separated by commas, of hosts that are not blocked."},
    "--allow-private-ips": {"action": "store_true", "help": "Do not block private addresses."},
    "--disable-recording": {"action": "store_true", "help": "Run vcr tests without their cassettes."},
}
_MARKERS = {
    "vcr": "serve this test from its vcrpy cassette, and from any others that are named",
    "default_cassette": "the name of this test's vcrpy cassette",
    "block_network": "refuse this test's connections",
    "allowed_hosts": "patterns of hosts that are not blocked",
}
_fail = partial(pytest.fail, pytrace=False)
_FAILED = pytest.StashKey[bool]()
_NOTICES = pytest.StashKey[list[tuple[str, str]]]()


class _Hooks:
    @staticmethod
    @pytest.hookspec
    def pytest_recording_configure(config: pytest.Config, vcr: Any) -> None:
        """Register custom matchers and serializers with each test's `vcr.VCR`."""


def replace_pytest_recording(manager: pytest.PytestPluginManager, parser: pytest.Parser) -> None:
    """Replace pytest-recording. Call this before conftest files load and options are parsed."""
    for plugin in ("vcr", "cassetter"):
        if manager.has_plugin(plugin):
            raise pytest.UsageError(f"The plugin {plugin} also serves the vcr marker. Add -p no:{plugin}.")
    if manager.has_plugin("recording"):
        manager.unregister(name="recording")  # its options and its hook stay declared
    else:
        manager.add_hookspecs(_Hooks)
        for name, settings in _OPTIONS.items():
            parser.getgroup("fieldtape").addoption(name, **settings)
    manager.register(sys.modules[__name__], __name__)


def pytest_configure(config: pytest.Config) -> None:
    """Register the markers."""
    for name, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Remember whether the test failed, and attach its notices to the report for the summary."""
    report = yield
    item.stash[_FAILED] = report.failed or (report.when != "setup" and item.stash.get(_FAILED, False))
    if report.when == "teardown" and item.stash.get(_NOTICES, None):
        vars(report)["fieldtape_vcr"] = item.stash[_NOTICES]
    return report


@pytest.fixture(scope="session")
def record_mode(pytestconfig: pytest.Config) -> str:
    """The value of `--record-mode`."""
    return pytestconfig.getoption("record_mode") or "none"


@pytest.fixture(scope="session")
def disable_recording(pytestconfig: pytest.Config) -> bool:
    """The value of `--disable-recording`."""
    return bool(pytestconfig.getoption("disable_recording"))


@pytest.fixture
def vcr_config() -> dict[str, Any]:
    """vcrpy's options, for a suite to override."""
    return {}


@pytest.fixture
def vcr_markers(request: Any) -> list[pytest.Mark]:
    """The test's `vcr` markers, the closest first."""
    return list(request.node.iter_markers("vcr"))


@pytest.fixture(scope="module")
def vcr_cassette_dir(request: Any) -> str:
    """The folder of a test file's cassettes."""
    return str(request.path.parent / "cassettes" / request.path.stem)


@pytest.fixture
def default_cassette_name(request: Any) -> str:
    """The name of a test's cassette, without its suffix."""
    marker = request.node.get_closest_marker("default_cassette")
    if marker and not marker.args:
        _fail('The default_cassette marker needs a name, as in default_cassette("login").')
    if marker:
        return marker.args[0]
    name = f"{request.cls.__name__}.{request.node.name}" if request.cls else request.node.name
    return re.sub(r"""[<>?%*:|\\"'/]""", "-", name)


@pytest.fixture
def allowed_hosts(request: Any) -> list[str] | None:
    """Patterns of the hosts that `block_network` lets through."""
    hosts = cast(list[str] | str | None, _blocking_option(request, "allowed_hosts"))
    return hosts.split(",") if isinstance(hosts, str) else hosts


@pytest.fixture
def allow_private_ips(request: Any) -> bool:
    """Whether `block_network` lets private addresses through."""
    return bool(_blocking_option(request, "allow_private_ips"))


@pytest.fixture(autouse=True)
def block_network(request: Any, record_mode: str, vcr_markers: list[pytest.Mark]) -> Iterator[None]:
    """Refuse the connections of a test that asks for that and is not recording."""
    marker = request.node.get_closest_marker("block_network")
    if marker and (marker.args or marker.kwargs.keys() - {"allowed_hosts", "allow_private_ips"}):
        _fail("The block_network marker takes only allowed_hosts= and allow_private_ips=.")
    if vcr_markers and request.config.getoption("record_mode") is None:
        record_mode = _options(request, vcr_markers).get("record_mode", "none")
    if not (marker or request.config.getoption("block_network")) or (vcr_markers and record_mode != "none"):
        yield
        return
    hosts = request.getfixturevalue("allowed_hosts") or ()
    with blocked(hosts, request.getfixturevalue("allow_private_ips")):
        yield


@pytest.fixture(autouse=True)
def vcr(
    request: Any,
    vcr_markers: list[pytest.Mark],
    vcr_cassette_dir: str,
    record_mode: str,
    disable_recording: bool,
) -> Iterator[Any]:
    """A marked test's `vcr.cassette.Cassette`, or None for any other test."""
    __tracebackhide__ = True
    if disable_recording or not vcr_markers:
        yield None
        return
    from .session import VcrSession

    item: pytest.Item = request.node
    name = request.getfixturevalue("default_cassette_name")
    options = {"record_mode": record_mode, **_options(request, vcr_markers)}
    extras = [extra for marker in vcr_markers for extra in marker.args]
    refusal = None
    try:
        session = VcrSession(item, os.fspath(vcr_cassette_dir), name, extras, options)
        item.stash[_NOTICES] = session.notices
        with session.cassette(lambda: item.stash.get(_FAILED, False)) as cassette:
            yield cassette
    except FieldtapeError as error:
        refusal = str(error)
    if refusal:  # outside the handler, which would print it twice
        _fail(refusal)


def _options(request: Any, markers: list[pytest.Mark]) -> dict[str, Any]:
    layers = (request.getfixturevalue("vcr_config"), *(marker.kwargs for marker in reversed(markers)))
    return {key: value for options in layers for key, value in options.items()}


def _blocking_option(request: Any, name: str) -> Any:
    marker = request.node.get_closest_marker("block_network")
    on_the_test = marker.kwargs.get(name) if marker else None
    return on_the_test or request.config.getoption(name) or request.getfixturevalue("vcr_config").get(name)

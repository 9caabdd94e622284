"""The fixtures that every suite gets under `--fieldtape-vcr`, whichever plugin it was written for."""

from collections.abc import Iterator
from typing import Any, cast

import pytest

from .block_network import blocked


@pytest.fixture(scope="session")
def record_mode(pytestconfig: pytest.Config) -> str:
    """The value of `--record-mode`."""
    return mode_flag(pytestconfig) or "none"


@pytest.fixture(scope="session")
def vcr_config() -> dict[str, Any]:
    """vcrpy's options, for a suite to override."""
    return {}


@pytest.fixture
def vcr_markers(request: Any) -> list[pytest.Mark]:
    """The test's `vcr` markers, the closest first."""
    return list(request.node.iter_markers("vcr"))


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
        pytest.fail("The block_network marker takes only allowed_hosts= and allow_private_ips=.", False)
    if vcr_markers and mode_flag(request.config) is None:
        record_mode = options_of(request, vcr_markers).get("record_mode", "none")
    if not (marker or request.config.getoption("block_network")) or (vcr_markers and record_mode != "none"):
        yield
        return
    hosts = request.getfixturevalue("allowed_hosts") or ()
    with blocked(hosts, request.getfixturevalue("allow_private_ips")):
        yield


def mode_flag(config: pytest.Config) -> str | None:
    """Return the record mode that the command line gives, in either plugin's spelling."""
    names = ("record_mode", "vcr_record", "deprecated_vcr_record")
    return next(filter(None, (config.getoption(name) for name in names)), None)


def is_disabled(config: pytest.Config) -> bool:
    """Whether marked tests are to run live, and store nothing."""
    return bool(config.getoption("disable_recording") or config.getoption("disable_vcr"))


def options_of(request: Any, markers: list[pytest.Mark]) -> dict[str, Any]:
    """Return a test's vcrpy options: those of `vcr_config`, and over them those of its markers."""
    layers = (request.getfixturevalue("vcr_config"), *(marker.kwargs for marker in reversed(markers)))
    return {key: value for options in layers for key, value in options.items()}


def _blocking_option(request: Any, name: str) -> Any:
    marker = request.node.get_closest_marker("block_network")
    on_the_test = marker.kwargs.get(name) if marker else None
    return on_the_test or request.config.getoption(name) or request.getfixturevalue("vcr_config").get(name)

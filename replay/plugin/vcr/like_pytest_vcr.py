"""The fixtures of pytest-vcr, in which `vcr` is a module's `vcr.VCR` and `vcr_cassette` the cassette."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import pytest

from ..fixtures.names import definitions
from .fixtures import is_disabled, mode_flag


@pytest.fixture(scope="module")
def vcr_cassette_dir(request: Any) -> str:
    """The folder of a test file's cassettes."""
    return str(request.path.parent / "cassettes")


@pytest.fixture
def vcr_cassette_name(request: Any) -> str:
    """The name of a test's cassette."""
    return f"{request.cls.__name__}.{request.node.name}" if request.cls else request.node.name


@pytest.fixture(scope="module")
def vcr(request: Any) -> Any:
    """The module's `vcr.VCR`."""
    factory = import_module("vcr").VCR
    options: dict[str, Any] = {"path_transformer": factory.ensure_suffix(".yaml")}
    narrower: list[str] = []
    for name in ("vcr_cassette_dir", "vcr_config"):
        if _is_narrower_than_a_module(request, name):
            narrower.append(name)
        else:
            options |= _from_fixture(request, name)
    recorder = factory(**options | _from_marker_and_flags(request))
    recorder.fieldtape_narrower = narrower  # Overrides for a class or a test, which each test applies.
    return recorder


@pytest.fixture
def vcr_cassette(request: Any, vcr: Any, vcr_cassette_name: str) -> Iterator[Any]:
    """The test's `vcr.cassette.Cassette`."""
    __tracebackhide__ = True
    options: dict[str, Any] = {}
    for name in getattr(vcr, "fieldtape_narrower", ()):
        options |= _from_fixture(request, name)
    with vcr.use_cassette(vcr_cassette_name, **options | _from_marker_and_flags(request)) as cassette:
        yield cassette


@pytest.fixture(autouse=True)
def _vcr_marker(request: Any) -> None:  # pyright: ignore[reportUnusedFunction]
    __tracebackhide__ = True
    if request.node.get_closest_marker("vcr"):
        request.getfixturevalue("vcr_cassette")


def _is_narrower_than_a_module(request: Any, name: str) -> bool:
    """Whether the test's fixture of this name is. After asking for it in vain, pytest 8 would skip it."""
    return definitions(name, request._pyfuncitem)[-1].scope in ("function", "class")


def _from_fixture(request: Any, name: str) -> dict[str, Any]:
    value = request.getfixturevalue(name)
    return value if name == "vcr_config" else {"cassette_library_dir": value}


def _from_marker_and_flags(request: Any) -> dict[str, Any]:
    marker = request.node.get_closest_marker("vcr")
    options: dict[str, Any] = dict(marker.kwargs) if marker else {}
    if is_disabled(request.config):
        return options | {"record_mode": "new_episodes", "before_record_response": _drop}
    if (mode := mode_flag(request.config)) and mode != "rewrite":  # That one holds for every cassette.
        options["record_mode"] = mode
    return options


def _drop(_response: object) -> None:
    """Keep vcrpy from loading or storing a response."""

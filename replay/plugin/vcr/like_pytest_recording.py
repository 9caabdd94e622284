"""The fixtures of pytest-recording, in which `vcr` is the test's cassette."""

import hashlib
import inspect
import os
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from ....cassettes._base.text import suggestion
from .fixtures import is_disabled, options_of
from .session import Extras

# Options that `use_cassette` or pytest-recording take, besides those of `vcr.VCR`.
_USE_CASSETTE_OPTIONS = ("allow_playback_repeats", "additional_matchers", "persister")
_BLOCKING_OPTIONS = ("allowed_hosts", "allow_private_ips")
_MAX_FILE_NAME = 255


@pytest.fixture(scope="session")
def disable_recording(pytestconfig: pytest.Config) -> bool:
    """The value of `--disable-recording`."""
    return is_disabled(pytestconfig)


@pytest.fixture(scope="module")
def vcr_cassette_dir(request: Any) -> str:
    """The folder of a test file's cassettes."""
    return str(request.path.parent / "cassettes" / request.path.stem)


@pytest.fixture
def default_cassette_name(request: Any) -> str:
    """The name of a test's cassette, without its suffix."""
    marker = request.node.get_closest_marker("default_cassette")
    if marker and not marker.args:
        pytest.fail('The default_cassette marker needs a name, as in default_cassette("login").', False)
    if marker:
        return marker.args[0]
    name = f"{request.cls.__name__}.{request.node.name}" if request.cls else request.node.name
    return re.sub(r"""[<>?%*:|\\"'/]""", "-", name)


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
    factory = import_module("vcr").VCR
    options = {"record_mode": record_mode, **options_of(request, vcr_markers)}
    known = [*inspect.signature(factory).parameters, *_USE_CASSETTE_OPTIONS, *_BLOCKING_OPTIONS]
    if unknown := options.keys() - set(known):
        hint = suggestion(min(unknown), known) or " Remove it from the marker or from vcr_config."
        pytest.fail(f"The vcr option {min(unknown)!r} is not supported.{hint}", False)
    rewrite = options["record_mode"] == "rewrite"
    if rewrite:
        options["record_mode"] = "new_episodes"
    folder = os.fspath(vcr_cassette_dir)
    suffix = factory.ensure_suffix(f".{options.get('serializer', 'yaml')}")
    recorder = factory(
        path_transformer=suffix, cassette_library_dir=folder, record_mode=options["record_mode"]
    )
    extras = [Path(folder, extra) for marker in vcr_markers for extra in marker.args]
    recorder.register_persister(Extras(extras, rewrite))
    request.config.hook.pytest_recording_configure(config=request.config, vcr=recorder)
    name = request.getfixturevalue("default_cassette_name")
    name = _shorten_file_name(name, options.get("serializer", ".yaml"))
    with recorder.use_cassette(name, **options) as cassette:
        yield cassette


def _shorten_file_name(name: str, suffix: str) -> str:
    """Shorten a name that is too long for a file by ending it in a checksum, as pytest-recording does."""
    if len(name) + len(suffix) <= _MAX_FILE_NAME:
        return name
    checksum = hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()
    return f"{name[: _MAX_FILE_NAME - len(suffix) - len(checksum) - 3]}...{checksum}"

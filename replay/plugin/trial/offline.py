"""Keep any pytest run of a trial offline and in replay mode, whatever its options say."""

import sys
from collections.abc import Generator
from typing import Any

import pytest

from ..marker_options import is_marked_live

_THIS_MACHINE = ("", "localhost", "::1", "::", "0.0.0.0")
_OPTIONS = {
    "fieldtape": "replay",
    "fieldtape_prune": False,
    "fieldtape_report": None,
    "fieldtape_doubles": False,
}


def begin(config: pytest.Config) -> None:
    """Override the options that are read early, and shut off other machines."""
    vars(config.known_args_namespace).update(_OPTIONS)
    config.pluginmanager.register(sys.modules[__name__])
    sys.addaudithook(_refuse_other_machines)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    """Override the options."""
    vars(config.option).update(_OPTIONS)
    if hasattr(config.option, "record_mode"):  # pytest-recording's
        config.option.record_mode = "none"
    return (yield)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Drop the tests that call the real thing."""
    items[:] = [item for item in items if not is_marked_live(item)]


def _refuse_other_machines(event: str, arguments: tuple[Any, ...]) -> None:
    """Guard what a test does outside its tapes. On a tape, fieldtape's own guard comes first."""
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = str(arguments[1][0])  # pyright: ignore[reportUnknownArgumentType]
        if not host.startswith(("127.", "::ffff:127.")) and host not in _THIS_MACHINE:
            raise ConnectionRefusedError(f"{host} is refused: these tests run offline")

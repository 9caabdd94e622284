"""Keep any pytest run of a trial offline and in replay mode, and show it the new recordings as files too."""

import builtins
import io
import os
import sys
from collections.abc import Generator
from functools import wraps
from pathlib import Path
from typing import Any

import pytest

from ....capture.tape import bypass, stack
from ....capture.tape.context import call_sites
from ....cassettes._base.runtime import audit_events
from ....cassettes.store import substitutes
from ...drift.trial import untaped
from ..marker_options import is_marked_live

_OPTIONS = {
    "fieldtape": "replay",
    "fieldtape_prune": False,
    "fieldtape_report": None,
    "fieldtape_doubles": False,
}
#: What has been refused. The code under test may catch the error.
refusals: list[str] = []


def begin(config: pytest.Config) -> None:
    """Override the options that are read early, and guard what a test does outside its tapes."""
    vars(config.known_args_namespace).update(_OPTIONS)
    config.pluginmanager.register(sys.modules[__name__])
    untaped.rules()
    audit_events.listen(("socket.connect", "socket.sendto"), _check_server)
    audit_events.listen(("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec"), _check_command)
    builtins.open = io.open = _open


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


class _Open:
    """`open`, for a test that reads a cassette's YAML itself. As a function it would bind to classes."""

    def __init__(self) -> None:
        self._real: Any = io.open
        wraps(io.open)(self)

    def __call__(self, file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if isinstance(file, str | Path) and str(file).endswith(".yaml") and mode in ("r", "rb", "rt"):
            file = source if (source := substitutes.source_of(Path(file))) != Path(file) else file
        return self._real(file, mode, *more, **options)


_open: Any = _Open()


def _check_server(_event: str, arguments: tuple[Any, ...]) -> None:
    match arguments[1]:
        case (str(host), int(port), *_):
            _refuse(untaped.refusal_of_server(f"{host}:{port}"), ConnectionRefusedError)
        case _:
            pass


def _check_command(event: str, arguments: tuple[Any, ...]) -> None:
    if stack.current() or bypass.is_on.get() or call_sites.is_library_helper(sys._getframe(2)):  # pyright: ignore[reportPrivateUsage]
        return
    words = ["sh", "-c", arguments[0]] if event == "os.system" else arguments[1]
    argv = [*map(os.fsdecode, [words] if isinstance(words, str | bytes) else words)]
    cwd = arguments[2] if event == "subprocess.Popen" else None
    _refuse(untaped.refusal_of_command(argv or [""], os.fsdecode(cwd or ".")), PermissionError)


def _refuse(reason: str | None, error: type[OSError]) -> None:
    if reason:
        refusals.append(reason)
        raise error(reason)

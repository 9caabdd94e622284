"""Observe the doubles of mocking libraries, one file a library.

Hooks only look. Where a library is not built as they expect, its doubles go unseen and its tests run as ever.
"""

from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...observation import Note
from . import httpx, pytest_httpx, pytest_subprocess, requests, requests_mock, responses, respx
from .watcher import Later, Watcher

_INSTALLERS: dict[str, Callable[[Watcher, Any], None]] = {
    "httpx": httpx.install,
    "httpx2": httpx.install,
    "pytest_httpx": pytest_httpx.install,
    "pytest_subprocess": pytest_subprocess.install,
    "requests": requests.install,
    "requests_mock.response": requests_mock.install,
    "responses": responses.install,
    "respx": respx.install,
}


@contextmanager
def observe(note: Note, later: Later, root: Path) -> Generator[None]:
    """Hook each library that is imported, now or later."""
    watcher = Watcher(note, later, root)

    def install(name: str, module: Any) -> None:
        with suppress(Exception):
            _INSTALLERS[name](watcher, module)

    watcher.patches.when_imported(_INSTALLERS, install)
    try:
        yield
    finally:
        watcher.patches.undo()

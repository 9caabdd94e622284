"""Observe pytest-httpx."""

from typing import Any

from . import httpx
from .watcher import Seen, Watcher


def install(watcher: Watcher, module: Any) -> None:
    """Note each answer of a callback. Responses and exceptions are registered as callbacks too."""

    def added(seen: Seen) -> None:
        watcher.remember(seen.argument(1, "callback"), watcher.here())

    def chosen(seen: Seen) -> None:
        callback = seen.result
        watcher.remember(seen.args[-1], watcher.supplied_at(watcher.made_at(callback), callback))

    def handled(seen: Seen) -> None:
        request = seen.args[-1]
        if (registered := watcher.made_at(request)) and not seen.passed_on:
            places = watcher.supplied_at(registered, response=seen.result)
            httpx.note(watcher, places, "pytest-httpx", request, seen.result, seen.error)

    watcher.after(module.HTTPXMock, "add_callback", added)
    watcher.after(module.HTTPXMock, "_get_callback", chosen)
    watcher.after(module.HTTPXMock, "_handle_request", handled)
    watcher.after(module.HTTPXMock, "_handle_async_request", handled)

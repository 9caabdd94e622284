"""Observe respx."""

from typing import Any

from . import httpx
from .watcher import Seen, Watcher


def install(watcher: Watcher, respx: Any) -> None:
    """Note each answer of a route, at the line that last gave it one."""

    def changed(seen: Seen) -> None:
        route, name, value = seen.args
        if name in ("return_value", "side_effect") and value is not None:
            watcher.remember(route, watcher.here())

    def resolved(seen: Seen) -> None:
        # An error is a route's only if a side effect raised it.
        route = getattr(seen.error.__cause__, "route", None) if seen.error else seen.result.route
        if route is not None and not seen.passed_on:
            response = None if seen.error else seen.result.response
            places = watcher.supplied_at(watcher.made_at(route), route.side_effect, response)
            httpx.note(watcher, places, "respx", seen.argument(1, "request"), response, seen.error)

    def cloned(seen: Seen) -> None:
        watcher.remember(seen.result, watcher.made_at(seen.argument(0, "response")))

    watcher.remember_instances(respx.Route)
    watcher.after(respx.Route, "__setattr__", changed)
    watcher.after(respx.Router, "resolve", resolved)
    watcher.after(respx.Router, "aresolve", resolved)
    watcher.after(respx.models, "clone_response", cloned)

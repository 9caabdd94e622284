"""Observe requests-mock."""

from typing import Any

from .requests import exchange
from .watcher import Seen, Watcher


def install(watcher: Watcher, module: Any) -> None:
    """Note each answer of a registered response, which may be one of a list."""

    def answered(seen: Seen) -> None:
        if not seen.passed_on:
            double = seen.args[0]
            bodies = map(double._params.get, ("json", "text", "content", "body", "raw"))
            places = watcher.supplied_at(watcher.made_at(double), next(filter(callable, bodies), None))
            watcher.answered(places, "requests-mock", exchange(seen.argument(1, "request"), seen))

    watcher.remember_instances(module._MatcherResponse)
    watcher.after(module._MatcherResponse, "get_response", answered)

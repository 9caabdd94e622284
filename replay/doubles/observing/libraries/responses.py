"""Observe the library responses."""

from typing import Any

from .requests import exchange
from .watcher import Seen, Watcher


def install(watcher: Watcher, responses: Any) -> None:
    """Note each answer of a registered response or callback."""

    def made(seen: Seen) -> None:
        frame: Any = seen.caller
        while frame.f_globals is vars(responses):
            if frame.f_code.co_name == "_add_from_file":  # Its own recorder wrote that file.
                return
            frame = frame.f_back
        watcher.remember(seen.args[0], watcher.here())

    def answered(seen: Seen) -> None:
        if not seen.passed_on:
            double = seen.args[0]
            places = watcher.supplied_at(watcher.made_at(double), getattr(double, "callback", None))
            watcher.answered(places, "responses", exchange(seen.argument(1, "request"), seen))

    watcher.after(responses.BaseResponse, "__init__", made)
    watcher.after(responses.Response, "get_response", answered)
    watcher.after(responses.CallbackResponse, "get_response", answered)

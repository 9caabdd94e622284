"""Share one audit hook, since each hook slows every audited operation and none can be removed."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

Listener = Callable[[str, tuple[Any, ...]], None]

_listeners: dict[str, tuple[Listener, ...]] = {}


def listen(events: Iterable[str], listener: Listener) -> None:
    """Call a function at some events from now on. Adding it again changes nothing."""
    if not _listeners:
        sys.addaudithook(_dispatch)
    for event in events:
        if listener not in (earlier := _listeners.get(event, ())):
            _listeners[event] = (*earlier, listener)


def _dispatch(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, arguments)

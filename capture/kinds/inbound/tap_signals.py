"""Seal tapped messages before SIGTERM or SIGHUP has its usual effect."""

import os
import signal
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

#: One list for each `put_off` block of the main thread, of the signals that came meanwhile.
_put_off: list[list[Callable[[], None]]] = []


class _Handler:
    """Seals, and then does what would have happened without it."""

    def __init__(self, seal: Callable[[], None], previous: Any) -> None:
        self.previous = previous
        self._seal = seal

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if _put_off:  # The interrupted code holds the locks that sealing needs.
            _put_off[0].append(lambda: self(number, frame))
            return
        self._seal()
        if callable(self.previous):
            self.previous(number, frame)
        # A later handler may call the one that it replaced. It would not have called the default.
        elif signal.getsignal(number) is self:
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)


@contextmanager
def put_off(seal: Callable[[], None]) -> Generator[None]:
    """Have the signals call `seal` first, and make them wait for this block. Only the main thread can."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _put_off.append([])
    try:
        for number in _SIGNALS:
            current = signal.getsignal(number)
            if current not in (signal.SIG_IGN, None) and not isinstance(current, _Handler):
                with suppress(ValueError):  # This is a subinterpreter.
                    signal.signal(number, _Handler(seal, current))
        yield
    finally:
        for handle in _put_off.pop():
            handle()


def _restore() -> None:
    for number in _SIGNALS:
        if isinstance(handler := signal.getsignal(number), _Handler):
            signal.signal(number, handler.previous)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restore)

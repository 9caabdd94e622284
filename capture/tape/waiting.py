"""Wait in a call that is being played, and tell the HTTP calls under way of their caller's time-outs."""

import sys
import threading
import time
import types
from collections.abc import Callable, Generator
from typing import Any

from ...cassettes._base import clock
from . import bypass

#: One for each call that is being recorded, or that is being played and waits for a time-out.
listeners: set[Callable[[], None]] = set()


def report_timeout() -> None:
    """Call the listeners, unless the time-out is a client's own, or a background thread's."""
    if not bypass.is_on.get() and not threading.current_thread().daemon:
        for listener in list(listeners):
            listener()


async def pause(seconds: float) -> None:
    """Wait in asyncio or trio, without the `sleep` that the code under test may have patched."""
    asyncio = sys.modules.get("asyncio")
    if not (loop := asyncio and asyncio._get_running_loop()):
        if trio := sys.modules.get("trio"):
            await trio.sleep_until(trio.current_time() + seconds)
    elif isinstance(time.monotonic, types.BuiltinFunctionType):
        future = loop.create_future()
        timer = loop.call_later(seconds, _end_pause, future)
        try:
            await future
        finally:
            timer.cancel()
    else:  # freezegun has stopped the loop's timers.
        deadline = clock.ticks() + seconds
        while clock.ticks() < deadline:
            await let_others_run()


def _end_pause(future: Any) -> None:
    if not future.done():
        future.set_result(None)


@types.coroutine
def let_others_run() -> Generator[None]:
    """Yield to asyncio's loop once."""
    yield

"""Tell the HTTP calls under way when one of their caller's time-outs has fired."""

import threading
from collections.abc import Callable

from . import bypass

#: One for each call that is being recorded, or that is being played and waits for a time-out.
listeners: set[Callable[[], None]] = set()


def report_timeout() -> None:
    """Call the listeners, unless the time-out is a client's own, or a background thread's."""
    if not bypass.is_on.get() and not threading.current_thread().daemon:
        for listener in list(listeners):
            listener()

"""`capture.tap`. The service's own thread only takes a copy; a writer does the rest."""

import dataclasses
import datetime as dt
import decimal
import enum
import json
import logging
import os
import threading
import time
import uuid
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from ...tape import bypass, stack

if TYPE_CHECKING:
    from .tap_writer import TapWriter

log = logging.getLogger("fieldtape")


_MOST_WAITING, _MOST_BYTES_WAITING = 10_000, 64 * 2**20
_TICK, _FORK_WAITS = 0.02, 5


class Destination(NamedTuple):
    """Where tapped messages go, and how."""

    name: str | os.PathLike[str]
    folder: str
    mask: bool
    distinct: bool


class _Queue:
    def __init__(self) -> None:
        self.waiting: deque[tuple[Destination, str, bytes]] = deque()
        self.size = 0
        self.lock = threading.RLock()  # a signal handler may tap too
        #: A fork waits for this, or its child would inherit half an import or half a write.
        self.working = threading.RLock()
        self.is_served = False
        self.writers: dict[Destination, TapWriter] = {}


_queue = _Queue()


def tap(name: str | os.PathLike[str], message: object, *, mask: bool = True, distinct: bool = False) -> None:
    """Add a message that a running service received to the cassette `name`.

    It takes JSON-like values, dataclasses, pydantic models, text and bytes. It never raises and never waits:
    each failure and drop is a warning on the logger "fieldtape". While a tape replays, it does nothing.
    """
    try:
        if not ((tape := stack.current()) and tape.offline):
            _enqueue(_queue, Destination(name, os.getcwd(), mask, distinct), *_copy(message))
    except Exception as error:
        dropped(name, error)


def dropped(name: object, why: object) -> None:
    """Log that a message was not stored."""
    log.warning("fieldtape dropped a message for %s: %s", name, why)


def _copy(message: object) -> tuple[str, bytes]:
    if isinstance(message, bytes | bytearray | memoryview):
        return "bytes", bytes(message)  # pyright: ignore[reportUnknownArgumentType]
    if isinstance(message, str):
        return "text", message.encode(errors="replace")
    return "json", json.dumps(message, ensure_ascii=False, default=_plain).encode(errors="backslashreplace")


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, uuid.UUID | decimal.Decimal | enum.Enum):
        return value.value if isinstance(value, enum.Enum) else str(value)
    raise TypeError(f"a {type(value).__name__} is not JSON; tap the message as it arrived")


def _enqueue(queue: _Queue, destination: Destination, form: str, body: bytes) -> None:
    hash(destination)
    with queue.lock:
        if len(queue.waiting) >= _MOST_WAITING or queue.size + len(body) > _MOST_BYTES_WAITING:
            raise OverflowError("messages come faster than they can be written")
        if not queue.is_served and threading.main_thread().is_alive():
            # No daemon, so that the end of the process waits for it. It leaves once all is sealed.
            threading.Thread(target=_serve, args=(queue,), name="fieldtape-tap", daemon=False).start()
            queue.is_served = True
        queue.waiting.append((destination, form, body))
        queue.size += len(body)
        is_late = not queue.is_served
    if is_late:  # in an exit handler, where no new thread is waited for
        _serve(queue)


def _serve(queue: _Queue) -> None:
    with bypass.live():
        while True:
            with queue.lock:
                item = queue.waiting.popleft() if queue.waiting else None
                queue.size -= len(item[2]) if item else 0
                if not item and not any(each.is_open for each in queue.writers.values()):
                    queue.is_served = False
                    return
            with queue.working:
                if item:
                    _write(queue, *item)
                for writer in queue.writers.values():
                    writer.seal_if_due(now=not item and not threading.main_thread().is_alive())
            time.sleep(0 if item else _TICK)


def _write(queue: _Queue, destination: Destination, form: str, body: bytes) -> None:
    try:
        from .tap_writer import TapWriter

        if destination not in queue.writers:
            queue.writers[destination] = TapWriter(*destination)
        queue.writers[destination].write(form, body)
    except Exception as error:
        dropped(destination.name, error)


def _before_fork() -> None:
    _queue.working.acquire(timeout=_FORK_WAITS)


def _after_fork() -> None:
    with suppress(RuntimeError):  # it was not to be had
        _queue.working.release()


def _start_afresh() -> None:
    global _queue
    for writer in _queue.writers.values():
        writer.forsake()
    _queue = _Queue()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_start_afresh)

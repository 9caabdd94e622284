"""Implement `capture.tap`: the caller's thread appends to a journal, and a background thread seals it.

A message is queued only while writing it would mean waiting for a lock.
"""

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

from ....cassettes._base import clock
from ...tape import bypass, stack
from . import tap_signals

if TYPE_CHECKING:
    from .tap_writer import TapWriter

log = logging.getLogger("fieldtape")


_MAX_QUEUED, _MAX_QUEUED_BYTES = 10_000, 64 * 2**20
_POLL_SECONDS, _FORK_TIMEOUT, _SEAL_TIMEOUT = 0.02, 5, 5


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
        self.has_worker = False
        #: A signal may be about to end the process.
        self.is_urgent = False
        #: A caller is writing. Only the holder of `lock` can see this, if a signal handler taps.
        self.is_writing = False
        self.writers: dict[Destination, TapWriter] = {}


_queue = _Queue()


def tap(name: str | os.PathLike[str], message: object, *, mask: bool = True, distinct: bool = False) -> None:
    """Add a message that a running service received to the cassette `name`.

    It takes JSON-like values, dataclasses, pydantic models, text and bytes. The message is in a journal when
    this returns. It never raises: each failure and drop is a warning on the logger "fieldtape". While a tape
    replays, it does nothing.
    """
    tape = stack.current()
    if tape and tape.offline:
        return
    with tap_signals.put_off(_seal_now):  # What a service's handler raises must not be caught below.
        try:
            _add(_queue, Destination(name, os.getcwd(), mask, distinct), *_serialize(message))
        except Exception as error:
            _log_dropped(name, error)


def _log_dropped(name: object, why: object) -> None:
    """Log that a message was not stored."""
    log.warning("fieldtape dropped a message for %s: %s", name, why)


def _serialize(message: object) -> tuple[str, bytes]:
    if isinstance(message, bytes | bytearray | memoryview):
        return "bytes", bytes(message)  # pyright: ignore[reportUnknownArgumentType]
    if isinstance(message, str):
        return "text", message.encode(errors="replace")
    text = json.dumps(message, ensure_ascii=False, default=_json_default)
    return "json", text.encode(errors="backslashreplace")


def _json_default(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, uuid.UUID | decimal.Decimal | enum.Enum):
        return value.value if isinstance(value, enum.Enum) else str(value)
    raise TypeError(f"a {type(value).__name__} is not JSON; tap the message as it arrived")


def _add(queue: _Queue, destination: Destination, form: str, body: bytes) -> None:
    with queue.lock:
        if queue.waiting or queue.is_writing or not _write_now(queue, destination, form, body):
            if len(queue.waiting) >= _MAX_QUEUED or queue.size + len(body) > _MAX_QUEUED_BYTES:
                raise OverflowError("messages come faster than they can be written")
            hash(destination)  # An unhashable name must fail here, before it is queued.
            queue.waiting.append((destination, form, body))
            queue.size += len(body)
        if not queue.has_worker and threading.main_thread().is_alive():
            # The thread is no daemon, so the process waits for it. It exits once everything is sealed.
            threading.Thread(target=_drain, args=(queue,), name="fieldtape-tap", daemon=False).start()
            queue.has_worker = True
        is_exiting = not queue.has_worker and not queue.is_writing
    if is_exiting:  # in an exit handler, where no new thread is waited for
        _drain(queue)


def _write_now(queue: _Queue, destination: Destination, form: str, body: bytes) -> bool:
    """Write a message in the caller's thread. Return False if that would have to wait."""
    queue.is_writing = True
    try:
        with bypass.live():
            if not _writer(queue, destination).can_write_now():
                return False
            _write(queue, destination, form, body)
            return True
    finally:
        queue.is_writing = False


def _seal_now() -> None:
    """Wait until the background thread has sealed all that there is."""
    queue, deadline = _queue, clock.ticks() + _SEAL_TIMEOUT
    queue.is_urgent = True
    while queue.has_worker and clock.ticks() < deadline:
        time.sleep(_POLL_SECONDS)
    queue.is_urgent = False


def _drain(queue: _Queue) -> None:
    with bypass.live():
        while True:
            with queue.lock:
                # It stays in the queue until it is written, so that no later message overtakes it.
                item = queue.waiting[0] if queue.waiting else None
                writers = list(queue.writers.values())
                if not item and not any(writer.is_open for writer in writers):
                    queue.has_worker = False
                    return
            with queue.working:
                if item:
                    _write(queue, *item)
                is_ending = queue.is_urgent or not threading.main_thread().is_alive()
                for writer in writers:
                    writer.seal_if_due(now=not item and is_ending)
            if item:
                with queue.lock:
                    queue.size -= len(queue.waiting.popleft()[2])
            time.sleep(0 if item else _POLL_SECONDS)


def _writer(queue: _Queue, destination: Destination) -> "TapWriter":
    from .tap_writer import TapWriter

    if destination not in queue.writers:
        queue.writers[destination] = TapWriter(*destination)
    return queue.writers[destination]


def _write(queue: _Queue, destination: Destination, form: str, body: bytes) -> None:
    try:
        _writer(queue, destination).write(form, body)
    except Exception as error:
        _log_dropped(destination.name, error)


def _before_fork() -> None:
    _queue.working.acquire(timeout=_FORK_TIMEOUT)
    _queue.lock.acquire(timeout=_FORK_TIMEOUT)


def _after_fork() -> None:
    for lock in (_queue.lock, _queue.working):
        with suppress(RuntimeError):  # The lock was not acquired before the fork.
            lock.release()


def _reset_in_child() -> None:
    global _queue
    for writer in _queue.writers.values():
        writer.close_after_fork()
    _queue = _Queue()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_reset_in_child)

"""Stand between grpcio's blocking API and its native calls, which take batches of operations.

A segregated call is asked for each finished batch. A managed one hands it to the batch's tag, in a thread.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from ....cassettes.errors import Miss
from . import call
from .credentials import cygrpc
from .playing import CANCELLED, PlayedCall
from .recording import RecordedCall

_Type = cygrpc.OperationType
_READS = (_Type.receive_initial_metadata, _Type.receive_message)
_Batch = tuple[Sequence[Any], Any]

#: The calls under way, each with its native channel.
_open: "WeakKeyDictionary[_Recorded | _Played, object]" = WeakKeyDictionary()
_open_lock = threading.Lock()


def close_calls_of(channel: object) -> None:
    """Tell a native channel's calls that it is being closed."""
    with _open_lock:
        calls = [each for each, owner in _open.items() if owner is channel]
    for each in calls:
        each.close()


def refusing_older(real: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wrap the reading of a stream, which must not be open and out of the tape's sight."""

    def hooked(stream: Any) -> Any:
        __tracebackhide__ = True
        _refuse_if_older(stream._call, stream._state)
        return real(stream)

    return hooked


def serializing(real: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Wrap grpcio's `serialize`. It is the only step of sending to an older stream that can be hooked."""

    def hooked(message: Any, serializer: Any) -> Any:
        call.note_type(message)
        sender = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        if sender.f_code.co_name == "consume_request_iterator":
            try:
                _refuse_if_older(sender.f_locals["call"], sender.f_locals["state"])
            except Miss:  # This is grpcio's thread. It ends the call, and the tape raises the miss later.
                return None
        return real(message, serializer)

    return hooked


def _refuse_if_older(native_call: Any, state: Any) -> None:
    __tracebackhide__ = True
    is_unseen = not isinstance(native_call, _Recorded | _Played) and state.code is None
    if is_unseen and (target := getattr(state, "target", None)):
        call.refuse_older_stream(target)


def segregated(stub: Any, channel: Any, *args: Any) -> Any:
    """Start a call in the place of a native channel's `segregated_call`."""
    __tracebackhide__ = True
    flags, method, host, deadline, metadata, credentials, batches, *rest = args
    route = _route(stub, channel, deadline, metadata, credentials, batches)
    if isinstance(route, _Played):
        return route
    begin = partial(channel.segregated_call, flags, method, host, call.real_deadline(deadline), metadata)
    return (
        route.begin(lambda: begin(credentials, batches, *rest))
        if route
        else begin(credentials, batches, *rest)
    )


def managed(stub: Any, channel: Any, real: Callable[..., Any], *args: Any) -> Any:
    """Start a call in the place of a stub's `_managed_call`."""
    __tracebackhide__ = True
    flags, method, host, deadline, metadata, credentials, operations, handler, *rest = args
    route = _route(stub, channel, deadline, metadata, credentials, [(each, handler) for each in operations])
    if isinstance(route, _Played):
        threading.Thread(target=route.deliver, name="fieldtape-grpc", daemon=True).start()
        return route
    begin = partial(
        real, flags, method, host, call.real_deadline(deadline), metadata, credentials, operations
    )
    return route.begin(lambda: begin(route.watching(handler), *rest)) if route else begin(handler, *rest)


def _route(
    stub: Any,
    channel: Any,
    deadline: float | None,
    metadata: Any,
    credentials: Any,
    batches: Sequence[_Batch],
) -> "_Recorded | _Played | None":
    __tracebackhide__ = True
    try:
        channel.check_connectivity_state(False)
    except ValueError:  # It is closed, as the real call will say.
        return None
    operations = [operation for batch, _ in batches for operation in batch]
    message = next((each._message for each in operations if each.type() == _Type.send_message), None)
    target = getattr(stub, "_target", None) or channel.target()
    started = call.start(
        target, channel, stub._method, metadata, credentials, deadline, message, stub._response_deserializer
    )
    if started is None:
        return None
    route = _Recorded(started, operations) if isinstance(started, RecordedCall) else _Played(started, batches)
    with _open_lock:
        _open[route] = channel
    return route


def _send(to: RecordedCall | PlayedCall, operations: Sequence[Any]) -> None:
    for operation in operations:
        if operation.type() == _Type.send_message:
            to.send(operation._message, call.last_sent_type())
        elif operation.type() == _Type.send_close_from_client:
            to.send(None)


def _reads(operations: Sequence[Any]) -> int:
    return sum(operation.type() in _READS for operation in operations)


class _Recorded:
    """A native call, with a recorder that sees each batch."""

    def __init__(self, recorded: RecordedCall, operations: Sequence[Any]) -> None:
        self._recorded = recorded
        self._real: Any = None
        recorded.reading(_reads(operations))
        recorded.ends_by_itself = any(each.type() == _Type.receive_message for each in operations)

    def begin(self, start: Callable[[], Any]) -> "_Recorded":
        try:
            self._real = start()
        except BaseException:
            self._recorded.never_began()
            raise
        return self

    def watching(self, handler: Callable[[Any], bool]) -> Callable[[Any], bool]:
        return lambda event: handler(self._noted(event))

    def operate(self, operations: Sequence[Any], tag: Any) -> bool:
        _send(self._recorded, operations)
        self._recorded.reading(_reads(operations))
        is_operating = self._real.operate(operations, tag and self.watching(tag))
        if not is_operating:
            self._recorded.reading(-_reads(operations))
        return is_operating

    def next_event(self) -> Any:
        return self._noted(self._real.next_event())

    def cancel(self, code: int, details: str) -> None:
        self._recorded.cancel()
        self._real.cancel(code, details)

    def close(self) -> None:
        self._recorded.cancel()

    def _noted(self, event: Any) -> Any:
        for each in event.batch_operations:
            if each.type() == _Type.receive_initial_metadata:
                self._recorded.head(each.initial_metadata())
            elif each.type() == _Type.receive_message:
                self._recorded.receive(each.message())
            elif each.type() == _Type.receive_status_on_client:
                self._recorded.end(each.code(), each.details(), each.trailing_metadata(), each.error_string())
        self._recorded.reading(-_reads(event.batch_operations))
        return event


class _Played:
    """Takes a native call's place, and finishes each batch when the recording has what it asks for."""

    def __init__(self, played: PlayedCall, batches: Sequence[_Batch]) -> None:
        self._played = played
        self._changed = threading.Condition()
        self._batches = [_Waiting(*batch) for batch in batches]
        played.on_tape_end(self.cancel)

    def operate(self, operations: Sequence[Any], tag: Any) -> bool:
        with self._changed:
            _send(self._played, operations)
            self._batches.append(_Waiting(operations, tag))
            self._changed.notify_all()
        return True

    def next_event(self) -> Any:
        with self._changed:
            while True:
                wait = self._played.advance()
                had_message = self._played.can_read
                for batch in sorted(self._batches, key=lambda batch: batch.rank):
                    if batch.fill(self._played):
                        self._batches.remove(batch)
                        return batch
                if had_message == self._played.can_read:
                    self._changed.wait(wait)

    def deliver(self) -> None:
        while not (event := self.next_event()).tag(event):
            pass

    def cancel(self, code: int, details: str) -> None:
        with self._changed:
            self._played.cancel(code, details)
            self._changed.notify_all()

    def close(self) -> None:
        self.cancel(CANCELLED, "Channel closed!")


class _Waiting:
    """A batch, which becomes the event that reports it."""

    def __init__(self, operations: Sequence[Any], tag: Any) -> None:
        self.tag = tag
        self.batch_operations: list[Any] = []
        self._due = [operation.type() for operation in operations]
        #: The initial metadata is told before a message, and that before the status.
        self.rank = max(self._due)

    def fill(self, played: PlayedCall) -> bool:
        """Take what has come. Return whether the batch is finished."""
        while self._due and (results := _results(self._due[0], played)) is not None:
            results["type"] = self._due.pop(0)
            methods = {name: lambda value=value: value for name, value in results.items()}
            self.batch_operations.append(SimpleNamespace(**methods))
        return not self._due


def _results(operation: int, played: PlayedCall) -> dict[str, Any] | None:
    if operation == _Type.receive_initial_metadata:
        return None if played.head is None else {"initial_metadata": as_metadata(played.head)}
    if operation == _Type.receive_message:
        return {"message": played.read()} if played.can_read else None
    if operation == _Type.receive_status_on_client:
        if not played.status:
            return None
        code, details, trailing, debug = played.status
        return {
            "code": code,
            "details": details,
            "trailing_metadata": as_metadata(trailing),
            "error_string": debug,
        }
    return {}


def as_metadata(pairs: Sequence[tuple[str, str | bytes]]) -> tuple[Any, ...]:
    """Return metadata in grpcio's own type."""
    return tuple(cygrpc._Metadatum(*pair) for pair in pairs)

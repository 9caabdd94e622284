"""Stand between grpc.aio's calls and the native ones, whose methods these classes have."""

import asyncio
import ctypes
import gc
import time
from collections.abc import Awaitable, Callable
from typing import Any

from ....cassettes.kinds.grpc import CODES
from . import call
from .credentials import cygrpc
from .playing import CANCELLED, PlayedCall
from .recording import RecordedCall
from .sync_calls import as_metadata

_INTERNAL = CODES.index("INTERNAL")
_NativeChannel = cygrpc.AioChannel  # A tape puts a subclass there.


def target_of(channel: Any) -> bytes:
    """Return a native channel's target, even if it is older than the tape."""
    if target := getattr(channel, "target", None):
        return target() if callable(target) else target  # pyright: ignore[reportReturnType]
    # Older releases keep it from Python. It is the field after the loop.
    size = ctypes.sizeof(ctypes.c_void_p)
    words = list((ctypes.c_size_t * (channel.__sizeof__() // size)).from_address(id(channel)))
    loop = next(each for each in gc.get_referents(channel) if isinstance(each, asyncio.AbstractEventLoop))
    return ctypes.cast(words[words.index(id(loop)) + 1], ctypes.py_object).value


def refusing_older(real: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Wrap the reading or writing of a stream, which must not be open and out of the tape's sight."""

    async def hooked(stream: Any, *args: Any) -> Any:
        __tracebackhide__ = True
        if not isinstance(stream._cython_call, _Recorded | _Played) and not stream.done():
            for held in gc.get_referents(stream._cython_call):  # Python cannot name its channel.
                if isinstance(held, _NativeChannel):
                    call.refuse_older_stream(target_of(held))
        return await real(stream, *args)

    return hooked


class Channel:
    """What a call gets for its native channel."""

    def __init__(self, real: Any, metadata: Any, message: bytes | None, deserializer: Any, loop: Any) -> None:
        self._real, self._loop = real, loop
        self._metadata, self._message, self._deserializer = metadata, message, deserializer

    def call(self, method: bytes, deadline: float | None, credentials: Any, *rest: Any) -> Any:
        """Return the native call, a recorder round it, or what replays it."""
        __tracebackhide__ = True
        route = None
        if not self._real.closed():
            route = call.start(
                target_of(self._real),
                self._real,
                method,
                self._metadata,
                credentials and credentials._credentials,
                deadline,
                self._message,
                self._deserializer,
            )
        if isinstance(route, PlayedCall):
            return _Played(route, deadline, self._loop)
        real = self._real.call(method, call.real_deadline(deadline), credentials, *rest)
        return _Recorded(route, real) if route else real


class _Recorded:
    def __init__(self, recorded: RecordedCall, real: Any) -> None:
        self._recorded, self._real = recorded, real
        real.add_done_callback(self._note_status)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __repr__(self) -> str:
        return repr(self._real)

    def _note_status(self) -> None:
        status = self._real._status
        if self._real.is_locally_cancelled():
            self._recorded.cancel()
        else:
            self._recorded.head(self._real._initial_metadata)
            self._recorded.end(
                status.code(), status.details(), status.trailing_metadata(), status.debug_error_string()
            )

    async def _read(self, method: Callable[..., Awaitable[Any]], *args: Any) -> Any:
        self._recorded.reading(1)
        try:
            message = await method(*args)
            self._recorded.head(self._real._initial_metadata)
            self._recorded.receive(message)
            return message
        except (TypeError, ValueError):
            self._recorded.never_began()
            raise
        finally:
            self._recorded.reading(-1)

    async def unary_unary(self, *args: Any) -> Any:
        return await self._read(self._real.unary_unary, *args)

    async def stream_unary(self, *args: Any) -> Any:
        return await self._read(self._real.stream_unary, *args)

    async def initiate_unary_stream(self, *args: Any) -> Any:
        return await self._read(self._real.initiate_unary_stream, *args)

    async def initiate_stream_stream(self, *args: Any) -> Any:
        return await self._read(self._real.initiate_stream_stream, *args)

    async def receive_serialized_message(self) -> Any:
        return await self._read(self._real.receive_serialized_message)

    async def initial_metadata(self) -> Any:
        return await self._read(self._real.initial_metadata)

    async def send_serialized_message(self, message: bytes | None) -> None:
        self._recorded.send(message or b"", call.last_sent_type())
        await self._real.send_serialized_message(message)

    async def send_receive_close(self) -> None:
        self._recorded.send(None)
        await self._real.send_receive_close()


class _Played:
    def __init__(self, played: PlayedCall, deadline: float | None, loop: asyncio.AbstractEventLoop) -> None:
        self._played, self._deadline, self._loop = played, deadline, loop
        self._status: Any = None
        self._is_locally_cancelled = False
        self._callbacks: list[Callable[[], None]] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._next: asyncio.Handle | None = None
        played.on_tape_end(self._end_with_tape)

    def __repr__(self) -> str:
        if not (status := self._played.status):
            return "<_AioCall object>"
        ending = f'status = StatusCode.{CODES[status.code]}\n\tdetails = "{status.details}"'
        return (
            f'<_AioCall of RPC that terminated with:\n\t{ending}\n\tdebug_error_string = "{status.debug}"\n>'
        )

    @property
    def _initial_metadata(self) -> Any:
        return None if self._played.head is None else as_metadata(self._played.head)

    def _advance(self) -> None:
        """Play what is due, and wake all who wait."""
        wait = self._played.advance()
        self._advance_in(wait)
        if self._played.status and not self._status:
            code, details, trailing, debug = self._played.status
            self._status = cygrpc.AioRpcStatus(code, details, as_metadata(trailing), debug)
            for callback in self._callbacks:
                callback()
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _advance_in(self, seconds: float | None) -> None:
        if self._next:
            self._next.cancel()
        if seconds is not None:
            soon = (
                self._loop.call_later(seconds, self._advance)
                if seconds
                else self._loop.call_soon(self._advance)
            )
            self._next = soon

    async def _until(self, is_met: Callable[[], object]) -> None:
        # Others run at least once, as they would during a real call.
        while True:
            self._waiters.append(waiter := self._loop.create_future())
            await waiter
            if is_met():
                return

    async def _play_until(self, is_met: Callable[[], object]) -> None:
        self._advance_in(0)
        await self._until(is_met)

    def _end(self, code: int, details: str) -> None:
        self._played.cancel(code, details)
        if not self._loop.is_closed():
            self._advance()

    def _end_with_tape(self, code: int, details: str) -> None:
        if not self._played.status:
            self._played.cancel(code, details)
            if not self._loop.is_closed():  # It may be another thread's.
                self._loop.call_soon_threadsafe(self._advance)

    def cancel(self, details: str) -> None:
        self._is_locally_cancelled = True
        self._end(CANCELLED, details)

    def set_internal_error(self, details: str) -> None:
        self._end(_INTERNAL, details)

    def add_done_callback(self, callback: Callable[[], None]) -> None:
        if self.done():
            callback()
        else:
            self._callbacks.append(callback)

    def time_remaining(self) -> float | None:
        return None if self._deadline is None else max(0, self._deadline - time.time())

    def done(self) -> bool:
        return self._status is not None

    def is_ok(self) -> bool:
        return self.done() and self._status.code() == 0

    def cancelled(self) -> bool:
        return self.done() and self._status.code() == CANCELLED

    def is_locally_cancelled(self) -> bool:
        return self._is_locally_cancelled

    async def status(self) -> Any:
        if not self.done():
            await self._until(self.done)
        return self._status

    async def initial_metadata(self) -> Any:
        if self._played.head is None:
            await self._until(lambda: self._played.head is not None)
        return self._initial_metadata

    async def unary_unary(self, *_: Any) -> bytes | None:
        message = await self.receive_serialized_message()
        await self.status()
        return message if self.is_ok() and message is not cygrpc.EOF else None

    async def stream_unary(
        self, _metadata: Any, on_metadata_sent: Callable[[], None], *_: Any
    ) -> bytes | None:
        on_metadata_sent()
        return await self.unary_unary()

    async def initiate_unary_stream(self, *_: Any) -> None:
        await self._play_until(lambda: self._played.head is not None)

    async def initiate_stream_stream(
        self, _metadata: Any, on_metadata_sent: Callable[[], None], *_: Any
    ) -> None:
        on_metadata_sent()
        await self.initiate_unary_stream()

    async def receive_serialized_message(self) -> Any:
        await self._play_until(lambda: self._played.can_read)
        message = self._played.read()
        self._advance_in(0)
        return cygrpc.EOF if message is None else message

    async def send_serialized_message(self, message: bytes | None) -> None:
        self._played.send(message or b"", call.last_sent_type())
        await self._play_until(lambda: True)

    async def send_receive_close(self) -> None:
        self._played.send(None)
        await self._play_until(lambda: True)

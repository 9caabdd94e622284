"""Relay or replay one request between an asyncio client (aiohttp, tornado) and its connection."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any

from ....cassettes.errors import FieldtapeError
from ...tape import bypass, waiting
from ...tape.active import ActiveTape
from ...tape.context import call_sites
from ...tape.context.provenance import Provenance
from ...tape.draft import HttpDraft
from ...tape.script import HttpScript
from . import wire
from .call import HttpCall
from .failures import Failure
from .response_player import ResponsePlayer
from .response_recorder import ResponseRecorder


class AsyncBridge(ABC):
    """The connection for one request. A hook's subclass talks to the client and to the real server."""

    #: The client does not decompress.
    raw = False
    #: The path of the Unix socket that the client connects to, if any.
    socket: str | None = None

    def __init__(self, tape: ActiveTape, origin: str) -> None:
        self.reader = wire.RequestReader(origin)
        self.recorder: ResponseRecorder | None = None
        self._tape = tape
        self._site = call_sites.caller(tape.settings)
        self._task: asyncio.Task[None] | None = None
        self._sent_continue = False

    def receive_from_client(self, data: bytes) -> None:
        """Buffer what the client writes, and serve the request once it is complete."""
        if self._task:
            return
        try:
            if request := self.reader.feed(data):
                call = _Call(self._tape, request, self)
                call.site = self._site
                self._task = asyncio.ensure_future(self._tape.answer(call))
            elif self.reader.awaits_continue and not self._sent_continue:
                self._sent_continue = True
                asyncio.get_running_loop().call_soon(self.feed_client, wire.CONTINUE)
        except (FieldtapeError, ValueError) as error:
            asyncio.get_running_loop().call_soon(self.fail, error)

    def client_closed(self, *, timed_out: str | None = None) -> None:
        """Record that the client closed its end. `timed_out` names its timeout exception, if any."""
        if self.recorder and timed_out:
            self.recorder.fail("timeout", "timed out", timed_out)
        elif self.recorder:
            self.recorder.leave(cancelled=True)
        if self._task:
            self._task.cancel()

    @abstractmethod
    def feed_client(self, data: bytes) -> None:
        """Pass bytes to the client. Empty bytes close the connection."""

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """Make the client raise an error."""

    @abstractmethod
    def error_for(self, failure: Failure) -> Exception:
        """Return the client's own exception for a recorded failure."""

    def start_replay(self) -> None:  # noqa: B027
        """Prepare for a replay, in which there is no real connection."""

    async def wait_for_read(self) -> None:  # noqa: B027
        """Wait until the client reads again, so that it does not merge consecutive chunks."""

    @abstractmethod
    async def connect(self) -> None:
        """Open the real connection."""

    @abstractmethod
    async def exchange(self, request: bytes, on_data: Callable[[bytes], bool]) -> None:
        """Send the request, and call `on_data` with each chunk (empty at EOF) until it returns true."""

    @abstractmethod
    def disconnect(self) -> None:
        """Close the real connection, if there is one."""


class _Call(HttpCall[Coroutine[Any, Any, None]]):
    def __init__(self, tape: ActiveTape, request: wire.Request, bridge: AsyncBridge) -> None:
        super().__init__(tape, *request, bridge.socket)
        self._bridge = bridge

    def record(self, draft: HttpDraft, provenance: Provenance) -> Coroutine[Any, Any, None]:
        draft.source = provenance.here
        self._bridge.recorder = ResponseRecorder(draft, raw=self._bridge.raw)
        return self._relay(self._bridge.recorder)

    async def _relay(self, recorder: ResponseRecorder) -> None:
        bridge = self._bridge
        tee = wire.Tee(self.request.method, recorder)
        connecting = True

        def on_data(data: bytes) -> bool:
            if piece := tee.feed(data):
                bridge.feed_client(piece)
            return tee.done

        try:
            with bypass.live():
                await bridge.connect()
                connecting = False
                await bridge.exchange(bytes(bridge.reader.written), on_data)
            bridge.feed_client(b"")
        except Exception as error:
            recorder.fail_with(error, connecting=connecting)
            bridge.fail(error)
        finally:
            bridge.disconnect()

    async def play(self, script: HttpScript) -> None:
        bridge, player = self._bridge, ResponsePlayer(script, self.request, raw=self._bridge.raw)
        bridge.start_replay()
        # Only a stream waits for the client to read. Any other body arrives at once, as a real one would.
        is_stream = len(player.sizes) > 1 and "content-length" not in player.headers
        waits_for_client = is_stream or player.outcome.error or player.outcome.closed_early
        try:
            for step in wire.play(player, cancellable=True):
                if not isinstance(step, bytes):
                    await waiting.pause(step)
                    continue
                bridge.feed_client(step)
                if waits_for_client:
                    await bridge.wait_for_read()
            bridge.feed_client(b"")
        except Failure as failure:
            bridge.fail(bridge.error_for(failure))
        except FieldtapeError as error:
            bridge.fail(error)

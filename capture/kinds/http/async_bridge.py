"""What aiohttp and tornado share: a task that stands between the client and its connection."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any

from ....cassettes.errors import FieldtapeError
from ...tape import bypass, call_sites
from ...tape.active import ActiveTape
from ...tape.draft import HttpDraft
from ...tape.provenance import Provenance
from ...tape.script import HttpScript
from . import wire
from .call import HttpCall
from .failures import Failure
from .response_player import ResponsePlayer
from .response_recorder import ResponseRecorder


class Line(ABC):
    """One request's connection, as the client sees it. A hook supplies both ends."""

    #: The client does not decompress.
    raw = False

    def __init__(self, tape: ActiveTape, origin: str) -> None:
        self.reader = wire.RequestReader(origin)
        self.notes: ResponseRecorder | None = None
        self._tape = tape
        self._site = call_sites.caller(tape.settings)
        self._task: asyncio.Task[None] | None = None
        self._said_continue = False

    def written(self, data: bytes) -> None:
        """Take what the client writes, and serve the request once it is whole."""
        if self._task:
            return
        try:
            if request := self.reader.feed(data):
                call = _Call(self._tape, request, self)
                call.site = self._site
                self._task = asyncio.ensure_future(self._tape.answer(call))
            elif self.reader.awaits_continue and not self._said_continue:
                self._said_continue = True
                asyncio.get_running_loop().call_soon(self.give, wire.CONTINUE)
        except (FieldtapeError, ValueError) as error:
            asyncio.get_running_loop().call_soon(self.fail, error)

    def client_left(self, *, timed_out: str | None = None) -> None:
        """The client has closed its end: of itself, or with the timeout exception of that name."""
        if self.notes and timed_out:
            self.notes.fail("timeout", "timed out", timed_out)
        elif self.notes:
            self.notes.leave(cancelled=True)
        if self._task:
            self._task.cancel()

    @abstractmethod
    def give(self, data: bytes) -> None:
        """Hand bytes to the client. No bytes close the connection."""

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """Make the client raise an error."""

    @abstractmethod
    def error_for(self, failure: Failure) -> Exception:
        """The client's own exception for a recorded failure."""

    def playing(self) -> None:  # noqa: B027
        """Take in that there will be no real connection."""

    async def wanted(self) -> None:  # noqa: B027
        """Wait until the client reads on, for one that would otherwise run pieces together."""

    @abstractmethod
    async def connect(self) -> None:
        """Connect for real."""

    @abstractmethod
    async def converse(self, request: bytes, arrived: Callable[[bytes], bool]) -> None:
        """Send the request, and pass on the server's bytes (none at their end) until `arrived` says so."""

    @abstractmethod
    def disconnect(self) -> None:
        """Close the real connection, if there is one."""


class _Call(HttpCall[Coroutine[Any, Any, None]]):
    def __init__(self, tape: ActiveTape, request: wire.Request, line: Line) -> None:
        super().__init__(tape, *request)
        self._line = line

    def record(self, draft: HttpDraft, provenance: Provenance) -> Coroutine[Any, Any, None]:
        draft.source = provenance.here
        self._line.notes = ResponseRecorder(draft, raw=self._line.raw)
        return self._relay(self._line.notes)

    async def _relay(self, notes: ResponseRecorder) -> None:
        line, tee, connecting = self._line, wire.Tee(self.request.method, notes), True

        def arrived(data: bytes) -> bool:
            if piece := tee.feed(data):
                line.give(piece)
            return tee.done

        try:
            with bypass.live():
                await line.connect()
            connecting = False
            await line.converse(bytes(line.reader.written), arrived)
            line.give(b"")
        except Failure:
            line.give(b"")
        except Exception as error:
            notes.fail_with(error, connecting=connecting)
            line.fail(error)
        finally:
            line.disconnect()

    async def play(self, script: HttpScript) -> None:
        line, reply = self._line, ResponsePlayer(script, raw=self._line.raw)
        line.playing()
        # A body that is no stream is given unasked, as a real one would be.
        is_stream = len(reply.sizes) > 1 and "content-length" not in reply.headers
        trickles = is_stream or reply.outcome.error or reply.outcome.closed_early
        try:
            for step in wire.play(reply, cancellable=True):
                if not isinstance(step, bytes):
                    await asyncio.sleep(step)
                    continue
                line.give(step)
                if trickles:
                    await line.wanted()
            line.give(b"")
        except Failure as failure:
            line.fail(line.error_for(failure))
        except FieldtapeError as error:
            line.fail(error)

"""The state of a gRPC call that is being played. It does no I/O, and its user does the locking."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ....cassettes.errors import Miss
from ....cassettes.kinds.grpc import CODES
from ....cassettes.model import Event, GrpcOutcome, GrpcRequest
from ....cassettes.protocols.grpc import metadata, reading, writing
from ....cassettes.protocols.grpc.fields import Fields, from_rows
from ...tape.script import Script
from .recording import CANCEL

CANCELLED = CODES.index("CANCELLED")
# Clients do not retry on this one.
_MISSED = CODES.index("FAILED_PRECONDITION")
_Pairs = list[tuple[str, str | bytes]]


class Status(NamedTuple):
    """How a call has ended."""

    code: int
    details: str
    trailing: _Pairs
    debug: str = ""


class PlayedCall:
    """What the server has said so far. As in grpcio, the status comes after the last message is read."""

    def __init__(self, script: Script[GrpcRequest, GrpcOutcome], *, is_streamed: bool) -> None:
        self.head: _Pairs | None = None
        self.status: Status | None = None
        self._script, self._is_streamed = script, is_streamed
        self._message: bytes | None = None
        self._rows: tuple[str, ...] = ()
        self._fields: Fields = {}

    @property
    def can_read(self) -> bool:
        """Whether `read` has an answer."""
        return self._message is not None or self.status is not None

    def read(self) -> bytes | None:
        """Take the next message, or None after the last."""
        message, self._message = self._message, None
        return message

    def on_tape_end(self, cancel: Callable[[int, str], None]) -> None:
        """Have the end of the tape cancel the call."""
        self._script.on_tape_end = lambda: cancel(CANCELLED, "The tape has ended.")

    def send(self, message: bytes | None, descriptor: Any = None) -> None:
        """Pass on a message of a stream, or with None its end."""
        if self._is_streamed and not self.status:
            self._script.send(b"" if message is None else reading.to_line(message, descriptor, {}))

    def cancel(self, code: int, details: str) -> None:
        """End the call for its caller. What it has sent must still match."""
        if self.status:
            return
        self._end(Status(code, details, []))
        self._message = None
        self._script.mark(*CANCEL)
        self._script.hurry()
        while isinstance(self._script.receive(), Event):
            pass

    def advance(self) -> float | None:
        """Play up to the next message. Return the seconds after which to try again, if time can help."""
        while not self.can_read:
            event = self._script.receive()
            if isinstance(event, float | int):
                return event
            if event is None:
                self._finish()
            elif event.channel == "head":
                self.head = metadata.from_block(self._script.likely_outcome.headers, self._table())
            else:
                self._receive(event.data)
        return None

    def _table(self) -> Fields:
        if (rows := self._script.likely_outcome.fields) is not self._rows:
            self._rows, self._fields = rows, from_rows(rows)
        return self._fields

    def _receive(self, line: bytes) -> None:
        self.head = self.head or []
        try:
            self._message = writing.from_line(line, self._script.likely_outcome.received_type, self._table())
        except ImportError:
            self._miss(self._script.overrun("Its messages need protobuf: pip install 'fieldtape[grpc]'"))
        except writing.UNFIT as error:
            self._miss(self._script.overrun(f"A message in it does not fit its `fields` ({error!r})."))

    def _finish(self) -> None:
        outcome = self._script.outcome
        if self._script.miss or not outcome:
            self._miss(self._script.miss)
        else:
            trailing = metadata.from_block(outcome.trailers, self._table())
            self._end(Status(CODES.index(outcome.code), outcome.message or "", trailing, outcome.debug or ""))

    def _miss(self, miss: Miss | None) -> None:
        self._end(Status(_MISSED, str(miss), []))

    def _end(self, status: Status) -> None:
        self.head, self.status = self.head or [], status

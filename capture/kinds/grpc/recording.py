"""Note what passes in a real gRPC call, as its caller gets it."""

import threading
from dataclasses import replace
from typing import Any

from ....cassettes._base import clock
from ....cassettes.kinds.grpc import CODES
from ....cassettes.model import GrpcOutcome, GrpcRequest
from ....cassettes.protocols.grpc import metadata, reading
from ....cassettes.protocols.grpc.fields import Fields, to_rows
from ...tape.draft import Draft

#: The marks for the initial metadata, and for a caller that ends the call.
HEAD, CANCEL = ("head", b"metadata"), ("cancel", b"the client's cancel")


class RecordedCall:
    """Writes one call to a draft. Any thread may tell it what has happened."""

    def __init__(
        self, draft: Draft[GrpcRequest, GrpcOutcome], fields: Fields, sent_type: Any, received_type: Any
    ) -> None:
        self._draft, self._fields = draft, fields
        self._sent_type, self._received_type = sent_type, received_type
        self._changed = threading.Condition()
        self._headers: str | None = None
        self._status: GrpcOutcome | None = None
        self._has_head = False
        self._is_sending = draft.request.streamed
        self._reads = 0
        #: Whether its end is near and will be told without the caller's help, as for a future.
        self.ends_by_itself = False
        draft.on_tape_end = self._end_with_tape

    def never_began(self) -> None:
        """Drop the call, because grpcio has refused its arguments."""
        self._draft.is_fake, self._draft.on_tape_end = True, None

    def send(self, message: bytes | None, descriptor: Any = None) -> None:
        """Note a message of a stream, or with None its end."""
        with self._changed:
            if self._is_sending and not self._status:
                self._sent_type, self._is_sending = descriptor or self._sent_type, message is not None
                line = b"" if message is None else reading.to_line(message, descriptor, self._fields)
                self._draft.add("sent", line)

    def reading(self, change: int) -> None:
        """Count the reads under way. The status may be told before they return, and must be noted after."""
        with self._changed:
            self._reads += change
            self._end_if_due()

    def head(self, initial: metadata.Metadata | None) -> None:
        """Note the initial metadata, once it has come."""
        with self._changed:
            if initial is not None and not self._has_head and not self._draft.outcome:
                self._has_head, self._headers = True, metadata.to_block(initial, self._fields)
                self._draft.add(*HEAD)

    def receive(self, message: object) -> None:
        """Note a message, if that is what a read has returned."""
        with self._changed:
            if isinstance(message, bytes) and not self._draft.outcome:
                self.head(())
                self._draft.add("received", reading.to_line(message, self._received_type, self._fields))

    def end(
        self, code: int, details: str | None, trailing: metadata.Metadata | None, debug: str | None
    ) -> None:
        """Note the status."""
        with self._changed:
            if not self._status:
                name = CODES[code] if 0 <= code < len(CODES) else "UNKNOWN"
                trailers = metadata.to_block(trailing, self._fields)
                self._status = GrpcOutcome(
                    name, trailers=trailers, debug=debug or None, message=details or None
                )
                self._end_if_due()

    def cancel(self, *, unfinished: bool = False) -> None:
        """Note that the caller has ended the call."""
        with self._changed:
            if not self._status:
                self._draft.add(*CANCEL)
                self._status = GrpcOutcome("CANCELLED", cancelled=True, unfinished=unfinished)
            self._reads = 0
            self._end_if_due()

    def _end_if_due(self) -> None:
        if self._status and self._reads <= 0 and not self._draft.outcome:
            outcome = replace(
                self._status,
                headers=self._headers,
                sent_type=self._sent_type and self._sent_type.full_name,
                received_type=self._received_type and self._received_type.full_name,
                fields=to_rows(self._fields),
                input_left=self._is_sending and not self._status.cancelled,
            )
            self._draft.end(outcome)
            self._changed.notify_all()

    def _end_with_tape(self, deadline: float) -> None:
        with self._changed:
            if self.ends_by_itself and not self._draft.outcome:
                self._changed.wait(max(0, deadline - clock.ticks()))
            self.cancel(unfinished=True)

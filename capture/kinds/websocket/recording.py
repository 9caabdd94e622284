"""Record the bytes of a real WebSocket connection as messages."""

import threading
from dataclasses import replace

import h11
from wsproto.frame_protocol import ParseFailed

from ....cassettes._base.text import to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds.process import LEFT_RUNNING
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http.headers import to_header_block
from ...tape.draft import WebSocketDraft
from ..http import failures, wire
from .frames import Reader


class WebSocketRecorder:
    """Records both directions of one connection. Any thread may call it."""

    def __init__(self, draft: WebSocketDraft) -> None:
        self._draft = draft
        self._lock = threading.Lock()
        self._request: wire.RequestReader | None = wire.RequestReader("")
        self._response = wire.response_parser("GET", ("Upgrade", "websocket"))
        self._from_client, self._from_server = Reader(from_client=True), Reader(from_client=False)
        self._outcome = HttpOutcome()
        draft.on_tape_end = self._wrap_up

    def failed(self, error: BaseException) -> None:
        """Record that the connection could not be made."""
        self._draft.is_fake |= failures.is_typed(error)
        is_cancelled = not isinstance(error, Exception)
        cause = "connect-timeout" if is_cancelled else failures.name_of(error, connecting=True)
        self._end(error=cause, message=str(error.__cause__ or error))

    def sent(self, data: bytes) -> None:
        """Record bytes from the client."""
        with self._lock:
            if not self._request:
                self._record_frames(self._from_client, "sent", data)
            elif request := self._request.feed(data):
                self._request = None
                self._draft.request = replace(self._draft.request, headers=to_header_block(request.headers))

    def received(self, data: bytes) -> None:
        """Record bytes from the server. Empty bytes end the connection."""
        with self._lock:
            if self._outcome.status != 101:
                data = self._handshake(data)
            elif not data:
                self._end(error="dropped")
            self._record_frames(self._from_server, "received", data)

    def client_closed(self) -> None:
        """Record that the client disconnected without a close frame."""
        with self._lock:
            self._draft.add("sent", b"")
            self._end()

    def gave_up(self) -> None:
        """Record that the caller stopped waiting for a message."""
        with self._lock:
            if self._draft.outcome is None:
                self._draft.tally("running")

    def _handshake(self, data: bytes) -> bytes:
        self._response.receive_data(data)
        try:
            while (event := self._response.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Response | h11.InformationalResponse):
                    headers = to_header_block(event.headers.raw_items())
                    self._outcome = HttpOutcome(event.status_code, to_text(event.reason), headers=headers)
                    self._draft.add("head", b"%d" % event.status_code)
                elif isinstance(event, h11.Data):
                    self._draft.add("body", bytes(event.data))
                else:
                    self._end()
                    return b""
        except h11.RemoteProtocolError:
            self._end(error="dropped")
        return bytes(self._response.trailing_data[0]) if self._outcome.status == 101 else b""

    def _record_frames(self, reader: Reader, channel: str, data: bytes) -> None:
        if not data or self._draft.outcome is not None:
            return
        try:
            for message in reader.feed(data):
                if message.type == "close" and channel == "sent":
                    self._draft.add("close", b"client")
                elif message.type != "ping":
                    self._draft.add(channel, message.line)
                    if message.type == "close":
                        self._end()
        except ParseFailed as error:
            self._draft.error = FieldtapeError(
                f"{self._draft.logged.url} broke the WebSocket protocol ({error}), so nothing was stored."
            )
            self._end()

    def _end(self, *, error: str | None = None, message: str | None = None, unfinished: bool = False) -> None:
        if self._draft.outcome is None:
            self._draft.end(replace(self._outcome, error=error, message=message, unfinished=unfinished))

    def _wrap_up(self, _deadline: float) -> None:
        with self._lock:
            if self._draft.outcome is None and self._outcome.status in (None, 101):
                self._draft.add(*LEFT_RUNNING)
                self._end(unfinished=True)
            self._end()

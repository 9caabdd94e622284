"""Replay the server's side of a WebSocket connection into one end of a socket pair."""

import socket
from collections.abc import Callable
from contextlib import suppress

from wsproto.frame_protocol import ParseFailed
from wsproto.utilities import generate_accept_token

from ....cassettes._base.text import to_text
from ....cassettes.model import Event
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.websocket import Message
from ...tape.script import WebSocketScript
from ..http import wire
from ..http.failures import Failure
from ..process.pumping import pipes
from ..process.pumping.pump import ScriptPump
from .frames import Reader

_CLOSE_ON_MISS = Message("close", b"1011 fieldtape has no recording of this")
_CLOSE_CODES = range(1000, 5000)
_NO_STATUS = "1005"
_STALE_HEADERS = ("sec-websocket-accept", "sec-websocket-extensions", "content-length", "transfer-encoding")


class ClientEnd(socket.socket):
    """The client's end of a replayed connection."""

    #: Tells the replay that the caller stopped waiting for a message.
    gave_up: Callable[[], None]


def connect(script: WebSocketScript) -> ClientEnd:
    """Return the client's end of a replayed connection. Raises `Failure` if the recorded one failed."""
    if script.outcome and script.outcome.error and script.outcome.error != "dropped":
        raise Failure(script.outcome.error, script.outcome.message or "")
    client_end, server_end = socket.socketpair()
    pump = _ReplayServer(script, pipes.hold(server_end.detach()))
    pump.start()
    pump.forget()
    end = ClientEnd(fileno=client_end.detach())
    end.gave_up = pump.gave_up
    return end


class _ReplayServer(ScriptPump):
    def __init__(self, script: WebSocketScript, fd: int) -> None:
        super().__init__(0, script)
        self._source = fd
        self._outlet = pipes.Outlet(pipes.hold_copy(fd))
        self._request = wire.RequestReader("")
        self._key: bytes | None = None
        self._reader = Reader(from_client=True)
        self._partial_line = b""
        self._pause: float | None = None
        self._client_close: Message | None = None
        self._is_open = self._sent_close = False
        script.on_tape_end = self._wrap_up

    def step(self) -> None:
        while (data := pipes.read_ready(self._source)) is not None:
            self._on_client_data(data)
        if self._key is None and self._source >= 0 and not self._tape_ended:
            return
        while isinstance(due := self._script.receive(), Event):
            self._play_event(due)
        self._pause = due
        if self._script.miss:
            self._send(_CLOSE_ON_MISS)
        elif self._client_close:
            self._send(self._client_close)
        self._outlet.flush()
        # After a close of its own, a server waits for the client's.
        is_over = self._client_close or self._tape_ended or (due is None and not self._sent_close)
        if is_over or self._source < 0:
            self._source = pipes.release(self._source)
            self._outlet.finish()

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        wanted = {self._source: pipes.READABLE} | self._outlet.wanted
        return (wanted, self._pause) if max(wanted) >= 0 else None

    def close(self) -> None:
        with self.lock:
            self._source = pipes.release(self._source)
            self._outlet.close()

    def gave_up(self) -> None:
        with self.lock:
            self._script.mark("running", b"1")
            self.step_now()

    def note(self, channel: str, data: bytes) -> None:
        """Ignore a signal, since a WebSocket has no process."""

    def exited(self, code: int) -> None:
        """Ignore an exit code, since a WebSocket has no process."""

    def _on_client_data(self, data: bytes) -> None:
        if not data:
            self._source = pipes.release(self._source)
            self._script.send(b"")
            self._script.hurry()
        elif self._key is None:
            if request := self._request.feed(data):
                keys = (value for name, value in request.headers if name.lower() == b"sec-websocket-key")
                self._key = next(keys, b"")
        else:
            with suppress(ParseFailed):
                for message in self._reader.feed(data):
                    self._on_client_message(message)

    def _on_client_message(self, message: Message) -> None:
        if message.type == "ping":
            self._outlet.write(bytes(self._reader.protocol.pong(message.data)))
        elif message.type == "close":
            self._client_close = message
            self._script.mark("close", b"client")
            self._script.send(b"")
            self._script.hurry()
        elif not self._sent_close:
            self._script.send(message.line)

    def _play_event(self, event: Event) -> None:
        if event.channel == "head":
            self._answer_handshake()
        elif event.channel == "received":
            *lines, self._partial_line = (self._partial_line + event.data).split(b"\n")
            for line in lines:
                self._send(Message.of(line))

    def _answer_handshake(self) -> None:
        recording = self._script.recordings[0]
        self._is_open = recording.status == 101
        headers = Headers.parse(recording.outcome.headers).without(*_STALE_HEADERS)
        if self._is_open:
            headers.append(("Sec-WebSocket-Accept", to_text(generate_accept_token(self._key or b""))))
        else:
            headers.append(("Content-Length", str(len(recording.body))))
        self._outlet.write(wire.head(recording.outcome, headers) + recording.body)

    def _send(self, message: Message) -> None:
        if self._sent_close or not self._is_open:
            return
        protocol, text = self._reader.protocol, message.data.decode(errors="replace")
        if message.type == "close":
            self._sent_close = True
            code, _, reason = text.partition(" ")
            is_valid = code.isdecimal() and int(code[:5]) in _CLOSE_CODES and code != _NO_STATUS
            frame = protocol.close(int(code), reason) if is_valid else protocol.close()
        else:
            frame = protocol.send_data(text if message.type == "text" else message.data)
        self._outlet.write(bytes(frame))

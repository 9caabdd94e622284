"""Replay: the server's side of a connection, played into one end of a socket pair."""

import socket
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
from ..process import pipes
from ..process.pump import ScriptPump
from .frames import Reader

_MISSED = Message("close", b"1011 fieldtape has no recording of this")


def connect(script: WebSocketScript) -> socket.socket:
    """The client's end of a connection to a recording. Raises `Failure` if that had none."""
    if script.outcome and script.outcome.error and script.outcome.error != "dropped":
        raise Failure(script.outcome.error, (script.outcome.message or ""))
    theirs, ours = socket.socketpair()
    pump = _StandIn(script, pipes.hold(ours.detach()))
    pump.start()
    pump.forget()
    return theirs


class _StandIn(ScriptPump):
    def __init__(self, script: WebSocketScript, line: int) -> None:
        super().__init__(0, script)
        self._source = line
        self._outlet = pipes.Outlet(pipes.hold_copy(line))
        self._request = wire.RequestReader("")
        self._key: bytes | None = None
        self._reader = Reader(from_client=True)
        self._held = b""
        self._pause: float | None = None
        self._farewell: Message | None = None
        self._is_open = self._said_close = False
        script.on_tape_end = self._wrap_up

    def step(self) -> None:
        while (data := pipes.read_ready(self._source)) is not None:
            self._hear(data)
        if self._key is None and self._source >= 0 and not self._tape_ended:
            return
        while isinstance(due := self._script.receive(), Event):
            self._give(due)
        self._pause = due
        if self._script.miss or self._farewell:
            self._say(_MISSED if self._script.miss else self._farewell or _MISSED)
        self._outlet.flush()
        # After a close of its own, a server waits for the client's.
        is_over = self._farewell or self._tape_ended or (due is None and not self._said_close)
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

    def note(self, channel: str, data: bytes) -> None:
        """There is no process to signal."""

    def exited(self, code: int) -> None:
        """There is no process to end."""

    def _hear(self, data: bytes) -> None:
        if not data:
            self._source = pipes.release(self._source)
            self._script.send(b"")
            self._script.hurry()
        elif self._key is None:
            if request := self._request.feed(data):
                self._key = next(
                    (value for name, value in request.headers if name.lower() == b"sec-websocket-key"), b""
                )
        else:
            with suppress(ParseFailed):
                for message in self._reader.feed(data):
                    self._take(message)

    def _take(self, message: Message) -> None:
        if message.type == "ping":
            self._outlet.write(bytes(self._reader.protocol.pong(message.data)))
        elif message.type == "close":
            self._farewell = message
            self._script.mark("close", b"client")
            self._script.send(b"")
            self._script.hurry()
        elif not self._said_close:
            self._script.send(message.line)

    def _give(self, event: Event) -> None:
        if event.channel == "head":
            self._accept()
        elif event.channel == "received":
            *lines, self._held = (self._held + event.data).split(b"\n")
            for line in lines:
                self._say(Message.of(line))

    def _accept(self) -> None:
        recording = self._script.recordings[0]
        self._is_open = recording.status == 101
        headers = Headers.parse(recording.outcome.headers)
        headers = headers.without(
            "sec-websocket-accept", "sec-websocket-extensions", "content-length", "transfer-encoding"
        )
        if self._is_open:
            headers.append(("Sec-WebSocket-Accept", to_text(generate_accept_token(self._key or b""))))
        else:
            headers.append(("Content-Length", str(len(recording.body))))
        self._outlet.write(wire.head(recording.outcome, headers) + recording.body)

    def _say(self, message: Message) -> None:
        if self._said_close or not self._is_open:
            return
        protocol, text = self._reader.protocol, message.data.decode(errors="replace")
        if message.type == "close":
            self._said_close = True
            code, _, reason = text.partition(" ")
            frame = (
                protocol.close(int(code), reason)
                if code.isdecimal() and 999 < int(code[:5]) < 5000 and code != "1005"
                else protocol.close()
            )
        else:
            frame = protocol.send_data(text if message.type == "text" else message.data)
        self._outlet.write(bytes(frame))

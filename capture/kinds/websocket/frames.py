"""Assemble a WebSocket's bytes into complete messages."""

from collections.abc import Iterator

from wsproto.frame_protocol import Frame, FrameProtocol, Opcode

from ....cassettes.protocols.websocket import Message

_BAD_GATEWAY = 1014


class _Protocol(FrameProtocol):
    def _process_close(self, frame: Frame) -> Frame:
        """Accept the one registered close code that wsproto does not know."""
        if isinstance(data := frame.payload, bytes | bytearray) and data[:2] == _BAD_GATEWAY.to_bytes(2):
            return frame._replace(payload=(_BAD_GATEWAY, data[2:].decode(errors="replace")))
        return super()._process_close(frame)


class Reader:
    """Reads one direction. It yields "ping" messages as well as the types that are stored."""

    def __init__(self, *, from_client: bool) -> None:
        self.protocol = _Protocol(client=not from_client, extensions=[])
        self._parts: list[bytes] = []

    def feed(self, data: bytes) -> Iterator[Message]:
        """Yield the messages that these bytes complete. Raises wsproto's `ParseFailed` on invalid frames."""
        self.protocol.receive_bytes(data)
        for frame in self.protocol.received_frames():
            payload = frame.payload
            if isinstance(payload, tuple):
                yield Message("close", f"{int(payload[0])} {payload[1]}".encode())
            elif frame.opcode is Opcode.PING:
                yield Message("ping", bytes(payload))  # pyright: ignore[reportArgumentType]
            elif frame.opcode is not Opcode.PONG:
                self._parts.append(payload.encode() if isinstance(payload, str) else bytes(payload))
                if frame.message_finished:
                    whole, self._parts = b"".join(self._parts), []
                    yield Message("text" if isinstance(payload, str) else "binary", whole)

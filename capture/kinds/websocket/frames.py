"""Whole messages from a WebSocket's bytes."""

from collections.abc import Iterator

from wsproto.frame_protocol import FrameProtocol, Opcode

from ....cassettes.protocols.websocket import Message


class Reader:
    """Reads one direction. Besides the types that are stored, it gives "ping"."""

    def __init__(self, *, from_client: bool) -> None:
        self.protocol = FrameProtocol(client=not from_client, extensions=[])
        self._parts: list[bytes] = []

    def feed(self, data: bytes) -> Iterator[Message]:
        """Take bytes. Raises wsproto's `ParseFailed` if they break the protocol."""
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

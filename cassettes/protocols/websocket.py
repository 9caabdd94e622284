"""Store and read WebSocket messages, each as one line of a stream.

A text that fits on a line is stored as it is. Any other message starts with `\\text `, `\\binary ` or
`\\close `, and has `%` and line feeds escaped.
"""

import re
from typing import NamedTuple

_MARKED = re.compile(rb"(?s)\\(text|binary|close) (.*)")


class Message(NamedTuple):
    """A whole "text", "binary" or "close" message. A close holds its code, a space and its reason."""

    type: str
    data: bytes

    @staticmethod
    def of(line: bytes) -> "Message":
        """Parse one stored line."""
        if not (marked := _MARKED.fullmatch(line)):
            return Message("text", line)
        return Message(marked[1].decode(), marked[2].replace(b"%0A", b"\n").replace(b"%25", b"%"))

    @property
    def line(self) -> bytes:
        """The message as it is stored."""
        if self.type == "text" and b"\n" not in self.data and not self.data.startswith(b"\\"):
            return self.data + b"\n"
        return b"\\%s %s\n" % (self.type.encode(), self.data.replace(b"%", b"%25").replace(b"\n", b"%0A"))


def messages(stream: bytes) -> list[Message]:
    """Return the messages of one direction."""
    return [Message.of(line) for line in stream.split(b"\n")[:-1]]

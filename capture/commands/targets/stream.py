"""Tell a command's output from what the prefix and the script print around it."""

_NOISE_KEPT = 2**20


class Stream:
    """One of the prefix's streams, split at the markers."""

    def __init__(self, start: bytes, end: bytes, room: int = 0) -> None:
        self._kept = _NOISE_KEPT + room
        self._markers = [start, end]
        self._partial_marker = b""
        self.before = bytearray()
        self.after = bytearray()

    @property
    def started(self) -> bool:
        """Whether the command has started."""
        return len(self._markers) < 2

    @property
    def ended(self) -> bool:
        """Whether the command has ended."""
        return not self._markers

    def feed(self, data: bytes) -> bytes:
        """Take a chunk, and return the part of it that the command wrote."""
        if not self.started:
            self.before += data
            position = self.before.find(self._markers[0], -len(data) - len(self._markers[0]))
            if position < 0:
                del self.before[: -self._kept]
                return b""
            data = bytes(self.before[position + len(self._markers.pop(0)) :])
            del self.before[position:]
        if not self._markers:
            self.after += data[: max(0, self._kept - len(self.after))]
            return b""
        marker = self._markers[0]
        data, found, rest = (self._partial_marker + data).partition(marker)
        if found:
            self._markers.clear()
            self.after += rest
            return data
        cut = data.rfind(marker[:1], -len(marker))  # the chunk may end in the middle of the mark
        self._partial_marker = data[cut:] if cut >= 0 and marker.startswith(data[cut:]) else b""
        return data[: len(data) - len(self._partial_marker)]

"""Match terminal input as the program would read it, with ^D as its end."""

from ...cassettes.model import Event
from ..matching.index import Candidate
from .stream import Cursor, Dialog


class TerminalCursor(Cursor):
    """Treats Enter and a line feed alike, and accepts a line that is typed one key at a time."""

    # `capture run --pty --stdin` ends its input with ^D, and cannot tell whether the program wanted that.
    awaits_end = False

    def __init__(self, candidate: Candidate, dialog: Dialog) -> None:
        super().__init__(candidate, dialog)
        self._expected = self._expected.replace(b"\r", b"\n")
        self._has_end = any(event[1:] == (dialog.kind.input, b"") for event in self._events)
        self._saw_end = False

    def feed(self, sent: bytearray, *, ended: bool) -> None:
        """Match the keys so far. An unfinished line that differs may still turn out to match."""
        keys = sent.replace(b"\r", b"\n")
        if self._has_end and keys.count(b"\x04") > self._expected.count(b"\x04"):
            keys, self._saw_end = keys.rstrip(b"\x04"), True
        super().feed(keys, ended=ended or self._saw_end)
        if not ended and not self.has_all_input and not keys.endswith((b"\n", b"\x03", b"\x04")):
            self.diverged = False

    def next_event(self, *, ended: bool) -> Event | None:
        """Return the next event, counting ^D as the end of the input."""
        return super().next_event(ended=ended or self._saw_end)

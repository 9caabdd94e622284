"""Record a real response in a draft while it passes to the caller."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from ....cassettes._base import clock
from ....cassettes._base.text import to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http import codings, packing
from ....cassettes.protocols.http.headers import Headers, to_header_block
from ....cassettes.protocols.http.response import ends_its_protocol, has_body
from ...tape import waiting
from ...tape.draft import HttpDraft
from . import failures, origins

# A caller that polls must not make the replay as slow as the real call.
_MAX_TIMEOUTS = 3


class ResponseRecorder:
    """Records one response. The first ending (complete, failed or abandoned) is the one that counts.

    A compressed body is stored decoded, with the packing that compresses it again. A `raw` caller does not
    decode by itself, and may check a checksum, so for one the gzip is stored too if no packing gives it.
    """

    def __init__(
        self, draft: HttpDraft, *, raw: bool = False, listener: Callable[[bytes], None] | None = None
    ) -> None:
        #: The head, once it has come.
        self.outcome = HttpOutcome()
        self._draft = draft
        self._raw = raw
        self._listener = listener
        self._decode: Callable[[bytes], bytes] | None = None
        self._bytes_left: int | None = None
        self._coding = ""
        self._compressed = bytearray()
        self._timeouts = 0
        draft.request = replace(
            draft.request, origins=origins.of_recording(draft.request, draft.request.method)
        )
        draft.on_tape_end = self._on_tape_end
        draft.restart_clock()
        waiting.listeners.add(self._note_timeout)

    @property
    def headers(self) -> Headers:
        """The headers, as the server sent them."""
        return Headers.parse(self.outcome.headers)

    def head(
        self,
        status: int,
        reason: bytes,
        version: bytes,
        headers: Iterable[tuple[bytes, bytes]],
    ) -> None:
        """Record the status and headers."""
        block = to_header_block(headers)
        stored_version = None if version == b"HTTP/1.1" else to_text(version)
        self.outcome = HttpOutcome(status, to_text(reason), stored_version, block)
        self._draft.add("head", b"%d" % status)
        parsed = Headers.parse(block)
        length = parsed.get("content-length") or ""
        if length.isdecimal() and "transfer-encoding" not in parsed:
            self._bytes_left = int(length)
        if self._bytes_left == 0 or not has_body(self._draft.request.method, status):
            self.end()
            return
        self._coding = parsed.get("content-encoding") or ""
        try:
            self._decode = codings.decoder(self._coding, self._draft.limit)
        except FieldtapeError as error:
            self._draft.error = error
        if self._decode:
            self.outcome = replace(self.outcome, decoded=True, packing=packing.UNKNOWN)

    def chunk(self, data: bytes, *, continued: bool = False) -> bytes:
        """Record part of the body, and return it unchanged. `continued` appends to the last chunk."""
        if self._draft.outcome is not None:
            return data
        try:
            plain = self._decode(data) if self._decode else data
        except codings.Undecodable as error:
            if self._compressed:
                self.fail("undecodable", str(error))
                return data
            plain, self._decode = data, None  # It was never compressed.
            self.outcome = replace(self.outcome, decoded=False, packing=None)
        self._add("body", plain, continued)
        if self._decode:
            self._compressed += data
        if self._listener and plain:
            self._listener(plain)
        if self._bytes_left is not None:
            self._bytes_left -= len(data)
            if self._bytes_left <= 0:  # a caller that has it all need not read on to find the end
                self.end()
        return data

    def end(self) -> None:
        """Record that the response is complete."""
        if self._compressed and self._draft.outcome is None:
            sent, self._compressed = bytes(self._compressed), bytearray()
            plain = [data for _, channel, data in self._draft.logged.interaction.events if channel == "body"]
            found = packing.packing_of(self._coding, plain or [b""], sent)
            self.outcome = replace(self.outcome, packing=found)
            if found == packing.UNKNOWN and self._raw and self._coding.lower() == "gzip":
                self._add("compressed", sent, continued=False)
        self._finish(self.outcome)

    def fail(self, name: str, message: str = "", raised: str | None = None) -> None:
        """Record a failure. `raised` names the client's exception, where several fit that failure."""
        self._finish(replace(self.outcome, error=name, message=message or name, raised=raised), "error")

    def fail_with(self, error: BaseException, *, connecting: bool) -> None:
        """Record the failure that an exception reports."""
        self._draft.is_fake |= failures.is_typed(error)
        self.fail(failures.name_of(error, connecting=connecting), str(error.__cause__ or error))

    def leave(self, *, cancelled: bool = False) -> None:
        """Record that the caller stopped reading, or was `cancelled` while it waited for more."""
        if self._draft.outcome is not None:
            return
        if ends_its_protocol(self._draft.request.method, self._draft.logged.interaction.body):
            self._finish(self.outcome)
            return
        self._finish(replace(self.outcome, closed_early=True, cancelled=cancelled), "closed")

    def reject(self, cause: str) -> None:
        """Fail the recording, because the response is not valid HTTP."""
        server = self._draft.kind.subject(self._draft.request)
        self._draft.error = FieldtapeError(
            f"The answer from {server} is not valid HTTP ({cause}), so nothing was stored.\n"
            f"To leave that host out: passthrough=[{server!r}]"
        )
        self.end()

    def _add(self, channel: str, data: bytes, continued: bool) -> None:
        join_within = math.inf if continued else 0
        if data and not self._draft.add(channel, data, join_within=join_within) and self._draft.error:
            raise self._draft.error

    def _note_timeout(self) -> None:
        self._timeouts += 1
        if self._timeouts <= _MAX_TIMEOUTS:
            self._draft.add("running", b"1")

    def _finish(self, outcome: HttpOutcome, mark: str = "") -> None:
        waiting.listeners.discard(self._note_timeout)
        if self._draft.outcome is None:
            if mark:
                self._draft.add(mark, (outcome.error or "early").encode())
            self._draft.end(outcome)

    def _on_tape_end(self, deadline: float) -> None:
        while self._draft.outcome is None and not self.outcome.status and clock.ticks() < deadline:
            clock.sleep(0.005)  # another thread may be about to get its answer
        self.leave()

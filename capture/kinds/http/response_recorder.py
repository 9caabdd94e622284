"""Record a real response in a draft while it passes to the caller."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from ....cassettes._base import clock
from ....cassettes._base.text import to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.headers import Headers, to_header_block
from ....cassettes.protocols.http.response import has_body
from ...tape.draft import HttpDraft
from . import failures
from .failures import Failure


class ResponseRecorder:
    """Records one response. The first ending (complete, failed or abandoned) is the one that counts.

    A compressed body is decoded here, so that the caller sees what it will see on replay. A `raw`
    caller would not decode it by itself, and may check its checksum, so gzip is left as it is for one.
    """

    def __init__(
        self, draft: HttpDraft, *, raw: bool = False, listener: Callable[[bytes], None] | None = None
    ) -> None:
        #: The head, once it has come.
        self.outcome = HttpOutcome()
        #: The caller must be given `headers` and what `chunk` returns, not what the server sent.
        self.rewritten = False
        self._draft = draft
        self._raw = raw
        self._listener = listener
        self._decode: Callable[[bytes], bytes] | None = None
        self._bytes_left: int | None = None
        self._may_be_mislabelled = False
        draft.on_tape_end = self._on_tape_end
        draft.restart_clock()

    @property
    def headers(self) -> Headers:
        """The headers that describe the decoded body."""
        return self.outcome.served_headers(self._draft.request.method, None)

    @property
    def undecided(self) -> bool:
        """Whether it is not yet known if the response must be rewritten."""
        return not self.outcome.status or (self.rewritten and self._may_be_mislabelled)

    def head(
        self,
        status: int,
        reason: bytes,
        version: bytes,
        headers: Iterable[tuple[bytes, bytes]],
        *,
        can_wait: bool = False,
    ) -> None:
        """Record the status and headers. `can_wait` means that they are held back while `undecided`."""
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
        coding = parsed.get("content-encoding")
        try:
            self._decode = codings.decoder(coding, self._draft.limit)
        except FieldtapeError as error:
            self._draft.error = error
        if self._decode:
            self.outcome = replace(self.outcome, decoded=True)
            is_raw_gzip = self._raw and (coding or "").lower() == "gzip"
            self.rewritten = not (is_raw_gzip or self._draft.verbatim)
            self._may_be_mislabelled = not self.rewritten or (can_wait and self._bytes_left is not None)

    def chunk(self, data: bytes, *, continued: bool = False) -> bytes:
        """Record part of the body, and return it for the caller. `continued` appends to the last chunk."""
        try:
            plain = self._decode(data) if self._decode else data
        except codings.Undecodable as error:
            if not self._may_be_mislabelled:
                self.fail("undecodable", str(error))
                raise Failure("undecodable", str(error)) from None
            # It was never compressed. The client gets it unchanged, as it would without a tape.
            plain, self._decode, self.rewritten = data, None, False
            self.outcome = replace(self.outcome, decoded=False)
        self._may_be_mislabelled = False
        self._add("body", plain, continued)
        if self._decode and not self.rewritten:
            self._add("compressed", data, continued)
        if self._listener and plain:
            self._listener(plain)
        if self._bytes_left is not None:
            self._bytes_left -= len(data)
            if self._bytes_left <= 0:  # a caller that has it all need not read on to find the end
                self.end()
        return plain if self.rewritten else data

    def end(self) -> None:
        """Record that the response is complete."""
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

    def _finish(self, outcome: HttpOutcome, mark: str = "") -> None:
        if self._draft.outcome is None:
            if mark:
                self._draft.add(mark, (outcome.error or "early").encode())
            self._draft.end(outcome)

    def _on_tape_end(self, deadline: float) -> None:
        while self._draft.outcome is None and not self.outcome.status and clock.ticks() < deadline:
            time.sleep(0.005)  # another thread may be about to get its answer
        self.leave()

"""Replay a recorded response as steps that any client's hook can follow."""

import datetime as dt
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ....cassettes._base import clock
from ....cassettes.model import UNDATED, Event, HttpInteraction, HttpOutcome, HttpRequest
from ....cassettes.protocols.http import codings, packing
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.http.response import CONNECT_FAILURES, ends_its_protocol, without_checksums
from ...tape import waiting
from ...tape.script import NEVER_GAVE_UP, HttpScript
from .failures import Failure

_EXPIRES = re.compile(r"(?i)(; *expires=)([^;]+)")
_NOT_COMPRESSED = b"\xff" * 8
_POLL_SECONDS = 0.005


class ResponsePlayer:
    """One recorded response. A step is a time to wait, None for the head, or part of the body.

    The steps end with the response, or by raising `Failure`, or `Miss` where the recording has no more.
    """

    def __init__(self, script: HttpScript, asked: HttpRequest | None = None, *, raw: bool = False) -> None:
        """Without `asked`, the body is served decoded. A `raw` client does not decode by itself."""
        self._script = script
        recording = script.whole()
        self.method: str = recording.request.method
        outcome = recording.outcome
        if outcome.closed_early and ends_its_protocol(self.method, recording.body):
            outcome = replace(outcome, closed_early=False, cancelled=False)
        self.outcome = served = outcome
        self._events = recording.events
        if outcome.status and not any(event.channel == "head" for event in self._events):
            self._events = (Event(0, "head", b""), *self._events)  # a hand-written cassette has no events
        self._channel = "body"
        is_exact = True
        if outcome.decoded:
            is_wanted = bool(outcome.packing and asked and _expects_coding(asked, recording))
            if (raw or is_wanted) and _has_its_gzip(recording):
                self._channel, served = "compressed", replace(outcome, decoded=False)
            elif is_wanted and (events := _compressed(self._events, outcome)):
                self._events, served = events, replace(outcome, decoded=False)
                is_exact = outcome.packing != packing.UNKNOWN
        self.sizes = [len(data) for _, channel, data in self._events if channel == self._channel]
        headers = outcome.headers or ""
        if (plain := without_checksums(headers)) != headers:
            is_changed = any(label.startswith(("path:", "secret:checksum")) for label in recording.redacted)
            if (
                is_changed
                or not is_exact
                or b"<secret:" in recording.body
                or recording.body != script.recordings[0].body
            ):
                served = replace(served, headers=plain)
        self.headers = served.served_headers(self.method, sum(self.sizes))
        if "expires=" in headers.lower():
            self.headers = _with_live_cookies(self.headers, recording.captured_at)
        #: The failure came before anything was sent, so some clients raise it while they send.
        self.never_connected = outcome.error in CONNECT_FAILURES and not outcome.status

    def steps(
        self, timeout: float | None = None, *, cancellable: bool = False
    ) -> Iterator[float | bytes | None]:
        """Yield the steps. `timeout` is how long the caller waits for one, and matters only with a pace."""
        pace, outcome = self._script.pace, self.outcome
        start, at = clock.ticks() if pace else 0.0, 0.0
        # A stream is finished by its last chunk. Of any other answer, the caller may want only the head.
        chunks_left = len(self.sizes)
        is_stream = chunks_left > 1 and "content-length" not in self.headers and (outcome.status or 0) < 300
        for at, channel, data in self._events:
            if channel == "running":
                if "timeout" not in (outcome.error or ""):  # That one was the client's own.
                    yield from _until_timeout(2 * at + 1)
                continue
            wait = start + at * pace - clock.ticks() if pace else 0.0
            if wait > 0 and channel != "closed":
                if timeout is not None and wait > timeout and not self.never_connected:
                    yield float(timeout)
                    raise Failure("timeout", "timed out")
                yield wait
            chunks_left -= channel == self._channel
            if not chunks_left if is_stream else channel == "head":
                yield from iter(self._script.turn, 0)
            if channel == "head":
                yield None
            elif channel == self._channel and data:
                yield data
        yield from iter(self._script.turn, 0)
        if outcome.hangs:
            yield float(min(self._script.patience, timeout or self._script.patience))
            if timeout is None:
                raise self._script.overrun(NEVER_GAVE_UP)
        if outcome.error == "undecodable" and "content-encoding" in self.headers:
            yield _NOT_COMPRESSED  # so that the client's own decoder fails
        if outcome.error:
            raise Failure(outcome.error, outcome.message or "", outcome.raised or "")
        if outcome.closed_early:
            if cancellable and outcome.cancelled:
                yield 2 * at + self._script.patience
            raise self._script.overrun(
                "The recording ends where its caller stopped reading, or its tool left the body out, "
                "and this caller wants more."
            )


def _until_timeout(seconds: float) -> Iterator[float]:
    """Yield short waits until one of the caller's time-outs has fired, as it did in the recording."""
    fired = threading.Event()
    waiting.listeners.add(fired.set)
    try:
        for _ in range(int(seconds / _POLL_SECONDS)):
            yield _POLL_SECONDS
            if fired.is_set():
                return
    finally:
        waiting.listeners.discard(fired.set)


def _expects_coding(asked: HttpRequest, recording: HttpInteraction) -> bool:
    """Whether a client would get the body compressed: it accepts that, or the server did not care."""
    used = set(codings.names(Headers.parse(recording.outcome.headers).get("content-encoding")))
    return used <= _accepted(asked) or not used <= _accepted(recording.request)


def _accepted(request: HttpRequest) -> set[str]:
    return set(re.findall(r"[\w-]+", (Headers.parse(request.headers).get("accept-encoding") or "").lower()))


def _has_its_gzip(recording: HttpInteraction) -> bool:
    """Whether the server's own gzip is stored, and still holds the body as this run sees it."""
    stored, body = recording.stream("compressed"), recording.body
    if not stored or not recording.outcome.packing:
        return bool(stored)
    return codings.unpacked(stored, "gzip", len(body)) == body


def _compressed(events: tuple[Event, ...], outcome: HttpOutcome) -> tuple[Event, ...] | None:
    """Return the events with the body compressed, or None if a compressor is not installed."""
    if not any(event.channel == "body" for event in events):
        events = (*events, Event(events[-1].at if events else 0, "body", b""))
    coding = Headers.parse(outcome.headers).get("content-encoding") or ""
    chunks = [event.data for event in events if event.channel == "body"]
    packed = packing.pack(coding, outcome.packing or "", chunks, is_complete=not outcome.is_cut_short)
    if packed is None:
        return None
    rest = iter(packed)
    return tuple(event._replace(data=next(rest)) if event.channel == "body" else event for event in events)


def _with_live_cookies(headers: Headers, captured_at: dt.datetime) -> Headers:
    """Give each cookie that has expired since it was recorded the lifetime that it had then."""
    from email.utils import formatdate, mktime_tz, parsedate_tz

    def renew(found: re.Match[str]) -> str:
        with suppress(ValueError, OverflowError):
            if captured_at != UNDATED and (date := parsedate_tz(found[2])):
                expires, then, now = mktime_tz(date), captured_at.timestamp(), time.time()
                # A server deletes a cookie by letting it expire at once.
                if then + 2 < expires < now + 60:
                    return found[1] + formatdate(now + expires - then, usegmt=True)
        return found[0]

    return Headers(
        (name, _EXPIRES.sub(renew, value) if name.lower() == "set-cookie" else value)
        for name, value in headers
    )

"""Replay a recorded response as steps that any client's hook can follow."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....cassettes._base import clock
from ....cassettes.model import Event
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.http.response import CONNECT_FAILURES
from ...tape.script import NEVER_GAVE_UP, HttpScript
from .failures import Failure

_CHECKSUM = re.compile(r"x-amz-c(?:hecksum|rc)|x-goog-hash|content-(?:md5|digest)")


class ResponsePlayer:
    """One recorded response. A step is a time to wait, None for the head, or part of the body.

    The steps end with the response, or by raising `Failure`, or `Miss` where the recording has no more.
    """

    def __init__(self, script: HttpScript, *, raw: bool = False) -> None:
        self._script = script
        recording = script.whole()
        self.method: str = recording.request.method
        self.outcome = outcome = recording.outcome
        self._events = recording.events
        if outcome.status and not any(event.channel == "head" for event in self._events):
            self._events = (Event(0, "head", b""), *self._events)  # a hand-written cassette has no events
        as_sent = raw and any(event.channel == "compressed" for event in self._events)
        self._channel = "compressed" if as_sent else "body"
        self.sizes = [len(data) for _, channel, data in self._events if channel == self._channel]
        served = replace(outcome, decoded=False) if as_sent else outcome
        self.headers = served.served_headers(self.method, sum(self.sizes))
        if recording.redacted and _CHECKSUM.search((outcome.headers or "").lower()):
            has_paths = any(label.startswith("path:") for label in recording.redacted)
            if has_paths or b"<secret:" in recording.body:  # redaction has made the checksums wrong
                self.headers = Headers(pair for pair in self.headers if not _CHECKSUM.match(pair[0].lower()))
        #: The failure came before anything was sent, so some clients raise it while they send.
        self.never_connected = outcome.error in CONNECT_FAILURES and not outcome.status

    def steps(
        self, timeout: float | None = None, *, cancellable: bool = False
    ) -> Iterator[float | bytes | None]:
        """Yield the steps. `timeout` is how long the caller waits for one, and matters only with a pace."""
        pace, outcome = self._script.pace, self.outcome
        start, at = clock.ticks(), 0.0
        for at, channel, data in self._events:
            wait = start + at * pace - clock.ticks() if pace else 0.0
            if wait > 0 and channel != "closed":
                if timeout is not None and wait > timeout and not self.never_connected:
                    yield float(timeout)
                    raise Failure("timeout", "timed out")
                yield wait
            if channel == "head":
                yield None
            elif channel == self._channel and data:
                yield data
        if outcome.hangs:
            yield float(min(self._script.patience, timeout or self._script.patience))
            if timeout is None:
                raise self._script.overrun(NEVER_GAVE_UP)
        if outcome.error:
            raise Failure(outcome.error, outcome.message or "", outcome.raised or "")
        if outcome.closed_early:
            if cancellable and outcome.cancelled:
                yield 2 * at + self._script.patience
            raise self._script.overrun(
                "The recording ends where its caller stopped reading, and this caller wants more."
            )

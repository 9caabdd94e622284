"""`capture inbound`: write arriving messages to a journal, and then store them as a cassette."""

import codecs
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...cassettes._base import clock, files
from ...cassettes._base.quantities import count, size
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds.inbound import INBOUND
from ...cassettes.model import InboundRequest, Step
from ...cassettes.shape.distinct import Distinct
from ...cassettes.store import names, reading
from ...cassettes.store.editing import journal
from ..kinds.http.fetch import app_url
from ..kinds.inbound.sanitizer import Sanitizer
from ..kinds.inbound.webhook_listener import Webhooks
from ..kinds.listener import Listener, on_port
from ..kinds.process.pumping import pipes
from .common import CaptureSession

#: Gets a label (listening, got, new, note or warning) and a text.
Reporter = Callable[[str, str], None]

# The first messages are all reported, and after those only one in so many.
_REPORT_FIRST, _REPORT_EVERY = 20, 500
_BYTES_PER_MESSAGE = 1000  # An estimate of what a message adds to the file besides its body.


@dataclass(frozen=True)
class InboundOptions:
    """The options of `capture inbound`."""

    port: int | None
    host: str | None
    forward: str | None
    lines: bool
    count: int | None
    distinct: bool
    no_mask: bool


def capture_inbound(capture: CaptureSession, options: InboundOptions, report: Reporter) -> journal.Sealed:
    """Store what arrives until Ctrl-C, the count, the time limit or the end of the input."""
    if capture.via:
        raise FieldtapeError(
            "capture inbound cannot use --via.\n"
            "Pipe the target's messages in: ssh HOST tail -f LOG | fieldtape capture inbound NAME --lines"
        )
    if capture.takes > 1:
        raise FieldtapeError(
            "capture inbound has no takes: each message is a sample of its own. Use --count."
        )
    if options.forward:
        app_url(options.forward, "/")
    listener = None if options.lines else on_port(options.port or 0, options.host or "127.0.0.1")
    step = Step(
        capture="inbound",
        port=None if options.port is None else str(options.port),
        host=options.host,
        forward=options.forward,
        lines=options.lines,
        count=None if options.count is None else str(options.count),
        distinct=options.distinct,
        no_mask=options.no_mask,
    )
    with capture.running(step):
        collector = _Collector(capture, options, report)
    deadline = clock.ticks() + (capture.timeout or math.inf)

    def is_over() -> bool:
        return collector.is_full or clock.ticks() > deadline

    if listener:
        webhooks = Webhooks(capture.settings, options.forward, collector.keep, report)
        server = Listener(listener, webhooks.serve)
        with suppress(KeyboardInterrupt):
            report("listening", server.url)
            _wait(is_over)
        collector.is_full = True
        with suppress(KeyboardInterrupt):
            _wait(lambda: not webhooks.busy, capture.settings.patience)
        server.close()
    else:
        with suppress(KeyboardInterrupt):
            for line in _lines(capture.settings.max_message, is_over, report):
                collector.keep(InboundRequest(by="lines"), line)
    try:
        return collector.seal()
    except KeyboardInterrupt:
        words = names.command_words(capture.path, capture.settings)
        raise FieldtapeError(
            f"Interrupted. The messages are safe in the journal. Next: fieldtape accept {words}"
        ) from None


def _wait(until: Callable[[], bool], seconds: float = math.inf) -> None:
    deadline = clock.ticks() + seconds
    while not until() and clock.ticks() < deadline:
        time.sleep(0.02)


def _lines(limit: int, is_over: Callable[[], bool], report: Reporter) -> Iterator[bytes]:
    """Yield the lines of stdin that are not blank, without their line endings."""
    buffer, number, decoder = bytearray(), 0, None
    while not is_over():
        pipes.wait({0: pipes.READABLE}, 0.05)
        if (data := pipes.read_ready(0)) is None:
            continue
        if not number and not buffer and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            decoder = codecs.getincrementaldecoder("utf-16")("replace")  # PowerShell pipes UTF-16.
        if decoder and data:
            data = decoder.decode(data).encode()
            if not data:  # Only part of a character has arrived.
                continue
        *ends, rest = (data or b"\n").split(b"\n")
        for end in ends:
            line = bytes(buffer + end).removesuffix(b"\r")
            number += 1
            buffer.clear()
            if len(line) > limit:
                report("warning", f"dropped line {number:,}: it is longer than max_message ({size(limit)})")
            elif line.strip():
                yield line.removeprefix(codecs.BOM_UTF8) if number == 1 else line
        buffer += rest[: limit + 2 - len(buffer)]  # This is enough to tell that a line is too long.
        if not data:
            return


class _Collector:
    """Decides which messages are kept. Any number of threads may offer them."""

    def __init__(self, capture: CaptureSession, options: InboundOptions, report: Reporter) -> None:
        path, settings, add = capture.path, capture.settings, capture.appends
        self._report = report
        self._syncs = not options.lines  # No sender waits for a line to reach the disk.
        self._sanitizer = Sanitizer(settings, None if options.no_mask else os.urandom(32))
        self._distinct = Distinct() if options.distinct else None
        if recovered := journal.recover(path, settings):
            messages = count(len(recovered.messages), "message")
            report("note", f"recovered {messages} from an interrupted capture; this one adds to them")
            add = add or not recovered.pending
        earlier = reading.read(path, settings).interactions if add and path.exists() else ()
        if self._distinct:
            for message in earlier:
                self._distinct.news(message)
        self._capacity = settings.max_messages - len(earlier)
        self._bytes_left = settings.max_file // 2 - (path.stat().st_size if earlier else 0)
        self._wanted = options.count
        self._kept = 0
        self._lock = threading.Lock()
        self.is_full = self._capacity <= 0
        self._shown = settings.relative(path)
        with files.locked(path, self._shown):
            self._journal = journal.Journal(path, settings, *capture.redacted_step_and_metadata(), add=add)

    def keep(self, request: InboundRequest, body: bytes) -> bool:
        """Store a message, and return whether it may be acknowledged."""
        message = self._sanitizer.message(request, body)
        try:
            with self._lock:
                if self.is_full:
                    return False
                new_shape = self._distinct.news(message) if self._distinct else None
                if self._distinct and not new_shape:
                    return True
                self._journal.append(message)
                self._count(INBOUND.subject(message.request), len(body), new_shape)
            if self._syncs:
                self._journal.sync()  # Outside the lock, one sync can serve many senders.
        except OSError as error:
            self._report(
                "warning", f"a message could not be written, and was not acknowledged: {error.strerror}"
            )
            return False
        return True

    def seal(self) -> journal.Sealed:
        """Move the kept messages from the journal into the cassette."""
        if sealed := self._journal.seal():
            return sealed
        raise FieldtapeError(f"No new message arrived, so nothing was stored in {self._shown}.")

    def _count(self, subject: str, length: int, new_shape: str | None) -> None:
        self._kept += 1
        self._bytes_left -= length + _BYTES_PER_MESSAGE
        if new_shape:
            self._report("new", new_shape)
        elif self._kept <= _REPORT_FIRST or self._kept % _REPORT_EVERY == 0:
            self._report("got", f"message {self._kept:,}: {subject}, {count(length, 'byte')}")
        is_past_a_limit = self._kept >= self._capacity or self._bytes_left <= 0
        self.is_full = is_past_a_limit or self._kept == self._wanted
        if is_past_a_limit and self._kept != self._wanted:
            limit = "max_messages" if self._bytes_left > 0 else "max_file"
            self._report("warning", f"stopping: the cassette is at its limit, {limit}")

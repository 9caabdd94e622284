"""`capture inbound`: messages that arrive, through a journal into a cassette."""

import codecs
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
from ...cassettes.store import journal, names, reading
from ..kinds.http.fetch import app_url
from ..kinds.inbound.sanitizer import Sanitizer
from ..kinds.inbound.webhook_listener import Webhooks
from ..kinds.listener import Listener, on_port
from ..kinds.process import pipes
from .common import CaptureSession

#: Gets a label (listening, got, new, note or warning) and a text.
Reporter = Callable[[str, str], None]


@dataclass(frozen=True)
class Arrivals:
    """The options of `capture inbound`."""

    port: int | None
    host: str | None
    forward: str | None
    lines: bool
    count: int | None
    distinct: bool
    no_mask: bool


def capture_inbound(capture: CaptureSession, arrivals: Arrivals, report: Reporter) -> journal.Sealed:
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
    if arrivals.forward:
        app_url(arrivals.forward, "/")
    listener = None if arrivals.lines else on_port(arrivals.port or 0, arrivals.host or "127.0.0.1")
    step = Step(
        capture="inbound",
        port=None if arrivals.port is None else str(arrivals.port),
        host=arrivals.host,
        forward=arrivals.forward,
        lines=arrivals.lines,
        count=None if arrivals.count is None else str(arrivals.count),
        distinct=arrivals.distinct,
        no_mask=arrivals.no_mask,
    )
    with capture.running(step):
        collector = _Collector(capture, arrivals, report)
    deadline = capture.timeout and clock.ticks() + capture.timeout

    def is_over() -> bool:
        return collector.is_full or bool(deadline and clock.ticks() > deadline)

    if listener:
        hooks = Webhooks(
            capture.settings, arrivals.forward, collector.keep, lambda text: report("warning", text)
        )
        server = Listener(listener, hooks.serve)
        with suppress(KeyboardInterrupt):
            report("listening", server.url)
            _wait(is_over, None)
        collector.is_full = True
        with suppress(KeyboardInterrupt):
            _wait(lambda: not hooks.busy, capture.settings.patience)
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


def _wait(until: Callable[[], bool], seconds: float | None) -> None:
    start = clock.ticks()
    while not until() and (seconds is None or clock.ticks() < start + seconds):
        time.sleep(0.02)


def _lines(limit: int, is_over: Callable[[], bool], report: Reporter) -> Iterator[bytes]:
    """The lines of stdin that are not blank, without their ends."""
    held, number, decoder = bytearray(), 0, None
    while not is_over():
        pipes.wait({0: pipes.READABLE}, 0.05)
        if (data := pipes.read_ready(0)) is None:
            continue
        if not number and not held and data.startswith((b"\xff\xfe", b"\xfe\xff")):
            decoder = codecs.getincrementaldecoder("utf-16")("replace")  # as PowerShell pipes it
        if decoder and data and not (data := decoder.decode(data).encode()):
            continue
        *ends, rest = (data or b"\n").split(b"\n")
        for end in ends:
            line, number = bytes(held + end).removesuffix(b"\r"), number + 1
            held.clear()
            if len(line) > limit:
                report("warning", f"dropped line {number:,}: it is longer than max_message ({size(limit)})")
            elif line.strip():
                yield line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line
        held += rest[: limit + 2 - len(held)]
        if not data:
            return


class _Collector:
    """Decides which messages are kept. Any number of threads may offer them."""

    def __init__(self, capture: CaptureSession, arrivals: Arrivals, report: Reporter) -> None:
        path, settings, add = capture.path, capture.settings, capture.adds
        self._report = report
        self._syncs = not arrivals.lines  # a line is acknowledged to nobody
        self._intake = Sanitizer(settings, None if arrivals.no_mask else os.urandom(32))
        self._distinct = Distinct() if arrivals.distinct else None
        if left := journal.recover(path, settings):
            report(
                "note",
                f"recovered {count(len(left.messages), 'message')} from an interrupted capture; "
                "this one adds to them",
            )
            add = add or not left.pending
        earlier = reading.read(path, settings).interactions if add and path.exists() else ()
        for each in earlier if self._distinct else ():
            assert self._distinct
            self._distinct.news(each)
        self._room = settings.max_messages - len(earlier)
        self._bytes_left = settings.max_file // 2 - (path.stat().st_size if earlier else 0)
        self._wanted = arrivals.count
        self._kept = 0
        self._lock = threading.Lock()
        self.is_full = self._room <= 0
        self._shown = settings.relative(path)
        with files.locked(path, self._shown):
            self._journal = journal.Journal(path, settings, *capture.redacted_step_and_metadata(), add=add)

    def keep(self, request: InboundRequest, body: bytes) -> bool:
        """Take a message, and say whether it may be acknowledged."""
        message = self._intake.message(request, body)
        try:
            with self._lock:
                if self.is_full:
                    return False
                news = self._distinct.news(message) if self._distinct else None
                if self._distinct and not news:
                    return True
                self._journal.append(message)
                self._count(INBOUND.subject(message.request), len(body), news)
            if self._syncs:
                self._journal.sync()  # outside the lock, so that one wait serves many senders
        except OSError as error:
            self._report(
                "warning", f"a message could not be written, and was not acknowledged: {error.strerror}"
            )
            return False
        return True

    def seal(self) -> journal.Sealed:
        """Store all that came."""
        if sealed := self._journal.seal():
            return sealed
        raise FieldtapeError(f"No new message arrived, so nothing was stored in {self._shown}.")

    def _count(self, subject: str, length: int, news: str | None) -> None:
        self._kept += 1
        self._bytes_left -= length + 1000
        if news:
            self._report("new", news)
        elif self._kept <= 20 or not self._kept % 500:
            self._report("got", f"message {self._kept:,}: {subject}, {count(length, 'byte')}")
        is_past_a_limit = self._kept >= self._room or self._bytes_left <= 0
        self.is_full = is_past_a_limit or self._kept == self._wanted
        if is_past_a_limit and self._kept != self._wanted:
            self._report(
                "warning",
                "stopping: the cassette is at its limit, "
                f"{'max_messages' if self._bytes_left > 0 else 'max_file'}",
            )

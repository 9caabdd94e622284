"""Recording: the child is real and has the caller's pid, and its streams pass through us."""

import atexit
import os
import select
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from ....cassettes._base import clock
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import process
from ....cassettes.model import ProcessOutcome
from ...tape.draft import ProcessDraft
from . import pipes
from .pump import Pump

#: Chunks that come closer together than this are one event: their borders are the scheduler's doing.
JOIN_WITHIN = 0.02
# A pipe holds 1 MiB at the most. Whatever comes after that much is from a daemon, not from the child.
_DRAIN_READS = 2**20 // pipes.CHUNK + 1
_FEED_READS = 2  # what the caller has sent, and the end of it

_running: set["Relay"] = set()


@dataclass
class Lane:
    """One stream, from the descriptor that we read to the outlet that we write."""

    channels: tuple[str, ...]
    source: int
    outlet: pipes.Outlet


def lanes(
    stdin: int | None, stdout: int, stderr: int, *, merged: bool
) -> tuple[dict[str, int], Lane | None, list[Lane]]:
    """New pipes for a caller's descriptors: the child's end of each channel, the feed, and the outputs."""
    theirs, feed, outputs = dict[str, int](), None, list[Lane]()
    if stdin is not None:
        theirs["stdin"], ours = os.pipe()
        feed = Lane(("stdin",), pipes.hold_copy(stdin), pipes.Outlet(pipes.hold(ours)))
    for channels, caller in (
        [(("stdout", "stderr"), stdout)] if merged else [(("stdout",), stdout), (("stderr",), stderr)]
    ):
        ours, end = os.pipe()
        theirs |= dict.fromkeys(channels, end)
        outputs.append(Lane(channels, pipes.hold(ours), pipes.Outlet(pipes.hold_copy(caller))))
    return theirs, feed, outputs


class Relay(Pump):
    """Passes a real child's streams on, and notes them in a draft."""

    def __init__(
        self, pid: int, draft: ProcessDraft, feed: Lane | None, outputs: list[Lane], *, own_child: bool = True
    ) -> None:
        """The exit of a child that is not our own can only be told to `exited`."""
        super().__init__(pid)
        self._own_child = own_child
        self._draft = draft
        self._feed = feed
        self._outputs = outputs
        self._lanes = [feed, *outputs] if feed else outputs
        self._code: int | None = None
        self._input_ended = feed is None
        #: Once the child is signalled: whether it had already stopped taking input by then.
        self._deaf_when_signalled: bool | None = None
        self._last_seen = 0.0
        self._slow_looks = 0
        draft.on_tape_end = self._wrap_up
        _running.add(self)

    def step(self) -> None:
        """Move one chunk along each lane."""
        for lane in self._lanes:
            lane.outlet.flush()
            if not lane.outlet.closed and not lane.outlet.pending:
                self._move(lane)
            if lane.outlet.closed and lane is self._feed:
                self._end_feed()
            elif lane.outlet.closed:
                lane.source = pipes.release(lane.source)  # the child meets SIGPIPE, as it would without us

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Read a lane only while its outlet keeps up, so that a slow reader slows the child."""
        wanted: dict[int, int] = {}
        for lane in self._lanes:
            if not lane.outlet.closed:
                wanted |= (
                    lane.outlet.wanted
                    if lane.outlet.pending
                    else {**lane.outlet.wanted, lane.source: select.POLLIN}
                )
        return (wanted, None) if wanted else None

    def close(self) -> None:
        """Close the lanes, then watch for the exit, in case it is collected where no hook sees."""
        with self.lock:
            self._close_lanes()
        _running.discard(self)
        self._peek(block=True)

    def note(self, channel: str, data: bytes) -> None:
        """Record a signal, or that the caller saw the child running."""
        self._peek()
        with self.lock:
            self.nudge()
            if self._code is not None and channel == "signal":
                return
            if channel == "signal":
                if self._deaf_when_signalled is None:
                    self._deaf_when_signalled = self._is_deaf()
                self._draft.add(channel, data)
                return
            # A loop that polls and sleeps would replay as slowly as it ran, so only its start is kept.
            now = clock.ticks()
            self._slow_looks += now - self._last_seen > JOIN_WITHIN
            if self._slow_looks <= 3 or now - self._last_seen <= JOIN_WITHIN:
                self._draft.tally(channel)
            self._last_seen = now

    def exited(self, code: int) -> None:
        """Pass on all that the child wrote, or a file that it wrote to would still be short."""
        with self.lock:
            if self._code is not None:
                return
            self._code = code
            self._drain(ProcessOutcome(code))
            self._end_feed()
            self.nudge()
        self.forget()

    def finish_writing(self) -> None:
        """Wait until the caller has taken all that the child wrote."""
        while self.started and any(lane.outlet.pending for lane in self._outputs):
            time.sleep(0.002)

    def leave(self) -> None:
        """Hand the outputs that a daemon still holds to processes that outlive this one."""
        with self.lock:
            for lane in self._outputs:
                if lane.source >= 0 and not lane.outlet.closed:
                    pipes.leave_to_cat(lane.source, lane.outlet.descriptor)
                    lane.outlet.close()

    def _move(self, lane: Lane) -> bool:
        data = pipes.read_ready(lane.source)
        if data is None:
            return False
        self._noting(lane)
        if not data:
            self._dried_up(lane)
        elif self._draft.add(lane.channels[0], data, join_within=JOIN_WITHIN):
            self._slow_looks = 0
            lane.outlet.write(data)
        else:
            self._stop_child()
        return bool(data)

    def _noting(self, lane: Lane | None) -> None:
        """Note what must stand before the chunk that was just read."""

    def _dried_up(self, lane: Lane) -> None:
        for channel in lane.channels:
            self._draft.add(channel, b"")
        self._input_ended |= lane is self._feed
        lane.source = pipes.release(lane.source)
        lane.outlet.finish()

    def _stop_child(self) -> None:
        if self._code is None:
            self.forget()  # or this signal would be noted as the caller's
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        self._close_lanes()

    def _close_lanes(self) -> None:
        for lane in self._lanes:
            lane.source = pipes.release(lane.source)
            lane.outlet.close()

    def _take(self, lane: Lane, reads: int) -> None:
        for _ in range(reads):
            if not self._move(lane):
                return

    def _end_feed(self) -> None:
        if self._feed:
            # What was already sent is recorded, or matching would depend on how fast the child left.
            self._take(self._feed, _FEED_READS)
            self._feed.source = pipes.release(self._feed.source)
            self._feed.outlet.close()

    def _is_deaf(self) -> bool:
        return bool(self._feed and (self._feed.outlet.pending or self._feed.outlet.closed))

    def _drain(self, outcome: ProcessOutcome) -> None:
        left = self._deaf_when_signalled
        if left is None:
            left = outcome.exit_code is not None or self._is_deaf()
        if self._feed:
            self._take(self._feed, _FEED_READS)
        for lane in self._outputs:
            self._take(lane, _DRAIN_READS)
        self._draft.end(replace(outcome, input_left=left and not self._input_ended))

    def _peek(self, *, block: bool = False) -> bool:
        """Look for the exit without collecting it, which is the caller's to do. False if it is gone."""
        if self._code is None and self._own_child and hasattr(os, "waitid"):
            try:
                ended = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | (0 if block else os.WNOHANG))
            except ChildProcessError:
                return False
            if ended:
                self.exited(ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)
        return True

    def _wrap_up(self, deadline: float) -> None:
        there = self._peek()
        while self._code is None and clock.ticks() < deadline:
            time.sleep(0.005)
            there = self._peek()
        with self.lock:
            if self._code is None and there:
                self._drain(ProcessOutcome(unfinished=True))
                self._draft.add(*process.LEFT_RUNNING)
            elif self._code is None:
                self._draft.error = FieldtapeError(
                    f"The exit status of {self._draft.logged.argv[0]} was collected out of fieldtape's "
                    "sight, so nothing was stored. Wait for it with Popen.wait() or os.waitpid()."
                )
            self.nudge()
        if self._code is not None:
            self.join()


@atexit.register
def _leave_daemons() -> None:
    for relay in list(_running):
        if relay.ours:
            relay.leave()

"""Record a real child by relaying its streams. The caller holds the child's own pid."""

import atexit
import os
import select
import signal
from contextlib import suppress
from dataclasses import dataclass, replace

from ....cassettes._base import clock
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import process
from ....cassettes.model import ProcessOutcome
from ...file_watch.progress import Progress
from ...tape.draft import ProcessDraft
from .pumping import pipes
from .pumping.pump import Pump

#: Chunks that come closer together than this are one event, since only scheduling split them.
JOIN_WITHIN = 0.02
_DRAIN_READS = pipes.READS_TO_DRAIN + 1  # Anything beyond a full pipe and its EOF is from a daemon.
_STDIN_READS = 2  # One read for what the caller has sent, and one for its EOF.
_MAX_SLOW_POLLS = 3

_running: set["Relay"] = set()


@dataclass
class Route:
    """One stream, from the descriptor that the relay reads to the outlet that it writes."""

    channels: tuple[str, ...]
    source: int
    outlet: pipes.Outlet


def open_routes(
    source: int | None, stdout: int, stderr: int, *, merged: bool
) -> tuple[dict[str, int], Route | None, list[Route]]:
    """Make pipes for a caller's descriptors. Return the child's ends, the input route and the outputs."""
    child_ends: dict[str, int] = {}
    stdin, outputs = None, list[Route]()
    if source is not None:
        child_ends["stdin"], relay_end = os.pipe()
        stdin = Route(("stdin",), pipes.hold_copy(source), pipes.Outlet(pipes.hold(relay_end)))
    callers = {("stdout", "stderr"): stdout} if merged else {("stdout",): stdout, ("stderr",): stderr}
    for channels, caller in callers.items():
        relay_end, end = os.pipe()
        child_ends |= dict.fromkeys(channels, end)
        outputs.append(Route(channels, pipes.hold(relay_end), pipes.Outlet(pipes.hold_copy(caller))))
    return child_ends, stdin, outputs


class Relay(Pump):
    """Passes a real child's streams on, and records them in a draft."""

    def __init__(
        self,
        pid: int,
        draft: ProcessDraft,
        stdin: Route | None,
        outputs: list[Route],
        *,
        own_child: bool = True,
    ) -> None:
        """Unless `own_child` is set, the exit cannot be waited for and must be reported to `exited`."""
        super().__init__(pid)
        self._own_child = own_child
        self._draft = draft
        self._stdin = stdin
        self._outputs = outputs
        self._routes = [stdin, *outputs] if stdin else outputs
        self._code: int | None = None
        self._input_ended = stdin is None
        #: Once the child is signalled: whether it had already stopped taking input by then.
        self._blocked_at_signal: bool | None = None
        self._last_poll = 0.0
        self._slow_polls = 0
        self._progress = Progress(draft)
        draft.on_tape_end = self._wrap_up
        _running.add(self)

    def add_outputs(self, routes: list[Route]) -> None:
        """Relay more streams. Call this before `start`."""
        self._outputs = [*self._outputs, *routes]
        self._routes = [*self._routes, *routes]

    def abandon(self) -> None:
        """Close everything, because the child did not start."""
        self._own_child, self._draft.on_tape_end = False, None
        if self.cleanup:
            self.cleanup.close()
        self.close()

    def step(self) -> None:
        """Move one chunk along each route."""
        for route in self._routes:
            route.outlet.flush()
            if not route.outlet.closed and not route.outlet.pending:
                self._move(route)
            if route.outlet.closed and route is self._stdin:
                self._close_stdin()
            elif route.outlet.closed:
                route.source = pipes.release(route.source)  # The child gets SIGPIPE, as it would unrecorded.

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Return the poll events. A route with a queue is not read, so a slow reader slows the child."""
        wanted: dict[int, int] = {}
        for route in self._routes:
            if not route.outlet.closed:
                wanted |= route.outlet.wanted
                if not route.outlet.pending:
                    wanted[route.source] = select.POLLIN
        return (wanted, None) if wanted else None

    def close(self) -> None:
        """Close the routes, then wait for the exit, in case the caller collects it without a hook."""
        with self.lock:
            self._close_routes()
        _running.discard(self)
        self._check_exit(block=True)

    def note(self, channel: str, data: bytes) -> None:
        """Record a signal, or that the caller saw the child running."""
        self._check_exit()
        with self.lock:
            self.step_now()
            if channel == "signal":
                if self._code is None:
                    if self._blocked_at_signal is None:
                        self._blocked_at_signal = self._is_input_blocked()
                    self.note_files()
                    self._draft.add(channel, data)
                    self._progress.signals += 1
                return
            if self._progress.has_news:
                self.note_files()
            self._progress.was_polled = True
            # A loop that polls and sleeps would replay as slowly as it ran, so only its start is kept.
            now = clock.ticks()
            is_slow = now - self._last_poll > JOIN_WITHIN
            if is_slow:
                self._slow_polls += 1
            if not is_slow or self._slow_polls <= _MAX_SLOW_POLLS:
                self._draft.tally(channel)
            self._last_poll = now

    def note_files(self) -> None:
        """Record what the child has written so far."""
        with self.lock:
            if self._code is None:
                self._progress.note_files(input_ended=self._input_ended)

    def exited(self, code: int) -> None:
        """Record the exit, and pass on the remaining output so that a redirected file is complete."""
        with self.lock:
            if self._code is not None:
                return
            self._code = code
            self._drain(ProcessOutcome(code))
            self._close_stdin()
            self.step_now()
        self.forget()

    def finish_writing(self) -> None:
        """Wait until the caller has taken all that the child wrote."""
        while self.started and any(route.outlet.pending for route in self._outputs):
            clock.sleep(0.002)

    def detach(self) -> None:
        """Hand the outputs that a daemon still holds to processes that outlive this one."""
        with self.lock:
            for route in self._outputs:
                if route.source >= 0 and not route.outlet.closed:
                    pipes.hand_over_to_cat(route.source, route.outlet.descriptor)
                    route.outlet.close()

    def _move(self, route: Route) -> bool:
        data = pipes.read_ready(route.source)
        if data is None:
            return False
        self._before_chunk(route)
        if route is self._stdin:
            self.note_files()
        elif data:
            self._progress.has_news = True
        if not data:
            self._on_eof(route)
        elif self._draft.add(route.channels[0], data, join_within=JOIN_WITHIN):
            self._slow_polls = 0
            route.outlet.write(data)
        else:
            self._stop_child()
        return bool(data)

    def _before_chunk(self, route: Route | None) -> None:
        """Record any change of state that must come before the chunk that was just read."""

    def _on_eof(self, route: Route) -> None:
        for channel in route.channels:
            self._draft.add(channel, b"")
        if route is self._stdin:
            self._input_ended = True
        route.source = pipes.release(route.source)
        route.outlet.finish()

    def _stop_child(self) -> None:
        if self._code is None:
            self.forget()  # Otherwise this signal would be recorded as the caller's.
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        self._close_routes()

    def _close_routes(self) -> None:
        for route in self._routes:
            route.source = pipes.release(route.source)
            route.outlet.close()

    def _move_up_to(self, route: Route, reads: int) -> None:
        for _ in range(reads):
            if not self._move(route):
                return

    def _close_stdin(self) -> None:
        if self._stdin:
            # What was already sent is recorded, or matching would depend on how fast the child left.
            self._move_up_to(self._stdin, _STDIN_READS)
            self._stdin.source = pipes.release(self._stdin.source)
            self._stdin.outlet.close()

    def _is_input_blocked(self) -> bool:
        return bool(self._stdin and (self._stdin.outlet.pending or self._stdin.outlet.closed))

    def _drain(self, outcome: ProcessOutcome) -> None:
        input_left = self._blocked_at_signal
        if input_left is None:
            input_left = outcome.exit_code is not None or self._is_input_blocked()
        for route in self._routes:
            self._move_up_to(route, _STDIN_READS if route is self._stdin else _DRAIN_READS)
        if outcome.unfinished or (self._progress.has_news and not self._progress.was_polled):
            self._progress.note_files(input_ended=self._input_ended)
        self._draft.end(replace(outcome, input_left=input_left and not self._input_ended))

    def _check_exit(self, *, block: bool = False) -> bool:
        """Check for the exit, leaving the caller to collect it. Return False if it was collected unseen."""
        if self._code is None and self._own_child and hasattr(os, "waitid"):
            try:
                ended = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | (0 if block else os.WNOHANG))
            except ChildProcessError:
                return False
            if ended:
                self.exited(ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)
        return True

    def _wrap_up(self, deadline: float) -> None:
        exists = self._check_exit()
        while self._code is None and clock.ticks() < deadline:
            clock.sleep(0.005)
            exists = self._check_exit()
        with self.lock:
            if self._code is None and exists:
                self._drain(ProcessOutcome(unfinished=True))
                self._draft.add(*process.LEFT_RUNNING)
            elif self._code is None:
                self._draft.error = FieldtapeError(
                    f"The exit status of {self._draft.logged.argv[0]} was collected out of fieldtape's "
                    "sight, so nothing was stored. Wait for it with Popen.wait() or os.waitpid()."
                )
            self.step_now()
        if self._code is not None:
            self.join()


@atexit.register
def _detach_daemons() -> None:
    for relay in list(_running):
        if relay.in_this_process:
            relay.detach()

"""Share a tape with worker processes. Each serves its own calls from a copy, and reports to the tape.

A shared tape has a private folder for as long as it is open. A worker that finds the folder gone knows
that it has outlived the tape.
"""

import atexit
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ...cassettes._base.runtime import pytest_session
from ...cassettes.errors import FieldtapeError, Miss
from ...cassettes.model import Interaction
from ...cassettes.settings import Settings
from ..child_programs.environment import private_folder
from ..tape.active import ActiveTape
from ..tape.call import AnyCall
from ..tape.context import baseline
from ..tape.logged_call import LoggedCall
from . import late, mailbox
from .shared_draws import SharedDraws

T = TypeVar("T")

_NO_COPY = "A worker process cannot share this tape, so its call was not made."
_NO_COPY_ADVICE = "Faults and Windows keep a tape to one process. Open a tape inside the worker."

_roots: dict[int, Path] = {}  # By pid, since a fork inherits this.
_lock = threading.RLock()


@dataclass(frozen=True)
class Ticket:
    """What a worker needs in order to find a tape, or to report that it has ended."""

    folder: Path
    settings: Settings
    #: Names the worker and its test, for a message.
    work: str
    test: str | None
    can_copy: bool
    base_temp: str | None
    start: baseline.Baseline

    def copy_tape(self) -> ActiveTape:
        """Return a copy of the tape, for this process."""
        if self.base_temp and not pytest_session.base_temps:
            pytest_session.base_temps.append(lambda: self.base_temp or "")
        try:
            make = pickle.loads((self.folder / "tape").read_bytes())
        except FileNotFoundError:
            make = None
        return make() if make else late.RefusingTape(self.settings, _NO_COPY, _NO_COPY_ADVICE)


def ticket_for(tape: ActiveTape) -> Ticket:
    """Share a tape, unless it is shared already."""
    with _lock:
        if isinstance(tape.link, TapeLink | CopyLink):
            tape.link.draws.exchange()
            return tape.link.ticket
        work = late.name_work("A worker process", tape)
        if isinstance(tape, late.EndedTape):
            return Ticket(_root() / "ended", tape.settings, work, tape.test, False, None, baseline.current())
        folder = Path(tempfile.mkdtemp(dir=_root()))
        make = tape.copier() if sys.platform != "win32" else None
        (folder / "tape").write_bytes(pickle.dumps(make))
        ticket = Ticket(
            folder, tape.settings, work, tape.test, bool(make), pytest_session.base_temp(), baseline.current()
        )
        tape.link = TapeLink(tape, ticket)
        if make:
            tape.share(folder)
        return ticket


class TapeLink:
    """The end in the process that opened the tape."""

    def __init__(self, tape: ActiveTape, ticket: Ticket) -> None:
        self.ticket = ticket
        self._tape = tape
        self._folder = ticket.folder
        self.draws = SharedDraws(ticket.folder, is_worker=False)
        self.draws.exchange()
        #: By pid, a call that a worker has begun to record, and not yet reported.
        self._unreported: dict[int, str] = {}

    def check(self, call: AnyCall[T]) -> None:
        """Let every call be served, with the ids that workers have drawn."""
        self.draws.exchange()

    def forward(self, miss: Miss) -> None:
        """Do nothing, since the tape has the miss."""

    def collect(self) -> None:
        """Take over the workers' misses, calls and recordings."""
        tape = self._tape
        with _lock:
            for subject, pid, content in mailbox.receive(self._folder):
                if subject == "miss":
                    tape.misses.keep(Miss(content))
                elif subject == "began":
                    self._unreported[pid] = content
                else:
                    self._unreported.pop(pid, None)
                    calls, recorded = content
                    tape.calls += (_logged(*call) for call in calls)
                    tape.calls.sort(key=lambda call: call.began)
                    if recorded:
                        tape.take_over(recorded)

    def close(self) -> None:
        """Collect the rest. A recording that lacks a worker's call fails."""
        _ = self._tape.unused  # This reads what the workers have played, while it can be read.
        with suppress(FileNotFoundError):  # From this moment, a worker's message is refused as late.
            self._folder = self._folder.rename(f"{self._folder}-closed")
        self.collect()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._tape.link = None
        for call in self._unreported.values():
            self._tape.miss(
                "A worker process was killed, or outlived the tape, so its calls were not recorded."
                f"\n\n{call}\n\nLet it end, and join it, before the tape ends."
            )


class CopyLink:
    """The end in a worker process."""

    def __init__(self, tape: ActiveTape, ticket: Ticket) -> None:
        self.ticket = ticket
        self._tape = tape
        self._has_announced = False
        self.draws = SharedDraws(ticket.folder, is_worker=True)
        tape.link = self
        late.inboxes[:] = [ticket.folder.parent]
        if ticket.can_copy:
            tape.share(ticket.folder)

    def check(self, call: AnyCall[T]) -> None:
        """Refuse a call if the tape has ended. Announce one that is to be recorded."""
        __tracebackhide__ = True
        tape, ticket = self._tape, self.ticket
        if not ticket.folder.exists():
            late.EndedTape(ticket.settings, ticket.work).answer(call)
        if not ticket.can_copy:
            raise tape.miss(f"{_NO_COPY}\n\n{late.describe(tape, call)}\n\n{_NO_COPY_ADVICE}")
        self.draws.exchange()
        if not tape.offline and not self._has_announced:
            self._has_announced = True
            self._send("began", late.describe(tape, call))

    def forward(self, miss: Miss) -> None:
        """Send a miss, which fails the test whatever the worker does with it."""
        if not self._send("miss", str(miss)):
            late.report(f"{self.ticket.work} made a call after its tape had ended. {miss}")

    def collect(self) -> None:
        """Do nothing, since a worker's own workers report to the tape."""

    def close(self) -> None:
        """Finish the calls so far, and report them."""
        tape = self._tape
        self.draws.exchange()
        if not tape.calls:
            return
        tape.stop()
        logged, tape.calls, self._has_announced = tape.calls, [], False
        try:
            recorded = tape.hand_over()
        except FieldtapeError as error:
            recorded = None
            tape.miss(str(error))
        calls = [(replace(call.interaction, site=call.site), call.sent, call.began) for call in logged]
        self._send("report", (calls, recorded))

    def _send(self, subject: str, content: Any) -> bool:
        return mailbox.send(self.ticket.folder, (subject, os.getpid(), content))


def _logged(interaction: Interaction, sent: bytes, began: float) -> LoggedCall:
    logged = LoggedCall(interaction.kind, interaction.request, interaction.site, sent, began=began)
    logged.outcome, logged.view = interaction.outcome, lambda: interaction
    return logged


def _root() -> Path:
    """Return this process's folder, which holds those of its tapes, and the reports of late calls."""
    if not (root := _roots.get(os.getpid())) or not root.exists():
        root = _roots[os.getpid()] = private_folder()
    return root


def _collect_late_calls() -> None:
    if root := _roots.get(os.getpid()):
        for message in mailbox.receive(root):
            late.report(message)


def _at_exit() -> None:
    if root := _roots.get(os.getpid()):
        # Workers are joined by a handler that may run after this one. It does nothing a second time.
        join_workers: Callable[[], None] | None = getattr(
            sys.modules.get("multiprocessing.util"), "_exit_function", None
        )
        if join_workers:
            join_workers()
        _collect_late_calls()
        shutil.rmtree(root, ignore_errors=True)


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()


atexit.register(_at_exit)
pytest_session.late_call_collectors.append(_collect_late_calls)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

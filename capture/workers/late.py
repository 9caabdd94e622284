"""Refuse the calls of work that has outlived its tape, and fail the run for them."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...cassettes._base.runtime import pytest_session
from ...cassettes._base.text import shorten
from ...cassettes.errors import Miss
from ...cassettes.settings import Settings
from ..tape import stack
from ..tape.active import ActiveTape
from ..tape.call import AnyCall
from ..tape.context import call_sites
from ..tape.logged_call import LoggedCall
from . import mailbox

T = TypeVar("T")

#: In a worker process, the folder where the tape's process looks for reports.
inboxes: list[Path] = []
_printed: set[str] = set()


class RefusingTape(ActiveTape):
    """Serves nothing, and lets through only what the settings let through."""

    offline = True

    def __init__(self, settings: Settings, headline: str, advice: str) -> None:
        super().__init__(settings, {})
        self._headline, self._advice = headline, advice

    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Raise `Miss`."""
        __tracebackhide__ = True
        raise self.miss(f"{self._headline}\n\n{describe(self, call)}\n\n{self._advice}")

    def stop(self) -> None:
        """Do nothing, since no call runs."""

    def finish(self, failure: str | None) -> None:
        """Do nothing, since there is nothing to save."""


class EndedTape(RefusingTape):
    """Answers in the place of a tape that has ended. No block is left to fail, so the run fails."""

    def __init__(self, settings: Settings, work: str) -> None:
        """`work` says what made the call, and who started that."""
        advice = (
            "Wait for it or stop it before the tape ends, or name the call in passthrough.\n"
            "If it is a worker that serves several tests, start it in a session fixture."
        )
        super().__init__(settings, "This call was not made.", advice)
        self.work = work

    def miss(self, message: str, *, first: bool = False) -> Miss:
        """Make the error, and report it at once."""
        miss = super().miss(f"{self.work} made a call after its tape had ended. {message}")
        report(str(miss))
        return miss


def describe(tape: ActiveTape, call: AnyCall[T]) -> str:
    """Return a call's title and site for a message, indented and without secrets."""
    redactor = tape.new_redactor()
    redactor.learn_current_environment(call.environment)
    redactor.learn_record(call.request)
    title = shorten(call.kind.title(redactor.shown(call.request)), 300)
    site = call.site or call_sites.caller(tape.settings)
    return f"  {title}\n  called at {site}" if site else f"  {title}"


def name_work(sort: str, tape: ActiveTape) -> str:
    """Name work that is being started here, as in "A thread that test_x started"."""
    if isinstance(tape, EndedTape):
        return tape.work
    if tape.test:
        return f"{sort} that {tape.test} started"
    return f"{sort} that was started at {call_sites.caller(tape.settings) or 'an unknown place'}"


def origin_here(sort: str) -> stack.Origin:
    """Return the origin for work that is being started here."""
    tape, origin = stack.current(), stack.origin()
    if isinstance(tape, EndedTape) and origin:
        return origin
    if not tape or tape.shares_threads or (origin and origin.is_server):
        return stack.Origin()
    ended = partial(EndedTape, tape.settings, name_work(sort, tape))
    if tape.spans_tests:
        return stack.Origin(tape, partial(_for_fixtures_work, tape, ended))
    return stack.Origin() if pytest_session.wide_fixtures else stack.Origin(tape, ended)


def _for_fixtures_work(tape: ActiveTape, ended: Callable[[], ActiveTape]) -> ActiveTape:
    """Return the running test's tape for a wider fixture's thread, or between tests the fixture's own."""
    if not tape.spans_tests:
        return ended()
    return next(reversed(stack.open_tapes()), tape)


def report(message: str) -> None:
    """Give a message to the pytest session. Without one, print it and make the process exit with 1."""
    if pytest_session.late_calls:
        if message not in pytest_session.late_calls[-1]:
            pytest_session.late_calls[-1].append(message)
    elif message not in _printed and not (inboxes and mailbox.send(inboxes[0], message)):
        if not _printed:
            sys.__dict__["_fieldtape_exit"] = _FailingExit()
        _printed.add(message)
        with suppress(OSError):
            os.write(2, f"fieldtape: {message}\n".encode(errors="replace"))


class _FailingExit:
    """Sets the exit status when `sys` is torn down. An `atexit` handler would have to skip the others."""

    def __init__(self) -> None:
        self._exit, self._getpid, self._process = os._exit, os.getpid, os.getpid()

    def __del__(self) -> None:
        if self._getpid() == self._process:
            self._exit(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pytest_session.late_calls.clear)

"""Record and replay a stdin whose position the child shares: a given file, or an inherited stream."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .....cassettes.errors import NothingStored
from .....cassettes.model import ProcessOutcome
from ....tape.draft import ProcessDraft
from ....tape.script import ProcessScript
from ..pumping import pipes

_Complete = Callable[[ProcessOutcome], ProcessOutcome]


def known_input(source: int, limit: int) -> bytes | None:
    """Return all that a child can read from a descriptor, or None if it is a stream."""
    status = os.fstat(source)
    if stat.S_ISREG(status.st_mode):
        start = os.lseek(source, 0, os.SEEK_CUR)
        with suppress(OSError):
            return os.pread(source, min(max(status.st_size - start, 0), limit + 1), start)
    return None if _is_stream(status.st_mode) else b""


def can_hold_input(source: int) -> bool:
    """Whether a descriptor is a file, a pipe or a socket, as opposed to a terminal or the null device."""
    try:
        mode = os.fstat(source).st_mode
    except OSError:
        return False
    return stat.S_ISREG(mode) or _is_stream(mode)


def record_position(draft: ProcessDraft, source: int, size: int) -> None:
    """Store how much of a given file the child reads. `size` is how much of it lies ahead."""
    file, start = pipes.hold_copy(source), os.lseek(source, 0, os.SEEK_CUR)

    def complete(outcome: ProcessOutcome) -> ProcessOutcome:
        taken = os.lseek(file, 0, os.SEEK_CUR) - start
        pipes.release(file)
        return replace(outcome, input_taken=taken) if taken < size else outcome

    at_end(draft, complete)


def play_position(script: ProcessScript, source: int, size: int) -> None:
    """Leave a given file where the real child left it."""
    taken = script.recordings[0].outcome.input_taken
    os.lseek(source, size if taken is None else min(max(taken, 0), size), os.SEEK_CUR)


def record_inherited(draft: ProcessDraft) -> bool:
    """Store what the child reads of this process's stdin. Return whether a `PeekingRelay` must pass it on."""
    from .unread_stdin import can_peek

    is_relayed = can_peek(0)
    if not is_relayed:
        is_file = stat.S_ISREG(os.fstat(0).st_mode)
        at_end(draft, _read_from_file(draft) if is_file else _refuse_if_read(draft))

    def complete(outcome: ProcessOutcome) -> ProcessOutcome:
        # A child that read nothing, of input that had not ended, fits any stdin.
        counts = bool(draft.logged.sent) or not outcome.input_left
        draft.request = replace(draft.request, inherited_stdin=counts, streamed=counts and is_relayed)
        return outcome if counts else replace(outcome, input_left=False)

    at_end(draft, complete)
    return is_relayed


def play_inherited(script: ProcessScript) -> bool:
    """Return whether to read this process's stdin for a script. If not, the script's input is ended."""
    recordings = script.recordings
    first = recordings[0]
    must_come = (first.request.inherited_stdin and first.stdin) or all(each.stdin for each in recordings)
    if must_come or (any(each.request.inherited_stdin for each in recordings) and pipes.waiting(0) > 0):
        return True
    script.send(b"")
    return False


def at_end(draft: ProcessDraft, complete: _Complete) -> None:
    """Add a step to those that complete a draft's outcome."""
    earlier = draft.at_end
    draft.at_end = (lambda outcome: complete(earlier(outcome))) if earlier else complete


def _is_stream(mode: int) -> bool:
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def _read_from_file(draft: ProcessDraft) -> _Complete:
    file, start = pipes.hold_copy(0), os.lseek(0, 0, os.SEEK_CUR)

    def complete(outcome: ProcessOutcome) -> ProcessOutcome:
        end, size = os.lseek(file, 0, os.SEEK_CUR), os.fstat(file).st_size
        with suppress(OSError):  # It may be open for writing only.
            if end > start:
                draft.add("stdin", os.pread(file, min(end - start, draft.limit + 1), start))
        pipes.release(file)
        return replace(outcome, input_left=end < size)

    return complete


def _refuse_if_read(draft: ProcessDraft) -> _Complete:
    pipe, before = pipes.hold_copy(0), pipes.waiting(0)

    def complete(outcome: ProcessOutcome) -> ProcessOutcome:
        after = pipes.waiting(pipe)
        pipes.release(pipe)
        if after < before:
            cause = f"{draft.kind.subject(draft.request)} read an inherited pipe, which only Linux can record"
            raise NothingStored(cause, "Give it its input with input= or stdin=.")
        return replace(outcome, input_left=True)

    return complete

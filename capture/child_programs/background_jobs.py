"""The processes that a program has left running, told by their variables. Only Linux shows those."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_LOOKS, _BETWEEN_LOOKS = 25, 0.01


def having(marks: Sequence[bytes]) -> list[int]:
    """The processes with one of these marks in their variables.

    A look takes time. A job that forks meanwhile is not listed, and one in the middle of `exec` shows no
    variables, so finding none counts only if neither has happened.
    """
    for _ in range(_LOOKS if marks else 0):
        listed, found, is_unsure = _pids(), list[int](), False
        for pid in listed:
            with suppress(OSError):
                variables = Path(f"/proc/{pid}/environ").read_bytes()
                found += [pid] * any(mark in variables for mark in marks)
                is_unsure |= not variables and _may_be_starting(pid)
        if found or not (is_unsure or _pids() - listed):
            return sorted(found)
        time.sleep(_BETWEEN_LOOKS)
    return []


def _pids() -> set[int]:
    with suppress(OSError):
        return {int(name) for name in os.listdir("/proc") if name.isdecimal()}
    return set()


def _may_be_starting(pid: int) -> bool:
    """Whether it runs or waits for the disk, or has got its variables since."""
    state = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1]
    return state in (b"R", b"D") or bool(Path(f"/proc/{pid}/environ").read_bytes())

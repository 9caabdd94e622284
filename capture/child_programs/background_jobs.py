"""Find the processes that a program has left running, by their environment. Linux only."""

import time
from collections.abc import Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path

_MAX_SCANS, _SCAN_INTERVAL = 25, 0.01


def find_by_environment(markers: Sequence[bytes]) -> list[int]:
    """Return the pids of the processes whose environment contains one of the markers.

    A scan misses a job that forks meanwhile, and one in the middle of `exec` shows no environment.
    An empty result therefore counts only if neither has happened.
    """
    if not markers:
        return []
    for _ in range(_MAX_SCANS):
        listed, found, is_unsure = _pids(), list[int](), False
        for pid in listed:
            with suppress(OSError):
                variables = Path(f"/proc/{pid}/environ").read_bytes()
                if any(marker in variables for marker in markers):
                    found.append(pid)
                elif not variables and _may_be_starting(pid):
                    is_unsure = True
        if found or not (is_unsure or _pids() - listed):
            return sorted(found)
        time.sleep(_SCAN_INTERVAL)
    return []


def _pids() -> set[int]:
    return {int(name) for name in glob("[0-9]*", root_dir="/proc")}


def _may_be_starting(pid: int) -> bool:
    """Whether a process is running or waiting for the disk, or has got its environment since the scan."""
    state = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1]
    return state in (b"R", b"D") or bool(Path(f"/proc/{pid}/environ").read_bytes())

"""Tell a loopback port that the system picked for this run from one that a person chose."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ...cassettes._base import clock
from ...cassettes._base.runtime import this_run
from . import drawn, project_source

_FIRST_PICKED = 32768
# Asking /proc takes longer than a local call, so another program's server is remembered for some seconds.
_REMEMBERED = 5
_others_until: dict[int, float] = {}


def is_picked(text: bytes) -> bool:
    """Whether a socket of this run got a port, or has a server on it, and the source does not name it."""
    if not _FIRST_PICKED <= int(text) < 2**16 or project_source.has(text):
        return False
    if this_run.node_pids:  # Node does not tell of a port that it has picked and given up.
        return True
    return bool(drawn.ports.like(text)) or drawn.is_number(text) or listens_on(int(text), with_children=True)


def listens_on(port: int, *, with_children: bool = False) -> bool:
    """Whether this process has a server on a port, as far as the system tells."""
    if port in this_run.ports:
        return True
    if _others_until.get(port, 0) > clock.ticks():
        return False
    inodes: list[bytes] = []
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        inodes += re.findall(rb":%04X 0+:0000 0A(?: +\S+){5} +(\d+)" % port, project_source.read(table))
    if not inodes:
        return False
    pids = _family(os.getpid()) if with_children else [os.getpid()]
    is_ours = any(socket in inodes for pid in pids for socket in _sockets(pid))
    if with_children and not is_ours:
        _others_until[port] = clock.ticks() + _REMEMBERED
    return is_ours


def _family(pid: int) -> list[int]:
    """Return a process and all that descend from it."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        if parent := re.search(rb"\nPPid:\s*(\d+)", project_source.read(f"/proc/{name}/status")):
            children.setdefault(int(parent[1]), []).append(int(name))
    family = [pid]
    for member in family:
        family += children.pop(member, ())
    return family


def _sockets(pid: int) -> Iterator[bytes]:
    folder = b"/proc/%d/fd/" % pid
    with suppress(OSError):
        for name in os.listdir(folder):
            with suppress(OSError):
                yield os.readlink(folder + name).removeprefix(b"socket:[").removesuffix(b"]")

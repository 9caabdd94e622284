"""Bind shims over real executables, in a mount namespace that only one process tree sees. Linux only."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...tape import bypass
from ...tape.context.provenance import popen_class

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000


@cache
def _libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def can_bind(shims: Mapping[str, str], *, as_user: bool) -> bool:
    """Whether `bind` works here. Only a trial shows it, since a sandbox may refuse any of its steps."""
    if sys.platform != "linux":
        return False
    _libc()  # Loading a library is not safe after a fork.
    try:
        with bypass.live():
            return not popen_class()(
                ["/bin/sh", "-c", ":"], preexec_fn=lambda: bind(shims, as_user=as_user)
            ).wait()
    except (OSError, subprocess.SubprocessError):
        return False


def bind(shims: Mapping[str, str], *, as_user: bool) -> None:
    """Enter a new namespace, and put each shim at its path. Call this between fork and exec.

    With `as_user`, a process that lacks the right enters a user namespace first, and keeps its ids there.
    """
    libc = _libc()
    if (result := libc.unshare(_CLONE_NEWNS)) and as_user:
        user, group = os.geteuid(), os.getegid()
        _check(result := libc.unshare(_CLONE_NEWNS | _CLONE_NEWUSER))
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "wb", 0) as file:
                file.write(text.encode())
    _check(result)
    # Without this, the mounts would spread to the rest of the machine.
    _check(libc.mount(None, b"/", None, ctypes.c_ulong(_MS_REC | _MS_SLAVE), None))
    for path, shim in shims.items():
        # Through a descriptor, a link itself is covered, and not a file that other commands share.
        target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        _check(
            libc.mount(os.fsencode(shim), b"/proc/self/fd/%d" % target, None, ctypes.c_ulong(_MS_BIND), None)
        )
        os.close(target)


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

"""Have Linux refuse what native code could do behind Python's back. None of it can be undone."""

import ctypes
import errno
import os
import struct
import sys
from typing import Any

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# Each system call has its numbers on x86_64 and on aarch64.
_REFUSED = {
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
    "connect": (42, 203), "bind": (49, 200), "listen": (50, 201), "sendmsg": (46, 211),
    "sendmmsg": (307, 269), "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131),
    "pidfd_send_signal": (424, 424), "add_key": (248, 217),
    "rt_sigqueueinfo": (129, 138), "ptrace": (101, 117), "setpriority": (141, 140), "truncate": (76, 45),
    "mount": (165, 40), "umount2": (166, 39), "reboot": (169, 142), "sethostname": (170, 161),
    "settimeofday": (164, 170), "clock_settime": (227, 112), "io_uring_setup": (425, 425),
    "shmat": (30, 196), "semop": (65, 193), "semtimedop": (220, 192), "msgsnd": (69, 189),
}  # fmt: skip
#: Landlock does not cover these. They seem to succeed, so that a temporary file can be prepared.
_IGNORED = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
}  # fmt: skip
_CLONE, _CLONE3, _SENDTO, _CLONE_THREAD = (56, 220), 435, (44, 206), 0x10000
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ERRNO = 0x7FFF0000, 0x50000
_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER = 38, 22, 2
_LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 444, 445, 446
_WRITE_FILE, _MAKE_AND_REMOVE, _REFER, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000


def confine(folder: str) -> bool:
    """Forbid processes, connections, signals, and writes outside a folder. Return whether files are safe."""
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)
    _call(libc.prctl, _NO_NEW_PRIVS, 1, 0, 0, 0)
    _protect_shared_memory(libc)
    if sys.maxsize > 2**32 and (architecture := _ARCHITECTURES.get(os.uname().machine)):
        _filter_calls(libc, *architecture)
    return _limit_writes(libc, folder)


def _call(function: Any, *arguments: int | bytes) -> int:
    return function(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))


def _protect_shared_memory(libc: Any) -> None:
    """A write to a file that was mapped before the fork needs no system call."""
    with open("/proc/self/maps", "rb") as maps:
        for span, permissions, *_ in map(bytes.split, maps.readlines()):
            if permissions == b"rw-s":
                start, end = (int(address, 16) for address in span.split(b"-"))
                _call(libc.mprotect, start, end - start, 1)


def _limit_writes(libc: Any, folder: str) -> bool:
    version = _call(libc.syscall, _LANDLOCK_CREATE, 0, 0, 1)
    if version < 1:
        return False
    rights = (
        _WRITE_FILE | _MAKE_AND_REMOVE | (_REFER if version > 1 else 0) | (_TRUNCATE if version > 2 else 0)
    )
    rules = _call(libc.syscall, _LANDLOCK_CREATE, struct.pack("Q", rights), 8, 0)
    for path, allowed in ((folder, rights), (os.devnull, rights & (_WRITE_FILE | _TRUNCATE))):
        _call(
            libc.syscall, _LANDLOCK_ADD, rules, 1, struct.pack("=Qi", allowed, os.open(path, os.O_RDONLY)), 0
        )
    return _call(libc.syscall, _LANDLOCK_RESTRICT, rules, 0) == 0


def _filter_calls(libc: Any, column: int, architecture: int) -> None:
    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ERRNO | errno.EPERM)
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), refuse, (_LOAD, 0, 0, 0)]
    for calls, answer in ((_REFUSED, refuse), (_IGNORED, (_RETURN, 0, 0, _ERRNO))):
        for number in filter(None, (numbers[column] for numbers in calls.values())):
            program += [(_IF_EQUAL, 0, 1, number), answer]
    # Threads may start. The flags of clone3 cannot be read here, and libc falls back on clone.
    program += [(_IF_EQUAL, 0, 1, _CLONE3), (_RETURN, 0, 0, _ERRNO | errno.ENOSYS)]
    program += [(_IF_EQUAL, 0, 4, _CLONE[column]), (_LOAD, 0, 0, 16), (_IF_ANY_BIT, 0, 1, _CLONE_THREAD)]
    program += [allow, refuse]
    # An event loop wakes itself through a socket pair, which takes no address: its length is argument 5.
    program += [(_IF_EQUAL, 0, 3, _SENDTO[column]), (_LOAD, 0, 0, 56), (_IF_EQUAL, 1, 0, 0), refuse, allow]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    _call(libc.prctl, _SET_SECCOMP, _FILTER, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)

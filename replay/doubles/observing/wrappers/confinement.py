"""Cut a fork off from the world. An audit hook names what Python code tries. The kernel refuses the rest."""

import builtins
import faulthandler
import fcntl
import gc
import io
import os
import posix
import resource
import signal
import stat
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Collection, Generator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, cast

from . import kernel

Stop = Callable[[str], NoReturn]

_MAX_COPIED = 2**24
_MAX_WRITTEN = 2**28
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
#: The audit events that change files, with the positions of their paths.
_CHANGES = {
    "open": (0,), "os.mkdir": (0,), "os.remove": (0,), "os.rmdir": (0,), "os.rename": (0, 1),
    "os.link": (0, 1), "os.symlink": (1,), "os.truncate": (0,), "os.chmod": (0,), "os.chown": (0,),
    "os.utime": (0,), "os.setxattr": (0,), "os.removexattr": (0,), "shutil.rmtree": (0,),
}  # fmt: skip
_FORBIDDEN = {
    **dict.fromkeys(("os.fork", "os.forkpty", "os.exec", "os.posix_spawn", "os.system"), "starts a process"),
    **dict.fromkeys(("os.kill", "os.killpg", "signal.pthread_kill"), "sends a signal"),
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg", "syslog.syslog"), "uses a socket"),
    "builtins.input": "asks for input",
}


def confine(folder: str, keep: Collection[int], seconds: int, stop: Stop) -> None:
    """Leave this process only `folder` to write in, the descriptors in `keep`, and some seconds to live."""
    gc.disable()
    faulthandler.disable()
    for switch_off in (sys.settrace, sys.setprofile, threading.settrace, threading.setprofile):
        switch_off(None)
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    with real_files():
        _replace_descriptors(folder, keep)
        sys.stdin, sys.stdout, sys.stderr = (open(os.devnull, mode) for mode in "rww")  # noqa: SIM115
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)  # in case the test's process dies first
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_WRITTEN, _MAX_WRITTEN))
        are_files_safe = kernel.confine(folder)
    tempfile.tempdir = folder
    guard = _Guard(folder, are_files_safe, stop)
    guard.skip_logging()
    sys.addaudithook(guard.check)


@contextmanager
def real_files() -> Generator[None]:
    """Take away the test's patches of `open` and `os` for a while."""
    real = {name: value for name, value in vars(posix).items() if callable(value) and name in vars(os)}
    patched, patched_open = {name: vars(os)[name] for name in real}, builtins.open
    os.__dict__.update(real)
    builtins.open = io.open
    yield
    os.__dict__.update(patched)
    builtins.open = patched_open


def _replace_descriptors(folder: str, keep: Collection[int]) -> None:
    """Put a private copy in the place of each open file, and the null device in that of all else.

    Closing them would hand their numbers to new files. Even a read would move the test's own position.
    """
    numbers = [int(name) for name in os.listdir("/dev/fd")]
    null = os.open(os.devnull, os.O_RDWR)
    for number in numbers:
        if number in keep or number == null:
            continue
        try:
            status = os.fstat(number)
        except OSError:
            continue
        copy = None
        if number > 2 and stat.S_ISREG(status.st_mode):
            with suppress(OSError):
                copy = _copy_of(number, status.st_size, folder)
        os.dup2(null if copy is None else copy, number, inheritable=number < 3)
        if copy is not None:
            os.close(copy)


def _copy_of(number: int, size: int, folder: str) -> int | None:
    access = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE
    if access == os.O_WRONLY:
        return None
    if sys.platform == "linux" and (access == os.O_RDONLY or size > _MAX_COPIED):
        copy = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
    else:
        copy = os.open(f"{folder}/.{number}", os.O_RDWR | os.O_CREAT)
        os.write(copy, os.pread(number, min(size, _MAX_COPIED), 0))
    os.lseek(copy, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
    return copy


class _Guard:
    def __init__(self, folder: str, are_files_safe: bool, stop: Stop) -> None:
        self._folder = os.path.realpath(folder)
        self._are_files_safe = are_files_safe
        self._stop = stop

    def skip_logging(self) -> None:
        """Pretend to make folders and to append to files, as a wrapper that keeps a log does."""
        real_open, real_mkdir = io.open, os.mkdir

        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            is_log = mode in ("a", "at", "ab") and not self._is_ours(file)
            return cast(Any, real_open)(os.devnull if is_log else file, mode, *args, **kwargs)

        def mkdir(path: Any, *args: Any, **kwargs: Any) -> None:
            if self._is_ours(path):
                real_mkdir(path, *args, **kwargs)

        if builtins.open is real_open:
            builtins.open = open_file
        io.open, os.mkdir = open_file, mkdir

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen":  # The tape serves all but the standard library's own helpers.
            raise PermissionError("no process starts in a dry run")
        if event in _FORBIDDEN:
            self._stop(f"it {_FORBIDDEN[event]} in a way that no cassette can hold ({event})")
        if event == "sqlite3.connect" and not self._are_files_safe and arguments[0] != ":memory:":
            self._check_path(arguments[0])
        if event not in _CHANGES or (event == "open" and not arguments[2] & _WRITING):
            return
        # `rmtree` goes by descriptors of folders, and its own event has named the top one.
        caller = sys._getframe(1).f_globals.get("__name__")  # pyright: ignore[reportPrivateUsage]
        if caller == "shutil" and event in ("os.remove", "os.rmdir") and arguments[1] != -1:
            return
        for position in _CHANGES[event]:
            self._check_path(arguments[position])

    def _check_path(self, path: Any) -> None:
        if not self._is_ours(path):
            self._stop(
                f"it would change the file {os.path.basename(os.fsdecode(path))}, which a dry run may not"
            )

    def _is_ours(self, given: Any) -> bool:
        path = os.devnull if isinstance(given, int) else os.path.realpath(os.fsdecode(given))
        return path == os.devnull or f"{path}/".startswith(f"{self._folder}/")

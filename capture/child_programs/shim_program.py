"""The shim that runs in place of a command. It sends its streams to the tape's process, which serves them.

Every call pays for its start, so it imports only what is built into the interpreter.
"""

import _signal as signal  # pyright: ignore[reportMissingImports]
import _socket as socket
import marshal
import posix as os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    import signal
    from typing import Any

_MISS_EXIT_CODE = 125
_ENOEXEC = 8
_MAX_FURTHER = 64
_CLONE_NEWNS, _MNT_DETACH, _UMOUNT_NOFOLLOW = 0x20000, 2, 8
_FORWARDED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def send(sock: "Any", message: "Any", descriptors: "tuple[int, ...]" = ()) -> None:
    """Send one message, with some descriptors."""
    data = marshal.dumps(message)
    packed = b"".join([fd.to_bytes(4, sys.byteorder) for fd in descriptors])
    sock.sendmsg([len(data).to_bytes(4)], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, packed)] if packed else [])
    sock.sendall(data)


def receive(sock: "Any") -> "tuple[Any, list[int]]":
    """Return the next message and its descriptors. The message is None once the other side has gone."""
    head, extras, _, _ = sock.recvmsg(4, socket.CMSG_SPACE(4 * (3 + _MAX_FURTHER)), socket.MSG_WAITALL)
    packed = b"".join([payload for _, _, payload in extras])
    descriptors = [int.from_bytes(packed[at : at + 4], sys.byteorder) for at in range(0, len(packed), 4)]
    for fd in descriptors:
        os.set_inheritable(fd, False)
    data, size = b"", int.from_bytes(head)
    while len(data) < size and (more := sock.recv(size - len(data))):
        data += more
    return marshal.loads(data) if data and len(data) == size else None, descriptors


def main(address: str, name: str, own_path: str, holds_signals: bool = False) -> None:
    """Serve one call of the command `name`. With `holds_signals`, an early one waits for the command."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED if holds_signals else ())
    if sys.argv[0] != own_path and sys.argv[0].endswith(f"/{name}"):  # It is bound over the real executable.
        name = sys.argv[0]
    while (null := os.open("/dev/null", os.O_RDWR)) < 3:  # the caller had closed a stream
        os.set_inheritable(null, True)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    further = _inherited()[:_MAX_FURTHER]
    sock = socket.socket(socket.AF_UNIX)
    try:
        sock.connect(address)
        call = ([name, *sys.argv[1:]], os.getcwd(), _environment(), os.getpid(), further)
        send(sock, call, (0, 1, 2, *further))
        instructions, streams = receive(sock)
    except OSError:
        instructions, streams = None, []
    if not instructions:
        os.write(2, b"fieldtape: the tape that stood in for this command has ended\n")
        os._exit(_MISS_EXIT_CODE)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    signals, command = instructions
    child = _start(streams, mask, *command) if command else 0
    for fd in (*streams, *further):
        os.close(fd)

    def forward(number: int, _: object) -> None:
        if not _report(sock, b"signal %d\n" % number) and child and number != signal.SIGWINCH:
            os.kill(child, number)

    for number in (*signals, signal.SIGWINCH, *(_FORWARDED if child else ())):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, forward)
    code = _MISS_EXIT_CODE
    _report(sock, b"ready %d\n" % child)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if child:
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        child = 0
        _report(sock, b"exit %d\n" % code)
    _exit_when_told(sock, code)


def _inherited() -> "list[int]":
    """Return the descriptors above 2 that this process has inherited."""
    numbers: list[int] = []
    for number in map(int, os.listdir("/dev/fd") if os.access("/dev/fd", os.R_OK) else ()):
        try:
            if number > 2 and os.get_inheritable(number):
                numbers.append(number)
        except OSError:  # It was the listing's own.
            pass
    return numbers


def _environment() -> "dict[bytes, bytes]":
    try:  # Read the original environment, since Python may have added LC_CTYPE.
        with open("/proc/self/environ", "rb", 0) as file:
            pairs = [entry.partition(b"=") for entry in file.read().split(b"\0") if entry]
        return {name: value for name, _, value in pairs}
    except OSError:
        return dict(vars(os)["environ"])


def _report(sock: "Any", message: bytes) -> bool:
    try:
        sock.sendall(message)
    except OSError:
        return False
    return True


def _start(
    streams: "list[int]",
    mask: "Any",
    numbers: "list[int]",
    path: str,
    argv: "list[str]",
    environment: "dict[str, str]",
    on_terminal: bool,
    bound: "dict[str, str]",
) -> int:
    if child := os.fork():
        return child
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number, stream in zip(numbers, streams, strict=True):
            os.dup2(stream, number)
        if on_terminal:
            os.login_tty(0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would pass that on
            signal.signal(number, signal.SIG_DFL)
        try:
            _unbind(bound)
            os.execve(path, argv, environment)
        except OSError as error:
            if error.errno == _ENOEXEC:  # The script has no #! line.
                os.execve("/bin/sh", ["sh", path, *argv[1:]], environment)
            os.write(2, f"{argv[0]}: {error.strerror}\n".encode(errors="replace"))
    finally:
        os._exit(126)


def _unbind(bound: "dict[str, str]") -> None:
    """Take the shims off the real executables, for this process and its children only."""
    paths = [path for path, shim in bound.items() if os.lstat(path)[1:3] == os.lstat(shim)[1:3]]
    if not paths:
        return
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    names = [path.encode(errors="surrogateescape") for path in paths]
    if libc.unshare(_CLONE_NEWNS) or any(
        libc.umount2(name, _MNT_DETACH | _UMOUNT_NOFOLLOW) for name in names
    ):
        raise OSError(ctypes.get_errno(), "cannot be reached behind its shim. Set FIELDTAPE_NO_NAMESPACE=1.")


def _exit_when_told(sock: "Any", code: int) -> None:
    """Wait until all output has been passed on, then exit with the code that the tape's process sends."""
    try:  # noqa: SIM105
        code = int(sock.recv(16))
    except (OSError, ValueError):
        pass
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -code not in (signal.SIGKILL, signal.SIGSTOP):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code if code >= 0 else 128 - code)

"""What runs in place of a command. It hands its streams to the tape's process, and does as it is told.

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

_MISSED = 125
_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def send(line: "Any", message: "Any", descriptors: "tuple[int, ...]" = ()) -> None:
    """Send one message, with some descriptors."""
    data = marshal.dumps(message)
    packed = b"".join([each.to_bytes(4, sys.byteorder) for each in descriptors])
    line.sendmsg([len(data).to_bytes(4)], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, packed)] if packed else [])
    line.sendall(data)


def receive(line: "Any") -> "tuple[Any, list[int]]":
    """The next message with its descriptors. It is None once the other side has gone."""
    head, extras, _, _ = line.recvmsg(4, socket.CMSG_SPACE(12), socket.MSG_WAITALL)
    packed = b"".join([each[2] for each in extras])
    descriptors = [int.from_bytes(packed[at : at + 4], sys.byteorder) for at in range(0, len(packed), 4)]
    for each in descriptors:
        os.set_inheritable(each, False)
    data = b""
    while len(data) < int.from_bytes(head) and (more := line.recv(int.from_bytes(head) - len(data))):
        data += more
    return marshal.loads(data) if data and len(data) == int.from_bytes(head) else None, descriptors


def main(address: str, name: str) -> None:
    """Serve one call of the command `name`."""
    while (null := os.open("/dev/null", os.O_RDWR)) < 3:  # the caller had closed a stream
        os.set_inheritable(null, True)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    line = socket.socket(socket.AF_UNIX)
    try:
        line.connect(address)
        call = ([name, *sys.argv[1:]], os.getcwd(), _environment(), os.getpid())
        send(line, call, (0, 1, 2))
        order, streams = receive(line)
    except OSError:
        order, streams = None, []
    if not order:
        os.write(2, b"fieldtape: the tape that stood in for this command has ended\n")
        os._exit(_MISSED)
    for each in (0, 1, 2):
        os.dup2(null, each)
    numbers, real = order
    child = _start(streams, *real) if real else 0
    for each in streams:
        os.close(each)

    def pass_on(number: int, _: object) -> None:
        if not _tell(line, b"signal %d\n" % number) and child and number != signal.SIGWINCH:
            os.kill(child, number)

    for number in (*numbers, signal.SIGWINCH, *(_PASSED_ON if child else ())):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)
    code = _MISSED
    _tell(line, b"ready %d\n" % child)
    if child:
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        child = 0
        _tell(line, b"exit %d\n" % code)
    _leave(line, code)


def _environment() -> "dict[bytes, bytes]":
    try:  # as it was given: Python may have added LC_CTYPE since
        with open("/proc/self/environ", "rb", 0) as file:
            pairs = [each.partition(b"=") for each in file.read().split(b"\0") if each]
        return {name: value for name, _, value in pairs}
    except OSError:
        return dict(vars(os)["environ"])


def _tell(line: "Any", news: bytes) -> bool:
    try:
        line.sendall(news)
    except OSError:
        return False
    return True


def _start(
    streams: "list[int]", path: str, argv: "list[str]", environment: "dict[str, str]", on_terminal: bool
) -> int:
    if child := os.fork():
        return child
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        if on_terminal:
            os.login_tty(0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would pass that on
            signal.signal(number, signal.SIG_DFL)
        try:
            os.execve(path, argv, environment)
        except OSError as error:
            if error.errno == 8:  # no #! line
                os.execve("/bin/sh", ["sh", path, *argv[1:]], environment)
            os.write(2, f"{argv[0]}: {error.strerror}\n".encode(errors="replace"))
    finally:
        os._exit(126)


def _leave(line: "Any", code: int) -> None:
    """Wait until all output has been passed on, and end in the way that is then named."""
    try:  # noqa: SIM105
        code = int(line.recv(16))
    except (OSError, ValueError):
        pass
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -code not in (signal.SIGKILL, signal.SIGSTOP):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code if code >= 0 else 128 - code)

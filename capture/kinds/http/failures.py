"""Classify any client's network exception by name, and turn a name back into a built-in exception."""

import dis
import errno
import os
import socket
import ssl
from collections.abc import Iterator
from typing import Any

from ...tape.context import call_sites

#: The failure that each libcurl error code, or curl exit code, stands for.
CURL_FAILURES = {
    5: "unresolved",
    6: "unresolved",
    7: "refused",
    28: "timeout",
    35: "tls",
    56: "reset",
    60: "tls",
}
_ERRNOS = {"refused": errno.ECONNREFUSED, "unreachable": errno.EHOSTUNREACH}


class Failure(Exception):
    """A failure that a hook must raise as its client's own exception."""

    def __init__(self, name: str, message: str = "", raised: str = "") -> None:
        super().__init__(message or name)
        self.name = name
        self.raised = raised

    def built_in(self) -> OSError:
        """Return the exception that a socket would have raised."""
        message = str(self)
        if self.name == "tls":
            if "CERTIFICATE_VERIFY_FAILED" in message:
                error = ssl.SSLCertVerificationError(int(ssl.SSL_ERROR_SSL), message)
                error.verify_message = message.partition("verify failed: ")[2].partition(" (_ssl")[0]
                return error
            return ssl.SSLError(int(ssl.SSL_ERROR_SSL), message)
        if self.name == "unresolved":
            return socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        if self.name.endswith("timeout"):
            return TimeoutError("timed out")
        number = _ERRNOS.get(self.name, errno.ECONNRESET)
        return OSError(number, os.strerror(number))


def name_of(error: BaseException, *, connecting: bool) -> str:
    """Return the name of the failure that an exception reports, such as "refused"."""
    for cause in _causes(error, set()):
        if "Timeout" in type(cause).__name__:
            return "connect-timeout" if connecting else "timeout"
        if isinstance(cause, ConnectionRefusedError):
            return "refused"
        if isinstance(cause, socket.gaierror):
            return "unresolved"
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLWantReadError):
            return "tls"
        if isinstance(cause, ConnectionError) and not connecting:
            return "reset"
    return "unreachable" if connecting else "dropped"


def is_typed(error: BaseException) -> bool:
    """Whether a mock or the test's own code raised an error, rather than a socket."""
    for cause in _causes(error, set()):
        last = cause.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if last and isinstance(cause, OSError) and not (cause.__cause__ or cause.__context__):
            frame = last.tb_frame
            is_raise = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
            in_mock = frame.f_globals.get("__name__", "").endswith("mock")
            if is_raise and (in_mock or call_sites.is_users(frame)):
                return True
    return False


def _causes(error: Any, seen: set[int]) -> Iterator[BaseException]:
    if isinstance(error, BaseException) and id(error) not in seen:
        seen.add(id(error))
        yield error
        wrapped = (getattr(error, name, None) for name in ("__cause__", "real_error"))
        for inner in (*wrapped, *error.args[:1], *getattr(error, "exceptions", ()), error.__context__):
            yield from _causes(inner, seen)

"""Inject failures into a replay. Each is derived from a real recording, so that nobody has to type one.

`on` is a glob over the command line, the URL or the tool's name, and `times` limits how often a fault
fires. A call that meets a fault leaves its recording for the next.
"""

from .fault import Fault

__all__ = ["Fault", "corrupt", "cut", "exit_code", "hang", "refuse", "status"]


def status(code: int, *, on: str | None = None, times: int | None = None) -> Fault:
    """Answer with an error status and no body. A tool gives an error, and gRPC the matching code."""
    return Fault("status", code, on, times)


def exit_code(code: int, *, on: str | None = None, times: int | None = None) -> Fault:
    """Play the recorded output, and then exit with this code. An MCP server dies at the named tool."""
    return Fault("exit_code", code, on, times)


def refuse(*, on: str | None = None, times: int | None = None) -> Fault:
    """Refuse the connection. A command that `on` names is not found."""
    return Fault("refuse", None, on, times)


def hang(*, on: str | None = None, times: int | None = None) -> Fault:
    """Give no answer, until the caller's own time-out."""
    return Fault("hang", None, on, times)


def cut(after: int, *, on: str | None = None, times: int | None = None) -> Fault:
    """Play the first `after` bytes of the output, and then drop the connection or end the command."""
    return Fault("cut", after, on, times)


def corrupt(*, on: str | None = None, times: int | None = None) -> Fault:
    """Play the output with junk over the second half of each line."""
    return Fault("corrupt", None, on, times)

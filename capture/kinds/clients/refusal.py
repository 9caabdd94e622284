"""Refuse the calls that no hook can serve, so that they never go live unseen."""

from collections.abc import Callable
from typing import Any

from ....cassettes.errors import Miss
from ....cassettes.kinds import Kind
from ....cassettes.model import Request
from ...tape import stack
from ...tape.active import ActiveTape

#: Works out the kind of a call, and its request, from the arguments of a library's function.
ArgumentParser = Callable[..., tuple[Kind, Request]]


def unsupported_call(tape: ActiveTape, subject: str, cause: str, fix: str) -> Miss:
    """Return the miss for such a call. `subject` is its host or program."""
    return tape.miss(
        f"This call cannot be recorded or replayed, so it was not made: {cause}.\n\n  {subject}\n\n"
        f"{fix}. To let it run for real: passthrough=[{subject!r}]"
    )


def refusing(cause: str, fix: str, parse: ArgumentParser, real: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that, under a tape, only the calls that `passthrough` names reach it."""

    def refuse(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if tape := stack.current():
            kind, request = parse(*args, *kwargs.values())
            if not tape.is_passthrough(kind, request):
                raise unsupported_call(tape, kind.subject(request), cause, fix)
        return real(*args, **kwargs)

    return refuse

"""Prepare a child that `passthrough` lets run, so that its own calls still go to the tape."""

from collections.abc import Callable, Mapping
from typing import Any

from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.context import baseline

Preexec = Callable[[], object] | None


def options(
    tape: ActiveTape,
    program: str,
    given: Mapping[str, str] | None,
    preexec_fn: Preexec,
    *,
    may_bind: bool = True,
) -> dict[str, Any]:
    """Return the `env` and `preexec_fn` to start the child with, or nothing if the caller's will do."""
    given = baseline.variables_now() if given is None else given
    if not (environment := tape.child_environment(given)) or not tape.children:
        return {}
    with bypass.live():
        prepare = tape.children.guard(program, given, may_bind=may_bind)
    return {"env": environment, "preexec_fn": in_turn(preexec_fn, prepare)}


def in_turn(first: Preexec, second: Preexec) -> Preexec:
    """Join two functions that a child calls between fork and exec."""
    return (lambda: (first(), second())) if first and second else first or second

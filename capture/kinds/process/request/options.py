"""Describe how a caller asked `Popen` to start a child, in words that hold on another machine."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from .....cassettes.kinds.process_details import NO_OPTIONS
from ....tape.context import baseline


def describe(params: Mapping[str, Any]) -> str:
    """Return `NAME=VALUE` for each argument of `_execute_child` that is not the default."""
    return ", ".join(f"{name}={value}" for name, value in _chosen(params)) or NO_OPTIONS


def _chosen(params: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    umask = baseline.chosen_umask() if params.get("umask", -1) < 0 else params["umask"]
    if umask is not None:
        yield "umask", f"{umask:03o}"
    if (user := params.get("uid")) is not None:
        yield "user", _whose(user, os.getuid())
    if (group := params.get("gid")) is not None:
        yield "group", _whose(group, os.getgid())
    if (groups := params.get("gids")) is not None:
        yield "extra_groups", "some" if groups else "none"
    if params.get("start_new_session"):
        yield "start_new_session", True
    if (leader := params.get("process_group")) not in (None, -1):
        yield "process_group", "another" if leader else 0
    if not params.get("restore_signals", True):
        yield "restore_signals", False
    if function := params.get("preexec_fn"):
        yield "preexec_fn", getattr(function, "__name__", type(function).__name__)
    if params["executable"] is not None and not params["shell"]:
        first = params["args"][0] if isinstance(params["args"], list) else params["args"]  # pyright: ignore
        if (name := _name(first)) != _name(params["executable"]):
            yield "argv0", name


def _whose(number: int, own: int) -> str:
    """Ids differ from one machine to the next."""
    return "own" if number == own else "another"


def _name(program: Any) -> str:
    return os.path.basename(os.fsdecode(program)).rstrip("0123456789.")

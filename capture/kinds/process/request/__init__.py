"""Describe a command by all that its caller chose: its argv, folder, variables and input files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .....cassettes.model import ProcessRequest
from .....cassettes.settings import Settings


def working_folder(cwd: Any) -> str:
    """Return a child's working folder in full. None is this process's own."""
    try:
        return os.getcwd() if cwd is None else os.path.abspath(os.fsdecode(cwd))
    except FileNotFoundError:
        return "/"


def build_request(
    argv: Sequence[str],
    folder: str,
    environment: Mapping[str, str] | None,
    settings: Settings,
    *,
    by_shim: bool = False,
    **streams: Any,
) -> ProcessRequest:
    """Build the request for a command that is about to start. `streams` are the request's other fields."""
    cwd = None if folder == str(settings.root) else settings.relative(folder)
    return ProcessRequest(tuple(argv), cwd=cwd, **streams)

"""Describe a command by all that its caller chose: its argv, folder, variables and input files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .....cassettes.kinds.process import command
from .....cassettes.model import ProcessRequest
from .....cassettes.model.process_records import Variables
from .....cassettes.settings import Settings
from ....file_watch.scratch import is_inside
from ....tape.context import baseline
from . import files, variables
from .places import Places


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
    start: baseline.Baseline | None = None,
    **streams: Any,
) -> ProcessRequest:
    """Build the request for a command that is about to start. `streams` are the request's other fields."""
    start = start or baseline.current()
    places = Places(settings.root, start.environment.get("PATH", ""))
    effective = Variables(baseline.variables_now() if environment is None else environment)
    env, env_only = variables.changes(start.environment, effective, places)
    words = command(argv)
    paths = [folder, *(entry.partition("=")[2] for entry in env)]
    shown_folder = folder if places.is_temporary(folder) else settings.relative(folder)
    return ProcessRequest(
        tuple(argv),
        cwd=None if folder == places.root else shown_folder,
        chdir=_from_start(folder, start.folder, places) if folder != start.folder else ".",
        program=None if by_shim else _own_program(words[0], folder, effective, places),
        env=env,
        env_only=env_only,
        files=files.read_named(words, folder, effective, places),
        environment=effective,
        inherited_environment=start.environment,
        in_temporary=frozenset(filter(places.is_temporary, paths)),
        **streams,
    )


def _from_start(folder: str, start: str, places: Places) -> str:
    """Return the way from the run's first folder to the command's, or else the whole path."""
    if is_inside(start, places.root) and places.is_near_project(folder):
        return os.path.relpath(folder, start)
    return folder


def _own_program(name: str, folder: str, environment: Mapping[str, str], places: Places) -> str | None:
    path = files.own_program(name, folder, environment, places)
    return os.path.relpath(path, places.root) if path and places.is_near_project(path) else path

"""`capture run`: one real command, here or in a target, into a cassette."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...cassettes._base import posix
from ...cassettes.kinds.process import PROCESS
from ...cassettes.model import ProcessOutcome, ProcessRequest, Step
from ...cassettes.store import writing
from ..kinds.process.child import Child
from ..kinds.process.relay import JOIN_WITHIN
from ..tape.provenance import version_arguments
from .common import CaptureSession

Listener = Callable[[str, bytes], None]


@dataclass(frozen=True)
class Command:
    """The options of `capture run`."""

    argv: Sequence[str]
    stdin: bytes | None = None
    version_args: str | None = None
    pty: bool = False
    watch: Sequence[str] = ()


def capture_command(capture: CaptureSession, command: Command, show: Listener) -> writing.Saved:
    """Run a command exactly once, pass its output to `show` as it comes, and store it."""
    posix.require("Capturing a command")
    settings = capture.settings
    cwd = None if capture.via or Path.cwd() == settings.root else settings.relative(os.getcwd())
    step = Step(
        capture="run",
        argv=tuple(command.argv),
        stdin=command.stdin is not None,
        version_args=command.version_args,
        pty=command.pty,
        watch=tuple(command.watch),
        cwd=cwd,
    )
    with capture.running(step):
        for _ in capture.each_take():
            _run(capture, command, ProcessRequest(step.argv, cwd), show)
    return capture.save()


def _run(capture: CaptureSession, command: Command, request: ProcessRequest, show: Listener) -> None:
    argv, stdin = command.argv, command.stdin
    if command.pty:
        from ..kinds.terminal.console import size_here

        request = replace(request, terminal=size_here(stdin), merged=True, streamed=True)
    draft = capture.draft(PROCESS, request, b"" if command.pty else stdin or b"")
    draft.at_end = _watcher(capture, command.watch, request) if command.watch else None

    def heard(channel: str, data: bytes) -> None:
        if channel == "stdout" and not data:
            draft.restart_clock()
        elif (
            not draft.add(channel, data, join_within=JOIN_WITHIN * (channel in PROCESS.streams))
            and draft.error
        ):
            raise draft.error
        elif channel in ("stdout", "stderr"):
            show(channel, data)

    if capture.via:
        asking = version_arguments(os.path.basename(argv[0]), capture.settings, command.version_args)
        answer = capture.in_target(
            argv, stdin, asking, heard, terminal=partial(show, "stderr") if command.pty else None
        )
        draft.source, code = answer.source, answer.exit_code
        draft.request = replace(draft.request, merged=answer.merged)
    else:
        draft.source = capture.provenance.program(argv[0], os.getcwd(), None, command.version_args)
        draft.restart_clock()
        code = (_on_a_terminal if command.pty else _on_pipes)(command, capture.timeout, heard)
    draft.end(ProcessOutcome(code))
    if draft.error:
        raise draft.error


def _on_pipes(command: Command, timeout: float | None, heard: Listener) -> int | None:
    with Child(command.argv, has_input=command.stdin is not None, timeout=timeout) as child:
        child.stdin.write(command.stdin or b"")
        child.stdin.finish()
        for event in child.output():
            heard(*event)
    return child.exit_code


def _on_a_terminal(command: Command, timeout: float | None, heard: Listener) -> int | None:
    from ..kinds.terminal.console import Console

    with Console(command.argv, command.stdin, timeout) as console:
        for event in console.events():
            heard(*event)
    return console.exit_code


def _watcher(
    capture: CaptureSession, paths: Sequence[str], request: ProcessRequest
) -> Callable[[ProcessOutcome], ProcessOutcome]:
    from .. import file_watch
    from . import watch_in_target

    if not capture.via:
        return file_watch.here(request, paths, capture.settings)
    names = [os.path.normpath(path) for path in paths]
    return file_watch.since(
        names, lambda number: watch_in_target.look(capture, names[number]), capture.settings
    )

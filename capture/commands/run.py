"""`capture run`: run one command, here or in a target, and store it."""

import os
import subprocess
import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from ...cassettes._base import posix
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds.process import PROCESS
from ...cassettes.kinds.process import command as plain_command
from ...cassettes.model import ProcessOutcome, ProcessRequest, Step
from ...cassettes.model.process_records import Variables
from ...cassettes.store import writing
from .. import file_watch
from ..kinds.process.child import Child
from ..kinds.process.relay import JOIN_WITHIN
from ..kinds.process.request import authors, build_request
from ..tape.context import baseline
from ..tape.context.provenance import version_arguments
from .common import CaptureSession, OutputHandler
from .targets.watch import Watch


@dataclass(frozen=True)
class Command:
    """The options of `capture run`."""

    argv: Sequence[str]
    stdin: bytes | None = None
    version_args: str | None = None
    pty: bool = False
    watch: Sequence[str] = ()
    cwd: str | None = None
    #: The folder from `scratch_folder`, if the command runs in it or names it.
    scratch: str | None = None


@contextmanager
def scratch_folder(argv: Sequence[str]) -> Generator[str]:
    """Make a folder for a command, from which git finds no other repository. It is empty, except for git."""
    with (
        tempfile.TemporaryDirectory(prefix="fieldtape-", ignore_cleanup_errors=True) as folder,
        _with_variables({"GIT_CEILING_DIRECTORIES": os.path.dirname(folder)}),
    ):
        for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):  # A git hook has these.
            os.environ.pop(name, None)
        words = plain_command(argv)
        if words and os.path.basename(words[0]) == "git" and not {"init", "clone"} & set(words):
            _make_a_repository(folder)
        yield folder


@contextmanager
def _with_variables(variables: Mapping[str, str]) -> Generator[None]:
    """Set some variables, and restore the whole environment afterwards."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())


def _make_a_repository(folder: str) -> None:
    """Git answers next to nothing without one. It gets commits, a tag and a staged file, and no remote."""
    script = """
        git init -b main && echo a > a.txt && git add . && git commit -m 'Add a' && git tag v1.0.0 &&
        echo b > b.txt && git add . && git commit -m 'Add b' && echo c > c.txt && git add .
    """
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Ada", f"GIT_{role}_EMAIL": "ada@example.com"}
        env[f"GIT_{role}_DATE"] = "2020-01-01T12:00:00Z"  # so that a refresh finds the same hashes
    subprocess.run(script, shell=True, cwd=folder, env=env, capture_output=True, check=False)


def capture_command(capture: CaptureSession, command: Command, show: OutputHandler) -> writing.Saved:
    """Run a command exactly once, pass its output to `show` as it comes, and store it."""
    posix.require("Capturing a command")
    step = Step(
        capture="run",
        argv=tuple(command.argv),
        stdin=command.stdin is not None,
        version_args=command.version_args,
        pty=command.pty,
        watch=tuple(command.watch),
        cwd=command.cwd if capture.via else None,
        cwd_given=command.cwd is not None,
        scratch=command.scratch,
    )
    start = baseline.here()
    with ExitStack() as stack:
        if not capture.via:
            stack.enter_context(_in_place(command.cwd, capture.variables))
            step = capture.placed_here(step)
        stack.enter_context(capture.running(step))
        for _ in capture.each_take():
            _run(capture, command, _request(capture, command, start), show)
    return capture.save()


@contextmanager
def _in_place(folder: str | None, variables: Mapping[str, str]) -> Generator[None]:
    """Move this process to a folder and give it some variables, for the command to inherit."""
    if folder is not None and not (os.path.isdir(folder) and os.access(folder, os.X_OK)):
        raise FieldtapeError(
            f"--cwd {folder}: there is no such folder, or it cannot be entered. Check its path."
        )
    with chdir(folder or "."), _with_variables({"PWD": os.getcwd(), **variables} if folder else variables):
        yield


def _request(capture: CaptureSession, command: Command, start: baseline.Baseline) -> ProcessRequest:
    if capture.via:
        env = tuple(f"{name}={value}" for name, value in sorted(capture.variables.items()) if name != "PATH")
        return ProcessRequest(tuple(command.argv), chdir=".", env=env, by_hand=True)
    # What --env names is chosen, even if the shell has the same value.
    inherited = {
        name: value for name, value in start.environment.items() if capture.variables.get(name) != value
    }
    folder = start.folder if command.cwd is None else str(capture.settings.root)
    start = baseline.Baseline(folder, Variables(inherited))
    request = build_request(command.argv, os.getcwd(), None, capture.settings, start=start, by_hand=True)
    # The script is the real thing that the cassette stands for. When it changes, that is drift, and no miss.
    return replace(request, files=tuple(file for file in request.files if not file.script))


def _run(capture: CaptureSession, command: Command, request: ProcessRequest, show: OutputHandler) -> None:
    argv, stdin = command.argv, command.stdin
    if command.pty:
        from ..kinds.terminal.console import initial_terminal_size

        request = replace(request, terminal=initial_terminal_size(stdin), merged=True, streamed=True)
    draft = capture.draft(PROCESS, request, stdin if stdin and not command.pty else b"")

    def on_output(channel: str, data: bytes) -> None:
        join_within = JOIN_WITHIN if channel in PROCESS.streams else 0
        if channel == "stdout" and not data:  # The command has just started in the target.
            draft.restart_clock()
        elif not draft.add(channel, data, join_within=join_within) and draft.error:
            raise draft.error
        elif channel in ("stdout", "stderr"):
            show(channel, data)

    if capture.via:
        version_args = version_arguments(os.path.basename(argv[0]), capture.settings, command.version_args)
        terminal = partial(show, "stderr") if command.pty else None
        watch = Watch(command.watch, capture.settings, capture.via) if command.watch else None
        answer = capture.in_target(argv, stdin, version_args, on_output, terminal=terminal, watch=watch)
        if watch:
            draft.at_end = file_watch.since(
                watch.paths, lambda number: watch.snapshots[number].pop(0), capture.settings
            )
        code = answer.exit_code
        draft.source = answer.source
        variables = Variables(answer.environment)
        draft.request = replace(
            draft.request, merged=answer.merged, environment=variables, inherited_environment=variables
        )
    else:
        if command.watch:
            draft.at_end = file_watch.here(request, command.watch, capture.settings)
        draft.source = capture.provenance.program(argv[0], os.getcwd(), None, command.version_args)
        watched = [os.path.abspath(path) for path in command.watch]
        began = authors.next_tick()
        inputs = authors.follow(draft, capture.settings, began, watched)
        draft.restart_clock()
        run = _run_on_terminal if command.pty else _run_on_pipes
        try:
            code = run(command, capture.timeout, on_output)
        finally:
            inputs.end()
        if draft.take == 0:
            names = (file.path for file in request.files if "$" not in file.path)
            capture.note_inputs([name for name in names if not authors.was_rewritten(name, began)])
    draft.end(ProcessOutcome(code))
    if draft.error:
        raise draft.error


def _run_on_pipes(command: Command, timeout: float | None, on_output: OutputHandler) -> int | None:
    with Child(command.argv, has_input=command.stdin is not None, timeout=timeout) as child:
        child.stdin.write(command.stdin or b"")
        child.stdin.finish()
        for event in child.output():
            on_output(*event)
    return child.exit_code


def _run_on_terminal(command: Command, timeout: float | None, on_output: OutputHandler) -> int | None:
    from ..kinds.terminal.console import Console

    with Console(command.argv, command.stdin, timeout) as console:
        for event in console.events():
            on_output(*event)
    return console.exit_code

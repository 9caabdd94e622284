"""`capture calls`: run a program in any language, and store the calls that it makes."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...cassettes._base import posix
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Step
from ...cassettes.store import writing
from ..child_programs import foreground
from ..kinds.process.request import authors, build_request
from ..tape.context import baseline
from ..tape.options import TapeOptions
from .common import CaptureSession


@dataclass(frozen=True)
class Calls:
    """The options of `capture calls`."""

    argv: Sequence[str]
    commands: Sequence[str]
    upstream: Mapping[str, str]
    proxy: bool
    watch: Sequence[str]
    passthrough: Sequence[str]


def capture_calls(capture: CaptureSession, calls: Calls) -> tuple[writing.Saved, int]:
    """Run a program and store its calls. Return what was saved, and the exit status."""
    _check_options(capture, calls)
    began = authors.next_tick()
    request = build_request(calls.argv, os.getcwd(), None, capture.settings, start=baseline.here())
    step = Step(
        capture="calls",
        argv=tuple(calls.argv),
        watch=tuple(calls.watch),
        passthrough=tuple(calls.passthrough),
    )
    options = TapeOptions(
        commands=calls.commands,
        upstream=calls.upstream,
        proxy=calls.proxy,
        watch=calls.watch,
        passthrough=calls.passthrough,
    )
    with capture.running(capture.placed_here(step)):
        recorder = capture.recorder(options)
        statuses: list[int] = []
        for take in capture.each_take():
            recorder.begin_take(take)
            statuses.append(foreground.run(calls.argv, recorder, capture.timeout).status)
            if miss := recorder.take_misses():
                raise FieldtapeError(f"{foreground.advice_as_flags(str(miss))}\nNothing was stored.")
            if not recorder.calls and take == 0:
                raise FieldtapeError(_why_no_calls(calls, statuses[0]))
    status = min(statuses)  # Failed takes are part of the sample, unless all of them failed.
    inputs = tuple(file.path for file in request.files if not authors.was_rewritten(file.path, began))
    recorder.step = replace(recorder.step, exit_code=status or None, inputs=inputs)
    keep_old = status != 0 and recorder.path.exists() and not capture.appends
    return recorder.save(f"{calls.argv[0]} ended with exit {status}" if keep_old else None), status


def _check_options(capture: CaptureSession, calls: Calls) -> None:
    posix.require("Capturing a program's calls")
    if capture.via:
        raise FieldtapeError(
            "capture calls cannot use --via: its shims and proxy must be where the program is.\n"
            "Run fieldtape in the target, or capture each command with `fieldtape capture run --via`."
        )
    for name in calls.commands:
        if "/" not in name and not shutil.which(name):
            raise FieldtapeError(f"--command {name}: there is no such program on PATH. Check its name.")


def _why_no_calls(calls: Calls, status: int) -> str:
    if os.path.basename(calls.argv[0]) in calls.commands:
        return (
            f"{calls.argv[0]} is PROGRAM itself, and only what that calls is recorded. "
            "Use `fieldtape capture run`."
        )
    lines = [f"{calls.argv[0]} (exit {status}) made no call that fieldtape saw. Nothing was stored."]
    if not (calls.commands or calls.upstream or calls.proxy):
        lines.append(
            "Only Node's HTTP needs no option. "
            "Say what to record: --command NAME, --upstream VAR=URL or --proxy."
        )
    if calls.commands:
        lines.append("A copy of a command that is neither on PATH nor in the project passes the shim.")
    lines += [f"Check that its client reads {name}." for name in calls.upstream]
    if calls.proxy:
        lines.append(
            "Some clients ignore HTTPS_PROXY, such as Go and Ruby for localhost: "
            "use --upstream VAR=URL for those."
        )
    return "\n".join(lines)

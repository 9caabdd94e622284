"""`capture run`: one real command, here or in a target, into a cassette."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..cassettes import writing
from ..cassettes.errors import FieldtapeError
from ..cassettes.protocols.process import PROCESS
from .kinds.process.child import Child
from .kinds.process.relay import JOIN_WITHIN
from .one_off import OneOff
from .provenance import version_arguments


def capture_command(
    capture: OneOff,
    argv: Sequence[str],
    stdin: bytes | None,
    version_args: str | None,
    show: Callable[[str, bytes], None],
) -> writing.Saved:
    """Run a command exactly once, pass its output to `show` as it comes, and store it."""
    if sys.platform == "win32":
        raise FieldtapeError("Capturing a command needs Linux or macOS.")
    settings = capture.settings
    cwd = None if capture.via or Path.cwd() == settings.root else settings.relative(os.getcwd())
    step = {
        "capture": "run",
        "argv": list(argv),
        "cwd": cwd,
        "stdin": stdin is not None,
        "version_args": version_args,
    }

    def heard(channel: str, data: bytes) -> None:
        if not data:
            draft.restart_clock()
        elif not draft.add(channel, data, join_within=JOIN_WITHIN) and draft.error:
            raise draft.error
        else:
            show(channel, data)

    with capture.running(step):
        draft = capture.draft(PROCESS, {"argv": list(argv), "cwd": cwd}, stdin or b"")
        if capture.via:
            asking = version_arguments(os.path.basename(argv[0]), settings, version_args)
            answer = capture.in_target(argv, stdin or b"", asking, heard)
            draft.source, draft.outcome = answer.source, {"exit_code": answer.exit_code}
            draft.asked.request = {**draft.asked.request, "merged": answer.merged}
        else:
            draft.source = capture.provenance.program(argv[0], os.getcwd(), None, version_args)
            draft.restart_clock()
            with Child(argv, fed=stdin is not None, timeout=capture.timeout) as child:
                child.stdin.write(stdin or b"")
                child.stdin.finish()
                for channel, data in child.output():
                    heard(channel, data)
            draft.outcome = {"exit_code": child.exit_code}
    return capture.save()

"""`capture run`: one real command, here or in a target, into a cassette."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..cassettes import writing
from ..cassettes.errors import FieldtapeError
from ..cassettes.model import Facts
from ..cassettes.places import Places
from ..cassettes.protocols.process import PROCESS
from ..cassettes.redaction import Redactor
from ..cassettes.settings import Settings, split_words
from .kinds.process.child import Child
from .kinds.process.relay import JOIN_WITHIN
from .kinds.process.target import Target
from .provenance import Provenance, version_arguments
from .seam import Asked, Draft

_CONTAINER_TOOLS = {
    "bwrap": "bwrap",
    "chroot": "chroot",
    "docker": "docker",
    "podman": "podman",
    "kubectl": "kubernetes",
}


@dataclass(frozen=True)
class Command:
    """A command to capture, with the options of `capture run`."""

    argv: Sequence[str]
    stdin: bytes | None = None
    via: str | None = None
    timeout: float | None = None
    version_args: str | None = None
    secrets: Sequence[str] = ()


def capture_command(
    path: Path,
    command: Command,
    settings: Settings,
    *,
    head: Facts,
    add: bool,
    show: Callable[[str, bytes], None],
) -> writing.Saved:
    """Run a command exactly once, pass its output to `show` as it comes, and store it."""
    if sys.platform == "win32":
        raise FieldtapeError("Capturing a command needs Linux or macOS.")
    writing.check_destination(path, settings, add=add)
    settings = settings.with_options(secrets=tuple(command.secrets))
    redactor = Redactor(settings)
    redactor.learn_environment(os.environ)
    cwd = None if command.via or Path.cwd() == settings.root else settings.relative(os.getcwd())
    step = {
        "capture": "run",
        "argv": list(command.argv),
        "via": command.via and _target_name(command.via, settings),
        "cwd": cwd,
        "stdin": command.stdin is not None,
        "timeout": command.timeout and f"{command.timeout:g}",
        "version_args": command.version_args,
        "secrets": [name for name in command.secrets if name.isidentifier()],
    }
    redactor.learn_facts(step)
    draft = Draft(
        Asked(PROCESS.name, {"argv": list(command.argv), "cwd": cwd}, None), PROCESS, settings.max_stream
    )

    def heard(channel: str, data: bytes) -> None:
        if not data:
            draft.restart_clock()
        elif not draft.add(channel, data, join_within=JOIN_WITHIN) and draft.error:
            raise draft.error
        elif channel != "stdin":
            show(channel, data)

    try:
        heard("stdin", command.stdin or b"")
        unset = [name for name in command.secrets if name.isidentifier() and not os.environ.get(name)]
        if command.via:
            _run_in_target(command, command.via, unset, draft, redactor, settings, heard)
        elif unset:
            raise FieldtapeError(
                f"--secret {unset[0]}: that variable is not set, so its value cannot be redacted. Export it."
            )
        else:
            _run_here(command, draft, settings, heard)
    except FieldtapeError as error:
        raise FieldtapeError(redactor.shown({"message": str(error)})["message"]) from None
    return writing.save(path, [draft.close()], step, redactor, settings, head=head, add=add)


def _run_here(
    command: Command, draft: Draft, settings: Settings, heard: Callable[[str, bytes], None]
) -> None:
    draft.source = Provenance(settings).program(command.argv[0], os.getcwd(), None, command.version_args)
    draft.note_temporary_paths(Places(settings.root), command.stdin)
    draft.restart_clock()
    with Child(command.argv, fed=command.stdin is not None, timeout=command.timeout) as child:
        child.stdin.write(command.stdin or b"")
        child.stdin.finish()
        for channel, data in child.output():
            heard(channel, data)
    draft.outcome = {"exit_code": child.exit_code}


def _run_in_target(
    command: Command,
    via: str,
    unset: Sequence[str],
    draft: Draft,
    redactor: Redactor,
    settings: Settings,
    heard: Callable[[str, bytes], None],
) -> None:
    prefix = split_words(settings.targets.get(via, via))
    asking = version_arguments(os.path.basename(command.argv[0]), settings, command.version_args)
    answer = Target(shlex.join(prefix), prefix, command.timeout).run(
        command.argv, command.stdin or b"", asking, unset, heard
    )
    redactor.learn_environment(answer.environment)
    redactor.learn_environment(dict(word.split("=", 1) for word in prefix if re.match(r"\w+=", word)))
    draft.outcome = {"exit_code": answer.exit_code}
    draft.asked.request = {**draft.asked.request, "merged": answer.merged}
    draft.source = replace(
        answer.source,
        target=_target_name(via, settings),
        container=_CONTAINER_TOOLS.get(os.path.basename(prefix[0]), answer.source.container),
        commit=Provenance(settings).commit,
    )


def _target_name(via: str, settings: Settings) -> str:
    """The name that the settings give a prefix, so that its user and host stay out of the cassette."""
    words = split_words(via)
    return next((name for name, prefix in settings.targets.items() if split_words(prefix) == words), via)

"""What every `fieldtape capture` command shares: its options, its target, and the way to the cassette."""

import os
import shlex
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...cassettes._base import posix
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import Kind
from ...cassettes.model import Interaction, Metadata, Step
from ...cassettes.model.records import OutcomeT, RequestT
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.settings.values import split_words
from ...cassettes.store import writing
from ..kinds.process.via_target import Answer, Target
from ..recorder import Recorder
from ..tape.draft import Draft
from ..tape.logged_call import LoggedCall
from ..tape.options import TapeOptions
from ..tape.provenance import Provenance

_CONTAINER_TOOLS = {"kubectl": "kubernetes"} | {
    tool: tool for tool in ("bwrap", "chroot", "docker", "podman")
}


class CaptureSession:
    """One capture from the command line. Whatever would refuse it does so before the real thing is called."""

    def __init__(
        self,
        path: Path,
        settings: Settings,
        *,
        via: str | None,
        timeout: float | None,
        secrets: Sequence[str],
        add: bool,
        metadata: Metadata,
        takes: int = 1,
    ) -> None:
        if via:
            posix.require("--via")
        writing.check_destination(path, settings, add=add)
        if add and (document := writing.extensible(path, settings)):
            writing.check_takes(document, takes, settings.relative(path))
        self.takes, self._take = takes, 0
        metadata = replace(metadata, takes=takes if takes > 1 else None)
        self.settings = settings = settings.with_options(secrets=tuple(secrets))
        self.timeout = timeout
        self.provenance = Provenance(settings)
        self._prefix = split_words(settings.targets.get(via, via)) if via else []
        #: The target's name in the settings, if any, so that its user and host stay out of the cassette.
        self.via = next(
            (name for name, line in settings.targets.items() if split_words(line) == self._prefix), via
        )
        self.redactor = Redactor(settings)
        self.redactor.learn_record(Step(via=shlex.join(self._prefix)))
        self.path, self.adds, self._metadata = path, add, metadata
        self._variables = [name for name in secrets if name.isidentifier()]
        self._unset = [name for name in self._variables if not os.environ.get(name)]
        self._step = Step()
        self._drafts: list[Draft] = []
        if self._unset and not via:
            raise FieldtapeError(
                f"--secret {self._unset[0]}: that variable is not set, so it cannot be redacted. Export it."
            )

    @contextmanager
    def running(self, step: Step) -> Generator[None]:
        """The time in which the real thing is called. `step` is the recipe; no error shows its secrets."""
        self._step = replace(
            step,
            via=self.via,
            timeout=f"{self.timeout:g}" if self.timeout else None,
            secrets=tuple(self._variables),
            takes=str(self.takes) if self.takes > 1 else None,
        )
        self.redactor.learn_record(self._step)
        try:
            yield
        except FieldtapeError as error:
            raise FieldtapeError(self.redactor.shown_text(str(error))) from None

    def each_take(self) -> Iterator[int]:
        """Count through the takes. The drafts that are begun meanwhile belong to each."""
        for take in range(self.takes):
            self._take = take
            yield take

    def draft(
        self, kind: Kind[RequestT, OutcomeT], request: RequestT, given: bytes
    ) -> Draft[RequestT, OutcomeT]:
        """Start an interaction with its whole input."""
        draft = Draft(LoggedCall(kind.name, request, None), kind, self.settings.max_stream)
        if not self.via:
            draft.note_temporary_paths(MachinePaths(self.settings.root), given)
        if given and not draft.add(kind.input, given) and draft.error:
            raise draft.error
        draft.take = self._take
        self._drafts.append(draft)
        return draft

    def in_target(
        self,
        argv: Sequence[str],
        stdin: bytes | None,
        version_args: Sequence[str],
        heard: Callable[[str, bytes], None],
        *,
        terminal: Callable[[bytes], None] | None = None,
    ) -> Answer:
        """Run a command in the target, and learn the secrets of its environment.

        With `terminal` it runs on one, and that function gets what the prefix itself says to the person.
        """
        name, prefix = shlex.join(self._prefix), self._prefix
        target = Target(name, prefix, self.timeout)
        if self._step.pty:
            from ..kinds.terminal.via_target import TerminalTarget, without_terminal

            target = (
                TerminalTarget(name, prefix, self.timeout, terminal)
                if terminal
                else Target(name, without_terminal(prefix), self.timeout)
            )
        answer = target.run(argv, stdin, version_args, self._unset, heard)
        self.redactor.learn_environment(answer.environment)
        container = _CONTAINER_TOOLS.get(os.path.basename(self._prefix[0]), answer.source.container)
        source = replace(answer.source, target=self.via, container=container, commit=self.provenance.commit)
        return replace(answer, source=source)

    def redacted_step_and_metadata(self) -> tuple[Step, Metadata]:
        """Return the recipe step and the metadata, redacted, for a capture that does not go by `save`."""
        return self.redactor.record(self._step), self.redactor.record(self._metadata)

    def recorder(self, options: TapeOptions) -> Recorder:
        """A tape for the calls that a program makes, in place of `draft` and `save`."""
        recorder = Recorder(
            self.path, self.settings, options, self._step, metadata=self._metadata, add=self.adds
        )
        recorder.redactor = self.redactor
        return recorder

    def finished(self) -> list[Interaction]:
        """Close the drafts that have been begun since the last time, and give their interactions."""
        drafts, self._drafts = self._drafts, []
        return [draft.close() for draft in drafts]

    def save(self) -> writing.Saved:
        """Store the drafts."""
        return self._write(writing.save, self.finished())

    def store(self, clean: Sequence[Interaction]) -> writing.Saved:
        """Store interactions that are already redacted."""
        return self._write(writing.store, clean)

    def _write(
        self, write: Callable[..., writing.Saved], interactions: Sequence[Interaction]
    ) -> writing.Saved:
        step = replace(self._step, calls=len(interactions) if len(interactions) > 1 else None)
        return write(
            self.path,
            interactions,
            step,
            self.redactor,
            self.settings,
            metadata=self._metadata,
            add=self.adds,
        )

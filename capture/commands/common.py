"""The state that every `fieldtape capture` command shares: its options, its target and its drafts."""

import os
import re
import shlex
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from ...cassettes._base import posix
from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import FieldtapeError, NothingStored
from ...cassettes.kinds import Kind
from ...cassettes.model import Interaction, Metadata, Step
from ...cassettes.model.records import OutcomeT, RequestT
from ...cassettes.model.secret import PLACEHOLDER
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.secrets import encodings
from ...cassettes.settings import Settings
from ...cassettes.settings.values import split_words
from ...cassettes.store import names, writing
from ..recording.recorder import Recorder
from ..tape.context.provenance import Provenance
from ..tape.draft import Draft
from ..tape.logged_call import LoggedCall
from ..tape.options import TapeOptions
from .targets.prefix import Prefix
from .targets.target import Answer, Target
from .targets.watch import Watch

#: Receives a channel's name, and the bytes that arrived on it.
OutputHandler = Callable[[str, bytes], None]


def destination_of(name: str, settings: Settings) -> Path:
    """Return the file to capture into. The name may be a cassette's path, as a shell completes it."""
    path = Path(os.path.abspath(name))
    if name.endswith(".yaml") and path.is_relative_to(settings.dir):
        name = names.name_of(path, settings)
    return names.file_of(name, settings)


def variable_for(placeholder: str) -> str:
    """Return the variable that holds a secret: the one that it came from, or else its name in capitals."""
    return placeholder if placeholder in os.environ else re.sub(r"[^A-Z0-9]", "_", placeholder.upper())


def with_secrets(text: str, used: dict[str, str], *, is_url: bool = False) -> str:
    """Put each secret's variable in the place of its placeholder, and note its value in `used`."""

    def value_for(found: re.Match[str]) -> str:
        value = used[found[1]] = used.get(found[1]) or os.environ[variable_for(found[1])]
        if found[2]:
            return to_text(encodings.encode(to_bytes(value), found[2]))
        return quote(value, safe=":") if is_url else value

    return PLACEHOLDER.sub(value_for, text)


def _variable(entry: str) -> tuple[str, str]:
    name, equals, value = entry.partition("=")
    if not (equals and name.isascii() and name.isidentifier()):  # It may be a secret, so it is not shown.
        raise FieldtapeError("--env takes NAME=VALUE, with a name of letters, digits and underscores.")
    return name, value


class CaptureSession:
    """One capture from the command line. Its options are checked before the real thing is called."""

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
        env: Sequence[str] = (),
    ) -> None:
        #: The variables from `--env`.
        self.variables = dict(map(_variable, env))
        if via:
            posix.require("--via")
        writing.check_destination(path, settings, add=add)
        if add and (document := writing.document_to_extend(path, settings)):
            writing.check_takes(document, takes, settings.relative(path))
        self.path = path
        self.appends = add
        self.takes = takes
        self._take = 0
        self._metadata = replace(metadata, takes=takes if takes > 1 else None)
        self.settings = settings = settings.with_options(secrets=tuple(secrets))
        self.timeout = timeout
        self.provenance = Provenance(settings)
        self._prefix = split_words(settings.targets.get(via, via)) if via else []
        #: The target's name in the settings, if any, so that its user and host stay out of the cassette.
        targets = (name for name, line in settings.targets.items() if split_words(line) == self._prefix)
        self.via = next(targets, via)
        self.redactor = Redactor(settings)
        self.redactor.learn_environment(self.variables)
        self.redactor.learn_record(Step(via=shlex.join(self._prefix)))
        self._variables = [name for name in secrets if name.isidentifier()]
        self._unset = [name for name in self._variables if not (os.environ | self.variables).get(name)]
        self._step = Step()
        self._drafts: list[Draft] = []
        if self._unset and not via:
            raise FieldtapeError(
                f"--secret {self._unset[0]}: that variable is not set, so it cannot be redacted. Export it."
            )

    @contextmanager
    def running(self, step: Step) -> Generator[None]:
        """Set the recipe step, and redact the errors of the block, which calls the real thing."""
        self._step = replace(
            step,
            via=self.via,
            env=tuple(f"{name}={value}" for name, value in self.variables.items()),
            timeout=f"{self.timeout:g}" if self.timeout else None,
            secrets=tuple(self._variables),
            takes=str(self.takes) if self.takes > 1 else None,
        )
        self.redactor.learn_record(self._step)
        try:
            yield
        except NothingStored as error:
            raise type(error)(*map(self.redactor.shown_text, (error.cause, error.fix))) from None
        except FieldtapeError as error:
            raise FieldtapeError(self.redactor.shown_text(str(error))) from None

    def placed_here(self, step: Step) -> Step:
        """Return a step with the current folder, in a form that can be found from the cassette's project."""
        folder = Path.cwd()
        if folder == self.settings.root:
            return step
        is_repository = os.path.lexists(folder / ".git")
        return replace(step, cwd=self.settings.relative(folder), cwd_is_repository=is_repository)

    def note_inputs(self, names: Sequence[str]) -> None:
        """Add to the recipe the files without which its command cannot be run again."""
        self._step = replace(self._step, inputs=tuple(names))

    def each_take(self) -> Iterator[int]:
        """Yield the number of each take. A new draft belongs to the take that was last yielded."""
        for take in range(self.takes):
            self._take = take
            yield take

    def draft(
        self, kind: Kind[RequestT, OutcomeT], request: RequestT, sent: bytes
    ) -> Draft[RequestT, OutcomeT]:
        """Start an interaction with its whole input."""
        draft = Draft(LoggedCall(kind.name, request, None), kind, self.settings.max_stream)
        if not self.via:
            draft.note_temporary_paths(MachinePaths(self.settings.root), sent)
        if sent and not draft.add(kind.input, sent) and draft.error:
            raise draft.error
        draft.take = self._take
        self._drafts.append(draft)
        return draft

    def in_target(
        self,
        argv: Sequence[str],
        stdin: bytes | None,
        version_args: Sequence[str],
        on_output: OutputHandler,
        *,
        terminal: Callable[[bytes], None] | None = None,
        watch: Watch | None = None,
    ) -> Answer:
        """Run a command in the target, and learn the secrets of its environment.

        With `terminal`, it runs on a terminal, and that function gets the prefix command's own output.
        """
        name, prefix = shlex.join(self._prefix), Prefix(self._prefix)
        if terminal:
            from .targets.terminal import TerminalTarget

            target = TerminalTarget(name, prefix, self.timeout, watch, terminal)
        else:
            target = Target(name, prefix, self.timeout, watch)
        target.cwd, target.env = self._step.cwd, self._step.env
        answer = target.run(argv, stdin, version_args, self._unset, on_output)
        self.redactor.learn_environment(answer.environment)
        program = os.path.basename(self._prefix[0])
        container = prefix.engine or (program if program in ("bwrap", "chroot") else answer.source.container)
        source = replace(answer.source, target=self.via, container=container, commit=self.provenance.commit)
        return replace(answer, source=source)

    def redacted_step_and_metadata(self) -> tuple[Step, Metadata]:
        """Return the recipe step and the metadata, redacted, for a capture that does not use `save`."""
        return self.redactor.record(self._step), self.redactor.record(self._metadata)

    def recorder(self, options: TapeOptions) -> Recorder:
        """Return a tape that records a program's calls. It is used in place of `draft` and `save`."""
        recorder = Recorder(
            self.path, self.settings, options, self._step, metadata=self._metadata, add=self.appends
        )
        recorder.redactor = self.redactor
        return recorder

    def close_drafts(self) -> list[Interaction]:
        """Close the open drafts, and return their interactions."""
        drafts, self._drafts = self._drafts, []
        return [draft.close() for draft in drafts]

    def save(self) -> writing.Saved:
        """Redact the drafts and store them."""
        return self._write(writing.save, self.close_drafts())

    def store(self, redacted: Sequence[Interaction]) -> writing.Saved:
        """Store interactions that are already redacted."""
        return self._write(writing.store, redacted)

    def _write(self, write: Callable[..., writing.Saved], calls: Sequence[Interaction]) -> writing.Saved:
        step = replace(self._step, calls=len(calls) if len(calls) > 1 else None)
        return write(
            self.path, calls, step, self.redactor, self.settings, metadata=self._metadata, add=self.appends
        )

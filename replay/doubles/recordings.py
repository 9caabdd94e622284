"""Find the real recording of an observed call, in any cassette that fieldtape captured and nobody edited."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...cassettes._base.text import shell_line, to_bytes, to_text
from ...cassettes.errors import Unreadable
from ...cassettes.kinds import HTTP, KINDS, PROCESS
from ...cassettes.kinds.process import command
from ...cassettes.kinds.process_details import COPIED, INSTALLED
from ...cassettes.model import Cassette, Interaction, ProcessRequest
from ...cassettes.model.secret import PLACEHOLDER
from ...cassettes.redaction.machine_paths import RANDOM_NAME, MachinePaths
from ...cassettes.settings import Settings
from ...cassettes.settings.ignore import Ignore
from ...cassettes.store import names, reading
from .comparing.optional_keys import OtherAnswers

_SECRET, SCRATCH = "<secret:any>", "<scratch>"
_SCRATCH_FILE = re.compile(r"(?<=/)tmp[a-z0-9_]{8}\b")
_MOST_TAKES = 20


class Found(NamedTuple):
    """A recording, with its cassette."""

    call: Interaction
    cassette: Cassette

    @property
    def ran_in_scratch(self) -> bool:
        """Whether the command ran in a folder that was made for it."""
        return any(step.scratch for step in self.cassette.recipe)


class Identities:
    """Says what makes a call the same as another, on any machine and in any run."""

    def __init__(self, settings: Settings) -> None:
        self._root = str(settings.root)
        self._paths = MachinePaths(settings.root)
        self._ignore = Ignore()
        temporary = {tempfile.gettempdir(), os.path.realpath(tempfile.gettempdir()), "/tmp"}
        bases = "|".join(map(re.escape, sorted(temporary)))
        pytests = (
            rf"{re.escape(to_text(self._paths.paths[b'pytest']))}|(?:{bases})/pytest-of-[^/]+/pytest-\d+"
        )
        by_pytest = rf"(?:{pytests})(?:/popen-gw\d+)?/[\w.-]+"
        by_tempfile = rf"(?:{bases})/(?=[\w.-]*?{RANDOM_NAME.decode()})[\w.-]+"
        # The project itself may lie in a temporary folder.
        self._scratch = re.compile(
            rf"(?:(?<![\w.])|(?<=-[A-Za-z]))(?:({re.escape(self._root)}(?![\w.-]))|{by_pytest}|{by_tempfile})"
        )

    def with_scratch(self, text: str, folder: str) -> str:
        """Put a folder in the place of each scratch folder that a text names."""
        return self._scratch.sub(lambda found: found[1] or folder, self._paths.restore_text(text))

    def steady(self, text: str) -> str:
        """Return a text without the names of scratch folders and files, which are new in each run."""
        return _SCRATCH_FILE.sub("tmp", self.with_scratch(text, SCRATCH))

    def title(self, call: Interaction) -> str:
        """Return a command as one would type it, or a request's method and URL."""
        if PROCESS.owns(call):
            return self.steady(shell_text(call.argv) or shell_line(command(call.argv)))
        return self.steady(KINDS[call.kind].title(call.request))

    def of(self, call: Interaction) -> tuple[str, str]:
        """Return a call's program or host, and its arguments or URL with its input."""
        kind = KINDS[call.kind]
        subject, *rest = kind.key(call.request, self._ignore)
        given = to_text(kind.input_key(call.request, call.stream(kind.input), self._ignore))
        if to_bytes(next(iter(call.argv), "")) == self._paths.paths[b"python"] or subject == "<path:python>":
            subject = "python"
        return f"{call.kind} {subject}", self._portable("\0".join([*rest, given]))

    def details(self, call: Interaction) -> tuple[str, ...]:
        """Return what else the caller chose that may change the answer's shape."""
        if PROCESS.owns(call):
            chosen = (self._portable(entry) for entry in chosen_variables(call.request))
            folder = self._portable(call.request.cwd or ".")
            if folder.startswith(SCRATCH):
                folder = SCRATCH
            return folder, *(each for each in chosen if "<" not in each)
        accepted = call.request_headers.get("accept") or "*/*"
        return () if "*/*" in accepted else (accepted,)

    def output(self, call: Interaction) -> tuple[str, ...]:
        """Return what a call gave."""
        return tuple(self._portable(to_text(call.stream(name))) for name in KINDS[call.kind].outputs)

    def names_scratch(self, call: Interaction) -> bool:
        """Whether a command's arguments, variables or input name a scratch folder."""
        if not PROCESS.owns(call):
            return False
        texts = (*call.argv, to_text(call.stdin), *chosen_variables(call.request))
        return any(SCRATCH in self.with_scratch(text, SCRATCH) for text in texts)

    def _portable(self, text: str) -> str:
        text = self.steady(text).replace(self._root, "<project>")
        return PLACEHOLDER.sub(_SECRET, text.replace(to_text(self._paths.paths[b"home"]) + "/", "~/"))


class Recordings:
    """The recordings in some cassettes, by default all. Calling it makes it a `FindRecording`."""

    def __init__(self, settings: Settings, cassettes: Iterable[Cassette] | None = None) -> None:
        self.identities = Identities(settings)
        self._exact: dict[tuple[str, str], list[Found]] = {}
        #: For each program or host, the recorded calls that had a secret, cut at their secrets.
        self._with_secrets: dict[str, dict[str, list[str]]] = {}
        self._by_subject: dict[str, list[Interaction]] = {}
        self._others: dict[str, OtherAnswers] = {}
        for cassette in _all_cassettes(settings) if cassettes is None else cassettes:
            self._add(cassette)

    def _add(self, cassette: Cassette) -> None:
        if not cassette.is_verified:
            return
        for call in cassette.interactions:
            if PROCESS.owns(call) or HTTP.owns(call):
                subject, rest = identity = self.identities.of(call)
                self._exact.setdefault(identity, []).append(Found(call, cassette))
                self._by_subject.setdefault(subject, []).append(call)
                if _SECRET in rest:
                    self._with_secrets.setdefault(subject, {})[rest] = rest.split(_SECRET)

    def find(self, call: Interaction) -> Found | None:
        """Return the newest recording of a call. One that agrees in its details comes first."""
        details = self.identities.details(call)

        def rank(found: Found) -> tuple[object, ...]:
            agrees = self.identities.details(found.call) == details
            return agrees, not KINDS[call.kind].failed(found.call), found.call.captured_at

        return max(self._fitting(call), key=rank, default=None)

    def takes(self, call: Interaction, found: Found) -> list[Interaction]:
        """Return a recording, and the other answers that its cassette has for the same call."""
        others = (each.call for each in self._fitting(call) if each.cassette is found.cassette)
        return [found.call, *islice((each for each in others if each is not found.call), _MOST_TAKES)]

    def others(self, call: Interaction) -> OtherAnswers:
        """Return all that a call's program or host has answered, to any call."""
        subject, _ = self.identities.of(call)
        if subject not in self._others:
            self._others[subject] = OtherAnswers(self._by_subject.get(subject, ()))
        return self._others[subject]

    def __call__(self, call: Interaction) -> Interaction | None:
        """Return the recording alone."""
        found = self.find(call)
        return found.call if found else None

    def _fitting(self, call: Interaction) -> Iterator[Found]:
        subject, rest = self.identities.of(call)
        yield from self._exact.get((subject, rest), ())
        for recorded, parts in self._with_secrets.get(subject, {}).items():
            if recorded != rest and _fits(parts, rest):
                yield from self._exact[subject, recorded]


def shell_text(argv: Sequence[str]) -> str | None:
    """Return the line that `shell=True` runs, if it is more than one plain command."""
    is_a_line = len(argv) == 3 and tuple(argv[:2]) == ("/bin/sh", "-c")
    return argv[2] if is_a_line and command(argv) is argv else None


def chosen_variables(request: ProcessRequest) -> list[str]:
    """Return `NAME=VALUE` for each variable that a caller set, unless it took the value from the machine."""
    entries = (entry.partition("=") for entry in request.env)
    return [
        f"{name}={value}"
        for name, equals, value in entries
        if equals and name != "PATH" and value != COPIED and not value.startswith(INSTALLED)
    ]


def _all_cassettes(settings: Settings) -> Iterator[Cassette]:
    for path in names.cassette_files(settings.dir):
        if path.suffix == ".yaml" and not names.is_pending(path) and os.path.isfile(path):
            with suppress(Unreadable, OSError), open(path, "rb") as file:
                if reading.has_fieldtape_marker(file.read(2**16)):
                    yield reading.read(path, settings)


def _fits(parts: list[str], text: str) -> bool:
    """Whether a text is some parts with one word between each two: a test's key, where a real one was."""
    if not text.startswith(parts[0]):
        return False
    position = len(parts[0])
    for number, part in enumerate(parts[1:], 2):
        found = text.rfind(part, position) if number == len(parts) else text.find(part, position)
        if found < 0 or re.search(r'[\0\s"]', text[position:found]):
            return False
        position = found + len(part)
    return position == len(text)

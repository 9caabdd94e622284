"""Record and replay the descriptors that a child gets beside its three streams.

Their numbers differ from run to run, so each has a channel by its place among the others. Only output is
replayed: a descriptor that is meant for input refuses the call.
"""

import os
import re
import stat
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from .....cassettes._base.text import shell_line
from .....cassettes.kinds.process import PASSED, PROCESS
from .....cassettes.model import ProcessOutcome, ProcessRequest
from ....tape.active import ActiveTape
from ....tape.draft import ProcessDraft
from ..pumping import pipes
from ..relay import Route
from .stdin import at_end

_NUMBER = re.compile(r"((?<![\w.])\d+(?![\w.]))")
_AS_DESCRIPTOR = re.compile(r"(?i)(?:fd\w{0,40}[/=: ]|[<>]&)(\d+)\b")
_AS_PATH = re.compile(r"/fd/(\d+)\b")


def inheritable() -> list[int]:
    """Return the descriptors above 2 that a child inherits unless it closes them."""
    found: list[int] = []
    with suppress(OSError):
        for number in map(int, os.listdir("/dev/fd")):
            with suppress(OSError):
                if number > 2 and os.get_inheritable(number):
                    found.append(number)
    return found


class Passed:
    """One call's extra descriptors."""

    def __init__(
        self,
        descriptors: Mapping[int, int],
        argv: Sequence[str],
        variables: Mapping[str, str],
        *,
        chosen: bool,
    ) -> None:
        """`descriptors` maps the child's numbers to ours. Unless `chosen`, they may only have leaked."""
        #: The descriptors that take output, in the order of their channels.
        self.outputs: dict[int, int] = {}
        self._problem: str | None = None
        self._text = ""
        if not descriptors:
            return
        about_descriptors = (f"fd={value}" for name, value in variables.items() if "FD" in name.upper())
        self._text = " ".join((*argv, *about_descriptors))
        named = [int(number) for number in _AS_DESCRIPTOR.findall(self._text)]
        jobserver = [] if chosen else _NUMBER.findall(variables.get("MAKEFLAGS", ""))
        others = descriptors if chosen else sorted(descriptors, reverse=True)  # Leaked ones tend to be low.
        for number in dict.fromkeys((*named, *others)):
            if number in descriptors and str(number) not in jobserver:
                with suppress(OSError):
                    self._sort(number, descriptors[number], is_meant=chosen or number in named)
        if len(self.outputs) > len(PASSED):
            self._problem = f"it has more than {len(PASSED)} descriptors beside its streams"

    def check(self, tape: ActiveTape, request: ProcessRequest) -> None:
        """Raise a miss if the descriptors cannot be recorded."""
        if self._problem:
            redactor = tape.new_redactor()
            redactor.learn_record(request)
            raise tape.miss(
                f"This call cannot be recorded or replayed, so it was not run: {self._problem}.\n\n"
                f"  {shell_line(redactor.shown(request).argv)}\n\n"
                "Give it its input on stdin or in a named file. "
                f"To let it run for real: passthrough=[{PROCESS.subject(request)!r}]"
            )

    def as_recorded(
        self, tape: ActiveTape, argv: Sequence[str], variables: Mapping[str, str] | None
    ) -> tuple[Sequence[str], Mapping[str, str] | None, tuple[str, ...]]:
        """Return the argv, variables and descriptors, with the numbers of the recording that fits best."""
        numbers = tuple(map(str, self.outputs))
        if not numbers or not tape.cassettes:
            return argv, variables, numbers
        everything = (each for cassette in tape.cassettes for each in cassette.interactions)
        best, fewest = None, len(argv) + 1
        for recording in PROCESS.among((*tape.unused, *everything)):
            old = recording.request
            if len(old.descriptors) == len(numbers) and len(old.argv) == len(argv):
                renumbered = list(map(partial(_renumber, numbers, old.descriptors), argv, old.argv))
                if (differences := sum(map(str.__ne__, renumbered, old.argv))) < fewest:
                    best, fewest = (renumbered, old), differences
        if not best:
            return argv, variables, numbers
        renumbered, old = best
        given = os.environ if variables is None else variables
        changed = {
            name: _renumber(numbers, old.descriptors, given[name], value)
            for name, _, value in (entry.partition("=") for entry in old.env)
            if name in given
        }
        return renumbered, {**given, **changed} if changed else variables, old.descriptors

    def record(self, draft: ProcessDraft) -> tuple[dict[int, int], list[Route]]:
        """Return the ends that the child must get in place of its descriptors, and their routes."""
        ends: dict[int, int] = {}
        routes: list[Route] = []
        for channel, (number, ours) in zip(PASSED, self.outputs.items(), strict=False):
            if stat.S_ISREG(os.fstat(ours).st_mode) and _access(ours) == os.O_RDWR:
                # The child gets the file itself, since it may seek in it or lock it.
                at_end(draft, partial(_record_file, draft, channel, pipes.hold_copy(ours)))
            else:
                reader, ends[number] = self._new_pipe(number)
                outlet = self._outlet(number, pipes.hold_copy(ours))
                routes.append(Route((channel,), pipes.hold(reader), outlet))
        return ends, routes

    def outlets(self) -> dict[str, pipes.Outlet]:
        """Return where each channel is to be played."""
        outlets: dict[str, pipes.Outlet] = {}
        for channel, (number, ours) in zip(PASSED, self.outputs.items(), strict=False):
            if str(number) in _AS_PATH.findall(self._text) and stat.S_ISREG(os.fstat(ours).st_mode):
                # Opened by its path, as the child did, a file keeps the position that the caller sees.
                copy = pipes.hold(os.open(f"/dev/fd/{ours}", os.O_WRONLY | os.O_APPEND))
            else:
                copy = pipes.hold_copy(ours)
            outlets[channel] = self._outlet(number, copy)
        return outlets

    def _new_pipe(self, number: int) -> tuple[int, int]:
        return os.pipe()

    def _outlet(self, number: int, descriptor: int) -> pipes.Outlet:
        return pipes.Outlet(descriptor)

    def _sort(self, number: int, ours: int, *, is_meant: bool) -> None:
        status, access = os.fstat(ours), _access(ours)
        is_file, is_pipe = stat.S_ISREG(status.st_mode), stat.S_ISFIFO(status.st_mode)
        if is_file or is_pipe:
            has_input = access != os.O_WRONLY and (is_pipe or status.st_size > 0)
            has_output = access != os.O_RDONLY
        else:
            has_input = stat.S_ISSOCK(status.st_mode) or os.isatty(ours)
            has_output = access != os.O_RDONLY and os.path.samestat(status, os.stat(os.devnull))
        if has_input and os.isatty(ours) and f">&{number}" in self._text:
            has_input, has_output = False, True
        if has_input and is_meant:
            self._problem = f"it can read from descriptor {number}, and only stdin is recorded"
        elif has_output and not has_input:
            self.outputs[number] = ours


def close(descriptors: Iterable[int]) -> None:
    """Close this process's copies of a child's ends."""
    for descriptor in set(descriptors):
        os.close(descriptor)


def _access(descriptor: int) -> int:
    import fcntl

    return fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE


def _record_file(draft: ProcessDraft, channel: str, file: int, outcome: ProcessOutcome) -> ProcessOutcome:
    if data := os.pread(file, min(os.fstat(file).st_size, draft.limit + 1), 0):
        draft.add(channel, data)
    pipes.release(file)
    return outcome


def _renumber(ours: Sequence[str], theirs: Sequence[str], text: str, recorded: str) -> str:
    """Give a text the recorded descriptors' numbers. One that it has too stays, as in `head -7`."""
    twins = dict(zip(ours, theirs, strict=True))
    parts, old_parts = _NUMBER.split(text), _NUMBER.split(recorded)
    is_aligned = len(parts) == len(old_parts)
    for at in range(1, len(parts), 2):
        if not is_aligned or parts[at] != old_parts[at]:
            parts[at] = twins.get(parts[at], parts[at])
    return "".join(parts)

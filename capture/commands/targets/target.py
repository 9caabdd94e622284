"""Run a command through a `--via` prefix, with nothing but `sh` on the other side.

The script goes to `PREFIX sh` on stdin, so it does not matter whether the prefix joins its arguments
into a shell line (ssh) or keeps them apart (docker). It prints details of the target, a start marker, the
command's output and an end marker with the exit code. Anything outside the markers comes from the prefix,
and a missing marker means that the target failed, not the command.
"""

import os
import re
import shlex
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import NothingStored
from ....cassettes.model import Source
from ...kinds.process.child import Child
from ...tape.context import provenance
from . import scripts
from .prefix import Prefix
from .stream import Stream
from .watch import Watch

#: Receives each chunk with its channel.
OnEvent = Callable[[str, bytes], None]
_SIDE_TIMEOUT = 30
_IMAGE = re.compile(r'"Image": *"(?:sha256:)?([0-9a-f]{64})"')
_EXPORTED = re.compile(
    r"""^(?:export|declare -x) (\w+)=((?:\$?'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])*)""", re.M | re.S
)
_PIECE = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.S)


class ProgramNotFound(NothingStored):
    """The target has no such program."""


@dataclass
class Answer:
    """What a target reported, besides the command's output."""

    exit_code: int
    source: Source
    environment: dict[str, str]
    #: The prefix puts stderr into stdout.
    merged: bool


class Target:
    """A place where commands run, reached through a prefix."""

    on_terminal = False
    #: The folder to run commands in, and `NAME=VALUE` for each variable to run them with.
    cwd: str | None = None
    env: Sequence[str] = ()

    def __init__(self, name: str, prefix: Prefix, timeout: float | None, watch: Watch | None = None) -> None:
        self._name = name
        self._prefix = prefix
        self._timeout = timeout
        self._watch = watch
        self._token = os.urandom(12).hex()
        self._new_name = f"fieldtape-{self._token}"
        self._container = prefix.container(self._new_name)
        self._image: str | None = None
        self._reset_streams()

    def run(
        self,
        argv: Sequence[str],
        stdin: bytes | None,
        version_args: Sequence[str],
        needed: Sequence[str],
        on_event: OnEvent,
    ) -> Answer:
        """Run a command once, passing its output to `on_event`. The `needed` variables must be set there."""
        words = {"argv": argv, "version_args": version_args, "needed": needed, "mark": [self._token]}
        words |= {"cwd": [self.cwd] if self.cwd else [], "env": self.env}
        words["files"] = list(provenance.CONTAINER_FILES)
        words["watch"] = self._watch.paths if self._watch else []
        try:
            status = self._run(words, stdin, on_event)
        except BaseException:
            self._remove_container()
            raise
        if not self._is_done:
            self._remove_container()
        return self._parse_answer(argv[0], status)

    def _run(self, words: scripts.Words, stdin: bytes | None, on_event: OnEvent) -> int | None:
        code = {"unless": "", "prepare": "", "wait": scripts.WAIT}
        status = self._run_prefix(["sh"], to_bytes(scripts.run(words, code)), stdin or b"", on_event)
        if status == 0 and not self._target_details():
            # `sh` saw no script, so the prefix does not pass stdin on. The script can be an argument too.
            quoted = self._quote_for_prefix(scripts.run(words, code | {"wait": ""}))
            if quoted and stdin:
                raise self._failure("does not pass stdin on", "Add its flag for that, or drop -n from ssh.")
            if quoted:
                status = self._run_prefix(quoted, b"", b"", on_event)
        return status

    def _reset_streams(self) -> None:
        room = self._watch.max_bytes if self._watch else 0
        self._stdout = Stream(self._marker("start"), self._marker("end"), room)
        self._stderr = Stream(self._marker("errors"), self._marker("end"))
        self._is_ready = self._is_done = False
        self._last_output = b""

    def _run_prefix(self, command: list[str], script: bytes, stdin: bytes, on_event: OnEvent) -> int | None:
        self._reset_streams()
        argv = [*self._prefix.words(name=self._new_name), *command]
        with Child(argv, has_input=bool(script), timeout=self._timeout) as child, self._stopping_on_error():
            child.stdin.write(script)
            input_sent = finished = False
            for channel, data in child.output():
                if channel == "stdout":
                    payload = self._feed(data, child.stdin.write if script else None)
                else:
                    payload = self._stderr.feed(data)
                if self._stdout.started and not input_sent:  # `sh` could take earlier input for its script.
                    input_sent = True
                    on_event("stdout", b"")
                    child.stdin.write(stdin)
                    child.stdin.finish()
                if payload:
                    on_event(channel, payload)
                if self._is_done and not finished:
                    finished = True
                    child.stop_waiting_after(5)  # ssh waits for a daemon that holds its pipes
            return child.exit_code

    def _feed(self, data: bytes, send: Callable[[bytes], object] | None) -> bytes:
        """Take a chunk of stdout, and return the command's part. Let the command start when all is ready."""
        payload = self._stdout.feed(data)
        recent = self._last_output + data
        self._last_output = recent[-len(self._marker("ready")) :]
        if self._watch:
            self._watch.check_size(max(len(self._stdout.before), len(self._stdout.after)))
        if not self._is_ready and self._marker("ready") in recent:
            self._is_ready = True
            self._read_watched(self._stdout.before, "ready")
            self._image = self._find_image()  # Afterwards, the container may be gone.
            if send:
                send(b"\n")
        self._is_done |= self._marker("done") in recent
        return payload

    def _read_watched(self, output: bytearray, until: str) -> None:
        if self._watch:
            archives = bytes(output).partition(self._marker(until))[0]
            self._watch.read(archives, f"#{self._token}".encode(), on_terminal=self.on_terminal)

    def _find_image(self) -> str | None:
        if not (container := self._container):
            return None
        names = [container.name]
        if container.find_id:
            names = re.findall(r"(?m)^[0-9a-f]{12,64}$", _try(container.find_id))[:1]
        found = _IMAGE.search(_try([*container.client, "container", "inspect", *names]))
        return f"sha256:{found[1]}" if found else None

    @contextmanager
    def _stopping_on_error(self) -> Generator[None]:
        """End the command in the target. When ssh or `exec` is stopped, it goes on running."""
        try:
            yield
        except BaseException:
            process = self._target_details().get("process")
            if process and not (self._container and self._container.is_new):
                script = scripts.stop(process)
                _try([*self._prefix.words(), "sh"], to_bytes(script))
            raise

    def _remove_container(self) -> None:
        container = self._container
        # If the script never ran, a name from the prefix may belong to a container that was there before.
        if container and container.is_new and (container.name == self._new_name or self._target_details()):
            _try([*container.client, "kill", container.name])
            if container.is_temporary:
                _try([*container.client, "rm", "-f", "-v", container.name])

    def _quote_for_prefix(self, script: str) -> list[str] | None:
        """Quote a script as an argument, once for each shell that the prefix puts in between."""
        probe, command = scripts.as_argument(f"echo {self._token}"), scripts.as_argument(script)
        for _ in range(4):
            if self._token in _output([*self._prefix.words(), *probe], self._timeout).splitlines():
                return command
            probe, command = ([shlex.quote(word) for word in words] for words in (probe, command))
        return None

    def _marker(self, word: str) -> bytes:
        return f"#{self._token}{word} ".encode()

    def _target_details(self) -> dict[str, str]:
        output = to_text(bytes(self._stdout.before).partition(self._marker("before"))[0])
        parts = (output.replace("\r\n", "\n") if self.on_terminal else output).split(f"#{self._token}")[1:]
        details = {word: text.strip() for word, _, text in (part.partition(" ") for part in parts)}
        return details | ({"errors": ""} if self._marker("errors") in self._stdout.before else {})

    def _parse_answer(self, program: str, status: int | None) -> Answer:
        details = self._target_details()
        if "no_folder" in details:
            raise self._failure(f"has no folder {self.cwd}", "Check --cwd: it is a path in the target.")
        if "terminal" in details and self.on_terminal:
            raise self._failure("gives commands no terminal", "Add the prefix's flag for one, such as -t.")
        if "terminal" in details:
            fix = "Drop -t from the prefix, or add --pty."
            raise self._failure("runs commands on a terminal, which changes their output", fix)
        if "unset" in details:
            problem = f"has no variable {details['unset']}, and it is not set here"
            raise self._failure(problem, "Check --secret.")
        if "missing" in details:
            problem = f"has no program {program} (not found, or not executable)"
            raise self._failure(problem, "Check its name and PATH there.", ProgramNotFound)
        if not self._stdout.started:
            output = to_text(bytes(self._stderr.before or self._stdout.before)[-2000:]).strip()
            fix = f"Check that this works: {self._name} sh -c true"
            raise self._failure(f"could not be reached (exit {status})", f"{output}\n{fix}".strip())
        ending = to_text(bytes(self._stdout.after[:100])).partition("\n")[0].strip()
        if ending == "refused":
            raise self._failure(f"could not start {program}", "Check its #! line and its libraries there.")
        if not (ending.isdecimal() and self._is_done):
            raise self._failure(f"was lost while the command ran (exit {status})", "Try again.")
        self._read_watched(self._stdout.after, "done")
        environment = _exported(details.get("environment", ""))
        files = details.get("files", "").split()
        checksum = re.search(r"\b[0-9a-f]{64}\b", details.get("sha256", ""))
        source = Source(
            name=os.path.basename(program),
            version=provenance.version_in(details.get("version", "")),
            host=details.get("host") or None,
            os=details.get("os") or None,
            container=provenance.container(details.get("first_process", ""), environment, files),
            image=self._image,
            executable=details.get("executable"),
            sha256=checksum[0] if checksum else None,
        )
        return Answer(int(ending), source, environment, merged="errors" in details)

    def _failure(self, what: str, fix: str, error: type[NothingStored] = NothingStored) -> NothingStored:
        return error(f"The target ({self._name}) {what}", fix)


def _output(argv: Sequence[str], timeout: float | None, stdin: bytes = b"") -> str:
    with Child(argv, has_input=bool(stdin), timeout=timeout) as child:
        child.stdin.write(stdin)
        child.stdin.finish()
        return to_text(b"".join(data for channel, data in child.output() if channel == "stdout"))


def _try(argv: Sequence[str], stdin: bytes = b"") -> str:
    """Return what a command on the side prints. Its failure is not the capture's."""
    with suppress(NothingStored):
        return _output(argv, _SIDE_TIMEOUT, stdin)
    return ""


def _exported(listing: str) -> dict[str, str]:
    """Read the output of `export -p`, in any shell's quoting."""

    def unquote(piece: re.Match[str]) -> str:
        return piece[1] or piece[3] or re.sub(r'\\([$`"\\])', r"\1", piece[2] or "")

    return {name: _PIECE.sub(unquote, value) for name, value in _EXPORTED.findall(listing)}

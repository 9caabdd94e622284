"""Run a command through a `--via` prefix, with nothing but `sh` on the other side.

The script goes to `PREFIX sh` on stdin, so it does not matter whether the prefix joins its arguments
into a shell line (ssh) or keeps them apart (docker). It prints details of the target, a start marker, the
command's output and an end marker with the exit code. Anything outside the markers comes from the prefix,
and a missing marker means that the target failed, not the command.
"""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import NothingStored
from ....cassettes.model import Source
from ...tape.context import provenance
from .child import Child

_SCRIPT = r"""{
set -- @argv@
fieldtape_mark() { printf '%s%s%s ' '#' @mark@ "$1"; }
if [ @unless@ -t 1 ]; then fieldtape_mark terminal; exit 0; fi
for fieldtape_folder in @cwd@; do
  CDPATH= cd -- "$fieldtape_folder" >/dev/null 2>&1 || { fieldtape_mark no_folder; exit 0; }
done
for fieldtape_variable in @env@; do export "$fieldtape_variable"; done
for fieldtape_name in @needed@; do
  eval "[ -n \"\${$fieldtape_name-}\" ]" || { fieldtape_mark unset; echo "$fieldtape_name"; exit 0; }
done
fieldtape_program=$(
  case $1 in
    */*) [ -f "$1" ] && [ -x "$1" ] && printf %s "$1" ;;
    *) set -f; IFS=:
       for folder in $PATH; do
         [ -f "${folder:-.}/$1" ] && [ -x "${folder:-.}/$1" ] && printf %s "${folder:-.}/$1" && exit
       done
       command -v -- "$1" ;;
  esac
) || { fieldtape_mark missing; exit 0; }
(
  fieldtape_mark environment; export -p
  first_line() { read -r line <"$1" && printf '%s ' "$line"; }
  fieldtape_mark host; uname -n || first_line /proc/sys/kernel/hostname
  fieldtape_mark os
  uname -srm || { first_line /proc/sys/kernel/ostype; first_line /proc/sys/kernel/osrelease; }
  fieldtape_mark first_process; first_line /proc/1/comm
  fieldtape_mark files; for file in @files@; do [ -e "$file" ] && echo "$file"; done
  fieldtape_mark executable; printf %s "$fieldtape_program"
  fieldtape_mark sha256
  for tool in sha256sum 'shasum -a 256' 'openssl dgst -sha256' 'busybox sha256sum'; do
    $tool <"$fieldtape_program" && break
  done
  set -- @version_args@
  fieldtape_mark version; [ $# = 0 ] || : | "$fieldtape_program" "$@" 2>&1
) 2>&-
fieldtape_mark errors >&2; fieldtape_mark start
exec 3>&2 2>&-
[ -t 1 ] && trap : INT QUIT
(
  exec 2>&3 3>&-
  case $fieldtape_program in */*) trap 'fieldtape_mark end; echo refused' EXIT; exec "$@" ;; *) "$@" ;; esac
)
fieldtape_code=$?
fieldtape_mark end; echo $fieldtape_code; fieldtape_mark end >&3
exit 0
}
"""
#: Receives each chunk with its channel.
OnEvent = Callable[[str, bytes], None]
_NOISE_KEPT = 2**20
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


class _Stream:
    """One of the prefix's streams, split at the markers."""

    def __init__(self, start: bytes, end: bytes) -> None:
        self._markers = [start, end]
        self._partial_marker = b""
        self.before = bytearray()
        self.after = bytearray()

    @property
    def started(self) -> bool:
        return len(self._markers) < 2

    @property
    def ended(self) -> bool:
        return not self._markers

    def feed(self, data: bytes) -> bytes:
        """Take a chunk, and return the part of it that the command wrote."""
        if not self.started:
            self.before += data
            position = self.before.find(self._markers[0])
            if position < 0:
                del self.before[:-_NOISE_KEPT]
                return b""
            data = bytes(self.before[position + len(self._markers.pop(0)) :])
            del self.before[position:]
        if not self._markers:
            self.after += data[: max(0, _NOISE_KEPT - len(self.after))]
            return b""
        marker = self._markers[0]
        data, found, rest = (self._partial_marker + data).partition(marker)
        if found:
            self._markers.clear()
            self.after += rest
            return data
        cut = data.rfind(marker[:1], -len(marker))  # the chunk may end in the middle of the mark
        self._partial_marker = data[cut:] if cut >= 0 and marker.startswith(data[cut:]) else b""
        return data[: len(data) - len(self._partial_marker)]


class Target:
    """A place where commands run, reached through a prefix."""

    on_terminal = False
    #: The folder to run commands in, and `NAME=VALUE` for each variable to run them with.
    cwd: str | None = None
    env: Sequence[str] = ()

    def __init__(self, name: str, prefix: Sequence[str], timeout: float | None) -> None:
        self._name = name
        self._prefix = prefix
        self._timeout = timeout
        self._token = os.urandom(12).hex()
        self._stdout = self._stderr = _Stream(b"", b"")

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
        script = _SCRIPT.replace("@unless@", "!" if self.on_terminal else "")
        script = re.sub(r"@(\w+)@", lambda slot: shlex.join(words[slot[1]]), script)
        return self._parse_answer(argv[0], self._run(script, stdin, on_event))

    def _run(self, script: str, stdin: bytes | None, on_event: OnEvent) -> int | None:
        status = self._run_prefix(["sh"], to_bytes(script), stdin or b"", on_event)
        if status == 0 and not self._target_details():
            # `sh` saw no script, so the prefix does not pass stdin on. The script can be an argument too.
            quoted = self._quote_for_prefix(script)
            if quoted and stdin:
                fix = "Add -i to docker or kubectl, or drop -n from ssh."
                raise self._failure("does not pass stdin on", fix)
            if quoted:
                status = self._run_prefix(quoted, b"", b"", on_event)
        return status

    def _reset_streams(self) -> None:
        self._stdout = _Stream(self._marker("start"), self._marker("end"))
        self._stderr = _Stream(self._marker("errors"), self._marker("end"))

    def _run_prefix(self, command: list[str], script: bytes, stdin: bytes, on_event: OnEvent) -> int | None:
        self._reset_streams()
        with Child([*self._prefix, *command], has_input=bool(script), timeout=self._timeout) as child:
            child.stdin.write(script)
            input_sent = finished = False
            for channel, data in child.output():
                payload = (self._stdout if channel == "stdout" else self._stderr).feed(data)
                if self._stdout.started and not input_sent:  # `sh` could take earlier input for its script.
                    input_sent = True
                    on_event("stdout", b"")
                    child.stdin.write(stdin)
                    child.stdin.finish()
                if payload:
                    on_event(channel, payload)
                if b"\n" in self._stdout.after and not finished:
                    finished = True
                    child.stop_waiting_after(5)  # ssh waits for a daemon that holds its pipes
            return child.exit_code

    def _quote_for_prefix(self, script: str) -> list[str] | None:
        """Quote `sh -c SCRIPT` once for each shell that the prefix puts in between."""
        probe, command = ["sh", "-c", f"echo {self._token}"], ["sh", "-c", script]
        for _ in range(3):
            with Child([*self._prefix, *probe], has_input=False, timeout=self._timeout) as child:
                output = b"".join(data for channel, data in child.output() if channel == "stdout")
            if self._token in to_text(output).splitlines():
                return command
            probe, command = ([shlex.quote(word) for word in words] for words in (probe, command))
        return None

    def _marker(self, word: str) -> bytes:
        return f"#{self._token}{word} ".encode()

    def _target_details(self) -> dict[str, str]:
        output = to_text(bytes(self._stdout.before))
        parts = (output.replace("\r\n", "\n") if self.on_terminal else output).split(f"#{self._token}")[1:]
        return {word: text.strip() for word, _, text in (part.partition(" ") for part in parts)}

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
            output = to_text(bytes(self._stderr.before or self._stdout.before))[-2000:].strip()
            fix = f"Check that this works: {self._name} sh -c true"
            raise self._failure(f"could not be reached (exit {status})", f"{output}\n{fix}".strip())
        ending = to_text(bytes(self._stdout.after)).partition("\n")[0].strip()
        if ending == "refused":
            raise self._failure(f"could not start {program}", "Check its #! line and its libraries there.")
        if not ending.isdecimal():
            raise self._failure(f"was lost while the command ran (exit {status})", "Try again.")
        environment = _exported(details.get("environment", ""))
        files = details.get("files", "").split()
        checksum = re.search(r"\b[0-9a-f]{64}\b", details.get("sha256", ""))
        source = Source(
            name=os.path.basename(program),
            version=provenance.version_in(details.get("version", "")),
            host=details.get("host") or None,
            os=details.get("os") or None,
            container=provenance.container(details.get("first_process", ""), environment, files),
            executable=details.get("executable"),
            sha256=checksum[0] if checksum else None,
        )
        return Answer(int(ending), source, environment, merged="errors" in details)

    def _failure(self, what: str, fix: str, error: type[NothingStored] = NothingStored) -> NothingStored:
        return error(f"The target ({self._name}) {what}", fix)


def _exported(listing: str) -> dict[str, str]:
    """Read the output of `export -p`, in any shell's quoting."""

    def unquote(piece: re.Match[str]) -> str:
        return piece[1] or piece[3] or re.sub(r'\\([$`"\\])', r"\1", piece[2] or "")

    return {name: _PIECE.sub(unquote, value) for name, value in _EXPORTED.findall(listing)}

"""Run a command through a `--via` prefix, with nothing but `sh` on the other side.

The script goes to `PREFIX sh` on stdin, so it does not matter whether the prefix joins its arguments
into a shell line (ssh) or keeps them apart (docker). It prints the source facts, a start mark, the
command's output and an end mark with the exit code. What lies outside the marks is the prefix's own
noise, and a missing mark means that the target failed, not the command.
"""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import NothingStored
from ....cassettes.model import Source
from ...tape import provenance
from .child import Child

_SCRIPT = r"""{
set -- @argv@
fieldtape_say() { printf '%s%s%s ' '#' @mark@ "$1"; }
if [ @unless@ -t 1 ]; then fieldtape_say terminal; exit 0; fi
for fieldtape_name in @needed@; do
  eval "[ -n \"\${$fieldtape_name-}\" ]" || { fieldtape_say unset; echo "$fieldtape_name"; exit 0; }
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
) || { fieldtape_say missing; exit 0; }
(
  fieldtape_say environment; export -p
  first_line() { read -r line <"$1" && printf '%s ' "$line"; }
  fieldtape_say host; uname -n || first_line /proc/sys/kernel/hostname
  fieldtape_say os
  uname -srm || { first_line /proc/sys/kernel/ostype; first_line /proc/sys/kernel/osrelease; }
  fieldtape_say first_process; first_line /proc/1/comm
  fieldtape_say files; for file in @files@; do [ -e "$file" ] && echo "$file"; done
  fieldtape_say executable; printf %s "$fieldtape_program"
  fieldtape_say sha256
  for tool in sha256sum 'shasum -a 256' 'openssl dgst -sha256' 'busybox sha256sum'; do
    $tool <"$fieldtape_program" && break
  done
  set -- @version_args@
  fieldtape_say version; [ $# = 0 ] || : | "$fieldtape_program" "$@" 2>&1
) 2>&-
fieldtape_say errors >&2; fieldtape_say start
exec 3>&2 2>&-
[ -t 1 ] && trap : INT QUIT
(
  exec 2>&3 3>&-
  case $fieldtape_program in */*) trap 'fieldtape_say end; echo refused' EXIT; exec "$@" ;; *) "$@" ;; esac
)
fieldtape_code=$?
fieldtape_say end; echo $fieldtape_code; fieldtape_say end >&3
exit 0
}
"""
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
    """One of the prefix's streams, split at the marks."""

    def __init__(self, start: bytes, end: bytes) -> None:
        self._marks = [start, end]
        self._held = b""
        self.before = bytearray()
        self.after = bytearray()

    @property
    def started(self) -> bool:
        return len(self._marks) < 2

    @property
    def ended(self) -> bool:
        return not self._marks

    def inside(self, data: bytes) -> bytes:
        """Take a chunk, and give the part of it that is the command's."""
        if not self.started:
            self.before += data
            position = self.before.find(self._marks[0])
            if position < 0:
                del self.before[:-_NOISE_KEPT]
                return b""
            data = bytes(self.before[position + len(self._marks.pop(0)) :])
            del self.before[position:]
        if not self._marks:
            self.after += data[: max(0, _NOISE_KEPT - len(self.after))]
            return b""
        mark = self._marks[0]
        data, found, rest = (self._held + data).partition(mark)
        if found:
            self._marks.clear()
            self.after += rest
            return data
        cut = data.rfind(mark[:1], -len(mark))  # the chunk may end in the middle of the mark
        self._held = data[cut:] if cut >= 0 and mark.startswith(data[cut:]) else b""
        return data[: len(data) - len(self._held)]


class Target:
    """A place where commands run, reached through a prefix."""

    on_terminal = False

    def __init__(self, name: str, prefix: Sequence[str], timeout: float | None) -> None:
        self._name = name
        self._prefix = prefix
        self._timeout = timeout
        self._mark = os.urandom(12).hex()
        self._stdout = self._stderr = _Stream(b"", b"")

    def run(
        self,
        argv: Sequence[str],
        stdin: bytes | None,
        version_args: Sequence[str],
        needed: Sequence[str],
        heard: Callable[[str, bytes], None],
    ) -> Answer:
        """Run a command once. `needed` are variables that must be set there; `heard` gets the output."""
        words = {"argv": argv, "version_args": version_args, "needed": needed, "mark": [self._mark]}
        words["files"] = list(provenance.CONTAINER_FILES)
        script = _SCRIPT.replace("@unless@", "!" * self.on_terminal)
        script = re.sub(r"@(\w+)@", lambda slot: shlex.join(words[slot[1]]), script)
        return self._answer(argv[0], self._run(script, stdin, heard))

    def _run(self, script: str, stdin: bytes | None, heard: Callable[[str, bytes], None]) -> int | None:
        status = self._talk(["sh"], to_bytes(script), stdin or b"", heard)
        if status == 0 and not self._facts():
            # `sh` saw no script, so the prefix does not pass stdin on. The script can be an argument too.
            quoted = self._quote_for_prefix(script)
            if quoted and stdin:
                raise self._failure(
                    "does not pass stdin on", "Add -i to docker or kubectl, or drop -n from ssh."
                )
            if quoted:
                status = self._talk(quoted, b"", b"", heard)
        return status

    def _listen(self) -> None:
        self._stdout, self._stderr = (
            _Stream(self._said(start), self._said("end")) for start in ("start", "errors")
        )

    def _talk(
        self, command: list[str], script: bytes, stdin: bytes, heard: Callable[[str, bytes], None]
    ) -> int | None:
        self._listen()
        with Child([*self._prefix, *command], fed=bool(script), timeout=self._timeout) as child:
            child.stdin.write(script)
            fed = leaving = False
            for channel, data in child.output():
                own = (self._stdout if channel == "stdout" else self._stderr).inside(data)
                if self._stdout.started and not fed:  # any earlier, and `sh` might read it as script
                    fed = True
                    heard("stdout", b"")
                    child.stdin.write(stdin)
                    child.stdin.finish()
                if own:
                    heard(channel, own)
                if b"\n" in self._stdout.after and not leaving:
                    leaving = True
                    child.leave_within(5)  # ssh waits for a daemon that holds its pipes
            return child.exit_code

    def _quote_for_prefix(self, script: str) -> list[str] | None:
        """Quote `sh -c SCRIPT` once for each shell that the prefix puts in between."""
        probe, command = ["sh", "-c", f"echo {self._mark}"], ["sh", "-c", script]
        for _ in range(3):
            with Child([*self._prefix, *probe], fed=False, timeout=self._timeout) as child:
                said = b"".join(data for channel, data in child.output() if channel == "stdout")
            if self._mark in to_text(said).splitlines():
                return command
            probe, command = ([shlex.quote(word) for word in words] for words in (probe, command))
        return None

    def _said(self, word: str) -> bytes:
        return f"#{self._mark}{word} ".encode()

    def _facts(self) -> dict[str, str]:
        said = to_text(bytes(self._stdout.before))
        parts = (said.replace("\r\n", "\n") if self.on_terminal else said).split(f"#{self._mark}")[1:]
        return {word: text.strip() for word, _, text in (part.partition(" ") for part in parts)}

    def _answer(self, program: str, status: int | None) -> Answer:
        facts = self._facts()
        if "terminal" in facts and self.on_terminal:
            raise self._failure("gives commands no terminal", "Add the prefix's flag for one, such as -t.")
        if "terminal" in facts:
            raise self._failure(
                "runs commands on a terminal, which changes their output",
                "Drop -t from the prefix, or add --pty.",
            )
        if "unset" in facts:
            raise self._failure(
                f"has no variable {facts['unset']}, and it is not set here", "Check --secret."
            )
        if "missing" in facts:
            raise self._failure(
                f"has no program {program} (not found, or not executable)",
                "Check its name and PATH there.",
                ProgramNotFound,
            )
        if not self._stdout.started:
            said = to_text(bytes(self._stderr.before or self._stdout.before))[-2000:].strip()
            fix = f"Check that this works: {self._name} sh -c true"
            raise self._failure(f"could not be reached (exit {status})", f"{said}\n{fix}".strip())
        ending = to_text(bytes(self._stdout.after)).partition("\n")[0].strip()
        if ending == "refused":
            raise self._failure(f"could not start {program}", "Check its #! line and its libraries there.")
        if not ending.isdecimal():
            raise self._failure(f"was lost while the command ran (exit {status})", "Try again.")
        environment = _exported(facts.get("environment", ""))
        checksum = re.search(r"\b[0-9a-f]{64}\b", facts.get("sha256", ""))
        source = Source(
            name=os.path.basename(program),
            version=provenance.version_in(facts.get("version", "")),
            host=facts.get("host") or None,
            os=facts.get("os") or None,
            container=provenance.container(
                facts.get("first_process", ""), environment, facts.get("files", "").split()
            ),
            executable=facts.get("executable"),
            sha256=checksum and checksum[0],
        )
        return Answer(int(ending), source, environment, merged="errors" in facts)

    def _failure(self, what: str, fix: str, error: type[NothingStored] = NothingStored) -> NothingStored:
        return error(f"The target ({self._name}) {what}", fix)


def _exported(listing: str) -> dict[str, str]:
    """Read the output of `export -p`, in any shell's quoting."""

    def unquote(piece: re.Match[str]) -> str:
        return piece[1] or piece[3] or re.sub(r'\\([$`"\\])', r"\1", piece[2] or "")

    return {name: _PIECE.sub(unquote, value) for name, value in _EXPORTED.findall(listing)}

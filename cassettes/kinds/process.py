"""The rules for processes: a command line, three streams and an exit status."""

import errno
import os
import re
import shlex
import signal
from collections.abc import Iterator, Sequence

from .._base.placeholder_syntax import EITHER
from .._base.text import shell_line, to_bytes
from ..errors import Malformed
from ..model import ProcessInteraction, ProcessOutcome, ProcessRequest
from ..model.secret import PLACEHOLDER
from ..protocols import containers, json_diff, jsonrpc, parser_pitfalls, terminal
from ..protocols.json_diff import Difference
from ..secrets import SecretSpan, in_stdin
from ..secrets.heuristics import is_plain
from ..settings.ignore import Ignore
from . import named_files, process_details
from .kind import Kind

#: Marks where a recording ended before its process did. No caller sends it, so replay waits there.
LEFT_RUNNING = ("left", b"running")
#: The channels for output on descriptors other than stdout and stderr.
PASSED = ("passed1", "passed2", "passed3", "passed4")

_EXIT_CODES = range(-64, 256)  # A negative code is a signal.
# A line of words and quotes, with nothing for the shell to expand, redirect or chain.
_SIMPLE_LINE = re.compile(rf"""(?:[\w \t./:=@%+,-]|{EITHER}|'[^']*'|"[^"$`\\]*")++""")


def command(argv: Sequence[str]) -> Sequence[str]:
    """Return the command that an argv runs, so that `sh -c "git status"` is `git status`."""
    if len(argv) == 3 and argv[1] == "-c" and _name(argv[0]) == "sh" and _SIMPLE_LINE.fullmatch(argv[2]):
        words = shlex.split(argv[2])
        if words and "=" not in words[0]:
            return words
    return argv


def _name(program: str) -> str:
    return program.rpartition("/")[2]


def signal_name(number: int) -> str:
    """Return a signal's name, or its number if it has none here."""
    try:
        return signal.Signals(number).name
    except ValueError:
        return str(number)


class Process(Kind[ProcessRequest, ProcessOutcome]):
    """Commands, matched on their program, arguments, stdin, folder, variables and input files."""

    name = "process"
    streams = ("stdin", "stdout", "stderr", *PASSED)
    rare_streams = PASSED
    input = "stdin"
    output_marks = (terminal.MODE, terminal.WINDOW)
    request_type = ProcessRequest
    outcome_type = ProcessOutcome

    def check(self, request: ProcessRequest, outcome: ProcessOutcome) -> None:
        """Require a valid exit code, unless the process never started or never ended."""
        if not (outcome.error or outcome.unfinished or outcome.exit_code in _EXIT_CODES):
            raise Malformed("has no valid `exit_code`")

    def subject(self, request: ProcessRequest) -> str:
        """Return the program's name, without its folder."""
        return _name(command(request.argv)[0])

    def aliases(self, request: ProcessRequest) -> Sequence[str]:
        """Return the path and the name of the program, and of the shell that ran it."""
        programs = (request.argv[0], command(request.argv)[0])
        return (*programs, *map(_name, programs))

    def key(self, request: ProcessRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return the program's name, then its arguments."""
        program, *arguments = command(request.argv)
        return (_name(program), *(ignore.arguments(arguments) if ignore else arguments))

    def input_key(self, request: ProcessRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise stdin: keystrokes become lines, and JSON-RPC messages match by value."""
        if request.terminal:
            return ignore.data(terminal.typed(data))
        if jsonrpc.is_dialog(data):
            return jsonrpc.dialog_key(data, ignore)
        return ignore.data(containers.by_content(data))

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Compare JSON-RPC input by message, in any order, and other input whole."""
        are_dialogs = all(jsonrpc.is_dialog(text.encode(errors="replace")) for text in (recorded, asked))
        if are_dialogs and (found := list(jsonrpc.differences(recorded, asked))):
            return iter(found)
        return super().input_differences(recorded, asked)

    def secrets(self, interaction: ProcessInteraction) -> Iterator[tuple[str, SecretSpan]]:
        """Yield the passwords on stdin. Those that are not ordinary words are redacted elsewhere too."""
        yield from (("stdin", span) for span in in_stdin(interaction.request.argv, interaction.stdin))
        if not interaction.request.terminal:
            return
        from . import passwords

        for value, typed_at, shown_at in passwords.find(interaction):
            yield "stdin", typed_at._replace(only_here=is_plain(value, 6))
            yield from (("stdout", found._replace(only_here=is_plain(value, 6))) for found in shown_at)

    def details(
        self, recorded: ProcessInteraction, request: ProcessRequest, ignore: Ignore
    ) -> Iterator[Difference]:
        """Yield the variables, and unless a target ran the recording, its folder, program and files."""
        old = recorded.request
        if old.chdir is None or request.chdir is None:
            return
        if old.env or request.env or old.env_only != request.env_only:
            yield from process_details.variables(old, request, ignore)
        if old.options and request.options and old.options != request.options:
            yield from process_details.options(old.options, request.options, ignore)
        if recorded.source.target:
            return
        if "cwd" not in ignore.names:
            yield from process_details.folder(recorded, request)
        if old.program or request.program:
            yield from process_details.program(
                recorded, command(old.argv)[0], request, command(request.argv)[0]
            )
        if old.files or request.files:
            yield from named_files.differences(old, self.key(old, ignore), request, self.key(request, ignore))

    def credentials(self, recorded: ProcessRequest, request: ProcessRequest) -> Iterator[tuple[bytes, bytes]]:
        """Pair the secrets in the variables that the recording's caller set."""
        for name, _, old in (entry.partition("=") for entry in recorded.env):
            if PLACEHOLDER.fullmatch(old) and (value := request.environment.get(name)):
                yield to_bytes(old), to_bytes(value)

    def mismatch(self, recorded: ProcessInteraction, request: ProcessRequest) -> str | None:
        """Return why the recording's terminal, streams or failure to start do not fit this call, if so."""
        if recorded.request.descriptors and any(map(recorded.stream, PASSED[len(request.descriptors) :])):
            return (
                "It wrote to a further descriptor when it was recorded, and this call passes none for that."
            )
        if request.inherited:  # its caller sees none of the output
            return None
        recorded_size, size = recorded.request.terminal, request.terminal
        if request.ttys and not recorded_size and recorded.request.chdir is None:
            size = None  # An older recording does not say what its streams were.
        elif not (size or recorded_size or recorded.outcome.error) and recorded.request.ttys != request.ttys:
            then, now = (" and ".join(each.ttys) or "no stream" for each in (recorded.request, request))
            return f"It was recorded with a terminal as {then}, and this call has one as {now}."
        if bool(recorded_size) != bool(size) and not recorded.outcome.error:
            if recorded_size:
                return "It was recorded on a terminal, and this call has none."
            return "It was recorded without a terminal, and this call has one."
        if recorded_size and recorded_size != size and (recorded.request.sized or request.sized):
            return f"It was recorded on a terminal of {recorded_size}, and this call's is {size}."
        if recorded_size and bool(recorded.request.echo_off) != bool(request.echo_off):
            return f"It was recorded with echo {'on' if request.echo_off else 'off'}, unlike this call."
        if recorded.request.merged and not request.merged:
            return "It was recorded with stderr merged into stdout, and this call keeps them apart."
        if recorded.outcome.error and len(recorded.request.argv) != len(request.argv):
            return "It could not be started, and a shell would report that in its own way."
        return None

    def failed(self, interaction: ProcessInteraction) -> bool:
        """Whether the process did anything but exit with 0 or keep running."""
        return interaction.exit_code != 0 and not interaction.outcome.unfinished

    def title(self, request: ProcessRequest) -> str:
        """Return the command as one would type it."""
        return shell_line(request.argv)

    def result(self, interaction: ProcessInteraction) -> str:
        """Describe the exit code, the signal, or why there was neither."""
        code = interaction.exit_code
        if error := interaction.outcome.error:
            return f"did not start: {os.strerror(error_number(error)).lower()}"
        if code is None:
            return "still running when the recording ended"
        return f"exit {code}" if code >= 0 else f"killed by {signal_name(-code)}"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield the arguments that differ. An added or missing one does not shift the rest."""
        for number, old, new in json_diff.unequal_items(recorded, asked):
            yield f"argument {number}" if number else "program", old, new

    def surprises(self, interaction: ProcessInteraction) -> Iterator[str]:
        """Warn of a failure, a link that replay will refuse, and stdout that is empty or hard to parse."""
        stdout, stderr = interaction.stdout, interaction.stderr
        if interaction.exit_code:
            yield f"the command failed (non-zero status: {self.result(interaction)}); check=True will raise"
        for root in interaction.watched:
            for change in root.changes:
                target = os.path.join(os.path.dirname(change.path), change.content or "")
                if change.type == "link" and os.path.normpath(target).startswith(("/", "..")):
                    yield f"the link {change.path} leads out of the watched path, so replay will refuse it"
        if interaction.request.terminal or jsonrpc.is_dialog(interaction.stdin):
            return
        if not stdout:
            yield "stdout is empty" + ("; all the output went to stderr" if stderr else "")
        yield from (f"stdout {surprise}" for surprise in parser_pitfalls.surprises(stdout))


def error_number(name: str) -> int:
    """Return this machine's number for an errno name."""
    return next((number for number, known in errno.errorcode.items() if known == name), errno.EIO)


PROCESS = Process()

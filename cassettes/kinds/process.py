"""A process: its command line, its three streams and its exit."""

import difflib
import errno
import os
import re
import shlex
import signal
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from .._base.text import shell_line
from ..errors import Malformed
from ..model import ProcessInteraction, ProcessOutcome, ProcessRequest
from ..protocols import jsonrpc, parser_pitfalls, terminal
from ..protocols.json_diff import Difference
from ..secrets import SecretSpan
from ..secrets.judging import is_plain
from ..settings.ignore import Ignore
from .kind import Kind

#: The mark at which a recording ended before its process did. No caller sends it, so none gets past it.
LEFT_RUNNING = ("left", b"running")

# A line of words and quotes, with nothing for the shell to expand, redirect or chain.
_SIMPLE_LINE = re.compile(r"""(?:[\w \t./:=@%+,-]|<secret:[\w.-]+>|'[^']*'|"[^"$`\\]*")++""")


def command(argv: Sequence[str]) -> Sequence[str]:
    """The command that an argv runs: `sh -c "git status"` is `git status`, however it was called."""
    if len(argv) == 3 and argv[1] == "-c" and _name(argv[0]) == "sh" and _SIMPLE_LINE.fullmatch(argv[2]):
        words = shlex.split(argv[2])
        if words and "=" not in words[0]:
            return words
    return argv


def _name(program: str) -> str:
    return program.rpartition("/")[2]


def signal_name(number: int) -> str:
    """A signal's name, or its number if it has none here."""
    try:
        return signal.Signals(number).name
    except ValueError:
        return str(number)


class Process(Kind[ProcessRequest, ProcessOutcome]):
    """Commands, matched on the program's name, its arguments and its stdin."""

    name = "process"
    streams = ("stdin", "stdout", "stderr")
    input = "stdin"
    output_marks = (terminal.MODE, terminal.WINDOW)
    request_type = ProcessRequest
    outcome_type = ProcessOutcome

    def check(self, request: ProcessRequest, outcome: ProcessOutcome) -> None:
        """A process needs an end."""
        has_exit_code = outcome.exit_code is not None and -65 < outcome.exit_code < 256
        if not (outcome.error or outcome.unfinished or has_exit_code):
            raise Malformed("has no valid `exit_code`")

    def subject(self, request: ProcessRequest) -> str:
        """The program's name, without its folder."""
        return _name(command(request.argv)[0])

    def aliases(self, request: ProcessRequest) -> Sequence[str]:
        """The program as it was called and by its name, and likewise the shell around it."""
        programs = (request.argv[0], command(request.argv)[0])
        return (*programs, *map(_name, programs))

    def key(self, request: ProcessRequest, ignore: Ignore) -> tuple[str, ...]:
        """The program's name, then its arguments."""
        program, *arguments = command(request.argv)
        return (_name(program), *(ignore.arguments(arguments) if ignore else arguments))

    def input_key(self, request: ProcessRequest, data: bytes, ignore: Ignore) -> bytes:
        """Keys as the lines that they make, JSON-RPC by value, and anything else as it is."""
        if request.terminal:
            return ignore.data(terminal.typed(data))
        if jsonrpc.is_dialog(data):
            return b"\n".join(message.key(ignore) for message in jsonrpc.messages(data))
        return ignore.data(data)

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """JSON-RPC message by message, since their order is free."""
        are_dialogs = all(jsonrpc.is_dialog(text.encode(errors="replace")) for text in (recorded, asked))
        if are_dialogs and (found := list(jsonrpc.differences(recorded, asked))):
            return iter(found)
        return super().input_differences(recorded, asked)

    def secrets(self, interaction: ProcessInteraction) -> Iterator[tuple[str, SecretSpan]]:
        """Passwords that were typed. One that is no ordinary word is looked for everywhere else too."""
        if not interaction.request.terminal:
            return
        from . import passwords

        for value, typed_at, shown_at in passwords.find(interaction):
            yield "stdin", typed_at._replace(only_here=is_plain(value, 6))
            yield from (("stdout", found._replace(only_here=is_plain(value, 6))) for found in shown_at)

    def mismatch(self, recorded: ProcessInteraction, request: ProcessRequest) -> str | None:
        """Two streams can be merged, but one cannot be taken apart.

        A terminal changes what a program says.
        """
        if request.inherited:  # its caller sees none of the output
            return None
        then, now = recorded.request.terminal, request.terminal
        if bool(then) != bool(now) and not recorded.outcome.error:
            if then:
                return "It was recorded on a terminal, and this call has none."
            return "It was recorded without a terminal, and this call has one."
        if then and then != now and (recorded.request.sized or request.sized):
            return f"It was recorded on a terminal of {then}, and this call's is {now}."
        if then and bool(recorded.request.echo_off) != bool(request.echo_off):
            return f"It was recorded with echo {'on' if request.echo_off else 'off'}, unlike this call."
        if recorded.request.merged and not request.merged:
            return "It was recorded with stderr merged into stdout, and this call keeps them apart."
        if recorded.outcome.error and len(recorded.request.argv) != len(request.argv):
            return "It could not be started then, and a shell would report that in its own way."
        return None

    def failed(self, interaction: ProcessInteraction) -> bool:
        """Anything but exit 0, or a process that was left running on purpose."""
        return interaction.exit_code != 0 and not interaction.outcome.unfinished

    def title(self, request: ProcessRequest) -> str:
        """The command as one would type it."""
        return shell_line(request.argv)

    def result(self, interaction: ProcessInteraction) -> str:
        """The exit, the signal, or why there was neither."""
        code = interaction.exit_code
        if error := interaction.outcome.error:
            return f"did not start: {os.strerror(error_number(error)).lower()}"
        if code is None:
            return "still running when the recording ended"
        return f"exit {code}" if code >= 0 else f"killed by {signal_name(-code)}"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Argument by argument, so that one more or one fewer does not shift the rest."""
        for change, old_start, old_end, start, end in difflib.SequenceMatcher(
            None, recorded, asked
        ).get_opcodes():
            if change != "equal":
                pairs = zip_longest(recorded[old_start:old_end], asked[start:end])
                for number, (old, new) in enumerate(pairs, start):
                    yield f"argument {number}" if number else "program", old, new

    def surprises(self, interaction: ProcessInteraction) -> Iterator[str]:
        """A failure, and an empty or odd stdout."""
        stdout, stderr = interaction.stdout, interaction.stderr
        if interaction.exit_code:
            yield f"the command failed (non-zero status: {self.result(interaction)}); check=True will raise"
        for root in interaction.watched:
            for each in root.changes:
                leads_to = os.path.join(os.path.dirname(each.path), each.content or "")
                if each.type == "link" and os.path.normpath(leads_to).startswith(("/", "..")):
                    yield (f"the link {each.path} leads out of the watched path, so replay will refuse it")
        if interaction.request.terminal or jsonrpc.is_dialog(interaction.stdin):
            return
        if not stdout:
            yield "stdout is empty" + ("; all the output went to stderr" if stderr else "")
        yield from (f"stdout {surprise}" for surprise in parser_pitfalls.surprises(stdout))


def error_number(name: str) -> int:
    """This machine's number for an errno name."""
    return next((number for number, known in errno.errorcode.items() if known == name), errno.EIO)


PROCESS = Process()

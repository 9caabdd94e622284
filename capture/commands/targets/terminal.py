"""Run `--pty` through `--via`. The keyboard needs stdin, so the target's script goes as an argument."""

from collections.abc import Callable

from ....cassettes.protocols.terminal import size_of
from ...kinds.terminal.console import Console, initial_terminal_size
from . import scripts
from .prefix import Prefix
from .target import OnEvent, Target
from .watch import Watch

_NOISE_SHOWN = 2**16


class TerminalTarget(Target):
    """A target in which the command gets a terminal. Keys and mode changes are reported too."""

    on_terminal = True

    def __init__(
        self,
        name: str,
        prefix: Prefix,
        timeout: float | None,
        watch: Watch | None,
        show: Callable[[bytes], None],
    ) -> None:
        super().__init__(name, prefix, timeout, watch)
        self._show = show

    def _run(self, words: scripts.Words, stdin: bytes | None, on_event: OnEvent) -> int | None:
        columns, rows = size_of(initial_terminal_size(stdin))
        # An engine sets the size a moment after the start, which is too late for a quick command.
        resize = f"stty cols {columns} rows {rows} 2>&-"
        script = scripts.run(words, {"unless": "!", "prepare": resize, "wait": scripts.WAIT})
        command = self._quote_for_prefix(script) or scripts.as_argument(script)
        argv = [*self._prefix.words(terminal=True, name=self._new_name), *command]
        self._reset_streams()
        shown, early_changes = 0, dict[str, bytes]()
        with Console(argv, stdin, self._timeout) as console, self._stopping_on_error():
            console.script_paused = True
            for channel, data in console.events():
                payload = self._feed(data, console.send) if channel == "stdout" else data
                if console.script_paused and self._stdout.started:
                    console.resume_script(payload)
                    on_event("stdout", b"")
                    for change in early_changes.items():
                        on_event(*change)
                if console.script_paused:
                    if channel not in ("stdin", "stdout"):
                        early_changes[channel] = data
                    # The prefix may ask the person something, such as a password. Markers start with #.
                    noise = bytes(self._stdout.before[:_NOISE_SHOWN]).partition(b"#")[0]
                    self._show(noise[shown:])
                    shown = len(noise)
                elif (channel == "stdout" and payload) or (channel != "stdout" and not self._stdout.ended):
                    on_event(channel, payload)
            return console.exit_code

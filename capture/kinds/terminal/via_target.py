"""Run `--pty` through `--via`. The keyboard needs stdin, so the target's script goes as an argument."""

import os
import re
from collections.abc import Callable, Sequence

from ..process.via_target import OnEvent, Target
from .console import Console

_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "kubectl", "oc")


def without_terminal(prefix: Sequence[str]) -> list[str]:
    """Return a prefix without the flags that ask for a terminal."""
    if not any(os.path.basename(word) in ("ssh", *_CONTAINER_TOOLS) for word in prefix):
        return list(prefix)
    return [re.sub(r"^-(?:it|ti)$", "-i", word) for word in prefix if word not in ("-t", "-tt", "--tty")]


def _with_terminal(prefix: Sequence[str]) -> list[str]:
    names = [os.path.basename(word) for word in prefix]
    verbs = [index for index, word in enumerate(prefix) if word in ("exec", "run")]
    if "ssh" in names:
        at, flags = names.index("ssh"), ["-tt", "-e", "none"]  # With no escape character, ~. is plain input.
    elif verbs and set(names) & set(_CONTAINER_TOOLS):
        at, flags = verbs[0], ["-i", "-t"]
    else:
        return list(prefix)
    return [*prefix[: at + 1], *flags, *prefix[at + 1 :]]


class TerminalTarget(Target):
    """A target in which the command gets a terminal. Keys and mode changes are reported too."""

    on_terminal = True

    def __init__(
        self, name: str, prefix: Sequence[str], timeout: float | None, show: Callable[[bytes], None]
    ) -> None:
        super().__init__(name, without_terminal(prefix), timeout)
        self._show = show

    def _run(self, script: str, stdin: bytes | None, on_event: OnEvent) -> int | None:
        command = self._quote_for_prefix(script) or ["sh", "-c", script]
        self._reset_streams()
        shown, early_changes = 0, dict[str, bytes]()
        with Console([*_with_terminal(self._prefix), *command], stdin, self._timeout) as console:
            console.script_paused = True
            for channel, data in console.events():
                payload = self._stdout.feed(data) if channel == "stdout" else data
                if console.script_paused and self._stdout.started:
                    console.script_paused = False
                    on_event("stdout", b"")
                    for change in early_changes.items():
                        on_event(*change)
                if console.script_paused:
                    if channel not in ("stdin", "stdout"):
                        early_changes[channel] = data
                    # The prefix may ask the person something, such as a password. Markers start with #.
                    noise = bytes(self._stdout.before).partition(b"#")[0]
                    self._show(noise[shown:])
                    shown = len(noise)
                elif (channel == "stdout" and payload) or (channel != "stdout" and not self._stdout.ended):
                    on_event(channel, payload)
            return console.exit_code

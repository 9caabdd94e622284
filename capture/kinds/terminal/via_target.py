"""`--pty` through `--via`. The keyboard needs stdin, so the target's script goes as an argument."""

import os
import re
from collections.abc import Callable, Sequence

from ..process.via_target import Target
from .console import Console

_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "kubectl", "oc")


def without_terminal(prefix: Sequence[str]) -> list[str]:
    """A prefix without its flags that ask for a terminal."""
    if not any(os.path.basename(word) in ("ssh", *_CONTAINER_TOOLS) for word in prefix):
        return list(prefix)
    return [re.sub(r"^-(?:it|ti)$", "-i", word) for word in prefix if word not in ("-t", "-tt", "--tty")]


def _with_terminal(prefix: Sequence[str]) -> list[str]:
    names = [os.path.basename(word) for word in prefix]
    if "ssh" in names:
        at, flags = (
            names.index("ssh"),
            ["-tt", "-e", "none"],
        )  # no escape character: ~. is a key like any other
    elif set(names) & set(_CONTAINER_TOOLS) and (
        verbs := [n for n, each in enumerate(prefix) if each in ("exec", "run")]
    ):
        at, flags = verbs[0], ["-i", "-t"]
    else:
        return list(prefix)
    return [*prefix[: at + 1], *flags, *prefix[at + 1 :]]


class TerminalTarget(Target):
    """A target in which the command gets a terminal. `heard` also gets the keys and the marks."""

    on_terminal = True

    def __init__(
        self, name: str, prefix: Sequence[str], timeout: float | None, show: Callable[[bytes], None]
    ) -> None:
        super().__init__(name, without_terminal(prefix), timeout)
        self._show = show

    def _run(self, script: str, stdin: bytes | None, heard: Callable[[str, bytes], None]) -> int | None:
        command = self._quote_for_prefix(script) or ["sh", "-c", script]
        self._listen()
        shown, early = 0, dict[str, bytes]()
        with Console([*_with_terminal(self._prefix), *command], stdin, self._timeout) as console:
            console.holds_script = True
            for channel, data in console.events():
                own = self._stdout.inside(data) if channel == "stdout" else data
                if console.holds_script and self._stdout.started:
                    console.holds_script = False
                    heard("stdout", b"")
                    for mark in early.items():
                        heard(*mark)
                if console.holds_script:
                    early |= {channel: data} if channel not in ("stdin", "stdout") else {}
                    # The prefix may ask the person something, such as a password. Our own marks start with #.
                    noise = bytes(self._stdout.before).partition(b"#")[0]
                    self._show(noise[shown:])
                    shown = len(noise)
                elif (own or channel != "stdout") and (channel == "stdout" or not self._stdout.ended):
                    heard(channel, own)
            return console.exit_code

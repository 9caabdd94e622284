"""`--stdin` on a terminal: each line is typed when the program seems to wait for it.

Typed ahead, a password would be echoed, and then thrown away by the program that asks for it.
"""

import re
from collections import deque
from contextlib import suppress
from pathlib import Path

from ....cassettes._base import clock
from ....cassettes.protocols.terminal import screen

_AT_A_PROMPT, _WITHOUT_A_PROMPT, _NEVER_PROMPTS, _AT_THE_LATEST = 0.15, 1.0, 0.1, 10.0
# The first ends a line that has no line end, the second the input, and others a program that asks again.
_MOST_ENDS = 5


class Typist:
    """Types a script, and then ^D."""

    def __init__(self, script: bytes, session: int) -> None:
        text = script.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        self._lines = deque(re.findall(rb"[^\n\r\x03\x04]*[\n\r\x03\x04]|[^\n\r\x03\x04]+", text))
        self._session = session
        self._shown = b""
        self._last_typed = self._last_active = clock.ticks()
        self._usual_wait = _WITHOUT_A_PROMPT
        self._prompts = False
        self._ends = 0

    def saw(self, output: bytes) -> None:
        """Take in the program's output."""
        self._shown = (self._shown + output)[-500:]
        self._last_active = clock.ticks()

    def next_keys(self, *, raw: bool) -> tuple[bytes | None, bytes | None]:
        """What to type now, if anything, and what to note of it. The end is noted once, as no bytes."""
        shown = re.sub(screen.ESCAPE, "", self._shown.decode(errors="replace")).rstrip("\r")
        at_a_prompt = bool(shown) and not shown.endswith("\n")
        wait = _AT_A_PROMPT if at_a_prompt else self._usual_wait
        now = clock.ticks()
        is_overdue = self._lines and now - self._last_typed > _AT_THE_LATEST + 50 * (
            now - self._last_active > 1
        )
        if self._ends >= _MOST_ENDS or (
            not is_overdue and now - self._last_active < wait * (1 if self._lines else 2)
        ):
            return None, None
        if not is_overdue and _is_busy(self._session):
            return None, None
        self._prompts |= at_a_prompt
        self._usual_wait = _WITHOUT_A_PROMPT if self._prompts or self._ends else _NEVER_PROMPTS
        self._last_typed = self._last_active = now
        self._shown = b""
        if not self._lines:
            self._ends += 1
            return b"\x04", b"" if self._ends == 1 else None
        line = self._lines.popleft()
        keys = line.replace(b"\n", b"\r") if raw else line  # as Enter sends it
        return keys, keys


def _is_busy(session: int) -> bool:
    """Whether a process of a session computes or sleeps, as far as Linux tells.

    The next prompt is yet to come.
    """
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            state, _, group, own, _, foreground = (
                (folder / "stat").read_bytes().rpartition(b")")[2].split()[:6]
            )
            is_ours = int(own) == session and group == foreground
            if is_ours and (state in (b"R", b"D") or b"nanosleep" in (folder / "wchan").read_bytes()):
                return True
    return False

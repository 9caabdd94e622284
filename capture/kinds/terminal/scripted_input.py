"""Type `--stdin` on a terminal, one line each time that the program seems to wait for input.

Typed ahead, a password would be echoed, and then thrown away by the program that asks for it.
"""

import re
from collections import deque
from contextlib import suppress
from pathlib import Path

from ....cassettes._base import clock
from ....cassettes.protocols.terminal import screen

# Seconds of silence before a line is typed: at a prompt, without one, and if the program never prompts.
_AT_A_PROMPT, _WITHOUT_A_PROMPT, _NEVER_PROMPTS = 0.15, 1.0, 0.1
# Seconds after which a line is typed anyway, to a program that keeps printing and to a silent, busy one.
_MAX_WAIT_PRINTING, _MAX_WAIT_SILENT = 10.0, 60.0
# One ^D ends an unfinished line, the next ends the input, and the rest are for a program that asks again.
_MAX_EOFS = 5
_OUTPUT_KEPT = 500


class ScriptedInput:
    """Types a script, and then ^D."""

    def __init__(self, script: bytes, session: int) -> None:
        text = script.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        self._lines = deque(re.findall(rb"[^\n\r\x03\x04]*[\n\r\x03\x04]|[^\n\r\x03\x04]+", text))
        self._session = session
        self._output = b""
        self._last_typed = self._last_active = clock.ticks()
        self._usual_wait = _WITHOUT_A_PROMPT
        self._has_prompted = False
        self._eofs_sent = 0

    def add_output(self, output: bytes) -> None:
        """Remember the end of the program's output, to look for a prompt in it."""
        self._output = (self._output + output)[-_OUTPUT_KEPT:]
        self._last_active = clock.ticks()

    def next_keys(self, *, raw: bool) -> tuple[bytes | None, bytes | None]:
        """Return the keys to type now and the bytes to record. ^D is recorded once, as no bytes."""
        text = re.sub(screen.ESCAPE, "", self._output.decode(errors="replace")).rstrip("\r")
        at_a_prompt = bool(text) and not text.endswith("\n")
        wait = _AT_A_PROMPT if at_a_prompt else self._usual_wait
        now = clock.ticks()
        silence = now - self._last_active
        max_wait = _MAX_WAIT_SILENT if silence > _WITHOUT_A_PROMPT else _MAX_WAIT_PRINTING
        is_overdue = bool(self._lines) and now - self._last_typed > max_wait
        if not self._lines:
            wait *= 2  # An early ^D cannot be taken back.
        if self._eofs_sent >= _MAX_EOFS or (not is_overdue and (silence < wait or _is_busy(self._session))):
            return None, None
        self._has_prompted |= at_a_prompt
        self._usual_wait = _WITHOUT_A_PROMPT if self._has_prompted or self._eofs_sent else _NEVER_PROMPTS
        self._last_typed = self._last_active = now
        self._output = b""
        if not self._lines:
            self._eofs_sent += 1
            return b"\x04", b"" if self._eofs_sent == 1 else None
        line = self._lines.popleft()
        keys = line.replace(b"\n", b"\r") if raw else line  # as Enter sends it
        return keys, keys


def _is_busy(session: int) -> bool:
    """Whether a session's foreground job computes or sleeps, and so is not at a prompt. Linux only."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            state, _, group, its_session, _, foreground_group = fields[:6]
            if int(its_session) != session or group != foreground_group:
                continue
            if state in (b"R", b"D") or b"nanosleep" in (folder / "wchan").read_bytes():
                return True
    return False

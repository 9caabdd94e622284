"""Find the passwords among the lines that were typed on a terminal.

Echo being off is not enough: readline and `ssh -t` turn it off for all input, and do their own echoing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..model import ProcessInteraction
from ..protocols.terminal import ECHO, HIDDEN, MODE, QUIET, RAW, screen, typed
from ..secrets import SecretSpan
from ..secrets.heuristics import is_plain

_PASSWORD = "pass ?(?:word|phrase|code|wort)|pin|mot de passe|contraseña|senha|пароль|密码|パスワード"
_OTHER_SECRET = "secret|token|(?:api|access|secret).?key|otp|(?:verification|2fa|mfa|one.time) code"
# The word must be what is asked for: `Password for ann:`, and not `Password length:` or `~/password-store>`.
_PROMPT = re.compile(
    rf"(?i)(?:(?<![a-z/.-])(?:{_PASSWORD})(?: (?:for|of|to|again|here|please)\b.{{0,200}}| ?[(\[].{{0,200}})?"
    rf"|(?<![a-z/.-])(?:{_OTHER_SECRET})(?: ?[(\[].{{0,80}}[)\]])?(?= ?[:?\uff1a\u203a\u00bb>]))"
    r"[ .:?>\uff1a\u203a\u00bb]*+[\s*•]*+\Z"
)
_LINE = re.compile(rb"[^\r\n\x03\x04]+")
_MAX_OUTPUT_SEARCHED = 2**16
_MIN_REDACTED_LENGTH = 4
_MAX_PROMPT_BYTES = 1000


class Password(NamedTuple):
    """A password, where it was typed, and where the output repeats it."""

    value: bytes
    typed_at: SecretSpan
    shown_at: list[SecretSpan]


@dataclass
class _State:
    """The terminal at one moment: the number of bytes typed and shown so far, and the input mode."""

    typed: int
    shown: int
    mode: bytes


def find(interaction: ProcessInteraction) -> Iterator[Password]:
    """Yield the passwords of a recording on a terminal."""
    keys, output = interaction.stdin, interaction.stdout
    lines = list(_lines(interaction))
    ends = [first.shown for _, first, _ in lines[1:]]
    previous, plain, searched = -1, set[bytes](), set[tuple[bytes, int]]()
    for (line, first, last), next_start in zip(lines, [*ends, len(output)], strict=False):
        value = typed(re.sub(screen.ESCAPE.encode(), b"", line[0]))  # a paste comes in brackets
        before = output[max(0, first.shown - _MAX_PROMPT_BYTES) : first.shown]
        prompt = _prompt_in(before) if first.shown > previous else ""
        previous = last.shown
        end = next_start if next_start > last.shown else len(output)
        after = output[first.shown : min(end, first.shown + _MAX_OUTPUT_SEARCHED)]
        typed_ahead = not prompt and _is_prompted_later(after, line.end() >= len(keys.rstrip(b"\r\n\x04")))
        if value.strip() and (_is_password(value, prompt, last.mode, after) or typed_ahead):
            is_new = value not in plain and (value, first.shown) not in searched
            searched.add((value, first.shown))
            repeats = list(_repeats(value, output, first)) if is_new else []
            yield Password(value, SecretSpan(*line.span(), "password", True), repeats)
        else:
            plain.add(value)  # It is visible here, so hiding its later repeats would protect nothing.


def _lines(interaction: ProcessInteraction) -> Iterator[tuple[re.Match[bytes], _State, _State]]:
    """Yield each typed line, with the terminal's state at its first and at its last key."""
    states: list[_State] = []
    now = _State(0, 0, QUIET if interaction.request.echo_off else ECHO)
    for _, channel, data in interaction.events:
        if channel == MODE:
            now.mode = data
        elif channel == "stdout":
            now.shown += len(data)
        elif channel == "stdin":
            states.append(_State(now.typed + len(data), now.shown, now.mode))
            now.typed += len(data)
    index = 0
    for line in _LINE.finditer(interaction.stdin):
        while states[index].typed <= line.start():
            index += 1
        first = states[index]
        while states[index].typed < line.end():
            index += 1
        yield line, first, states[index]


def _prompt_in(output: bytes) -> str:
    line = screen.cleaned(output).rpartition("\n")[2]
    asks = _PROMPT.search(line) and re.search(r"(?i)[:?]\Z|\b(?:enter|type)\b", line)
    return line if asks or not output.endswith(b"\n") else ""


@lru_cache(maxsize=2)  # the lines of a paste all have the same output after them
def _is_prompted_later(after: bytes, is_last_line: bool) -> bool:
    """Whether a line that was typed ahead, at no prompt, went to a password prompt that came later."""
    *earlier, last = screen.cleaned(after).split("\n")
    lines = [*earlier, last][:2] if is_last_line else earlier[:2]
    return any(line.endswith(":") and _PROMPT.search(line) for line in lines)


def _is_password(value: bytes, prompt: str, mode: bytes, after: bytes) -> bool:
    if mode == HIDDEN:
        return True
    if _PROMPT.search(prompt):
        return value.lower() not in (b"y", b"n", b"yes", b"no")
    if mode == QUIET:  # A program that hides the input has to print the line break itself.
        return prompt.endswith(":") and after.startswith(b"\r\n") and value not in after
    text = value.decode(errors="replace")
    if mode != RAW or len(text) < _MIN_REDACTED_LENGTH or not text.isprintable():
        return False
    return not any("".join(text.split()) in view for view in _text_without_spaces(after))


@lru_cache(maxsize=1)
def _text_without_spaces(output: bytes) -> list[str]:
    """Return the output without spaces and escapes, since a line editor may put them between letters."""
    shown = output.decode(errors="replace")
    return ["".join(view.split()) for view in (re.sub(screen.ESCAPE, "", shown), screen.cleaned(shown))]


def _repeats(value: bytes, output: bytes, typed_at: _State) -> Iterator[SecretSpan]:
    """Yield where the output repeats a password, except as a word of a prompt such as `Password:`."""
    word = rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" if is_plain(value, 6) else b"%s"
    for found in re.compile(word % re.escape(value)).finditer(output, typed_at.shown):
        rest = output[found.start() : found.end() + 80].partition(b"\n")[0].decode(errors="replace")
        is_echo = found.start() == typed_at.shown
        if is_echo or (len(value) >= _MIN_REDACTED_LENGTH and not (_PROMPT.match(rest) and ":" in rest)):
            yield SecretSpan(*found.span(), "password", True)

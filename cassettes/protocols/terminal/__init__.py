"""Interpret a terminal's input: its modes, its size and the keys that were typed."""

import re

#: The marks by which a recording says how its terminal took input, and what size a person gave it.
MODE, WINDOW = "mode", "window"
#: The modes. `HIDDEN` is line input that the program hid, and `QUIET` any input whose echo the caller
#: turned off.
ECHO, HIDDEN, RAW, QUIET = b"echo", b"hidden", b"raw", b"quiet"

_KILL_LINE = b"\x15"
_KEY = re.compile(rb"(?s)([\x08\x7f\x15])|[\xc0-\xff][\x80-\xbf]*|.")


def typed(keys: bytes) -> bytes:
    """Turn keystrokes into the lines that a program reads: Enter ends one, and backspace and ^U erase."""
    keys = keys.replace(b"\r", b"\n")
    if not re.search(rb"[\x08\x7f\x15]", keys):
        return keys
    kept: list[bytes] = []
    for key in _KEY.finditer(keys):
        if not key[1]:
            kept.append(key[0])
        while key[1] and kept and kept[-1] != b"\n":
            kept.pop()
            if key[1] != _KILL_LINE:
                break
    return b"".join(kept)


def size_of(text: str | bytes) -> tuple[int, int]:
    """Return the columns and rows of a size such as 80x24."""
    found = re.fullmatch(r"(\d{1,4})x(\d{1,4})", text if isinstance(text, str) else text.decode("latin-1"))
    return (int(found[1]), int(found[2])) if found else (80, 24)

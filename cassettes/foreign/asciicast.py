"""Export processes as an asciicast of version 2, which asciinema plays."""

import codecs
import json

from ..kinds.process import PROCESS
from ..model import UNDATED, ProcessInteraction
from ..protocols import terminal

NAME, HOLDS = "asciicast", "process"
_CODES = {"stdout": "o", "stderr": "o", "stdin": "i", terminal.WINDOW: "r", "resize": "r"}


def write(interactions: list[ProcessInteraction]) -> str:
    """Return an asciicast that plays the processes one after another."""
    first = interactions[0]
    width, height = terminal.size_of(first.terminal or "")
    date = {} if first.captured_at == UNDATED else {"timestamp": int(first.captured_at.timestamp())}
    header = {"version": 2, "width": width, "height": height, **date, "command": PROCESS.title(first.request)}
    lines: list[object] = [header]
    start = now = 0.0
    for interaction in interactions:
        # A chunk may end in the middle of a character.
        decoders = {channel: codecs.getincrementaldecoder("utf-8")("replace") for channel in _CODES}
        for at, channel, data in interaction.events:
            now = max(now, start + at)
            if channel in _CODES and (text := decoders[channel].decode(data)):
                shown = text if interaction.terminal else text.replace("\n", "\r\n")
                lines.append([round(now, 3), _CODES[channel], shown])
        start = now
    return "".join(json.dumps(line) + "\n" for line in lines)

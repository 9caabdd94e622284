"""Store once the lines that an input shares with an earlier one, as each turn of a conversation does."""

import re

from ...errors import Malformed
from .. import nodes
from ..yaml_reader import Node
from .long_lines import as_node

_REFERENCE = re.compile(r"lines ([1-9]\d{0,8})-(\d{1,9}) of ([1-9]\d{0,8}) calls? back")
#: Less than this reads better in its place.
_MIN_LINES, _MIN_CHARACTERS = 3, 200
#: What the references of one file may stand for, so that a small file cannot fill the memory.
_BUDGET, _COST_OF_A_LINE = 2**26, 8


class Inputs:
    """The wrapped inputs of one cassette so far, by the number of their interaction."""

    def __init__(self) -> None:
        self._lines: dict[int, list[str]] = {}
        #: The last input that had each line, and its first place there.
        self._places: dict[str, tuple[int, int]] = {}
        self._budget = _BUDGET

    def shortened(self, stream: Node, number: int) -> Node:
        """Return an input with references in place of the lines that earlier ones had."""
        if not isinstance(stream, dict) or "wrapped" not in stream:
            return stream
        lines = self._lines[number] = _lines_of(stream)
        pieces: list[Node] = []
        written = at = 0
        while at < len(lines) and self._budget > 0:
            source, start, same = self._repeat_at(lines, at)
            if len(same) < _MIN_LINES or sum(map(len, same)) < _MIN_CHARACTERS or not self._afford(same):
                at += max(1, len(same))
                continue
            if written < at:
                pieces.append(as_node(lines[written:at]))
            back = f"{number - source} calls" if number - source > 1 else "1 call"
            pieces.append({"same": f"lines {start + 1}-{start + len(same)} of {back} back"})
            written = at = at + len(same)
        self._places.update((line, (number, at)) for at, line in reversed(list(enumerate(lines))))
        if pieces and written < len(lines):
            pieces.append(as_node(lines[written:]))
        return pieces or stream

    def whole(self, stream: Node, number: int) -> Node:
        """Undo `shortened`. Raises `Malformed`."""
        if isinstance(stream, dict) and "wrapped" in stream:
            lines = _lines_of(stream)
        elif isinstance(stream, list) and any(isinstance(each, dict) and "same" in each for each in stream):
            lines = [line for piece in stream for line in self._read(nodes.read_mapping(piece), number)]
        else:
            return stream
        self._lines[number] = lines
        return "".join(lines)

    def _repeat_at(self, lines: list[str], at: int) -> tuple[int, int, list[str]]:
        """Return the input and the place where the lines from `at` on came before, and as many as did."""
        source, start = self._places.get(lines[at], (-1, 0))
        earlier, count = self._lines.get(source, []), 0
        most = min(len(lines) - at, len(earlier) - start)
        while count < most and lines[at + count] == earlier[start + count]:
            count += 1
        return source, start, lines[at : at + count]

    def _read(self, piece: dict[str, Node], number: int) -> list[str]:
        if "same" not in piece:
            return _lines_of(piece)
        found = _REFERENCE.fullmatch(nodes.read_text(piece["same"]))
        earlier = self._lines.get(number - int(found[3]), []) if found else []
        if not found or int(found[2]) > len(earlier):
            raise Malformed(f"interaction {number} has a `same` that names no lines of an earlier input")
        lines = earlier[int(found[1]) - 1 : int(found[2])]
        if not self._afford(lines):
            raise Malformed(f"its inputs repeat more than {_BUDGET // 2**20} MiB")
        return lines

    def _afford(self, lines: list[str]) -> bool:
        self._budget -= sum(map(len, lines)) + _COST_OF_A_LINE * len(lines)
        return self._budget >= 0


def _lines_of(piece: dict[str, Node]) -> list[str]:
    if not isinstance(text := piece.get("wrapped"), str):
        raise Malformed("it has an input whose `wrapped` is not text")
    return text.removesuffix("\n").split("\n")

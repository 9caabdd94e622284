"""Write plain data as YAML whose meaning formatters and whitespace hooks cannot change.

PyYAML's dumpers are not used: they corrupt U+0085, emit aliases, and differ between C and Python.
"""

import io
import re
from collections.abc import Iterator

from .yaml_reader import Bare, Node

_ESCAPED = "\x00-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
_NEEDS_CODE = re.compile(f"[{_ESCAPED}]")
# Trailing space is stripped by hooks, and a tab after the indentation is rewritten by editors.
_BREAKS_BLOCK = re.compile(rf"[{_ESCAPED}]|[^\S\n](?:\n|\Z)|\n *\t")
_SHORT_ESCAPES = {"\\": "\\", '"': '"', "\n": "n", "\r": "r", "\t": "t", "\x1b": "e", "\b": "b"}
# Some readers take -_1 for a number.
_PLAIN = re.compile(r"(?!-_)(?:--?)?[A-Za-z_/](?:[\w./=+@()-]|[ :](?=[\w/(]))*", re.ASCII)
_READ_AS_OTHER_TYPES = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}
_WIDTH = 100
#: With its key and indentation, no line of a file passes 1,000 characters.
_LONGEST = 850
_TOO_LONG = re.compile(rf"(?m)^.{{{_LONGEST + 1}}}")


def fits_block(text: str) -> bool:
    """Whether text survives as a literal block, which is the form that reads best."""
    return (
        ("\n" in text or (len(text) > 2 * _WIDTH and "'" in text))
        and not text[0].isspace()
        and not text.endswith("\n\n")
        and not _BREAKS_BLOCK.search(text)
        and not _TOO_LONG.search(text)
    )


def dump(document: dict[str, Node]) -> Iterator[str]:
    """Yield the YAML text of a document in pieces."""
    return _mapping(document, "", "")


def _mapping(mapping: dict[str, Node], first_indent: str, indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        yield f"{first_indent}{_scalar(key)}:"
        yield from _value(value, indent + "  ")
        first_indent = indent


def _value(value: Node, indent: str) -> Iterator[str]:
    if isinstance(value, str):
        if fits_block(value):
            yield " |\n" if value.endswith("\n") else " |-\n"
            lines = value.removesuffix("\n").split("\n")
            yield "".join([f"{indent}{line}\n" if line else "\n" for line in lines])
        else:
            yield f" {_folded(value, indent)}\n"
    elif not value:
        yield " {}\n" if isinstance(value, dict) else " []\n"
    elif isinstance(value, dict):
        yield "\n"
        yield from _mapping(value, indent, indent)
    elif line := _inline_list(value, _WIDTH - len(indent)):
        yield f" [{line}]\n"
    else:
        yield "\n"
        for item in value:
            if isinstance(item, dict) and item:
                yield from _mapping(item, f"{indent}- ", indent + "  ")
            elif isinstance(item, str) and item.find("\n") == len(item) - 1:
                yield f"{indent}- {_folded(item, indent + '  ')}\n"
            else:
                yield f"{indent}-"
                yield from _value(item, indent + "  ")


def _inline_list(items: list[Node], width: int) -> str | None:
    strings = [item for item in items[:width] if isinstance(item, str)]
    # A text of several clauses, such as a run, keeps a line of its own as it grows and shrinks.
    words = [text for text in strings if len(text) < width and "\n" not in text and "; " not in text]
    if len(words) < len(items):
        return None
    line = ", ".join(_quoted(word) if ":" in word else _scalar(word) for word in words)
    return line if len(line) <= width else None


def _scalar(text: str) -> str:
    if isinstance(text, Bare):
        return text
    plain = len(text) <= 2 * _WIDTH and _PLAIN.fullmatch(text) and text.lower() not in _READ_AS_OTHER_TYPES
    return text if plain else _quoted(text)


def _quoted(text: str) -> str:
    if '"' in text and text.isprintable():  # Single quotes keep JSON free of backslashes.
        return "'" + text.replace("'", "''") + "'"
    return f'"{_escaped(text)}"'


def _folded(text: str, indent: str) -> str:
    """Return a scalar. A long one goes on over several lines, each of which ends in a backslash."""
    has_lines = len(text) > _WIDTH and "\n" in text[:-1]
    if not has_lines and len(text) <= _LONGEST and len(scalar := _scalar(text)) <= _LONGEST:
        return scalar
    lines = [piece for line in io.StringIO(text, newline="\n") for piece in _short_pieces(line)]
    # YAML drops the spaces that begin a line.
    return '"' + f"\\\n{indent}".join(f"\\x20{each[1:]}" if each[0] == " " else each for each in lines) + '"'


def _short_pieces(line: str) -> Iterator[str]:
    """Escape a line, in pieces that fit. They end at a space if there is one near."""
    start = 0
    while start < len(line):
        size = _LONGEST
        while True:
            end = start + size
            if end < len(line):
                end = line.rfind(" ", start + size // 2, end) + 1 or end
            if len(piece := _escaped(line[start:end])) <= _LONGEST:
                break
            size = size * 2 // 3
        yield piece
        start = end


def _escaped(text: str) -> str:
    for character, letter in _SHORT_ESCAPES.items():
        text = text.replace(character, "\\" + letter)
    return _NEEDS_CODE.sub(_escape_code, text)


def _escape_code(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"

"""Tell from the source whether a double is still the one that was observed, and where it is now.

A fingerprint covers a statement and all that feeds it: constants, helpers, fixtures, parameters and loose
files. It is taken of syntax trees, so lines, layout and comments do not count. Nothing is imported.
"""

import ast
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....cassettes._base import files
from ....cassettes.errors import Malformed
from ....cassettes.settings import Settings
from ..observation import Place
from ..observing.places import is_test_code
from .statements import Block, Statement
from .tracing import Statements

_READS_A_FILE = re.compile(r"(?:read|load|open|copy)\w*")
_PATCHERS = {"monkeypatch", "mocker", "httpx_mock", "requests_mock", "respx_mock", "fp", "fake_process"}
_NOT_DATA = (".py", ".pyc", ".claim")


class _Mark(NamedTuple):
    """A statement, in terms that outlast moved lines."""

    path: str
    #: The function or class that it is in.
    scope: str
    head: str
    #: A digest of the statement itself, and how many equal ones come before it in its scope.
    code: str
    repeat: str
    #: A digest of all that feeds it.
    inputs: str


class Fingerprints:
    """Marks the statements that made a double, and finds them again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.source = Statements(settings)
        self._inputs: dict[Statement, str] = {}
        self._loose_files: dict[Path, dict[str, list[Path]]] = {}

    def of(self, made_at: Sequence[Place]) -> str:
        """Return the fingerprint of a double. Take it while the source is as the run saw it."""
        places = list(filter(is_test_code, made_at)) or made_at
        found = dict.fromkeys(self.source.at(*place) for place in places)
        return "\n".join(" ".join(self._mark(statement)) for statement in found if statement)

    def locate(self, fingerprint: str) -> list[Statement]:
        """Return a double's statements as they are now, innermost first, or nothing if it was edited."""
        marks = _marks(fingerprint)
        found = [statement for mark in marks if (statement := self._find(mark))]
        return found if len(found) == len(marks) else []

    def typed_at(self, statements: Sequence[Statement]) -> Statement:
        """Return the first of a double's statements that does not just pass on its caller's answer."""
        for statement in statements[:-1]:
            used = {name.partition(".")[0] for each in self.source.feeding(statement) for name in each.names}
            helpers = (block for block in statement.block.outward if not block.is_called_by_pytest)
            given = {name for block in helpers for name in block.parameters}
            if used.isdisjoint(given - _PATCHERS):
                return statement
        return statements[-1]

    def after_an_edit(self, fingerprint: str) -> list[Statement]:
        """Return what an edited double's statements seem to have become, or nothing if it was removed."""
        found: list[Statement] = []
        for mark in _marks(fingerprint):
            alike = [each for each in self._scope_of(mark) if each.head == mark.head]
            if not alike:
                return []
            found.append(next((each for each in alike if each.code == mark.code), alike[0]))
        return found

    def _scope_of(self, mark: _Mark) -> list[Statement]:
        module = self.source.module(mark.path)
        return module.scopes.get(mark.scope, []) if module else []

    def _mark(self, statement: Statement) -> _Mark:
        block = statement.block
        repeat = _equal_in(block.module.by_code[statement.code], block.name).index(statement)
        inputs = self._digest(statement)
        return _Mark(block.module.path, block.name, statement.head, statement.code, str(repeat), inputs)

    def _find(self, mark: _Mark) -> Statement | None:
        module = self.source.module(mark.path)
        equal = module.by_code.get(mark.code, []) if module else []
        if self._scope_of(mark):
            equal = _equal_in(equal, mark.scope)[int(mark.repeat) :][:1]
        same = [statement for statement in equal if self._digest(statement) == mark.inputs]
        return same[0] if len(same) == 1 else None

    def _digest(self, statement: Statement) -> str:
        if statement not in self._inputs:
            feeding = self.source.feeding(statement)
            parts = [each.code for each in feeding] + sorted(self._files_read(feeding, statement.block))
            self._inputs[statement] = hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]
        return self._inputs[statement]

    def _files_read(self, feeding: Sequence[Statement], block: Block) -> Iterator[str]:
        """Yield a digest of each loose file that some statements may name."""
        nodes = [node for statement in feeding for node in statement.walk()]
        names = (getattr(node, "attr", None) or getattr(node, "id", "") for node in nodes)
        reads = any(map(_READS_A_FILE.fullmatch, names))
        constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
        texts = [os.path.basename(text) for text in constants if isinstance(text, str) and len(text) < 200]
        root = self._settings.root
        top = root / Path(block.module.path).parts[0] if "/" in block.module.path else root
        loose = self._loose(top)
        for text in texts:
            if reads or ("." in text and top != root):  # Elsewhere a name may be just a part of the answer.
                named = loose.get(text) or (self._loose(root).get(text, []) if reads and "." in text else [])
                yield from map(self._file_digest, named)

    def _loose(self, top: Path) -> dict[str, list[Path]]:
        """Return the data files under a folder, by their names with and without a suffix."""
        if top not in self._loose_files:
            found = self._loose_files[top] = {}
            for folder, names in files.walk(top):
                inside = folder.relative_to(top).parts
                if folder.is_relative_to(self._settings.dir) or any(part.startswith("__") for part in inside):
                    continue
                for name in (name for name in names if not name.endswith(_NOT_DATA)):
                    for key in {name, name.partition(".")[0]}:
                        found.setdefault(key, []).append(folder / name)
        return self._loose_files[top]

    def _file_digest(self, file: Path) -> str:
        data = b""
        with suppress(OSError, Malformed, ValueError, RecursionError):
            data = files.content(file, self._settings.max_file).replace(b"\r\n", b"\n")
            data = json.dumps(json.loads(data)).encode()
        return hashlib.sha256(data).hexdigest()


def _equal_in(statements: Sequence[Statement], scope: str) -> list[Statement]:
    return [statement for statement in statements if statement.block.name == scope]


def _marks(fingerprint: str) -> list[_Mark]:
    lines = [line.rsplit(" ", 5) for line in fingerprint.split("\n")]
    is_whole = all(len(words) == 6 and re.fullmatch(r"[0-9]{1,9}", words[4]) for words in lines)
    return [_Mark(*words) for words in lines] if is_whole else []

"""Find the cassettes that no test uses. In case of doubt, a cassette counts as used."""

import ast
import glob
import re
from functools import cached_property
from pathlib import Path

from ....cassettes._base import files
from ....cassettes._base.text import as_utf8, printable
from ....cassettes.errors import Unreadable
from ....cassettes.model import Cassette
from ....cassettes.settings import Settings
from ....cassettes.store import reading
from ....cassettes.store.names import FIXTURE_PREFIX, ITEM_PREFIX, PLUGINS_FOLDER, READABLE
from ..code.resolver import Resolver
from ..code.scopes import Module, Scope
from ..languages import JAVASCRIPT
from ..walk import read_start

_MAX_READ = 2**22
_MAX_UNSHORTENED_NAME = 120
_CACHES = (".pytest_cache", ".hypothesis")
_STRING_OR_COMMAND = re.compile(rb""""[^"\n]*"|'[^'\n]*'|fieldtape .*""")
_MENTIONS_CASSETTES = re.compile(rb"""fieldtape[ "'/]|cassettes|\btape\(""")
_NODE_SET_UP = re.compile(rb"fieldtape/(?:vitest|jest|node-test)")
# Any other mention of `tape` may give it a name that is put together at run time.
_NODE_TAPE = re.compile(
    rb"""(?P<named>\b(?:tape|openTape)\(\s*+(?:"[^"\\\n]*+"|'[^'\\\n]*+'|`[^`\\$\n]*+`)\s*+[,)])"""
    rb"""|\{[\w\s,]{0,200}+\}\s*+(?:from|=\s*+require\()\s*+["']fieldtape["']|(?P<other>\b(?:tape|openTape)\b)"""
)
_DEFINES_NAMES_DYNAMICALLY = re.compile(
    rb"\b(?:globals|locals|(?<!\.)setattr|exec)\(|scenarios\(|def [^\s(]*[\x80-\xff]"
)
_OPENS_A_CASSETTE = re.compile(r"pytest\.mark\.fieldtape|fieldtape\.(?:replay\.use|cassettes\.load)")


def belongs_to_one_test(cassette: Cassette) -> bool:
    """Whether pytest recorded a cassette for a single test or fixture."""
    return any(step.pytest and not step.shared for step in cassette.recipe)


class Orphans:
    """Looks for a cassette's users among all the project's files."""

    def __init__(self, settings: Settings, resolver: Resolver) -> None:
        self._settings = settings
        self._resolver = resolver
        self._sources = resolver.sources

    def reason(self, relative_path: str, *, of_one_test: bool) -> str | None:
        """Return why a cassette is an orphan, or None if it may be in use."""
        if not of_one_test and not self._all_names_are_literal:
            return None
        path = self._settings.root / relative_path
        if not path.is_relative_to(self._settings.dir):
            return None
        if of_one_test:
            reason = self._missing_test(path)
            name = f"{path.parent.name}/{path.stem}".encode()  # Another test may use it by this name.
            return reason if reason and name not in self._mentions else None
        words = set(re.findall(rb"\w+", path.stem.encode()))
        return "is named by no test" if not words <= self._words else None

    def _missing_test(self, path: Path) -> str | None:
        inside = path.relative_to(self._settings.dir)
        file = self._settings.root / inside.parent.parent / f"{inside.parent.name}.py"
        shown = self._settings.relative(file)
        is_of_a_fixture = path.name.startswith(FIXTURE_PREFIX)
        if is_of_a_fixture and inside.parts[0] == PLUGINS_FOLDER:
            return None
        if path.name.startswith(ITEM_PREFIX):  # Its file may have any suffix.
            found = any(file.parent.glob(f"{glob.escape(file.stem)}*"))
            return None if found else f"belongs to a test in {shown.removesuffix('.py')}.*, which is gone"
        if not file.exists():
            return f"belongs to a {'fixture' if is_of_a_fixture else 'test'} in {shown}, which is gone"
        module = self._sources.module(file)
        parts = re.sub(r"-[0-9a-f]{10}$", "", path.stem).partition("[")[0].split(".")
        if not module:
            return None
        if is_of_a_fixture:
            return self._missing_fixture(path, module, shown)
        # A long or non-ASCII test name was changed to make the file name, so it cannot be looked up.
        is_escaped = not module.source.isascii() and not all(map(str.isidentifier, parts))
        is_shortened = len(path.stem.partition("[")[0]) > _MAX_UNSHORTENED_NAME
        if is_escaped or is_shortened or self._may_define(module, parts):
            return None
        return f"belongs to {'::'.join(parts)}, which is no longer in {shown}"

    def _missing_fixture(self, path: Path, module: Module, shown: str) -> str | None:
        try:
            step = reading.read(path, self._settings).recipe[-1]
        except Unreadable:
            return None
        file, _, name = (step.fixture or "").rpartition("::")
        # It may have moved to a conftest, so look wherever a test of this module could get it.
        places = [shown, file, *(folder / "conftest.py" for folder in Path(shown).parents)]
        texts = (read_start(self._settings.root / place, _MAX_READ) for place in places)
        word = re.compile(rb"\b%s\b" % re.escape(name.encode()))
        if file and not any(map(word.search, texts)):
            return f"belongs to the fixture {printable(name)}, which is no longer in {printable(file)}"
        stem = path.stem.partition("[")[0]
        classes = stem.removeprefix(FIXTURE_PREFIX).split(".")[:-1]
        if len(stem) >= _MAX_UNSHORTENED_NAME or not module.source.isascii():
            return None
        if self._may_define(module, classes):
            return None
        return f"belongs to {'::'.join(classes)}, which is no longer in {shown}"

    def _may_define(self, module: Module, parts: list[str]) -> bool:
        scope = module.top
        if module.star_imports or _DEFINES_NAMES_DYNAMICALLY.search(module.source):
            return True
        for part in parts:
            inner = [child for child in scope.children if child.name == part]
            bases = [ast.unparse(base) for base in getattr(scope.node, "bases", ())]
            if not inner:
                return part in scope.bindings or any(not base.endswith("TestCase") for base in bases)
            scope = inner[-1]
        return True

    def _opens_a_cassette(self, function: ast.expr, scope: Scope) -> bool:
        return bool(_OPENS_A_CASSETTE.fullmatch(self._resolver.value(function, scope).dotted))

    @cached_property
    def _all_names_are_literal(self) -> bool:
        """Whether the tests name cassettes, and never by a name that is put together at run time."""
        names: list[ast.expr] = []
        for file in self._sources.files:
            if not self._sources.is_test(file) and b"fieldtape" not in read_start(file, _MAX_READ):
                continue
            if not (module := self._sources.module(file)):
                return False
            for scope in module.scopes.values():
                for call in scope.calls:
                    if self._opens_a_cassette(call.func, scope):
                        names += call.args
                        names += (keyword.value for keyword in call.keywords if keyword.arg in ("name", None))
                        continue
                    passed = (node for node in call.args if not isinstance(node, ast.Call))
                    if any(self._opens_a_cassette(node, scope) for node in passed):
                        return False  # The function is passed on, for example to functools.partial.
        in_node = {found.lastgroup for text in self._node_code for found in _NODE_TAPE.finditer(text)}
        is_renamed = any(re.search(rb"\b(?:tape|openTape) as ", text) for text in self._node_code)
        if "other" in in_node or is_renamed or _NODE_SET_UP.search(self._mentions):
            return False
        return bool(names or "named" in in_node) and all(isinstance(name, ast.Constant) for name in names)

    @cached_property
    def _texts(self) -> list[tuple[Path, bytes]]:
        """The strings in Python files, and every other file that mentions cassettes, ignored or not."""
        found: list[tuple[Path, bytes]] = []
        for folder, names in files.walk(self._settings.root, lambda name: name in _CACHES):
            cassettes = READABLE if folder.is_relative_to(self._settings.dir) else ()
            for file in (folder / name for name in names if not name.endswith(cassettes)):
                if file.suffix == ".py":
                    found.append((file, b"\n".join(_STRING_OR_COMMAND.findall(read_start(file, _MAX_READ)))))
                else:
                    text = as_utf8(read_start(file, _MAX_READ))
                    if _MENTIONS_CASSETTES.search(text):
                        found.append((file, text))
        return found

    @cached_property
    def _mentions(self) -> bytes:
        return b"\n".join(text for _, text in self._texts)

    @cached_property
    def _node_code(self) -> list[bytes]:
        return [text for file, text in self._texts if file.suffix in JAVASCRIPT]

    @cached_property
    def _words(self) -> set[bytes]:
        return set(re.findall(rb"\w+", self._mentions))

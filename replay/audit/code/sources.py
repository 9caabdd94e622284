"""Find a project's Python files by their import names, and parse them on demand."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ....cassettes._base.quantities import size
from ....cassettes._base.text import as_utf8
from .scopes import Imported, Module

_MAX_SIZE = 4 * 2**20
_TEST_CODE = re.compile(rb"def test|class Test|pytest|unittest|mock")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|testing|\w+_tests|tests_\w+)/|(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests|conftest)\.py$"
)


class Sources:
    """The files under a root. `named` are test files whatever they are called."""

    def __init__(self, root: Path, files: Iterable[Path], named: Iterable[Path] = ()) -> None:
        self.files = list(files)
        #: The cause and the line, for each file that could not be parsed.
        self.errors: dict[Path, tuple[str, int | None]] = {}
        self.root = root
        self._named = set(named)
        self._known = set(self.files)
        self._modules: dict[Path, Module | None] = {}
        self._found: dict[tuple[Imported, Path], tuple[Module, list[str]] | None] = {}
        self._submodules: dict[tuple[Module, str], Module | None] = {}
        self._conftests: dict[Module, list[Module]] = {}
        self._is_test: dict[Path, bool] = {}
        self._by_name: dict[str, list[Path]] = {}
        self._names: dict[Path, str] = {}
        for file in self.files:
            stem = file.parent if file.name == "__init__.py" else file.with_suffix("")
            # Any folder that is not itself a package may be on sys.path.
            for start in stem.parents:
                if start / "__init__.py" not in self._known or start == root:
                    name = ".".join(stem.relative_to(start).parts)
                    self._by_name.setdefault(name, []).append(file)
                    self._names.setdefault(file, name)
                if start == root.parent:
                    break

    def is_test(self, file: Path) -> bool:
        """Whether a file holds tests, or code that supports them."""
        if file not in self._is_test:
            self._is_test[file] = self._looks_like_a_test(file)
        return self._is_test[file]

    def _looks_like_a_test(self, file: Path) -> bool:
        relative = file.relative_to(self.root) if file.is_relative_to(self.root) else Path(file.name)
        match = _TEST_FILE.search(relative.as_posix())
        if match and not match[0].endswith(("/", "conftest.py")):
            with suppress(OSError):  # The name alone is not enough, as app/test_runner.py shows.
                if file.stat().st_size <= _MAX_SIZE:
                    return bool(_TEST_CODE.search(as_utf8(file.read_bytes())))
        return file in self._named or bool(match)

    def module(self, file: Path) -> Module | None:
        """Return a file's module, or None if it is absent or cannot be parsed."""
        if file not in self._modules:
            self._modules[file] = self._parse(file) if file in self._known else None
        return self._modules[file]

    def find(self, imported: Imported, importer: Module) -> tuple[Module, list[str]] | None:
        """Return the project's module that a dotted name starts with, and the rest of that name."""
        key = imported, importer.folder
        if key not in self._found:
            self._found[key] = self._find(imported, importer)
        return self._found[key]

    def _find(self, imported: Imported, importer: Module) -> tuple[Module, list[str]] | None:
        parts = imported.dotted.split(".") if imported.dotted else []
        found: list[tuple[Module, list[str]]] = []
        for length in range(len(parts), -1, -1):
            if imported.level:
                package = importer.path.parents[min(imported.level, len(importer.path.parents)) - 1]
                stem = package.joinpath(*parts[:length])
                files = [stem / "__init__.py", stem.parent / f"{stem.name}.py"]
            else:
                files = self._by_name.get(".".join(parts[:length]), [])
                files = sorted(files, key=lambda file: -_shared_folders(file, importer.path))
            if module := next(filter(None, map(self.module, files)), None):
                found.append((module, parts[length:]))
        # In triage/triage.py, `triage.triage` is the function, though the folders could spell it too.
        for module, rest in found:
            if rest and module.path.stem != "__init__" and rest[0] in module.top.bindings:
                return module, rest
        return found[0] if found else None

    def import_name(self, module: Module) -> str:
        """Return the name by which a module is most likely imported."""
        return self._names[module.path]

    def submodule(self, package: Module, name: str) -> Module | None:
        """Return a module inside a package, if there is one."""
        if package.path.name != "__init__.py":
            return None
        if (package, name) not in self._submodules:
            files = package.folder / f"{name}.py", package.folder / name / "__init__.py"
            self._submodules[package, name] = self.module(files[0]) or self.module(files[1])
        return self._submodules[package, name]

    def conftests(self, module: Module) -> list[Module]:
        """Return the conftest files that apply to a module, the nearest first."""
        if module not in self._conftests:
            found = (self.module(folder / "conftest.py") for folder in module.path.parents)
            self._conftests[module] = list(filter(None, found))
        return self._conftests[module]

    def _parse(self, file: Path) -> Module | None:
        try:
            if file.stat().st_size > _MAX_SIZE:
                raise ValueError(f"it is larger than {size(_MAX_SIZE)}")
            return Module(file, as_utf8(file.read_bytes()), is_test=self.is_test(file))
        except SyntaxError as error:
            self.errors[file] = error.msg, error.lineno or None
        except (RecursionError, MemoryError):
            self.errors[file] = "it is nested too deeply", None
        except (OSError, ValueError) as error:
            self.errors[file] = getattr(error, "strerror", None) or str(error), None
        return None


def _shared_folders(one: Path, other: Path) -> int:
    pairs = zip(one.parts[:-1], other.parts[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

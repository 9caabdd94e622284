"""A project's Python files, found by their import names and parsed on demand."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ....cassettes._base.quantities import size
from ....cassettes._base.text import as_utf8
from .scopes import Imported, Module

_LARGEST = 4 * 2**20
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|testing|\w+_tests|tests_\w+)/|(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests|conftest)\.py$"
)


class Sources:
    """The files under a root. `named` are test files whatever they are called."""

    def __init__(self, root: Path, files: Iterable[Path], named: Iterable[Path] = ()) -> None:
        self.files = list(files)
        #: Why each file that could not be parsed could not, with the line.
        self.faults: dict[Path, tuple[str, int | None]] = {}
        self._root = root
        self._named = set(named)
        self._known = set(self.files)
        self._modules: dict[Path, Module | None] = {}
        self._by_name: dict[str, list[Path]] = {}
        self._names: dict[Path, str] = {}
        for file in self.files:
            place = file.parent if file.name == "__init__.py" else file.with_suffix("")
            # Any folder that is not itself a package may be on sys.path.
            for start in place.parents:
                if start / "__init__.py" not in self._known or start == root:
                    name = ".".join(place.relative_to(start).parts)
                    self._by_name.setdefault(name, []).append(file)
                    self._names.setdefault(file, name)
                if start == root.parent:
                    break

    def is_test(self, file: Path) -> bool:
        """Whether a file is a test, or a helper of tests."""
        inside = file.relative_to(self._root) if file.is_relative_to(self._root) else Path(file.name)
        found = _TEST_FILE.search(inside.as_posix())
        by_name_alone = found and not found[0].endswith(
            ("/", "conftest.py")
        )  # app/test_runner.py may be none
        with suppress(OSError):
            if (
                by_name_alone
                and file.stat().st_size <= _LARGEST
                and not re.search(rb"def test|class Test|pytest|unittest|mock", as_utf8(file.read_bytes()))
            ):
                return False
        return file in self._named or bool(found)

    def module(self, file: Path) -> Module | None:
        """A file's module, or None if it is absent or cannot be parsed."""
        if file not in self._modules:
            self._modules[file] = self._parse(file) if file in self._known else None
        return self._modules[file]

    def find(self, imported: Imported, importer: Module) -> tuple[Module, list[str]] | None:
        """The project's module that a dotted name starts with, and the rest of that name."""
        parts = imported.dotted.split(".") if imported.dotted else []
        found: list[tuple[Module, list[str]]] = []
        for length in range(len(parts), -1, -1):
            if imported.level:
                place = importer.path.parents[min(imported.level, len(importer.path.parents)) - 1].joinpath(
                    *parts[:length]
                )
                files = [place / "__init__.py", place.parent / f"{place.name}.py"]
            else:
                files = self._by_name.get(".".join(parts[:length]), [])
                files = sorted(files, key=lambda file: -_shared_folders(file, importer.path))
            if module := next(filter(None, map(self.module, files)), None):
                found.append((module, parts[length:]))
        # In triage/triage.py, `triage.triage` is the function, though the folders could spell it too.
        defining = (
            each
            for each in found
            if each[1] and each[0].path.stem != "__init__" and each[1][0] in each[0].top.bindings
        )
        return next(defining, found[0] if found else None)

    def import_name(self, module: Module) -> str:
        """The name by which a module is most likely imported."""
        return self._names[module.path]

    def submodule(self, package: Module, name: str) -> Module | None:
        """A module inside a package."""
        folder = package.path.parent
        inside = package.path.name == "__init__.py"
        return (
            (self.module(folder / f"{name}.py") or self.module(folder / name / "__init__.py"))
            if inside
            else None
        )

    def conftests(self, module: Module) -> list[Module]:
        """The conftest files that apply to a module, the nearest first."""
        return [found for folder in module.path.parents if (found := self.module(folder / "conftest.py"))]

    def _parse(self, file: Path) -> Module | None:
        try:
            if file.stat().st_size > _LARGEST:
                raise ValueError(f"it is larger than {size(_LARGEST)}")
            return Module(file, as_utf8(file.read_bytes()), is_test=self.is_test(file))
        except SyntaxError as error:
            self.faults[file] = error.msg, error.lineno or None
        except (RecursionError, MemoryError):
            self.faults[file] = "it is nested too deeply", None
        except (OSError, ValueError) as error:
            self.faults[file] = getattr(error, "strerror", None) or str(error), None
        return None


def _shared_folders(one: Path, other: Path) -> int:
    return len(set(one.parents) & set(other.parents))

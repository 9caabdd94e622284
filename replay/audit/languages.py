"""Tell test files that are not Python by their names, and say what language they are in."""

import re
from pathlib import Path

from ...cassettes._base.text import as_utf8
from .walk import read_start

JAVASCRIPT = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_UNREAD = {
    "C": ".c", "C#": ".cs", "C++": ".cc .cpp .cxx", "Clojure": ".clj .cljs", "CoffeeScript": ".coffee",
    "Dart": ".dart", "Elixir": ".ex .exs", "Erlang": ".erl", "F#": ".fs", "Go": ".go", "Groovy": ".groovy",
    "Haskell": ".hs", "Java": ".java", "Julia": ".jl", "Kotlin": ".kt .kts", "Lua": ".lua", "OCaml": ".ml",
    "Objective-C": ".m .mm", "PHP": ".php .phpt", "Perl": ".pl .t", "PowerShell": ".ps1", "R": ".r",
    "Robot Framework": ".robot", "Ruby": ".rb", "Rust": ".rs", "Scala": ".scala", "Svelte": ".svelte",
    "Swift": ".swift", "Vue": ".vue", "Zig": ".zig", "shell": ".sh .bash .zsh .bats",
}  # fmt: skip
_LANGUAGES = {suffix: name for name, suffixes in _UNREAD.items() for suffix in suffixes.split()}
SUFFIXES = {*JAVASCRIPT, *_LANGUAGES}
_TEST_NAME = re.compile(
    r"(?:^|[._-])(?:tests?|specs?|cy|e2e)\.|^test[_-]|\w(?:Tests?|Spec)\.|[a-z]IT\.|\.bats$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:__tests?__|[tT]ests?|specs?|e2e|\w+[_.-][tT]ests)/")
_SUPPORT = re.compile(
    r"(?i)(?:^|/)(?:__mocks__|mocks?|msw|testing|test[_-]?(?:utils?|helpers?|support))[/.]|\.mocks?\.\w+$"
    r"|(?:^|/)(?:(?:vitest|jest|mocha|tests?)[._-]?setup|setup[._-]?(?:tests?|vitest|jest))[^/]*$"
)
# These names are common in applications too, so the file must show what it is.
_MAY_SUPPORT = re.compile(r"(?i)setup|handlers|server|mock|fake|stub")
_TEST_LIBRARY = re.compile(rb"""["'](?:msw|nock|vitest|sinon|node:test|@jest/globals)["'/]|\bjest\.\w+\(""")
TEST_CODE = re.compile(rb"(?<![.\w])(?:describe|it|test)\(|\b(?:vi|jest|sinon)\.|\bnock\b|\bmsw\b")
_BUILT = re.compile(
    r"(?:^|/)(?:dist|coverage|vendor|bower_components)/|[.-](?:min|bundle)\.\w+$|\.d\.[cm]?ts$"
)
_DATA = re.compile(r"(?:^|/)_*(?:fixtures?|testdata|data|snapshots)_*/")
_MAX_READ = 2**20


def has_a_tests_name(file: Path) -> bool:
    """Whether a runner would take a file for a test by its name alone."""
    return bool(_TEST_NAME.search(file.name))


def is_javascript_test(file: Path, shown: str, *, is_named: bool) -> bool:
    """Whether a file holds JavaScript or TypeScript tests, or code that supports them."""
    if file.suffix not in JAVASCRIPT:
        return False
    if is_named and TEST_CODE.search(as_utf8(read_start(file, _MAX_READ))):
        return True
    if _is_built(shown):
        return False
    if has_a_tests_name(file) or _TEST_FOLDER.search(shown) or _SUPPORT.search(shown):
        return True
    return bool(_MAY_SUPPORT.search(shown) and _TEST_LIBRARY.search(as_utf8(read_start(file, _MAX_READ))))


def unread_language(file: Path, shown: str, *, is_named: bool) -> str | None:
    """Return the language of a test file that the audit cannot read, or None for any other file."""
    language = _LANGUAGES.get(file.suffix.lower())
    if not language or is_named:
        return language
    if _BUILT.search(shown):
        return None
    is_test = has_a_tests_name(file) or (_TEST_FOLDER.search(shown) and not _DATA.search(shown))
    has_inline_tests = language == "Rust" and re.search(
        rb"#\[(?:cfg\(|\w+::)?test\b", read_start(file, _MAX_READ)
    )
    return language if is_test or has_inline_tests else None


def _is_built(shown: str) -> bool:
    # In `test/build/a.test.js` and `src/build/a.test.js`, build is what is tested.
    before = _TEST_FOLDER.split(shown)[0].partition("src/")[0]
    is_output = re.search(r"(?:^|/)(?:build|out)(?:/|$)", before) and shown.endswith("js")
    return bool(is_output or _BUILT.search(shown))

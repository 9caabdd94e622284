"""The API reference is what scripts/api_reference.py makes of the source."""

import importlib
import runpy
import textwrap
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent.parent / "scripts"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(SCRIPTS)  # Python does the same when it runs a script.
    SCRIPT = runpy.run_path(str(SCRIPTS / "api_reference.py"))
SAMPLE = {
    "one/__init__.py": '''
        """The first package."""
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from .inner import Call, Options, Outcome, find, play, record
        else:
            __getattr__ = lazily()
        __all__ = ["Call", "Options", "Outcome", "find", "play", "record"]
        ''',
    "one/inner/__init__.py": "from .calls import Call, Options, Outcome, find, play, record",
    "one/inner/names.py": """
        import os
        Name = str | os.PathLike[str]
        Tree: TypeAlias = "int | list[Tree]"
        class Base(Generic[T]):
            #: Inherited.
            take: int = 0
            def overridden(self) -> None:
                "The old text."
        """,
    "one/inner/calls.py": """
        import datetime as dt
        from . import names
        from .names import Base as Parent

        #: How a call ended.
        Outcome = Literal["done", "cut"] | None

        @dataclass(frozen=True)
        class Call(Parent[RequestT], Generic[RequestT, OutcomeT]):
            "One call."
            events: "tuple[bytes, ...]" = field(repr=False)
            #: When it began,
            #: in UTC.
            at: dt.datetime | None = field(default=None)
            _hidden: int = 0
            @property
            def outcome(self) -> "Outcome":
                "Its end."
            @outcome.setter
            def outcome(self, value): ...
            async def overridden(self, tree: names.Tree, /, limit: int = _LIMIT) -> None:
                "The new text."

        class Options(TypedDict, total=False):
            #: Hosts that stay live.
            passthrough: list[str]

        class _PlayOptions(Options, total=False):
            pace: float

        def record(name: names.Name, *, note: str = "", **options: Unpack[Options]) -> Call: ...
        def play(*more: str, **options: "Unpack[_PlayOptions]") -> None: ...

        @overload
        def find(key: int) -> int: ...
        @overload
        def find(key: str) -> str: ...
        def find(key):
            "Look it up."
        """,
    "two/__init__.py": 'from fieldtape.one import Call\n__all__ = ["Call"]',
    "three/__init__.py": '__all__ = ["absent"]',
}
ENTRIES = {
    "a generic dataclass with a private base": """
        ### `one.Call`

        ```python
        @dataclass(frozen=True)
        class Call(Generic[RequestT, OutcomeT])
        ```

        One call.

        - `take: int = 0`\\
          Inherited.
        - `events: tuple[bytes, ...]`
        - `at: datetime.datetime | None = None`\\
          When it began,
          in UTC.
        - `outcome: Outcome`\\
          Its end.

        #### `one.Call.overridden`

        ```python
        async def overridden(tree: int | list[Tree], /, limit: int = ...) -> None
        ```

        The new text.
        """,
    "an alias": """
        A type alias of `Literal["done", "cut"] | None`.

        How a call ended.
        """,
    "public options": """
        def record(name: str | os.PathLike[str], *, note: str = "", **options: Unpack[Options]) -> Call
        ```

        `**options` are the keys of [`one.Options`](#oneoptions).
        """,
    "private options": """
        `**options` are:

        - `passthrough: list[str]`\\
          Hosts that stay live.
        - `pace: float`
        """,
    "overloads": """
        ```python
        def find(key: int) -> int
        def find(key: str) -> str
        ```

        Look it up.
        """,
    "a name in two packages": """
        ### `two.Call`

        The same as [`one.Call`](#onecall).
        """,
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    for name, text in SAMPLE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text))
    return root


def test_the_committed_page_is_current():
    committed = SCRIPT["PAGE"].read_text(encoding="utf-8")
    assert committed == SCRIPT["build"](), "The page is out of date. Run: python scripts/api_reference.py"


@pytest.mark.parametrize("name", SCRIPT["PACKAGES"])
def test_every_export_has_an_entry_with_the_docstring_that_python_sees(name):
    page = SCRIPT["build"]()
    package = importlib.import_module(name)
    for export in package.__all__:
        assert f"### `{name.removeprefix('fieldtape.')}.{export}`" in page
        value = getattr(package, export)
        is_defined_here = getattr(value, "__module__", "").startswith("fieldtape.")
        if is_defined_here and getattr(value, "__qualname__", None) == export:
            assert value.__doc__.strip().splitlines()[0] in page


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_a_definition_is_shown_as_a_user_sees_it(sample, entry):
    assert textwrap.dedent(entry) in SCRIPT["build"](sample, ["fieldtape.one", "fieldtape.two"])


def test_an_export_that_leads_nowhere_is_an_error(sample):
    with pytest.raises(LookupError, match=r"fieldtape\.three exports absent"):
        SCRIPT["build"](sample, ["fieldtape.three"])

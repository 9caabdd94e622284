"""The pytest plugin. Every pytest run loads this file, so it imports and patches nothing until it is used."""

import os
import re
import tempfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ...cassettes._base.runtime import draw_watch, pytest_session, this_run
from .once import plugin_once
from .reporting.late_calls import LateCalls

if TYPE_CHECKING:
    from ...capture.public_tape import Tape
    from .runner import Runner

_MODES = ("replay", "missing", "changed", "new", "stale", "record", "verify")
_SERVES_BLOCKS = pytest.StashKey[bool]()
_MISSES = pytest.StashKey[list[tuple[str, str]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the options, and note which temporary folders are there before any conftest.py can make one."""
    with suppress(OSError):
        pytest_session.older_temporary = set(os.listdir(tempfile.gettempdir()))
    group = parser.getgroup("fieldtape")
    group.addoption(
        "--fieldtape",
        choices=_MODES,
        default="replay",
        help="replay (the default): never go live. missing: record tests that have no cassette. "
        "changed: also record again those that miss. new: go live only for calls that miss, and add them. "
        "stale: record tests with no cassette or a stale one. record: all selected tests. "
        "verify: go live, compare by shape, and write nothing.",
    )
    group.addoption(
        "--fieldtape-all",
        action="store_true",
        help="Give every test its own tape, marked or not. A test that makes no call has no cassette.",
    )
    group.addoption(
        "--fieldtape-take",
        type=int,
        metavar="N",
        help="Run only this take of tests with takes, counted from 0.",
    )
    group.addoption(
        "--fieldtape-report",
        metavar="FILE",
        help="Write the cassettes used, their ages and the rates as JSON.",
    )
    group.addoption(
        "--fieldtape-vcr", action="store_true", help="Serve tests that were written for vcrpy or its plugins."
    )
    group.addoption(
        "--fieldtape-doubles",
        action="store_true",
        help="Observe the typed doubles that answer, and report those that a cassette contradicts.",
    )
    group.addoption(
        "--fieldtape-prune",
        action="store_true",
        help="After a full, green run, delete the cassettes that no test uses.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser) -> None:
    """Serve a conftest's blocks. Serve a vcrpy suite, if the flag or the setting asks for that."""
    if os.environ.get(pytest_session.TRIAL_VARIABLE):
        from .trial import offline

        offline.begin(early_config)
    _serve_blocks(early_config, early_config.known_args_namespace.fieldtape)
    uses_tapes = early_config.known_args_namespace.fieldtape != "replay" or _has_cassettes(
        early_config.rootpath
    )
    if uses_tapes and draw_watch.begin(keeper=early_config):  # Before the project's modules make their ids.
        early_config.add_cleanup(this_run.stop)
    if early_config.known_args_namespace.fieldtape_vcr or _is_set("vcr", early_config.rootpath):
        from .vcr import serve

        serve(early_config, parser)
    if early_config.known_args_namespace.fieldtape_doubles:
        _observe_doubles(early_config)


def _observe_doubles(config: pytest.Config) -> None:
    from .doubles import Doubles

    plugin_once(config, Doubles, config)


def _serve_blocks(config: pytest.Config, mode: str) -> None:
    """Make each `replay.use` block follow this run's mode. The first block loads what that needs."""

    def block_tape(*arguments: Any) -> object:
        __tracebackhide__ = True
        from .blocks import Blocks

        return plugin_once(config, Blocks, config, mode).tape(*arguments)

    if not config.stash.get(_SERVES_BLOCKS, False):
        config.stash[_SERVES_BLOCKS] = True
        pytest_session.block_tapes.append(block_tape)
        config.add_cleanup(lambda: pytest_session.block_tapes.remove(block_tape))


def _has_cassettes(start: Path) -> bool:
    folders = (start, *start.parents)
    return any(os.path.isdir(each / "tests/cassettes") for each in folders) or _mentions(
        rb"(?m)^ *dir *=", start
    )


def _mentions(pattern: bytes, start: Path) -> bool:
    # Search the text first, since loading the settings costs imports that most runs never need.
    names = ("fieldtape.toml", "pyproject.toml")
    files = (folder / name for folder in (start, *start.parents) for name in names)
    file = next(filter(os.path.isfile, files), None)
    return bool(file and re.search(pattern, file.read_bytes().replace(b"\0", b"")))


def _is_set(setting: str, start: Path) -> bool:
    if not _mentions(rb"(?im)\b%s[^\w\n]*=" % setting.replace("_", "[-_]").encode(), start):
        return False
    from ...cassettes.errors import FieldtapeError
    from ...cassettes.settings import load_settings

    try:
        return getattr(load_settings(start=start), setting)
    except FieldtapeError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_configure(config: pytest.Config) -> None:
    """Register the marker, and say where `tmp_path` lies, for any tape that a test opens."""
    config.addinivalue_line(
        "markers",
        "fieldtape(*names, passthrough, ignore, allow_hosts, repeat, unused, takes, at_least, faults, "
        "watch, live, ...): replay the named cassettes, or the test's own",
    )

    if _is_set("all_tests", config.rootpath):
        config.option.fieldtape_all = True

    def base_temp() -> str:
        factory: Any = getattr(config, "_tmp_path_factory", None)
        return str(factory.getbasetemp()) if factory else ""

    from .start_state import StartWatcher

    config.pluginmanager.register(StartWatcher())
    _serve_blocks(config, str(config.getoption("fieldtape")))
    if config.getoption("fieldtape_doubles"):  # A conftest.py may have loaded this plugin.
        _observe_doubles(config)
    pytest_session.base_temps.append(base_temp)
    config.add_cleanup(lambda: pytest_session.base_temps.remove(base_temp))
    config.pluginmanager.register(LateCalls(config))
    if hasattr(config, "workerinput"):  # Under xdist, the controller reports and prunes.
        return
    if report := config.getoption("fieldtape_report"):
        from .reporting.json_report import Reporter

        config.pluginmanager.register(Reporter(Path(report).absolute()))
    if config.getoption("fieldtape_prune"):
        from .reporting.prune import Pruner

        plugin_once(config, Pruner, config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    """Load the rest of the plugin if any test uses it. This sees the tests before `-k` drops some."""
    collected = list(items)
    yield
    option = config.option
    is_for_all = option.fieldtape_all or option.fieldtape_prune or option.fieldtape == "changed"
    if is_for_all or any(_uses_a_tape(item) for item in collected):
        _runner(config).plan(collected)


@pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
def pytest_terminal_summary_of_misses(terminalreporter: Any) -> Generator[None]:
    """Shorten the misses that repeat another, before pytest prints the failures."""
    failed = (report for key in ("failed", "error") for report in terminalreporter.stats.get(key, ()))
    if any(hasattr(report, "fieldtape_missed") for report in failed):
        from .reporting.summary import group_misses

        terminalreporter.config.stash[_MISSES] = group_misses(terminalreporter)
    return (yield)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """List what was recorded, and the stale, unused and pending cassettes."""
    # Notices travel on test reports, which is how they also get here from xdist workers.
    notices = [
        notice
        for reports in terminalreporter.stats.values()
        for report in reports
        for notice in getattr(report, "fieldtape", ())
    ]
    notices += terminalreporter.config.stash.get(_MISSES, ())
    for name in ("fieldtape-pruner", "fieldtape-outbox"):
        notices += getattr(terminalreporter.config.pluginmanager.get_plugin(name), "notices", ())
    if (mode := terminalreporter.config.option.fieldtape) != "replay" and not _has_taped(terminalreporter):
        how = "No test made a call."
        if not terminalreporter.config.option.fieldtape_all:
            how = "Add --fieldtape-all to give every test a tape, or mark some with pytest.mark.fieldtape."
        notices.append(("nothing", f"was taped by --fieldtape={mode}. {how}"))
    if notices:
        from .reporting.summary import write

        write(terminalreporter, notices)


def _has_taped(terminal: Any) -> bool:
    """Whether any test made a call on a tape, or none has run."""
    reports = [report for reports in terminal.stats.values() for report in reports]
    teardowns = [report for report in reports if getattr(report, "when", None) == "teardown"]
    signs = ("fieldtape_taped", "fieldtape", "fieldtape_cassettes")
    return not teardowns or any(hasattr(report, sign) for report in teardowns for sign in signs)


@pytest.fixture
def tape(request: pytest.FixtureRequest) -> "Iterator[Tape]":
    """The test's active tape. Asking for it implies the `fieldtape` marker."""
    __tracebackhide__ = True
    yield from _runner(request.config).tape(request.node)  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]


def _uses_a_tape(item: pytest.Item) -> bool:
    return "tape" in getattr(item, "fixturenames", ()) or item.get_closest_marker("fieldtape") is not None


def _runner(config: pytest.Config) -> "Runner":
    from .runner import Runner

    return plugin_once(config, Runner, config)

"""Complete values in the shell. Every command loads this module, so it imports the rest only on use."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..cassettes.settings import Settings

_Finder = Callable[["Settings"], Iterable[str]]


def files(_context: click.Context, _parameter: click.Parameter, prefix: str) -> list[Any]:
    """Let the shell complete a path."""
    from click.shell_completion import CompletionItem

    return [CompletionItem(prefix, type="file")]


def cassettes(context: click.Context, parameter: click.Parameter, prefix: str) -> list[Any]:
    """Complete a cassette's name, or else a path."""
    return _complete(context, parameter, prefix, _names) or files(context, parameter, prefix)


def without_pending(context: click.Context, parameter: click.Parameter, prefix: str) -> list[str]:
    """Complete a cassette's name, leaving out pending captures."""
    return [name for name in _complete(context, parameter, prefix, _names) if not name.endswith(".pending")]


def pending(context: click.Context, parameter: click.Parameter, prefix: str) -> list[str]:
    """Complete the name of a cassette that has a pending capture."""

    def pending_names(settings: "Settings") -> Iterable[str]:
        return (name.removesuffix(".pending") for name in _names(settings) if name.endswith(".pending"))

    return _complete(context, parameter, prefix, pending_names)


def targets(context: click.Context, parameter: click.Parameter, prefix: str) -> list[str]:
    """Complete a name from the `targets` setting."""
    return _complete(context, parameter, prefix, lambda settings: settings.targets)


def _names(settings: "Settings") -> Iterable[str]:
    from ..cassettes.store import names

    return (names.name_of(path, settings) for path in names.cassette_files(settings.dir))


def _complete(context: click.Context, parameter: click.Parameter, prefix: str, find: _Finder) -> list[str]:
    from ..cassettes.errors import FieldtapeError
    from ..cassettes.settings import load_settings

    folder = context.params.get("folder")
    try:
        found = find(load_settings(os.path.expanduser(folder) if isinstance(folder, str) else None))
    except FieldtapeError:  # The command reports it when it runs.
        return []
    earlier = context.params.get(parameter.name or "")
    given: Any = earlier if parameter.nargs < 0 and earlier else ()
    return [word for word in found if word.startswith(prefix) and word.isprintable() and word not in given]

"""What the shell offers for a value. Every command loads this file, so its imports wait for the Tab key."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..cassettes.settings import Settings


def files(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[Any]:
    """Leave it to the shell's own completion of paths."""
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="file")]


def cassettes(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """A cassette to read: a name, or else a path."""
    return _offer(context, parameter, typed, _names) or files(context, parameter, typed)


def without_pending(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """A cassette to write or to run again, which a pending capture cannot be."""
    return [name for name in _offer(context, parameter, typed, _names) if not name.endswith(".pending")]


def pending(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """A cassette that has a pending capture."""

    def waiting(settings: "Settings") -> Iterable[str]:
        return (name.removesuffix(".pending") for name in _names(settings) if name.endswith(".pending"))

    return _offer(context, parameter, typed, waiting)


def targets(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """A name from the `targets` setting."""
    return _offer(context, parameter, typed, lambda settings: settings.targets)


def _names(settings: "Settings") -> Iterable[str]:
    from ..cassettes.store import names

    return (names.name_of(path, settings) for path in names.cassette_files(settings.dir))


def _offer(
    context: click.Context,
    parameter: click.Parameter,
    typed: str,
    find: Callable[["Settings"], Iterable[str]],
) -> list[str]:
    from ..cassettes.errors import FieldtapeError
    from ..cassettes.settings import load_settings

    folder, earlier = context.params.get("folder"), context.params.get(parameter.name or "")
    try:
        found = find(load_settings(os.path.expanduser(folder) if isinstance(folder, str) else None))
    except FieldtapeError:  # the command will say what is wrong, and a half-typed line is no place for that
        return []
    given: Any = earlier if parameter.nargs < 0 and earlier else ()
    return [word for word in found if word.startswith(typed) and word.isprintable() and word not in given]

"""Choose the cassettes to verify or refresh, and check that their secrets allow it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....cassettes.errors import FieldtapeError, Missing, Unreadable
from ....cassettes.settings import Settings
from ....cassettes.store import names, reading
from . import plan


def select_plans(
    named: Sequence[str], settings: Settings, among: Sequence[Path] | None
) -> Iterator[plan.Plan]:
    """Yield a plan for each named cassette, or for all if none is named. `among` limits the choice."""
    if named:
        paths = [names.without_pending(names.locate_existing(name, settings)) for name in named]
    else:
        paths = [path for path in names.cassette_files(settings.dir) if not names.is_pending(path)]
    if among is not None:
        paths = [path for path in among if not named or path in paths]
    for path in dict.fromkeys(paths):
        try:
            yield plan.of(reading.read(path, settings), settings, is_named=bool(named))
        except Unreadable as error:
            if named or isinstance(error, Missing):
                raise
            if not error.is_no_cassette:
                reason = f"it cannot be read: {error.cause}"
                yield plan.Plan(names.name_of(path, settings), path, verdict="failed", reason=reason)


def check_secrets(plans: Sequence[plan.Plan]) -> None:
    """Raise if a secret is not set, or if one server's secret would be sent to another."""
    for variable in dict.fromkeys(name for run in plans for name in run.unnamed):
        servers = {server for run in plans for server in run.secrets.get(variable, ())}
        if len(servers) > 1:
            raise FieldtapeError(
                f"Nothing was run: {variable} would go to {' and '.join(sorted(servers))}, "
                "which had secrets of their own.\n"
                "Name one server's cassettes at a time, or capture them with each secret in a variable."
            )
    if unset := [f"{name} (for {run.name})" for run in plans for name in run.needed if not os.getenv(name)]:
        raise FieldtapeError(
            f"Nothing was run, because these secrets are not set: {', '.join(unset)}.\n"
            "Export each as what its <secret:...> stands for, or name other cassettes."
        )

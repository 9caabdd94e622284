"""Command groups. A command is imported only when it runs, which keeps `--help` and completion quick."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Group(click.Group):
    """A lazy group. Each name in `summaries` is a module of `package` that defines `command`."""

    def __init__(
        self, *, package: str, summaries: Mapping[str, str], unlisted: tuple[str, ...] = (), **settings: Any
    ) -> None:
        super().__init__(**settings)
        self._package = package
        self._summaries = summaries
        self._unlisted = unlisted

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the commands' names, in the order that they are usually used."""
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import one command."""
        if cmd_name in self._summaries or cmd_name in self._unlisted:
            return import_module(f".{cmd_name}", self._package).command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from ..cassettes._base.text import suggestion

        hint = suggestion(cmd_name, self._summaries) or f" The commands are {', '.join(self._summaries)}."
        raise click.UsageError(f"No such command {cmd_name!r}.{hint}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in `--help`."""
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """Complete a command's name, or one of the group's own flags."""
        from click.shell_completion import CompletionItem

        names = [name for name in self._summaries if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=self._summaries[name]) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)

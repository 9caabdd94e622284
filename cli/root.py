"""The command group. Commands are imported only when they run, which keeps `--help` quick."""

import os
import sys
from importlib import import_module
from typing import Any

import click

_COMMANDS = {
    "capture": "Call the real thing once, and store what it did.",
    "replay": "Serve a cassette to a program in any language.",
    "list": "List the cassettes: what each replaces, its date and status.",
    "show": "Show a cassette, or write its exact bytes.",
    "audit": "Name every double in the project, and flag the stale and the typed.",
    "diff": "Compare two cassettes, or a typed fixture with one, by shape.",
    "verify": "Call the real thing again, and compare by shape.",
    "refresh": "The same, and store the result if its shape has held.",
    "accept": "Let a pending capture replace its cassette.",
    "reject": "Drop a pending capture.",
    "import": "Convert other tools' cassettes.",
    "export": "Write a cassette in another tool's format.",
    "redact": "Remove a secret that was found later.",
    "amend": "Drop an interaction, or change a cassette's note or marks.",
    "sign": "Vouch for cassettes with an SSH key.",
}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __package__).command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from ..cassettes.errors import FieldtapeError
        from .terminal import say

        try:
            return super().invoke(ctx)
        except FieldtapeError as error:
            say(str(error), label="error")
            ctx.exit(2)
        except KeyboardInterrupt:
            say("Interrupted. No cassette was changed.", label="error")
            ctx.exit(130)
        except BrokenPipeError:  # as in `fieldtape show NAME | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fieldtape", prog_name="fieldtape")
def main() -> None:
    """Test fixtures captured from the real thing: dated, sourced and sealed.

    \b
    Example:
      fieldtape capture run status -- git status --short
      fieldtape audit

    Exit 0: nothing to report. Exit 1: findings, or a capture left pending. Exit 2: could not do it.
    """

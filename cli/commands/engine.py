"""`fieldtape engine`, which is not listed: only the npm package runs it."""

import socket
import stat
from os import fstat

import click


@click.command("engine")
def command() -> None:
    """Serve the tapes of a Node process. The npm package starts this by itself."""
    if not stat.S_ISSOCK(fstat(0).st_mode):
        raise click.UsageError("The npm package starts the engine by itself. Just run your tests.")
    from ...replay.engine import server

    server.run(socket.socket(fileno=0))

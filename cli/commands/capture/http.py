"""`fieldtape capture http`."""

import re
from functools import partial

import click

from ....capture.commands.common import CaptureSession
from ....capture.commands.http import add_implied_headers, capture_request
from ....capture.kinds.http.sending import Request
from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.store.writing import Saved
from ... import completion
from .output import Echo
from .shared import capture_options, destination

_TOKEN = r"[\w!#$%&'*+.^`|~-]+"


@click.command("http")
@destination
@click.argument("url")
@click.option(
    "-X", "--request", "method", metavar="METHOD", help="The method.  [default: GET, or POST with a body]"
)
@click.option("-H", "--header", "lines", multiple=True, metavar="'NAME: VALUE'", help="A header. Repeatable.")
@click.option(
    "-d",
    "--data",
    "--data-binary",
    multiple=True,
    metavar="DATA|@FILE",
    help="The body. Several are joined with &.",
)
@click.option("--data-raw", multiple=True, metavar="DATA", help="The body, with no special meaning for @.")
@click.option("--json", metavar="DATA|@FILE", help="The body, with the headers that say it is JSON.")
@click.option("-u", "--user", metavar="USER:PASSWORD", help="Basic authentication.")
@click.option("-L", "--location", is_flag=True, help="Follow redirects, and store each hop.")
@click.option("-k", "--insecure", is_flag=True, help="Do not check the server's certificate.")
@click.option(
    "--cacert",
    metavar="FILE",
    shell_complete=completion.files,
    help="Trust the certificate authority in this file.",
)
@capture_options()
def command(
    capture: CaptureSession,
    url: str,
    method: str | None,
    lines: tuple[str, ...],
    data: tuple[str, ...],
    data_raw: tuple[str, ...],
    json: str | None,
    user: str | None,
    location: bool,
    insecure: bool,
    cacert: str | None,
) -> Saved:
    """Make one request to URL, show the response's body, and store it as the cassette NAME.

    \b
    Example:
      fieldtape capture http order https://shop.example/orders/7 -H "X-Api-Key: $SHOP_TOKEN"

    The flags are curl's. Exits 0 once saved, whatever the status, 1 if the capture is left pending, and 2
    if there was no response.
    """
    for line in lines:
        if not re.fullmatch(_TOKEN + r":[^\r\n\0]*", line, re.ASCII):
            raise click.BadParameter("write a header on one line, as 'Name: value'.", param_hint="-H")
    if method is not None and not re.fullmatch(_TOKEN, method, re.ASCII):
        raise click.BadParameter("write a method such as PUT.", param_hint="-X")
    headers = add_implied_headers(Headers.parse("\n".join(lines)), user, is_json=bool(json))
    values = (*data, json) if json else data
    parts = [_read_data(value, capture.settings.max_stream) for value in values]
    parts += map(to_bytes, data_raw)
    method = method or ("POST" if parts else "GET")
    request = Request(method.upper(), url, headers, b"&".join(parts) if parts else None, insecure, cacert)
    with Echo() as echo:
        return capture_request(capture, request, follow=location, show=partial(echo.show, "stdout"))


def _read_data(value: str, limit: int) -> bytes:
    if not value.startswith("@"):
        return to_bytes(value)
    try:
        with click.open_file(value[1:], "rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FieldtapeError(
            f"Cannot read {value[1:]}: {error.strerror}. Check the path, or send the text with --data-raw."
        ) from None

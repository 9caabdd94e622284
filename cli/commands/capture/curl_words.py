"""Read the options for a request's headers and body as curl does."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote_plus

import click

from ....cassettes._base.quantities import size
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers

TOKEN = r"[\w!#$%&'*+.^`|~-]+"
_HEADER = re.compile(rf"({TOKEN})(?::([^\r\n\0]*)|;)", re.ASCII)
_DATA_OPTIONS = ("data", "data_binary", "data_raw", "data_urlencode", "json")


class CurlCommand(click.Command):
    """Gives the options for a body as one parameter, `data`: each name and value, in the typed order."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse as usual, and once more for the order, which click keeps only within one option."""
        order = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        rest = super().parse_args(ctx, args)
        values = {name: iter(ctx.params.pop(name, None) or ()) for name in _DATA_OPTIONS}
        ctx.params["data"] = [(name, next(values[name], "")) for name in order if name in values]
        return rest


def read_headers(given: Iterable[str], limit: int) -> tuple[Headers, tuple[str, ...]]:
    """Return the headers that `-H` sends, and the lower-case names of the defaults that it takes away."""
    headers, omitted = Headers(), list[str]()
    for line in _header_lines(given, limit):
        if not (match := _HEADER.fullmatch(line)):
            raise click.BadParameter("write a header on one line, as 'Name: value'.", param_hint="-H")
        name, value = match[1], (match[2] or "").strip(" \t")
        if value or match[2] is None:
            headers.append((name, value))
        else:
            omitted.append(name.lower())
    return headers, tuple(name for name in omitted if name not in headers)


def _header_lines(given: Iterable[str], limit: int) -> Iterator[str]:
    for word in given:
        if word.startswith("@"):
            yield from filter(None, re.split(r"[\r\n]", to_text(_read(word[1:], limit))))
        else:
            yield word


def read_body(data: list[tuple[str, str]], limit: int) -> bytes | None:
    """Join the body from each option's name and value. Without any, there is none."""
    body = bytearray()
    for option, value in data:
        if body and option != "json":
            body += b"&"
        body += _piece(option, value, limit)
    return bytes(body) if data else None


def _piece(option: str, value: str, limit: int) -> bytes:
    if option == "data_urlencode":
        name, separator, rest = value.partition("=" if "=" in value else "@")
        if not separator:
            name, rest = "", value
        encoded = quote_plus(_read(rest, limit) if separator == "@" else to_bytes(rest))
        return to_bytes(f"{name}={encoded}" if name else encoded)
    if option == "data_raw" or not value.startswith("@"):
        return to_bytes(value)
    content = _read(value[1:], limit)
    return content.translate(None, b"\r\n\0") if option == "data" else content


def _read(path: str, limit: int) -> bytes:
    try:
        with click.open_file(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise FieldtapeError(
            f"Cannot read {path}: {error.strerror}. Check the path, or send the text with --data-raw."
        ) from None
    if len(content) > limit:
        raise FieldtapeError(f"{path} holds more than {size(limit)}. Raise max_stream in the settings.")
    return content

"""Read the options for a request's headers and body as curl does."""

import os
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
#: What to do without the other flags that are often copied with a curl command.
_INSTEAD = {
    "-o --output -O --remote-name": "The body goes to stdout: add > FILE.",
    "-i --include --show-headers -D --dump-header -v --verbose": "`fieldtape show NAME` has the headers.",
    "-s --silent -S --show-error -f --fail -N --no-buffer -g --globoff --compressed": "Leave it out.",
    "-I --head": "Use -X HEAD.",
    "-G --get --url-query": "Put the query into the URL.",
    "-A --user-agent -b --cookie -e --referer": "Give it as a header, with -H.",
    "-T --upload-file": "Use -X PUT --data-binary @FILE.",
}
_PART = re.compile(r"([^=]*)=([@<]?)([^;]*)((?:; *(?:type|filename)=[^;]*)*)", re.S)
#: All the extensions that curl knows.
_FILE_TYPES = {
    ".gif": "image/gif",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".htm": "text/html",
    ".html": "text/html",
    ".pdf": "application/pdf",
    ".xml": "application/xml",
}


class CurlCommand(click.Command):
    """Gives the options for a body as one parameter, `data`: each name and value, in the typed order."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse as usual, and once more for the order, which click keeps only within one option."""
        try:
            order = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        except click.NoSuchOption as error:
            for flags, advice in _INSTEAD.items():
                if error.option_name in flags.split():
                    raise click.UsageError(
                        f"curl's {error.option_name} is not an option here. {advice}", ctx
                    ) from None
            raise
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


def read_form(parts: Iterable[str], limit: int) -> tuple[bytes, str]:
    """Return the multipart body of `-F`, and its Content-Type."""
    boundary = "-" * 24 + os.urandom(11).hex()
    body = b"".join(b"--%s\r\n%s\r\n" % (boundary.encode(), _part(each, limit)) for each in parts)
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


def _part(word: str, limit: int) -> bytes:
    match = _PART.fullmatch(word)
    if not match or match[3].startswith(('"', "(")) or re.search(r'["\r\n]', match[4]):
        advice = "write NAME=TEXT, NAME=@FILE or NAME=<FILE, and then perhaps ;type=TYPE or ;filename=NAME."
        raise click.BadParameter(f"{advice} Put a text with ; or quotes into a file.", param_hint="-F")
    name, sign, value, _ = match.groups()
    given: dict[str, str] = dict(re.findall(r"(type|filename)=([^;]*)", match[4]))
    file_name = given.get("filename", os.path.basename(value) if sign == "@" else None)
    head = f'Content-Disposition: form-data; name="{_escaped(name)}"'
    if file_name is not None:
        head += f'; filename="{_escaped(file_name)}"'
        extensions = (os.path.splitext(each)[1].lower() for each in (file_name, value if sign else ""))
        known = next(filter(None, map(_FILE_TYPES.get, extensions)), None)
        given.setdefault("type", known or ("application/octet-stream" if sign else ""))
    if given.get("type"):
        head += f"\r\nContent-Type: {given['type']}"
    return to_bytes(f"{head}\r\n\r\n") + (_read(value, limit) if sign else to_bytes(value.strip()))


def _escaped(name: str) -> str:
    return re.sub(r'["\r\n]', lambda found: quote_plus(found[0]), name)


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

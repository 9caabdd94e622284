"""Find credentials in XML, HTML, connection strings and the lists of settings that servers print."""

import re
from collections.abc import Iterator

from ..heuristics import is_no_value, is_plain, looks_random, names_credential, names_password
from ..span import SecretSpan, compiled

# These run on lower-cased text. Markup inside a JSON string has `\"` and may have `<\/`.
_ENDINGS = b"key token secret password passwd pwd pass phrase passcode sessionid".split()
_NAME = rb"(?P<name>[\w.:-]{1,80}+)(?:%s)" % b"|".join(b"(?<=%s)" % ending for ending in _ENDINGS)
_SPACE = rb"(?:\s|\\[nrt]){0,200}+"
_CDATA = rb"<!\[cdata\[(?P<cdata>(?:[^\]<]|\](?!\]>)|<(?!!\[)){1,20000}+)\]\]>"
_TEXT = rb"%s(?:%s%s|(?P<text>[^<]{1,20000}+))<\\?/" % (_SPACE, _CDATA, _SPACE)
_QUOTED = rb"""(?:\\?"(?P<double>(?:[^"<\\]|\\(?!")){1,4096}+)\\?"|'(?P<single>[^'<]{1,4096}+)')"""
_PLACES = (
    # <wsse:Password Type="...">value</
    rb"<%s(?:\s[^<>]{0,1000}+(?<!/))?>%s(?=(?P=name)\s*>)" % (_NAME, _TEXT),
    # <add key="Password" value="value"/> and <entry key="password">value</
    rb"""=(?:(?<=name=)|(?<=key=))\\?["']%s\\?["'](?:[^<>]{0,200}?\s(?:value|content)=%s"""
    rb"""|[^<>]{0,200}+(?<!/)>%s(?=entry|prop|param|setting))""" % (_NAME, _QUOTED, _TEXT),
    # <key>Password</key><string>value</ and <name>password</name><value>value</
    rb"<(?:key|name)>%s</\w+>%s<(?:string|value)>%s" % (_NAME, _SPACE, _TEXT),
    # {"name": "DB_PASSWORD", "value": "value"}, and the same in YAML
    rb"""name\\?"?: ?\\?"?%s\\?"?,?%s\\?"?value\\?"?: ?(?:%s|(?P<bare>[^\s"'{\[|>][^\s]*+))"""
    % (_NAME, _SPACE, _QUOTED),
)
_ATTRIBUTE = rb"""=(?:(?<=password=)|(?<=passwd=)|(?<=pwd=)|(?<=pass=)|(?<=passphrase=))%s""" % _QUOTED
_TAG_BEFORE = rb"""<[a-z][\w:.-]*+\s++(?:[\w:.-]++=\\?(?:"[^"<]*+"|'[^'<]*+')\s++)*+(?P<name>[\w:.-]++)\Z"""
# ADO.NET, ODBC and JDBC put `;` between the parts, libpq a space, and git's credential helpers a line break.
_CONNECTION = (
    rb"=(?:(?<=password=)|(?<=pwd=)|(?<=key=)|(?<=secret=)|(?<=token=))"
    rb"""(?:\{(?P<braced>[^}\n]{1,500}+)\}(?=;)|(?P<part>[^;\s"'\\&(][^;\r\n"'\\=]{0,200}+={0,2})(?=;)"""
    rb"""|(?P<last>[^;\s"'\\&(][^;\s"'\\]{0,500}+))"""
)
_PART_BEFORE = rb"""(?:(?<![^;\s"'])|(?<=\\n))(?P<name>\w++)\Z"""
_OTHER_PART = (
    rb"""(?:(?<![^;\s"':=&>])|(?<=\\n))(?:server|host|hostname|data source|user id|uid|database"""
    rb"""|dbname|driver|dsn|endpoint|accountname|protocol)="""
    rb"""(?:[^\s;,()]{0,200}+(?:,\d+)?;|[^\s;,()]{1,200}+(?:[ \n]\w+=|\\n))|jdbc:\w+:"""
)
_KUBERNETES_SECRET = rb'kind"?: ?"?secret(?:list)?\b'
_KUBERNETES_DATA = rb'(?<![a-z])data\\?"?:(?: ?\{[^{}]*+|(?:\n++ ++[\w.-]++: [a-z\d+/]++=*+(?=\n|\Z))++)'


def in_data(data: bytes, lowered: bytes) -> Iterator[SecretSpan]:
    """Find the credentials in some data. `lowered` is the same in lower case."""
    for pattern in _PLACES:
        for match in compiled(pattern).finditer(lowered):
            yield from _judged(match["name"], match, data)
    for match in compiled(_ATTRIBUTE).finditer(lowered):
        tag_start = lowered.rfind(b"<", max(0, match.start() - 1000), match.start())
        if tag_start >= 0 and (tag := compiled(_TAG_BEFORE).match(lowered, tag_start, match.start())):
            yield from _judged(tag["name"], match, data)
    for match in compiled(_CONNECTION).finditer(lowered):
        part = compiled(_PART_BEFORE).search(lowered, max(0, match.start() - 40), match.start())
        if part and compiled(_OTHER_PART).search(lowered, max(0, match.start() - 200), match.end() + 200):
            yield from _judged(part["name"], match, data)
    if compiled(_KUBERNETES_SECRET).search(lowered):
        for block in compiled(_KUBERNETES_DATA).finditer(lowered):
            entries = compiled(rb'(?<![\w.-])([\w.-]++)\\?"?: ?\\?"?([a-z\d+/]{4,}+=*)')
            for entry in entries.finditer(lowered, *block.span()):
                yield SecretSpan(*entry.span(2), entry[1].decode(), only_here=len(entry[2]) < 12)


def _judged(qualified_name: bytes, match: re.Match[bytes], data: bytes) -> Iterator[SecretSpan]:
    """Yield the value that a match ends with, without the space around it, if it is a credential."""
    name = re.split(r"[:.]", qualified_name.decode())[-1]
    start, end = match.span(match.lastgroup or 0)
    value = data[start:end].strip()
    start = data.index(value, start)
    if not value or is_no_value(value):
        return
    if names_password(name):
        yield SecretSpan(start, start + len(value), name, only_here=is_plain(value, 6))
    elif (names_credential(name) or name == "sessionid") and looks_random(value.split()[0], 8):
        yield SecretSpan(start, start + len(value), name)

"""A secret in an archive, an event stream or a database is not stored, and the container still opens."""

import base64
import bz2
import gzip
import hashlib
import io
import json
import lzma
import sqlite3
import struct
import subprocess
import tarfile
import urllib.request
import zipfile
import zlib
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
from botocore.eventstream import EventStreamBuffer
from hypothesis import given, settings
from hypothesis import strategies as st

import web
from fieldtape import capture, cassettes, replay
from fieldtape.cassettes import Event
from fieldtape.cassettes.model import Step
from fieldtape.cassettes.protocols.websocket import Message
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import writing

TOKEN = b"ghp" + b"_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY = "k3y0ftheSh0p12345"


class Pipe(io.BytesIO):
    """A zip that is written to this has data descriptors."""

    def seek(self, *_):
        raise OSError


def zipped(data, method=zipfile.ZIP_DEFLATED, file=io.BytesIO, **others):
    with zipfile.ZipFile(packed := file(), "w") as archive:
        for name, content in {"a/é": data, **others}.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def unzipped(data, name="a/é"):
    return zipfile.ZipFile(io.BytesIO(data)).read(name)


def tarred(data, name="a/é"):
    member = tarfile.TarInfo(name)
    member.size = len(data)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def untarred(data):
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        return archive.extractfile("a/é").read()


def frame(payload):
    headers = b"\x0b:event-type\x07\0\x05chunk\x01n\x04\0\0\0\x07"
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    whole = prelude + zlib.crc32(prelude).to_bytes(4) + headers + payload
    return whole + zlib.crc32(whole).to_bytes(4)


def payloads(data):
    (buffer := EventStreamBuffer()).add_data(data)
    return [message.payload for message in buffer]


def database(data, script=""):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript("CREATE TABLE t (a, b); CREATE INDEX i ON t (a)")
        connection.execute("INSERT INTO t VALUES (?, 'next')", [data])
        connection.executescript(script)
        return connection.serialize()


def selected(data, query="SELECT a FROM t WHERE b = 'next'"):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(data)
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return connection.execute(query).fetchone()[0]


FORMATS = {
    "gzip": (lambda data: gzip.compress(data, mtime=0), gzip.decompress),
    "members": (
        lambda data: b"".join(gzip.compress(x, mtime=0) for x in (data[:9], data[9:])),
        gzip.decompress,
    ),
    "zlib": (zlib.compress, zlib.decompress),
    "bzip2": (bz2.compress, bz2.decompress),
    "xz": (lambda data: lzma.compress(data, preset=0), lzma.decompress),
    "zstd": (web.zstd.compress, web.zstd.decompress),
    "tar": (tarred, untarred),
    "zip": (zipped, unzipped),
    "stored zip": (lambda data: zipped(data, zipfile.ZIP_STORED), unzipped),
    "bzip2 zip": (lambda data: zipped(data, zipfile.ZIP_BZIP2), unzipped),
    "lzma zip": (lambda data: zipped(data, zipfile.ZIP_LZMA), unzipped),
    "streamed zip": (lambda data: zipped(data, file=Pipe), unzipped),
    "event stream": (lambda data: frame(b"{}") + frame(data), lambda data: payloads(data)[1]),
    "sqlite": (database, selected),
}
PLACES = {
    "whole": (bytes, bytes),
    "json": (
        lambda data: b'{"file": "%s"}' % base64.b64encode(data),
        lambda data: base64.b64decode(json.loads(data)["file"]),
    ),
    "base64": (base64.encodebytes, base64.decodebytes),
    "multipart": (
        lambda data: b"--cut\r\nContent-Type: a/b\r\n\r\n%s\r\n--cut--\r\n" % data,
        lambda data: data[28:-11],
    ),
    "websocket": (lambda data: Message("binary", data).line, lambda data: Message.of(data[:-1]).data),
}


def cat():
    return subprocess.run(["cat", "data"], capture_output=True).stdout


def replayed(data):
    Path("data").write_bytes(data)
    with capture.record("it"):
        assert cat() == data
    with replay.use("it"):
        return cat()


def is_stand_in(text):
    return text != TOKEN and len(text) == len(TOKEN) and text.startswith(b"ghp_") and text[4:].isalnum()


@pytest.mark.parametrize(
    ("before", "write", "read"),
    [
        (b"Welcome\n", bytes, bytes),
        (b"<a>data:application/gzip;base64,", base64.b64encode, base64.b64decode),
        (
            b"/?state=",
            lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
            lambda text: base64.urlsafe_b64decode(text + b"=="),
        ),
        (b'{"a": "', lambda data: base64.b64encode(data).replace(b"/", b"\\/"), base64.b64decode),
        (
            b"a: !!binary |\n  ",
            lambda data: base64.encodebytes(data).replace(b"\n", b"\n  "),
            base64.b64decode,
        ),
    ],
)
def test_a_container_within_other_text(project, before, write, read):
    noise = bytes(range(255, 100, -1))
    played = replayed(before + write(gzip.compress(noise + b" " + TOKEN, mtime=0)))
    assert is_stand_in(gzip.decompress(read(played.removeprefix(before))).removeprefix(noise + b" "))


def test_any_nesting_and_chunking_opens_on_replay_without_its_secret(project):
    replayed(b"")
    [example], found = cassettes.load("it").interactions, load_settings()

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(
        st.lists(st.sampled_from(list(FORMATS)), min_size=1, max_size=3),
        st.sampled_from(list(PLACES)),
        st.sets(st.integers(1, 300), max_size=4),
        st.sampled_from([TOKEN, b"nothing"]),
    )
    def check(formats, place, cuts, word):
        steps = [*map(FORMATS.get, formats), PLACES[place]]
        data = real = b"it is %s\n<path:home>" % word if word != TOKEN else b"it is %s\n" % word
        for pack, _ in steps:
            data = pack(data)
        chunks = filter(None, (data[start:end] for start, end in pairwise([0, *sorted(cuts), None])))
        call = replace(example, redacted=(), events=tuple(Event(0, "stdout", chunk) for chunk in chunks))
        writing.save(project.cassette("it"), [call], Step(), Redactor(found), found)
        [stored] = cassettes.load("it").interactions
        with replay.use("it"):
            played = cat()
        if word != TOKEN:
            assert played == data
        assert TOKEN not in stored.stdout
        for _, unpack in reversed(steps):
            played = unpack(played)
        if word == TOKEN:
            assert is_stand_in(played[6:-1])
            assert "secret:github-token" in stored.redacted
            assert stored.secrets[0].form == "ghp_<36 letters>"
        else:
            assert played == real

    check()


@pytest.mark.parametrize("wrapped", [False, True], ids=["converse", "invoke"])
def test_a_secret_in_the_deltas_of_an_event_stream(project, server, wrapped):
    def delta(text):
        message = b'{"delta":{"text":"%s"}}' % text
        return frame(b'{"bytes":"%s","p":"abc"}' % base64.b64encode(message) if wrapped else message)

    frames = [delta(text) for text in (b"use " + TOKEN[:36], TOKEN[36:38], TOKEN[38:] + b" now")]
    server.routes["/"] = lambda handler: handler.stream(frames)
    seen = []
    for tape in (capture.record("it"), replay.use("it")):
        with tape, httpx.stream("GET", server.url) as response:
            seen.append(list(response.iter_raw()))
    assert list(map(len, seen[0])) == list(map(len, seen[1]))
    messages = map(json.loads, payloads(b"".join(seen[1])))
    messages = [json.loads(base64.b64decode(each["bytes"])) if wrapped else each for each in messages]
    text = "".join(each["delta"]["text"] for each in messages).encode()
    assert is_stand_in(text[4:-4])
    assert TOKEN[10:30] not in text
    before = project.cassette("it").read_bytes()
    project.fieldtape("redact", "it")
    assert project.cassette("it").read_bytes() == before


def test_a_secret_from_an_archive_must_come_back_as_its_stand_in(project, server):
    server.routes["/"] = lambda handler: handler.reply(zipped(TOKEN))

    def use(token):
        return httpx.post(f"{server.url}/digest", content=b"use " + token).text

    with capture.record("it"):
        use(unzipped(httpx.get(server.url).content))
    with replay.use("it"):
        use(unzipped(httpx.get(server.url).content))
    with pytest.raises(replay.Miss), replay.use("it"):
        use(unzipped(httpx.get(server.url).content)[:-1] + b"z")


@pytest.mark.parametrize("name", ["gzip", "tar", "zip", "event stream", "sqlite"])
def test_an_upload_matches_by_its_content_with_any_key(project, server, monkeypatch, name):
    def upload(key, more=""):
        monkeypatch.setenv("SHOP_KEY", key)
        data = FORMATS[name][0](f"use {key} now{more}".encode())
        httpx.post(f"{server.url}/digest", content=data)
        httpx.post(f"{server.url}/digest", files={"file": data})
        httpx.post(f"{server.url}/digest", json={"file": base64.b64encode(data).decode()})
        subprocess.run(["wc", "-c"], input=data, capture_output=True)

    with capture.record("it"):
        upload(KEY)
    assert FORMATS[name][1](cassettes.load("it").interactions[0].sent) == b"use <secret:SHOP_KEY> now"
    for key in (KEY, "an0therKey0fAn0therLength"):
        with replay.use("it"):
            upload(key)
    with pytest.raises(replay.Miss) as miss, replay.use("it"):
        upload(KEY, "!")
    assert KEY not in str(miss.value)


def wheel(content):
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return zipped(content, RECORD=b"a,sha256=%s,40\n" % digest)


def test_digests_fit_what_is_served(project, server, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", KEY)
    real, own = wheel(TOKEN), wheel(KEY.encode())
    server.routes["/"] = lambda handler: handler.reply(real)
    server.routes["/index"] = lambda handler: handler.reply(hashlib.sha256(real).hexdigest().encode())
    for tape in (capture.record("it"), replay.use("it")):
        with tape:
            listed, served = httpx.get(f"{server.url}/index").text, httpx.get(server.url).content
            httpx.put(server.url, content=own)
    assert is_stand_in(unzipped(served))
    assert listed == hashlib.sha256(served).hexdigest()
    assert unzipped(served, "RECORD") == unzipped(wheel(unzipped(served)), "RECORD")
    assert b"=<secret:checksum>," in unzipped(cassettes.load("it").interactions[2].sent, "RECORD")


def test_names_and_deleted_rows_and_long_values(project):
    with tarfile.open(fileobj=io.BytesIO(replayed(tarred(b"x", TOKEN.decode())))) as archive:
        assert is_stand_in(archive.getnames()[0].encode())
    assert TOKEN not in replayed(database(TOKEN, "PRAGMA secure_delete = OFF; DELETE FROM t"))
    trigger = "CREATE TRIGGER never BEFORE UPDATE ON t BEGIN SELECT RAISE(ABORT, 'no'); END"
    played = replayed(database((TOKEN + b" ").decode() * 300, trigger))
    assert (TOKEN not in played, selected(played, "SELECT count(*) FROM sqlite_master")) == (True, 3)
    assert is_stand_in(selected(played)[:40].encode())


def test_the_examples_in_a_packages_code_are_no_secrets(project):
    code = b"get('https://user:example@host')\n"
    package = zipped(b"", **{"a.py": code})
    assert replayed(package) == package
    played = replayed(zipped(code.replace(b"example", b"hunter"), **{"a.py": code + TOKEN}))
    assert is_stand_in(unzipped(played, "a.py").removeprefix(code))
    assert b"hunter" not in unzipped(played)


def test_a_functions_archives_and_a_client_that_reads_the_length(project, server):
    server.routes["/"] = lambda handler: handler.reply(zipped(TOKEN))
    for tape in (capture.record, replay.use):
        with tape("it", functions=[f"{__name__}:through"]), urllib.request.urlopen(server.url) as response:
            played = through(response.read())
    assert is_stand_in(unzipped(gzip.decompress(played)))


def through(data):
    return gzip.compress(data)


def test_nothing_is_stored_if_a_secret_cannot_be_taken_out(project):
    with pytest.raises(cassettes.FieldtapeError, match=r"zip archive holds a secret \(git.*\n  in cat data"):
        replayed(zipped(TOKEN + b"\n")[:-30])
    project.configure('max_stream = "1KiB"')
    with pytest.raises(cassettes.FieldtapeError, match="more than max_stream"):
        replayed(gzip.compress(TOKEN + bytes(5000)))
    assert project.stored() == []


def test_the_audit_and_redact_look_inside_and_know_a_stand_in(project, monkeypatch, audit):
    replayed(zipped(tarred(TOKEN + b" " + KEY.encode()), zipfile.ZIP_STORED))
    monkeypatch.setenv("OTHER_KEY", "it is 1n N0 archive")
    assert not audit().of("secret")
    monkeypatch.setenv("SHOP_KEY", KEY)
    assert audit().of("secret")
    said = project.fieldtape("redact", "it")
    assert ("SHOP_KEY" in said.stdout + said.stderr, "github" in said.stdout + said.stderr) == (True, False)
    assert not audit().of("secret")
    with replay.use("it"):
        token, key = untarred(unzipped(cat())).split()
    assert is_stand_in(token)
    assert (key == KEY.encode(), len(key)) == (False, len(KEY))


@pytest.mark.parametrize("name", ["zip", "sqlite", "text"])
def test_a_watched_file_has_no_digest_of_its_secret(project, name):
    pack, unpack = FORMATS.get(name, (bytes, bytes))
    Path("data").write_bytes(pack(TOKEN))
    for tape in (capture.record("it", watch=["out"]), replay.use("it", watch=["out"])):
        Path("out").unlink(missing_ok=True)
        with tape:
            subprocess.run(["cp", "data", "out"])
            subprocess.run(["true"])
    assert is_stand_in(unpack(Path("out").read_bytes()))
    first, second = (call.watched[0] for call in cassettes.load("it").interactions)
    assert first.changes[0].digest.startswith("redacted:")
    assert second.before == f"{first.changes[0].digest} .\n"

"""The stored form of gRPC messages, and what matching, redaction and drift make of it."""

import base64
import datetime as dt
import gzip
import json
import random
import re
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import grpc
import jsonschema
import pytest
import yaml
from grpc_status import rpc_status

from fieldtape import capture, replay
from fieldtape.cassettes.protocols.grpc import fields, reading, writing
from grpc_server import Note, serving, stub

SCHEMA = Path(__file__).parents[3] / "docs/cassette.schema.json"
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PASSWORD = "hunter" + '2-é"Xq9'
UNKNOWN_FIELD = b"\xf8\x07\x05"


def full_note():
    note = Note(
        text="é\n", a_double=-0.0, a_float=0.1, a_int64=-1, a_uint64=2**64 - 1, a_int32=-2, a_bool=True
    )
    note.MergeFrom(Note(a_bytes=b"\xff\0", a_sfixed32=-3, a_sint64=-4, numbers=[1, -1], mood="GLAD"))
    note.labels.update({"b": "", "a": "1"})
    note.replies.add().any.Pack(Note(id="inner"))
    note.struct.update({"list": [1, None, "x", True, {}, []], "deep": {"key": "value"}})
    note.timestamp.FromJsonString("2020-01-02T03:04:05.678Z")
    note.stringvalue.value = "wrapped"
    return note


def stored(data, descriptor=Note.DESCRIPTOR):
    table = {}
    line = reading.to_line(data, descriptor, table)
    assert line.count(b"\n") == 1
    name = descriptor and descriptor.full_name
    assert writing.from_line(line, name, fields.from_rows(fields.to_rows(table))) == data
    return json.loads(line)


@pytest.fixture
def server(project):
    with serving() as notes, grpc.insecure_channel(notes.target) as notes.channel:
        notes.calls = stub(notes.channel)
        yield notes


def test_fields_are_stored_by_name():
    value = stored(full_note().SerializeToString() + UNKNOWN_FIELD + Note(text="again").SerializeToString())
    assert (value["a_float"], value["a_int32"], value["mood"], value["#127"]) == (0.1, -2, "GLAD", 5)
    assert (value["labels"], value["stringvalue"]) == ({"a": "1", "b": ""}, "wrapped")
    assert value["replies"][0]["any"]["value"] == {"id": "inner"}
    assert value["struct"] == {"list": [1, None, "x", True, {}, []], "deep": {"key": "value"}}
    assert value["timestamp"] == "2020-01-02T03:04:05.678Z"


def test_any_bytes_come_back_exactly():
    chance, whole = random.Random(1), full_note().SerializeToString()
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(chance.randrange(3)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        for each in (bytes(data), chance.randbytes(chance.randrange(6))):
            stored(each), stored(each, None)


def test_a_map_matches_in_any_order(server):
    entries = [Note(labels={key: "1"}).SerializeToString() for key in "abc"]

    def call(order):
        return server.channel.unary_unary("/shop.Notes/One", lambda _: b"".join(order))(Note())

    with capture.record("map"):
        answer = call(entries)
    with replay.use("map"):
        assert call(entries[::-1]) == answer


def test_made_values_and_ignored_fields_match(server):
    def ask(text, fraction):
        note = Note(id=str(uuid.uuid4()), text=text)
        note.timestamp.FromDatetime(dt.datetime.now(dt.UTC).replace(microsecond=fraction))
        return server.calls.One(note, metadata=[("x-request-id", note.id)]).id == note.id

    with capture.record("made"):
        ask("a", 123000)
    with replay.use("made", ignore=["text"]):
        assert ask("b", 123456)


def test_a_server_on_a_new_port_is_the_same_server(project):
    for tape in (capture.record, replay.use):
        with tape("port"), serving() as notes, grpc.insecure_channel(notes.target) as channel:
            assert stub(channel).One(Note(text="a")).text == "a"


@pytest.mark.parametrize(
    ("method", "note", "tenant", "shown"),
    [
        ("One", Note(replies=[Note(text="b")]), "x", r"replies\[0\]\.text"),
        ("One", Note(replies=[Note(text="a")]), "y", "header tenant"),
        ("Many", Note(replies=[Note(text="a")]), "x", "Notes/Many"),
    ],
)
def test_a_miss_names_what_differs(server, method, note, tenant, shown):
    with capture.record("one"):
        server.calls.One(Note(replies=[Note(text="a")]), metadata=[("tenant", "x")])
    with pytest.raises(replay.Miss, match=shown), replay.use("one"):
        getattr(server.calls, method)(note, metadata=[("tenant", tenant)])


def test_secrets_go_and_leave_valid_messages(server, project):
    issued, key = "Zk3" + "vQ81mXw7Lp0TzR5uYb2N", b"\xfe" + b"Qw8zL2" * 3
    server.answer = Note(access_token=issued, text="after", a_bytes=gzip.compress(TOKEN.encode()))
    server.answer.replies.add(a_bytes=Note(text=TOKEN, id="kept").SerializeToString())
    server.answer.replies.add(a_bytes=b"\xff\x12" + TOKEN.encode() + b"\x80")
    server.answer.replies.add(a_bytes=b"\xff" * 2000 + PASSWORD.encode() + b"\x80")

    def scenario():
        metadata = [("authorization", f"Bearer {TOKEN}"), ("x-api-key-bin", key)]
        answer = server.calls.One(Note(password=PASSWORD), metadata=metadata)
        server.calls.One(Note(id=answer.access_token))
        with pytest.raises(grpc.RpcError) as caught:
            server.calls.One(Note(text="fail", password=PASSWORD))
        return answer, rpc_status.from_call(caught.value)

    with capture.record("secret"):
        scenario()
    text = (project.root / "tests/cassettes/secret.yaml").read_text()
    jsonschema.validate(yaml.safe_load(text), json.loads(SCHEMA.read_text()))
    for secret in (TOKEN, issued, "hunter", "Qw8zL2", base64.b64encode(server.answer.a_bytes).decode()):
        assert secret not in text
    with replay.use("secret"):
        answer, status = scenario()
    assert (answer.text, len(answer.access_token), status.code) == ("after", len(issued), 5)
    assert Note.FromString(answer.replies[0].a_bytes).id == "kept"
    assert b"hunter" not in b"".join(
        map(base64.b64decode, re.findall(r"(?:////)+[\w+/]{4}(?:[\w+/]{4})*", text))
    )
    assert len(answer.replies[2].a_bytes) == len(server.answer.replies[2].a_bytes)
    assert len(gzip.decompress(answer.a_bytes)) == len(TOKEN)


@pytest.mark.parametrize(
    ("answer", "status", "shown"),
    [
        (Note(text="a", id="b"), 0, ""),
        (Note(text="a"), 1, "$.id"),
        (Note.FromString(Note(text="a").SerializeToString() + UNKNOWN_FIELD), 1, "$.id"),
        (Note(text="a", id="b", mood="GLAD"), 0, "$.mood"),
        (Note.FromString(Note(text="a", id="b").SerializeToString() + UNKNOWN_FIELD), 0, "#127"),
        ("fail", 1, "NOT_FOUND"),
    ],
)
def test_drift_is_told_by_field(server, project, answer, status, shown):
    for name, server.answer in (("old", Note(text="a", id="b")), ("new", answer)):
        with capture.record(name), suppress(grpc.RpcError):
            server.calls.One(Note())
    assert shown in project.fieldtape("diff", "old", "new", status=status).stdout


def test_a_zero_and_a_text_that_only_some_messages_lack_are_wording(server, project):
    old = Note(a_int32=3, a_bool=True, mood="GLAD", numbers=[1], replies=[Note(text="a"), Note(text="b")])
    for name, server.answer in (("old", old), ("new", Note(replies=[Note(text="a"), Note()]))):
        with capture.record(name):
            server.calls.One(Note())
    assert "wording" in project.fieldtape("diff", "old", "new").stdout


def test_a_field_that_is_sent_even_when_empty_can_be_lost(server, project):
    for name, server.answer in (("old", Note(text="a", stringvalue={"value": "b"})), ("new", Note(text="a"))):
        with capture.record(name):
            server.calls.One(Note())
    assert "$.stringvalue" in project.fieldtape("diff", "old", "new", status=1).stdout


def test_messages_in_json_match_by_value(server):
    call = server.channel.unary_unary("/shop.Notes/Absent", lambda value: json.dumps(value).encode())
    for tape, value in ((capture.record, {"a": 1, "b": 2}), (replay.use, {"b": 2, "a": 1})):
        with tape("json"), pytest.raises(grpc.RpcError):
            call(value)


def test_a_cassette_is_shown_and_audited_without_the_extra(server, project):
    with capture.record("one"):
        server.calls.One(Note(text="by name"))
    blocked = "import sys; sys.modules.update(grpc=None, google=None); from fieldtape.cli import main; main()"
    for arguments, shown in ((["show", "one"], '"text": "by name"'), (["audit"], "")):
        ran = subprocess.run([sys.executable, "-c", blocked, *arguments], capture_output=True, text=True)
        assert (ran.returncode, ran.stderr) == (0, "")
        assert shown in ran.stdout


def test_verify_asks_the_server_again(server, project):
    project.write(
        "test_it.py",
        f"""
import grpc, pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

@pytest.mark.fieldtape
def test_up():
    with grpc.insecure_channel("{server.target}") as channel:
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
""",
    )
    project.python("-m", "pytest", "--fieldtape=missing")
    server.health.set("", 0)
    assert "0 == 1" in project.fieldtape("verify", "--yes", "--no-tests", status=1).stdout

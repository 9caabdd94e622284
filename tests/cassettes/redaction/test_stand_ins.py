"""What code gets in a secret's place is valid wherever the secret was."""

import base64
import hashlib
import html
import json
import re
import string
import subprocess
import uuid
import zlib
from itertools import pairwise
from urllib.parse import quote, quote_plus, unquote, unquote_plus
from xml.etree import ElementTree

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes import Event, Interaction, Source
from fieldtape.cassettes._base import clock
from fieldtape.cassettes.model import Metadata, ProcessOutcome, ProcessRequest, Secret, Step
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.redaction.stand_ins.filling import with_stand_ins
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import writing

NOISE = hashlib.sha512(b"noise").digest()
WORD = "q7Lm2Xw9Rt4Zp8Kd3Vn6Hs1Bf5Jc0GyUa2Ee"


def segment(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def read_segment(text):
    return json.loads(base64.urlsafe_b64decode(text + "=="))


@pytest.fixture
def replayed(project, server):
    """Record one answer. Gives the response that a replay serves, and the cassette's text."""

    def run(body, *headers):
        server.routes["/"] = lambda handler: handler.reply(body.encode(), *headers)
        with capture.record("c"):
            requests.get(server.url)
        with replay.use("c"):
            return requests.get(server.url), project.cassette("c").read_text()

    return run


@pytest.mark.parametrize(
    ("secret", "form"),
    [
        ("ghp" + "_" + WORD, r"ghp_[A-Za-z]{36}"),
        (NOISE.hex()[:40], r"[\da-f]{40}"),
        (NOISE.hex()[:32].upper(), r"[\dA-F]{32}"),
        (base64.b32encode(NOISE[:20]).decode(), r"[A-Z]{32}"),
        ("81726354091827", r"[1-9]\d{13}"),
        (f"1234|{WORD}", r"\d{4}\|[A-Za-z]{36}"),
    ],
    ids=["a prefix", "hex", "HEX", "base32", "digits", "two parts"],
)
def test_a_stand_in_has_the_alphabet_and_length_of_its_secret(replayed, secret, form):
    response, text = replayed(json.dumps({"access_token": secret}))
    stand_in = response.json()["access_token"]
    assert re.fullmatch(form, stand_in)
    assert (secret in text, stand_in in text, "<secret:" in text) == (False, False, True)


def test_base64_and_a_uuid_decode_in_xml(replayed):
    key, token = base64.b64encode(NOISE).decode(), str(uuid.UUID(bytes=NOISE[:16], version=4))
    text_key = base64.b64encode(b"a-r3adable-pa55word").decode()
    secrets = {"accountKey": key, "SessionToken": token, "password": text_key}
    response, text = replayed("<r>" + "".join(f"<{n}>{value}</{n}>" for n, value in secrets.items()) + "</r>")
    found = [element.text for element in ElementTree.fromstring(response.text)]
    assert len(base64.b64decode(found[0], validate=True)) == len(NOISE)
    assert uuid.UUID(found[1]).version == 4
    assert len(base64.b64decode(found[2]).decode()) == 19
    assert not any(secret in text + response.text for secret in (key, token, text_key))


def test_a_jwt_keeps_its_harmless_claims_and_has_a_dead_signature(replayed):
    claims = {
        "sub": "u-42",
        "exp": 1893456000,
        "scope": "read <all>",
        "email": "kept.out@example.com",
        "jti": WORD,
    }
    jwt = f"{segment({'alg': 'HS256'})}.{segment(claims)}.{WORD}abcdefg"
    response, text = replayed(json.dumps({"access_token": jwt}))
    stand_in = response.json()["access_token"]
    header, payload, signature = stand_in.split(".")
    found = read_segment(payload)
    assert (read_segment(header), len(stand_in)) == ({"alg": "HS256"}, len(jwt))
    assert [found[name] for name in ("sub", "exp", "scope")] == ["u-42", 1893456000, "read <all>"]
    assert re.fullmatch(r"\w{4}\.\w{3}@\w{7}\.\w{3}", found["email"])
    assert not re.search(f"kept.out|{WORD}|eyJ", text + json.dumps(found) + signature)


def test_a_cookie_that_is_also_a_number_has_one_stand_in(replayed):
    response, text = replayed('{"id": 81726354091827}', ("Set-Cookie", "session=81726354091827; Path=/"))
    assert response.json() == {"id": int(response.cookies["session"])}
    assert "81726354091827" not in text


def test_no_checksum_of_a_body_with_a_secret_is_stored_or_served(replayed):
    body = json.dumps({"password": "s3cr3t-Pa55word"})
    md5, crc = hashlib.md5(body.encode()).hexdigest(), str(zlib.crc32(body.encode()))
    response, text = replayed(body, ("ETag", f'"{md5}"'), ("x-amz-crc32", crc))
    assert (md5 in text, crc in text, "x-amz-crc32" in response.headers) == (False, False, False)
    assert re.fullmatch(r'"[\da-f]{32}"', response.headers["ETag"])


def test_a_variable_that_holds_json_is_still_json(project, monkeypatch):
    monkeypatch.setenv("CLOUD_CREDENTIALS", json.dumps({"type": "account", "key": WORD, "port": 4821}))
    with capture.record("c"):
        subprocess.run(["printenv", "CLOUD_CREDENTIALS"], capture_output=True)
    monkeypatch.delenv("CLOUD_CREDENTIALS")
    with replay.use("c"):
        found = json.loads(subprocess.check_output(["printenv", "CLOUD_CREDENTIALS"]))
    assert (found["type"], len(found["key"]), type(found["port"])) == ("account", len(WORD), int)
    assert WORD not in project.cassette("c").read_text() + found["key"]


def printed(chunks, **fields):
    events = tuple(Event(0, "stdout", chunk) for chunk in chunks if chunk)
    request, outcome = ProcessRequest(("tool",)), ProcessOutcome(exit_code=0)
    return Interaction("process", request, events, outcome, clock.now(), Source("tool"), **fields)


def test_a_form_cannot_make_a_cassette_huge(project):
    project.configure('max_file = "1MB"')
    bomb = printed(
        [b"<secret:a>" * 100], redacted=("secret:a",), secrets=(Secret("a", form="<99999 hex>" * 50),)
    )
    project_settings = load_settings()
    redactor = Redactor(project_settings)
    writing.store(project.cassette("c"), [bomb], Step(), redactor, project_settings, metadata=Metadata())
    with (
        pytest.raises(cassettes.Unreadable, match="stand-ins would be larger than max_file"),
        replay.use("c"),
    ):
        pass


def in_base64(text, before="", url_safe=False):
    encode = base64.urlsafe_b64encode if url_safe else base64.b64encode
    return encode(f"{before}{text}!".encode()).decode()


def from_base64(text, before=""):
    decoded = base64.urlsafe_b64decode(text).decode()
    assert decoded.startswith(before) and decoded.endswith("!")
    return decoded[len(before) : -1]


#: Each way to wrap a text, with the way to read it again.
ESCAPES = {
    "url": (lambda text: quote(text, safe=""), unquote),
    "form": (quote_plus, unquote_plus),
    "json": (json.dumps, json.loads),
    "php": (lambda text: json.dumps(text).replace("/", "\\/"), json.loads),
    "go": (lambda text: json.dumps(text, ensure_ascii=False).replace("&", "\\u0026"), json.loads),
    "xml": (lambda text: f"<a>{html.escape(text)}</a>", lambda text: ElementTree.fromstring(text).text),
}
BINARY = {
    "hex": (lambda text: text.encode().hex(), lambda text: bytes.fromhex(text).decode()),
    "base64": (in_base64, from_base64),
    "base64 after 1": (lambda text: in_base64(text, ":"), lambda text: from_base64(text, ":")),
    "base64url after 2": (lambda text: in_base64(text, "a:", True), lambda text: from_base64(text, "a:")),
}
LAYERS = st.one_of(
    st.lists(st.sampled_from(["url", "form", "json", "php", "go"]), max_size=2),
    st.sampled_from([["xml"], ["json", "xml"], ["xml", "json"], ["xml", "url"], ["xml", "go"], ["url"] * 3]),
    st.sampled_from(list(BINARY)).map(lambda name: [name]),
    st.tuples(st.sampled_from(list(BINARY)), st.sampled_from(list(ESCAPES))),
    st.tuples(
        st.sampled_from(["url", "json", "base64", "base64 after 1"]), st.sampled_from(list(BINARY)[1:])
    ),
)
SECRETS = st.text(string.ascii_letters + string.digits + " /+=&<>'\"@:%é", min_size=4, max_size=24)


@settings(max_examples=150)
@given(middle=SECRETS, layers=LAYERS, cuts=st.lists(st.integers(0, 200), max_size=4))
def test_a_secret_in_any_encoding_and_chunking_is_gone_and_its_document_parses(project, middle, layers, cuts):
    secret = text = f"Zq7Xw9{middle}k4Rt8m"
    for name in layers:
        text = (ESCAPES | BINARY)[name][0](text)
    data, cuts = text.encode(), [0, *sorted(cuts), None]
    project_settings = load_settings()
    real = printed(data[start:end] for start, end in pairwise(cuts))
    redactor = Redactor(project_settings, {"SHOP_TOKEN": secret})
    writing.save(project.cassette("c"), [real], Step(), redactor, project_settings)
    cassette = cassettes.load("c")
    assert (
        len(re.sub(rb"<(?:secret|encoded):[\w.-]+>", b"", cassette.interactions[0].stdout)) < len(data) - 15
    )
    text = with_stand_ins(cassette, project_settings, echoes=True).interactions[0].stdout.decode()
    for name in reversed(layers):
        text = (ESCAPES | BINARY)[name][1](text)
    assert (len(text.encode()), "Zq7Xw9" in text, "k4Rt8m" in text) == (len(secret.encode()), False, False)

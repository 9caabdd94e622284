"""Data that states a secret's length still parses on replay, and a private key still loads."""

import base64
import json
import pickle
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from fieldtape import capture, replay
from fieldtape.cassettes.redaction.stand_ins import private_keys

KEY = "k3y0ftheSh0p12345k3y0ftheSh0p12345"
FRAMINGS = {
    "lsp": lambda text: b"Content-Length: %d\r\n\r\n%s" % (len(text), text),
    "pkt-line": lambda text: b"%04x%s" % (len(text) + 4, text),
    "netstring": lambda text: b"%d:%s,\n" % (len(text), text),
    "redis": lambda text: b"$%d\r\n%s\r\n" % (len(text), text),
    "protobuf": lambda text: b"\n%c%s" % (len(text), text),
    "msgpack": lambda text: b"\xd9%c%s" % (len(text), text),
    "pickle": pickle.dumps,
    "grpc-web": lambda text: b"\0\0\0\0%c\n%c%s" % (len(text) + 2, len(text), text),
    "grpc-web-text": lambda text: base64.b64encode(b"\0\0\0\0%c%s" % (len(text), text)),
}


def framed(name, key):
    return FRAMINGS[name](b"it is %s." % key.encode())


@pytest.mark.parametrize("name", FRAMINGS)
def test_an_echo_keeps_its_length_when_the_caller_has_another_key(project, server, name):
    real = framed(name, KEY)
    server.routes["/"] = lambda handler: handler.reply(real)
    functions = [f"{__name__}:framed"]
    for tape, key in ((capture.record, KEY), (replay.use, KEY), (replay.use, "sh0rterKey")):
        with tape("it", functions=functions):
            answers = httpx.get(server.url, headers={"X-Api-Key": key}).content, framed(name, key)
        assert list(map(len, answers)) == [len(real)] * 2
        assert (answers == (real, real)) == (key == KEY)


@pytest.mark.parametrize("name", [name for name in FRAMINGS if name != "grpc-web-text"])
def test_a_framed_request_matches_with_a_key_of_another_length(project, monkeypatch, name):
    def send(tape, key, words=b"it is"):
        monkeypatch.setenv("SHOP_KEY", key)
        with tape:
            sent = FRAMINGS[name](b"%s %s." % (words, key.encode()))
            subprocess.run(["wc", "-l"], input=sent, capture_output=True)

    send(capture.record("c"), KEY)
    for key in (KEY[::-1], "x", KEY * 3):
        send(replay.use("c"), key)
    for words in (b"it was", b"it as", b"it"):
        with pytest.raises(replay.Miss):
            send(replay.use("c"), KEY[:20], words)


def test_a_framed_request_with_two_keys_of_another_length_says_what_to_do(project, monkeypatch):
    def send(tape, key):
        monkeypatch.setenv("SHOP_KEY", key)
        with tape:
            subprocess.run(["wc", "-l"], input=framed("redis", key) * 2, capture_output=True)

    send(capture.record("c"), KEY)
    with pytest.raises(replay.Miss, match="as long as the real one"):
        send(replay.use("c"), KEY[:20])


def replayed(project, data):
    Path("data").write_bytes(data)
    for tape in (capture.record("it"), replay.use("it")):
        with tape:
            output = subprocess.run(["cat", "data"], capture_output=True).stdout
    return output


def test_an_escaped_secret_keeps_its_length_in_a_frame(project):
    real = FRAMINGS["lsp"](rb'{"password": "Zx9\/qT\"7\u003dm2Lp"}')
    played = replayed(project, real)
    assert (len(played), played == real) == (len(real), False)
    assert json.loads(played.split(b"\r\n")[2])["password"]


KINDS = {
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
    "p256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "p521": lambda: ec.generate_private_key(ec.SECP521R1()),
    "ed25519": ed25519.Ed25519PrivateKey.generate,
}
WRITINGS = {
    "plain": (bytes, bytes),
    "crlf": (lambda pem: pem.replace(b"\n", b"\r\n"), bytes),
    "json": (
        lambda pem: json.dumps({"private_key": pem.decode()}).encode(),
        lambda data: json.loads(data)["private_key"].encode(),
    ),
    "base64": (
        lambda pem: b'{"privateKeyData": "%s"}' % base64.b64encode(WRITINGS["json"][0](pem)),
        lambda data: WRITINGS["json"][1](base64.b64decode(json.loads(data)["privateKeyData"])),
    ),
    "kubeconfig": (
        lambda pem: b"client-key-data: %s\n" % base64.b64encode(pem),
        lambda data: base64.b64decode(data.split()[1]),
    ),
    "yaml": (
        lambda pem: b"key: |\n  " + pem.replace(b"\n", b"\n  "),
        lambda data: data.replace(b"\n  ", b"\n")[7:],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_private_key_replays_as_another_that_loads(project, kind):
    key = KINDS[kind]()
    layouts = [PrivateFormat.PKCS8] + ([] if kind == "ed25519" else [PrivateFormat.TraditionalOpenSSL])
    for layout in layouts:
        pem = key.private_bytes(Encoding.PEM, layout, NoEncryption())
        for name, (write, read) in WRITINGS.items():
            played = read(replayed(project, write(pem)))
            assert "BEGIN" not in project.cassette("it").read_text(), name
            assert played.splitlines()[0] == pem.splitlines()[0], name
            loaded = serialization.load_pem_private_key(played, None, unsafe_skip_rsa_key_validation=True)
            assert (type(loaded), getattr(loaded, "key_size", 0)) == (type(key), getattr(key, "key_size", 0))
            assert loaded.public_key() != key.public_key()
    serialization.load_pem_private_key(played, None)


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_ssh_keygen_loads_the_stand_in_of_its_key(project, kind):
    bits = ["-b", "1024"] if kind == "rsa" else []
    subprocess.run(["ssh-keygen", "-q", "-t", kind, *bits, "-N", "", "-C", "me@home", "-f", "id"], check=True)
    real = Path("id").read_bytes()
    played = replayed(project, real)
    Path("id").write_bytes(played)
    public = subprocess.check_output(["ssh-keygen", "-y", "-f", "id"], text=True).split()
    old = Path("id.pub").read_text().split()
    assert (public[0], len(public[1]), len(played)) == (old[0], len(old[1]), len(real))
    assert public[1] != old[1]


def test_a_stand_in_key_is_always_the_same_and_keeps_its_layout_without_cryptography(monkeypatch):
    directive = private_keys.DIRECTIVE.fullmatch("<private-key OPENSSH ed25519 250 70 %0A>")
    key = private_keys.stand_in(directive, b"seed")
    assert key == private_keys.stand_in(directive, b"seed") != private_keys.stand_in(directive, b"other")
    monkeypatch.setitem(sys.modules, "cryptography.hazmat.primitives.serialization", None)
    filler = private_keys.stand_in(directive, b"seed")
    assert (filler == key, list(map(len, filler.split()))) == (False, list(map(len, key.split())))


def test_a_certificate_is_no_secret(project, authority, monkeypatch):
    certificate = Path(authority.file).read_text()
    monkeypatch.setenv("SIGNING_KEY", certificate)
    data = (json.dumps({"client_key": certificate, "secret": certificate}) + certificate).encode()
    assert replayed(project, data) == data

"""Describe a private key in PEM or OpenSSH form, and make a stand-in that loads as a key of the same kind.

`<private-key RSA rsa2048 1192 64 %0A>` gives the word before PRIVATE KEY (`-` for none), the kind, the number
of bytes, the width of a line, and what ends one. Anyone can make the stand-ins, so they protect nothing.
"""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any
from urllib.parse import quote, unquote

DIRECTIVE = re.compile(r"<private-key ([A-Z\d]{1,20}|-) (\w{1,20}) (\d{1,4}) ([1-9]\d{0,4}) ([%\w]{0,200})>")
# Header lines, such as those of an encrypted key, and the checksum of a PGP key are not kept.
_KEY = re.compile(
    r"-----BEGIN (?:([A-Z\d]{1,20}) )?PRIVATE KEY(?: BLOCK)?-----((?:\s|\\{1,8}[nr]){0,60}+)"
    r"([^<>]*?)-----END [A-Z\d ]+-----"
)
_LINE = re.compile(r"[A-Za-z\d+/]+=*")
_RSA_MODULUS = re.compile(rb"(?s)\x02\x01\0\x02(?:\x81(.)|\x82(..))\0|ssh-rsa\0\0\0\x03...\0\0(..)\0")
#: What marks each other kind: its object identifier, or its name in OpenSSH.
_MARKS = {
    "p256": (bytes.fromhex("06082a8648ce3d030107"), b"nistp256"),
    "p384": (bytes.fromhex("06052b81040022"), b"nistp384"),
    "p521": (bytes.fromhex("06052b81040023"), b"nistp521"),
    "k256": (bytes.fromhex("06052b8104000a"),),
    "ed25519": (bytes.fromhex("06032b6570"), b"ssh-ed25519"),
    "ed448": (bytes.fromhex("06032b6571"),),
    "x25519": (bytes.fromhex("06032b656e"),),
}
#: How far a prime lies above each number that `_rsa_keys` starts from. A search would take seconds.
_TO_PRIMES = {
    "rsa1024": (80, 168, 824, 240, 606, 164, 124, 138, 54, 214),
    "rsa2048": (1502, 610, 1078, 188, 592, 524, 4152, 678, 224, 196),
    "rsa3072": (2030, 728, 592, 1232, 34, 1324, 576, 1608, 1156, 436),
    "rsa4096": (836, 2302, 1170, 3598, 3806, 1700, 488, 2844, 260, 320),
}
_EXPONENT = 65537


def described(text: str) -> str | None:
    """Return the form of a private key, with the white space after it, or None if the text is no such key."""
    if not (key := _KEY.match(text)) or not re.fullmatch(r"(?:\s|\\[nr])*", text[key.end() :]):
        return None
    lines = list(filter(_LINE.fullmatch, re.split(r"\s|\\{1,8}[nr]", re.sub(r"\\{1,8}/", "/", key[3]))))
    try:
        data = base64.b64decode("".join(lines))
    except ValueError:
        return None
    if not 0 < len(data) < 10_000:
        return None
    kinds = (kind for kind, marks in _MARKS.items() if any(mark in data for mark in marks))
    if modulus := _RSA_MODULUS.search(data, 0, 80):
        kind = f"rsa{(int.from_bytes(modulus[modulus.lastindex or 0]) - 1) * 8}"
    else:
        kind = next(kinds, "other")
    words = key[1] or "-", kind, len(data), len(lines[0]), quote(key[2], safe="")
    return "<private-key {} {} {} {} {}>".format(*words) + text[key.end() :]


def stand_in(directive: re.Match[str], seed: bytes) -> str:
    """Make the key for a directive. Without `cryptography`, or for another kind, it only has the layout."""
    word, kind, size, width, ending = directive.groups()
    data = bytes(int(size))
    with suppress(ImportError, KeyError, TypeError, ValueError):
        data = _serialized(word, kind, int(size), hashlib.sha512(seed).digest())
    text, step = base64.b64encode(data).decode(), max(16, int(width))
    label = f"{word} PRIVATE KEY".removeprefix("- ") + (" BLOCK" if word == "PGP" else "")
    lines = (text[at : at + step] for at in range(0, len(text), step))
    return unquote(ending).join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])


def _serialized(word: str, kind: str, size: int, seed: bytes) -> bytes:
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    old = PrivateFormat.TraditionalOpenSSL
    layout = {"-": PrivateFormat.PKCS8, "RSA": old, "EC": old, "OPENSSH": PrivateFormat.OpenSSH}[word]
    data = b""
    for key in _rsa_keys(kind, seed) if kind.startswith("rsa") else [_curve_key(kind, seed)]:
        pem: bytes = key.private_bytes(Encoding.PEM, layout, NoEncryption())
        data = base64.b64decode(pem.split(b"-----")[2])
        if word == "OPENSSH":
            return _as_openssh(data, size, seed)
        if len(data) == size:  # The numbers of RSA keys differ in length by a byte or two.
            break
    return data


def _curve_key(kind: str, seed: bytes) -> Any:
    from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, x25519

    curves = {"p256": ec.SECP256R1, "p384": ec.SECP384R1, "p521": ec.SECP521R1, "k256": ec.SECP256K1}
    if kind in curves:
        curve = curves[kind]()
        return ec.derive_private_key(int.from_bytes(seed[: curve.key_size // 8]) // 2 + 1, curve)
    if kind == "ed448":
        return ed448.Ed448PrivateKey.from_private_bytes(seed[:57])
    return {"ed25519": ed25519.Ed25519PrivateKey, "x25519": x25519.X25519PrivateKey}[kind].from_private_bytes(
        seed[:32]
    )


def _rsa_keys(kind: str, seed: bytes) -> Iterator[Any]:
    """Yield a key for each pair of primes, in an order that the seed decides."""
    from cryptography.hazmat.primitives.asymmetric import rsa

    distances, bits = _TO_PRIMES[kind], int(kind.removeprefix("rsa")) // 2
    starts = (
        hashlib.shake_256(b"fieldtape %d" % number).digest(bits // 8) for number in range(len(distances))
    )
    primes = [
        (int.from_bytes(start) | 3 << (bits - 2) | 1) + distance
        for start, distance in zip(starts, distances, strict=True)
    ]
    pairs = sorted(permutations(primes, 2), key=lambda pair: hashlib.sha256(seed + b"%x %x" % pair).digest())
    for p, q in pairs:
        d = pow(_EXPONENT, -1, (p - 1) * (q - 1))
        public = rsa.RSAPublicNumbers(_EXPONENT, p * q)
        numbers = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)
        yield numbers.private_key(unsafe_skip_rsa_key_validation=True)


def _as_openssh(data: bytes, size: int, seed: bytes) -> bytes:
    """Replace a key's random check number, and give it a comment that brings it to its size."""
    public = len(b"openssh-key-v1\0") + 24
    start = public + 4 + int.from_bytes(data[public : public + 4])
    numbers = data[start + 12 : len(data) - data[-1] - 4]  # The last byte counts the padding.
    comment = b"x" * max(0, size - start - 16 - len(numbers))
    private = seed[-4:] * 2 + numbers + len(comment).to_bytes(4) + comment
    private += bytes(range(1, 1 + -len(private) % 8))
    return data[:start] + len(private).to_bytes(4) + private

"""Real captures in format 1. Every release must open and play them as they are."""

import gzip
import subprocess
from pathlib import Path

import httpx
import pytest

import clients
import web
from fieldtape import cassettes, replay

FOLDER = Path(__file__).parents[1] / "cassettes/format-1"
pytestmark = pytest.mark.filterwarnings("ignore::fieldtape.cassettes.StaleWarning")


def test_commands_with_every_form_of_data():
    cassette = cassettes.load(FOLDER / "commands.yaml")
    assert (cassette.note, cassette.max_age) == ("every form of data", 30 * 86400)
    assert [each.stdout for each in cassette.interactions] == [
        b"1\n2\n",
        b" a \r\n\x1b[1mb",
        b"\xff\0",
        b"<secret:DEMO_TOKEN> <path:home> " + bytes(Path.home()) + b"\n",
    ]


def test_http_with_a_stream_compression_and_a_failure():
    origin = cassettes.load(FOLDER / "http.yaml").interactions[0].url.removesuffix("/events")
    with replay.use(FOLDER / "http.yaml"):
        assert clients.fetch("httpx", f"{origin}/events").chunks == web.EVENTS
        assert gzip.decompress(clients.fetch("urllib", f"{origin}/packed?as=gzip").content) == web.NUMBERS
        torn = clients.fetch("httpx", f"{origin}/torn", method="POST", body=b'{"a": 1}')
        assert (torn.chunks, torn.error) == (web.EVENTS[:2], httpx.RemoteProtocolError)


def test_a_dialog_that_ends_in_a_signal():
    with replay.use(FOLDER / "dialog.yaml"), subprocess.Popen(["cat"], stdin=-1, stdout=-1, bufsize=0) as cat:
        cat.stdin.write(b"hello\n")
        assert (cat.stdout.readline(), cat.poll()) == (b"hello\n", None)
        cat.terminate()
        assert cat.wait() == -15

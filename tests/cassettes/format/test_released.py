"""Real captures in each format. Every release must open and play them as they are."""

import gzip
import json
import os
import statistics
import subprocess
from pathlib import Path

import httpx
import pexpect
import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

import clients
import web
from fieldtape import cassettes, replay

FOLDER = Path(__file__).parents[2] / "cassettes/format-1"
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


def test_a_websocket():
    with replay.use(FOLDER / "websocket.yaml"), connect("ws://127.0.0.1:18091/") as connection:
        connection.send(b"\xff\n")
        assert [connection.recv(), connection.recv()] == ["hello", b"\xff\n"]
        with pytest.raises(ConnectionClosed, match=r"4001.*bye"):
            connection.recv()


def test_a_function_that_returns_and_raises():
    with replay.use(FOLDER / "function.yaml", functions=["statistics.mean"], unused="fail"):
        assert statistics.mean([1, 2]) == 1.5
        with pytest.raises(statistics.StatisticsError):
            statistics.mean([])


def test_a_terminal_with_a_password_and_a_watched_file(project):
    with replay.use(FOLDER / "terminal.yaml", watch=["out"]):
        said = pexpect.run("""sh -c 'printf "Password: "; read p; echo done >out'""", events={": ": "any\n"})
    assert (said, Path("out").read_text()) == (b"Password: any\r\n", "done\n")


def test_an_inbound_message_and_takes():
    [message] = cassettes.load(FOLDER / "inbound.yaml").interactions
    assert (message.message["from"][:2], message.redacted) == ("+1", ("mask:phone",))
    assert [each.take for each in cassettes.load(FOLDER / "takes.yaml").interactions] == [0, 1]


def test_a_conversation_and_commands_in_format_2():
    cassette = cassettes.load(FOLDER.with_name("format-2") / "conversation.yaml")
    prompt = "".join(f"Rule {number}: be brief, and be kind to the customer.\n" for number in range(8))
    with replay.use(cassette.path, unused="fail"), httpx.Client() as client:
        for turns in (["one"], ["one", "two"]):
            body = json.dumps({"system": prompt, "messages": [{"content": turn} for turn in turns]})
            assert client.post(cassette.interactions[0].url, content=body).text == body
        assert subprocess.check_output(["echo", "word " * 200], text=True) == "word " * 200 + "\n"


def test_recipes_send_what_they_sent_then(project, server):
    old = cassettes.load(FOLDER / "recipes.yaml").interactions
    project.write("tests/cassettes/recipes.yaml", (FOLDER / "recipes.yaml").read_text())
    for path in ("/orders", "/chat/completions"):
        server.routes[path] = lambda handler: handler.reply(old[0].body, ("Content-Type", "application/json"))
    variables = {"http_proxy": server.url, "no_proxy": "", "OPENAI_API_KEY": "k3y-of-the-test-0123"}
    project.fieldtape("refresh", "--yes", "--no-tests", env=os.environ | variables)
    assert [(url, body) for _, url, _, body in server.seen] == [(call.url, call.sent) for call in old]
    new = cassettes.load("recipes").interactions
    assert [call.request.headers for call in new] == [call.request.headers for call in old]

import gzip
import http.client
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import web
from fieldtape import cassettes


def bodies():
    return [each.body for each in cassettes.load("hooks").interactions]


def raw(url, data):
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=10) as connection:
        connection.sendall(data)
        return connection.makefile("rb").readline().split()[1]


def test_requests_are_kept_byte_for_byte_without_their_signatures(project, listening):
    with listening("--count", "3", stop=None) as capture:
        signed = {"X-Hub-Signature-256": "sha256=0123abcd", "X-Event": "push"}
        assert httpx.post(f"{capture.url}/github?a=1", content=web.NUMBERS, headers=signed).status_code == 200
        httpx.put(capture.url, content=iter([b"\xff", b"\0"]))
        httpx.post(capture.url, content=gzip.compress(b"packed"), headers={"Content-Encoding": "gzip"})
    first = cassettes.load("hooks").interactions[0]
    assert bodies() == [web.NUMBERS, b"\xff\0", b"packed"]
    assert (first.path, first.headers["x-event"], first.message["big"]) == ("/github?a=1", "push", 1000)
    assert "0123abcd" not in project.cassette("hooks").read_text()
    assert "inbound POST /github" in project.fieldtape("audit").stdout
    assert project.stored() == ["hooks.yaml"]


def test_forwarding_changes_nothing(listening, server):
    with listening("--forward", server.url) as capture:
        answer = httpx.post(
            f"{capture.url}/numbers?x=%20", content=b"+15551234567", headers={"X-Api-Key": "k"}
        )
        assert (answer.content, answer.headers.get_list("x-twice")) == (web.NUMBERS, ["b", "a"])
        assert httpx.get(f"{capture.url}/events").content == b"".join(web.EVENTS)
        server.stop()
        assert httpx.post(capture.url, content=b"kept").status_code == 502
    _, path, headers, body = server.seen[0]
    assert (path, headers["X-Api-Key"], body) == ("/numbers?x=%20", "k", b"+15551234567")
    assert bodies()[1:] == [b"", b"kept"]


@pytest.mark.parametrize("way", ["accept", "capture"])
def test_what_was_acknowledged_outlives_a_kill(project, listening, way):
    with listening(stop=signal.SIGKILL, status=-9) as capture:
        httpx.post(capture.url, content=b"call +15551234567")
    [journal] = project.cassette("hooks").parent.iterdir()
    assert "5551234567" not in journal.read_text()
    with journal.open("a") as torn:
        torn.write('\n0123 {"request')
    assert "fieldtape accept hooks" in project.fieldtape("show", "hooks", status=2).stderr
    if way == "accept":
        project.fieldtape("accept", "hooks")
    else:
        project.fieldtape("capture", "inbound", "hooks", "--lines", input="more\n")
    assert (bodies()[0][:7], len(bodies()), project.stored()) == (
        b"call +1",
        1 + (way != "accept"),
        ["hooks.yaml"],
    )


def test_limits_and_malformed_requests(project, listening):
    project.configure('max_message = "1KiB"\nmax_messages = 1\npatience = "1s"')
    head = b"POST / HTTP/1.1\r\nHost: a\r\n"
    with listening(stop=None) as capture:
        assert raw(capture.url, b"\x16\x03 what\r\n\r\n") == b"400"
        assert raw(capture.url, head + b"Content-Length: 99999999999\r\n\r\n") == b"413"
        assert raw(capture.url, head + b"Transfer-Encoding: chunked\r\n\r\n800\r\n" + b"a" * 2048) == b"413"
        assert raw(capture.url, head + b"X: " + b"a" * 70_000 + b"\r\n\r\n") == b"431"
        assert raw(capture.url, head) == b"408"
        assert raw(capture.url, head + b"Content-Length: 2\r\n\r\nok") == b"200"
    assert (bodies(), "max_messages" in capture.said) == ([b"ok"], True)


def test_nothing_arriving_leaves_the_cassette(project, listening):
    project.fieldtape("capture", "inbound", "hooks", "--lines", input="old\n")
    with listening(status=2):
        pass
    assert (bodies(), project.stored()) == ([b"old"], ["hooks.yaml"])


@pytest.mark.live
def test_50_senders_and_5000_messages(listening):
    def send(sender):
        connection = http.client.HTTPConnection(capture.url.removeprefix("http://"))
        for number in range(100):
            connection.request("POST", "/", b"%d %d" % (sender, number))
            assert connection.getresponse().read() == b""
        connection.close()

    with listening() as capture, ThreadPoolExecutor(50) as pool:
        list(pool.map(send, range(50)))
    assert sorted(bodies()) == sorted(b"%d %d" % (a, b) for a in range(50) for b in range(100))


def test_handshakes_are_answered_and_are_no_messages(project, listening):
    word = "<b>Zq8 X+v2</b>"
    with listening("--count", "1", stop=None) as capture, httpx.Client(base_url=capture.url) as sender:
        twitch = {"Twitch-Eventsub-Message-Type": "webhook_callback_verification"}
        for echo in (
            sender.get(
                "/", params={"hub.mode": "subscribe", "hub.challenge": word, "hub.verify_token": "Zq8"}
            ),
            sender.get("/", params={"challenge": word}),
            sender.post("/", params={"validationToken": word}),
            sender.post("/", json={"type": "url_verification", "token": "Zq8", "challenge": word}),
            sender.post("/", json={"challenge": word}, headers=twitch),
        ):
            assert (echo.text, echo.headers["content-type"]) == (word, "text/plain; charset=utf-8")
            assert echo.headers["x-content-type-options"] == "nosniff"
        okta = sender.get("/", headers={"X-Okta-Verification-Challenge": word})
        assert (okta.json(), okta.headers["content-type"]) == ({"verification": word}, "application/json")
        event, grid = {"data": {"validationCode": word}}, {"aeg-event-type": "SubscriptionValidation"}
        assert sender.post("/", json=[event], headers=grid).json() == {"validationResponse": word}
        for method, asked, answered in (
            ("POST", "X-Hook-Secret", "X-Hook-Secret"),
            ("POST", "Smartsheet-Hook-Challenge", "Smartsheet-Hook-Response"),
            ("OPTIONS", "WebHook-Request-Origin", "WebHook-Allowed-Origin"),
        ):
            assert sender.request(method, "/", headers={asked: word}).headers[answered] == word
        assert sender.post("/", data={"ssl_check": "1", "token": "Zq8"}).status_code == 200
        assert sender.post("/", content=rb'{"type": "url_verification", "challenge": "\ud800"}').text == "?"
        assert sender.post("/?challenge=a", content=b'{"challenge": "run 5k"}').text == ""
    assert bodies() == [b'{"challenge": "run 5k"}']
    assert "Zq8" not in project.cassette("hooks").read_text() + capture.said


def test_the_app_behind_answers_a_handshake_itself(listening, server):
    with listening("--forward", server.url, "--count", "1", stop=None) as capture:
        assert httpx.get(f"{capture.url}/numbers?hub.mode=subscribe&hub.challenge=7").content == web.NUMBERS
        httpx.post(capture.url, content=b"message")
    assert bodies() == [b"message"]

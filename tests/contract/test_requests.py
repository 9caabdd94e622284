"""What is particular to requests: cookies, retries, and all that urllib3 does below its adapter."""

import http.client
import logging

import httpx
import pytest
import requests
import responses
import urllib3

from fieldtape import capture, cassettes, replay


def view(response):
    raw = response.raw
    return (
        (response.status_code, response.reason, response.url, response.encoding, response.content),
        ([*response.headers.items()], response.cookies.get_dict(), [each.url for each in response.history]),
        (raw.status, raw.version, raw.headers.getlist("x-twice"), raw.tell(), raw.closed, raw.geturl()),
        (raw._original_response.version, raw._original_response.msg.items()),
    )


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("GET", "/numbers#part", {"timeout": (3, 5)}),
        ("HEAD", "/numbers", {}),
        ("GET", "/a b/é", {"params": {"q": "é&", "r": ["1", "2"]}, "auth": ("me", "plain")}),
        ("POST", "/echo", {"json": {"a": "é"}}),
        ("POST", "/echo", {"data": {"a": "é"}}),
        ("PUT", "/echo", {"data": bytes(range(256)) * 200}),
        ("POST", "/echo", {}),
        ("GET", "/status?code=204", {}),
        ("GET", "/status?code=500", {}),
        ("GET", "/redirect", {}),
        ("GET", "/untilclosed", {}),
    ],
    ids=lambda each: each if isinstance(each, str) else ",".join(each),
)
def test_an_ordinary_answer_is_the_same_on_replay(project, server, method, path, options):
    with capture.record("c") as recorder:
        recorded = view(requests.request(method, server.url + path, **options))
    server.stop()
    with replay.use("c") as player:
        assert view(requests.request(method, server.url + path, **options)) == recorded
    assert [(each.request, each.body) for each in player.calls] == [
        (each.request, each.body) for each in recorder.calls
    ]


def test_cookies_are_kept(same_three_times, server):
    server.routes["/"] = lambda handler: handler.reply(b"", ("Set-Cookie", "theme=dark"))
    assert same_three_times(lambda: requests.get(server.url).cookies.keys(), then=server.stop) == ["theme"]


@pytest.mark.parametrize("value", ["fake_value", '"bar:baz"', r'"\"bar:baz\""'])
def test_a_cookie_of_plain_words_keeps_its_value(same_three_times, server, value):
    server.routes["/"] = lambda handler: handler.reply(b"", ("Set-Cookie", f"fake={value}"))
    same_three_times(lambda: requests.get(server.url).cookies["fake"], then=server.stop)


def test_a_session_cookie_in_escaped_quotes_comes_back_without_them(same_three_times, server):
    value = "Zq81" + "xT:90pLm"
    server.routes["/"] = lambda handler: handler.reply(b"", ("Set-Cookie", f'sid="\\"{value}\\""'))

    def scenario():
        with requests.Session() as session, httpx.Client() as keeps_them:
            return [client.get(server.url).status_code for client in (session, keeps_them) * 2]

    same_three_times(scenario, then=server.stop)
    assert value not in cassettes.load("scenario").path.read_text()


def test_an_adapter_retries(same_three_times, server):
    server.routes["/"] = lambda handler: handler.reply(b"", status=200 if len(server.seen) % 3 == 0 else 503)

    def scenario():
        with requests.Session() as session:
            session.mount(
                "http://", requests.adapters.HTTPAdapter(max_retries=urllib3.Retry(status_forcelist=[503]))
            )
            response = session.get(server.url)
            return response.status_code, len(response.raw.retries.history)

    assert same_three_times(scenario, then=server.stop) == (200, 2)


@pytest.fixture
def url(project, server):
    with capture.record("c"):
        requests.get(url := f"{server.url}/numbers")
    server.stop()
    return url


@pytest.mark.parametrize(
    "options", [{"timeout": 0}, {"timeout": (1, 2, 3)}, {"headers": {"a b": "c\0"}}], ids=str
)
def test_a_mistake_that_urllib3_would_refuse_is_not_answered(url, options):
    with replay.use("c", unused="ignore") as tape, pytest.raises(ValueError):
        requests.get(url, **options)
    assert tape.calls == []


@pytest.mark.parametrize(
    ("owner", "method"),
    [
        (urllib3.HTTPConnectionPool, "_make_request"),
        (urllib3.connection.HTTPConnection, "request"),
        (http.client.HTTPConnection, "putrequest"),
        (http.client.HTTPConnection, "getresponse"),
        (requests.adapters.HTTPAdapter, "cert_verify"),
    ],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_a_tracer_below_the_adapter_sees_the_call(url, monkeypatch, owner, method):
    seen, real = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *args, **options: seen.append(1) or real(*args, **options))
    with replay.use("c"):
        requests.get(url)
    assert seen


def test_an_adapter_that_changes_the_request_misses(url):
    with pytest.raises(replay.Miss, match="range"), replay.use("c"), requests.Session() as session:
        session.adapters["http://"].add_headers = lambda request, **_: request.headers.update(
            Range="bytes=1-"
        )
        session.get(url)


def test_urllib3_still_logs(url, caplog):
    with caplog.at_level(logging.DEBUG, "urllib3"), replay.use("c"):
        requests.get(url)
    assert '"GET /numbers HTTP/1.1" 200' in caplog.text


# fieldtape: claim source="the README of responses" date=2026-12-25
@pytest.mark.parametrize("mock_first", [True, False])
def test_a_mock_answers_before_the_tape(url, mock_first):
    mock, tape = responses.RequestsMock(), replay.use("c", unused="ignore")
    mock.get(url, "typed")
    with mock if mock_first else tape, tape if mock_first else mock:
        assert requests.get(url).text == "typed"

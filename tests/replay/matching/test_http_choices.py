"""A request matches on all that its caller chose, and on nothing that its client added."""

import asyncio
import http.client
import socket
import socketserver
import tempfile
import threading
import time
import uuid
import warnings
from contextlib import closing, contextmanager
from email.utils import formatdate

import aiohttp
import httpx
import pytest
import requests
import yaml
from websockets.asyncio.client import connect as connect_async
from websockets.sync.client import connect
from websockets.sync.server import serve

import web
from fieldtape import capture, replay

KEY, OTHER_KEY = "k3y-0f-the-Sh0p-12345", "an0ther-k3y-Entirely-678"


@pytest.fixture
def send(project, server):
    server.routes["/"] = lambda handler: handler.reply(b"%d" % len(server.seen))
    with httpx.Client(base_url=server.url, verify=False) as client:
        yield lambda headers=None, path="/", **more: client.post(path, headers=headers, **more).text


def record(call):
    with capture.record("one"):
        return call()


def replayed(call, **options):
    with replay.use("one", unused="ignore", **options):
        return call()


def miss_of(call, **options):
    with pytest.raises(replay.Miss) as caught:
        replayed(call, **options)
    return str(caught.value)


def test_one_url_gives_each_accept_its_own_answer(send):
    types = [{"Accept": "application/json"}, {"Accept": "text/csv"}]
    answers = record(lambda: [send(each) for each in types])
    assert replayed(lambda: [send(each) for each in reversed(types)]) == answers[::-1]


@pytest.mark.parametrize(
    ("name", "value", "other"),
    [
        ("X-Tenant", "acme", "globex"),
        ("If-None-Match", '"a"', '"b"'),
        ("Accept-Language", "nb", "en"),
        ("Content-Type", "application/json", "text/plain"),
        ("Content-Type", "application/x-www-form-urlencoded", "text/plain"),
        ("Stripe-Version", "2020-08-27", "2024-06-20"),
        ("Cookie", "theme=dark", "theme=light"),
        ("Authorization", f"Bearer {KEY}", f"Token {KEY}"),
    ],
)
def test_a_chosen_header_that_is_changed_dropped_or_added_is_a_miss(send, name, value, other):
    record(lambda: (send({name: value}), send(path="/plain")))
    assert replayed(lambda: send({name.lower(): value})) == "1"
    for call in (lambda: send({name: other}), send, lambda: send({name: value}, "/plain")):
        report = miss_of(call)
        assert f'ignore=["{"theme" if name == "Cookie" else name.lower()}"]' in report
        assert KEY not in report
        assert replayed(call, ignore=[name.upper()])


def test_what_a_client_or_a_run_adds_is_not_compared(send):
    names = "User-Agent X-Request-ID traceparent X-Amz-Date X-Stainless-OS X-Correlation-Id"
    record(lambda: send({name: str(uuid.uuid4()) for name in names.split()}))
    assert replayed(send) == "1"
    browser = {"Sec-Fetch-Site": "same-site", "Accept-Language": "en-US", "Origin": "http://localhost:1"}
    assert replayed(lambda: send(browser)) == "1"


def test_an_idempotency_key_may_have_any_value_but_not_be_dropped(send):
    record(lambda: send({"Idempotency-Key": "one"}))
    assert replayed(lambda: send({"Idempotency-Key": "another"})) == "1"
    assert "header idempotency-key" in miss_of(send)


def test_the_letter_case_of_an_operation_matters(send):
    record(lambda: send({"SOAPAction": "GetPrice"}))
    assert replayed(lambda: send({"soapaction": "GetPrice"})) == "1"
    assert "+ getprice" in miss_of(lambda: send({"SOAPAction": "getprice"}))


def test_a_parts_type_is_compared_unless_a_client_may_have_guessed_it(send, server):
    def upload(*file):
        return lambda: send(files={"file": file})

    record(upload("chart.png", b"bytes", "image/png"))
    assert replayed(upload("chart.png", b"bytes")) == "1"
    assert replayed(lambda: requests.post(server.url, files={"file": ("chart.png", b"bytes")}).text) == "1"
    assert "type of part file" in miss_of(upload("chart.png", b"bytes", "image/jpeg"))

    record(upload("blob", b"{}", "application/json"))
    assert "- application/json" in miss_of(upload("blob", b"{}"))


def test_an_sdks_own_api_version_is_not_compared_but_the_callers_is(project, server, monkeypatch):
    import stripe

    server.routes["/v1/balance"] = lambda handler: handler.reply(b'{"object": "balance"}')

    def balance(**options):
        client = stripe.StripeClient(KEY, base_addresses={"api": server.url}, **options)
        return client.v1.balance.retrieve().object

    record(balance)
    assert "header stripe-version" in miss_of(lambda: balance(stripe_version="2020-08-27"))
    monkeypatch.setattr("stripe._api_version._ApiVersion.CURRENT", "2099-01-01.next")
    assert replayed(balance) == "balance"
    assert replayed(
        lambda: requests.get(f"{server.url}/v1/balance", headers={"Authorization": "Bearer x"})
    ).ok


@pytest.mark.parametrize(
    "with_key",
    [
        lambda key: {"headers": {"Authorization": f"Bearer {key}"}},
        lambda key: {"headers": {"X-Api-Key": f"{key}"}},
        lambda key: {"headers": {"Cookie": f"session={key}"}},
        lambda key: {"path": f"/?api_key={key}"},
    ],
    ids=["bearer", "header", "cookie", "query"],
)
def test_a_credential_may_be_missing_only_where_its_variable_is_unset(send, monkeypatch, with_key):
    record(lambda: send(**with_key(KEY)))
    assert replayed(lambda: send(**with_key(OTHER_KEY))) == "1"
    miss_of(send)
    miss_of(lambda: send(**with_key(None)))

    monkeypatch.setenv("SHOP_TOKEN", KEY)
    answer = record(lambda: send(**with_key(KEY)))
    miss_of(send)
    monkeypatch.delenv("SHOP_TOKEN")
    assert replayed(send) == replayed(lambda: send(**with_key(None))) == answer


def test_a_password_from_a_variable_is_known_inside_basic_credentials(send, monkeypatch):
    monkeypatch.setenv("SHOP_LOGIN", "hunter2")
    record(lambda: send(auth=("ann", "hunter2")))
    miss_of(send)
    monkeypatch.delenv("SHOP_LOGIN")
    assert replayed(send) == "1"


def test_the_keys_of_two_variables_get_their_own_answers(send, monkeypatch):
    monkeypatch.setenv("ADMIN_TOKEN", KEY)
    monkeypatch.setenv("GUEST_TOKEN", OTHER_KEY)
    record(lambda: [send({"X-Api-Key": key}) for key in (KEY, OTHER_KEY)])
    assert replayed(lambda: [send({"X-Api-Key": key}) for key in (OTHER_KEY, KEY)]) == ["2", "1"]


def test_two_sessions_are_told_apart_by_their_cookies_even_after_those_expire(project, server, monkeypatch):
    expires = formatdate(time.time() + 3600, usegmt=True)
    server.routes["/login"] = lambda handler: handler.reply(
        b"", ("Set-Cookie", f"sid={uuid.uuid4().hex}; Expires={expires}")
    )

    def visit(order):
        with requests.Session() as first, requests.Session() as second:
            for session in (first, second):
                session.get(f"{server.url}/login")
            return [session.get(f"{server.url}/count").text for session in (first, second)[::order]]

    assert record(lambda: visit(1)) == ["3", "4"]
    tomorrow = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert replayed(lambda: visit(-1)) == ["4", "3"]


@pytest.mark.parametrize("part", [lambda text: {"path": f"/?{text}"}, lambda text: {"content": text}])
def test_the_values_of_a_repeated_key_keep_their_order(send, part):
    record(lambda: send(**part("sort=a&page=1&sort=b")))
    assert replayed(lambda: send(**part("page=1&sort=a&sort=b"))) == "1"
    assert "sort:  - a, b" in miss_of(lambda: send(**part("sort=b&page=1&sort=a")))


def test_an_imported_recording_marks_no_choices_and_is_matched_without_them(send, project, server):
    request = {
        "method": "POST",
        "uri": f"{server.url}/?a=1&a=2",
        "headers": {"X-Tenant": ["acme"]},
        "body": None,
    }
    response = {"status": {"code": 200, "message": "OK"}, "headers": {}, "body": {"string": "old"}}
    path = project.cassette("one")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        yaml.safe_dump({"version": 1, "interactions": [{"request": request, "response": response}]})
    )
    with warnings.catch_warnings(action="ignore"):
        assert replayed(lambda: send({"Accept": "text/csv"}, "/?a=2&a=1")) == "old"


@pytest.mark.parametrize(
    "part",
    [lambda n: {"json": {"port": n}}, lambda n: {"data": {"port": n}}, lambda n: {"path": f"/?port={n}"}],
)
def test_ignoring_the_port_keeps_a_key_of_that_name(send, part):
    record(lambda: send(**part(80)))
    miss_of(lambda: send(**part(81)), ignore=["port"])
    assert replayed(lambda: send(**part(81)), ignore=["$..port"]) == "1"


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, where):
        super().__init__("localhost")
        self.where = where

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(self.where)


def by_http_client(path):
    with closing(UnixConnection(path)) as connection:
        connection.request("GET", "/name")
        return connection.getresponse().read().decode()


def by_httpx(path):
    with httpx.Client(transport=httpx.HTTPTransport(uds=path, verify=False)) as client:
        return client.get("http://localhost/name").text


def by_aiohttp(path):
    async def get():
        async with aiohttp.ClientSession(connector=aiohttp.UnixConnector(path)) as session:
            return await (await session.get("http://localhost/name")).text()

    return asyncio.run(get())


@contextmanager
def unix_server(path, name):
    class Handler(web.Handler):
        disable_nagle_algorithm = False

        def do_GET(self):
            self.reply(name, ("Connection", "close"))

    with socketserver.UnixStreamServer(path, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield
        server.shutdown()


@pytest.mark.parametrize("get", [by_http_client, by_httpx, by_aiohttp])
def test_each_unix_socket_gives_its_own_answer_in_another_temporary_folder(project, get):
    with tempfile.TemporaryDirectory() as old, unix_server(f"{old}/a", b"A"), unix_server(f"{old}/b", b"B"):
        record(lambda: (get(f"{old}/a"), get(f"{old}/b")))
    with tempfile.TemporaryDirectory() as new:
        assert replayed(lambda: (get(f"{new}/b"), get(f"{new}/a"))) == ("B", "A")
        assert "socket:" in miss_of(lambda: get(f"{new}/c"))


def ws_sync(url, tenant):
    with connect(url, additional_headers={"X-Tenant": tenant}, subprotocols=["chat"]) as connection:
        with pytest.raises(TimeoutError):
            connection.recv(0.03)
        return connection.recv()


def ws_async(url, tenant):
    async def talk():
        async with connect_async(url, additional_headers={"X-Tenant": tenant}, subprotocols=["chat"]) as peer:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(peer.recv(), 0.03)
            return await peer.recv()

    return asyncio.run(talk())


def ws_aiohttp(url, tenant):
    async def talk():
        options = {"headers": {"X-Tenant": tenant}, "protocols": ["chat"]}
        async with aiohttp.ClientSession() as session, session.ws_connect(url, **options) as peer:
            with pytest.raises(TimeoutError):
                await peer.receive(0.03)
            return await peer.receive_str()

    return asyncio.run(talk())


@pytest.mark.parametrize(
    ("first", "then"), [(ws_sync, ws_async), (ws_async, ws_aiohttp), (ws_aiohttp, ws_sync)]
)
def test_a_websocket_matches_its_handshake_and_a_late_message_is_late_again(project, first, then):
    def greet(connection):
        time.sleep(0.4)
        connection.send(connection.request.headers["X-Tenant"])
        list(connection)

    with serve(greet, "127.0.0.1", 0, subprotocols=["chat"]) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        record(lambda: first(url, "acme"))
    assert replayed(lambda: then(url, "acme")) == "acme"
    assert "header x-tenant:  - acme" in miss_of(lambda: then(url, "globex"))


@pytest.mark.parametrize(
    ("agent", "same", "other"),
    [
        ("shop-bot/1.2", "shop-bot/2.0.dev1+g12ab", "other-bot/1.2"),
        ("shop v1.2 (Linux-6.1; CPython 3.11) eu", "shop v3.0 (Darwin; PyPy 3.12) eu", "shop v1.2 us"),
        ("python-requests/2.31 shop/1", "python-httpx/0.28 shop/2 Python/3.13", "python-requests/2.31"),
        (
            "Mozilla/5.0 (iPhone) Safari/604.1",
            "Mozilla/5.0 (iPhone) Safari/605",
            "Mozilla/5.0 (X11) Safari/1",
        ),
        ("curl/8.1", "Boto3/1.34 md/Botocore#1.34 os/linux#6.1 cfg/retry-mode#legacy", "shop-bot"),
    ],
)
def test_the_callers_own_part_of_a_user_agent_is_compared(send, agent, same, other):
    record(lambda: send({"User-Agent": agent}))
    assert replayed(lambda: send({"User-Agent": same})) == "1"
    assert 'ignore=["user-agent"]' in miss_of(lambda: send({"User-Agent": other}))

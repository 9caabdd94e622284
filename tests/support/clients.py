"""Every supported HTTP client behind one function, each used as its own manual says."""

import asyncio
import http.client
import ssl
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from urllib.parse import urlsplit

import aiohttp
import httplib2
import httpx
import httpx2
import requests
import trio
import urllib3
from botocore.awsrequest import AWSRequest
from botocore.httpsession import URLLib3Session
from tornado import httpclient


@dataclass
class Fetch:
    """A request, and then what its caller saw."""

    url: str
    method: str = "GET"
    body: bytes | None = None
    headers: dict = field(default_factory=dict)
    follow: bool = False
    timeout: float = 10
    ca: str | None = None
    #: Called at each chunk. If it returns true, the caller hangs up.
    at_chunk: Callable = field(default=lambda: None, compare=False)

    status: int | None = None
    twice: str | None = None
    chunks: list = field(default_factory=list, compare=False)
    content: bytes = b""
    error: type | None = None

    def head(self, status, values):
        self.status, self.twice = status, ",".join(values).replace(" ", "")

    def take(self, chunk):
        self.chunks.append(bytes(chunk))
        self.content += chunk
        return self.at_chunk()

    def read(self, chunks):
        any(self.take(chunk) for chunk in chunks)

    async def read_async(self, chunks):
        async for chunk in chunks:
            if self.take(chunk):
                break

    @property
    def tls(self):
        return _context(self.ca)


@cache
def _context(ca):
    return ssl.create_default_context(cafile=ca)


def with_httpx(module, it):
    with (
        module.Client(verify=it.tls, timeout=it.timeout, follow_redirects=it.follow) as client,
        client.stream(it.method, it.url, content=it.body, headers=it.headers) as response,
    ):
        it.head(response.status_code, response.headers.get_list("x-twice"))
        it.read(response.iter_bytes())


async def with_async_httpx(module, it):
    async with (
        module.AsyncClient(verify=it.tls, timeout=it.timeout, follow_redirects=it.follow) as client,
        client.stream(it.method, it.url, content=it.body, headers=it.headers) as response,
    ):
        it.head(response.status_code, response.headers.get_list("x-twice"))
        await it.read_async(response.aiter_bytes())


def with_requests(it):
    options = {"timeout": it.timeout, "allow_redirects": it.follow, "verify": it.ca or True, "stream": True}
    with requests.request(it.method, it.url, data=it.body, headers=it.headers, **options) as response:
        it.head(response.status_code, response.raw.headers.getlist("x-twice"))
        it.read(response.iter_content(None))


def with_urllib3(it):
    with urllib3.PoolManager(ca_certs=it.ca, timeout=it.timeout) as pool:
        options = {"retries": it.follow and 3, "redirect": it.follow, "preload_content": False}
        with closing(
            pool.request(it.method, it.url, body=it.body, headers=it.headers, **options)
        ) as response:
            response.enforce_content_length = True  # the default from 2.0 on
            it.head(response.status, response.headers.getlist("x-twice"))
            it.read(response.stream(2**16, decode_content=True))


def with_botocore(it):
    with closing(URLLib3Session(verify=it.ca or True, timeout=it.timeout)) as session:
        headers = {**it.headers, **({"Expect": "100-continue"} if it.body else {})}
        response = session.send(AWSRequest(it.method, it.url, headers, it.body, stream_output=True).prepare())
        response.raw.enforce_content_length = True  # as botocore's StreamingBody does
        with closing(response.raw):
            it.head(response.status_code, response.raw.headers.getlist("x-twice"))
            it.read(response.raw.stream(2**16))


def _read_plain(it, response):
    with response:
        it.head(response.status, response.headers.get_all("x-twice", []))
        it.read([response.read()] if response.length else iter(response.read1, b""))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def with_urllib(it):
    handlers = [] if it.follow else [_NoRedirects]
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=it.tls), *handlers)
    try:
        response = opener.open(
            urllib.request.Request(it.url, it.body, it.headers, method=it.method), timeout=it.timeout
        )
    except urllib.error.HTTPError as error:
        with error:
            return _read_plain(it, error.fp)
    return _read_plain(it, response)


def with_http_client(it):
    url = urlsplit(it.url)
    secure = partial(http.client.HTTPSConnection, context=it.tls)
    connect = secure if url.scheme == "https" else http.client.HTTPConnection
    with closing(connect(url.netloc, timeout=it.timeout)) as connection:
        connection.request(it.method, it.url.partition(url.netloc)[2], it.body, it.headers)
        _read_plain(it, connection.getresponse())


def with_httplib2(it):
    with closing(httplib2.Http(timeout=it.timeout, ca_certs=it.ca)) as client:
        client.follow_redirects = it.follow
        response, content = client.request(it.url, it.method, it.body, it.headers)
        it.head(response.status, [response.get("x-twice", "")])
        it.read([content])


async def with_aiohttp(it):
    options = {"allow_redirects": it.follow, "ssl": it.tls, "data": it.body, "headers": it.headers}
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_read=it.timeout)) as session,
        session.request(it.method, it.url, **options) as response,
    ):
        it.head(response.status, response.headers.getall("x-twice", []))
        await it.read_async(response.content.iter_chunked(2**16))


async def with_tornado(it):
    options = {"follow_redirects": it.follow, "request_timeout": it.timeout, "ssl_options": it.tls}
    with closing(httpclient.AsyncHTTPClient(force_instance=True)) as client:
        response = await client.fetch(
            it.url,
            False,
            method=it.method,
            body=it.body,
            headers=it.headers,
            streaming_callback=it.take,
            **options,
        )
        it.head(response.code, response.headers.get_list("x-twice"))


CLIENTS = {
    "httpx": partial(with_httpx, httpx),
    "httpx2": partial(with_httpx, httpx2),
    "httpx-async": lambda it: asyncio.run(with_async_httpx(httpx, it)),
    "httpx2-async": lambda it: asyncio.run(with_async_httpx(httpx2, it)),
    "httpx2-trio": lambda it: trio.run(with_async_httpx, httpx2, it),
    "requests": with_requests,
    "urllib3": with_urllib3,
    "botocore": with_botocore,
    "urllib": with_urllib,
    "http.client": with_http_client,
    "httplib2": with_httplib2,
    "aiohttp": lambda it: asyncio.run(with_aiohttp(it)),
    "tornado": lambda it: asyncio.run(with_tornado(it)),
}


def fetch(client, url, **options):
    """What a client saw. An error is part of that, by its type."""
    it = Fetch(url, **options)
    try:
        CLIENTS[client](it)
    except Exception as error:
        it.error = type(error)
        it.exception = error
    return it

"""A suite as people write them for pytest-recording. Tests copy it into a project, and run it there."""

import asyncio
import gzip
import io
import os
import socket
import subprocess
import urllib.request

import aiohttp
import httpx
import pytest
import requests

URL = os.environ.get("SUITE_URL")
KEY = os.environ.get("SUITE_KEY")
RUN = os.environ.get("SUITE_RUN")


@pytest.fixture(scope="module")
def vcr_config():
    return {"filter_headers": ["authorization"], "filter_query_parameters": [("nonce", "X")]}


@pytest.mark.vcr
def test_plain(vcr):
    assert requests.get(f"{URL}/numbers?nonce={RUN}", headers={"Authorization": KEY}).json()["price"] == 1.1
    assert subprocess.check_output(["echo", "live"]) == b"live\n"
    assert (len(vcr.requests), "authorization" in vcr.requests[0].headers) == (1, False)


@pytest.mark.vcr
class TestClass:
    @pytest.mark.parametrize("word", ["a/b", "x" * 300])
    def test_parameters(self, word):
        assert httpx.post(f"{URL}/echo", content=word).text == word

    def test_async(self):
        async def both():
            async with aiohttp.ClientSession() as session, httpx.AsyncClient() as client:
                first = await (await session.get(f"{URL}/redirect")).read()
                return first == (await client.get(f"{URL}/packed?as=gzip")).content

        assert asyncio.run(both())


@pytest.mark.vcr
def test_another_body():
    assert requests.post(f"{URL}/numbers", json={"run": RUN}).ok


@pytest.mark.vcr(match_on=["method", "path", "body"], filter_post_data_parameters=["run"])
def test_by_body():
    for word in ("a", "b") if RUN == "1" else ("b", "a"):
        assert f"word={word}" in requests.post(f"{URL}/echo", data={"word": word, "run": RUN}).text


@pytest.mark.vcr(match_on=["method", "by_colour"])
def test_custom_matcher():
    assert requests.get(f"{URL}/run{RUN}", headers={"Colour": "red"}).text.startswith("GET /run1")


@pytest.mark.vcr(allow_playback_repeats=True, decode_compressed_response=True)
@pytest.mark.default_cassette("shared.yaml")
def test_repeats():
    assert len({requests.get(f"{URL}/packed?as=gzip").content for _ in range(int(RUN))}) == 1


@pytest.mark.vcr("shared.yaml")
def test_extra_cassette():
    assert requests.get(f"{URL}/packed?as=gzip").ok


@pytest.mark.vcr(serializer="json")
def test_json():
    with urllib.request.urlopen(f"{URL}/numbers") as response:
        assert response.status == 200


@pytest.mark.vcr(match_on=["method", "uri", "body"])
def test_odd_requests():
    async def with_a_dict():
        async with aiohttp.ClientSession() as session:
            return (await session.post(f"{URL}/numbers", json={"a": "b"})).status

    assert asyncio.run(with_a_dict()) == 200
    assert httpx.get(f"{URL}/numbers?").is_success
    for body in (io.BytesIO(b"file"), iter([b"pie", b"ces"])):
        assert requests.post(f"{URL}/numbers", data=body).ok
    packed = gzip.compress(b"packed", mtime=0)
    assert requests.post(f"{URL}/numbers", data=packed, headers={"Content-Encoding": "gzip"}).ok


@pytest.mark.vcr
def test_compressed_answers_stay_so():
    response = requests.get(f"{URL}/packed?as=gzip")
    assert response.headers["Content-Encoding"] == "gzip"
    with urllib.request.urlopen(f"{URL}/packed?as=gzip") as raw:
        assert gzip.decompress(raw.read()) == response.content
    assert httpx.get(f"{URL}/packed?as=deflate").content == response.content


def scrub(response):
    response["body"]["string"] = b"scrubbed"
    response["headers"] = {}
    return response


def without_the_run(request):
    request.uri = request.uri.partition("?")[0]
    return request


@pytest.mark.vcr(before_record_response=scrub, before_record_request=without_the_run)
def test_hooks():
    assert (requests.get(f"{URL}/numbers?run={RUN}").text == "scrubbed") is (RUN != "1")


@pytest.mark.vcr(ignore_localhost=True)
def test_ignored_hosts_stay_live(vcr):
    with socket.socket() as closed, pytest.raises(requests.ConnectionError):
        closed.bind(("127.0.0.1", 0))
        requests.get(f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert len(vcr) == 0


@pytest.mark.vcr(record_mode="none")
def test_a_miss_is_vcrpys_own():
    from vcr.errors import CannotOverwriteExistingCassetteException

    with pytest.raises(CannotOverwriteExistingCassetteException):
        requests.get(f"{URL}/never")


@pytest.mark.block_network(allowed_hosts=["localhost"])
def test_block_network(vcr):
    with pytest.raises(RuntimeError, match="Network is disabled"), socket.socket() as blocked:
        blocked.connect(("127.0.0.1", int(URL.rpartition(":")[2])))
    assert vcr is None


class TestElsewhere:
    @pytest.fixture
    def vcr_cassette_dir(self):
        return os.path.join(os.path.dirname(__file__), "elsewhere")

    @pytest.mark.vcr
    def test_it(self, vcr):
        assert requests.get(f"{URL}/numbers").ok

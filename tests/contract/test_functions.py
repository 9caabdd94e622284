import asyncio
import inspect
import sys

import pytest

import shop
from fieldtape import capture, cassettes, replay
from shop import cached, lookup

NAMES = [f"shop.{each}" for each in ("lookup", "lookup_later", "cached", "Client.find")]


def raised(name):
    with pytest.raises((LookupError, OSError)) as caught:
        lookup(name)
    return caught.type, str(caught.value), vars(caught.value)


def timed_out():
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(shop.lookup_later("slow"), 0.05))


SCENARIOS = {
    **{name: lambda name=name: repr(lookup(name)) for name in ("plain", "bytes", "dates", "classes")},
    "fields that were set": lambda: lookup("classes")[1].model_dump(exclude_unset=True),
    "private and generic": lambda: lookup("hidden"),
    "its own exception": lambda: raised("other"),
    "an OSError": lambda: raised("file"),
    "a registry": lambda: shop.TOOLS["lookup"]("bytes"),
    "async": lambda: asyncio.run(shop.lookup_later("bytes")),
    "cancelled": timed_out,
    "a cache": lambda: cached("bytes"),
    "a method": lambda: shop.Client().find("bytes"),
    "its signature": lambda: (str(inspect.signature(lookup)), inspect.iscoroutinefunction(shop.lookup_later)),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_caller_sees_the_same_and_nothing_runs(same_three_times, name):
    code = lookup.__code__
    same_three_times(
        SCENARIOS[name], then=lambda: (shop.calls.clear(), cached.cache_clear()), functions=NAMES
    )
    assert (shop.calls, lookup.__code__, hasattr(lookup, "__wrapped__")) == ([], code, False)


def test_arguments_match_after_binding(project):
    with capture.record("f", functions=NAMES):
        lookup("bytes", a=1, b=2)
    with replay.use("f", functions=NAMES):
        lookup(b=2, detail=False, a=1, name="bytes")
    with (
        pytest.raises(replay.Miss, match=r"argument detail: +- false\n +\+ true"),
        replay.use("f", functions=NAMES),
    ):
        lookup("bytes", True, a=1, b=2)


def test_a_closure_with_an_ignored_argument_and_a_call_of_its_own(project):
    options = {"functions": ["shop.step"], "ignore": ["connection"]}
    with (
        pytest.raises(replay.Miss, match=r"ignore=\['connection'\]"),
        capture.record("f", functions=["shop.step"]),
    ):
        shop.step(sys.stdout)
    with capture.record("f", **options):
        first = shop.step(sys.stdout)
    assert [each.kind for each in cassettes.load("f").interactions] == ["function"]
    with replay.use("f", **options):
        assert shop.step(sys.stderr) == first


def test_a_value_that_cannot_be_stored(project):
    error = pytest.raises(cassettes.FieldtapeError, match=r"the result\['rows'\]\[0\] is a")
    with error, capture.record("f", functions=NAMES):
        lookup("a socket")
    assert project.stored() == []


@pytest.mark.parametrize("name", ["this:x", "subprocess:Popen", "os:system", "builtins:SystemExit"])
def test_a_cassette_imports_and_runs_nothing(project, name):
    project.write(
        "tests/cassettes/f.yaml",
        f"""
        fieldtape: 1
        claim: {{source: a test, date: 2026-01-01}}
        max_age: 9999w
        interactions:
          - kind: function
            request: {{function: shop.cached}}
            arguments: '{{"name": "a"}}'
            result: '{{"$class": "{name}", "args": "touch ran"}}'
        """,
    )
    with pytest.raises(replay.Miss, match="cannot be given back"), replay.use("f", functions=NAMES):
        cached("a")
    assert "this" not in sys.modules

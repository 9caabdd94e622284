"""A replayed function is served unnamed, on the right object, and with all that the real one did."""

import asyncio
import importlib
import sqlite3
import sys
import tempfile
import time
import uuid
from collections import OrderedDict
from pathlib import Path
from unittest import mock

import pytest

from fieldtape import capture, cassettes, replay
from fieldtape.capture.kinds.function.files import NamedFiles

TOOLS = """
import asyncio, dataclasses, datetime, os, secrets, socket, sqlite3, threading, time, uuid
import httpx

ran = []

def refund(order):
    ran.append(order)
    return f"refunded {order}"

def change(value, how):
    ran.append(how)
    return eval(how)

async def collect(into, item):
    await asyncio.sleep(0.001)
    into.append(item)

@dataclasses.dataclass(slots=True)
class Cart:
    items: list
    note: str = ""

class Db:
    def __init__(self, region, password="hunter"):
        self.region, self.password, self.calls, self.log, self.conn = region, password, 0, [], None
        self.id, self.made, self.when = uuid.uuid4(), time.monotonic(), datetime.datetime.now()
        self.tag, self.lock, self.env = secrets.token_hex(8), threading.Lock(), dict(os.environ)
    def name(self):
        ran.append(self)
        return self.region
    def use(self, region):
        self.region = region
        return self
    def query(self, text):
        self.conn = self.conn or Link(self.region)
        self.conn.sent += 1
        self.calls += 1
        self.log.append(text)
        return f"{text} in {self.region}"
    @classmethod
    def kind(cls):
        return cls.__name__

class Link:
    def __init__(self, to): self.to, self.sent = to, 0

class Replica(Db): ...

class Slim:
    __slots__ = ("_region",)
    def __init__(self, region): self._region = region
    def name(self): return self._region

@dataclasses.dataclass
class Site:
    region: str
    id: uuid.UUID = dataclasses.field(default_factory=uuid.uuid4)
    def name(self): return self.region

class Api:
    def __init__(self, region): self.http = httpx.URL(f"http://{region}.example")
    def name(self): return self.http.host[:2]

class Opaque:
    def __init__(self, connection): self.connection = connection
    def name(self): return self.connection.execute("select * from t").fetchone()[0]

class Several(ExceptionGroup): ...

def fail(how):
    class Hidden(OSError): ...
    try:
        if how == "foreign":
            with socket.socket() as held:
                raise Hidden(held)
        raise TimeoutError("slow")
    except OSError as error:
        if how == "context":
            raise KeyError("k")
        if how == "none":
            raise KeyError("k") from None
        if how == "group":
            error.add_note("inner")
            raise Several("many", [error, ExceptionGroup("deep", [ValueError(1)])])
        failure = RuntimeError("failed")
        failure.add_note("try again")
        raise failure from error
"""
METHODS = [f"tools.{each}.name" for each in ("Db", "Slim", "Site", "Api", "Opaque")]
METHODS += ["tools.Db.query", "tools.Db.use", "tools.Db.kind"]


@pytest.fixture
def tools(project, monkeypatch):
    project.write("tools.py", TOOLS)
    monkeypatch.syspath_prepend(project.root)
    yield importlib.import_module("tools")
    sys.modules.pop("tools", None)


@pytest.fixture
def refunded(tools):
    with capture.record("refund", functions=["tools:refund"]):
        tools.refund(7)
    tools.ran.clear()


def test_a_function_that_the_cassette_holds_is_served_unnamed(tools, refunded):
    with replay.use("refund") as tape:
        assert tools.refund(7) == "refunded 7"
    with pytest.raises(replay.Miss), replay.use("refund"):
        tools.refund(8)
    assert (tools.ran, tape.tool_calls.names) == ([], ["refund"])


def test_an_exit_is_replayed(tools):
    how = "__import__('sys').exit(3)"
    with capture.record("exit", functions=["tools.change"]), pytest.raises(SystemExit):
        tools.change(None, how)
    with replay.use("exit"), pytest.raises(SystemExit) as caught:
        tools.change(None, how)
    assert (caught.value.code, tools.ran) == (3, [how])


@pytest.mark.parametrize(
    ("old", "new", "shown"), [(b"old %s", b"new %s", "+ new"), (b"\0old%.0s", b"\0new%.0s", "+ sha256:")]
)
def test_a_temporary_file_that_an_argument_names_must_have_its_content(tools, old, new, shown):
    def count(content):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "report").write_bytes(content % str(uuid.uuid4()).encode())
            return tools.change([Path(folder, "report")], "len(value)")

    with capture.record("file", functions=["tools.change"]):
        count(old)
    with replay.use("file"):
        assert count(old) == 1
    with pytest.raises(replay.Miss, match=r"file of argument value\[0\]") as caught, replay.use("file"):
        count(new)
    assert shown in str(caught.value)


@pytest.mark.parametrize(
    "how", ["__import__('pathlib').Path(value).write_text('made')", "os.system(f'echo made > {value}')"]
)
def test_a_file_that_a_function_wrote_comes_back_and_is_not_compared(tools, how):
    def download_and_measure():
        with tempfile.NamedTemporaryFile() as file:
            tools.change(file.name, how)
            assert Path(file.name).read_text().strip() == "made"
            return tools.change(file.name, "os.path.getsize(value)")

    with capture.record("file", functions=["tools.change"]):
        size = download_and_measure()
    with replay.use("file"):
        assert download_and_measure() == size > 0


def export(tools, folder):
    Path(folder, "old").touch()
    tools.change(folder, r"os.system(f'cd {value} && rm old && mkdir -p a/b && printf \'\\377\' > a/data')")
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*"))


def test_what_a_function_did_in_a_temporary_folder_comes_back(tools):
    for block in (capture.record("export", functions=["tools.change"]), replay.use("export")):
        with block, tempfile.TemporaryDirectory() as folder:
            assert export(tools, folder) == ["a", "a/b", "a/data"]
            assert Path(folder, "a/data").read_bytes() == b"\xff"
    assert len(tools.ran) == 1


@pytest.mark.parametrize("name", ["../escaped", "link/escaped", "{outside}/escaped"])
def test_a_recording_cannot_write_outside_the_named_folder(project, tmp_path, name):
    folder = tmp_path / "named"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    files = NamedFiles({"to": folder}, folder / "project")
    with pytest.raises(ValueError, match="outside to"):
        files.restore({"to": {name.format(outside=tmp_path): b"x"}})
    assert not (tmp_path / "escaped").exists()


def test_it_is_hooked_when_the_code_imports_it(tools, refunded):
    del sys.modules["tools"]
    with replay.use("refund", unused="ignore"), replay.use("refund"):
        assert "tools" not in sys.modules
        from tools import ran, refund

        assert (refund(7), ran) == ("refunded 7", [])
    assert (refund(9), ran) == ("refunded 9", [9])


def test_it_is_served_inside_another_tape(tools, refunded):
    with capture.record("other", functions=["tools.change"]):
        tools.change(1, "1")
    with replay.use("refund"), replay.use("other", unused="ignore"):
        assert tools.refund(7) == "refunded 7"
    assert tools.ran == ["1"]


def test_it_is_served_under_the_marker(project, refunded):
    test = "import pytest\n@pytest.mark.fieldtape('refund')\ndef test_it():\n"
    project.write("tests/test_app.py", f"{test}    import tools; assert tools.refund(7) and not tools.ran")
    assert "1 passed" in project.pytest()


@pytest.mark.cold
def test_a_thread_that_outlives_the_tape_does_not_run_it(project, refunded):
    script = """
import threading, tools
from fieldtape import replay
ended = threading.Event()
with replay.use("refund", unused="ignore"):
    (late := threading.Thread(target=lambda: ended.wait() and tools.refund(7))).start()
ended.set(), late.join(), print(tools.ran, flush=True)
"""
    assert project.python("-c", script, status=1).stdout == "[]\n"


def test_one_that_cannot_be_hooked_is_an_error(project, tools, refunded):
    del tools.refund
    with pytest.raises(cassettes.FieldtapeError, match="could run for real"), replay.use("refund"):
        pass
    with replay.use("refund", passthrough=["tools:refund"], unused="ignore"):
        pass
    del sys.modules["tools"]
    with pytest.raises(replay.Miss, match="loaded without an import"), replay.use("refund"):
        spec = importlib.util.spec_from_file_location("tools", project.root / "tools.py")
        sys.modules["tools"] = module = importlib.util.module_from_spec(spec)
        exec(TOOLS, vars(module))


def test_both_spellings_are_one_function_and_no_sleep_is_seen(tools, refunded):
    both = ["tools.refund", "tools:refund"]
    with replay.use("refund", functions=both, pace=1) as tape, mock.patch("time.sleep") as sleep:
        tools.refund(7)
    assert (len(tape.tool_calls), sleep.call_count, time.sleep is sleep) == (1, 0, False)


@pytest.mark.parametrize("kind", ["Db", "Slim", "Site", "Api"])
def test_each_object_gets_its_own_answer(project, tools, kind):
    make = getattr(tools, kind)
    with capture.record("db", functions=METHODS):
        make("eu").name(), make("us").name()
    with replay.use("db"):
        assert (make("us").name(), make("eu").name()) == ("us", "eu")
    assert "hunter" not in project.cassette("db").read_text()


def test_another_object_or_class_misses(tools):
    with capture.record("db", functions=METHODS):
        tools.Db("eu").name(), tools.Db.kind(), tools.Replica.kind()
    with pytest.raises(replay.Miss, match=r'self.region: +- "eu"\n +\+ "us"'), replay.use("db"):
        assert (tools.Replica.kind(), tools.Db.kind()) == ("Replica", "Db")
        tools.Db("us").name()
    with replay.use("db", ignore=["region"], unused="ignore"):
        assert tools.Db("us").name() == "eu"


def test_what_a_method_changes_comes_back_and_does_not_fix_the_order(tools):
    with capture.record("db", functions=METHODS):
        db = tools.Db("eu")
        db.query("a"), db.query("b"), db.name(), db.use("us").name()
    with replay.use("db"):
        db = tools.Db("eu")
        assert [db.query("a"), db.query("b"), db.name(), db.use("us").name()] == [
            "a in eu",
            "b in eu",
            "eu",
            "us",
        ]
    with replay.use("db", unused="ignore"):
        db = tools.Db("eu")
        assert (db.query("b"), db.query("a"), db.calls, db.log) == ("b in eu", "a in eu", 2, ["b", "a"])
    with pytest.raises(replay.Miss, match="by now"), replay.use("db"):
        tools.Db("eu").name()


def test_objects_that_cannot_be_told_apart_are_refused(project, tools):
    def opened(name):
        connection = sqlite3.connect(":memory:")
        connection.execute(f"create table t as select '{name}'")
        return tools.Opaque(connection)

    eu, us = opened("eu"), opened("us")
    error = pytest.raises(cassettes.FieldtapeError, match=r"cannot tell apart(?s:.*)ignore=\['self'\]")
    with error, capture.record("db", functions=METHODS):
        eu.name(), us.name()
    eu.connection.close(), us.connection.close()
    assert project.stored() == []


@pytest.mark.parametrize(
    ("make", "how"),
    [
        (lambda tools: [1], "value.append(2)"),
        (lambda tools: [{"n": 2}, {"n": 1}], "value.sort(key=str), value[1].update(m=3)"),
        (lambda tools: {"a": 1, "b": {(1, 2): []}}, "value.pop('a'), value['b'][1, 2].append(b'x')"),
        (lambda tools: OrderedDict(a=1, b=2), "value.move_to_end('a')"),
        (
            lambda tools: ({1, 2}, bytearray(b"a")),
            "value[0].remove(1), value[0].add(3), value[1].extend(b'b')",
        ),
        (lambda tools: tools.Cart([]), "value.items.append(Cart([1])), setattr(value, 'note', 'paid')"),
    ],
)
def test_a_changed_argument_comes_back(tools, same_three_times, make, how):
    def scenario():
        value = make(tools)
        return tools.change(value, how), repr(value)

    same_three_times(scenario, then=tools.ran.clear, functions=["tools.change"])
    assert tools.ran == []


def test_changed_and_returned_objects_stay_the_same_objects(tools, same_three_times):
    def scenario():
        first, second = {"n": 2}, {"n": 1}
        rows = [first, second]
        return tools.change(rows, "value.reverse() or value") is rows, rows[0] is second

    assert same_three_times(scenario, then=tools.ran.clear, functions=["tools.change"]) == (True, True)


def test_calls_that_overlap_change_one_list_once_each(tools, same_three_times):
    async def scenario():
        found = []
        await asyncio.gather(*(tools.collect(found, item) for item in "abc"))
        return sorted(found)

    same_three_times(lambda: asyncio.run(scenario()), then=tools.ran.clear, functions=["tools.collect"])


def test_a_change_that_cannot_be_stored_fails_the_recording(project, tools):
    error = pytest.raises(cassettes.FieldtapeError, match=r"what it left in value\[0\] is a object")
    with error, capture.record("c", functions=["tools.change"]):
        tools.change([], "value.append(object())")
    assert project.stored() == []


def links(error):
    members = [links(each) for each in getattr(error, "exceptions", ())]
    return error and (
        type(error).__name__,
        str(error),
        getattr(error, "__notes__", None),
        error.__suppress_context__,
        error.__cause__ is error.__context__,
        links(error.__cause__),
        links(error.__context__),
        members,
    )


@pytest.mark.parametrize("how", ["cause", "context", "none", "group", "foreign"])
def test_an_exception_keeps_its_cause_context_and_notes(tools, same_three_times, how):
    def scenario():
        try:
            raise ZeroDivisionError("the caller's own")
        except ZeroDivisionError:
            with pytest.raises((RuntimeError, KeyError, ExceptionGroup)) as caught:
                tools.fail(how)
        return links(caught.value)

    same_three_times(scenario, then=tools.ran.clear, functions=["tools.fail"])

"""Each pair is captured from a real command or server, and then compared."""

import json
import subprocess
from dataclasses import replace

import httpx
import pytest

from fieldtape import capture, cassettes
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.drift.comparison import compare


def printed(*texts):
    with capture.record("c"):
        for text in texts:
            subprocess.run(["cat", "-"], input=text.encode(), capture_output=True)
    # The input is no part of the comparison, so equal requests come together as takes would.
    return [
        replace(each, events=[e for e in each.events if e.channel != "stdin"])
        for each in cassettes.load("c").interactions
    ]


def verdict(old, new):
    return compare(old, new, load_settings(), count_is_shape=True)


WORDING = [
    ('{"a": 1, "b": "hello"}', '{\n "b": "a longer sentence", "a": 2.5\n}'),
    ('{"id": "a3f9c1e", "n": [1]}', '{"id": "1234567", "n": []}'),
    ('{"at": "2026-01-02T03:04:05Z"}', '{"at": "2027-11-12T13:14:15.678Z"}'),
    ('{"a": 1}\n\nsession_id: 20260825_ab12\n', '{"a": 1}\n\nsession_id: other\n'),
    ('tool 1.2 (took 3 ms)\n{"a": 1}', 'tool 1.3 (took 45 ms)\n{"a": 1}'),
    ('Here is the JSON:\n{"a": 1}', 'Sure thing!\n{"a": 1}'),
    ('[{"a": 1}, {"a": 1, "b": 2}]', '[{"a": 1}]'),
    ('[{"a": null}, {"a": "x"}]', '[{"a": null}]'),
    ('{"a": 1}\n{"a": 2}\n', '{"a": 3}\n'),
    ('{"2026-01-01": {"n": 1}}', '{"2026-01-02": {"n": 1}, "2026-01-03": {"n": 2}}'),
    ('{"text": "hello there"}', '{"text": "https://example.com"}'),
    ("NAME   AGE\nweb    3\n", "NAME        AGE\ndatabase    12\ncache       1\n"),
    ("NAME   AGE\nweb    3\n", "NAME   AGE\n"),
    ("ann,admin\nbob,user\n", "eve,user\njoe,user\nsue,admin\n"),
    ("Hello", '"Hello"'),
    ('{"host": "my server", "v": "1.10"}', '{"host": "web1", "v": "1.10.1"}'),
    ("a==1.0\nb==2.0\n", "a==1.0\nc==2.0\n"),
    ("1. Go there now\n2. Do this too\n3. Come back here\n", "Just go.\n"),
    ("It is sunny, and warm.\nTake a hat, or not.\n", "Rain.\n"),
]
SHAPE = [
    ('{"a": 1}', '{"a": 1}\n\nsession_id: 1\n', "after the JSON"),
    ('{"a": 1}', '```json\n{"a": 1}\n```', "before the JSON"),
    ('{"a": 1}\nsession_id: 1', '{"a": 1}\nsession: 1', "after the JSON"),
    ('{"a": 1}', '{"a": 1', "stdout"),
    ('{"a": {"b": 1}}', '{"a": {"c": 1}}', "$.a.b"),
    ('{"a": 1}', '{"a": "1"}', "$.a"),
    ('{"a": "x"}', '{"a": null}', "$.a"),
    ('{"a": 1}', '[{"a": 1}]', "$"),
    ('[{"a": 1, "b": 1}]', '[{"a": 1, "b": 1}, {"a": 1}]', "$[].b"),
    (r'{"r": "{\"a\": 1}"}', r'{"r": "{\"b\": 1}"}', "$.r(JSON).a"),
    (r'{"r": "{\"a\": 1}"}', r'{"r": "```{\"a\": 1}```"}', "$.r"),
    ('{"a": 1}\n{"a": 2}\n', '{"b": 1}\n{"b": 2}\n', "$.a"),
    ('{"type": "a"}\n{"type": "b"}\n', '{"type": "a"}\n{"type": "c"}\n', "event types"),
    ('{"from": "15551234567@s.whatsapp.net"}', '{"from": "123456789012345@lid"}', "$.from"),
    ('{"on": "2026-01-02"}', '{"on": "02/01/2026"}', "$.on"),
    ('{"id": "0b0e3bd4-6a5e-4b0a-9f0c-3a1f5d7e9c11"}', '{"id": "ord_12345"}', "$.id"),
    ("ok\n", "\x1b[32mok\x1b[0m\n", "stdout"),
    ("ok\n", "", "stdout"),
    ("event: a\ndata: {}\n\n", "event: b\ndata: {}\n\n", "event types"),
    ("NAME   AGE\nweb    3\n", "NAME   STATE   AGE\nweb    up      3\n", "columns"),
    ("name,age\nann,3\n", "age,name\n3,ann\n", "columns"),
    ("name,city\nAnn,Oslo\n", "user,town\nAnn,Oslo\n", "columns"),
    ("42\n", "Update available\n42\n", "the first line"),
    ('{"rfc3339": 1, "a": 1}', '{"a": 1}', "$.rfc3339"),
    ("a: 1\nb: 2\nc: 3\n", "a: 1\nb: 2\nd: 3\n", "the label c"),
    ('[{"a": 1}, {"a": 1, "b": 2}]', '[{"a": 1}, {"a": 1, "c": 2}]', "$[].b"),
    ('{"old": [{"a": 1}]}', '{"old": [], "new": [{"a": 1}]}', "$.old[].a"),
    ('{"a": 1}', 'Update me\n{"a": 1, "b": 2}', "before the JSON"),
    ("a: 1\nb: 2\n", "a: 1\nb: 2\nWarning: old\n", "the label Warning"),
    ("event: a\ndata: {}\n\n", "event: a\ndata: {}\n\nevent: error\ndata: {}\n\n", "event types"),
    ("<a><b/></a>", "<a><c><b/></c></a>", "$.c"),
]
ADDITIVE = [
    ('{"a": {"b": 1}}', '{"a": {"b": 2, "c": null}}', "$.a.c"),
    ('[{"a": 1}]', '[{"a": 1}, {"a": 1, "b": 2}]', "$[].b"),
    ('{"a": 1}\n{"a": 2}\n', '{"a": 1, "b": 1}\n{"a": 2, "b": 1}\n', "$.b"),
    (r'{"r": "{\"a\": 1}"}', r'{"r": "{\"a\": 1, \"b\": 1}"}', "$.r(JSON).b"),
    ('event: a\ndata: {"x": 1}\n\n', 'event: a\ndata: {"x": 1, "y": 1}\n\n', "event a $.y"),
    ("event: a\ndata: {}\n\n", "event: a\ndata: {}\n\nevent: b\ndata: {}\n\n", "event types"),
    ("a: 1\nb: 2\n", "a: 1\nb: 2\nc: 3\n", "the label c"),
]


@pytest.mark.parametrize(("old", "new", "where"), ADDITIVE, ids=range(len(ADDITIVE)))
def test_additive(project, old, new, where):
    found, [change] = verdict(printed(old), printed(new))
    assert (found, change.where.endswith(where), change.before) == ("additive", True, None)


def test_what_is_pinned_may_not_grow(project):
    old, new = printed('{"a": {"b": 1}}'), printed('{"a": {"b": 1, "c": 1}}')
    project.configure('pin = ["$.a"]')
    assert verdict(old, new)[0] == "shape"


@pytest.mark.parametrize(("old", "new"), WORDING, ids=range(len(WORDING)))
def test_wording(project, old, new):
    assert verdict(printed(old), printed(new))[0] == "wording"


@pytest.mark.parametrize(("old", "new", "where"), SHAPE, ids=range(len(SHAPE)))
def test_shape(project, old, new, where):
    found, changes = verdict(printed(old), printed(new))
    assert (found, changes[0].where.endswith(where)) == ("shape", True), changes


def test_several_recordings_teach_what_varies(project):
    olds = printed('{"a": 1, "b": null}', 'Note: hm\n{"a": 1, "b": "x", "c": 1}')
    assert verdict(olds, printed('Note: oh\n{"a": 2, "b": null}'))[0] == "wording"
    assert verdict(olds, printed('{"b": null}')).changes == [("stdout $.a", "number", None)]


def test_pins_and_volatile_parts(project):
    old, new = printed('{"level": "high", "debug": 1}'), printed('{"level": "low", "debug": []}\nbuild 12')
    project.configure('volatile = ["$.debug", "build \\\\d+"]')
    assert verdict(old, new)[0] == "wording"
    project.configure('volatile = ["debug", "build \\\\d+"]\npin = ["$.level"]')
    assert verdict(old, new).changes == [("stdout $.level", '"high"', '"low"')]


# fieldtape: claim source="the keys of llama-server's chat completions in examples/sdks" date=2026-12-25
def test_a_model_call(project, server):
    def answered(model="m-1", text="Hi.", tool=None, arguments="{}", status=200, kind="application/json"):
        calls = [{"id": "1", "function": {"name": tool, "arguments": arguments}}] if tool else []
        body = {"model": model, "choices": [{"message": {"content": text, "tool_calls": calls}}]}
        server.routes["/v1/chat/completions"] = lambda to: to.reply(
            json.dumps(body).encode(), ("Content-Type", kind), status=status
        )
        with capture.record(name := f"c{len(server.seen)}"):
            httpx.post(
                f"{server.url}/v1/chat/completions", json={"model": "m", "messages": [{"content": "a"}]}
            )
        return cassettes.load(name).interactions

    def places(old, **new):
        found, changes = verdict(answered(**old), answered(**new))
        return [each.where for each in changes] if found == "shape" else found

    assert places({}) == "same"
    assert places({}, text="a: 1\nb: 2\nc: 3") == "wording"
    assert places({}, model="m-2") == ["model version"]
    assert places({}, status=201, kind="text/plain") == ["status", "content type"]
    assert places({}, tool="refund") == ["tools called"]
    assert places({"tool": "a", "arguments": '{"x": 1}'}, tool="a", arguments='{"x": 2}') == "wording"
    assert places({"tool": "a"}, tool="a", arguments='{"y": 1}') == "additive"
    assert places({"tool": "a", "arguments": '{"y": 1}'}, tool="a") == ["tool a, arguments $.y"]


def test_diff_shows_how_a_typed_fake_differs(project):
    project.capture("real", "tool", """echo '{"a": 1}'; echo; echo session_id: 12""")
    project.write("fake.json", '\ufeff{"a": 1}\r\n')
    report = json.loads(project.fieldtape("diff", "fake.json", "real", "--json", status=1).stdout)
    change = {"where": "stdout, after the JSON", "before": None, "after": "session_id: 12"}
    assert report == {"verdict": "shape", "changes": [change]}
    assert project.fieldtape("diff", "real", "real").stdout.startswith("same")
    project.capture("moved", "tool", """echo '{"a": 1}' >&2; exit 2""")
    assert "exit code\n    - 0\n    + 2" in project.fieldtape("diff", "real", "moved", status=1).stdout

"""What must hold for any input: the codec, the seal, matching and redaction."""

import base64
import copy
import datetime as dt
import gzip
import json
import shlex
import string
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, urlencode

import httpx
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fieldtape import cassettes, replay
from fieldtape.cassettes import Event, Interaction, Source
from fieldtape.cassettes._base.text import to_bytes, to_text
from fieldtape.cassettes.format import compact, decoding, encoding, yaml_reader, yaml_writer
from fieldtape.cassettes.kinds import KINDS
from fieldtape.cassettes.model import Metadata, Step
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import reading, writing
from fieldtape.cli import main

THEN = dt.datetime(2020, 1, 2, tzinfo=dt.UTC)
TRICKY = [
    *" \t\n\r#:-|>'\"\\%&*!{[,\x1b\x85\u2028\ufeffé😀a0",
    ": ",
    "- ",
    "no",
    "1.0",
    "base64",
    "<path:home>",
]
texts = st.lists(st.sampled_from(TRICKY), max_size=6).map("".join)
blobs = texts.map(str.encode) | st.binary(max_size=40)
words = texts | st.binary(max_size=5).map(to_text).filter(lambda text: "\0" not in text)
names = st.text("abcXYZ_-", min_size=1, max_size=4)
headers = st.lists(st.tuples(names, st.text("a é:\"'#")), max_size=2).map(
    lambda pairs: "".join(f"{name}: {value}\n" for name, value in pairs)
)
urls = texts.map(lambda text: f"https://example.test/{quote(text)}")


def mapping(required, **optional):
    return st.fixed_dictionaries(required, optional=optional)


YES = st.just(True)
ANSWER = mapping({"status": st.integers(100, 999)}, headers=headers, reason=names, closed_early=YES)
#: The request and the outcome of each kind.
FIELDS = {
    "process": (
        mapping(
            {"argv": st.lists(words, min_size=1, max_size=3).map(tuple)}, cwd=words, merged=YES, streamed=YES
        ),
        mapping({"exit_code": st.integers(-64, 255)}, input_taken=st.integers(0, 99)),
    ),
    "http": (mapping({"method": names, "url": urls}, headers=headers, case=texts), ANSWER),
    "websocket": (mapping({"url": urls}, headers=headers), ANSWER),
    "grpc": (
        mapping({"url": urls}, headers=headers, has_deadline=YES),
        mapping({"code": st.just("OK")}, trailers=headers, debug=texts, fields=st.just(("a.b 1 one bool",))),
    ),
    "function": (mapping({"function": names}), mapping({}, raised=texts, cancelled=YES)),
    "inbound": (mapping({}, method=names, headers=headers, form=names), mapping({})),
}


def interactions(kind):
    times = st.integers(0, 10**7).map(lambda milliseconds: milliseconds / 1000)
    chunks = st.builds(Event, times, st.sampled_from(KINDS[kind].streams), blobs)
    marks = st.builds(Event, times, st.just("signal"), st.just(b"SIGINT"))
    request, outcome = FIELDS[kind]
    request = request.map(lambda fields: KINDS[kind].request_type(**fields))
    outcome = outcome.map(lambda fields: KINDS[kind].outcome_type(**fields))
    source = st.builds(Source, name=names, version=st.none() | texts)
    events = st.lists(chunks | marks, max_size=4).map(tuple)
    return st.builds(
        Interaction, st.just(kind), request, events, outcome, st.just(THEN), source, take=st.integers(0, 2)
    )


calls = st.lists(st.sampled_from(sorted(KINDS)).flatmap(interactions), min_size=1, max_size=2)


def record(cls, values):
    """A record with those of the values that it has a field for."""
    known = {name: value for name, value in values.items() if name in cls.__dataclass_fields__}
    return cls(**{name: tuple(value) if type(value) is list else value for name, value in known.items()})


def call(kind, request, outcome, **streams):
    events = tuple(Event(0, *each) for each in streams.items() if each[1])
    request, outcome = record(KINDS[kind].request_type, request), record(KINDS[kind].outcome_type, outcome)
    return Interaction(kind, request, events, outcome, THEN, Source("a"))


def save(project, *every, step=None, **metadata):
    (path := project.cassette("c")).unlink(missing_ok=True)
    found = load_settings().with_options(secrets=["PLANTED"])
    metadata = Metadata(**{"max_age": "99999d", **metadata})
    writing.save(path, every, record(Step, step or {}), Redactor(found), found, metadata=metadata)
    return path


def stored(every):
    return encoding.sealed(encoding.encode(every, Step(), Metadata(), THEN, 1))


def expanded(content):
    compact.expand(document := yaml_reader.parse(content, 32))
    return document


def written(every):
    return dumped(stored(every))


def dumped(document):
    return decoding.BANNER + "".join(yaml_writer.dump(document)).encode()


def read(content):
    """A file's trust, and the document that the reader took it for."""
    (path := Path("c.yaml").absolute()).write_bytes(content)
    cassette, document = reading.read_with_document(path, load_settings(), to_rewrite=False)
    return cassette.trust, document


@settings(max_examples=60)
@given(every=calls)
def test_any_interaction_of_any_kind_comes_back_exactly(project, every):
    loaded = cassettes.load(save(project, *every)).interactions
    assert [replace(each, redacted=()) for each in loaded] == every


def places(node):
    """Each list and mapping in a document, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        if key != "seal":
            yield node, key
            yield from () if isinstance(node[key], str) else places(node[key])


def edits(parent, key, text):
    """Ways to change what stands under a key."""
    yield lambda: parent.__setitem__(key, f"{parent[key]}{text}")
    yield lambda: parent.__setitem__(key, [parent[key]])
    yield lambda: parent.pop(key)
    if isinstance(parent, dict):
        yield lambda: parent.update({key + text: parent.pop(key)})
        yield lambda: parent.update({text: ""})
        yield lambda: parent.update(signatures=["a"]) if "seal" not in parent else None
    else:
        yield lambda: parent.insert(key, parent[key])
        yield parent.reverse


@settings(max_examples=30)
@given(every=calls, text=texts, chance=st.randoms(use_true_random=True))
def test_any_change_of_content_breaks_the_seal(project, every, text, chance):
    sealed = stored(every * chance.choice([1, 1, 1, 16]))  # long lists go in parts
    for _ in range(5):
        document = copy.deepcopy(sealed)
        chance.choice(list(edits(*chance.choice(list(places(document))), text)))()
        try:
            trust = read(dumped(document))[0]
        except cassettes.Unreadable:
            trust = "unreadable"
        assert (trust == "sealed") == (document == sealed)


@settings(max_examples=20)
@given(
    every=calls,
    layout=mapping(
        {"indent": st.integers(2, 8), "width": st.integers(20, 200), "sort_keys": st.booleans()},
        default_flow_style=st.sampled_from([None, True]),
        default_style=st.sampled_from("\"'|"),
        line_break=st.just("\r\n"),
        explicit_start=YES,
    ),
    spelling=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_no_change_of_layout_breaks_the_seal(project, every, layout, spelling):
    document = yaml_reader.parse(written(every), 32)
    assert read(yaml.safe_dump(document, **layout).encode(spelling)) == ("sealed", expanded(written(every)))


@settings(max_examples=30)
@given(every=calls, chance=st.randoms(use_true_random=True))
def test_the_shortcut_never_passes_off_other_content_as_sealed(project, every, chance):
    whole = written(every)
    sealed, marks = (
        expanded(whole),
        [at for at, each in enumerate(whole) if each in b" \n:,[]\"'|"],
    )
    for _ in range(10):
        at, piece = (
            chance.choice(marks) + chance.randint(0, 1),
            chance.choice(["", " ", "  ", *TRICKY]).encode(),
        )
        content = whole[:at] + piece + whole[at + chance.randint(0, 1) :]
        try:
            trust, document = read(content)
        except cassettes.Unreadable:
            continue
        assert trust != "sealed" or document == sealed


values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 2**70) | st.sampled_from([0.5, 1e-9]) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
objects = st.dictionaries(names, values, max_size=3)
pairs = st.dictionaries(names, texts, min_size=1, max_size=3).map(lambda each: list(each.items()))


@pytest.fixture
def post():
    with httpx.Client(base_url="https://example.test", verify=False) as client:
        yield lambda path, body: client.post(path, content=body).text


def save_post(project, path, body):
    request = {"method": "POST", "url": f"https://example.test{path}"}
    save(project, call("http", request, {"status": 200}, sent=body, body=b"played"))


@settings(max_examples=25)
@given(query=pairs, body=objects | pairs, indent=st.none() | st.integers(0, 3))
def test_a_request_that_is_equal_by_value_matches(project, post, query, body, indent):
    if isinstance(body, dict):
        recorded, asked = (
            json.dumps(body),
            json.dumps(body, indent=indent, sort_keys=True, ensure_ascii=False),
        )
    else:
        recorded, asked = urlencode(body), urlencode(body[::-1], quote_via=quote)
    save_post(project, f"/?{urlencode(query)}", recorded.encode())
    with replay.use("c"):
        assert post(f"/?{urlencode(query[::-1], quote_via=quote)}", asked.encode()) == "played"


@st.composite
def changed(draw, **parts):
    """Some parts, and the same with one of them different."""
    old, name = draw(mapping(parts)), draw(st.sampled_from(sorted(parts)))
    new = {**old, name: draw(parts[name])}
    assume(json.dumps(old, sort_keys=True, default=repr) != json.dumps(new, sort_keys=True, default=repr))
    return old, new


@settings(max_examples=35)
@given(both=changed(path=texts, query=pairs.map(sorted), body=objects | st.binary().map(b"\xff".__add__)))
def test_any_change_of_a_url_or_a_body_is_a_miss(project, post, both):
    recorded, asked = (
        (
            f"/a{quote(each['path'])}?{urlencode(each['query'])}",
            each["body"] if isinstance(each["body"], bytes) else json.dumps(each["body"]).encode(),
        )
        for each in both
    )
    save_post(project, *recorded)
    with pytest.raises(replay.Miss), replay.use("c"):
        post(*asked)


@settings(max_examples=15)
@given(parts=st.lists(words, min_size=1, max_size=4), piece=words.filter(bool), data=st.data())
def test_any_change_of_the_arguments_or_stdin_is_a_miss(project, parts, piece, data):
    def run(stdin, *arguments):
        return subprocess.run(["gone", *arguments], input=to_bytes(stdin)).returncode

    save(project, call("process", {"argv": ["gone", *parts[1:]]}, {"exit_code": 7}, stdin=to_bytes(parts[0])))
    with replay.use("c"):
        assert run(*parts) == 7
    at = data.draw(st.integers(0, len(parts) - 1))
    for instead in ([parts[at] + piece], [piece + parts[at]], [parts[at], piece], [parts[at], ""]):
        with pytest.raises(replay.Miss), replay.use("c"):
            run(*parts[:at], *instead, *parts[at + 1 :])


#: Every secret has this core, so that a part of one that is left behind shows too.
CORE = "Zq7Xw9Kp4"
edges = st.text(string.ascii_letters + " +/=%&\"'\\é", max_size=4)
secrets = st.builds(lambda start, end: f"s{start}{CORE}{end}t", edges, edges)
SPELLINGS = {
    "plain": str.encode,
    "url": lambda text: quote(text, safe="").encode(),
    "form": lambda text: urlencode({"a": text}).encode(),
    "json": lambda text: json.dumps(text).encode(),
    "json twice": lambda text: json.dumps(json.dumps(text)).encode(),
    "shell": lambda text: shlex.quote(text).encode(),
    "hex": lambda text: text.encode().hex().encode(),
    "upper hex": lambda text: text.encode().hex().upper().encode(),
    "base64": lambda text: base64.b64encode(text.encode()),
    "url base64": lambda text: base64.urlsafe_b64encode(text.encode()),
    "wrapped base64": lambda text: base64.encodebytes(("a" * 48 + text).encode()),
    "utf-16": lambda text: text.encode("utf-16-le"),
    "gzip": lambda text: gzip.compress(text.encode(), 0),
}


def traces(data):
    """The spellings of the core that some bytes hold."""
    core, data = CORE.encode(), data.replace(b"\n", b"")
    inside_base64 = [base64.b64encode(core[start:])[:8] for start in range(3)]
    hexes = [core.hex().encode(), core.hex().upper().encode()]
    return [each for each in (core, CORE.encode("utf-16-le"), *hexes, *inside_base64) if each in data]


def all_that_is_in(path):
    every = cassettes.load(path).interactions
    streams = [each.stream(name) for each in every for name in KINDS[each.kind].streams]
    return b" ".join([path.read_bytes(), *streams])


@settings(max_examples=120)
@given(
    secret=secrets,
    before=texts,
    spelling=st.sampled_from(sorted(SPELLINGS)),
    place=st.sampled_from([(kind.name, stream) for kind in KINDS.values() for stream in kind.streams]),
    size=st.integers(1, 40),
)
def test_a_secret_in_any_stream_spelling_and_chunks_is_not_stored(
    project, monkeypatch, secret, before, spelling, place, size
):
    monkeypatch.setenv("PLANTED", secret)
    data, (kind, channel) = SPELLINGS[spelling](f"{before}{secret}."), place
    assert traces(data)
    chunks = tuple(Event(0, channel, data[at : at + size]) for at in range(0, len(data), size))
    request = {"argv": ["a"], "method": "GET", "url": "https://example.test/", "function": "a"}
    stored = replace(
        call(kind, request, {"exit_code": 0, "status": 200, "code": "OK"}), events=chunks, source=Source()
    )
    assert traces(all_that_is_in(save(project, stored))) == []


@settings(max_examples=20)
@given(length=st.integers(0, 600), name=st.sampled_from(["password: ", "?api_key=", "--token="]))
def test_no_tail_of_a_long_credential_is_stored(project, length, name):
    output = f"{name}a1{'b' * length}{CORE} next".encode()
    path = save(project, call("process", {"argv": ["a"]}, {"exit_code": 0}, stdout=output))
    assert traces(all_that_is_in(path)) == []
    assert cassettes.load(path).interactions[0].stdout.endswith(b"> next")


def everywhere(text):
    """Calls with a text in each place that can hold one."""
    where = Source(name="a", version=text, target=f"ssh {shlex.quote(text)}", executable=f"/{text}")
    header, url = f"X-Note: {text}\n", f"https://example.test/{quote(text)}?a={quote(text)}"
    answer = {"status": 500, "headers": header, "reason": text}
    return [
        replace(each, source=where, site=text, test=text)
        for each in (
            call("process", {"argv": ["gone", text], "cwd": text}, {"exit_code": 1}, stdout=text.encode()),
            call("http", {"method": "GET", "url": url, "headers": header}, answer, body=text.encode()),
            call(
                "function",
                {"function": "colorsys:rgb_to_yiq"},
                {"raised": text},
                arguments=json.dumps({text: text}).encode(),
            ),
        )
    ]


def fieldtape(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False).output


@settings(max_examples=15)
@given(secret=secrets, before=edges)
def test_a_secret_in_any_field_is_not_stored_or_shown(project, monkeypatch, secret, before):
    monkeypatch.setenv("PLANTED", secret)
    text = before + secret
    path = save(project, *everywhere(text), step={"capture": "run", "argv": ["a", text]}, note=text)
    assert traces(all_that_is_in(path) + fieldtape("show c").encode()) == []


@settings(max_examples=30)
@given(
    secret=secrets,
    padding=st.sampled_from([0, 150, 280, 980, 4080]).flatmap(lambda least: st.integers(least, least + 20)),
    spelling=st.sampled_from(["plain", "json", "url", "base64"]),
    place=st.sampled_from(["argument", "stdin", "url", "body", "json"]),
)
def test_a_miss_shows_no_secret_wherever_it_cuts_the_call(
    project, monkeypatch, post, secret, padding, spelling, place
):
    monkeypatch.setenv("PLANTED_TOKEN", secret := f"{secret}-and-its-tail")
    text = SPELLINGS[spelling]("." * padding + secret).decode()
    request = {"method": "POST", "url": "https://example.test/"}
    save(
        project, call("process", {"argv": ["gone"]}, {"exit_code": 0}), call("http", request, {"status": 200})
    )
    ask = {
        "argument": lambda: subprocess.run(["gone", text], input=b""),
        "stdin": lambda: subprocess.run(["gone"], input=text.encode()),
        "url": lambda: post(f"/?a={'.' * padding}{quote(secret)}", b""),
        "body": lambda: post("/", text.encode()),
        "json": lambda: post("/", json.dumps({"a": text}).encode()),
    }
    with pytest.raises(replay.Miss) as caught, replay.use("c"):
        ask[place]()
    assert traces(str(caught.value).encode()) == []


@settings(max_examples=3)
@given(secret=secrets)
def test_the_audit_repeats_no_secret_that_it_finds(project, monkeypatch, secret):
    monkeypatch.delenv("PLANTED_TOKEN", raising=False)
    save(project, *everywhere(secret), step={"capture": "run", "argv": ["a", secret]}, max_age="1s")
    project.write("app.py", f"import subprocess\nsubprocess.run(['tool', {secret!r}])")
    project.write("test_a.py", f"def test_a(fp):\n    fp.register(['gh', {secret!r}], stdout={secret!r})")
    monkeypatch.setenv("PLANTED_TOKEN", secret)
    for form in ("text", "json", "sarif", "html", "github"):
        report = fieldtape(f"audit --format {form}")
        assert ("PLANTED_TOKEN" in report, traces(report.encode())) == (True, []), report


def test_a_failed_run_and_its_report_show_no_secret(project, monkeypatch):
    monkeypatch.setenv("PLANTED_TOKEN", f"s{CORE}t")
    project.write(
        "test_a.py",
        """
        import os, subprocess, pytest

        @pytest.mark.fieldtape("c")
        def test_a():
            subprocess.run(["gone", os.environ["PLANTED_TOKEN"], "other"], input=b"")
        """,
    )
    save(project, *everywhere(f"s{CORE}t"))
    project.cassette("d").write_bytes(project.cassette("c").read_bytes())
    said = project.pytest("--tb=short", "--fieldtape-report", "run.json", status=1) + fieldtape("diff c d")
    assert "<secret:PLANTED_TOKEN>" in said
    assert traces(said.encode() + Path("run.json").read_bytes()) == []

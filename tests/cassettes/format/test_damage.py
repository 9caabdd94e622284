"""Files that are not whole cassettes."""

import json
import os
import re

import pytest

from fieldtape import cassettes

DAMAGE = {
    "empty": (lambda text: "", "it is empty"),
    "binary": (lambda text: "\0\1\2" * 50, "binary"),
    "cut": (lambda text: text[: text.index("stdout")], "cut short"),
    "conflict": (
        lambda text: f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n",
        "merge conflict at line 1",
    ),
    "lfs": (
        lambda text: "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
        "git lfs pull",
    ),
    "aliases": (lambda text: text + "a: &a [x, x]\nb: [*a, *a]\n", "alias"),
    "tag": (lambda text: text + "a: !!python/object/apply:os.mkdir [ran]\n", "tag"),
    "newer": (lambda text: text.replace("fieldtape: 2", "fieldtape: 99"), "format version 99"),
    "deep": (lambda text: text + "a: " + "[" * 100_000, "nested deeper than max_depth"),
    "deep-after-accents": (lambda text: f"{text}a: {'é' * 2000}\nb: {'[' * 5000}", "deeper than max_depth"),
    "duplicate": (lambda text: text + "origin: captured\n", "duplicate key"),
    "grpc": (lambda text: "version: 1\ninteractions:\n- request_sample: x\n", "looks like a vcrpy cassette"),
}


@pytest.mark.parametrize(("damage", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_the_message_names_the_file_and_the_cause(project, damage, cause):
    project.capture("good", "seq", "3")
    project.cassette("bad").write_text(damage(project.cassette("good").read_text()))

    shown = project.fieldtape("show", "bad", status=2).stderr
    assert "Cannot read tests/cassettes/bad.yaml: " in shown
    assert cause in shown
    report = json.loads(project.fieldtape("audit", "--format", "json", status=1).stdout)
    assert [fixture["status"] for fixture in report["fixtures"]] == ["broken", "fresh"]
    assert [finding["rule"] for finding in report["findings"]] == ["broken"]
    assert not (project.root / "ran").exists()


def test_a_file_cut_inside_a_character_is_not_called_binary(project):
    project.capture("whole", "tool", "echo é")
    whole = project.cassette("whole").read_bytes()
    project.cassette("cut").write_bytes(whole[: whole.index("é".encode()) + 1])
    with pytest.raises(cassettes.Unreadable, match="in the middle of a character"):
        cassettes.load("cut")


def test_a_file_cut_anywhere_is_never_played(project):
    project.capture("whole", "tool", "echo é; echo two")
    whole = project.cassette("whole").read_bytes().rstrip()
    for length in range(len(whole)):
        project.cassette("cut").write_bytes(whole[:length])
        with pytest.raises(cassettes.Unreadable):
            cassettes.load("cut")


def test_any_value_of_the_wrong_type_is_refused_cleanly(project):
    project.capture("good", "seq", "3")
    lines = project.cassette("good").read_text().splitlines()
    for number, line in enumerate(lines):
        for value in ("[[a]]", "{a: [b]}", "''") if re.search(r"\w: \S", line[1:]) and number else ():
            changed = [*lines[:number], f"{line.partition(': ')[0]}: {value}", *lines[number + 1 :]]
            project.cassette(f"bad-{number}-{len(value)}").write_text("\n".join(changed))
    report = json.loads(project.fieldtape("audit", "--format", "json", status=1).stdout)
    assert len(report["fixtures"]) > 30
    assert [each["name"] for each in report["fixtures"] if each["status"] == "fresh"] == ["good"]


def test_a_file_past_the_size_limit_is_refused_unread(project):
    project.capture("good", "seq", "3")
    os.truncate(project.cassette("good"), 2**32)
    with pytest.raises(cassettes.Unreadable, match="the limit is 256 MiB"):
        cassettes.load("good")


def test_a_cassette_without_a_seal_is_typed(project):
    project.write("tests/cassettes/fake.yaml", "fieldtape: 1\ninteractions:\n  - stdout: '{}'\n")
    with pytest.raises(cassettes.Untrusted, match="was typed, not captured"):
        cassettes.load("fake")


def test_a_missing_cassette_suggests_the_near_name(project):
    project.capture("triage", "true")
    with pytest.raises(cassettes.Unreadable, match="The nearest name is triage"):
        cassettes.load("traige")

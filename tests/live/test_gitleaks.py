"""gitleaks as the judge of what a token looks like. Its rules are read from its program, and never stored."""

import json
import random
import re
import string
import subprocess
import tomllib
from re import _constants as codes
from re import _parser

import pytest

from fieldtape import capture

TOKENS_PER_RULE = 10
#: The rules with this in their pattern need a name before the value.
NAME_AND_SEPARATOR = "(?:=|>|:{1,3}="
ALPHABET = string.ascii_letters + string.digits + "+/=_-.~"
CATEGORIES = {
    codes.CATEGORY_DIGIT: string.digits,
    codes.CATEGORY_WORD: string.ascii_letters + string.digits + "_",
    codes.CATEGORY_SPACE: "",
    codes.CATEGORY_NOT_SPACE: string.ascii_letters + string.digits,
}


@pytest.fixture
def gitleaks(parts):
    if not (program := parts / "gitleaks/bin/gitleaks").exists():
        pytest.skip("conda-forge did not provide gitleaks")
    return program


def rules_of(program):
    content = program.read_bytes()
    start = content.index(b'title = "gitleaks config"')
    end = re.compile(rb"\nkeywords = \[[^]]*\]\n").search(content, content.rindex(b"\n[[rules]]\nid")).end()
    return tomllib.loads(content[start:end].decode())["rules"]


def parsed(regex):
    """Parse one of Go's patterns with Python's parser, without what it lets follow the token."""
    regex = regex.replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]").replace(r"\z", "$")
    return _parser.parse(re.sub(r"\(\?:(?:\$\||\[\^|\[\\x60)(?:[^()]|[()](?=[^[]*\]))*\)$", "", regex))


def example(pattern, choose):
    text = ""
    for code, value in pattern:
        if code is codes.LITERAL:
            text += chr(value)
        elif code is codes.ANY:
            text += "."
        elif code is codes.IN:
            text += choose.choice(members(value))
        elif code is codes.BRANCH:
            text += example(choose.choice(value[1]), choose)
        elif code is codes.SUBPATTERN:
            text += example(value[-1], choose)
        elif code in (codes.MAX_REPEAT, codes.MIN_REPEAT):
            least, most, repeated = value
            times = choose.randint(least, min(most, least + 30))
            text += "".join(example(repeated, choose) for _ in range(times))
    return text


def members(items):
    found = ""
    for code, value in items:
        if code is codes.RANGE:
            found += "".join(map(chr, range(value[0], value[1] + 1)))
        else:
            found += chr(value) if code is codes.LITERAL else CATEGORIES[value]
    return [character for character in found if character in ALPHABET] or found


def tokens_for(rule, choose):
    """Return tokens that a rule knows with nothing around them: no name, file, command or keyword."""
    if "path" in rule or NAME_AND_SEPARATOR in rule["regex"] or rule["id"].startswith("curl-"):
        return []
    examples = (example(parsed(rule["regex"]), choose) for _ in range(TOKENS_PER_RULE))
    return [token for token in examples if any(word in token.lower() for word in rule["keywords"])]


def findings(gitleaks, path):
    command = [
        gitleaks,
        "dir",
        path,
        "--no-banner",
        "--exit-code=0",
        "--report-format=json",
        "--report-path=-",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_no_token_that_gitleaks_knows_by_its_form_reaches_a_cassette(project, gitleaks, tmp_path):
    choose = random.Random(0)
    tokens = {rule["id"]: found for rule in rules_of(gitleaks) if (found := tokens_for(rule, choose))}
    raw = tmp_path / "raw"
    raw.mkdir()
    with capture.record("tokens"):
        for number, examples in enumerate(tokens.values()):
            lines = "".join(f"{token}\n\n" for token in examples)
            (raw / f"{number}.txt").write_text(lines)
            subprocess.run(["printf", "%s", lines], capture_output=True, check=True)
    assert len(tokens) > 100
    assert tokens.keys() - {found["RuleID"] for found in findings(gitleaks, raw)} == set()
    assert [found["Match"] for found in findings(gitleaks, project.cassette("tokens"))] == []
    stored = project.cassette("tokens").read_text()
    assert {
        rule: token for rule, examples in tokens.items() for token in examples if token[-40:] in stored
    } == {}

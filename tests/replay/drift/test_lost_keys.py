"""Random JSON documents gain keys, and lose, rename or retype one, in each way that JSON can travel."""

import copy
import json
import random
import subprocess
from dataclasses import replace

import pytest

from fieldtape import capture, cassettes
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.drift.comparison import compare_file

CARRIERS = {
    "document": json.dumps,
    "lines": lambda value: f"{json.dumps(value)}\n" * 2,
    "string": lambda value: json.dumps({"result": json.dumps(value)}),
    "events": lambda value: f"event: part\ndata: {json.dumps(value)}\n\n",
}


def document(chance, depth=0):
    def value():
        kind = chance.randrange(5 if depth < 3 else 3)
        if kind < 3:
            return (1, "word", True)[kind]
        inner = document(chance, depth + 1)
        if kind == 3:
            return inner
        return [inner, {**inner, "optional": 1}]

    return {key: value() for key in chance.sample("abcdefgh", chance.randint(1, 3))}


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


def cases(seed, number):
    """Yield a document, the same with a new key, and that with one key harmed as well."""
    chance = random.Random(seed)
    for _ in range(number):
        old = document(chance)
        grown = copy.deepcopy(old)
        chance.choice([*objects(grown)])["extra"] = chance.choice([1, None, {"z": 1}, []])
        harmed = copy.deepcopy(grown)
        holder = chance.choice([each for each in objects(harmed) if each.keys() & {*"abcdefgh"}])
        key = chance.choice(sorted(holder.keys() - {"extra"}))
        yield old, grown, harmed, holder, key, chance.choice(["lose", "rename", "retype"])


def harm(holder, key, how):
    value = holder.pop(key)
    if how == "rename":
        holder["renamed"] = value
    elif how == "retype":
        holder[key] = 1 if isinstance(value, str) else "word"


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_new_key_never_hides_a_lost_one(project, carrier):
    with capture.record("c"):
        subprocess.run(["echo"], capture_output=True)
    [call], settings = cassettes.load("c").interactions, load_settings()

    def verdict(*values):
        old, new = (CARRIERS[carrier](value).encode() for value in values)
        printed = replace(call, events=[call.events[0]._replace(data=new)])
        return compare_file(old, [printed], settings, file_is_first=True).verdict

    for old, grown, harmed, holder, key, how in cases(carrier, 100):
        assert verdict(old, grown) == "additive", (old, grown)
        harm(holder, key, how)
        if (key, how) != ("optional", "lose"):
            assert verdict(old, harmed) == "shape", (old, harmed)

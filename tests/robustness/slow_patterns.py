"""Find every regular expression of ours, build texts to make it backtrack, and name those that slow down.

Usage: slow_patterns.py
"""

import ast
import gc
import importlib
import re
import signal
import sys
import time
from functools import cache
from pathlib import Path
from re import _compiler, _parser

ROOT = Path(__file__).parents[2]
METHODS = {"match": "match", "fullmatch": "fullmatch"} | dict.fromkeys(
    ("search", "finditer", "findall", "sub", "subn", "split"), "findall"
)
LETTERS = "a1 A-_./\\\"'\n\r\t=:,;<[({%@+#&\x1b\0é"
SHORT, LONG = 600, 20_000


USE = re.compile(rf"\b(\w+)\.({'|'.join(METHODS)})\(")


def patterns():
    """Each pattern, with its file and the way in which it is applied."""
    files = [
        file for name in ("cassettes", "capture", "replay", "cli") for file in (ROOT / name).rglob("*.py")
    ]
    texts = {file: file.read_text() for file in files}
    uses = {(name, METHODS[way]) for text in texts.values() for name, way in USE.findall(text)}
    for file, text in sorted(texts.items()):
        if not re.search(r"\bre\.|compiled\(", text):
            continue
        shown = file.relative_to(ROOT)
        name = ".".join(("fieldtape", *shown.with_suffix("").parts)).removesuffix(".__init__")
        scope, tree = vars(importlib.import_module(name)), ast.parse(text)
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        for call in parents:
            called = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
            if called in ("compiled", "re.compile", *(f"re.{way}" for way in METHODS)):
                parent = parents[call]
                ways = {METHODS.get(called[3:]) or METHODS.get(getattr(parent, "attr", ""))} - {None}
                if (
                    not ways
                    and isinstance(parent, ast.Assign)
                    and isinstance(target := parent.targets[0], ast.Name)
                ):
                    own = {METHODS[way] for name, way in USE.findall(text) if name == target.id}
                    ways = own or {way for name, way in uses if name == target.id}
                try:
                    flags = [each for each in call.args[1:] if called == "re.compile"]
                    pattern = re.compile(*(eval(ast.unparse(each), scope) for each in (call.args[0], *flags)))
                except NameError:  # it is a user's, or a row of a table
                    continue
                yield from ((str(shown), pattern, way) for way in sorted(ways or ["findall"]))
    yield from tables()


def tables():
    from fieldtape.cassettes.redaction.masking import details
    from fieldtape.cassettes.secrets import token_formats
    from fieldtape.cassettes.secrets.places import context, markup, stdin

    rows = {
        token_formats: [token_formats._any_form(), *(pattern for _, pattern, _ in token_formats._MARKED)],
        markup: markup._PLACES,
        stdin: [pattern for row in stdin._READERS for pattern in row],
        context: [
            *(pattern for _, pattern in context._RULES),
            *(ending + context._FIELD for ending in context._FIELD_ENDINGS),
        ],
        details: [*details._PAIRS, details._details(is_form=True), details._details(is_form=False)],
    }
    for module, row in rows.items():
        yield from (
            (str(Path(module.__file__).relative_to(ROOT)), re.compile(each), "findall") for each in row
        )


@cache
def letters(verb, given):
    """A few characters that one step of a pattern takes."""
    step = _parser.SubPattern(_parser.State(), [(verb, list(given) if isinstance(given, tuple) else given)])
    takes = _compiler.compile(step).match
    named = (
        [
            chr(each if isinstance(each, int) else each[0])
            for how, each in given
            if how.name in ("LITERAL", "RANGE")
        ]
        if verb.name == "IN"
        else []
    )
    return [each for each in dict.fromkeys([*LETTERS, *named]) if takes(each)] or [""]


def walk(steps, before, loops):
    """Some texts that steps match. Each repeat is added to `loops`, with a text that leads up to it."""
    texts = [""]
    for verb, given in steps:
        here, name = before + texts[0], verb.name
        if name == "LITERAL":
            options = [chr(given)]
        elif name in ("IN", "ANY", "NOT_LITERAL"):
            options = letters(verb, tuple(given) if name == "IN" else given)
        elif name == "BRANCH":
            each_way = [walk(each, here, loops) for each in given[1]]
            options = [*(each[0] for each in each_way), *(text for each in each_way for text in each[1:])]
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            options = walk(given[-1] if name == "SUBPATTERN" else given, here, loops)
        elif name.endswith("_REPEAT"):
            inner = walk(given[2], here, loops)
            if given[1] > 1:
                loops += [(here, each) for each in inner if each]
            options = [inner[0] * given[0], *(each * max(1, given[0]) for each in inner[:4])]
        elif name.startswith("ASSERT") and given[0] > 0:
            walk(given[1], here, loops)
            continue
        else:
            continue
        texts = [*(text + options[0] for text in texts), *(texts[0] + each for each in options[1:])][:30]
    return texts


def attacks(pattern):
    """Pairs of a start and a part to repeat: stay in one loop, or enter the pattern again and again."""
    loops = []
    whole = walk(_parser.parse(pattern.pattern, pattern.flags), "", loops)
    again = [
        *(start + part for start, part in loops),
        *(start for start, _ in loops),
        *(text[:-1] for text in whole),
    ]
    return dict.fromkeys(
        [*loops, *(("", each) for each in again if each), *(("", each + "-") for each in again[:3])]
    )


def cost(pattern, way, start, part, size):
    """The CPU time for a text of some size, with endings that make most patterns fail."""
    text = start + part * (size // len(part))
    texts = [text, text + "\x01\n\x01"]
    apply, began = getattr(pattern, way), time.thread_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 3 if size > SHORT else 0.1)
    try:
        for each in texts:
            apply(each if isinstance(pattern.pattern, str) else each.encode())
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - began


def grows_too_fast(*attack):
    """Four times the text takes 4 times as long if the work is linear, and 16 times if it is quadratic."""
    for _ in range(3):  # one slow try may be the machine's doing
        if (short := cost(*attack, LONG // 4)) < 0.004 or cost(*attack, LONG) < 9 * short:
            return False
    return True


def give_up(*_):
    raise TimeoutError


def main():
    signal.signal(signal.SIGVTALRM, give_up)
    gc.disable()
    found, tried, slow = list(dict.fromkeys(patterns())), 0, 0
    for file, pattern, way in found:
        costs = {each: cost(pattern, way, *each, SHORT) for each in attacks(pattern)}
        tried += len(costs)
        for start, part in sorted(costs, key=costs.get, reverse=True)[:3]:
            if grows_too_fast(pattern, way, start, part):
                slow += 1
                print(f"{file}: {way} {pattern.pattern[:70]!r} on {start!r} + {part!r} * n")
                break
    print(f"{len(found)} patterns, {tried:,} texts, {slow} slow")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main())

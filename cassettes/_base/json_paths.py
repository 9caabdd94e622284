"""Read JSON paths such as `$.messages[*].id`, and follow them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

ANY_DEPTH = ".."
_STEP = re.compile(r"""(\.\.)|\.?([\w*-]+)|\[(\d+|\*)\]|\[['"](.*?)['"]\]""")


def parse(path: str) -> list[str]:
    """Return the steps of a path that starts with `$`. Raises `ValueError` if it is none."""
    steps: list[str] = []
    position = 1
    while step := _STEP.match(path, position):
        steps.append(step[step.lastindex or 0])
        position = step.end()
    if position < len(path) or steps[-1] == ANY_DEPTH:
        raise ValueError(f"{path!r} is not a JSON path; write one like $.messages[*].id or $..id")
    return steps


def places(value: object, path: Sequence[str]) -> Iterator[tuple[Any, str | int]]:
    """Yield (container, key) for each value at a path, in an order in which they can be deleted."""
    if not isinstance(value, dict | list):
        return
    parent = cast(Any, value)
    keys: list[str | int] = list(parent) if isinstance(value, dict) else list(range(len(parent)))
    if path[0] == ANY_DEPTH:
        for key in keys:
            yield from places(parent[key], path)
        yield from places(parent, path[1:])
        return
    for key in reversed(keys):
        if path[0] in ("*", str(key)):
            if len(path) > 1:
                yield from places(parent[key], path[1:])
            else:
                yield parent, key

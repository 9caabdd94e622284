"""The suite's own code between a real exchange and its file. What that changed is no capture."""

import copy
import sys
from collections.abc import Callable, Iterable
from typing import Any, cast

from .matchers import body_of, same_body

#: The attribute of a request whose body or host is no longer the real one.
REWRITTEN = "_fieldtape_rewritten"


def watched(hooks: object) -> list[Callable[[Any], Any]]:
    """`before_record_request` hooks that mark what they rewrite."""

    def watch(hook: Any) -> Callable[[Any], Any]:
        def watching(request: Any) -> Any:
            before = copy.copy(request)
            before.body = copy.deepcopy(request._body)  # aiohttp's is a dict, which a hook may change
            return _marked(hook(request), before)

        return watching

    return [*map(watch, cast(Iterable[Any], hooks) if isinstance(hooks, Iterable) else [hooks])]


def serialized(request: Any, response: Any, serializer: Any) -> list[tuple[Any, Any]]:
    """An exchange as the suite's serializer would give it back, since suites scrub there too."""
    codec: Any = sys.modules["vcr.serialize"]
    text = codec.serialize(copy.deepcopy({"requests": [request], "responses": [response]}), serializer)
    requests, responses = codec.deserialize(text, serializer)[:2]
    return [(_marked(each, request), answer) for each, answer in zip(requests, responses, strict=True)]


def _marked(request: Any, before: Any) -> Any:
    if request and (
        hasattr(before, REWRITTEN)
        or request.host != before.host
        or (body_of(request) != body_of(before) and not same_body(before, request))
    ):
        setattr(request, REWRITTEN, True)
    return request

"""Detect requests that a suite's hooks or serializer changed. Those do not count as captured."""

import copy
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

from .matchers import body_of, same_body

#: The attribute of a request whose body or host is no longer the real one.
REWRITTEN = "_fieldtape_rewritten"


def marking_rewrites(merge: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `VCR.get_merged_config`, so that `before_record_request` hooks mark what they rewrite."""

    def watch(hook: Any, request: Any) -> Any:
        before = copy.copy(request)
        before.body = copy.deepcopy(request._body)  # aiohttp's is a dict, which a hook may change
        return _mark_if_rewritten(hook(request), before)

    def hooked(recorder: Any, **options: Any) -> Any:
        default = options.get("before_record", recorder.before_record_request)
        if given := options.get("before_record_request", default):
            hooks = cast(Iterable[Any], given) if isinstance(given, Iterable) else [given]
            options["before_record_request"] = [partial(watch, hook) for hook in hooks]
        return merge(recorder, **options)

    return hooked


def serialized(request: Any, response: Any, serializer: Any) -> list[tuple[Any, Any]]:
    """Round-trip an exchange through the suite's serializer, since some suites scrub secrets there."""
    codec: Any = sys.modules["vcr.serialize"]
    text = codec.serialize(copy.deepcopy({"requests": [request], "responses": [response]}), serializer)
    requests, responses = codec.deserialize(text, serializer)[:2]
    return list(zip([_mark_if_rewritten(loaded, request) for loaded in requests], responses, strict=True))


def _mark_if_rewritten(request: Any, before: Any) -> Any:
    if request and (
        hasattr(before, REWRITTEN)
        or request.host != before.host
        or (body_of(request) != body_of(before) and not same_body(before, request))
    ):
        setattr(request, REWRITTEN, True)
    return request

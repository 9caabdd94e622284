"""Observe HTTPretty."""

from typing import Any

from ..calls import http_call
from .watcher import Seen, Watcher


def install(watcher: Watcher, module: Any) -> None:
    """Note each response that an entry writes to its fake socket."""

    def answered(seen: Seen) -> None:
        if seen.passed_on:
            return
        entry, file = seen.args
        request = entry.request
        asked = request.method, entry.info.full_url(), request.headers, request.body
        if seen.error:
            call = http_call(*asked, error=seen.error)
        else:
            written: bytes = file.read()
            file.seek(0)
            head, _, body = written.partition(b"\n\r\n")
            first, *lines = head.split(b"\n")
            headers = [(name, value) for name, _, value in (line.partition(b": ") for line in lines)]
            call = http_call(*asked, status=int(first.split()[1]), response_headers=headers, body=body)
        places = watcher.supplied_at(watcher.made_at(entry), getattr(entry, "callable_body", None))
        watcher.answered(places, "httpretty", call)

    def chosen(seen: Seen) -> None:
        watcher.remember(seen.result, watcher.made_at(seen.args[0]))

    watcher.remember_instances(module.URIMatcher)
    watcher.after(module.URIMatcher, "get_next_entry", chosen)
    watcher.after(module.Entry, "fill_filekind", answered)

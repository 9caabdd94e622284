"""Serve a cassette's HTTP on one loopback port for `replay serve`."""

import re
import shutil
from collections.abc import Callable

from ..capture.child_programs.environment import private_folder
from ..capture.child_programs.proxy import Proxy
from ..capture.kinds.http import wire
from ..capture.kinds.http.client_connection import ClientConnection
from ..cassettes._base.text import to_text
from ..cassettes.errors import FieldtapeError, Miss
from ..cassettes.protocols.http.matching import origin_of, split_url
from .player import Player

_ALLOW_CREDENTIALS = ("Access-Control-Allow-Credentials", "true")
_LOCAL_PAGE = re.compile(rb"https?://(?:[\w.-]+\.)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")


class Server(Proxy):
    """A base URL for every recorded origin, and a forward proxy too. Pages on loopback may call it."""

    def __init__(self, player: Player, port: int, on_miss: Callable[[Miss], None]) -> None:
        interactions = [call for cassette in player.cassettes for call in cassette.interactions]
        recordings = [(call.method, call.url or "") for call in interactions if call.kind == "http"]
        if not recordings:
            raise FieldtapeError(
                f"{player.settings.relative(player.cassettes[0].path)} holds no HTTP.\n"
                "To serve its commands: fieldtape replay run NAME -- PROGRAM"
            )
        self._recorded = {(method, split_url(url)[2]): origin_of(url) for method, url in reversed(recordings)}
        #: The recorded origins, in order of first use.
        self.origins = list(dict.fromkeys(origin_of(url) for _, url in recordings))
        self._on_miss = on_miss
        player.lift_call_limits()  # a page may poll for days
        super().__init__(player, private_folder())
        try:
            self.url = self.listen(self._origin_for, port)
        except FieldtapeError:
            self.close()
            raise
        self._local_urls[self.origins[0]] = self.url

    def close(self) -> None:
        """Stop, and remove the private folder."""
        super().close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def answer(self, request: wire.Request, peer: ClientConnection, *, direct: bool) -> bool:
        """Serve one request. A browser's own requests, for the icon or a CORS preflight, are not misses."""
        path, headers = split_url(request.url)[2], {name.lower(): value for name, value in request.headers}
        if (request.method, path) not in self._recorded:
            if path == "/favicon.ico":
                peer.answer(404)
                return True
            if request.method == "OPTIONS" and (allowed := _cors_headers(request)):
                method = to_text(headers.get(b"access-control-request-method", b""))
                names = to_text(headers.get(b"access-control-request-headers", b""))
                allowed += [("Access-Control-Allow-Methods", method), ("Access-Control-Allow-Headers", names)]
                peer.answer(200, headers=allowed)
                return True
        keep_alive = super().answer(request, peer, direct=direct)
        self._tape.calls.clear()  # Nobody reads them, and they would fill the memory.
        if miss := self._tape.take_misses():
            self._on_miss(miss)
        return keep_alive

    def rewrite_head(self, request: wire.Request, direct: bool, head: bytes) -> bytes:
        """Replace the recorded CORS headers, which allowed another origin than the local page's."""
        head = super().rewrite_head(request, direct, head)
        if allowed := _cors_headers(request):
            head = re.sub(rb"(?i)\r\naccess-control-allow-(?:origin|credentials):[^\r]*", b"", head)
        return head + "".join(f"\r\n{name}: {value}" for name, value in allowed).encode()

    def _origin_for(self, request: wire.Request) -> str:
        return self._recorded.get((request.method, request.url.partition("?")[0]), self.origins[0])


def _cors_headers(request: wire.Request) -> list[tuple[str, str]]:
    for name, value in request.headers:
        if name.lower() == b"origin" and _LOCAL_PAGE.fullmatch(value):
            return [("Access-Control-Allow-Origin", to_text(value)), _ALLOW_CREDENTIALS]
    return []

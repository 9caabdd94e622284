"""`replay serve`: a cassette's HTTP on one loopback port, for a browser or a dev server."""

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

_LOCAL_PAGE = re.compile(rb"https?://(?:[\w.-]+\.)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")


class Server(Proxy):
    """A base URL for every recorded origin, and a forward proxy too. Pages on loopback may call it."""

    def __init__(self, player: Player, port: int, missed: Callable[[Miss], None]) -> None:
        recordings = [
            each for cassette in player.cassettes for each in cassette.interactions if each.kind == "http"
        ]
        if not recordings:
            raise FieldtapeError(
                f"{player.settings.relative(player.cassettes[0].path)} holds no HTTP.\n"
                "To serve its commands: fieldtape replay run NAME -- PROGRAM"
            )
        self._recorded = {
            (each.method, split_url(each.url or "")[2]): origin_of(each.url or "")
            for each in reversed(recordings)
        }
        #: The servers that it stands for.
        self.origins = list(dict.fromkeys(origin_of(each.url or "") for each in recordings))
        self._missed = missed
        player.settings = player.settings.with_options(max_calls=10**9)  # a page may poll for days
        super().__init__(player, private_folder())
        try:
            self.url = self.listen(self._origin_for, port)
        except FieldtapeError:
            self.close()
            raise
        self._fronts[self.origins[0]] = self.url

    def close(self) -> None:
        """Stop, and remove the private folder."""
        super().close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def answer(self, request: wire.Request, peer: ClientConnection, *, direct: bool) -> bool:
        """What a browser asks by itself is no miss."""
        path, headers = split_url(request.url)[2], {name.lower(): value for name, value in request.headers}
        if (request.method, path) not in self._recorded:
            if path == "/favicon.ico":
                peer.answer(404)
                return True
            if request.method == "OPTIONS" and (allowed := _allowing(request)):
                for what in ("Method", "Headers"):
                    asked = headers.get(b"access-control-request-" + what.lower().encode(), b"")
                    allowed.append((f"Access-Control-Allow-{what.removesuffix('s')}s", to_text(asked)))
                peer.answer(200, headers=allowed)
                return True
        goes_on = super().answer(request, peer, direct=direct)
        if miss := self._tape.take_misses():
            self._missed(miss)
        return goes_on

    def mend_head(self, request: wire.Request, direct: bool, head: bytes) -> bytes:
        """The page is at another origin than the one that the real server allowed."""
        head = super().mend_head(request, direct, head)
        if allowed := _allowing(request):
            head = re.sub(rb"(?i)\r\naccess-control-allow-(?:origin|credentials):[^\r]*", b"", head)
        return head + "".join(f"\r\n{name}: {value}" for name, value in allowed).encode()

    def _origin_for(self, request: wire.Request) -> str:
        return self._recorded.get((request.method, request.url.partition("?")[0]), self.origins[0])


def _allowing(request: wire.Request) -> list[tuple[str, str]]:
    pages = [
        value for name, value in request.headers if name.lower() == b"origin" and _LOCAL_PAGE.fullmatch(value)
    ]
    pairs = [("Access-Control-Allow-Origin", to_text(page)) for page in pages[:1]]
    return pairs and [*pairs, ("Access-Control-Allow-Credentials", "true")]

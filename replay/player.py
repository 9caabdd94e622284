"""The tape that serves recordings."""

import os
import re
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ..capture.block import Block
from ..capture.seam import Asked, Call
from ..capture.tape import Runaway, Tape
from ..cassettes import clock, freshness, names, reading, recipes
from ..cassettes.errors import FieldtapeError, Miss, Stale, StaleWarning, Unused, UnusedWarning
from ..cassettes.ignore import Ignore
from ..cassettes.model import Cassette, Interaction
from ..cassettes.places import Places
from ..cassettes.protocols import KINDS
from ..cassettes.quantities import count
from ..cassettes.settings import Settings, load_settings
from ..cassettes.text import printable, shorten
from .faults import deriving
from .faults.fault import Fault, Faults, names_of
from .index import Candidate, Index, Recording
from .miss_report import MissReport
from .script import Playback
from .template import Holes

if TYPE_CHECKING:
    from .inbound.delivery import Delivery
    from .inbound.signing import Signer
    from .restoring import Restorer

T = TypeVar("T")


def use(
    name: names.Name,
    *more: names.Name,
    passthrough: Sequence[str] = (),
    ignore: Sequence[str | re.Pattern[str]] = (),
    allow_hosts: Sequence[str] | None = None,
    repeat: bool = False,
    unused: str | None = None,
    pace: float = 0,
    take: int = 0,
    faults: Sequence[Fault] = (),
    max_calls: int | None = None,
    watch: Sequence[names.Name] = (),
    functions: Sequence[str] = (),
    commands: Sequence[str] = (),
    upstream: Mapping[str, str] | None = None,
    proxy: bool = False,
) -> Block["Player"]:
    """Serve cassettes for the length of a block. Also a decorator, sync or async.

    A call with no recording raises `Miss`, and again at the end of the block if the code caught it.
    `passthrough` names programs and hosts that stay live, and `ignore` request parts that matching skips.
    `allow_hosts` names where connections that are not HTTP may go, in place of loopback and Unix sockets.
    `repeat` lets the last of equal recordings answer again. `unused` is "warn", "fail" or "ignore".
    `pace=1.0` plays in real time. `take` picks one of several, counted from 0.
    `faults` are failures to put in place of answers, and `max_calls` ends a loop.
    `watch` names the files and folders to which recorded changes are applied,
    and `functions` the Python functions to serve.
    `commands`, `upstream` and `proxy` add to what a passthrough child is served.
    """

    def make() -> Player:
        __tracebackhide__ = True
        settings = load_settings().with_options(
            passthrough=passthrough,
            ignore=ignore,
            allow_hosts=allow_hosts,
            unused=unused,
            watch=watch,
            functions=functions,
            commands=commands,
            upstream=upstream,
            proxy=proxy,
            max_calls=max_calls,
        )
        player = Player(
            load_all((name, *more), settings), settings, repeat=repeat, pace=pace, take=take, faults=faults
        )
        for notice in player.stale:
            warnings.warn(StaleWarning(notice), stacklevel=3)
        return player

    return Block(make)


def load_all(wanted: Sequence[names.Name], settings: Settings) -> list[Cassette]:
    """The cassettes of some names or paths, if they may back a test."""
    paths = dict.fromkeys(names.locate_existing(each, settings) for each in wanted)
    return [reading.trusted(reading.read(path, settings), settings) for path in paths]


class Player(Tape):
    """A tape that replays. With a `fallback`, calls that it has no recording of go there."""

    def __init__(
        self,
        cassettes: Sequence[Cassette],
        settings: Settings,
        *,
        repeat: bool = False,
        pace: float = 0,
        take: int = 0,
        faults: Sequence[Fault] = (),
        fallback: Tape | None = None,
    ) -> None:
        super().__init__(settings)
        if not isinstance(pace, int | float) or not 0 <= pace < 1e6:  # pyright: ignore[reportUnnecessaryIsInstance]
            raise FieldtapeError(f"Bad value for pace: expected a number, 1.0 for real time, found {pace!r}.")
        for each in cassettes:
            if (
                each.interactions
                and not (type(take) is int and 0 <= take < each.takes)
                and any(KINDS[call.kind].is_asked_for for call in each.interactions)
            ):
                raise FieldtapeError(
                    f"There is no take {take!r} in {settings.relative(each.path)}: "
                    f"it has {count(each.takes, 'take')}, counted from 0."
                )
        self.cassettes = cassettes = tuple(each.take(take) for each in cassettes)
        self._faults = Faults(faults)
        self._thread = threading.get_ident()
        #: A notice for each stale cassette.
        self.stale = stale_notices(cassettes, settings)
        self._pace = pace
        self._fallback = fallback
        self.offline = fallback is None
        self._index = Index(cassettes, Ignore(settings.ignore), Holes(Places(settings.root)), repeat=repeat)
        self._index.at_a_tool = self._at_a_tool
        self._going_on: list[Playback] = []
        self._leftovers: list[tuple[Recording, str]] = []
        self._restorer = None
        if settings.watch:
            from .restoring import Restorer

            self._restorer = Restorer(settings, self._index.holes)

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return [recording.interaction for recording in self._index.unused]

    @property
    def remark(self) -> str:
        """The faults, and how often each has fired."""
        return self._faults.report and self.redactor().shown({"text": self._faults.report})["text"]

    def inbound_or_error(self) -> list[Interaction]:
        """The inbound messages. To deliver none would let a test pass on nothing."""
        if not (messages := self.inbound):
            files = " and ".join(self.settings.relative(each.path) for each in self.cassettes)
            raise FieldtapeError(
                f"There are no inbound messages in {files}. Capture some with `fieldtape capture inbound`."
            )
        return messages

    def deliver(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None = None,
        *,
        secret: str | bytes | None = None,
        scheme: str | None = None,
        sign: "Signer | None" = None,
        path: str | None = None,
    ) -> list[Any]:
        """Send the inbound messages to an ASGI app, a WSGI app, a URL or a function, and give its answers.

        `secret` signs each again, as its sender did or in the `scheme` "github", "stripe" or "slack".
        For any other, `sign(body, headers)` gives the headers to set. `path` replaces the recorded one.
        """
        return self._delivery(target, messages, secret, scheme, sign, path).run()

    async def deliver_async(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None = None,
        *,
        secret: str | bytes | None = None,
        scheme: str | None = None,
        sign: "Signer | None" = None,
        path: str | None = None,
    ) -> list[Any]:
        """`deliver` on the running event loop."""
        return await self._delivery(target, messages, secret, scheme, sign, path).run_async()

    def _delivery(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None,
        secret: str | bytes | None,
        scheme: str | None,
        sign: "Signer | None",
        path: str | None,
    ) -> "Delivery":
        from .inbound.delivery import Delivery
        from .inbound.signing import signer

        chosen = self.inbound_or_error() if messages is None else messages
        chosen = [chosen] if isinstance(chosen, Interaction) else chosen
        sign = sign or signer(secret, scheme, [each.headers for each in (*chosen, *self.inbound)])
        return Delivery(chosen, target, sign, path, self.settings)

    def serve(self, call: Call[T], asked: Asked) -> T:
        """Play the recording that fits."""
        __tracebackhide__ = True

        def report(reason: str | None) -> Miss:
            redactor = self.redactor()
            redactor.learn_environment(call.environment or {})
            with self._index.lock:
                return self.miss(
                    MissReport(asked, self._index, self.cassettes, redactor, self.settings).text(reason)
                )

        script = reason = at_end = None
        with self._index.lock:
            candidates = self._index.candidates(call.kind, call.request, call.input)
            if candidates and self._restorer and "argv" in call.request:
                candidates, reason, at_end = self._fitting_the_files(self._restorer, call, candidates)
            if self._faults.every and (struck := self._struck(call, asked, candidates)):
                candidates, at_end = struck, None
            if candidates:
                script = Playback(
                    asked,
                    candidates,
                    self._index,
                    report,
                    pace=self._pace,
                    patience=self.settings.patience,
                    at_end=at_end,
                )
        if script is None:
            if self._fallback:
                return self._fallback.serve(call, asked)
            self.count_call(call.kind.subject(call.request), is_futile=True)
            raise report(reason)
        result = call.play(script)
        if script.wrap_up:
            self._going_on.append(script)
        return result

    def _struck(self, call: Call[T], asked: Asked, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates as a fault makes them, if one strikes this call."""
        __tracebackhide__ = True

        def can(fault: Fault) -> bool:
            if candidates:
                return deriving.can_change(fault, candidates[0].recording.interaction)
            # A call that was struck while recording never reached the real thing, so it has no recording.
            was_in_place = self._fallback or any(str(fault) in each.faults for each in self.cassettes)
            return bool(was_in_place) and not fault.needs_a_recording

        if not (fault := self._faults.strike(call.kind.name, list(names_of(call.kind, call.request)), can)):
            return []
        self.count_call(call.kind.subject(call.request), is_futile=True)
        unrecorded = replace(asked.interaction, outcome={"input_left": True})
        real = [(each, each.recording.interaction) for each in candidates] or [(None, unrecorded)]
        return [
            self._index.stand_in(each, deriving.derived(fault, recording), self.cassettes)
            for each, recording in real
        ]

    def _at_a_tool(self, name: str) -> Fault | None:
        """Runs in a pump's thread. A server that died would leave a loop to spin where no tape sees it."""
        try:
            self.count_call(name)
            if fault := self._faults.strike("tool", [name], lambda _: True):
                self.count_call(name, is_futile=True)
            return fault
        except Runaway:
            import ctypes

            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread), ctypes.py_object(Runaway)
            )
        except Miss:
            pass
        return Fault("status", 500, None, None)

    def _fitting_the_files(
        self, restorer: "Restorer", call: Call[T], candidates: list[Candidate]
    ) -> tuple[list[Candidate], str | None, Callable[[Interaction], None]]:
        try:
            obstacle, apply = restorer.begin(call.request)
            reasons = [obstacle(each.recording.interaction) for each in candidates]
        except FieldtapeError as error:
            raise self.miss(str(error)) from None
        return [each for each, why in zip(candidates, reasons, strict=True) if not why], reasons[0], apply

    def recorded(self) -> Sequence[Cassette]:
        """The cassettes that it plays."""
        return self.cassettes

    def count_as_played(self, recording: Interaction) -> None:
        """Take a recording off the unused ones, since the test has read it directly."""
        self._index.count_as_used(recording)

    def executable(self, program: str) -> str | None:
        """Where a program was installed, if it was recorded under this name or path."""
        return self._executables.get(program)

    def stop(self) -> None:
        """End the stand-ins that still wait for something."""
        while self._going_on:
            if wrap_up := (script := self._going_on.pop()).wrap_up:
                wrap_up()
            self._leftovers += filter(None, [script.leftover])
        if self._fallback:
            self._fallback.stop()

    def finish(self, failure: str | None) -> None:
        """Say which recordings were never played, unless the block failed before it could."""
        for notice in () if failure else self.unused_notices():
            warnings.warn(UnusedWarning(notice), stacklevel=3)

    def unused_notices(self) -> list[str]:
        """A notice for each cassette with recordings left over.

        Raises `Unused` if that is to fail, or if a fault never fired.
        """
        if unfired := self._faults.unfired:
            made = dict.fromkeys(shorten(KINDS[each.kind].title(each.request), 100) for each in self.calls)
            listed = self.redactor().shown(
                {
                    "calls": [
                        *made,
                        *(f"the tool {name}" for name in dict.fromkeys(self.tool_calls.ran.names)),
                    ][:10]
                }
            )
            raise Unused(
                printable(
                    "\n  ".join(
                        [
                            f"The fault {unfired[0]} never fired, so nothing was tested by it. "
                            "Check its `on`, and that the output is longer than a cut. The calls were:",
                            *(listed["calls"] or ["none"]),
                        ]
                    ),
                    keep="\n",
                )
            )
        if self.settings.unused == "ignore":
            return []
        notices: list[str] = []
        left = self._index.unused
        for cassette in self.cassettes:
            if own := [recording.interaction for recording in left if recording.cassette is cassette]:
                first = shorten(KINDS[own[0].kind].title(own[0].request), 100)
                share = f"{len(own)} of {count(len(cassette.interactions), 'recording')} unused"
                more = ", ..." * (len(own) > 1) + (
                    f" ({self._reach.why_unplayed(own[0])})" if self._reach else ""
                )
                notices.append(
                    printable(f"{self.settings.relative(cassette.path)} has {share}: {first}{more}")
                )
        for (_, interaction, cassette), requests in self._leftovers:
            subject = KINDS[interaction.kind].subject(interaction.request)
            notices.append(
                printable(
                    f"{self.settings.relative(cassette.path)} has requests to {subject} unused: "
                    f"{shorten(requests, 200)}"
                )
            )
        for path in self._restorer.unknown if self._restorer and not self._fallback else ():
            notices.append(printable(f"{path} is watched, and no recording that was played watched it"))
        if notices and self.settings.unused == "fail":
            raise Unused("\n".join([*notices, 'Record it again, or allow that with unused="warn".']))
        return notices

    @cached_property
    def _executables(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for _, interaction, _ in self._index.recordings:
            if os.sep in (path := interaction.source.executable or ""):  # else it was missing, or built in
                for name in (os.path.basename(path), path, *interaction.argv[:1]):
                    if os.path.basename(name) == os.path.basename(path):
                        found.setdefault(name, path)
        return found


def stale_notices(cassettes: Sequence[Cassette], settings: Settings) -> list[str]:
    """A notice for each stale cassette. Raises `Stale` if that is to fail."""
    now = clock.now()
    notices = [
        printable(f"{settings.relative(cassette.path)} {freshness.staleness(cassette, settings, now)}. ")
        + f"To capture it again: {recipes.capture_again(cassette, settings)}"
        for cassette in cassettes
        if freshness.status(cassette, settings, now) == "stale"
    ]
    if notices and settings.on_stale == "fail":
        raise Stale("\n".join(notices))
    return notices

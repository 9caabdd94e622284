"""A tape's reach into other processes: shims on PATH for their commands, and a proxy for their HTTP.

Matching stays in this process, which therefore sees the misses that a child swallows.
"""

import atexit
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...cassettes._base import posix
from ...cassettes.kinds.process import PROCESS
from ...cassettes.model import Interaction, ProcessRequest
from ...cassettes.protocols.http.matching import origin_of
from ..tape.active import ActiveTape
from .background_jobs import having
from .plan import Plan, fault

if TYPE_CHECKING:
    from .proxy import Proxy
    from .shims import Shims

_LONGEST_TEMPORARY = 60  # a socket's whole path must fit in 104 bytes


def private_folder() -> Path:
    """A new folder that only this user can enter, with a path that suits a socket, PATH and a #! line."""
    usual = tempfile.gettempdir()
    suits = len(os.fsencode(usual)) <= _LONGEST_TEMPORARY and not re.search(r"[\s:]", usual)
    return Path(tempfile.mkdtemp(prefix="fieldtape-", dir=usual if suits else "/tmp"))


class ChildEnvironment:
    """Starts its listeners when a child first needs them.

    Unless it is `strict` or the proxy was asked for, hosts that are not on the tape stay live.
    """

    def __init__(self, tape: ActiveTape, *, strict: bool) -> None:
        self.is_used = False
        self._tape = tape
        self._is_strict = strict
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._originals: dict[tuple[str, str], str | None] = {}

    @cached_property
    def plan(self) -> Plan:
        """What to stand in for."""
        return Plan.of(self._tape)

    @property
    def _strict(self) -> bool:
        return self._is_strict or self.plan.proxy

    def environment(self, given: Mapping[str, str]) -> dict[str, str] | None:
        """The variables for a child, or None if there is nothing to stand in for."""
        plan, self.is_used = self.plan, True
        if not (plan.commands or plan.upstream or plan.origins or plan.proxy):
            return None
        posix.require("Serving another program's calls")
        with self._lock:
            changes = self._for_http(given)
            self._originals |= {(name, value): given.get(name) for name, value in changes.items()}
            if plan.commands:
                changes["PATH"] = f"{self._shims.bin}{os.pathsep}{given.get('PATH', os.defpath)}"
        return {**given, **changes}

    def why_unplayed(self, recording: Interaction) -> str:
        """The likely reason why a child never asked for a recording."""
        subject, calls = recording.url and origin_of(recording.url), self._tape.calls
        if PROCESS.owns(recording):
            subject = PROCESS.subject(recording.request)
            if any(
                isinstance(each.request, ProcessRequest) and PROCESS.subject(each.request) == subject
                for each in calls
            ):
                return f"other calls of {subject} were served, so the program did not make this one"
            return (
                f"if the program runs {subject} by an absolute path or with its own PATH, "
                "it passed the shim and ran for real"
            )
        if any(each.url and origin_of(each.url) == subject for each in calls):
            return "other requests to that server were served, so the program did not make this one"
        for variable, url in self.plan.upstream.items():
            if origin_of(url) == subject:
                return (
                    f"if the program's client does not read {variable}, "
                    "it went past the proxy to the real server"
                )
        return (
            "a client that ignores proxy variables (Node's fetch) goes to the real server; "
            "point it with --upstream VAR=URL"
        )

    def survivors(self) -> list[int]:
        """The processes that still have our variables, as far as Linux tells."""
        marks = [os.fsencode(value) for _, value in self._originals if "127.0.0.1" in value]
        marks += [bytes(folder)] if (folder := self.__dict__.get("_folder")) else []
        return having(marks)

    def close(self) -> None:
        """Stop the listeners, and remove the private folder."""
        if os.getpid() != self._process:
            return
        with self._lock:
            for name in ("_shims", "_proxy"):
                if part := self.__dict__.pop(name, None):
                    part.close()
            if folder := self.__dict__.pop("_folder", None):
                shutil.rmtree(folder, ignore_errors=True)
                atexit.unregister(self.close)

    def _for_http(self, given: Mapping[str, str]) -> dict[str, str]:
        plan = self.plan
        leading_there = {
            name: url
            for name, url in given.items()
            if not fault(name, url) and origin_of(url) in plan.origins
        }
        changes = {
            name: self._proxy.front(origin_of(url)) + re.sub(r"^\w+://[^/?#]*", "", url)
            for name, url in (
                plan.upstream | leading_there | dict(self._tape.options.get("upstream") or {})
            ).items()
        }
        if plan.proxy or plan.is_incomplete:
            changes |= self._forward_proxy
        return changes

    @cached_property
    def _forward_proxy(self) -> dict[str, str]:
        from .certificates import VARIABLES

        needs_tls = self.plan.proxy or (
            self._strict and any(each.startswith("https:") for each in self.plan.origins)
        )
        if not needs_tls and not find_spec("trustme"):
            schemes, trust = ["http_proxy"], {}
        else:
            schemes, trust = (
                ["http_proxy", "https_proxy"],
                dict.fromkeys(VARIABLES, str(self._proxy.authority.bundle)),
            )
        variables = dict.fromkeys(schemes, self._proxy.listen()) | {"no_proxy": ""}
        return (
            variables
            | {name.upper(): value for name, value in variables.items()}
            | trust
            | {"NODE_USE_ENV_PROXY": "1"}
        )

    def _as_without_us(self, argv: list[str], given: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        if proxy := self.__dict__.get("_proxy"):
            argv = [os.fsdecode(proxy.with_real_urls(os.fsencode(word))) for word in argv]
        restored = {name: self._originals.get((name, value), value) for name, value in given.items()}
        if path := given.get("PATH"):
            ours = str(self.__dict__.get("_folder", "")) + "/bin"
            restored["PATH"] = os.pathsep.join(each for each in path.split(os.pathsep) if each != ours)
        return argv, {name: value for name, value in restored.items() if value is not None}

    @cached_property
    def _folder(self) -> Path:

        atexit.register(self.close)
        return private_folder()

    @cached_property
    def _shims(self) -> "Shims":
        from .shims import Shims

        return Shims(self._tape, self._folder, self.plan.commands, self._as_without_us)

    @cached_property
    def _proxy(self) -> "Proxy":
        from .proxy import Proxy

        known = {*self.plan.origins, *map(origin_of, self.plan.upstream.values())}
        return Proxy(self._tape, self._folder, lambda origin: not self._strict and origin not in known)

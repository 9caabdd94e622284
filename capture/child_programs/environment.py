"""Build a child's environment, with shims on PATH for its commands and a proxy for its HTTP.

Matching stays in this process, which therefore sees the misses that a child swallows.
"""

import atexit
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...cassettes._base import posix
from ...cassettes.kinds import HTTP, PROCESS
from ...cassettes.model import Interaction, ProcessRequest
from ...cassettes.protocols.http.matching import origin_of
from ..tape.active import ActiveTape
from .background_jobs import find_by_environment
from .node.preload import Preload
from .plan import Plan, upstream_problem

if TYPE_CHECKING:
    from .proxy import Proxy
    from .real_commands.guard import Guard
    from .shims import Shims

_MAX_TEMP_PATH = 60  # a socket's whole path must fit in 104 bytes


def private_folder() -> Path:
    """Make a folder that only this user can enter, with a path that suits a socket, PATH and a #! line."""
    usual = tempfile.gettempdir()
    suits = len(os.fsencode(usual)) <= _MAX_TEMP_PATH and not re.search(r"[\s:]", usual)
    return Path(tempfile.mkdtemp(prefix="fieldtape-", dir=usual if suits else "/tmp"))


class ChildEnvironment:
    """Provides a child's variables, and starts the shims and the proxy when they are first needed.

    Unless it is `strict` or the proxy was asked for, hosts that are not on the tape stay live.
    """

    def __init__(self, tape: ActiveTape, *, strict: bool) -> None:
        self.is_used = False
        #: Whether a Node process ran, all of whose requests came here. It is known after `close`.
        self.has_seen_node = False
        self._tape = tape
        self._strict = strict
        self._lock = threading.Lock()
        self._owner_pid = os.getpid()
        self._originals: dict[tuple[str, str], str | None] = {}

    @cached_property
    def plan(self) -> Plan:
        """The commands and servers to intercept."""
        return Plan.for_tape(self._tape)

    def environment(self, given: Mapping[str, str]) -> dict[str, str] | None:
        """Return the variables for a child, or None if there is nothing to intercept."""
        plan, self.is_used = self.plan, True
        if not (self._strict or plan.commands or plan.upstream or plan.origins or plan.proxy):
            return None
        posix.require("Serving another program's calls")
        with self._lock:
            changes = self._http_variables(given)
            self._originals |= {(name, value): given.get(name) for name, value in changes.items()}
            if plan.commands:
                changes["PATH"] = f"{self._shims.bin}{os.pathsep}{given.get('PATH', os.defpath)}"
        return {**given, **changes}

    def guard(
        self, program: str, given: Mapping[str, str], *, may_bind: bool = True
    ) -> Callable[[], None] | None:
        """Guard the real commands from a child. Return its `preexec_fn`, if it needs one."""
        if not self.plan.commands:
            return None
        with self._lock:
            return self._guard.prepare(program, given, may_bind=may_bind)

    def maybe_live(self) -> list[Interaction]:
        """Return the recordings for whose servers no request came here. The child may have reached them."""
        from .node.link import was_made_by_node

        asked = {origin_of(call.url) for call in self._tape.calls if call.url}
        return [
            recording
            for recording in HTTP.among(self._tape.unused)
            if origin_of(recording.request.url) not in asked
            and not self._tape.is_passthrough(HTTP, recording.request)
            and not (self.has_seen_node and was_made_by_node(recording))
        ]

    def why_unplayed(self, recording: Interaction) -> str:
        """Return the likely reason why a child never asked for a recording."""
        subject, calls = recording.url and origin_of(recording.url), self._tape.calls
        if PROCESS.owns(recording):
            subject = PROCESS.subject(recording.request)
            requests = [call.request for call in calls if isinstance(call.request, ProcessRequest)]
            if subject in map(PROCESS.subject, requests):
                return f"other calls of {subject} were served, so the program did not make this one"
            return f"the program did not call {subject}, or called a copy of it in an unusual place"
        if any(call.url and origin_of(call.url) == subject for call in calls):
            return "other requests to that server were served, so the program did not make this one"
        for variable, url in self.plan.upstream.items():
            if origin_of(url) == subject:
                effect = "it went past the proxy to the real server"
                return f"if the program's client does not read {variable}, {effect}"
        return (
            "a client that ignores proxy variables (Go and Ruby for localhost) goes "
            "to the real server; point it with --upstream VAR=URL"
        )

    def survivors(self) -> list[int]:
        """Return the pids of the processes that still have this environment. Linux only."""
        markers = [os.fsencode(value) for _, value in self._originals if "127.0.0.1" in value]
        if folder := self.__dict__.get("_folder"):
            markers.append(bytes(folder))
        return find_by_environment(markers)

    def fail_if_left_running(self, survivors: list[int]) -> None:
        """Fail the tape if processes outlive it, since nothing would serve or check their calls."""
        if survivors:
            self._tape.miss(
                f"Process {survivors[0]} was left running, and its later calls cannot be served.\n\n"
                "Have the program wait for it, or stop it."
            )

    def close(self) -> None:
        """Stop the listeners, and remove the private folder."""
        if os.getpid() != self._owner_pid:
            return
        guard: Guard | None = self.__dict__.get("_guard")
        if guard and guard.has_gaps and self._tape.offline and not self._strict:
            self.fail_if_left_running(self.survivors())
        with self._lock:
            if preload := self.__dict__.pop("_preload", None):
                self.has_seen_node = preload.has_run
            for name in ("_shims", "_proxy", "_guard"):
                if part := self.__dict__.pop(name, None):
                    part.close()
            if folder := self.__dict__.pop("_folder", None):
                shutil.rmtree(folder, ignore_errors=True)
                atexit.unregister(self.close)

    def _http_variables(self, given: Mapping[str, str]) -> dict[str, str]:
        plan = self.plan
        urls = dict(plan.upstream)
        for name, url in given.items():
            if not upstream_problem(name, url) and origin_of(url) in plan.origins:
                urls[name] = url
        urls |= self._tape.options.get("upstream") or {}
        changes = {name: self._listener_url(url) for name, url in urls.items()}
        if plan.proxy or plan.is_incomplete:
            changes |= self._forward_proxy
        if self._strict or plan.proxy or plan.origins:
            changes |= self._preload.variables(given)
        return changes

    def _listener_url(self, url: str) -> str:
        return self._proxy.url_for(origin_of(url)) + re.sub(r"^\w+://[^/?#]*", "", url)

    @cached_property
    def _forward_proxy(self) -> dict[str, str]:
        has_https = any(origin.startswith("https:") for origin in self.plan.origins)
        schemes, extras = ["http_proxy"], dict[str, str]()
        if self._tape.options.get("proxy") or find_spec("trustme"):
            extras |= self._proxy.authority.variables()
        # Node needs no authority. Without one, another client's tunnel is a miss that says what to install.
        if extras or self.plan.proxy or (self._strict and has_https):
            schemes.append("https_proxy")
        variables = dict.fromkeys(schemes, self._proxy.listen()) | {"no_proxy": ""}
        return variables | {name.upper(): value for name, value in variables.items()} | extras

    def _restore_call(self, argv: list[str], given: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        if proxy := self.__dict__.get("_proxy"):
            argv = [os.fsdecode(proxy.with_real_urls(os.fsencode(word))) for word in argv]
        restored = {name: self._originals.get((name, value), value) for name, value in given.items()}
        if path := given.get("PATH"):
            shim_dir = str(self.__dict__.get("_folder", "")) + "/bin"
            restored["PATH"] = os.pathsep.join(entry for entry in path.split(os.pathsep) if entry != shim_dir)
        variables = {name: value for name, value in restored.items() if value is not None}
        if preload := self.__dict__.get("_preload"):
            preload.remove_from(variables)
        return argv, variables

    @cached_property
    def _preload(self) -> Preload:
        preload = Preload(self._folder, self.__dict__.get("_forward_proxy", {}).get("http_proxy", ""))
        self._proxy.listen_for_node(preload.address)
        return preload

    @cached_property
    def _folder(self) -> Path:

        atexit.register(self.close)
        return private_folder()

    @cached_property
    def _shims(self) -> "Shims":
        from .shims import Shims

        return Shims(self._tape, self._folder, self.plan.commands, self._restore_call, self._guard)

    @cached_property
    def _guard(self) -> "Guard":
        from .real_commands.guard import Guard

        return Guard(self._tape, self.plan.commands, self._folder / "bin", strict=self._strict)

    @cached_property
    def _proxy(self) -> "Proxy":
        from .proxy import Proxy

        strict = self._strict or self.plan.proxy
        known = {*self.plan.origins, *map(origin_of, self.plan.upstream.values())}
        return Proxy(self._tape, self._folder, lambda origin: not strict and origin not in known)

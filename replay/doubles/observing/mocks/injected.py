"""Recognise a double that no patch installed, such as a client that a test passes in."""

import re
from collections.abc import Callable
from dataclasses import replace
from dis import Instruction, get_instructions, opname
from inspect import CO_COROUTINE, currentframe, getargvalues
from pathlib import Path
from sys import getprofile, modules, setprofile
from types import FrameType
from typing import Any

from ...observation import Place
from ..peeking import is_a, own
from ..places import project_path, read_test_code
from .answers import Call, quietly
from .originals import Arguments, Original
from .roles import Role

#: The clients that a double is taken for, when a call with a model has this chain of attributes.
_CHAINS: dict[tuple[str, ...], str] = {
    ("chat", "completions", "create"): "openai.OpenAI",
    ("chat", "completions", "parse"): "openai.OpenAI",
    ("responses", "create"): "openai.OpenAI",
    ("responses", "parse"): "openai.OpenAI",
    ("embeddings", "create"): "openai.OpenAI",
    ("messages", "create"): "anthropic.Anthropic",
}
_ALWAYS_GIVEN = {"model", "messages", "url"}
_FAKE_METHOD = re.compile(
    rb"def (?:\w*_)?(?:create|parse)\([^)]{0,200}(?:model|\*\*)|create ?= ?lambda"
    rb"|def (?:get|post|put|patch|delete)\(\s*self,\s*url|(?:get|post|put|patch|delete) ?= ?lambda url"
)
_CLIENT = re.compile(rb"completions|messages|responses|embeddings|url")
_TEST_FILE = re.compile(r"/test_[^/]*\Z|_test\.py\Z")
_VERBS = ("get", "post", "put", "patch", "delete", "head")
_MOST_NAMES = 4
_BETWEEN = ("fieldtape.", "unittest.mock", "mock.")


def injected_role(mock: object, given: Arguments) -> Role | None:
    """Return a called mock's role, if its chain of attributes and its arguments are those of a client."""
    if "capture_output" in given.kwargs and own(mock).get("_mock_new_parent") is None:
        return Role(Original(None, "subprocess.run", None, "function"), ())
    has_url = _is_url(given.args[0] if given.args else given.kwargs.get("url"))
    if not has_url and "model" not in given.kwargs:
        return None
    is_async = hasattr(type(mock), "assert_awaited")
    names: tuple[str, ...] = ()
    while len(names) < _MOST_NAMES and (parent := own(mock).get("_mock_new_parent")) is not None:
        names, mock = (own(mock)["_mock_new_name"], *names), parent
        if has_url:
            return _http_role(names[0], own(mock).get("_spec_class") or _usual_client(is_async))
        if names in _CHAINS:
            return _model_role(names, is_async)
    # A mock that was assigned to a real client has no parents, but its caller spells the chain out.
    frame = currentframe()
    while frame and str(frame.f_globals.get("__name__")).startswith(_BETWEEN):
        frame = frame.f_back
    chain = _known_chain(_callee(frame)) if frame and not has_url else None
    return _model_role(chain, is_async) if chain else None


def role_by_spec(mock: object) -> Role | None:
    """Return the role of a method, if its mock names a class of the project, as `Mock(spec=Git)` does."""
    state = own(mock)
    client = Original.of(own(state.get("_mock_new_parent")).get("_spec_class"))
    method = client and client.result(Arguments()).attribute(state["_mock_new_name"])
    return Role(method, ()) if method and method.form == "function" and not method.is_installed else None


def _known_chain(chain: tuple[str, ...]) -> tuple[str, ...] | None:
    return next((known for known in _CHAINS if chain[-len(known) :] == known), None)


def _is_url(value: object) -> bool:
    return type(value) is str and value.startswith(("http://", "https://"))


def _http_role(verb: str, client_class: object) -> Role | None:
    client = Original.of(client_class) if verb in _VERBS else None
    return _role(client and client.result(Arguments()), (verb,))


def _model_role(chain: tuple[str, ...], is_async: bool) -> Role | None:
    dotted = _CHAINS[chain].replace(".", ".Async") if is_async else _CHAINS[chain]
    return _role(Original.of_client(dotted), chain)


def _role(client: Original | None, names: tuple[str, ...]) -> Role | None:
    role = client and Role(client, ())
    for name in names:
        role = role and role.attribute(name)
    return role


def _usual_client(is_async: bool) -> object:
    """Return the HTTP client's class that a mock with no spec is taken for."""
    names = [("httpx", "AsyncClient")] if is_async else [("requests", "Session"), ("httpx", "Client")]
    return next((own(modules[library]).get(name) for library, name in names if library in modules), None)


class InjectedFakes:
    """Sees the calls of a fake client that no patch installed, in the tests that may have one.

    Such a fake can be made anywhere, so only a profiler meets it. It is known by its caller's code.
    """

    def __init__(self, root: Path, begin: Callable[[Role, Arguments], Call]) -> None:
        self._root, self._begin = root, begin
        self._files: set[str] = set()
        self._modules_seen: set[str] = set()
        self._running: dict[FrameType, Call] = {}

    def start(self, test_file: str) -> None:
        """Watch a test, if its own file or a file that supports tests may hold such a fake."""
        if len(modules) != len(self._modules_seen):
            self._search_new_modules()
        shared = any(not _TEST_FILE.search(file) for file in self._files)
        if (shared or test_file in self._files) and getprofile() is None:
            setprofile(self._see)

    def _search_new_modules(self) -> None:
        for name in modules.keys() - self._modules_seen:
            self._modules_seen.add(name)
            if isinstance(file := own(modules[name]).get("__file__"), str):
                source = read_test_code(self._root, file)
                if _FAKE_METHOD.search(source) and _CLIENT.search(source):
                    self._files.add(file)

    def stop(self) -> None:
        """Stop watching."""
        self._running.clear()
        if getprofile() == self._see:
            setprofile(None)

    def _see(self, frame: FrameType, event: str, value: object) -> None:
        if frame.f_code.co_filename not in self._files:
            return
        if event == "call" and frame not in self._running:
            if call := quietly(self._called, frame):
                self._running[frame] = call
                call.__enter__()
        elif event == "return" and frame in self._running:
            is_result = opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN_")
            if is_result:  # An await and an exception also leave a frame.
                call = self._running.pop(frame)
                call.__exit__(None, None, None)
                call.returns(value, may_tap=False)

    def _called(self, frame: FrameType) -> Call | None:
        names, _, rest, values = getargvalues(frame)
        given: dict[str, Any] = {name: values[name] for name in names} | (values[rest] if rest else {})
        caller, code = frame.f_back, frame.f_code
        if not caller or not ("model" in given or _is_url(given.get("url"))):
            return None
        chain, is_async = _callee(caller), bool(code.co_flags & CO_COROUTINE)
        if known := _known_chain(chain):
            role = _model_role(known, is_async)
        elif chain and _is_url(given.get("url")) and not _TEST_FILE.search(caller.f_code.co_filename):
            role = _http_role(chain[-1], _usual_client(is_async))
        else:
            return None
        # The fake's own defaults are no part of the call.
        constants = caller.f_code.co_consts
        spelled = {word for item in constants for word in (item if is_a(item, tuple) else [item])}
        unasked = set(names) - spelled - _ALWAYS_GIVEN
        kwargs = {name: value for name, value in given.items() if name not in unasked}
        places = (Place(project_path(self._root, code.co_filename) or "", code.co_firstlineno),)
        return self._begin(replace(role, made_at=places), Arguments((), kwargs)) if role else None


def _callee(frame: FrameType) -> tuple[str, ...]:
    """Return the attributes of what a frame is calling, as ("chat", "completions", "create")."""
    *before, call = (step for step in get_instructions(frame.f_code) if step.offset <= frame.f_lasti)
    while before and "CALL" not in call.opname:  # It is awaiting the call's result.
        call = before.pop()
    chain: list[str] = []
    for step in reversed(before):
        is_attribute = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
        if chain and not is_attribute:
            break
        if is_attribute and (chain or _start(step) == _start(call)):
            chain.insert(0, step.argval)
    return tuple(chain)


def _start(step: Instruction) -> object:
    return step.positions and (step.positions.lineno, step.positions.col_offset)

"""Recognise a mock that no patch installed, such as a client that a test passes in."""

from sys import modules

from .originals import INJECTED, Arguments, Original
from .peeking import is_a, own
from .roles import Role

_VERBS = ("get", "post", "put", "patch", "delete", "head")
_MOST_NAMES = 4


def injected_role(mock: object, given: Arguments) -> Role | None:
    """Return a called mock's role, if its chain of attributes and its arguments are those of a client."""
    url = given.args[0] if given.args else given.kwargs.get("url", "")
    has_url = is_a(url, str) and url.startswith(("http://", "https://"))
    if not has_url and "model" not in given.kwargs:
        return None
    is_async = hasattr(type(mock), "assert_awaited")
    names: tuple[str, ...] = ()
    while len(names) < _MOST_NAMES and (parent := own(mock).get("_mock_new_parent")) is not None:
        names, mock = (own(mock)["_mock_new_name"], *names), parent
        if has_url and names[0] in _VERBS:
            spec = own(mock).get("_spec_class")
            client = Original.of(spec or _usual_client(is_async))
            return _role(client and client.result(Arguments()), names)
        if dotted := INJECTED.get(names):
            dotted = dotted.replace(".", ".Async") if is_async else dotted
            return _role(Original.of_client(dotted), names)
    return None


def _role(client: Original | None, names: tuple[str, ...]) -> Role | None:
    role = client and Role(client, ())
    for name in names:
        role = role and role.attribute(name)
    return role


def _usual_client(is_async: bool) -> object:
    """Return the HTTP client's class that a mock with no spec is taken for."""
    names = [("httpx", "AsyncClient")] if is_async else [("requests", "Session"), ("httpx", "Client")]
    return next((own(modules[library]).get(name) for library, name in names if library in modules), None)

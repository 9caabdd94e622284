"""Tell a client from what the code calls it, where nothing shows its class."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .values import REMEMBERED_NAMES, boundary_of

#: A kind, the last word of an object's name, and the methods through which such an object answers.
_CLIENTS = (
    (
        "model",
        r"llms?|lm|model|completions?|provider|embedder|embeddings?|openai|anthropic|claude|gemini|ollama",
        r"_?a?(?:generate\w*|invoke|chat(?:_(?:stream|async|completion|with)\w*)?|complete|completion|stream|create|embed\w*|prompt|ask|infer\w*|transcribe)",
    ),
    ("model", r"llms?|lm|completions?|openai|anthropic", r"_?a?(?:call|predict|run)|__call__"),
    ("model", r"chain|structured", r"a?invoke"),
    ("model", r"client", r"a?(?:chat|complete|chat_completion|generate_content)\w*"),
    (
        "http",
        r"https?|httpx|requests|transport|api|adapter",
        r"get|delete|send|fetch|handle_(?:async_)?request",
    ),
    ("http", r"https?|httpx|requests|transport|api|adapter|session|client", r"_?(?:post|put|patch|request)"),
    ("http", r"api|github|gitlab|jira|slack|stripe", r"(?:get|list|fetch|search|create|update)_\w+"),
    ("process", r"git", r"diff|log|show|status|describe|rev_parse|rev_list|ls_files|fetch|push"),
    ("process", r"subprocess|shell|git|cmd", r"run|call|exec(?:ute)?|check_output"),
    ("process", r"popen|proc|process", r"communicate|stdout|stderr"),
    (
        "model",
        r".*",
        r"_?(?:a?(?:create|send|get)_chat_completion|a?(?:call|query|ask|invoke)_(?:llm|openai|claude))\w*",
    ),
    ("http", r".*", r"_?(?:make|send|do|api|http)_(?:api_|http_)?request"),
)
_FILLER = re.compile(r"mock(?:ed)?|fake|stub|dummy|instance|obj|cls|class|async|sync|self|patched")
#: Methods that return the same client, set up differently.
_SAME_CLIENT = ("with_structured_output", "bind_tools", "bind", "with_config", "with_options", "with_retry")


def boundary_named(names: Sequence[str]) -> tuple[str, str] | None:
    """Return the kind and the name of the boundary in a path such as `self.session.post`."""
    return _boundary_named(tuple(name for name in names if name not in _SAME_CLIENT))


@lru_cache(maxsize=REMEMBERED_NAMES)
def _boundary_named(names: tuple[str, ...]) -> tuple[str, str] | None:
    for index, name in enumerate(names):
        if boundary := boundary_of(".".join(names[index:])):
            return boundary
        nouns = nouns_of(names[index - 1]) if index else []
        for kind, noun, methods in _CLIENTS:
            if re.fullmatch(methods, name) and any(re.fullmatch(noun, word) for word in nouns or [""]):
                return kind, ".".join(names[max(index - 1, 0) : index + 1])
    return None


def nouns_of(name: str) -> list[str]:
    """Return the words of a name that say what the object is."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    words = [word for word in words if not _FILLER.fullmatch(word)]
    # In `llm_client`, the first word says more than the last.
    return words[-2:] if words[-1:] in (["client"], ["session"]) else words[-1:]

"""Tell a client from what the code calls it, where nothing shows its class."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache

from .values import REMEMBERED_NAMES, Value, boundary_of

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
    (
        "http",
        r"https?|httpx|requests|transport|api|adapter|session|client",
        r"_?(?:post|put|patch|request(?:_\w+)?)",
    ),
    ("http", r"api|github|gitlab|jira|slack|stripe", r"(?:get|list|fetch|search|create|update)_\w+"),
    ("process", r"git", r"diff|log|show|status|describe|rev_parse|rev_list|ls_files|fetch|push"),
    ("process", r"subprocess|shell|git|cmd", r"run|call|exec(?:ute)?|check_output"),
    ("process", r"popen|proc|process", r"stdout|stderr"),
    (
        "process",
        r".*",
        r"communicate|popen|check_output|_?(?:run|exec(?:ute)?)_(?:subprocess|git)(?:_command)?",
    ),
    (
        "model",
        r".*",
        r"_?(?:a?(?:create|send|get)_chat_completion|a?(?:call|query|ask|invoke)_(?:llm|openai|claude))\w*",
    ),
    ("http", r".*", r"_?(?:make|send|do|api|http)_(?:api_|http_)?request|_?(?:make|do)_api_call"),
)
#: The last word of a fake's name, before any such as "client" or "response", for each kind.
_FAKED = {
    "model": r"llm|lm|open ?ai|anthropic|claude|gemini|ollama|chat model|completion",
    "http": r"http|api|gh|git ?hub|git ?lab|urlopen",
    "process": r"popen|subprocess|git",
}
_AFTER_THE_FAKED = r"(?: (?:client|responses?|calls?|conversation|output|result|reply|answers?|error))?$"
_FAKE = re.compile(r"(?i)_?(?:[a-z]+_)?(?:mock|fake|stub|dummy|scripted|canned)")
_FILLER = re.compile(
    r"mock(?:ed)?|fake|stub|dummy|fn|func|callable|instance|obj|cls|class|async|sync|self|patched"
)
#: Methods that return the same client, set up differently.
_SAME_CLIENT = ("with_structured_output", "bind_tools", "bind", "with_config", "with_options", "with_retry")
#: Libraries that do little but call a service or run a program.
_CLIENT_LIBRARIES = {
    "http": "arxiv|atlassian|docker|github|github3|gitlab|googleapiclient|hvac|jira|kubernetes|slack_sdk"
    "|stripe|tavily|tweepy|twilio|xmlrpc|yfinance|huggingface_hub|sendgrid|spotipy|praw|wikipedia|gspread"
    "|duckduckgo_search|ddgs|geopy|curl_cffi|niquests|cloudscraper|pycurl|treq|exa_py|firecrawl|replicate"
    "|gidgethub|ghapi|githubkit|craft_store|azure|openstack|bugzilla|redminelib|plexapi|telegram",
    "process": "delegator|git|plumbum|sh|pip_api|executor|sarge|ffmpeg|python_on_whales|pyproject_hooks",
}
_CLIENT_CLASS = re.compile(r"\.\w*(?:Client|Api|API)\.(?!side_effect)")
#: Clients that do not speak HTTP to a service, or that are no boundaries by default.
_OTHER_CLIENT = re.compile(
    r"(?i)db|sql|mongo|redis|cache|chroma|qdrant|milvus|weaviate|pinecone|vector|search\b|clickhouse|storage"
    r"|boto|grpc|google\.cloud|kafka|mqtt|ssh|sftp|smtp|imap|socket|distributed|kernel|mcp|discord|fastapi|test"
)


def client_kind(value: Value) -> str | None:
    """Return the kind of boundary, if a value belongs to a library's client of a service or a program."""
    if not isinstance(value.root, str):
        return None
    for kind, libraries in _CLIENT_LIBRARIES.items():
        if re.fullmatch(libraries, value.root):
            return kind
    is_client = _CLIENT_CLASS.search(value.dotted) and not _OTHER_CLIENT.search(value.dotted)
    return "http" if is_client and value.root not in sys.stdlib_module_names else None


def boundary_named(names: Sequence[str]) -> tuple[str, str] | None:
    """Return the kind and the name of the boundary in a path such as `self.session.post`."""
    return _boundary_named(tuple(name for name in names if name not in _SAME_CLIENT))


@lru_cache(maxsize=REMEMBERED_NAMES)
def _boundary_named(names: tuple[str, ...]) -> tuple[str, str] | None:
    for index, name in enumerate(names):
        if boundary := boundary_of(".".join(names[index:]).removeprefix("mock_")):
            return boundary
        nouns = nouns_of(names[index - 1]) if index else []
        for kind, noun, methods in _CLIENTS:
            if re.fullmatch(methods, name) and any(re.fullmatch(noun, word) for word in nouns or [""]):
                return kind, ".".join(names[max(index - 1, 0) : index + 1])
    return None


def kind_faked_by(name: str) -> str | None:
    """Return the kind of boundary that a class or a helper such as `DummyLLM` is named for."""
    words = " ".join(words_of(name)) if _FAKE.match(name) else ""
    kinds = (kind for kind, noun in _FAKED.items() if re.search(rf"\b(?:{noun}){_AFTER_THE_FAKED}", words))
    return next(kinds, None) if words else None


@lru_cache(maxsize=REMEMBERED_NAMES)
def words_of(name: str) -> list[str]:
    """Return the words of a name, without those that only say that it is a fake."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return [word for word in words if not _FILLER.fullmatch(word)]


def nouns_of(name: str) -> list[str]:
    """Return the words of a name that say what the object is."""
    words = words_of(name)
    # In `llm_client`, the first word says more than the last.
    return words[-2:] if words[-1:] in (["client"], ["session"], ["runner"], ["api"]) else words[-1:]

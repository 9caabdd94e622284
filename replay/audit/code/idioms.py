"""List what the scan knows of libraries: the real boundaries, and the ways in which tests fake them.

Patterns match a dotted name from its library on, without calls: `httpx.Client().get` is `httpx.Client.get`.
"""

import re
from typing import NamedTuple

_VERB = r"(?:get|post|put|patch|delete|head|options|request)"
_SESSION = r"requests(?:\.sessions)?\.[Ss]ession"
_HTTPX = r"httpx2?(?:\.(?:Async)?Client)?"
_AIOHTTP = r"aiohttp(?:\.client)?(?:\.ClientSession)?"
_CONNECTION = r"http\.client\.HTTPS?Connection"
_OLLAMA = r"ollama(?:\.(?:Async)?Client)?"
_LANGCHAIN = r"langchain_\w+\.(?:\w+\.)*\w*Chat\w+"
_OPENAI = r"(?:openai|groq|together)(?:\._client)?\.(?:Async)?(?:\w*OpenAI|Client|Groq|Together)"
_ANTHROPIC = r"anthropic(?:\._client)?\.(?:Async)?(?:Anthropic\w*|Client)"
_SDK_CALL = r"(?:\.\w+)*?\.(?:a?create|parse|stream|generate|edit|count_tokens|retrieve|list)"


class Boundary(NamedTuple):
    """Calls that leave the process. `holders` are the modules, classes and clients that lead to them."""

    kind: str
    calls: str
    holders: str = "(?!)"


BOUNDARIES = (
    Boundary(
        "process",
        r"subprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)",
        "subprocess",
    ),
    Boundary("process", r"os\.(?:system|popen)|asyncio(?:\.subprocess)?\.create_subprocess_(?:exec|shell)"),
    Boundary("process", r"(?:anyio|trio(?:\.lowlevel)?)\.(?:run|open)_process|pexpect\.(?:run|spawn)"),
    Boundary("http", rf"requests(?:\.api)?\.{_VERB}|requests\.adapters\.HTTPAdapter\.send", "requests"),
    Boundary("http", rf"{_SESSION}\.(?:{_VERB}|send)", _SESSION),
    Boundary("http", rf"{_HTTPX}\.(?:{_VERB}|send|stream)", _HTTPX),
    Boundary("http", r"httpx2?\.(?:Async)?HTTPTransport\.handle_(?:async_)?request"),
    Boundary("http", rf"{_AIOHTTP}\._?{_VERB}", _AIOHTTP),
    Boundary(
        "http",
        r"urllib\.request\.(?:urlopen|urlretrieve|(?:build_opener|OpenerDirector)\.open)",
        r"urllib\.request",
    ),
    Boundary("http", r"urllib3(?:\.PoolManager)?\.(?:request|urlopen)", r"urllib3\.PoolManager"),
    Boundary("http", rf"{_CONNECTION}\.(?:request|getresponse)", _CONNECTION),
    Boundary(
        "http", r"httplib2\.Http\.request|tornado\.httpclient\.(?:Async)?HTTPClient\.fetch", r"httplib2\.Http"
    ),
    Boundary(
        "model",
        rf"(?:{_OPENAI}|openai\.(?:resources|chat|responses|embeddings|\w*Completion|Embedding)){_SDK_CALL}",
        rf"openai|{_OPENAI}(?:\.chat(?:\.completions)?|\.responses)?",
    ),
    Boundary(
        "model",
        rf"(?:{_ANTHROPIC}|anthropic\.resources){_SDK_CALL}",
        rf"anthropic|{_ANTHROPIC}(?:\.messages)?",
    ),
    Boundary("model", rf"{_OLLAMA}\.(?:chat|generate|embed\w*)", _OLLAMA),
    Boundary(
        "model",
        r"google\.(?:genai|generativeai)\.(?:\w+\.)+(?:(?:generate|embed)_content|send_message)\w*",
        r"google\.(?:genai|generativeai)(?:\.Client|\.GenerativeModel)?",
    ),
    Boundary("model", r"litellm\.a?(?:completion|embedding|responses)", "litellm"),
    Boundary(
        "model",
        r"(?:mistralai|cohere)\.(?:\w+\.)*(?:Mistral|\w*Client\w*)\.(?:chat(?:\.(?:complete|stream)\w*)?|embed\w*)",
        r"mistralai\.Mistral|cohere\.\w*Client\w*",
    ),
    Boundary("model", rf"{_LANGCHAIN}\.a?(?:invoke|stream|generate)", _LANGCHAIN),
)
#: Names that mean the library, even where the project has a file of that name.
LIBRARIES = re.compile(
    r"subprocess|os|asyncio|anyio|trio|pexpect|requests|httpx2?|aiohttp|urllib3?|http|httplib2|tornado|openai|anthropic"
    r"|groq|together|ollama|google|litellm|mistralai|cohere|langchain_\w+|unittest|mock|pytest|types|typing|fieldtape"
    r"|responses|respx|requests_mock|aioresponses|httpretty|pook"
)
#: Names that identify their library, for a patch whose module cannot be read.
WELL_KNOWN = {
    **dict.fromkeys(("Popen", "check_output", "check_call"), "subprocess"),
    **dict.fromkeys(("OpenAI", "AsyncOpenAI", "AzureOpenAI", "AsyncAzureOpenAI"), "openai"),
    **dict.fromkeys(("Anthropic", "AsyncAnthropic"), "anthropic"),
    "urlopen": "urllib.request",
}
#: Fixtures that plugins provide, each with the library that it stands for.
PLUGIN_FIXTURES = {
    r"requests_mock(?:er)?": "requests_mock",
    r"(?:\w+_)?mocker": "mock",
    r"monkeypatch": "pytest.MonkeyPatch",
    r"fp|fake_process": "pytest_subprocess",
    r"httpx2?_mock": "pytest_httpx",
    r"respx\w*_mock": "respx",
    r"(?:mock(?:ed)?_)?responses|rsps": "responses",
    r"mock_aioresponses?|aioresponses": "aioresponses",
    r"httpserver": "pytest_httpserver",
    r"tape": "fieldtape",
}
#: The clients that unannotated parameters with these names are taken to be.
CLIENT_PARAMETERS = {
    "http_session": "requests.Session",
    "requests_session": "requests.Session",
    "openai_client": "openai.OpenAI",
    "anthropic_client": "anthropic.Anthropic",
}

PATCH = re.compile(r"(?:unittest\.)?mock(?:\.mock)?\.patch(\.object|\.multiple)?")
SETATTR = re.compile(r"_?pytest\.(?:monkeypatch\.)?MonkeyPatch(?:\.context)?\.setattr|setattr")
SETS_ITEMS = re.compile(
    r"(?:unittest\.)?mock(?:\.mock)?\.patch\.dict|_?pytest\.(?:monkeypatch\.)?MonkeyPatch(?:\.context)?\.setitem"
)
MOCK = re.compile(
    r"(?:unittest\.)?mock\.(?:\w*Mock|create_autospec|(?:async_)?stub)|types\.SimpleNamespace|pretend\.stub"
    r"|flexmock(?:\.flexmock)?|requests\.Request"  # Tests fill in the last as if it were a response.
)
ENTER_CONTEXT = re.compile(r"(?i)enter_?(async_)?context$")
#: Decorators that pass their own object to the test, as `patch` does.
INJECTING = re.compile(r"requests_mock\.(?:Mocker|mock)|aioresponses(?:\.core)?\.aioresponses")
#: Decorators that pass the values of a case by position.
GIVES_CASES = re.compile(r"(?:parameterized\.(?:expand|parameters|named_parameters)|(?:ddt\.)?data)\(")


class Answer(NamedTuple):
    """A library call that registers or builds a boundary's answer."""

    kind: str
    label: str
    call: str
    #: Its parameters in order. `?` is one to ignore, and `@` is the command or the URL.
    positions: str = ""
    #: Whether it is a failure, which counts as an answer even without arguments.
    fails: bool = False


_ROUTE = rf"(?:{_VERB}|route)"
_API_ERROR = r"(?:API\w+|RateLimit|Authentication|BadRequest|InternalServer)Error"
_CALLBACK = r"(?:callback|CallbackResponse)"
ANSWERS = (
    Answer(
        "process",
        "pytest-subprocess",
        r"pytest_subprocess\.(?:\w+\.)*register(?:_subprocess)?",
        "@ stdout stderr returncode",
    ),
    Answer("process", "subprocess", r"subprocess\.CompletedProcess", "@ returncode stdout stderr"),
    Answer(
        "process", "subprocess", r"subprocess\.CalledProcessError", "returncode @ output stderr", fails=True
    ),
    Answer("process", "subprocess", r"subprocess\.TimeoutExpired", "@", fails=True),
    Answer("process", "GitPython", r"git\.(?:exc\.)?GitCommandError", "@ returncode stderr stdout"),
    Answer("process", "testpath", r"testpath\.(?:\w+\.)*MockCommand(?:\.fixed_output)?", "@ stdout stderr"),
    Answer("http", "responses", r"responses\.(?:\w+\.)*(?:add|upsert|replace|Response)", "method @ body"),
    Answer("http", "responses", rf"responses\.(?:\w+\.)*(?:add_callback|{_CALLBACK})", "method @ callback"),
    Answer("http", "responses", rf"responses\.(?:\w+\.)*{_VERB}", "@ body"),
    Answer("http", "requests-mock", r"requests_mock\.(?:\w+\.)*(?:register_uri|request)", "method @ body"),
    Answer("http", "requests-mock", rf"requests_mock\.(?:\w+\.)*{_VERB}", "@ body"),
    Answer("http", "aioresponses", rf"aioresponses\.(?:\w+\.)*(?:{_VERB}|add)", "@"),
    Answer(
        "http", "pytest-httpx", r"pytest_httpx\.(?:\w+\.)*add_(?:response|exception|callback)", "status_code"
    ),
    Answer("http", "respx", rf"respx\.(?:\w+\.)*{_ROUTE}\.(?:mock|respond)", "status_code"),
    Answer("http", "httpretty", r"httpretty\.register_uri", "method @ body"),
    Answer("http", "pook", rf"pook\.{_VERB}(?:\.\w+)*\.(?:reply|json|body)", "status_code"),
    Answer("http", "pytest-httpserver", r"pytest_httpserver\.(?:\w+\.)*respond_with_\w+", "body"),
    Answer("http", "httpx", r"httpx2?\.MockTransport", "handler"),
    Answer("http", "httpx", r"httpx2?\.Response", "status_code"),
    Answer(
        "http",
        "httpx",
        r"httpx2?\.(?:\w*Timeout\w*|(?:Connect|Read|Write|Network|\w*Protocol|HTTPStatus)Error)",
        fails=True,
    ),
    Answer(
        "http",
        "requests",
        r"requests\.(?:exceptions\.)?(?:\w*Timeout|(?:Connection|HTTP|SSL|Proxy)Error|RequestException)",
        fails=True,
    ),
    Answer("model", "openai", rf"openai\.{_API_ERROR}", fails=True),
    Answer("model", "anthropic", rf"anthropic\.{_API_ERROR}", fails=True),
    Answer("http", "urllib3", r"urllib3(?:\.response)?\.HTTPResponse", "body"),
    Answer("http", "urllib", r"urllib\.(?:error|request)\.(?:HTTP|URL)Error", "@", fails=True),
    Answer("http", "aiohttp", r"aiohttp\.(?:\w+\.)*(?:Client|Server)\w*Error", fails=True),
    Answer(
        "model",
        "openai",
        r"openai\.types\.(?:\w+\.)*(?!\w*(?:Params?|Create|ClientEvent)\b)(?:Parsed)?(?:ChatCompletion|Completion|Choice|Response(?!Format|Input)|\w*EmbeddingResponse)\w*(?:\.\w*(?:construct|validate)\w*)?",
        "body",
    ),
    Answer(
        "model",
        "anthropic",
        r"anthropic\.types\.(?:\w+\.)*(?:Beta)?(?:Message|\w+Block|\w+Event)(?:\.\w*(?:construct|validate)\w*)?",
        "body",
    ),
    Answer("model", "gemini", r"google\.genai\.types\.GenerateContentResponse(?:\.\w*validate\w*)?", "body"),
    Answer("model", "litellm", r"litellm\.(?:\w+\.)*ModelResponse\w*"),
    Answer("model", "mistral", r"mistralai\.(?:\w+\.)*(?:ChatCompletion|Embedding)Response"),
    Answer("model", "ollama", r"ollama\.(?:\w+\.)*(?:Chat|Generate)Response"),
    Answer("model", "pydantic-ai", r"pydantic_ai\.(?:\w+\.)*FunctionModel", "handler"),
    Answer("http", "httmock", r"httmock\.response", "status_code body"),
    Answer("model", "langchain", r"langchain\w*\.(?:\w+\.)*\w*Fake\w*(?:ChatModel|LLM)"),
)
#: Real response classes, which tests build empty and fill in, or give a mock as its spec.
RESPONSES = {
    r"(?:requests(?:\.models)?|httpx2?)\.Response|aiohttp\.ClientResponse|http\.client\.HTTPResponse": "http",
    r"subprocess\.CompletedProcess|asyncio\.subprocess\.Process": "process",
}
#: A kind, a name, and the patterns that a double's attributes or keys must all match.
Shape = tuple[str, str, tuple[str, ...]]
#: Shapes that identify a double whose target is unknown.
SHAPES = (
    ("model", "openai", (r"\b(?:chat\.completions|responses|embeddings)\.(?:create|parse|stream)\b",)),
    ("model", "anthropic", (r"\bmessages\.(?:create|stream)\b", r"\b(?:content|text|usage)")),
    ("model", "gemini", (r"\bgenerate_content",)),
    ("model", "openai", (r"^choices\b.*\b(?:message|delta|finish_reason)\b",)),
    ("model", "openai", (r"^output\b", r"^object=response$")),
    ("model", "anthropic", (r"^content\b", r"^stop_reason\b")),
    ("model", "anthropic", (r"^content\b", r"^role=assistant$", r"^type=message$", r"^(?:model|usage)\b")),
    ("model", "anthropic", (r"^content\b", r"^usage\b.*\binput_tokens\b")),
    ("model", "gemini", (r"^candidates\b.*\bparts\b",)),
)
#: Shapes for objects only: a dict with these keys may be the application's own.
OBJECT_SHAPES = (
    ("http", "an HTTP response", (r"\bjson\.(?:return_value|side_effect)\b",)),
    (
        "http",
        "an HTTP response",
        (r"\bstatus_code\b", r"\b(?:json|text|content|raise_for_status|iter_\w+|reason|url|headers)\b"),
    ),
    ("http", "an HTTP response", (r"\braise_for_status\b", r"\b(?:json|text|content)\b")),
    ("model", "a model's answer", (r"\bcontent$", r"\b(?:finish|stop)_reason$")),
    ("process", "a process", (r"\bcommunicate\.(?:return_value|side_effect)\b",)),
    ("process", "a process", (r"\breturncode\b",)),
)
#: Parameters and attributes that are no part of the answer.
IGNORED_FIELDS = re.compile(
    r"[?@]|(?:auto)?spec(?:_set)?|wraps|name|__(?!a?iter__)\w+__|create|new_callable|instance|raising|target|attribute|args|cmd"
    r"|command|url|uri|method\w*|request\w*|match\w*|occurrences|stdin\w*|wait|pid|repeat|is_\w+|encoding|content_type"
    r"|complete_qs|additional_matcher|timeout|real_http|proxy_url|http_version|auto_calculate_content_length|stream_mode"
)
#: Values that only say "it worked", by the field that they are given for.
SUCCESS: dict[str, tuple[object, ...]] = {
    r"returncode|wait|poll|call|check_call|system": (0,),
    r"status(?:_code)?": (200, 201, 202, 204),
    r"stdout|stderr|body|text|content|reason|json": ("OK",),
}
SUCCESS_NAME = re.compile(r"(?i).*\.(?:codes|HTTPStatus|client)\.(?:ok|created|accepted|no_content)")
#: Fields that hold a process's exit code.
EXIT_CODE = re.compile(r"(?:return|exit)_?(?:code|status)|rc")
#: An error that says "this must not be called" is not an answer.
MUST_NOT_BE_CALLED = re.compile(
    r"(?i)AssertionError|NotImplementedError|KeyboardInterrupt|pytest\.fail"
    r"|(?:should|must|may) ?(?:not|n't|never)"
    r"|not allowed|not expected|unexpected (?:real |\w+ )?(?:call|request|command|url|net)"
    r"|(?:network|access|calls?) (?:is |are )?(?:disabled|blocked|forbidden)"
)
FACTORY_NAME = re.compile(r"(?i)make|fake|mock|build|factory|stub|dummy")
FILE_READS = ("open", "read_text", "read_bytes")
#: A fake that returns the result of one of these only keeps a log of its calls.
COLLECTING_METHODS = ("append", "extend", "add", "setdefault", "update")

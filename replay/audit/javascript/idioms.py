"""What the scan knows of Node's libraries and of the names that tests use. To teach it one, add a row."""

import re
from typing import NamedTuple

#: Each kind's calls, as a package or a global and the names after it.
BOUNDARIES = {
    "process": re.compile(
        r"(?:child_process|execa|cross-spawn|nano-spawn|tinyexec|spawn-please|spawndamnit"
        r"|child-process-promise"
        r"|promisify-child-process|@npmcli/promise-spawn|@expo/spawn-async|@actions/exec|(?:@\w+/)?node-pty"
        r"|simple-git|zx\.\$|dax-sh|shelljs\.exec|Bun\.(?:spawn\w*|\$)|Deno\.Command)(?:\.|$)"
    ),
    "http": re.compile(
        r"(?:fetch|(?:node|cross|isomorphic|make)-(?:un)?fetch(?:-happen|-native)?|npm-registry-fetch"
        r"|ofetch|\$fetch"
        r"|undici\.(?:fetch|request|stream)|g?axios|got|ky|superagent|needle|wretch"
        r"|request(?:-promise[\w-]{0,20})?"
        r"|https?\.(?:get|request)|XMLHttpRequest|@octokit/(?:rest|core|request|graphql)|octokit"
        r"|@actions/(?:http-client|github\.getOctokit|tool-cache\.getManifestFromRepo)"
        r"|stripe|twilio|resend|@sendgrid/\w+|@slack/web(?:-api|hook)|@gitbeaker/\w+|googleapis|graphql-request"
        r"|@notionhq/client|@linear/sdk|jira\.js|pacote|libnpm\w{1,20}|package-json|latest-version|dockerode)(?:\.|$)"
    ),
    "model": re.compile(
        r"(?:openai|@anthropic-ai/[\w-]+|ai\.(?:generate(?!Id)|stream|embed)\w*"
        r"|@google/gen(?:erative-)?ai|ollama"
        r"|@google-cloud/vertexai|@azure/openai|groq-sdk|cohere-ai|@mistralai/mistralai|together-ai|replicate"
        r"|@huggingface/inference|@aws-sdk/client-bedrock-runtime|@openai/agents\.run|@openrouter/sdk"
        r"|@langchain/(?:openai|anthropic|google-\w+|ollama|groq|mistralai))(?:[./]|$)"
    ),
}
#: Parts of those libraries that fetch no answer.
NO_CALL = re.compile(
    r"\.(?:is[A-Z]\w*|interceptors|defaults|getUri|kill|unref|stdin|toFile|\w*Error|[A-Z]\w+Response)\b"
    r"|/helpers|\.parseCommand"
)
#: A class, or a function that makes a client. What is set on its result is the answer.
MAKES_A_CLIENT = re.compile(
    r"[A-Z]\w*|create[A-Z]\w*|extend|getGenerativeModel|getOctokit|startChat|simpleGit"
)
CLIENT_BY_PATH = re.compile(
    r"(?:g?axios|ky|ofetch)\.create|.*\.chats\.create|openai|@anthropic-ai/[\w-]+|groq-sdk|simple-git"
)

#: The words that mark a fake's name, as in mockFetch and execStub.
FAKE_WORDS = re.compile(r"(?i)^_*(?:mock(?:ed)?|fake|stub(?:bed)?)_?|_?(?:mock|stub|spy|fake|fn|impl)$")
#: What a function that builds a fake is called, as in createMockOctokit.
BUILDER_WORDS = re.compile(r"(?i)^(?:create|make|build|get)(?:mock|fake|stub)?")
#: Where the code does not show what a mock replaces, its path as written does, without those words.
BY_NAME = {
    "process": re.compile(
        r"(?i)(?:^|\.)(?:exec(?:a|File)?(?:Sync|Async)?|spawn(?:Sync|Async)?|std(?:out|err)\.(?:on|once)"
        r"|(?:exec|run|spawn)(?:Git|Gh|Npm|Docker|Shell|Process|Cmd|Promise)\w*|execCommand|getExecOutput"
        r"|git\.(?:raw|tags?|log|show|status|diff\w*|revparse|branch\w*|getRemotes|listRemote"
        r"|merge|rebase|commit|push|pull|clone|checkout\w*|stash\w*))$"
    ),
    "http": re.compile(
        r"(?i)(?:^|\.)(?:(?:global|custom|node)?fetch(?:er)?|(?:axios\w*|http(?:Client|Service)?|api(?:Client)?)"
        r"\.(?:get|post|put|patch|delete|request)|client\.(?:post|patch|request|graphql)"
        r"|octokit\w{0,40}\.[\w.]{1,200}"
        r"|(?:github|gh|client|rest)\.(?:repos|pulls|issues|actions|checks|git|orgs|search)\.\w+)$"
    ),
    "model": re.compile(
        r"(?i)(?:^|\.)(?:(?:completions|embeddings|responses)\.(?:create|parse|stream)"
        r"|generateContent(?:Stream)?"
        r"|messages\.(?:create|stream)|createChatCompletion|embedContent"
        r"|do(?:Generate|Stream)"
        r"|(?:generate|stream)(?:Text|Object)|llm|(?:call|ask|invoke)(?:Llm|OpenAI|Claude)\w*"
        r"|(?:llm\w{0,10}|\w{0,10}model|provider)\.(?:invoke|stream|generate|complete|chat)|client\.(?:chat|complete))$"
    ),
}
#: A helper of the tests that is named so, as setupFetchMock is, is given an answer.
HELPERS = {
    "process": re.compile(r"(?i)(?:exec\w{0,8}|spawn(?:Sync)?|git)(?:Output|Results?|Response|Error)?"),
    "http": re.compile(
        r"(?i)(?:fetch|graphql|octokit|github|axios)(?:Api)?(?:Request|Client|Call|Responses?|Error)?"
        r"|api|(?:http|api)(?:Client|Call|Responses?|Error)"
    ),
    "model": re.compile(
        r"(?i)(?:llm|openai|anthropic|claude|gemini|bedrock)(?:Client|Responses?|Reply|Stream)?"
    ),
}
#: Databases and patterns have an exec too, and caches a fetch.
OTHER_OWNER = re.compile(
    r"(?i)(?:db|database|query|model|regex|pattern|redis|multi|pipeline|cache|git|sql\w{0,100})\.(?:exec|fetch)$"
)
#: An object with all of a row's keys is that kind's answer.
SHAPES = [
    ("process", {"stdout"}), ("process", {"stderr"}),
    ("http", {"ok", "json"}), ("http", {"ok", "text"}), ("http", {"status", "json"}),
    ("http", {"status", "text", "headers"}),
    ("http", {"status", "data"}), ("http", {"statusCode", "body", "headers"}),
    ("model", {"choices"}), ("model", {"content", "stop_reason"}), ("model", {"output_text"}),
]  # fmt: skip

#: Methods that set a mock's answer to their arguments, and those that set its code.
GIVES = re.compile(
    r"mock(?:Return|Resolved|Rejected|Throw)(?:Value)?(?:Once)?|returns|returnValues?|resolves|resolveTo"
    r"|then(?:Return|Resolve)"
)
FAILS = re.compile(r"mockRejectedValue(?:Once)?|rejects|rejectWith|throws|then(?:Reject|Throw)")
CALLS_BACK = re.compile(r"yields(?:Async|Right|To)?|callsArgWith(?:Async)?")
RUNS = re.compile(r"mockImplementation(?:Once)?|withImplementation|calls?Fake")
#: Methods that return their mock, or one case of it.
SAME_MOCK = re.compile(
    r"withArgs|on(?:First|Second|Third)?Call|calledWith|mock(?:Name|Clear|Reset|ReturnThis)|bind"
)
#: Functions that return their first argument, as far as the scan cares.
SAME_VALUE = {"mocked", "promisify", "when", "freeze", "assign", "createStubInstance"}
#: `f(object, "name", code)`, `f(code)` and `f("module", factory)`.
PATCHES = {"spyOn", "stub", "method", "replace", "replaceProperty", "defineProperty"}
NEW_MOCKS = {"fn", "stub", "fake", "spy", "mock", "createSpy"}
MODULE_MOCKS = {"mock", "doMock", "unstable_mockModule", "setMock", "module", "registerMock", "replaceEsm"}
#: Functions that load a module with others replaced: `f("module", {dependency: fake})`.
LOADERS = re.compile(r"(?:proxyquire|esmock)\b.*|.*\.mock(?:Require|Import)")
IMPORTS = {"require", "import", "requireMock", "importMock", "createMockFromModule", "genMockFromModule"}


class Registration(NamedTuple):
    """A call that registers an answer. The answer starts at argument `first`, or -1: after any URL."""

    label: str
    path: re.Pattern[str]
    first: int
    kind: str = "http"


_VERB = "(?:get|post|put|patch|delete|head|options|all|any)"
_FETCH_MOCK = (
    r"(?:fetch-mock|@fetch-mock/\w+|(?:jest|vitest)-fetch-mock|fetch-mock-jest|(?:.*\.)?fetchMock)(?:\..*)?"
)


def _row(label: str, path: str, first: int = 0, kind: str = "http") -> Registration:
    return Registration(label, re.compile(path), first, kind)


REGISTRATIONS = [
    _row("axios-mock-adapter", rf".*\.on(?i:{_VERB})\.(?:reply|networkError|timeout)(?:Once)?"),
    _row("nock", r"nock\b.*\.reply(?:WithError|WithFile)?"),
    _row("undici", r".*\.intercept\.(?:\w+\.)?reply(?:WithError)?"),
    _row("nock", rf".*\.{_VERB}\.(?:\w+\.)*reply(?:WithError|WithFile)?"),
    _row("msw", rf"msw(?:/[\w/]+)?\.(?:(?:http|rest)\.{_VERB}|graphql\.(?:link\.)?(?:query|mutation))", 1),
    _row("jest-fetch-mock", r".*\.(?:mock(?:Responses?|Reject)(?:Once)?|(?:do)?[mM]ock(?:Once)?If)"),
    _row(
        "jest-fetch-mock", r"(?:fetch|.*fetchMock|\w+-fetch-mock)\.(?:(?:do)?[mM]ockOnce|doMock)|fetch\.once"
    ),
    _row("fetch-mock", rf"{_FETCH_MOCK}\.(?:mock|route|once|sticky|{_VERB}(?:Once)?)", -1),
    _row("mentoss", rf"mentoss\.MockServer\.{_VERB}", 1),
    _row("mockttp", r".*\.for[A-Z]\w+\..*then(?:Reply|Json)"),
    _row("sinon", r".*\.respondWith", -1),
    _row("ai", r"ai/test\.Mock\w*Model\w*", kind="model"),
    _row("langchain", r"@langchain/core/utils/testing\.Fake\w*(?:ChatModel|LLM)", kind="model"),
]

#: Keys whose values are no output.
SILENT_KEYS = {
    "status", "statusCode", "statusText", "statusMessage", "ok", "headers", "code", "exitCode", "signal",
    "pid", "killed", "failed", "connected", "command", "stdin", "spawnargs", "spawnfile", "delay", "kill",
}  # fmt: skip
#: Keys and functions whose values are output even if they are a number or an empty object.
BODY_NAMES = {"json", "data", "body", "stringify"}
#: Calls whose arguments are no output.
SILENT_CALLS = re.compile(
    r"expect|assert\w*|\w*[eE]qual|to[A-Z]\w+|log|warn|debug|includes|startsWith|endsWith|test|match"
    r"|indexOf|status|set"
    r"|delay|sleep|wait|setEncoding|require|import|(?:import|require)(?:Actual|Original)|passthrough|Headers|URL"
    r"|for|fail|split|join"
)
#: The methods by which a fake hands something over without returning it.
PASSES_ON = re.compile(
    r"emit|push|write|end|enqueue|send|json|error|destroy|resolve|reject|call|apply|then|forEach|nextTick|assign"
    r"|on\w*|std(?:out|err)|(?:err|std)?line|mock\w+"
)
EVENTS = {"emit", "on", "once", "addEventListener"}
#: What a fake says if it is not meant to be called.
REFUSAL = re.compile(
    r"(?i)unexpected (?:\w+ )?(?:call|fetch|url|request|command)|(?:not|never) (?:\w+ ){0,2}(?:call|run"
    r"|reach|mock|implement|stub)|network.{0,20}(?:disabled|blocked|forbidden|not allowed)"
    r"|unmocked|unhandled|no (?:real )?network|^unexpected:? *$"
)

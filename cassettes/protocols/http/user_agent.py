"""Find the part of a User-Agent that the caller chose: not the client's name, the machine, or a version."""

import re

_LONGEST = 500
_CLIENT = (
    r"(?:python-|py|lib)?(?:httpx2?|requests|urllib3?(?:[.-]future)?|httplib2|curl(?:_cffi)?|reqwest)|httpcore"
    r"|niquests|aiohttp|tornado|websockets?(?:-client)?|wget|httpie|fieldtape|node(?:-fetch|\.js)?|undici|axios|got"
    r"|bun|deno|go-http-client|java(?:-http-client)?|okhttp|apache-httpclient|ruby|faraday|guzzlehttp|php|dart"
    r"|(?:async)?(?:azure)?(?:openai|anthropic)|gzip|deflate|(?:open|libre|boring)ssl|zlib|nghttp2"
)
_MACHINE = (
    r"c?python|pypy|linux|darwin|mac ?os|os ?x|windows|win(?:32|64)|\w*bsd|posix|ubuntu|debian|alpine|fedora"
    r"|x86|x64|amd64|arm64|aarch64|i[36]86|glibc|musl"
)
_NOT_CHOSEN = re.compile(rf"(?:{_CLIENT})(?:/|\Z)|(?:\w+[/=])?(?:{_MACHINE})(?![a-z])(?!-[a-z])")
_OF_THE_MACHINE = re.compile(rf"\b(?:{_MACHINE})(?![a-z])")
# These list what is installed, configured or running around them.
_SELF_DESCRIBING = re.compile(
    r"\b(?:hf_hub|boto(?:3|core)|aws-(?:cli|sdk)|azsdk|gl-python|google-api|ai-sdk|stripe/|jsdom|headless"
    r"|(?:pip|uv|conda|poetry|npm|pnpm|yarn|git|docker|kubectl|claude-cli)/)"
)
_VERSION = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b(?=[a-f]{0,40}\d)[\da-f]{7,}\b"
    r"|(?:\A|[/@])(?:v?\d[\w.+!-]*|dev\w*|unknown|none)|(?:[-_=:]v?|v)?(?<!\d)\d+[._]\d[\w.+!-]*"
)
_PART = re.compile(r"\([^()]*\)|[^\s();,]+")
_WORD = re.compile(r"[^\s();,]+")


def chosen_part(value: str) -> str:
    """Return the caller's own words in a User-Agent, which are none if it is a client's default."""
    value = value[:_LONGEST]
    if _SELF_DESCRIBING.search(value.lower()):
        return ""
    is_typed = value.startswith("Mozilla/")  # Code that poses as a browser picks the platform too.
    words: list[str] = []
    for part in _PART.findall(value):
        if is_typed:
            words += _WORD.findall(part)
        elif not (part.startswith("(") and _OF_THE_MACHINE.search(part.lower())):
            words += (word for word in _WORD.findall(part) if not _is_a_clients(word.lower()))
    return " ".join(filter(None, (_VERSION.sub("", word).strip("/") for word in words)))


def _is_a_clients(word: str) -> bool:
    return bool(_NOT_CHOSEN.match(word)) or word.endswith(("/node-fetch", "/got"))  # Those add their address.

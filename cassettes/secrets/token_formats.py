"""Find secrets that have a well-known format, such as a vendor's key prefix."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from .span import SecretSpan, compiled

# A prefix of letters alone also turns up by chance in base64, so such a token must stand apart.
_ALONE = r"(?![\w+/-]|=[=\s\"])"
# A name, its prefixes (patterns, with spaces between them), and what follows one. `@` is a letter or a
# digit, `#` a hex digit and `%` a character of base64. Every repeat that can fail later is bounded.
_FORMS = (
    # Models
    ("anthropic-key", r"sk-ant-[a-z]{3,5}\d\d- sk-ant-", r"[\w-]{20,}"),
    ("openai-key", r"sk-(?:proj|svcacct|admin|None|or-v1|or|lf)-", r"[\w-]{20,}"),
    ("openai-key", r"sk-", r"(?=[\w-]{0,80}?@{20})[\w-]{20,}"),
    ("xai-key", r"xai-(?:token-)?", r"@{20,}"),
    ("groq-key", r"gsk_", r"@{40,}"),
    ("huggingface-token", r"hf_ api_org_", r"@{30,}"),
    (
        "model-key",
        r"pplx- r8_ csk- tgp_v1_ nvapi- tvly-(?:dev-|prod-)? pcsk_ jina_",
        r"(?=[a-z_-]{0,40}[A-Z\d])[\w-]{32,}",
    ),
    ("langsmith-key", r"lsv2_(?:pt|sk)_", r"\w{32,}"),
    ("bedrock-key", r"ABSK bedrock-api-key-", r"(?:%{100,}|(?<=-)%{28,})={0,2}"),
    # Forges, registries and builds
    ("github-token", r"gh[pousr]_", r"@{30,}"),
    ("github-token", r"github_pat_", r"\w{30,}"),
    (
        "gitlab-token",
        r"gl(?:pat|dt|rt|rtr|cbt|ptt|ft|ffct|imt|agent|oas|soat|wt)- GR1348941",
        r"[\w-]{20,}(?:(?:\.[a-z\d]{2})?\.[a-z\d]{9}\b)?",
    ),
    ("atlassian-token", r"AT[AC]TT3", r"[\w=-]{100,}"),
    ("atlassian-token", r"ATBB", r"@{32}" + _ALONE),
    ("npm-token", r"npm_", r"@{36,}"),
    ("pypi-token", r"pypi-AgE", r"[\w-]{40,}"),
    ("registry-token", r"rubygems_ CLOJARS_ clojars_", r"@{48,}"),
    ("docker-token", r"dckr_[po]at_", r"[\w-]{24,}"),
    ("artifactory-token", r"AKCp cmVmd", r"@{59,69}" + _ALONE),
    ("build-token", r"CCIPAT_ CCIPRJ_ bk[a-z]{2}_ sgp_ sq[apu]_ pul-", r"(?:@{5,22}_)?#{40,}"),
    ("harness-key", r"pat\. sat\.", r"[\w-]{22}\.@{24}\.@{20,}"),
    ("octopus-key", r"API-", r"[A-Z\d]{26,36}\b"),
    # Clouds and hosts
    ("aws-access-key", r"A[KSB]IA ACCA A3T[A-Z\d]", r"[A-Z\d]{16}\b"),
    ("google-key", r"AIza", r"[\w-]{35,}"),
    ("google-token", r"ya29\.", r"[\w.-]{20,}"),
    ("google-token", r"1//0", r"[\w-]{40,}+" + _ALONE),
    ("google-secret", r"GOCSPX-", r"[\w-]{20,}"),
    ("alibaba-key", r"LTAI", r"@{12,20}" + _ALONE),
    ("yandex-key", r"AQVN", r"[\w-]{35,38}" + _ALONE),
    ("digitalocean-token", r"do[opr]_v1_", r"#{64,}"),
    ("cloudflare-key", r"v1\.0-", r"#{24}-#{100,}"),
    ("fly-token", r"fo1_", r"[\w-]{43,}"),
    ("fly-token", r"fm1[ar]_ fm2_", r"%{100,}={0,3}"),
    ("host-token", r"HRKU- tk-us- sha256~", r"[\w-]{36,}"),
    (
        "host-token",
        r"nf[pcoub]_ vc[pciark]_ rnd_ sbp_ napi_ pnu_ ico- rpa_ cf(?:k|ut|at)_",
        r"(?=[a-z]{0,40}[A-Z\d])@{28,}",
    ),
    ("supabase-key", r"sb_secret_", r"[\w-]{24,}"),
    ("tailscale-key", r"tskey-[a-z]{3,8}-", r"@{6,20}-@{20,}"),
    ("databricks-token", r"dapi", r"#{32}(?:-\d)?\b"),
    ("clickhouse-key", r"4b1d", r"(?!#{38})@{38}" + _ALONE),
    ("planetscale-token", r"pscale_(?:tkn|oauth|pw)_", r"[\w=.-]{32,}"),
    ("settlemint-token", r"sm_[aps]at_", r"@{16,}"),
    # Vaults and identity
    ("vault-token", r"hv[sbr]\.", r"[\w-]{24,}"),
    ("vault-token", r"s\.", r"(?<![\w)\]]\.s\.)(?=@{0,23}\d)@{24}(?![\w(])"),
    ("doppler-token", r"dp\.(?:pt|st|sa|ct|scim|audit)\.", r"(?:[\w-]{2,35}\.)?@{40,}"),
    ("1password-key", r"A3-", r"[A-Z\d]{6}-[A-Z\d]{6}-?[A-Z\d]{5}(?:-[A-Z\d]{5}){3}\b"),
    ("1password-token", r"ops_eyJ", r"[\w+/-]{100,}={0,3}"),
    ("age-key", r"AGE-SECRET-KEY-1", r"[A-Z\d]{50,}"),
    ("authress-key", r"sc_ ext_ scauth_ authress_", r"@{5,30}\.@{4,6}\.acc[\w-]{11,33}\.[\w+/=-]{30,}"),
    ("client-secret", r"p8e- s-s4t2(?:ud|af)-", r"[\w-]{32,}"),
    ("jwt", r"eyJ ey(?=@{17})", r"[\w-]{8,2000}+\.ey[\w/\\-]{5,20000}+\.(?:[\w-]{43,}|[\w+/-]*)={0,2}"),
    ("jwt", r"eyJ", r"[\w-]{16,2000}+\.[\w-]{0,2000}+\.[\w-]{16,32}+\.[\w-]{8,20000}+\.[\w-]{16,}"),
    ("encoded-jwt", r"ZXlK", r"[\w+/-]{48,}={0,2}"),
    # Monitoring
    ("grafana-token", r"glc_ glsa_", r"(?:@{32}_#{8}|%{32,}={0,3})"),
    ("grafana-token", r"eyJrIjoi", r"@{70,}={0,3}"),
    ("sentry-token", r"sntry[uai]_", r"#{64,}"),
    ("sentry-token", r"sntrys_", r"%{30,600}+={0,2}_%{43,}"),
    ("dynatrace-token", r"dt0[a-z]\d\d\.", r"@{8,24}\.@{64,}"),
    ("newrelic-key", r"NRAK- NRII- NRAA-", r"[\w-]{27,}"),
    ("posthog-key", r"ph[xs]_", r"@{40,}"),
    # Messages and work
    ("slack-token", r"xoxe\.xox[bp]- xox[abcdeoprs]- xapp-", r"[\w-]{7,}"),
    ("sendgrid-key", r"SG\.", r"(?:[\w-]{20,24}\.[\w-]{40,}|[\w=.-]{66}(?![\w=.-]))"),
    ("brevo-key", r"xkeysib- xsmtpsib-", r"#{64}-@{16,}"),
    ("resend-key", r"re_", r"(?=\w{0,32}[A-Z])@{8}_@{24}\b"),
    ("mailgun-key", r"key-", r"(?<![\w-]{5})#{32}(?![\w.-])"),
    ("twilio-key", r"SK", r"#{32}" + _ALONE),
    ("facebook-token", r"EAA[B-Z]", r"(?!@{0,100}AAAA)@{100,1000}+" + _ALONE),
    ("work-token", r"lin_api_ lin_oauth_ ntn_ secret_(?=@{43}\b) rdme_", r"@{40,}"),
    ("work-token", r"figd_ fio-u- CFPAT- tfp_", r"(?=[a-z_=-]{0,60}[A-Z\d])[\w=-]{40,}"),
    ("airtable-token", r"pat", r"@{14}\.#{64,}"),
    ("postman-key", r"PMAK-", r"#{24}-#{34,}"),
    ("hubspot-token", r"pat-(?:na|eu)\d-", r"#{8}(?:-#{4}){3}-#{12}"),
    ("dropbox-token", r"sl\.(?:u\.)?", r"[\w-]{130,}"),
    ("mapbox-token", r"sk\.eyJ", r"[\w-]{30,2000}+\.[\w-]{20,}"),
    # Money and shipping
    ("stripe-key", r"sk_(?:live|test|prod)_ rk_(?:live|test|prod)_", r"@{10,}"),
    ("webhook-secret", r"whsec_", r"[A-Za-z\d+/=]{24,}"),
    ("square-token", r"sq0(?:atp|csp)-", r"[\w-]{22,}"),
    ("square-token", r"EAAA", r"(?![\w-]{2,57}AAA)[\w-]{22,60}+" + _ALONE),
    ("shopify-token", r"shp(?:at|ca|pa|ss)_", r"#{32,}"),
    ("flutterwave-key", r"FLW(?:SEC|PUB)K(?:_TEST)?-", r"@{12,}(?:-X)?"),
    ("shipping-token", r"shippo_(?:live|test)_ duffel_(?:live|test)_", r"[\w=-]{40,}"),
    ("easypost-key", r"EZ[AT]K", r"@{54}" + _ALONE),
)
# These have their fixed text further in, which is searched for first.
_MARKED = (
    ("azure-secret", rb"Q~(?<=(?<![\w~.])[\w~.]{3}\dQ~)[\w~.-]{31,34}(?![\w~.-])", 4),
    ("terraform-token", rb"\.atlasv1\.(?<=[A-Za-z\d]{14}\.atlasv1\.)[\w=-]{60,}", 14),
    ("maxmind-key", rb"_mmk(?<=[A-Za-z\d]{6}_[A-Za-z\d]{29}_mmk)\b", 36),
    ("mailchimp-key", rb"-us(?<=\b[\da-f]{32}-us)\d\d?(?![\w-])", 32),
    ("discord-token", rb"\.(?<=\b[MNO][A-Za-z\d]{25}\.)G[\w-]{5}\.[\w-]{38}(?![\w-])", 26),
)
PRIVATE_KEY = (
    rb"-----BEGIN[A-Z\d _-]{0,100}PRIVATE KEY(?: BLOCK)?-----(?=[\s\\nr]*+[\w+/-]{7})"
    rb"(?:(?:[^-]|-(?!----))*+(?:-----END [A-Z\d ]{5,40}|(?<=KEY)|(?<=BLOCK))-----"
    rb"|(?:[\s\\nr]*+[\w+/=]{16,})*+)"
)
# A token may follow an escape such as \n, %20 or a colour code, but not the rest of a word.
_BEFORE = r"[^A-Za-z\d](?:|(?<=\\)(?:[nrt]|u00##|x##)|(?<=\x25)##|(?<=[\[;])\d{0,3}[mK])"
# Forms that start with the same character stand together, and are tried in the table's order.
_ROWS = sorted(
    ((name, prefix, rest) for name, prefixes, rest in _FORMS for prefix in prefixes.split()),
    key=lambda row: row[1][0],
)
# Only long words are searched. With each of their characters as an `a`, they are quick to find.
_MARK_WORDS = bytes(ord("a" if re.match(rb"[\w.~+/=\\-]", bytes([byte])) else " ") for byte in range(256))
_MOST_REMEMBERED = 20_000
_LONG_WORD = b"a" * 12 + b"a*"


@cache
def _any_form() -> re.Pattern[bytes]:
    """Join all forms, for one pass. Group 1 is the token's start, and the last one the end of its prefix."""
    branches = (
        first + "(?:" + "|".join(f"{prefix[1:]}(){rest}" for _, prefix, rest in rows) + ")"
        for first, rows in groupby(_ROWS, key=lambda row: row[1][0])
    )
    pattern = _BEFORE + "()(?:" + "|".join(branches) + ")"
    for sign, characters in (("@", r"[A-Za-z\d]"), ("#", r"[\da-fA-F]"), ("%", r"[A-Za-z\d+/]")):
        pattern = pattern.replace(sign, characters)
    return re.compile(pattern.encode())


def in_data(data: bytes) -> Iterator[SecretSpan]:
    """Find private keys and well-known tokens."""
    yield from (SecretSpan(*match.span(), "private-key") for match in compiled(PRIVATE_KEY).finditer(data))
    padded, any_form = b" %s " % data, _any_form()
    harmless: set[bytes] = set()  # Most long words are keys and links that come again and again.
    for word in compiled(_LONG_WORD).finditer(padded.translate(_MARK_WORDS)):
        start, end = word.start() - 1, word.end() + 1
        if (text := padded[start:end]) in harmless:
            continue
        if not any_form.search(text):
            if len(harmless) < _MOST_REMEMBERED:
                harmless.add(text)
            continue
        for match in any_form.finditer(padded, start, end):
            if not _is_inside_base64(padded, match.start(1)):
                yield SecretSpan(match.start(1) - 1, match.end() - 1, _ROWS[(match.lastindex or 0) - 2][0])
    for name, pattern, lead in _MARKED:
        for match in compiled(pattern).finditer(data):
            yield SecretSpan(match.start() - lead, match.end(), name)


def _is_inside_base64(data: bytes, position: int) -> bool:
    """Whether random text leads up to a position. A model's long signature has a short prefix by chance."""
    before = data[max(0, position - 48) : position]
    if not compiled(rb"[A-Za-z\d+/]{47}[+/]|[\w-]{47}[_-]").fullmatch(before):
        return False
    return len(compiled(rb"[A-Z]").findall(before)) > 8 and len(compiled(rb"[a-z]").findall(before)) > 8


def prefix_length(value: bytes) -> int:
    """Return the length of a token's fixed beginning, which is no secret, or 0 if it has no known form."""
    match = _any_form().fullmatch(b" " + value)
    return match.end(match.lastindex or 0) - 1 if match else 0

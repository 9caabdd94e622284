"""Tell from its key whether a value is a person's name or a part of a postal address."""

import re

_MAX_KEY = 80
# Keys are compared in lower case, without `_` and `-`.
_NAME = re.compile(
    r".*(?:(?:first|last|given|family|middle|sur|fore|nick|maiden|legal|real|push|notify|formatted|preferred)names?)"
    r"(?:normalized)?|[fl]name|fn|(?:vor|nach)name|prenom|apellidos?|nameoncard"
)
_PERSON = (
    r"(?:user|profile|person|people|customer|contact|sender|from|to|cc|bcc|recipient|receiver|author|committer|pusher"
    r"|owner|member|caller|callee|buyer|payer|payee|holder|patient|guest|employee|attendee|invitee|organizer"
    r"|participant|assignee|reporter|requester|creator|actor|visitor|subscriber|lead|signer|passenger|student"
    r"|billing|shipping|billto|shipto|address|emailaddress)(?:e?s)?(?:details|info|data|full)?"
)
_PERSON_KEY = re.compile(rf"(?:.*(?:card|account|emergency|billing|shipping|default|forward))?{_PERSON}")
_PERSONS_NAME = re.compile(rf"{_PERSON_KEY.pattern}(?:full|display)?name")
_ANY_NAME = re.compile(r"name|(?:full|display|screen|global)name(?:normalized)?")
_THING = re.compile(
    r"(?:.*repo(?:sitory|sitorie)?|project|org(?:anization)?|team|channel|group|app|bot|product|plan|item|file"
    r"|label|event|model|tool|function|service|workflow|job)s?"
)
_ADDRESS = re.compile(
    r".*(?:street(?:address|name|number|line)?\d?|addr(?:ess)?(?:line)?\d|addressline|house(?:number|no)"
    r"|post(?:al)?code|zipcode|formattedaddress)|strasse|plz"
    rf"|(?:{_PERSON}|called|home|work|mailing|delivery)?(?:city|town|locality|zip)"
)
_ADDRESS_KEY = re.compile(r"(?!.*(?:ip|mac|e?mail|remote|wallet)addr).*addr(?:ess(?:es)?)?|adr")
_NOT_IDENTIFYING = re.compile(
    r".*(?:country\w{0,9}|state|province\w{0,9}|region|type|kind|id|object|status|at|lat|latitude|lon|longitude|lng)"
)
_CONTACT = re.compile(r"e?mail(?:address)?|(?:tele|mobile)?phone(?:number)?|mobile")


def normal(key: str) -> str:
    """Return a lower-case key as it is compared here."""
    return re.sub(r"[_ -]", "", key[-_MAX_KEY:])


def describes_a_person(key: str) -> bool:
    """Whether a key shows that its object is a person, whose `name` is then a person's too."""
    return bool(_CONTACT.fullmatch(key) or _NAME.fullmatch(key) or _ADDRESS.fullmatch(key))


def label(parent: str, key: str, value: str, *, is_in_a_person: bool) -> str | None:
    """Return "name" or "address" if a value is one."""
    if _NAME.fullmatch(key) or _PERSONS_NAME.fullmatch(key):
        return "name"
    if parent == "name" and key in ("first", "last", "middle", "given", "family", "full", "formatted"):
        return "name"
    if _ANY_NAME.fullmatch(key) and not _THING.fullmatch(parent):
        return "name" if key != "name" or is_in_a_person or _PERSON_KEY.fullmatch(parent) else None
    if _ADDRESS.fullmatch(key) and "://" not in value:
        return "address"
    if _ADDRESS_KEY.fullmatch(key):  # With no space, it is a host's or a mailbox's.
        return "address" if re.search(r"\w(?:[ +;]|%20|, ){1,6}\w", value) and "@" not in value else None
    return "address" if _ADDRESS_KEY.fullmatch(parent) and not _NOT_IDENTIFYING.fullmatch(key) else None

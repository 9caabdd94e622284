"""Compare a typed output with real ones: first the framing, then the JSON or the text in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ....cassettes.shape import layout
from ....cassettes.shape.forms import FREE_TEXT, form_of
from . import signs, wording
from .judgement import Evidence
from .values import ValueComparison, from_json

_STRUCTURED = ("JSON", "an event stream")
_MAX_LINES = 200
_SHORT_HASH = 7
_PATH_WITH_SPACES = re.compile(r"[\w.-]*+/[\w./-]++(?: [\w.-]++/[\w./-]++)++")
_ID_AND_WORDS = ("words", "id")


class Output(NamedTuple):
    """The bytes of one stream, taken apart."""

    layout: layout.Layout
    text: str

    @staticmethod
    def of(data: bytes) -> "Output":
        """Take some bytes apart."""
        return Output(layout.of(data), data.decode(errors="replace"))

    @property
    def is_empty(self) -> bool:
        """Whether it has no more than white space."""
        return self.layout.kind == "nothing"

    @property
    def words(self) -> str:
        """What it is, in plain words."""
        return wording.of_output(self.layout, self.text)


def compare_outputs(
    evidence: Evidence, typed: Output, outputs: Sequence[Output], *, is_http: bool = False
) -> None:
    """Note how a typed output stands to the real ones. It need fit only one of them."""
    reals = [real for real in outputs if not real.is_empty]
    if typed.is_empty:
        evidence.has_likeness |= not reals
    elif not reals:
        evidence.doubt("the real answer was empty")
    elif fitting := [real for real in reals if _framing(real.layout) == _framing(typed.layout)]:
        if typed.layout.kind in _STRUCTURED:
            _compare_values(evidence, typed, fitting, is_http)
        else:
            _compare_text(evidence, typed, fitting)
    elif excuse := next(filter(None, (_excuse_for_framing(typed, real) for real in reals)), None):
        evidence.doubt(excuse)
    else:
        evidence.differ(typed.words, reals[0].words, f"make it {reals[0].words}")


def resembles(typed: Output, real: Output) -> bool:
    """Whether two outputs are plainly the same answer, though they came on different streams."""
    if typed.layout.kind in _STRUCTURED:
        evidence = Evidence()
        compare_outputs(evidence, typed, [real])
        return evidence.has_likeness and not evidence.differences
    ours, theirs = (re.findall(r"[a-z]{2,}", output.text[:2000].lower()) for output in (typed, real))
    is_shared = bool(ours) and ours[:1] == theirs[:1] and 2 * len({*ours} & {*theirs}) >= len({*ours})
    return is_shared and not signs.is_placeholder(typed.text)


def _framing(output: layout.Layout) -> tuple[str, bool, bool]:
    return output.kind if output.kind in _STRUCTURED else "text", bool(output.before), bool(output.after)


def _excuse_for_framing(typed: Output, real: Output) -> str | None:
    ours, theirs = typed.layout, real.layout
    if ours.kind not in _STRUCTURED:
        is_one_word = len(typed.text.split(maxsplit=1)) == 1 and not re.search(r"\d", typed.text)
        if is_one_word or signs.is_placeholder(typed.text):
            return "its text is a placeholder"
        is_broken = ours.kind in ("HTML", "binary data") or typed.text.lstrip().startswith(("{", "["))
        if is_broken or signs.is_meant_as_garbage(typed.text) or signs.tells_of_trouble(ours.lines[0]):
            return "it stands for a broken answer, and the real one is whole"
        if signs.tells_of_nothing(ours.lines):
            return "it stands for an empty state, and the real answer is full"
        return "it may be a part of the real text" if theirs.before or theirs.after else None
    if ours.all_values == [{}]:
        return "its empty object is a placeholder"
    if any(map(signs.tells_of_trouble, ours.before + ours.after)):
        return "it has a warning that this real answer lacks"
    if theirs.kind not in _STRUCTURED:
        if theirs.lines and (signs.tells_of_nothing(theirs.lines) or signs.tells_of_trouble(theirs.lines[0])):
            return f"the real answer was only {wording.quoted(theirs.lines[0])}"
        if ours.before or ours.after:
            return "it is text with JSON in it, and this real text has none"
    elif ours.kind != theirs.kind and any(
        signs.state_of(from_json(value)) == "a failure" for value in ours.all_values + theirs.all_values
    ):
        return "one of it and the real answer is a failure"
    return None


def _compare_values(evidence: Evidence, typed: Output, reals: list[Output], is_http: bool) -> None:
    comparison = ValueComparison(evidence)
    if typed.layout.kind == "JSON":
        values = [from_json(value) for real in reals for value in real.layout.all_values]
        ours = typed.layout.all_values
        if len(ours) == 1 and all(len(real.layout.all_values) > 1 for real in reals):
            # A stream of one value ends its line, if it comes from a server.
            is_unended = is_http and not typed.text.endswith("\n")
            is_document = is_unended or len(typed.layout.lines) > 1
            if is_document and all(len(real.layout.lines) == len(real.layout.all_values) for real in reals):
                evidence.differ(typed.words, reals[0].words, "give one JSON value on each line")
                return
            evidence.doubt("it is one JSON value, and the real answer has several")
        for value in ours[:_MAX_LINES]:
            comparison.compare(from_json(value), values)
        return
    # An event may leave its type out, as it may any other key.
    for name, events in typed.layout.values.items():
        groups = (real.layout.values.get(name, []) if name else real.layout.all_values for real in reals)
        values = [from_json(value) for group in groups for value in group]
        if not values:
            evidence.doubt(f"this real stream has no event {wording.quoted(name)}")
        elif not name.startswith("["):  # An end mark such as [DONE] shows nothing.
            for event in events[:_MAX_LINES]:
                comparison.compare(from_json(event), values)


def _compare_text(evidence: Evidence, typed: Output, reals: list[Output]) -> None:
    ours = typed.layout
    if any(real.text.strip() == typed.text.strip() for real in reals):
        evidence.has_likeness = True
    elif signs.is_placeholder(typed.text):
        evidence.doubt("its text is a placeholder")
    elif all(_is_other_form(ours, real.layout) for real in reals):
        evidence.differ(typed.words, reals[0].words, f"make it {reals[0].words}")
    elif strangers := min((_unlike_lines(ours, real.layout) for real in reals), key=len):
        evidence.doubt(f"the real text, which may vary, has no line like {wording.quoted(strangers[0])}")
    else:
        evidence.has_likeness = True


def _is_other_form(typed: layout.Layout, real: layout.Layout) -> bool:
    if "binary data" in (typed.kind, real.kind):
        return False
    if typed.table and real.table and typed.table.is_headed and real.table.is_headed:
        ours, theirs = ({name.lower() for name in table.first} for table in (typed.table, real.table))
        # With no name in common, a row of data may have been taken for a header.
        return bool(ours & theirs) and (typed.table.separator != real.table.separator or not ours <= theirs)
    if len(separators := {_separator(typed), _separator(real)}) > 1 and None not in separators:
        return not typed.all_values[0].keys().isdisjoint(real.all_values[0])
    if len(typed.lines) > 1 or signs.tells_of_nothing(real.lines) or signs.tells_of_trouble(real.lines[0]):
        return False
    ours, theirs = typed.lines[0].split(), real.lines[0].split()
    if len(ours) == len(theirs) == len(real.lines) == 1:
        one, other = form_of(ours[0]), form_of(theirs[0])
        names = {form.name.partition("hh:mm")[0] for form in (one, other)}  # The zone is the machine's.
        return len(names) > 1 and names.isdisjoint((FREE_TEXT, "id")) and not one.fits(other)
    # A bare number or version, where the real one stands among words.
    is_bare = len(ours) == 1 and len(theirs) > 1 and re.fullmatch(r"[\d.]+", ours[0])
    return bool(is_bare) and any(re.fullmatch(r"v?[\d.]+", word) for word in theirs)


def _separator(text: layout.Layout) -> str | None:
    """Return the one sign that stands between all labels and their values, if there is one."""
    found = (layout.LABELLED.fullmatch(line) for line in text.lines[:_MAX_LINES] if text.values)
    separators = {each.string[each.end(1) :].lstrip()[0] for each in found if each}
    return separators.pop() if len(separators) == 1 else None


def _unlike_lines(typed: layout.Layout, real: layout.Layout) -> list[str]:
    """Return the typed lines whose form the real text does not show."""
    ours, theirs = typed.lines[:_MAX_LINES] or [typed.kind], real.lines[:_MAX_LINES]
    if typed.kind == real.kind and typed.values:  # labelled lines, or the tags of XML
        return [label for label in typed.all_values[0] if label not in real.all_values[0]]
    if {typed.kind, real.kind} & {"binary data", "HTML"}:
        return [] if typed.kind == real.kind else ours
    if real.table and ours[0].split() == theirs[0].split():
        return []
    if real.table and real.table.is_headed:
        return [] if typed.table and set(typed.table.first) <= set(real.table.first) else ours
    return _unlike_prose(ours, theirs)


def _unlike_prose(ours: list[str], theirs: list[str]) -> list[str]:
    wordings = list(map(_words, theirs))
    # Words that each of several lines has, as "on" and "type" in a list of mounts, are the format's own.
    fixed = set[str].intersection(*wordings) if len(theirs) > 3 else set[str]()
    if len(fixed) > 1:
        return [line for line in ours if not fixed <= _words(line)]
    known = set(map(_outline, theirs))
    has_same_heading = list(map(str.split, ours[:2])) == list(map(str.split, theirs[:2]))
    if len(theirs) > 3 and len(known) > 1 and not has_same_heading:
        known.discard(_ID_AND_WORDS)  # Nearly any report has such a line, so its words must agree.

    def shares_its_words(line: str) -> bool:
        words = _words(line)
        return any(len(words & other) > max(1, len(words) // 2) for other in wordings)

    return [line for line in ours if _outline(line) not in known and not shares_its_words(line)]


def _words(line: str) -> set[str]:
    return {word for word in line[:500].split() if word.isalpha()}


def _outline(line: str) -> tuple[str, ...]:
    """Return what a parser of a line relies on: its label or separators, and how it starts."""
    words = line[:500].split()
    if _PATH_WITH_SPACES.fullmatch(line[:500]):
        words = ["".join(words)]
    separators = "".join(re.findall(r"[\t|]", line[:500]))
    if len(words) == 1 and not separators:
        is_number = re.fullmatch(r"v?[\d.]{1,12}", words[0]) and ("." in line or len(words[0]) != _SHORT_HASH)
        return ("number" if is_number else form_of(words[0]).broad_name,)
    if separators:
        return (separators,)
    is_a_status = len(words) == 2 and re.fullmatch(r"[A-Z]{1,2}", words[0])  # as in "M a.py"
    if not words or is_a_status or words[0].endswith(":") or not re.search(r"\w", words[0]):
        return tuple(words[:1])
    is_word = len(words[0]) > 2 and not re.search(r"\d", words[0])
    # Any two sentences start with words, so those must start with the same one.
    return ("words", words[0].lower()) if is_word else _ID_AND_WORDS

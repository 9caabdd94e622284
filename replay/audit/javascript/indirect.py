"""Follow a double to the tests that give it its answer: through a helper, a variable or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import idioms
from .answers import Answer
from .tree import CLASSES, FUNCTIONS, NAMES, Module, Node
from .values import Values, written
from .wrappers import Boundary

_MAX_PARTS = 30
_OUTPUT = {"stdout", "stderr"}
_EXPECTS = re.compile(r"[eE]qual|^to[A-Z]|^like$|^each$|Containing$")
_FILLS = ("push", "set")
_HELPER = re.compile(
    r"_?(?:create|make|build|set[uU]p|set)?(?:(?:[mM]ock|[sS]tub|[fF]ake)(\w+)|(\w+?)(?:Mock|Stub))"
)


@dataclass(eq=False)
class Double:
    """An invented answer, at the call or the function that supplies it."""

    boundary: Boundary
    node: Node
    answer: Answer
    #: Other places that build it. A claim may be at any of them.
    parts: list[Node] = field(default_factory=list[Node])


class Indirect:
    """Remembers the helpers of all files, since one file may call another's."""

    def __init__(self, values: Values) -> None:
        self._values = values
        #: The functions that pass their arguments on as an answer.
        self._helpers: dict[Node, Double] = {}

    def follow(self, module: Module, found: list[Double]) -> list[Double]:
        """Return the doubles that have output, each at the place that supplies it."""
        found = self._at_callers(module, [*found, *self._through_variables(module, found)])
        known = {node for double in found for node in (double.node, *double.answer.nodes)}
        return [*found, *self._by_names(module, known)]

    def _through_variables(self, module: Module, found: list[Double]) -> Iterator[Double]:
        """Yield the answers that a test puts into a variable, for a double elsewhere to give."""
        readers: dict[Node, Double] = {}
        for double in found:
            for name in double.answer.nodes:
                if name.type in NAMES and (definitions := name.module.definitions(name)):
                    readers.setdefault(definitions[0][1], double)
        feeds = [(each, each.get("left"), each.children[1:]) for each in module.assignments]
        feeds += [
            (each, each.receiver, [*each.arguments[-1:]]) for each in module.calls if each.name in _FILLS
        ]
        for node, name, given in feeds:
            definitions = module.definitions(name) if name and name.type == "identifier" else None
            reader = readers.get(definitions[0][1]) if definitions else None
            if not reader or not node.function or node.function in reader.node.scopes():
                continue
            answer = Answer(self._values, given)
            is_part_of_the_reader = not reader.answer.nodes.keys().isdisjoint([*node.scopes(), *given])
            if not (is_part_of_the_reader or answer.parameters or answer.from_cassette):
                yield Double(reader.boundary, node, answer, [reader.node])

    def _by_names(self, module: Module, known: set[Node]) -> Iterator[Double]:
        """Yield the answers that a helper such as `mockFetch` is given, or that a table lists."""
        for call in module.calls:
            helper = self._values.of(call.callee).node if call.callee and call not in known else None
            if not helper or not helper.module.is_test or helper.type not in (*FUNCTIONS, *CLASSES):
                continue
            words = _HELPER.fullmatch(call.name[:100])
            for kind, pattern in idioms.HELPERS.items():
                if words and pattern.fullmatch(words[1] or words[2]):
                    answer = Answer(self._values, call.arguments)
                    if answer.has_output and not answer.from_cassette and not answer.parameters:
                        yield Double(Boundary(kind, call.name), call, answer)
        for table in module.nodes:
            if table.type == "array" and table.parent and table.parent.type == "arguments":
                rows = [self._values.members(row) for row in table.children]
                outputs = [row[key] for row in rows if "command" in row for key in row.keys() & _OUTPUT]
                is_given = outputs and table.parent.parent and not _EXPECTS.search(table.parent.parent.name)
                if is_given and (answer := Answer(self._values, outputs)).has_output:
                    yield Double(Boundary("process", "a table of commands"), table, answer)

    def _at_callers(self, module: Module, found: list[Double]) -> list[Double]:
        """Move each double that a helper's arguments feed to the calls of that helper."""
        callers: dict[Node, list[Node]] = {}
        for call in module.calls:
            if call.callee and (function := self._values.of(call.callee).node) and function.type in FUNCTIONS:
                callers.setdefault(function, []).append(call)

        def at_calls(helper: Node) -> Iterator[Double]:
            inner = self._helpers[helper]
            for call in callers.pop(helper, ()):
                answer = Answer(self._values, call.arguments, is_body=False)
                answer.has_output |= inner.answer.has_output or (
                    inner.boundary.kind != "process" and any(map(self._values.is_a_body, call.arguments))
                )
                if not answer.from_cassette:
                    yield Double(inner.boundary, call, answer, [inner.node, *inner.parts[:_MAX_PARTS]])

        todo = found + [
            each for helper in list(callers) if helper in self._helpers for each in at_calls(helper)
        ]
        kept: list[Double] = []
        for double in todo:
            around = [each for each in double.node.scopes() if each in double.answer.parameters]
            declared = (each for each in around if each.parent and each.parent.type != "arguments")
            helper = next(filter(self._values.name_of, declared), None)
            if helper:
                if helper not in self._helpers or double.answer.has_output:
                    self._helpers[helper] = double
                todo += at_calls(helper)
            elif double.answer.has_output or any(map(_takes_a_table, around)):
                kept.append(double)
        return kept


def _takes_a_table(function: Node) -> bool:
    call = function.parent.parent if function.parent else None
    return bool(call and call.callee and re.search(r"\b(?:each|for|forEach)$", written(call.callee)))

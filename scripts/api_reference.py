"""Write docs/reference/api.md from the public packages' `__all__` and docstrings.

The source is parsed and never imported. That finds the names that a package loads lazily and the `#:`
comments, and gives the same page on every Python.
"""

import ast
import copy
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from api_definitions import Definition, Function, Module, decorators, is_class, last_name, load, unquoted

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reference/api.md"
PACKAGES = ("fieldtape.cassettes", "fieldtape.capture", "fieldtape.replay", "fieldtape.replay.faults")
INTRODUCTION = """\
<!-- Built from the docstrings. To change it, edit those and run: python scripts/api_reference.py -->

# Python API

Import the packages with `from fieldtape import capture, cassettes, replay`. The modules inside them are
private, and so is the name of any fieldtape type that has no entry here."""
WIDTH = 100


class ReadableType(ast.NodeTransformer):
    """Rewrites an annotation with no quotes, no private module names and no private aliases."""

    def __init__(self, module: Module, public: dict[Definition, str], expanding: tuple[Definition, ...] = ()):
        self.module, self.public, self.expanding = module, public, expanding

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self.visit(unquoted(node)) if isinstance(node.value, str) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        if last_name(node) == "Literal":
            values = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return ast.Name(f"Literal[{', '.join(map(spell_value, values))}]")
        # A generic alias keeps its name: its arguments would not fit its expansion.
        return ast.Subscript(self._named(node.value), self.visit(node.slice))

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.expr:
        found = self.module.resolve(node)
        is_private_alias = isinstance(found, Definition) and found.is_alias and found not in self.public
        if is_private_alias and found not in self.expanding:
            expander = ReadableType(found.module, self.public, (*self.expanding, found))
            return expander.visit(copy.deepcopy(found.node.value))
        return self._named(node)

    visit_Attribute = visit_Name

    def _named(self, node: ast.expr) -> ast.expr:
        found = self.module.resolve(node)
        if isinstance(found, Definition):
            return ast.Name(self.public.get(found, found.name).rpartition(".")[2])
        if isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            return ast.Name(f"{self.module.imports.get(owner, owner)}.{node.attr}")
        return node


def spell_value(node: ast.expr) -> str:
    """Return a literal as the source would have it, and `...` for anything that is computed."""
    try:
        value = ast.literal_eval(node)
    except ValueError:
        return "..."
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else ast.unparse(node)


def field_default(node: ast.Assign | ast.AnnAssign) -> str:
    """Return a field's default, also from inside `field(...)`, or an empty string."""
    is_set_in_init = isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute)
    if node.value is None or is_set_in_init:
        return ""
    if last_name(node.value) != "field":
        return spell_value(node.value)
    defaults = [kw.value for kw in node.value.keywords if kw.arg in ("default", "default_factory")]
    return spell_value(defaults[0]) if defaults else ""


def link(heading: str) -> str:
    anchor = re.sub(r"\W", "", heading.lower())
    return f"[`{heading}`](#{anchor})"


def code_block(*lines: str) -> str:
    return "\n".join(["```python", *lines, "```"])


class Reference:
    """Writes the page for some packages. Methods that yield give Markdown paragraphs."""

    def __init__(self, root: Path, packages: Sequence[str]) -> None:
        self.packages = [load(root, name) for name in packages]
        #: The heading of each exported definition. Of two packages that export it, the first has the entry.
        self.public: dict[Definition, str] = {}
        for package in self.packages:
            for heading, found in self._exports(package):
                if isinstance(found, Definition):
                    self.public.setdefault(found, heading)

    def text(self) -> str:
        paragraphs = [INTRODUCTION]
        for package in self.packages:
            exports = list(self._exports(package))
            paragraphs += [f"## `{package.name}`", ast.get_docstring(package.tree)]
            paragraphs.append(",\n".join(link(heading) for heading, _ in exports))
            for heading, found in exports:
                paragraphs += [f"### `{heading}`", *self._entry(heading, found)]
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def _exports(self, package: Module) -> Iterator[tuple[str, Definition | Module]]:
        for name in package.exports:
            found = package.find(name)
            if found is None:
                raise LookupError(f"{package.name} exports {name}, but neither defines nor imports it.")
            yield f"{package.name.removeprefix('fieldtape.')}.{name}", found

    def _entry(self, heading: str, found: Definition | Module) -> Iterator[str]:
        if isinstance(found, Module):
            yield f"The package {link(found.name)}."
        elif self.public[found] != heading:
            yield f"The same as {link(self.public[found])}."
        elif isinstance(found.node, ast.ClassDef):
            yield from self._class(heading, found)
        elif isinstance(found.node, Function):
            yield from self._function(found)
        elif found.is_alias:
            yield f"A type alias of `{self._type(found.module, found.node.value)}`."
            yield found.description
        else:
            yield self._attribute(found)

    def _class(self, heading: str, found: Definition) -> Iterator[str]:
        options = [f"{keyword.arg}={spell_value(keyword.value)}" for keyword in found.node.keywords]
        bases = ", ".join([*dict.fromkeys(self._bases(found)), *options])
        marks = [
            f"@{ast.unparse(node)}" for node in found.node.decorator_list if last_name(node) == "dataclass"
        ]
        yield code_block(*marks, f"class {found.name}({bases})" if bases else f"class {found.name}")
        yield found.description
        members = found.members().values()
        yield "\n".join(self._attribute(member) for member in members if member.is_attribute)
        for member in members:
            if isinstance(member.node, Function) and not member.is_attribute:
                yield f"#### `{heading}.{member.name}`"
                yield from self._function(member)

    def _bases(self, found: Definition) -> Iterator[str]:
        """Yield a class's bases, with each private one replaced by its own."""
        for base in found.node.bases:
            parent = found.module.resolve(base)
            if is_class(parent) and parent not in self.public:
                # Its type parameters are not those of the subclass.
                yield from (name for name in self._bases(parent) if not name.startswith("Generic["))
            else:
                yield self._type(found.module, base)

    def _attribute(self, found: Definition) -> str:
        """Return the list item for a field or a property."""
        node, text = found.node, found.name
        annotation = node.returns if isinstance(node, Function) else getattr(node, "annotation", None)
        if annotation:
            text += f": {self._type(found.module, annotation)}"
        default = "" if isinstance(node, Function) else field_default(node)
        if default:
            text += f" = {default}"
        if not found.description:
            return f"- `{text}`"
        return f"- `{text}`\\\n{textwrap.indent(found.description, '  ')}"

    def _function(self, found: Definition) -> Iterator[str]:
        yield code_block(*(self._signature(found.module, node) for node in found.overloads()))
        yield found.description
        keywords = found.node.args.kwarg
        annotation = unquoted(keywords.annotation) if keywords else None
        if last_name(annotation) != "Unpack":
            return
        options = found.module.resolve(unquoted(annotation.slice))
        if options in self.public:
            yield f"`**{keywords.arg}` are the keys of {link(self.public[options])}."
        else:
            yield f"`**{keywords.arg}` are:"
            yield "\n".join(map(self._attribute, options.members().values()))

    def _signature(self, module: Module, node: Function) -> str:
        marks = "".join(f"@{name}\n" for name in ("classmethod", "staticmethod") if name in decorators(node))
        start = f"async def {node.name}(" if isinstance(node, ast.AsyncFunctionDef) else f"def {node.name}("
        end = f") -> {self._type(module, node.returns)}" if node.returns else ")"
        parameters = [text for text in self._parameters(module, node.args) if text not in ("self", "cls")]
        one_line = start + ", ".join(parameters) + end
        if len(one_line) <= WIDTH:
            return marks + one_line
        return marks + "\n".join([start, *(f"    {text}," for text in parameters), end])

    def _parameters(self, module: Module, arguments: ast.arguments) -> Iterator[str]:
        def spell(parameter: ast.arg, default: ast.expr | None = None) -> str:
            text = parameter.arg
            if parameter.annotation:
                text += f": {self._type(module, parameter.annotation)}"
            return f"{text} = {spell_value(default)}" if default else text

        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
        for parameter, default in zip(positional, defaults, strict=True):
            yield spell(parameter, default)
            if arguments.posonlyargs and parameter is arguments.posonlyargs[-1]:
                yield "/"
        if arguments.vararg:
            yield f"*{spell(arguments.vararg)}"
        elif arguments.kwonlyargs:
            yield "*"
        yield from map(spell, arguments.kwonlyargs, arguments.kw_defaults)
        if arguments.kwarg:
            yield f"**{spell(arguments.kwarg)}"

    def _type(self, module: Module, annotation: ast.expr) -> str:
        return ast.unparse(ReadableType(module, self.public).visit(copy.deepcopy(annotation)))


def build(root: Path = ROOT, packages: Sequence[str] = PACKAGES) -> str:
    """Return the page's text."""
    return Reference(root, packages).text()


if __name__ == "__main__":
    PAGE.write_text(build(), encoding="utf-8")

"""Find where the project defines a name, by parsing its source. api_reference.py builds on this."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Module:
    """One parsed source file, and what its top level defines and imports."""

    def __init__(self, root: Path, name: str, path: Path) -> None:
        self.root, self.name = root, name
        self.package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        self.lines = path.read_text(encoding="utf-8").split("\n")
        self.tree = ast.parse("\n".join(self.lines))
        self.definitions: dict[str, ast.stmt] = {}
        #: The full dotted name behind each imported name.
        self.imports: dict[str, str] = {}
        self._read(self.tree.body)

    def _read(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
                self._read(node.body)
            elif isinstance(node, ast.Import):
                self.imports |= {alias.asname: alias.name for alias in node.names if alias.asname}
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), self.package)
                self.imports |= {alias.asname or alias.name: f"{source}.{alias.name}" for alias in node.names}
            elif name := defined_name(node):
                self.definitions[name] = node

    @property
    def exports(self) -> list[str]:
        return ast.literal_eval(self.definitions["__all__"].value)

    def find(self, name: str) -> "Definition | Module | None":
        """Return what a name means in this module, or None if it comes from outside the project."""
        if name in self.definitions:
            return Definition(self, self.definitions[name])
        submodule = f"{self.name}.{name}"
        origin = self.imports.get(name, submodule)
        if origin == submodule:
            return load(self.root, submodule)
        source, _, original_name = origin.rpartition(".")
        module = load(self.root, source)
        return module.find(original_name) if module else None

    def resolve(self, node: ast.expr) -> "Definition | Module | None":
        """Return what an expression such as `Name`, `module.Name` or `Name[T]` refers to."""
        if isinstance(node, ast.Subscript):
            return self.resolve(node.value)
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value)
            return owner.find(node.attr) if isinstance(owner, Module) else None
        if isinstance(node, ast.Name) and (node.id in self.definitions or node.id in self.imports):
            return self.find(node.id)
        return None


@cache
def load(root: Path, name: str) -> Module | None:
    """Return the project's module of that name, if there is one."""
    namespace, *parts = name.split(".")
    if namespace != "fieldtape" or not parts:
        return None
    stem = root.joinpath(*parts)
    for path in (stem / "__init__.py", stem.with_suffix(".py")):
        if path.is_file():
            return Module(root, name, path)
    return None


@dataclass(frozen=True)
class Definition:
    """A class, a function or an assignment, in the module that gives its names their meaning."""

    module: Module
    node: ast.stmt

    @property
    def name(self) -> str:
        return defined_name(self.node)

    @property
    def description(self) -> str:
        """Its docstring, or the `#:` comment above an assignment."""
        if isinstance(self.node, ast.ClassDef | Function):
            return ast.get_docstring(self.node) or ""
        comment = []
        for line in reversed(self.module.lines[: self.node.lineno - 1]):
            if not line.lstrip().startswith("#:"):
                break
            comment.insert(0, line.lstrip().removeprefix("#:").strip())
        return "\n".join(comment)

    @property
    def is_alias(self) -> bool:
        if isinstance(self.node, ast.AnnAssign):
            return last_name(self.node.annotation) == "TypeAlias"
        type_forms = ast.Name | ast.Attribute | ast.Subscript | ast.BinOp
        return isinstance(self.node, ast.Assign) and isinstance(self.node.value, type_forms)

    @property
    def is_attribute(self) -> bool:
        """Whether a class member is read without a call."""
        if isinstance(self.node, Function):
            return bool({"property", "cached_property"} & decorators(self.node))
        return not isinstance(self.node, ast.ClassDef)

    def members(self) -> dict[str, "Definition"]:
        """Return a class's public members, after those that it inherits from the project's own classes."""
        found = {}
        for base in reversed(self.node.bases):
            parent = self.module.resolve(base)
            if is_class(parent):
                found |= parent.members()
        for node in class_statements(self.node):
            member = Definition(self.module, node)
            is_documented_dunder = member.name.endswith("__") and member.description
            if ":meta private:" in (member.description or ""):
                continue
            if member.name and (not member.name.startswith("_") or is_documented_dunder):
                found[member.name] = member
        return found

    def overloads(self) -> list[Function]:
        """Return the signatures that callers see: a function's overloads, or else its own."""
        for scope in ast.walk(self.module.tree):
            if isinstance(scope, ast.Module | ast.ClassDef) and self.node in scope.body:
                namesakes = [node for node in scope.body if defined_name(node) == self.name]
                return [node for node in namesakes if "overload" in decorators(node)] or [self.node]
        return [self.node]


def class_statements(owner: ast.ClassDef) -> Iterator[ast.stmt]:
    """Yield a class's body without property setters, and with the attributes that `__init__` annotates."""
    for node in owner.body:
        if not isinstance(node, Function) or not {"setter", "deleter"} & decorators(node):
            yield node
        if isinstance(node, Function) and node.name == "__init__":
            annotated = [line for line in node.body if isinstance(line, ast.AnnAssign)]
            yield from (line for line in annotated if isinstance(line.target, ast.Attribute))


def is_class(found: Definition | Module | None) -> bool:
    return isinstance(found, Definition) and isinstance(found.node, ast.ClassDef)


def last_name(node: ast.AST | None) -> str:
    """Return the `b` of `b`, `a.b`, `a.b[c]` and `a.b(c)`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=inner) | ast.Call(func=inner):
            return last_name(inner)
    return ""


def defined_name(node: ast.stmt) -> str:
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return name
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return last_name(target)
    return ""


def decorators(node: ast.ClassDef | Function) -> set[str]:
    return {last_name(decorator) for decorator in node.decorator_list}


def unquoted(annotation: ast.expr) -> ast.expr:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return ast.parse(annotation.value.strip(), mode="eval").body
    return annotation

"""Recognise a double by its attributes or keys, when nothing shows what it replaces."""

import ast
import re
from functools import lru_cache

from .. import idioms
from ..scopes import Scope, code_of, last_name
from ..values import REMEMBERED_NAMES
from .mocks import Setting, Target

# Only the start of a statement or a constant is matched, since either may be huge.
_STATEMENT_START, _CONSTANT_START = 40, 9
#: A dict that has a model API's shape has one of these keys.
_ANSWER_KEYS = {"choices", "output", "content", "candidates"}
_MODEL_ANSWER = re.compile(r"AIMessage(?:Chunk)?|(?:LLM|Llm|Chat|Completion)(?:Response|Result)\w*")


def shape_of_mock(target: Target | None, settings: list[Setting]) -> tuple[str, str] | None:
    """Return the kind and the name of the answer that a mock looks like."""
    if any(re.match(r"(?i)(?:\w*_)?req(?:uest)?\b", code_of(setting.statement)) for setting in settings):
        return None  # An incoming request has json() too.
    if all(steps[:1] == ("json",) and _is_string(value) for steps, value, *_ in settings):
        return None  # Pydantic's json() returns a string, and a response's does not.
    returned = (each.value for each in settings if {"return_value", "side_effect"} & {*each.steps})
    built = (last_name(getattr(node, "func", None)) for value in returned for node in ast.walk(value))
    if answer := next(filter(_MODEL_ANSWER.fullmatch, built), None):
        return "model", answer
    prefix = target.value.names if target and not isinstance(target.value.root, Scope) else []
    keys = [".".join([*prefix, *setting.steps, *_keys_behind(setting)]) for setting in settings]
    if any(each.steps[-1:] in (("stdout",), ("stderr",)) and _has_text(each.value) for each in settings):
        keys.append("returncode")
    return match_shape(keys, (*idioms.SHAPES, *idioms.OBJECT_SHAPES))


def shape_of_dict(node: ast.Dict, statement: ast.stmt) -> tuple[str, str] | None:
    """Return the kind and the name of the answer that a dict looks like."""
    if not any(isinstance(key, ast.Constant) and key.value in _ANSWER_KEYS for key in node.keys):
        return None
    keys: list[str] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant) and isinstance(value, ast.Constant):
            keys.append(f"{key.value}={str(value.value)[:_CONSTANT_START]}")
        elif isinstance(key, ast.Constant):
            keys.append(".".join([str(key.value), *_keys_in(value)]))
    if any(re.match(r"message\b", key) for key in keys):
        return None  # A menu has a message beside its choices, and a model's answer has it inside them.
    shape = match_shape(keys, idioms.SHAPES)
    return None if shape and _is_expected(statement) else shape


def shape_of_result(call: ast.Call, statement: ast.stmt) -> tuple[str, str] | None:
    """Return the kind and the name of the answer that `Reply(status_code=…, text=…)` builds."""
    shape = match_shape([keyword.arg or "" for keyword in call.keywords], idioms.OBJECT_SHAPES)
    return None if shape and _is_expected(statement) else shape


def _is_expected(statement: ast.stmt) -> bool:
    return bool(re.match(r"(?i)\w*(?:expect|want)", code_of(statement)[:_STATEMENT_START]))


def _has_text(node: ast.expr) -> bool:
    """Whether a `stdout` is output, as opposed to a stream that the code under test writes to."""
    if isinstance(node, ast.Call) and last_name(node.func) in ("BytesIO", "StringIO", "dumps"):
        return bool(node.args)
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and bool(node.value)


def _is_string(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _keys_behind(setting: Setting) -> list[str]:
    """Return the keys inside a setting's value, and for `choices` also inside the variables that it names."""
    if setting.steps != ("choices",):
        return _keys_in(setting.value)
    bindings = filter(None, map(setting.scope.lookup, ast.walk(setting.value)))
    values = [binding.value for binding, owner in bindings if owner is setting.scope]
    return [key for node in (setting.value, *values) if isinstance(node, ast.expr) for key in _keys_in(node)]


def _keys_in(node: ast.AST) -> list[str]:
    """Return the dict keys and the keywords inside an expression."""
    parts = list(ast.walk(node))
    keys = (key for part in parts if isinstance(part, ast.Dict) for key in part.keys)
    keywords = [part.arg or "" for part in parts if isinstance(part, ast.keyword)]
    return [str(key.value) for key in keys if isinstance(key, ast.Constant)] + keywords


def match_shape(keys: list[str], shapes: tuple[idioms.Shape, ...]) -> tuple[str, str] | None:
    """Return the kind and the name of the first shape whose patterns all match some key."""
    return _first_shape(frozenset(keys), shapes)


@lru_cache(maxsize=REMEMBERED_NAMES)
def _first_shape(keys: frozenset[str], shapes: tuple[idioms.Shape, ...]) -> tuple[str, str] | None:
    for kind, name, patterns in shapes:
        if all(any(re.search(pattern, key) for key in keys) for pattern in patterns):
            return kind, name
    return None

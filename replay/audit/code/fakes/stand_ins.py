"""Tell which boundary a mock or a fake class stands in for, when no patch leads straight to one.

The evidence is the project's own method of that name, or else what the test calls the object.
"""

import ast
import re
from collections.abc import Sequence
from itertools import pairwise

from ..client_names import boundary_named, client_kind, nouns_of
from ..resolver import Resolver
from ..scopes import Scope, last_name, names_in
from ..sites import Site, Sites
from ..values import TRANSPARENT_STEPS, Value
from .mocks import Setting, Target

_CALLED = {"return_value", "side_effect"}
_SDK_NAME = re.compile(r"(?i)client|openai|anthropic")
_ERROR = re.compile(r"Error|Exception|Fail|Timeout")
_SDK_PARTS = {"chat", "completions", "embeddings", "batches"}
_CLIENT_NOUN = re.compile(
    r"client|api|session|adapter|runner|shell|git|model|llm|provider|backend|env|service"
)


class StandIns:
    """Recognises the stand-ins of one project."""

    def __init__(self, resolver: Resolver, sites: Sites) -> None:
        self._resolver = resolver
        self._sites = sites

    def of_setting(
        self, setting: Setting, target: Target | None, real: object
    ) -> tuple[str, str, Site | None] | None:
        """Return the kind, the name and any site of the boundary behind a mock, which replaces `real`."""
        if isinstance(real, Scope) and not real.module.is_test and not real.is_class:
            if target and target.value.root is real and target.value.steps[:1] == ("delay",):
                return None  # It only puts a task in a queue.
            site = self._sites.behind(real) or (self._sites.run_by(real) if self._fails(setting) else None)
            if site:
                return site.kind, f"{real.qualified_name} ({site.name})", site
            if named := boundary_named([real.outward[1].name, real.name]):
                return *named, None
            names = target.value.then(*setting.steps).names if target else []
            last = [name for name in names if name != "side_effect"][-1:]
            if real.results and last in ([], [real.name]):  # Otherwise it is about what `real` returns.
                return None  # The code shows what it replaces, and that is no boundary.
        given = self._resolver.value(setting.value, setting.scope)
        fake = given.root if isinstance(given.root, Scope) and given.root.module.is_test else None
        if fake and isinstance(real, Scope) and real.is_class and not real.module.is_test:
            for method in fake.children:
                if replaced := self._overridden(Value(real), method):
                    return *replaced, None
        is_called = bool(fake or _CALLED & {*setting.steps})
        if target and is_called and (kind := client_kind(target.value.then(*setting.steps))):
            return kind, target.value.dotted, None
        if self._fails(setting) and (kind := client_kind(given)):
            return kind, given.dotted, None
        names = _written(target, setting)
        if fake and fake.is_class and not setting.steps:
            # A test may call none of a fake's methods, so a namesake in the project is too little evidence.
            methods = (boundary_named([*names, each.name]) for each in fake.children if each.results)
            found = next(filter(None, methods), None) or self._by_names(names)
        else:
            is_function = is_called and {*setting.steps} <= _CALLED and not (fake and fake.is_class)
            found = self._by_names([*names, "__call__"] if is_function else names)
        return (*found, None) if found else None

    def _fails(self, setting: Setting) -> bool:
        """Whether a setting makes its mock raise an error."""
        node = setting.value
        fake = self._resolver.value(node, setting.scope).definition
        if fake and not fake.is_class:
            return bool(fake.raises) and not fake.results
        name = last_name(node.func if isinstance(node, ast.Call) else node)
        return setting.steps[-1:] == ("side_effect",) and bool(_ERROR.search(name))

    def _by_names(self, names: Sequence[str]) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary that a path such as `client.post` names."""
        by_namesakes = (self._by_namesakes(owner, method) for owner, method in pairwise(names))
        return boundary_named(names) or next(filter(None, by_namesakes), None)

    def of_class(self, fake: Scope) -> tuple[str, str] | None:
        """Return the boundary of a test's class that is laid out like a model SDK's client."""
        assigned = (target.attr for method in fake.children for target, _, _ in method.assignments)
        is_like_an_sdk = not _SDK_PARTS.isdisjoint([*fake.bindings, *assigned])
        return ("model", fake.name) if is_like_an_sdk and _SDK_NAME.search(fake.name) else None

    def of_method(self, method: Scope) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary that a method of a test's class replaces."""
        fake = method.parent
        assert fake and fake.parent
        bases = getattr(fake.node, "bases", ())
        for base in bases:
            if replaced := self._overridden(self._resolver.value(base, fake.parent), method):
                return replaced
        owners = [fake.name, *map(last_name, bases)]
        return next(filter(None, (self._by_names([owner, method.name]) for owner in owners)), None)

    def _overridden(self, real_class: Value, method: Scope) -> tuple[str, str] | None:
        """Return the boundary behind the real class's method that a fake's method replaces."""
        is_answering = method.results or method.raises
        real = self._resolver.attribute(real_class, method.name).definition if is_answering else None
        if real and not real.module.is_test and (site := self._sites.behind(real)):
            return site.kind, f"{real.qualified_name} ({site.name})"
        return None

    def _by_namesakes(self, owner: str, method: str) -> tuple[str, str] | None:
        nouns, namesakes = nouns_of(owner), self._sites.methods_of(owner, method)
        if not namesakes:
            namesakes = self._sites.methods_named(method)
            classes = {noun for each in namesakes for noun in nouns_of(each.outward[1].name)}
            if "_" not in method and not any(
                _CLIENT_NOUN.fullmatch(each) or each in classes for each in nouns
            ):
                return None  # Neither name says enough.
        sites = [site for site in map(self._sites.behind, namesakes) if site]
        if sites and 2 * len(sites) >= len(namesakes):
            return sites[0].kind, f"{owner}.{method} ({sites[0].name})"
        return None


def _written(target: Target | None, setting: Setting) -> list[str]:
    """Return the names along the path that a setting sets, as the test wrote them."""
    match setting.statement:
        case ast.Assign([assigned]) if setting.node is setting.statement:
            names = names_in(assigned)
            if target:
                names += ["", *re.findall(r"\w+", target.written), *setting.steps]
        case _ if target:
            names = [*re.findall(r"\w+", target.written), *setting.steps]
        case ast.Assign([assigned], value) if value is setting.node:
            names = [*names_in(assigned), *setting.steps]
        case _:
            names = list(setting.steps)
    return [name for name in names if name not in TRANSPARENT_STEPS]

"""Tell which boundary a mock or a fake class stands in for, when no patch leads straight to one.

The evidence is the project's own method of that name, or else what the test calls the object.
"""

import ast
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ..client_names import boundary_named, nouns_of
from ..resolver import Resolver
from ..scopes import Function, Scope, last_name, names_in
from ..sites import Site, Sites
from ..values import TRANSPARENT_STEPS
from .mocks import Setting, Target

_CLIENT_NOUN = re.compile(
    r"client|api|session|adapter|runner|shell|git|model|llm|provider|backend|env|service"
)
# Methods that too many classes have for the name to say anything.
_COMMON = re.compile(r"__\w+__|get|set|list|create|update|delete|add|search|load|read|write|close|start|stop")
_MAX_NAMESAKES = 50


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
            if site := self._sites.behind(real):
                return site.kind, f"{real.qualified_name} ({site.name})", site
            if real.results and not boundary_named([real.name]):
                return None  # The code shows what it replaces, and that is no boundary.
        found = self._by_names(_written(target, setting))
        return (*found, None) if found else None

    def _by_names(self, names: Sequence[str]) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary that a path such as `client.post` names."""
        by_namesakes = (self._by_namesakes(owner, method) for owner, method in pairwise(names))
        return boundary_named(names) or next(filter(None, by_namesakes), None)

    def of_method(self, method: Scope) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary that a method of a test's class replaces."""
        fake = method.parent
        assert fake and fake.parent
        bases = getattr(fake.node, "bases", ())
        for base in bases:
            real = self._resolver.attribute(self._resolver.value(base, fake.parent), method.name).definition
            if real and not real.module.is_test and (site := self._sites.behind(real)):
                return site.kind, f"{real.qualified_name} ({site.name})"
        owners = [fake.name, *map(last_name, bases)]
        return next(filter(None, (self._by_names([owner, method.name]) for owner in owners)), None)

    def _by_namesakes(self, owner: str, method: str) -> tuple[str, str] | None:
        if not any(map(_CLIENT_NOUN.fullmatch, nouns_of(owner))) or _COMMON.fullmatch(method):
            return None
        namesakes = self._methods.get(method, [])[:_MAX_NAMESAKES]
        sites = [site for site in map(self._sites.behind, namesakes) if site]
        if sites and 2 * len(sites) >= len(namesakes):
            return sites[0].kind, f"{owner}.{method} ({sites[0].name})"
        return None

    @cached_property
    def _methods(self) -> dict[str, list[Scope]]:
        """The application's methods that return something, by name."""
        sources = self._resolver.sources
        methods: dict[str, list[Scope]] = {}
        modules = (sources.module(file) for file in sources.files if not sources.is_test(file))
        for module in filter(None, modules):
            for scope in module.scopes.values():
                if isinstance(scope.node, Function) and scope.results and scope.outward[1].is_class:
                    methods.setdefault(scope.name, []).append(scope)
        return methods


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

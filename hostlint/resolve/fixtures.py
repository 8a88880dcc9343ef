"""Which pytest fixture fills a parameter of a test, and what it gives."""

import os

import libcst as cst

from hostlint.resolve import classes, queries
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.context import project
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import Value
from hostlint.source.discover import folders_up
from hostlint.source.tree import find


def _is_fixture(function: Function) -> bool:
    return "fixture" in classes.decorator_names(function)


def _scopes_around(function: Function) -> list[Module | Class]:
    """Returns where pytest looks for a function's fixtures, the nearest place first."""
    inside = os.path.join(project().settings.root, "")
    folders = folders_up(os.path.dirname(function.module.path))
    stems = (os.path.join(folder, "conftest") for folder in folders)
    paths = (project().probe(stem) for stem in stems if stem.startswith(inside))
    owners = classes.mro(function.cls) if function.cls else []
    conftests = (project().module(path) for path in paths if path.endswith(".py"))
    return [*(owner for owner in owners if isinstance(owner, Class)), function.module, *conftests]


def fixture_value(parameter: cst.Param, function: Function) -> Value | None:
    """Returns what the project's fixture of a parameter's name gives to a test or to another fixture."""
    if not function.name.startswith("test") and not _is_fixture(function):
        return None
    for scope in _scopes_around(function):
        for fixture in bindings_in(scope, parameter.name.value):
            if isinstance(fixture, Function) and fixture is not function and _is_fixture(fixture):
                yielded = [node.value for node in find(fixture.node.body, cst.Yield) if node.value]
                return queries.value_of(yielded[0]) if len(yielded) == 1 else queries.result_of(fixture)
    return None

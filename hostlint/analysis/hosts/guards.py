"""Code that is written for another version of the host, or that expects to fail."""

import libcst as cst

from hostlint.analysis.hosts.feature_tests import (
    LOOKUPS,
    decided,
    follows_an_attempt,
    imports_a_host,
    imports_succeed,
    is_feature_test,
    outcomes,
)
from hostlint.flow import catchers, caught_classes, is_listed, uncalled, uses
from hostlint.resolve.bindings import is_type_checking
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.names import names_of
from hostlint.resolve.packages import import_statements
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, Module, enclosing_class, enclosing_function
from hostlint.resolve.searches import importers_spelling
from hostlint.source.syntax import (
    TRIES,
    brief,
    call_of,
    conditions,
    earlier_statements,
    last_name,
    statements,
)
from hostlint.source.tree import ancestors, contains, descendants, enclosing, owner, parent


def is_guarded(node: cst.CSTNode, *exceptions: str) -> bool:
    """Returns whether the code is ready for one of these exceptions at a node, or is for another host."""
    return _is_guarded(node, exceptions) or _is_imported_for_another_host(module_of(node))


def is_for_type_checkers(node: cst.CSTNode) -> bool:
    """Returns whether a node is part of an annotation, or stands under `if TYPE_CHECKING`."""
    if enclosing(node, cst.Annotation):
        return True
    return any(taken and is_type_checking(test) for test, taken in conditions(node))


@memoised(False)
def _is_guarded(node: cst.CSTNode, exceptions: tuple[str, ...]) -> bool:
    if (exceptions and _is_expected(node, exceptions)) or _is_for_another_host(node):
        return True
    function = enclosing_function(node)
    return function is not None and _has_only_guarded_uses(function, exceptions)


def _has_only_guarded_uses(function: Function, exceptions: tuple[str, ...]) -> bool:
    """Returns whether a helper is used only from guarded places. A test's expectation is not one."""
    if type(function.node) is cst.Lambda or function.name.startswith("__") or function.decorators:
        return False
    is_used = False
    for use in uses(function):
        if not is_test_code(module_of(use).path):
            if not _is_guarded(use, exceptions if call_of(use) else ()):
                return False
            is_used = True
    return is_used


def _is_expected(node: cst.CSTNode, exceptions: tuple[str, ...]) -> bool:
    """Returns whether a handler names one of the exceptions. A broad one says nothing about the host."""
    if type(node) is cst.Call and is_listed(node.func, "failure-expectations"):
        return True
    for catcher in catchers(node):
        if isinstance(catcher, cst.WithItem) and is_listed(uncalled(catcher.item), "failure-expectations"):
            return True
        if any(error.name in exceptions for error in caught_classes(catcher)):
            return True
    attempts = (above for above, child in ancestors(node) if isinstance(above, TRIES) and child is above.body)
    for attempt in (attempt for attempt in attempts if attempt.handlers and imports_a_host(attempt)):
        caught = (error for handler in attempt.handlers for error in caught_classes(handler))
        is_broad = any(error.name in ("Exception", "BaseException") for error in caught)
        if imports_succeed(attempt) is False and (is_broad or "ImportError" not in exceptions):
            return True
    return False


@memoised(False)
def _is_imported_for_another_host(module: Module) -> bool:
    """Returns whether a module, such as `_compat_v1`, is imported only in branches for another host."""
    stem = module.qualname.rpartition(".")[2]
    paths = importers_spelling(module.path, stem) if stem.isidentifier() else []
    is_imported = False
    for path in paths:
        if is_test_code(module.path) or not is_test_code(path):
            for statement in import_statements(project().module(path), stem):
                if not _is_for_another_host(statement):
                    return False
                is_imported = True
    return is_imported


def _is_for_another_host(node: cst.CSTNode) -> bool:
    at: cst.CSTNode | None = node
    while at is not None:
        for test, taken in conditions(at):
            if taken not in outcomes(test) and not _is_precondition(test, at):
                return True
        if follows_an_attempt(at) or any(map(_ends_the_test, earlier_statements(at))):
            return True
        if (cases := enclosing(at, cst.Match)) and is_feature_test(cases.subject):
            return True
        if any(_is_skipped(line.decorator) for line in getattr(at, "decorators", ())):
            return True
        outer = enclosing_class(at) if owner(at) is None else None
        at = owner(at) or (outer.node if outer else None)
    return False


def _is_precondition(test: cst.CSTNode, node: cst.CSTNode) -> bool:
    """Returns whether an earlier test leaves the code behind it for every host that works at all."""
    statement = parent(test)
    if type(statement) is not cst.If or contains(statement, node):
        return type(statement) is cst.Assert and not _looked_up(test)
    if subjects := _looked_up(test):
        roots = {brief(subject).partition(".")[0] for subject in subjects}
        return not any(map(value_of, subjects)) and brief(node).partition(".")[0] not in roots
    is_about_python = any("sys.version_info" in names_of(part) for part in descendants(test))
    is_final = type(statements(statement.body)[-1]) is cst.Raise or is_about_python
    return is_final and decided(test) is None


def _looked_up(test: cst.CSTNode) -> list[cst.BaseExpression]:
    calls = (node for node in descendants(test) if type(node) is cst.Call and node.args)
    return [call.args[0].value for call in calls if last_name(call.func) in LOOKUPS]


def _ends_the_test(statement: cst.CSTNode) -> bool:
    """Returns whether a statement skips a test, always or for this version of the host."""
    if type(statement) is cst.If:
        return any(map(_ends_the_test, statements(statement.body))) and False not in outcomes(statement.test)
    call = statement.value if type(statement) is cst.Expr else None
    return type(call) is cst.Call and is_listed(call.func, "test-skips")


def _is_skipped(decorator: cst.BaseExpression) -> bool:
    """Returns whether a test is marked as one that does not run, or does not pass, on this host."""
    name = last_name(uncalled(decorator))
    if type(decorator) is cst.Call and decorator.args and name in ("skipif", "skipIf", "skipUnless"):
        return (name == "skipUnless") not in outcomes(decorator.args[0].value)
    return is_listed(uncalled(decorator), "test-skips")

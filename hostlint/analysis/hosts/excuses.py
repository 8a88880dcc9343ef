"""Code that is written for another version of the host, or that expects to fail."""

import re

import libcst as cst

from hostlint.analysis.handlers import catchers, caught_by
from hostlint.analysis.hosts.probes import LOOKUPS, follows_an_attempt, imports_a_host, is_probe, outcomes
from hostlint.analysis.hosts.versions import decided
from hostlint.resolve.hostwords import importers_of
from hostlint.resolve.modules import is_test_code
from hostlint.semantic import (
    Function,
    Module,
    enclosing_class,
    enclosing_function,
    memoised,
    module_of,
    project,
    references,
    value_of,
    word_pattern,
)
from hostlint.source.syntax import (
    TRIES,
    ImportStatement,
    brief,
    call_of,
    conditions,
    earlier_statements,
    last_name,
    statement_of,
    statements,
)
from hostlint.source.tree import ancestors, contains, descendants, enclosing, owner, parent

_EXPECTS = re.compile(r"raises|assertRaises\w*|xfail")


def is_excused(node: cst.CSTNode, *exceptions: str) -> bool:
    """Whether the code is ready for one of these exceptions at `node`, or is meant for another host."""
    return _is_excused(node, exceptions) or _is_imported_for_another_host(module_of(node))


@memoised(False)
def _is_excused(node: cst.CSTNode, exceptions: tuple[str, ...]) -> bool:
    if _is_expected(node, exceptions) or _for_another_host(node):
        return True
    function = enclosing_function(node)
    return function is not None and _is_always_excused(function, exceptions)


def _is_always_excused(function: Function, exceptions: tuple[str, ...]) -> bool:
    """Whether a helper is used only from places that are excused. A test's expectation is not one."""
    if type(function.node) is cst.Lambda or function.name.startswith("__") or function.decorators:
        return False
    uses = [one for one in references(function) if not is_test_code(module_of(one).path)]
    return bool(uses) and all(_is_excused(one, exceptions if call_of(one) else ()) for one in uses)


def _is_expected(node: cst.CSTNode, exceptions: tuple[str, ...]) -> bool:
    if any(not set(exceptions).isdisjoint(caught_by(one)) for one in catchers(node)):
        return True
    for above, child in ancestors(node) if exceptions else ():
        if isinstance(above, TRIES) and child is above.body and "ImportError" in exceptions:
            if above.handlers and imports_a_host(above) and _only_imports(above.body):
                return True
        elif type(above) is cst.With and child is above.body:
            managers = (item.item for item in above.items)
            if any(type(one) is cst.Call and _EXPECTS.fullmatch(last_name(one.func)) for one in managers):
                return True
    return False


def _only_imports(block: cst.BaseSuite) -> bool:
    return all(isinstance(one, ImportStatement | cst.Assign) for one in statements(block))


@memoised(False)
def _is_imported_for_another_host(module: Module) -> bool:
    """Whether it is a module such as `_compat_v1`, which is imported only in such branches."""
    stem, found = module.qualname.rpartition(".")[2], []
    if not project().has_hosts or not stem.isidentifier():
        return False
    for importer in map(project().module, importers_of(module.path)):
        for piece in importer.pieces_matching(word_pattern(stem)):
            if piece.cut.kind == "import":
                return False
            found += [
                one for one in piece.names.get(stem, ()) if isinstance(statement_of(one), ImportStatement)
            ]
    return bool(found) and all(map(_for_another_host, found))


def _for_another_host(node: cst.CSTNode) -> bool:
    at: cst.CSTNode | None = node
    while at is not None:
        if any(
            taken not in outcomes(test) and not _is_precondition(test, at) for test, taken in conditions(at)
        ):
            return True
        if follows_an_attempt(at) or any(map(_ends_the_test, earlier_statements(at))):
            return True
        if (cases := enclosing(at, cst.Match)) and is_probe(cases.subject):
            return True
        if any(_is_skipped(one.decorator) for one in getattr(at, "decorators", ())):
            return True
        outer = enclosing_class(at) if owner(at) is None else None
        at = owner(at) or (outer.node if outer else None)
    return False


def _is_precondition(test: cst.CSTNode, node: cst.CSTNode) -> bool:
    """Whether it is an earlier test that leaves the code behind it for every host that works at all."""
    statement = parent(test)
    if type(statement) is not cst.If or contains(statement, node):
        return type(statement) is cst.Assert
    calls = (one for one in descendants(test) if type(one) is cst.Call and one.args)
    if subjects := [call.args[0].value for call in calls if last_name(call.func) in LOOKUPS]:
        roots = {brief(one).partition(".")[0] for one in subjects}
        return all(value_of(one) is None for one in subjects) and brief(node).partition(".")[0] not in roots
    is_final = type(statements(statement.body)[-1]) is cst.Raise or brief(test).startswith("sys.version")
    return is_final and decided(test) is None


def _ends_the_test(statement: cst.CSTNode) -> bool:
    """Whether it is `pytest.skip(...)` or the like, always or for another version of the host."""
    if type(statement) is cst.If:
        return any(map(_ends_the_test, statements(statement.body))) and False not in outcomes(statement.test)
    call = statement.value if type(statement) is cst.Expr else None
    return type(call) is cst.Call and brief(call.func) in ("pytest.skip", "pytest.xfail", "self.skipTest")


def _is_skipped(decorator: cst.BaseExpression) -> bool:
    """Whether a test is marked as one that does not run, or does not pass, on this host."""
    call = decorator if type(decorator) is cst.Call else None
    name = last_name(call.func if call else decorator)
    if call and call.args and name in ("skipif", "skipIf", "skipUnless"):
        return (name == "skipUnless") not in outcomes(call.args[0].value)
    return name in ("skip", "xfail", "expectedFailure")


def for_type_checkers(node: cst.CSTNode) -> bool:
    return any(taken and last_name(test) == "TYPE_CHECKING" for test, taken in conditions(node))

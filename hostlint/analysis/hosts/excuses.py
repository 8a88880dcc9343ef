"""Code that is written for another version of the host, or that expects to fail."""

import re

import libcst as cst

from hostlint.analysis.handlers import catchers, caught_by
from hostlint.analysis.hosts.versions import constant, decided
from hostlint.semantic import (
    Function,
    binding_node,
    defining_bindings,
    enclosing_class,
    memoised,
    module_of,
    value_of,
)
from hostlint.source.syntax import TRIES, brief, conditions, earlier_statements, last_name, statements, string
from hostlint.source.tree import ancestors, contains, descendants, enclosing, owner, parent

_PROBES = {"hasattr", "dir", "signature", "getfullargspec", "getargspec", "co_varnames", "find_spec"}
_VERSION = re.compile(r"version|(?:^|_)ver$|^PY\d", re.IGNORECASE)
_EXPECTS = re.compile(r"raises|assertRaises\w*|xfail")
_MISSING = {"ImportError", "ModuleNotFoundError", "AttributeError"}


@memoised(False)
def _probes(test: cst.CSTNode) -> bool:
    """Whether a test asks which host, or which version of it, is there."""
    for node in descendants(test):
        if type(node) is cst.Name and (node.value in _PROBES or _VERSION.search(node.value)):
            return True
        if type(node) is cst.Call and last_name(node.func) == "getattr" and len(node.args) == 3:
            return True
    return any(map(_probes, _sources(test)))


def _sources(test: cst.CSTNode) -> list[cst.CSTNode]:
    """What a flag or a predicate is made from."""
    if type(test) is cst.Comparison:
        return [test.left, *(one.comparator for one in test.comparisons)]
    if type(test) is cst.Call:
        function = value_of(test.func)
        is_short = isinstance(function, Function) and function.module is module_of(test)
        return [*function.returned] if isinstance(function, Function) and is_short else []
    source = constant(test)
    return [source] if source else []


def _is_fallback_flag(test: cst.CSTNode) -> bool:
    """Whether a name is set under a version test, or where an import has failed."""
    found = defining_bindings(test.left if type(test) is cst.Comparison else test)
    return len(found) > 1 and any(
        _in_fallback(node, _MISSING) or any(_probes(one) for one, _ in conditions(node))
        for node in (binding_node(one) for one in found if type(one) is cst.Name)
    )


@memoised(frozenset({True, False}))
def _outcomes(test: cst.CSTNode) -> frozenset[bool]:
    """The outcomes of a test under which this host is known to run the code, as far as it is about hosts."""
    if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
        return frozenset(not one for one in _outcomes(test.expression))
    if type(test) is cst.BooleanOperation:
        left, right = _outcomes(test.left), _outcomes(test.right)
        decisive = type(test.operator) is cst.Or
        either = {decisive} & ((left | right) if left and right else left & right)
        return frozenset(either | ({not decisive} & left & right))
    if not _probes(test):
        return frozenset(() if _is_fallback_flag(test) else (True, False))
    if (outcome := decided(test)) is not None:
        return frozenset({outcome})
    source = constant(test)
    return _outcomes(source) if source and _probes(source) else frozenset()


def _in_fallback(node: cst.CSTNode, exceptions: set[str]) -> bool:
    """Whether the node runs only after a `try` has met one of the exceptions."""
    handlers = (above for above, _ in ancestors(node) if isinstance(above, cst.ExceptHandler))
    return any(not exceptions.isdisjoint(caught_by(one)) or _tries_an_import(one) for one in handlers)


def _tries_an_import(handler: cst.ExceptHandler) -> bool:
    tried = parent(handler)
    return type(tried) is cst.Try and all(
        isinstance(one, cst.Import | cst.ImportFrom) for one in statements(tried.body)
    )


def _after_probe(node: cst.CSTNode) -> bool:
    """Whether the node is the `else` of a `try` that looks for something in the host."""
    return any(
        isinstance(above, TRIES) and child is above.orelse and not _MISSING.isdisjoint(caught_by(handler))
        for above, child in ancestors(node)
        for handler in getattr(above, "handlers", ())
    )


def _is_precondition(test: cst.CSTNode, node: cst.CSTNode) -> bool:
    """Whether it is an earlier test that leaves the code behind it for every host that works at all."""
    statement = parent(test)
    if type(statement) is not cst.If or contains(statement, node):
        return type(statement) is cst.Assert
    calls = (one for one in descendants(test) if type(one) is cst.Call)
    probed = [one for one in calls if last_name(one.func) in _PROBES | {"getattr"}]
    if probed and all(call.args for call in probed):
        if any(len(call.args) > 1 and string(call.args[1].value) is None for call in probed):
            return True
        roots = {brief(call.args[0].value).partition(".")[0] for call in probed}
        is_local = all(value_of(call.args[0].value) is None for call in probed)
        return is_local and brief(node).partition(".")[0] not in roots
    return type(statements(statement.body)[-1]) is cst.Raise and decided(test) is None


def for_another_host(node: cst.CSTNode) -> bool:
    """Whether the node stands in a branch that may be meant for another version of the host."""
    at: cst.CSTNode | None = node
    while at is not None:
        if _in_fallback(at, _MISSING | {"TypeError"}) or _after_probe(at):
            return True
        if any(
            taken not in _outcomes(test) and not _is_precondition(test, at) for test, taken in conditions(at)
        ):
            return True
        if any(map(_ends_the_test, earlier_statements(at))):
            return True
        cases = enclosing(at, cst.Match)
        if cases and _probes(cases.subject):
            return True
        if any(_is_skipped(one.decorator) for one in getattr(at, "decorators", ())):
            return True
        outer = enclosing_class(at) if owner(at) is None else None
        at = owner(at) or (outer.node if outer else None)
    return False


def _ends_the_test(statement: cst.CSTNode) -> bool:
    """Whether it is `pytest.skip(...)` or the like, always or for another version of the host."""
    if type(statement) is cst.If:
        return any(map(_ends_the_test, statements(statement.body))) and False not in _outcomes(statement.test)
    call = statement.value if type(statement) is cst.Expr else None
    return type(call) is cst.Call and brief(call.func) in ("pytest.skip", "pytest.xfail", "self.skipTest")


def _is_skipped(decorator: cst.BaseExpression) -> bool:
    """Whether a test is marked as one that does not run, or does not pass, on this host."""
    call = decorator if type(decorator) is cst.Call else None
    name = last_name(call.func if call else decorator)
    if call and call.args and name in ("skipif", "skipIf", "skipUnless"):
        return (name == "skipUnless") not in _outcomes(call.args[0].value)
    return name in ("skip", "xfail", "expectedFailure")


def is_excused(node: cst.CSTNode, *exceptions: str) -> bool:
    """Whether the code is ready for one of these exceptions at `node`, or is meant for another host."""
    if any(not set(exceptions).isdisjoint(caught_by(one)) for one in catchers(node)):
        return True
    if "ImportError" in exceptions and any(
        type(one) is cst.ExceptHandler and _tries_an_import(one) for one in catchers(node)
    ):
        return True
    blocks = (above for above, child in ancestors(node) if type(above) is cst.With and child is above.body)
    managers = (item.item for block in blocks for item in block.items)
    if any(type(one) is cst.Call and _EXPECTS.fullmatch(last_name(one.func)) for one in managers):
        return True
    return for_another_host(node)


def for_type_checkers(node: cst.CSTNode) -> bool:
    return any(taken and last_name(test) == "TYPE_CHECKING" for test, taken in conditions(node))

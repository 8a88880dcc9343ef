"""The errors that can get out of some work, each judged by how likely it is in ordinary operation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.confidence import REACH, Kind, is_serious
from hostlint.analysis.timers.guards import guard_of, is_broad
from hostlint.analysis.timers.inputs import calls_behind
from hostlint.analysis.timers.kinds import (
    callee_at,
    io_layers,
    is_main_work,
    is_parse_error,
    kind_of,
    kind_of_callback,
)
from hostlint.flow import (
    ANY_ERROR,
    Callee,
    ErrorClass,
    Raised,
    Verdict,
    calls_in,
    errors_in,
    errors_of_calling,
    facts_at,
    handler_around,
    handling_here,
    is_expected,
    is_spelt,
    parameter_behind,
    passed_to,
    work_of,
)
from hostlint.semantic import (
    External,
    Function,
    memoised,
    project,
    value_of,
)
from hostlint.source.syntax import (
    argument,
    last_name,
    string,
)
from hostlint.source.tree import parent

DEEPEST = max(REACH.values()) + 1


class Risk(NamedTuple):
    """An error that arrives at `node` from `origin`: that node, or something in a function it calls."""

    path: tuple[cst.CSTNode, ...]
    error: ErrorClass
    kind: Kind

    @property
    def node(self) -> cst.CSTNode:
        return self.path[0]

    @property
    def origin(self) -> cst.CSTNode:
        return self.path[-1]

    @property
    def depth(self) -> int:
        """How many calls away `origin` is. Layers of I/O, as from `ping` to `send`, count as one."""
        return len(self.path) - max(io_layers(self.path), 1)

    @property
    def is_strict(self) -> bool:
        """Whether it is too slight for a default finding."""
        return not is_serious(self.kind, self.depth)


def worst(risks: Iterable[Risk]) -> Risk | None:
    """Returns the best-founded of some risks, and of those the nearest."""
    return min(risks, key=rank, default=None)


def rank(risk: Risk) -> tuple[bool, int, bool, int]:
    """Returns a key that sorts the best-founded risks first."""
    return risk.is_strict, list(REACH).index(risk.kind), is_parse_error(risk.error), risk.depth


def escaping(function: Function) -> list[Risk]:
    """Returns the risks that can leave a function and reach whoever called it."""
    return risks_of_callee(Callee(function.node, function))


def risks_of_calling(callback: cst.BaseExpression | cst.FunctionDef) -> list[Risk]:
    """Returns what can go wrong when a callback, given as an expression, is called."""
    return [risk for callee in work_of(callback) for risk in risks_of_callee(callee)]


@memoised(())
def risks_of_callee(callee: Callee) -> list[Risk]:
    """Returns the risks that get out of a callee, past its decorators and wrappers."""
    return [risk for raised in errors_of_calling(callee, DEEPEST) for risk in _judged(raised)]


@memoised(())
def risks_at(node: cst.Call | cst.Raise) -> list[Risk]:
    """Returns the risks that arrive at a call or `raise`. One that a handler there may catch is slight."""
    found: list[Risk] = []
    for raised in errors_in(node, DEEPEST):
        if raised.node is node:
            may_be_caught = handling_here(node, raised.error).verdict is Verdict.UNKNOWN
            found += _judged(raised._replace(is_certain=raised.is_certain and not may_be_caught))
    return found


def _judged(raised: Raised) -> Iterator[Risk]:
    """Yields the risk that an error is, if it is any."""
    if not raised.error.is_error or _cannot_happen(raised):
        return
    if raised.behind:
        for cause in _judged(raised.behind):
            kind = cause.kind if raised.is_certain and not cause.is_strict else "slight"
            yield Risk((*raised.path[:-1], *cause.path[:-1], raised.origin), raised.error, kind)
    elif raised.cause == "injected":
        yield from _of_injected(raised)
    else:
        kind = kind_of(raised)
        yield Risk(raised.path, raised.error, kind if raised.is_certain or kind == "remote" else "slight")


def _cannot_happen(raised: Raised) -> bool:
    """Returns whether the call only reports another error, or converts or settles in a safe way."""
    origin = raised.origin
    if type(origin) is not cst.Call:
        return False
    if raised.cause not in ("listed", "io-like") and any(map(_is_in_broad_handler, raised.path)):
        return True
    if raised.error.name == "UnicodeDecodeError":
        calls = calls_behind(origin)
        texts = [string(arg.value) or "" for call in calls for arg in call.args]
        return any(argument(call, None, "errors") for call in calls) or project().catalogue[
            "any-bytes"
        ].has_any(texts)
    if last_name(origin.func) in ("int", "float"):
        return not origin.args or isinstance(origin.args[0].value, cst.BinaryOperation | cst.BaseNumber)
    tests = (call.func for test, _ in facts_at(origin) for call in calls_in(test))
    return is_spelt(origin.func, "settling-calls") and any(is_spelt(test, "liveness-tests") for test in tests)


def _is_in_broad_handler(node: cst.CSTNode) -> bool:
    handler = handler_around(node)
    return handler is not None and is_broad(handler)


def _of_injected(raised: Raised) -> Iterator[Risk]:
    """Yields the risks of the functions that the project hands in, and one for any that is not known."""
    callee = callee_at(raised.origin)
    parameter = parameter_behind(callee) if isinstance(callee, cst.BaseExpression) else None
    values = [*passed_to(parameter), *filter(None, [parameter.default])] if parameter else []
    given = [work for value in values for work in work_of(value)]
    known = [work for work in given if work.function or isinstance(value_of(work.node), External)]
    if not given or known != given:
        is_work = isinstance(parent(raised.origin), cst.Await) or is_main_work(raised.origin)
        is_open = raised.is_certain and not is_expected(raised.path)
        yield Risk(raised.path, ANY_ERROR, kind_of_callback(raised, is_work) if is_open else "slight")
    for risk in (risk for work in known for risk in risks_of_callee(work)):
        if not any(guard_of(node, risk.error) for node in raised.path[1:]):
            is_covered = risk.error is ANY_ERROR and is_expected(raised.path)
            yield Risk((*raised.path, *risk.path), risk.error, "slight" if is_covered else risk.kind)

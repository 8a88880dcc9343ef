"""Comprehensions: what they collect, and what `all`, `any` and an empty result tell."""

from collections.abc import Iterable, Iterator

import libcst as cst

from hostlint.analysis.state.containers import bind, items_of
from hostlint.analysis.state.facts import EVERY, MISSING, Facts, both, either
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.values import Pack, Raw, State, Value, Verdict, carrying, joined, raws
from hostlint.source.syntax import last_name

Quantifiable = cst.GeneratorExp | cst.ListComp | cst.List | cst.Tuple


def _rounds(frame: Frame, clause: cst.CompFor) -> Iterator[list[State]]:
    """Sets the frame up for each element that passes, and yields the states of those that do not."""
    items = items_of(frame, frame.operand(clause.iter), unroll=not frame.start)
    outside = frame.state
    for item in items:
        bind(frame, clause.target, item)
        rejected = []
        for condition in clause.ifs:
            frame.state, failed = frame.test(condition.test)
            rejected.append(failed)
        if clause.inner_for_in:
            yield from ([*rejected, *more] for more in _rounds(frame, clause.inner_for_in))
        else:
            yield rejected
        after = joined([frame.state, *rejected])
        frame.state = outside._replace(facts=after.facts) if after.is_reached else outside


def _facts(states: list[State]) -> Facts:
    return either(state.facts for state in states if state.is_reached) or {}


def _keeps_every_entry(node: cst.BaseComp) -> bool:
    """`{rename(key): value for key, value in data.items()}` is the same object with other keys."""
    clause = node.for_in
    is_items = type(clause.iter) is cst.Call and last_name(clause.iter.func) == "items"
    is_whole = is_items and not clause.ifs and not clause.inner_for_in
    return type(node) is cst.DictComp and is_whole


def collected(frame: Frame, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp) -> Value:
    item: Value | None = None
    if_empty: Facts = {}
    for rejected in _rounds(frame, node.for_in):
        if isinstance(node, cst.DictComp):
            frame.evaluate(node.key)
        value = frame.evaluate(node.value if isinstance(node, cst.DictComp) else node.elt)
        if item is None and value is not None and raws(value) and frame.state.is_reached:
            item = carrying(value, frame.state.facts)
        if_empty = both(if_empty, _facts(rejected))
    if isinstance(item, Raw) and item.path[-1:] == (EVERY,) and _keeps_every_entry(node):
        return carrying(item._replace(path=item.path[:-1]), {item.path: ~MISSING})
    return Pack({} if item is None else {EVERY: item}, isinstance(node, cst.DictComp), if_empty)


def quantified(frame: Frame, node: Quantifiable, is_all: bool) -> Verdict:
    rounds: Iterable[tuple[cst.BaseExpression, list[State]]]
    if isinstance(node, cst.List | cst.Tuple):
        rounds = ((element.value, []) for element in node.elements)
    else:
        rounds = ((node.elt, rejected) for rejected in _rounds(frame, node.for_in))
    throughout: Facts = {}
    for condition, rejected in rounds:
        outcomes = frame.test(condition)
        throughout = both(throughout, _facts([outcomes[not is_all], *rejected]))
        frame.state = joined(outcomes)
    return Verdict(throughout, {}) if is_all else Verdict({}, throughout)

"""Follows a value forwards: where does it go?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.flow.backward import MOST_STEPS, operands
from hostlint.flow.naming import has_body, is_listed
from hostlint.flow.variables import reads_of, stores_of
from hostlint.resolve.bindings import home_of
from hostlint.resolve.calls import callee_of, parameter_for
from hostlint.resolve.classes import function_with
from hostlint.resolve.constants import constant_number, constant_text
from hostlint.resolve.context import project
from hostlint.resolve.references import resolved_references
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.resolve.search import Gap, cut_short, search
from hostlint.source.syntax import SEQUENCES, call_of, is_target, receiving_call, subscripts, targets
from hostlint.source.tree import parent

Key = int | float | str | None
"""An index or key in a container; None for any."""
Outputs = Callable[[cst.CSTNode], Iterable[cst.CSTNode]]
"""Gives the expressions that pass another one's content on, such as `text.encode()` for `text`."""

_DEEPEST = 4
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_VIEWS: dict[str, tuple[Key, ...]] = {"values": (None,), "copy": (None,), "items": (None, 1)}


class Destination(NamedTuple):
    """An expression that may have the value or, with `inside`, a container that holds it at those keys.

    `via` are the calls, still under way, by which it was passed into the function that `node` is in.
    """

    node: cst.CSTNode
    inside: tuple[Key, ...] = ()
    via: tuple[cst.Call, ...] = ()


Steps = Iterator[Destination | Gap]


def _key(nodes: Sequence[cst.BaseExpression]) -> Key:
    if len(nodes) != 1:
        return None
    number = constant_number(nodes[0])
    return constant_text(nodes[0]) if number is None else number


def _reads(store: cst.CSTNode, value: Destination) -> Steps:
    """Yields the reads of a store. The calls under way count only for a function's own variables."""
    home = function_with(store) if type(store) is cst.Param else None
    variable = home_of(store) if type(store) is cst.Name else home
    for read in reads_of(store).with_gaps():
        if isinstance(read, Gap):
            yield read
        else:
            is_same_call = isinstance(variable, Function) and enclosing_function(read) is variable
            yield Destination(read, value.inside, value.via if is_same_call else ())


def _into_target(target: cst.CSTNode, value: Destination) -> Steps:
    inside = value.inside
    if type(target) is cst.Subscript:
        yield from _into_container(target.value, value._replace(inside=(_key(subscripts(target)), *inside)))
    elif isinstance(target, SEQUENCES):
        for index, element in enumerate(target.elements):
            if inside and inside[0] in (None, index) and type(element) is cst.Element:
                yield from _into_target(element.value, value._replace(inside=inside[1:]))
    else:
        yield from _reads(target, value)


def _into_container(container: cst.CSTNode, value: Destination) -> Steps:
    """Yields the other expressions for a container that the value has been put into."""
    nested = value._replace(inside=(None, *value.inside))
    if type(container) is cst.Subscript:
        yield from _into_container(container.value, nested)
    elif type(container) is cst.Call and type(container.func) is cst.Attribute:  # table.setdefault(key, [])
        yield from _into_container(container.func.value, nested)
    elif type(container) is cst.Attribute:
        yield from _reads(container, value)
    else:
        for store in stores_of(container):
            yield from _reads(store, value)
            if type(store) is cst.Param and type(store.default) is cst.Name:
                yield from _into_container(store.default, value)


def _into_call(call: cst.Call, value: Destination) -> Steps:
    node, inside, via = value
    method = call.func.attr.value if type(call.func) is cst.Attribute else ""
    keyword = getattr(parent(node), "keyword", None)
    if getattr(parent(node), "star", ""):
        return
    if parameter := parameter_for(node):
        if has_body(function_with(parameter)) and call not in via:
            yield from _reads(parameter, value._replace(via=(*via, call)))
    elif method in project().catalogue["container-adders"] and type(call.func) is cst.Attribute:
        yield from _into_container(call.func.value, value._replace(inside=(None, *inside)))
        if method in project().catalogue["container-takers"]:
            yield value._replace(node=call)
    elif inside and method in project().catalogue["container-extenders"] and type(call.func) is cst.Attribute:
        yield from _into_container(call.func.value, value._replace(inside=(None, *inside[1:])))
    elif keyword and is_listed(call.func, "container-copiers"):
        yield Destination(call, (keyword.value, *inside), via)
    elif inside and is_listed(call.func, "container-copiers"):
        yield value._replace(node=call)


def _out_of_container(value: Destination) -> Steps:
    container, (key, *rest), via = value
    above, item = parent(container), Destination(container, tuple(rest), via)

    def may_be(wanted: Key) -> bool:
        return wanted is None or key in (None, wanted)

    if type(above) is cst.Subscript and above.value is container and not is_target(above):
        if type(above.slice[0].slice) is cst.Slice:
            yield value._replace(node=above)
        elif may_be(_key(subscripts(above))):
            yield item._replace(node=above)
    elif isinstance(above, cst.For | cst.CompFor) and above.iter is container and not isinstance(key, str):
        yield from _into_target(above.target, item)
    elif type(above) is cst.StarredElement and (literal := parent(above)):
        yield Destination(literal, (None, *rest), via)
    elif type(above) is cst.Attribute and (call := call_of(above)):
        method = above.attr.value
        if method in _VIEWS:
            yield Destination(call, (*_VIEWS[method], *rest), via)
        elif method in project().catalogue["container-takers"] and may_be(
            _key([a.value for a in call.args[:1]])
        ):
            yield item._replace(node=call)


def _out_of_function(function: Function, value: Destination) -> Steps:
    """Yields the calls that get a returned value: the one under way, or else all that are known."""
    if value.via and callee_of(value.via[-1]) is function:
        yield Destination(value.via[-1], value.inside, value.via[:-1])
        return
    named = resolved_references(function).with_gaps() if type(function.node) is cst.FunctionDef else ()
    for node in named:
        if isinstance(node, Gap):
            yield node
        elif call := call_of(node):
            yield Destination(call, value.inside)


def _into_literal(above: cst.CSTNode | None, value: Destination) -> Steps:
    node, inside, via = value
    literal = above and parent(above)
    if type(above) is cst.DictElement and above.value is node and literal:
        yield Destination(literal, (_key([above.key]), *inside), via)
    elif type(above) is cst.Element and isinstance(literal, SEQUENCES) and not targets(node):
        index = literal.elements.index(above) if type(literal) is cst.Tuple else None
        yield Destination(literal, (index, *inside), via)
    elif isinstance(above, _COMPREHENSIONS) and node is _item_of(above):
        yield Destination(above, (None, *inside), via)


def _item_of(comprehension: cst.BaseSimpleComp | cst.DictComp) -> cst.BaseExpression:
    return comprehension.value if isinstance(comprehension, cst.DictComp) else comprehension.elt


def _next_steps(value: Destination) -> Steps:
    node = value.node
    above, call = parent(node), receiving_call(node)
    for target in targets(node):
        yield from _into_target(target, value)
    yield from _into_literal(above, value)
    whole = call or above
    if isinstance(whole, cst.BaseExpression) and type(whole) is not cst.Await and node in operands(whole):
        yield value._replace(node=whole)
    elif type(above) is cst.Param and above.default is node:
        yield from _reads(above, value)
    elif type(above) is cst.Return and (function := enclosing_function(node)):
        yield from _out_of_function(function, value)
    elif call:
        yield from _into_call(call, value)
    elif value.inside:
        yield from _out_of_container(value)


@search
def flow_from(
    start: cst.CSTNode,
    through: Outputs | None = None,
    inside: tuple[Key, ...] = (),
    until: Callable[[Destination], bool] | None = None,
    via: tuple[cst.Call, ...] = (),
) -> Steps:
    """Finds the expressions that may have the value of an expression or parameter, or hold it.

    `through` adds steps of the caller's own. With `inside`, the value is the one at those keys of `start`.
    It is followed no further from the places for which `until` is true.
    `via` are the calls under way at `start`: a value that is returned goes to those alone.
    """
    first = Destination(start, inside, via)
    pending = [first]
    seen = {first}
    for value in pending:
        if len(pending) > MOST_STEPS:
            yield cut_short(start)
            return
        if type(value.node) is cst.Param:
            steps = _reads(value.node, value)
        else:
            yield value
            if until and until(value):
                continue
            steps = _next_steps(value)
        extra = (
            [value._replace(node=node) for node in through(value.node)]
            if through and not value.inside
            else []
        )
        for step in (*extra, *steps):
            if isinstance(step, Gap):
                yield step
            elif len(step.inside) < _DEEPEST and (key := step._replace(via=step.via[-1:])) not in seen:
                seen.add(key)
                pending.append(step)
                if len(pending) > MOST_STEPS:
                    break  # one step can lead to thousands, as into a table that the whole program shares


@search
def destinations(start: cst.CSTNode, through: Outputs | None = None) -> Steps:
    """Finds the expressions that may have the value of an expression or parameter, itself included."""
    found = flow_from(start, through).with_gaps()
    return (value for value in found if isinstance(value, Gap) or not value.inside)

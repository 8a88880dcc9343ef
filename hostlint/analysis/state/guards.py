"""Whether the program is ready for an error: in the function, on the way to it, or in its callers."""

from collections.abc import Iterator, Sequence

import libcst as cst

from hostlint.analysis.handlers import Catcher, ancestry, catchers, catches, caught_by
from hostlint.analysis.state.definitions import has_body
from hostlint.analysis.state.users import callers
from hostlint.config.state import JsonSource
from hostlint.semantic import Class, Function, enclosing_function, find_method, memoised, value_of
from hostlint.source.syntax import last_name, statements
from hostlint.source.tree import ancestors, descendants, parent

BROAD = {"Exception", "BaseException"}
_LEVELS = 3
_SHORT = 3


def _passes_on(catcher: Catcher) -> bool:
    """A catch-all that only cleans up and raises again."""
    last = None if isinstance(catcher, cst.WithItem) else statements(catcher.body)[-1]
    return type(last) is cst.Raise and last.exc is None and not BROAD.isdisjoint(caught_by(catcher))


def _wrapper_catches(wrapper: cst.BaseExpression, exception: str) -> bool:
    """Whether a decorator or context manager of the project has a handler for it."""
    value = value_of(wrapper.func if type(wrapper) is cst.Call else wrapper)
    if isinstance(value, Class):
        leave = find_method(value, "__exit__") or find_method(value, "__aexit__")
        return leave is not None and has_body(leave) and bool(leave.returned or "raise " in leave.masked)
    function = getattr(value, "function", value)
    if not isinstance(function, Function) or not has_body(function) or "except" not in function.masked:
        return False
    handlers = (one for one in descendants(function.node) if type(one) is cst.ExceptHandler)
    return any(catches(handler, exception) and not _passes_on(handler) for handler in handlers)


def _wrappers(node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    for above, child in ancestors(node):
        if type(above) is cst.With and child is above.body:
            yield from (item.item for item in above.items)
    if function := enclosing_function(node):
        yield from function.decorators


@memoised(False)
def caught_here(node: cst.CSTNode, exception: str) -> bool:
    if any(catches(one, exception) and not _passes_on(one) for one in catchers(node)):
        return True
    return any(_wrapper_catches(wrapper, exception) for wrapper in _wrappers(node))


@memoised(True)
def _caught_above(node: cst.CSTNode, exception: str, levels: int) -> bool:
    function = enclosing_function(node)
    calls = callers(function) if function and levels else []
    return bool(calls) and all(
        caught_here(call, exception) or _caught_above(call, exception, levels - 1) for call in calls
    )


def caught_by_callers(node: cst.CSTNode, exception: str) -> bool:
    """Whether the function around `node` has callers, and each is ready for the error."""
    return _caught_above(node, exception, _LEVELS)


def is_caught(sites: Sequence[cst.CSTNode], exception: str) -> bool:
    """`sites` are the calls that lead to a node, outermost first, and then the node."""
    return any(caught_here(site, exception) for site in sites) or caught_by_callers(sites[0], exception)


def _is_about_the_parse(catcher: Catcher) -> bool:
    """`except ValueError` around a long block is as likely meant for something else in it."""
    block = getattr(parent(catcher), "body", catcher)
    return any("json" in name.lower() for name in caught_by(catcher)) or len(statements(block)) <= _SHORT


def _guards_one_assignment(catcher: Catcher) -> bool:
    """`except Exception` around nothing but `data = parse(text)`."""
    block = statements(getattr(parent(catcher), "body", catcher))
    is_alone = len(block) == 1 and isinstance(block[0], cst.Assign | cst.AnnAssign)
    return is_alone and not BROAD.isdisjoint(caught_by(catcher)) and not _passes_on(catcher)


def parse_handler(node: cst.CSTNode, source: JsonSource, is_file: bool) -> Catcher | None:
    """The clause around a parse that shows that bad data was expected."""
    signs = {name for error in source.raises for name in ancestry(error) if "ValueError" in ancestry(name)}
    signs |= {*source.raises, *(BROAD if is_file else ())}
    found = (one for one in catchers(node) if not signs.isdisjoint(caught_by(one)) and not _passes_on(one))
    narrow = next((one for one in found if is_file or _is_about_the_parse(one)), None)
    is_parse = source.reads == "text" and last_name(getattr(node, "func", None)) in source.names.words
    return narrow or next(filter(_guards_one_assignment, catchers(node) if is_parse else ()), None)

"""Works out which of a rule's methods the walk calls, and which of them it could never call."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import libcst as cst

from hostlint.engine.rule import Rule
from hostlint.source.tree import is_visited

Handlers = dict[type, tuple[str | None, str | None]]
_PREFIXES = ("visit_", "leave_")
# The attributes that `libcst.matchers` sets on a decorated method. That module is slow to import.
_VISITING_MARKS = ("_visit_matcher", "_leave_matcher")
_MATCHER_MARKS = (*_VISITING_MARKS, "_call_if_inside_matcher", "_call_if_not_inside_matcher")


def _members(rule: type[Rule]) -> dict[str, Any]:
    """Returns what the rule and its mixins define, without what hostlint and LibCST provide."""
    own = [
        cls for cls in rule.__mro__ if cls not in Rule.__mro__ and not cls.__module__.startswith("libcst.")
    ]
    return {name: member for cls in reversed(own) for name, member in vars(cls).items()}


def _matchers(member: Any, marks: tuple[str, ...]) -> list[Any]:
    return [matcher for mark in marks for matcher in getattr(member, mark, ())] if callable(member) else []


def _uses_matchers(rule: type[Rule]) -> bool:
    return any(_matchers(member, _MATCHER_MARKS) for member in _members(rule).values())


@cache
def runnable(rule: type[Rule]) -> type[Rule]:
    """Returns the rule, with the base class that LibCST's matcher decorators need if it uses them."""
    if not _uses_matchers(rule):
        return rule
    from libcst.matchers import MatcherDecoratableVisitor

    if issubclass(rule, MatcherDecoratableVisitor):
        return rule
    return type(rule.__name__, (rule, MatcherDecoratableVisitor), {"__module__": rule.__module__})


@cache
def handlers(rule: type[Rule]) -> Handlers:
    """Returns, for each node type, the names of the methods to call on entering and on leaving a node."""
    members = _members(rule)
    if "on_visit" in members or "on_leave" in members or _uses_matchers(rule):
        kinds = [kind for kind in vars(cst).values() if isinstance(kind, type) and is_visited(kind)]
        return dict.fromkeys(kinds, ("on_visit", "on_leave"))
    kind_names = [name[6:] for name in members if name.startswith(_PREFIXES)]
    return {
        getattr(cst, kind): (
            f"visit_{kind}" if f"visit_{kind}" in members else None,
            f"leave_{kind}" if f"leave_{kind}" in members else None,
        )
        for kind in kind_names
    }


def uncalled_method(rule: type[Rule]) -> str | None:
    """Returns a phrase that names a visitor method which would never be called, if the rule has one."""
    for name, member in _members(rule).items():
        attribute = name[6:].partition("_")[2]
        is_named_handler = name.startswith(_PREFIXES) and not _matchers(member, _VISITING_MARKS)
        if name in ("on_visit_attribute", "on_leave_attribute") or (
            is_named_handler and attribute and hasattr(cst.CSTVisitor, name)
        ):
            return f"has `{name}`, but attribute visitors are not supported: visit the node itself"
        if is_named_handler and not is_visited(getattr(cst, name[6:], None)):
            return f"has `{name}`, but {name[6:]} is not a node type that is visited"
        for matcher in _matchers(member, _MATCHER_MARKS):
            for kind in _matched_kinds(matcher):
                if not is_visited(getattr(cst, kind)):
                    return f"has `{name}` match {kind}, which is not a node type that is visited"
    return None


def _matched_kinds(matcher: Any) -> Iterator[str]:
    """Yields the names of the node types that a matcher asks for at its top level."""
    name = matcher.__name__ if isinstance(matcher, type) else type(matcher).__name__
    if hasattr(cst, name):
        yield name
    elif name in ("OneOf", "AllOf", "TypeOf"):
        for option in matcher.options:
            yield from _matched_kinds(option)

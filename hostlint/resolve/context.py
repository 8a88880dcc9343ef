"""The state of one file's check: its memo, and a record of everything that it consulted.

Answers are never carried from one checked file to the next, only parsed trees are. So a file's findings
do not depend on the order of work, and the record is complete, which is what the cache relies on.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from hostlint.source.text import Unreadable

if TYPE_CHECKING:
    from hostlint.resolve.projects import Project

P = ParamSpec("P")
R = TypeVar("R")
_MAX_DEPTH = 250
_RECURSION_LIMIT = 25_000
_MISSING = object()


class Context:
    is_shared = False
    """It works out an answer for `shared`."""

    def __init__(self, project: "Project", path: str) -> None:
        self.project = project
        self.path = path
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.depth = 0
        self.files: set[str] = set()
        self.probes: dict[str, str] = {}
        self.searches: set[str] = set()
        self.cut_searches: set[object] = set()
        self.unreadable: dict[tuple[str, int], Unreadable] = {}
        self.damaged: list[str] = []
        """The modules whose outline was used although it may have lost code."""


_stack: list[Context] = []
_lock = threading.RLock()


def current() -> Context:
    return _stack[-1]


def project() -> "Project":
    """The project being checked: its `settings` and `catalogue`."""
    return _stack[-1].project


@contextmanager
def checking(project: "Project", path: str = "") -> Iterator[Context]:
    """Makes the resolver usable. `path` is the file on whose behalf questions are asked."""
    with _lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        _stack.append(Context(project, path))
        try:
            yield _stack[-1]
        finally:
            _stack.pop().memo.clear()
            sys.setrecursionlimit(limit)


@contextmanager
def viewing(view: "Project", memo: dict[tuple[Any, ...], Any]) -> Iterator[None]:
    """Goes on with the current check in another view of its project, which has its own answers."""
    context = current()
    before = context.project, context.memo
    if view is not context.project:
        context.project, context.memo = view, memo
    try:
        yield
    finally:
        context.project, context.memo = before


def per_project(function: Callable[["Project"], R]) -> Callable[["Project"], R]:
    """Remembers an answer that depends on a project's settings alone, for as long as the project lives."""

    @wraps(function)
    def remembered(checked: "Project") -> R:
        if function not in checked.facts:
            checked.facts[function] = function(checked)
        answer: R = checked.facts[function]
        return answer

    return remembered


def shared(key: tuple[object, ...], work: Callable[[], R], path: str = "") -> R:
    """Returns plain data that follows from the files alone, worked out once for all checks until one changes.

    The work is done in a check of its own, on behalf of `path`. Each asker gets its record.
    """
    context = _stack[-1]
    answers, key = context.project.workspace.answers, (context.project.sees_dependencies, *key)
    if key not in answers:
        _stack.append(inner := Context(context.project, path))
        inner.is_shared = True
        try:
            answers[key] = work(), inner
        finally:
            _stack.pop().memo.clear()
    answer: R
    answer, inner = answers[key]
    context.files |= inner.files
    context.probes |= inner.probes
    context.searches |= inner.searches
    context.cut_searches |= inner.cut_searches
    context.unreadable |= inner.unreadable
    context.damaged += [path for path in inner.damaged if path not in context.damaged]
    return answer


def memoised(fallback: Any = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Remembers answers, by positional arguments, while one file is checked.

    A question that leads back to itself, or lies too deep, gets `fallback`.
    """

    def decorate(function: Callable[..., R]) -> Callable[..., R]:
        @wraps(function)
        def remembered(*arguments: Any) -> Any:
            context = _stack[-1]
            key = (function, *arguments)
            answer = context.memo.get(key, _MISSING)
            if answer is not _MISSING:
                return answer
            if context.depth > _MAX_DEPTH:
                return fallback
            context.memo[key] = fallback
            context.depth += 1
            try:
                answer = context.memo[key] = function(*arguments)
            finally:
                context.depth -= 1
            return answer

        return remembered

    return decorate

"""The result of a search: what it finds, worked out as far as it is read, and whether that is all."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import wraps
from typing import Generic, Literal, ParamSpec, TypeVar

from hostlint.resolve.context import current, memoised

P = ParamSpec("P")
T = TypeVar("T")


class Gap(Enum):
    GAP = "gap"


GAP: Literal[Gap.GAP] = Gap.GAP
"""What a search yields where it leaves something out."""


def cut_short(subject: object) -> Gap:
    """Returns `GAP`, and counts the search for `subject` as one that reached a limit."""
    current().cut_searches.add(subject)
    return GAP


class Search(Generic[T]):
    """Iterating gives the results, the nearest first. Stop early to save the rest of the work."""

    def __init__(self, source: Iterable[T | Gap]) -> None:
        self._source = iter(source)
        self._found: list[T | Gap] = []
        self._is_running = False

    def with_gaps(self) -> Iterator[T | Gap]:
        """Yields the results and gaps, for another search to pass on.

        A search that depends on itself gets what it has found so far.
        """
        index = 0
        while index < len(self._found) or self._advance():
            yield self._found[index]
            index += 1

    def _advance(self) -> bool:
        if self._is_running:
            return False
        self._is_running = True
        try:
            for item in self._source:
                self._found.append(item)
                return True
            return False
        finally:
            self._is_running = False

    def __iter__(self) -> Iterator[T]:
        return (item for item in self.with_gaps() if not isinstance(item, Gap))

    def __bool__(self) -> bool:
        return any(True for _ in self)

    @property
    def complete(self) -> bool:
        """Whether nothing was left out. Only then may a message say that something does not exist."""
        return not any(item is GAP for item in self.with_gaps())


def search(produce: Callable[P, Iterable[T | Gap]]) -> Callable[P, Search[T]]:
    """Turns a generator into a function that returns a memoised `Search`. Arguments go by position."""

    @wraps(produce)
    def start(*arguments: P.args, **keywords: P.kwargs) -> Search[T]:
        return Search(produce(*arguments, **keywords))

    return memoised(Search([GAP]))(start)

"""What an expression can be known to stand for. None, which is common, means that nothing is known."""

from dataclasses import dataclass, field

from hostlint.resolve.scopes import Class, Function, Module


@dataclass(frozen=True, slots=True)
class Instance:
    """An object of this class, or of a subclass."""

    cls: Class


@dataclass(frozen=True, slots=True)
class Method:
    """A function whose first parameter is filled: by an instance or, for a class method, a class."""

    function: Function
    receiver: Instance | Class


@dataclass(frozen=True, slots=True)
class Coroutine:
    """What calling an `async def` gives."""

    callee: Function | Method


@dataclass(frozen=True, slots=True)
class Super:
    """`super()` in a method of `cls`."""

    cls: Class


@dataclass(frozen=True, slots=True)
class External:
    """Something whose source is not read, by the way to it: `open`, `list()`, `threading.Event().set`.

    `importer` is set for a namespace package, whose submodules can still be found.
    """

    name: str
    importer: Module | None = field(default=None, compare=False)


Value = Module | Class | Function | Instance | Method | Coroutine | Super | External
"""Anything that an expression can be known to stand for."""
NONE = External("None")
"""The constant `None`."""

"""Makes LibCST's node classes cheaper, in a process that is hostlint's own.

Nodes are frozen dataclasses. Generating their methods is most of the time that importing LibCST takes, and
filling a frozen instance is a third of the time that parsing takes. hostlint never changes a node, and LibCST
writes its own `__eq__`, `__hash__` and `__repr__`, so a plain `__init__` is all that is needed.
"""

import dataclasses
from abc import ABCMeta
from typing import Any

_dataclass = dataclasses.dataclass


class _Direct(ABCMeta):
    """No class is registered as a virtual node, so `isinstance` need not ask."""

    __instancecheck__ = type.__instancecheck__


def _lean_dataclass(cls: Any = None, /, **options: Any) -> Any:
    if cls is None:
        return lambda later: _lean_dataclass(later, **options)
    if (cls.__module__, cls.__name__) == ("libcst._nodes.base", "CSTNode"):
        cls.__class__ = _Direct
        del cls.__post_init__  # `parse` says why the parser's nodes are not validated
    if type(cls) is _Direct:
        cls.__doc__ = cls.__doc__ or cls.__name__
        options |= {"frozen": False, "eq": False, "repr": False}
    return _dataclass(cls, **options)


def use_lean_nodes() -> None:
    """Takes effect if LibCST is imported afterwards. All other dataclasses stay as they are."""
    dataclasses.dataclass = _lean_dataclass

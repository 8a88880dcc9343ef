"""Makes LibCST's node classes cheaper, in a process that runs only hostlint's own rules.

Nodes are frozen dataclasses. Generating their methods is most of the time that importing LibCST takes, and
filling a frozen instance is a third of the time that parsing takes. hostlint never changes a node, nodes
compare by identity, and LibCST writes its own `__repr__`, so a plain `__init__` is all that is needed.
"""

import dataclasses
import sys
from abc import ABCMeta
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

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
        for name in ("__eq__", "__hash__"):  # as LibCST's own, but without a call of Python code
            setattr(cls, name, getattr(object, name))
        cls.__doc__ = cls.__doc__ or cls.__name__
        options |= {"frozen": False, "eq": False, "repr": False}
    return _dataclass(cls, **options)


@cache
def rule_entry_points() -> list["EntryPoint"]:
    """Returns the installed rule packages, the built-in one first."""
    from importlib.metadata import entry_points

    found = set(entry_points(group="hostlint.rules"))
    return sorted(found, key=lambda point: (point.name != "builtin", point.name))


class _LeanLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        dataclasses.dataclass = _lean_dataclass
        try:
            super().exec_module(module)
        finally:
            dataclasses.dataclass = _dataclass


class _LeanFinder:
    """Steps in once, when LibCST is imported: a run that the cache answers never imports it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name != "libcst":
            return None
        sys.meta_path.remove(self)
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader and len(rule_entry_points()) == 1:
            spec.loader = _LeanLoader(name, spec.origin)
        return spec


def use_lean_nodes(arguments: Sequence[str]) -> None:
    """Takes effect when LibCST is imported, unless there is a plugin, which must get LibCST as it is."""
    if not any(argument.startswith("--plugin") for argument in arguments):
        sys.meta_path.insert(0, _LeanFinder())

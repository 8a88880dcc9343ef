"""The fix for a weak reference to a bound method."""

import libcst as cst

from hostlint.analysis.edits import replace, splice, standard_module
from hostlint.findings import Fix
from hostlint.semantic import (
    External,
    Imported,
    Instance,
    Method,
    bindings_in,
    bindings_of,
    module_of,
    value_of,
)
from hostlint.source.syntax import argument


def _suits_weak_method(held: cst.BaseExpression | None) -> bool:
    """`WeakMethod` raises unless it gets a method of Python's, whose owner can be referred to weakly."""
    method = value_of(held) if held else None
    if not isinstance(method, Method):
        return False
    owner = method.receiver.cls if isinstance(method.receiver, Instance) else method.receiver
    return not bindings_in(owner, "__slots__")


def use_weak_method(call: cst.Call) -> Fix | None:
    """Turns `weakref.ref(obj.method)` into `weakref.WeakMethod(obj.method)`."""
    callee, module = call.func, module_of(call)
    if value_of(callee) != External("weakref.ref") or not _suits_weak_method(argument(call, 0)):
        return None
    if type(callee) is cst.Attribute:
        edits = [replace(callee.attr, "WeakMethod")]
    elif type(callee) is cst.Name and (len(module.names(callee.value)) > 1 or not bindings_of(callee)):
        found = standard_module("weakref", call)
        edits = [*found[1], replace(callee, f"{found[0]}.WeakMethod")] if found else []
    else:
        binding = bindings_of(callee)[0] if type(callee) is cst.Name else None
        piece = binding.piece if isinstance(binding, Imported) else None
        if piece is None or len(piece.imports) != 1 or "WeakMethod" in module.source.text:
            return None
        edits = [
            splice(module, piece.cut.head, piece.cut.end, "from weakref import WeakMethod"),
            replace(callee, "WeakMethod"),
        ]
    return Fix("Use `WeakMethod`", False, tuple(edits)) if edits else None

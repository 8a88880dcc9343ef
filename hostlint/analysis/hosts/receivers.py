"""Receivers that hold something other than their spelling or their declared class says."""

import libcst as cst

from hostlint.analysis.hosts.members import declares, member_names
from hostlint.analysis.hosts.membership import function_in, is_host
from hostlint.config.hosts import Host
from hostlint.errors import nearest
from hostlint.resolve.annotations import annotation_of, unquoted
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.classes import self_class
from hostlint.resolve.context import project
from hostlint.resolve.declared import host_of, receiver_host
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import declaration
from hostlint.resolve.modules import all_imports
from hostlint.resolve.packages import all_subclasses
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Module, enclosing_function
from hostlint.resolve.values import External, Instance, Value
from hostlint.source.syntax import brief, conditions, last_name
from hostlint.source.tree import ancestors, descendants, owner, parent

_TYPE_TESTS = ("isinstance", "issubclass", "type")


def is_narrowed(receiver: cst.BaseExpression) -> bool:
    """Returns whether a test of its class, or of the class of what it is reached through, came before."""
    spelling = f"{brief(receiver)}."
    at: cst.CSTNode | None = receiver
    while at is not None:
        subjects = [above.subject for above, _ in ancestors(at) if type(above) is cst.Match]
        subjects += [subject for test, _ in conditions(at) for subject in _tested(test)]
        if any(spelling.startswith(f"{brief(subject)}.") for subject in subjects):
            return True
        at = owner(at)
    return False


def _tested(test: cst.CSTNode) -> list[cst.BaseExpression]:
    found = []
    for node in descendants(test):
        if type(node) is cst.Call and node.args and _is_type_test(node):
            subject = node.args[0].value
            found.append(subject.target if type(subject) is cst.NamedExpr else subject)
        elif type(node) is cst.Attribute and node.attr.value == "__class__":
            found.append(node.value)
    return found


def _is_type_test(call: cst.Call) -> bool:
    function = function_in(value_of(call.func))
    returns = getattr(function.node, "returns", None) if function else None
    result = unquoted(returns.annotation) if returns else None
    is_guard = type(result) is cst.Subscript and last_name(result.value) in ("TypeGuard", "TypeIs")
    return is_guard or last_name(call.func) in _TYPE_TESTS


def is_namesake(node: cst.BaseExpression, receiver: Value, name: str) -> bool:
    """Returns whether a member shows that what is only spelt like a host's receiver holds something else."""
    bindings = bindings_of(node) if type(node) is cst.Name else []
    is_told = any(not isinstance(binding, cst.CSTNode) or annotation_of(binding) for binding in bindings)
    if is_told or (host := receiver_host(node)) is None:
        return False
    if isinstance(receiver, Module):  # a variable that is named after a package holds one of its objects
        is_submodule = type(node) is cst.Attribute and isinstance(value_of(node.value), Module)
        return host.receivers == (host.name,) and not is_submodule
    is_loose = bool(host.pack) or any(type(binding) is cst.Name for binding in bindings)
    if is_loose and any(declaration(External(f"{kind}.{name}")) for kind in ("str", "list", "dict")):
        return True
    return bool(host.pack) and not _has_other_signs(node, receiver, name, host)


def _has_other_signs(node: cst.BaseExpression, receiver: Value, name: str, host: Host) -> bool:
    """Returns whether more than its spelling makes a name a pack's host. Many frameworks have an `app`."""
    module, function = module_of(node), enclosing_function(node)
    if any(imported.module.partition(".")[0] in host.packages for imported in all_imports(module)):
        return True
    if function is None or function.name in project().catalogue["entry-functions"]:
        return True
    members, word = member_names(receiver), last_name(node)
    reads = (parent(read) for read in (*module.names(word), *module.attributes(word)))
    used = {last_name(read) for read in reads if type(read) is cst.Attribute} - {word}
    return len(used & members) > len(used - members) or nearest(name, members) is not None


def mixed_into(receiver: cst.BaseExpression, name: str) -> list[Value]:
    """Returns the subclasses of hosts that `self` can be in a mixin which lacks a member itself."""
    cls = self_class(receiver)
    if cls is None or not isinstance(value_of(receiver), Instance) or is_host(cls) or declares(cls, name):
        return []
    derived = list(all_subclasses(cls))
    if any(declares(subclass, name) for subclass in derived):
        return []
    return [Instance(subclass) for subclass in derived if host_of(subclass)]

"""Names that are spelt like a host's `receivers` but, by the way they are used, hold something else."""

import re

import libcst as cst

from hostlint.analysis.hosts.absence import member_names
from hostlint.analysis.hosts.additions import modules_spelling
from hostlint.analysis.hosts.membership import is_hosts
from hostlint.config.hosts import Host
from hostlint.errors import nearest
from hostlint.semantic import (
    Module,
    Value,
    annotation_of,
    bindings_of,
    enclosing_function,
    module_of,
    receiver_host,
    word_pattern,
)
from hostlint.source.syntax import last_name

_BUILTIN_METHODS = {*dir(str), *dir(list), *dir(dict)} - {"remove", "update", "insert", "index", "count"}


def fits_something_else(node: cst.BaseExpression, receiver: Value, name: str) -> bool:
    """Whether a member shows that a name which is only spelt like a host holds another kind of object."""
    found = bindings_of(node) if type(node) is cst.Name else []
    is_told = any(not isinstance(one, cst.CSTNode) or annotation_of(one) for one in found)
    if is_told or (host := receiver_host(node)) is None:
        return False
    if isinstance(receiver, Module):
        defines = re.compile(rf"(?:def\s+|self\.){name}\b")
        modules = modules_spelling(name, receiver)
        return any(is_hosts(module) and defines.search(module.source.masked) for module in modules)
    is_loose = bool(host.pack) or any(type(one) is cst.Name for one in found)
    if is_loose and name in _BUILTIN_METHODS:
        return True
    return bool(host.pack) and not _has_other_signs(node, receiver, name, host)


def _has_other_signs(node: cst.BaseExpression, receiver: Value, name: str, host: Host) -> bool:
    """Whether more than its spelling makes a name a pack's host. Many frameworks have an `app`."""
    module, function = module_of(node), enclosing_function(node)
    if any(word_pattern(package).search(module.source.text) for package in host.packages):
        return True
    members = member_names(receiver)
    used = set(re.findall(rf"\b{last_name(node)}\.(\w+)", module.source.masked))
    is_entry = function is None or "setup" in function.name or function.name.startswith("test")
    return is_entry or len(used & members) > len(used - members) or nearest(name, members) is not None

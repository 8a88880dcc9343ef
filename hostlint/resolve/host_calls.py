"""Finds the calls by which a host runs the project's overrides and callbacks."""

from collections.abc import Iterable

import libcst as cst

from hostlint.resolve import classes, declared
from hostlint.resolve.context import memoised
from hostlint.resolve.references import local_reads
from hostlint.resolve.scopes import Class, Function
from hostlint.source.syntax import call_of, targets


def _calls(nodes: Iterable[cst.CSTNode]) -> list[cst.Call]:
    return [call for node in nodes if (call := call_of(node))]


@memoised(())
def calls_by_hosts(function: Function) -> list[cst.Call]:
    """Returns the calls that a host's classes make of a subclass's method, through `self`."""
    if function.cls is None or function.name == "__init__" or not declared.host_of(function.cls):
        return []
    bases = (base for base in classes.mro(function.cls) if isinstance(base, Class) and not base.module.is_own)
    return _calls(use for base in bases for use in classes.attribute_uses(base, function.name))


@memoised(())
def calls_of_parameter(parameter: cst.Param) -> list[cst.Call]:
    """Returns a host's calls of what it is given: at once, or through the attribute in which it keeps it."""
    function = classes.function_with(parameter)
    if not declared.host_of(function.cls or function):
        return []
    reads = local_reads(parameter)
    kept = [target for read in reads for target in targets(read) if type(target) is cst.Attribute]
    owners = ((classes.self_class(target.value), target.attr.value) for target in kept)
    return _calls(
        [*reads, *(use for cls, name in owners if cls for use in classes.attribute_uses(cls, name))]
    )

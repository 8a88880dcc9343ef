"""The fix for a stored method: look it up on its receiver at each call.

What is stored is then no longer the method. So the fix is offered only where it is called and nothing else:
not tested, compared, inspected, passed on or pickled.
"""

import re

import libcst as cst

from hostlint.analysis.edits import replace, splice, text_of
from hostlint.findings import Edit, Fix
from hostlint.resolve.references import Where, global_mentions, local_reads, member_mentions
from hostlint.semantic import (
    Class,
    Function,
    Method,
    Module,
    all_imports,
    bindings_of,
    enclosing_function,
    find_method,
    home_of,
    is_variable,
    module_of,
    names_of,
    scope_of,
    self_class,
    span_of,
    value_of,
)
from hostlint.source.syntax import LOOPS, TRIES, call_of, dotted, is_target, statement_of, targets
from hostlint.source.tree import descendants, enclosing, find, parent

_COMMENTS_ABOVE = re.compile(r"((?:\n.*#(?=\n))*)(\n*)")  # for reversed text
_FORWARD = "*args, **kwargs"
_COPYING_MODULES = ("pickle", "copy", "multiprocessing", "shelve")
_COPYING_METHODS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "__copy__", "__deepcopy__")


def call_through(method: cst.BaseExpression) -> Fix | None:
    """Returns the fix for `method`, an expression such as `service.send` that an assignment stores."""
    spelt, stored = dotted(method), targets(method)
    if spelt is None or len(stored) != 1 or not _can_be_looked_up_later(method, spelt):
        return None
    target, statement = stored[0], parent(method)
    if isinstance(target, cst.Attribute):
        edits = _as_lambda(target, method)
    elif isinstance(target, cst.Name) and isinstance(statement, cst.Assign) and len(bindings_of(target)) == 1:
        rewrite = _inlined if isinstance(home_of(target), Function) else _as_function
        edits = rewrite(target, statement)
    else:
        return None
    return Fix(f"Call `{spelt}` through its receiver", False, tuple(edits)) if edits else None


def _root(method: cst.BaseExpression) -> cst.Name:
    while isinstance(method, cst.Attribute):
        method = method.value
    return cst.ensure_type(method, cst.Name)


def _can_be_looked_up_later(method: cst.BaseExpression, spelt: str) -> bool:
    root = _root(method)
    if len(bindings_of(root)) > 1 or root.value in ("args", "kwargs") or isinstance(scope_of(root), Class):
        return False
    # In a `try` or a `with`, the lookup may be a test of whether the method exists.
    if enclosing(root, (*LOOPS, *TRIES, cst.With)):
        return False
    # Code that replaces the method keeps the original on purpose, and would now call itself.
    same_name = (parent(name) for name in module_of(method).names(spelt.rpartition(".")[2]))
    return not any(node and dotted(node) == spelt and is_target(node) for node in same_name)


def _is_async(method: cst.BaseExpression, uses: list[cst.Name | cst.Attribute]) -> bool | None:
    """Whether the method is an `async def`. None if neither its source nor a call shows it."""
    value = value_of(method)
    if isinstance(value, Method):
        return value.function.is_async
    calls = [call for use in uses if (call := call_of(use))]
    return False if calls and not any(isinstance(parent(call), cst.Await) for call in calls) else None


def _picks_another(use: cst.CSTNode, method: cst.BaseExpression) -> bool:
    """Whether the caller picks an object from a table beside the receiver, as in `connections[alias]`.

    That object may be the one that is meant, and the fix would then hide the fault without mending it.
    """
    caller = enclosing_function(use)
    packages = {name.rpartition(".")[0] for name in names_of(_root(method))} - {""}
    tables = (node.value for node in find(caller.node.body, cst.Subscript)) if caller else ()
    return any(name.rpartition(".")[0] in packages for table in tables for name in names_of(table))


def _as_lambda(target: cst.Attribute, method: cst.BaseExpression) -> list[Edit]:
    cls = self_class(target.value)
    if cls is None or not bindings_of(_root(target)) or _is_on_the_class(target) or _may_be_copied(cls):
        return []
    mentions = member_mentions(cls, target.attr.value, Where.TESTS)
    uses: list[cst.Name | cst.Attribute] = [
        use for use in mentions if not is_target(use) and dotted(use) != dotted(method)
    ]
    if not mentions.complete or not all(map(call_of, uses)) or _is_async(method, uses) is not False:
        return []
    if any(_picks_another(use, method) for use in uses):
        return []
    return [replace(method, f"lambda {_FORWARD}: {dotted(method)}({_FORWARD})")]


def _is_on_the_class(target: cst.Attribute) -> bool:
    """A lambda that is stored on a class would be given the instance as an argument."""
    return isinstance(value_of(target.value), Class)


def _may_be_copied(cls: Class) -> bool:
    """A lambda cannot be pickled, and a copy of its owner would go on calling the original's receiver."""
    imported = {found.module.partition(".")[0] for found in all_imports(cls.module)}
    return not imported.isdisjoint(_COPYING_MODULES) or any(
        find_method(cls, name) for name in _COPYING_METHODS
    )


def _inlined(target: cst.Name, statement: cst.Assign) -> list[Edit]:
    uses, line = local_reads(target), parent(statement)
    block = line and parent(line)
    if not isinstance(line, cst.SimpleStatementLine) or len(line.body) > 1:
        return []
    if not isinstance(block, cst.IndentedBlock) or len(block.body) < 2:
        return []
    function = scope_of(target)
    if not isinstance(function, Function) or _may_change_in(function, statement.value):
        return []
    if not all(call_of(use) and scope_of(use) is function for use in uses):
        return []
    module, (start, end) = module_of(target), span_of(statement)
    source = module.source
    if comment := source.text[end : source.line_end(end)].strip("; \t"):
        removal = splice(module, start, source.line_end(end), comment)
    else:
        removal = splice(module, source.line_start(start), source.line_end(end) + 1, "")
    return [removal, *(replace(use, dotted(statement.value) or "") for use in uses)]


def _may_change_in(function: Function, method: cst.BaseExpression) -> bool:
    """Whether the function assigns a part of the way to the method, or shadows its first name."""
    root = _root(method)
    for node in descendants(function.node.body):
        if (
            isinstance(node, cst.Attribute)
            and is_target(node)
            and f"{dotted(method)}.".startswith(f"{dotted(node)}.")
        ):
            return True
        if (
            isinstance(node, cst.Name)
            and node.value == root.value
            and is_variable(node)
            and home_of(node) is not home_of(root)
        ):
            return True
    return False


def _as_function(target: cst.Name, statement: cst.Assign) -> list[Edit]:
    line, module = parent(statement_of(target)), module_of(target)
    if not isinstance(line, cst.SimpleStatementLine) or len(line.body) > 1 or scope_of(target):
        return []
    method = statement.value
    mentions = (use for use in global_mentions(module, target.value, Where.TESTS) if not is_target(use))
    uses = [use for use in mentions if isinstance(use, cst.Name) or value_of(use.value) is module]
    is_async = _is_async(method, uses)
    if not all(map(call_of, uses)) or is_async is None or any(_picks_another(use, method) for use in uses):
        return []
    start, end = span_of(statement)
    indent = module.source.indent_at(start)
    inner = indent + ("\t" if "\t" in indent else "    ")
    header, result = ("async def", "return await") if is_async else ("def", "return")
    function = f"{header} {text_of(target)}({_FORWARD}):\n{inner}{result} {dotted(method)}({_FORWARD})"
    return [replace(statement, function), *([] if indent else _blank_lines_around(module, start, end))]


def _blank_lines_around(module: Module, start: int, end: int) -> list[Edit]:
    """A function at the top of a module stands two blank lines from other code, its comments with it."""
    source, edits = module.source, []
    above = _COMMENTS_ABOVE.match(source.text[:start][::-1])
    first, last = start - len(above[1] if above else ""), source.line_end(end) + 1
    below = source.text[last:]
    if above and above[2] and len(above[2]) < 3 and source.text[:first].strip():
        edits.append(splice(module, first - 1, first - 1, "\n" * (3 - len(above[2]))))
    if below.strip() and (blank := len(below) - len(below.lstrip("\n"))) < 2:
        edits.append(splice(module, last - 1, last - 1, "\n" * (2 - blank)))
    return edits

"""Whether code that has no finding against a release is known to fit it, or merely could not be checked."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts import called_patch, contract_of, host_contract, is_callback_known, is_guarded
from hostlint.compat import uses
from hostlint.compat.hooks import library_bases
from hostlint.compat.triggers import Spelling
from hostlint.engine.places import shown_range
from hostlint.findings import Finding
from hostlint.flow import uncalled
from hostlint.resolve.annotations import origins
from hostlint.resolve.bindings import binding_node, bindings_in
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import attribute_sources, find_method
from hostlint.resolve.context import project
from hostlint.resolve.declared import is_compiled, named
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import import_module
from hostlint.resolve.pieces import module_of
from hostlint.resolve.receivers import hook_spec
from hostlint.resolve.scopes import Class, Function, Module, class_of, function_of, scope_of
from hostlint.resolve.signatures import arguments_of
from hostlint.resolve.values import Instance, Method, Super, Value
from hostlint.source.syntax import (
    ImportStatement,
    argument,
    call_of,
    dotted,
    is_target,
    receiving_call,
    statement_of,
    string,
)
from hostlint.source.tree import ancestors, parent

_REPORTED = (cst.BaseExpression, cst.Param, cst.FunctionDef, cst.ClassDef, cst.Decorator)


class Fit(NamedTuple):
    """`declaration` is what the code uses in this release, where that can be shown."""

    declaration: cst.CSTNode | None = None


def node_of(finding: Finding) -> cst.CSTNode | None:
    """Returns the node on which a finding, made against any release, is reported."""
    module = project().module(finding.filename)
    piece = module.piece_at(module.source.offset(finding.location))
    place = finding.location, finding.end_location
    nodes = (node for node in (piece.tree.nodes if piece else ()) if isinstance(node, _REPORTED))
    return next((node for node in nodes if shown_range(node) == place), None)


def _member(holder: Value | None, name: str, host: Spelling) -> Fit | None:
    value = holder and member(holder, name)
    definition = value.function if isinstance(value, Method) else value
    if isinstance(definition, Function | Class) and definition.name == name:
        return Fit(definition.node)
    if isinstance(holder, Module):
        found = origins(holder, name) or bindings_in(holder, name)
        if found or value is not None:
            return Fit(binding_node(found[0]) if found else None)
        if holder.is_package and is_compiled(f"{holder.qualname}.{name}"):
            return Fit()
        modules = [holder]
    elif isinstance(cls := holder.cls if isinstance(holder, Instance | Super) else holder, Class):
        for source in attribute_sources(cls, name):
            return Fit(source if isinstance(source, cst.CSTNode) else binding_node(source))
        modules = [base.module for base in library_bases(cls)]
    else:
        return Fit() if isinstance(value, Module) else None
    # Supplied at run time, as a deprecated alias often is.
    for node in uses.spellings(name, host):
        if isinstance(holder, Module) and (found := origins(module_of(node), name)):
            return Fit(binding_node(found[0]))
        is_set = type(node) is cst.SimpleString or is_target(parent(node) or node)
        if module_of(node) in modules or is_set:
            return Fit(node)
    return None


def _imported(node: cst.CSTNode, statement: cst.CSTNode, host: Spelling) -> Fit | None:
    """Returns the fit of a module's name, or of a member's, in an import statement."""
    importer, source = module_of(node), getattr(statement, "module", None)
    if source is not None and node is not source:
        return _member(import_module(importer, dotted(source) or "", 0), dotted(node) or "", host)
    name = dotted(node) or ""
    found = import_module(importer, name, 0)
    return Fit() if isinstance(found, Module) or found.importer or is_compiled(name) else None


def _missing_member(node: cst.CSTNode, host: Spelling) -> Fit | None:
    above, call = parent(node), receiving_call(node)
    if isinstance(statement := statement_of(node), ImportStatement):
        return _imported(node, statement, host)
    if type(above) is cst.Attribute and above.attr is node:
        node = above
    if type(node) is cst.Attribute:
        return _member(value_of(node.value), node.attr.value, host)
    holder = call and argument(call, 0)
    return _member(value_of(holder), name, host) if holder and (name := string(node)) else None


def _called(callee: cst.BaseExpression) -> Fit | None:
    contract = host_contract(callee)
    if found := function_behind(value_of(callee)):
        return Fit(found[0].node)
    return Fit(contract.node) if contract else None


def _definition(function: Function, host: Spelling) -> Fit | None:
    """Returns the fit of an override, a hook, or a function under one of the host's decorators."""
    bases = library_bases(function.cls) if function.cls else []
    inherited = filter(None, (find_method(base, function.name) for base in bases))
    if model := hook_spec(function) or next(inherited, None):
        return Fit(model.node)
    for line in getattr(function.node, "decorators", ()):
        if is_callback_known(line.decorator if type(line.decorator) is cst.Call else line, function.node):
            return _called(uncalled(line.decorator)) or Fit()
    modules = map(project().module, host.files_with(function.name))
    specified = (node for module in modules for node in module.definitions(function.name) if node.decorators)
    return next(map(Fit, specified), Fit() if bases else None)


def _use(node: cst.CSTNode, is_callback: bool, host: Spelling) -> Fit | None:
    """Returns the fit of the call, definition or assignment that a node is part of."""
    for at in (node, *(above for above, _ in ancestors(node))):
        if type(at) is cst.FunctionDef:
            return _definition(function_of(at), host)
        if type(at) is cst.Await and type(at.expression) is cst.Call and at is node:
            return _called(at.expression.func)
        if type(at) is cst.Call and not (is_callback and at is node):
            is_known = not is_callback or is_callback_known(at, node)
            if is_known and (fit := _called(at.func)):
                return fit
            if patch := called_patch(at):
                return _member(patch.owner, patch.name, host)
            if not is_callback:
                return None
        if type(at) is cst.Assign and type(target := at.targets[0].target) is cst.Attribute:
            return _missing_member(target, host) if not is_callback or is_callback_known(at, node) else None
    cls = class_of(at) if type(at) is cst.ClassDef else scope_of(node)
    return Fit() if isinstance(cls, Class) and library_bases(cls) else None


def _access(node: cst.CSTNode | None) -> cst.Attribute | None:
    """Returns the `x.name` that a finding on a member, a call or a keyword is about."""
    if type(node) is cst.Name and (above := parent(node)):
        node = parent(above) if type(above) is cst.Arg and above.keyword is node else above
    node = node.expression if type(node) is cst.Await else node
    node = node.func if type(node) is cst.Call else node
    return node if type(node) is cst.Attribute else None


def receiver_classes(finding: Finding) -> list[str]:
    """Returns the classes of `a.b`, `a` and so on, for a finding about `a.b.c`. An unknown one is empty."""
    names = []
    node: cst.CSTNode | None = _access(node_of(finding))
    while type(node) is cst.Attribute:
        value = value_of(node := node.value)
        names.append(value.cls.qualname if isinstance(value, Instance) else "")
    return names


def _assumed(node: cst.BaseExpression, classes: Sequence[str]) -> Value | None:
    """Returns an object's value, taking the names of its classes from the other release where needed."""
    value = value_of(node)
    if not isinstance(value, Instance) and type(node) is cst.Attribute:
        holder = _assumed(node.value, classes[1:])
        value = holder and member(holder, node.attr.value)
    if isinstance(value, Instance) or not classes[0]:
        return value
    parts = classes[0].split(".")
    cls = named(classes[0]) or named(f"{parts[0]}.{parts[-1]}")
    return Instance(cls) if isinstance(cls, Class) else None


def _by_namesake(node: cst.CSTNode, code: str, classes: Sequence[str]) -> Fit | None:
    """Returns the fit of a method whose object has a known class only in the other release."""
    if (access := _access(node)) is None or not (receiver := _assumed(access.value, classes)):
        return None
    method, call = member(receiver, access.attr.value), call_of(access)
    if not isinstance(method, Method):
        return None
    contract = contract_of(method)
    fits = {
        "HL201": call and contract and not contract.refusal(arguments_of(call.args)),
        "HL203": True,
        "HL208": method.function.is_async == (type(node) is cst.Await),
    }
    return Fit(method.function.node) if fits.get(code) else None


def fit_of(finding: Finding, classes: Sequence[str], host: Spelling) -> Fit | None:
    """Returns how the code of another release's finding fits the active one. None if that is not known."""
    node, code = node_of(finding), finding.code
    if node is None:
        return None
    is_callback = code == "HL204" or (code == "HL208" and not isinstance(node, cst.Call | cst.Await))
    found = _missing_member(node, host) if code == "HL203" else _use(node, is_callback, host)
    return found or _by_namesake(node, code, classes) or (Fit() if is_guarded(node) else None)

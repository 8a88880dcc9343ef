"""Test doubles and copied protocols, and the host that each one stands for."""

import os
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.membership import class_behind, host_classes, is_host, is_host_code
from hostlint.analysis.hosts.patches import assigned_patch, called_patch
from hostlint.flow import destinations, passed_to
from hostlint.resolve.annotations import annotation_of, instance_of
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.calls import parameter_for
from hostlint.resolve.classes import function_with, is_protocol, self_class
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import host_of, named, receiver_host, receiver_value
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.packages import modules_spelling
from hostlint.resolve.pieces import module_of
from hostlint.resolve.receivers import parameter_value
from hostlint.resolve.references import resolved_references
from hostlint.resolve.scopes import Class, Function, Module, enclosing_function
from hostlint.resolve.services import services
from hostlint.resolve.values import Instance, Value
from hostlint.source.syntax import call_of, last_name, receiving_call, string, targets
from hostlint.source.tree import enclosing, parent


def imitated(cls: Class) -> tuple[Value, cst.CSTNode | None] | None:
    """Returns the host that a class stands in for, and the place that shows it, unless its name does."""
    is_copy = is_protocol(cls)
    original = _without_word(cls.name, "protocol-words") or cls.name if is_copy else _doubled_name(cls)
    if not (original or is_test_code(cls.module.path)) or _is_real(cls):
        return None
    for node in resolved_references(cls):
        if host := (_typed_with(node) if is_copy else wanted_at(call_of(node) or node)):
            # Outside tests, a `DummyIndex` that is passed to a mere dependency is real code.
            is_dependency = bool((owner := host_of(host)) and owner.automatic)
            return (
                None if is_dependency and not is_copy and not is_test_code(cls.module.path) else (host, node)
            )
    host = _host_named(original, cls) if original else None
    return (host, None) if host else None


def _without_word(name: str, key: str) -> str:
    """Returns a name without the catalogue's word that it starts or ends with; nothing if it has none."""
    name = name.lstrip("_")
    shorter = (name.removeprefix(word).removesuffix(word) for word in project().catalogue[key].patterns)
    return next((rest.strip("_") for rest in shorter if rest != name), "")


def _doubled_name(cls: Class) -> str:
    return _without_word(cls.name, "double-words")


def _plain(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()


def _host_named(name: str, copy: Class) -> Value | None:
    """Returns the host that goes by a name: that of its table, of a receiver, or of one of its classes."""
    declared = [host for host in project().catalogue.hosts if not host.automatic]
    for host in declared:
        spellings = [*(path.rpartition(".")[2] for path in (*host.api, *host.receivers)), host.name]
        if _plain(name) in map(_plain, spellings) and isinstance(value := receiver_value(host), Instance):
            return value
    found: list[object] = [member(copy.module, name)]
    # Big hosts have classes with everyday names, so there the double's module must import the class.
    apis = (named(path) for host in declared if not host.pack for path in host.api)
    homes = [api for api in apis if isinstance(api, Module)]
    if not isinstance(found[0], Class) and (homes or name in services(project()).classes):
        found = [
            binding for module in modules_spelling(name, *homes) for binding in bindings_in(module, name)
        ]
    hosts = {cls for cls in found if isinstance(cls, Class) and cls is not copy and is_host_code(cls)}
    return Instance(hosts.pop()) if len(hosts) == 1 else None


def _is_real(cls: Class) -> bool:
    """Returns whether a class is a host or derives from one. `FakeMailService` is no service."""
    bases = (base for base in host_classes(cls) if base is not cls)
    return bool(host_of(cls)) or any(not is_test_code(base.module.path) for base in bases)


def _is_real_host(value: Value | None) -> bool:
    cls = class_behind(value)
    return is_host(value) and not (cls and (is_test_code(cls.module.path) or _doubled_name(cls)))


def _typed_with(protocol: cst.CSTNode) -> Value | None:
    """Returns the host that is held by what an annotation with a protocol is put on."""
    annotation = enclosing(protocol, cst.Annotation)
    holder = annotation and parent(annotation)
    if type(holder) is cst.AnnAssign:
        given = value_of(holder.value) if holder.value else None
        return given if is_host(given) else _received(holder.target)
    if type(holder) is not cst.Param:
        return None
    return _received(holder.name) or next(filter(_is_real_host, map(value_of, passed_to(holder))), None)


def _received(node: cst.CSTNode) -> Value | None:
    host = receiver_host(node)
    return receiver_value(host) if host else None


@memoised()
def wanted_at(start: cst.CSTNode) -> Value | None:
    """Returns the host in whose place an object is put, here or through variables, results and fixtures."""
    for value in destinations(start, _fixture_parameters):
        if not value.via:
            found = next(filter(_is_real_host, _wanted_here(value.node)), None)
            if found:
                return found
    return None


def _wanted_here(node: cst.CSTNode) -> Iterator[Value | None]:
    above = parent(node)
    if call := receiving_call(node):
        yield _as_argument(node, call)
    elif type(above) is cst.DictElement and above.value is node:
        yield from (
            receiver_value(host) for host in project().catalogue.hosts if string(above.key) in host.receivers
        )
    elif isinstance(above, cst.Return | cst.Yield) and (function := enclosing_function(node)):
        yield _received(function.node.name) if type(function.node) is cst.FunctionDef else None
    for target in targets(node):
        annotation = annotation_of(target)
        yield (annotation and instance_of(annotation)) or _received(target)
        if (
            type(target) is cst.Attribute
            and not self_class(target.value)
            and isinstance(node, cst.BaseExpression)
        ):
            patch = assigned_patch(target, node)
            yield patch.old if patch and isinstance(patch.old, Instance) else None


def _as_argument(node: cst.CSTNode, call: cst.Call) -> Value | None:
    keyword = getattr(parent(node), "keyword", None)
    if (patch := called_patch(call)) and (patch.new is node or last_name(keyword) == "return_value"):
        return patch.old
    if parameter := parameter_for(node):
        annotation = annotation_of(parameter)
        stated = instance_of(annotation) if annotation else None
        return stated if is_host(stated) else parameter_value(parameter) or _received(parameter.name)
    return _received(keyword) if keyword else None


def _fixture_parameters(node: cst.CSTNode) -> Iterator[cst.Param]:
    """Yields the parameters of the tests that are given a fixture's result."""
    fixture = enclosing_function(node) if isinstance(parent(node), cst.Return | cst.Yield) else None
    if not isinstance(fixture, Function) or not fixture.decorators or not is_test_code(fixture.module.path):
        return
    is_shared = os.path.basename(fixture.module.path) == "conftest.py"
    for module in modules_spelling(fixture.name) if is_shared else [module_of(node)]:
        holders = (parent(name) for name in module.names(fixture.name))
        yield from (
            holder for holder in holders if type(holder) is cst.Param and function_with(holder) is not fixture
        )

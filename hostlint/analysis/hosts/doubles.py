"""Test doubles and copied protocols, and the host that each one stands for."""

import re

import libcst as cst

from hostlint.analysis.hosts.additions import modules_spelling
from hostlint.analysis.hosts.membership import class_behind, is_host, is_hosts
from hostlint.analysis.hosts.patches import assigned_patch, called_patch
from hostlint.analysis.hosts.watch import is_checked_whole, is_in_a_packs_host
from hostlint.engine.triggers import Trigger
from hostlint.resolve.calls import modules_seeing
from hostlint.resolve.classes import is_protocol
from hostlint.resolve.declared import named, receiver_value
from hostlint.resolve.hostwords import names_a_service, service_pattern
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.receivers import parameter_value
from hostlint.resolve.services import services
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Module,
    Project,
    Value,
    annotation_of,
    arguments_for,
    attribute_uses,
    bindings_in,
    calls_to,
    enclosing_function,
    function_with,
    host_of,
    instance_of,
    member,
    memoised,
    module_of,
    mro,
    parameter_for,
    project,
    receiver_host,
    references,
    self_class,
    uses_of,
    value_of,
)
from hostlint.source.syntax import call_of, is_target, last_name, receiving_call, string, targets
from hostlint.source.tree import enclosing, parent

_DOUBLE_WORDS = "Fake|Stub|Mock|Dummy|Pretend|Spy"
_SIGNS = r"class\s|[mM]ock|setattr|SimpleNamespace"
_CANDIDATE = re.compile(
    r"class[ \t]+(?!Test|\w*Test(?:s|Case)?\b)\w|(?:Mock|patch|patch\.object|setattr|SimpleNamespace)\("
)
_FEW_USERS = 4
_TEST_CASE = re.compile(r"^Test|Test(?:s|Case)?$")
_NAMED_DOUBLE = re.compile(rf"class[ \t]+\w*(?:{_DOUBLE_WORDS})")
_DOUBLE = re.compile(rf"_*(?:(?:{_DOUBLE_WORDS})(?:ed)?_?(\w+)|(\w+?)(?:{_DOUBLE_WORDS}))")
_COPY_WORDS = "Protocol|Proto|Like|Interface|Contract|API|Api"
_PROTOCOL = re.compile(rf"_*(\w+?)(?:{_COPY_WORDS})?")
_NAMED_COPY = re.compile(rf"class[ \t]+(\w+?)(?:{_COPY_WORDS})?\([\w.]*Protocol")


def double_triggers(checked: Project) -> list[Trigger]:
    """For classes that may be doubles, and for mocks and patches."""
    needs = "" if checked.has_hosts else service_pattern(checked)
    return [Trigger(_SIGNS, needs, _spots)]


def may_hold_doubles(module: Module) -> bool:
    """Rules ask this before they report, so that their findings do not depend on what else was parsed."""
    if not project().has_hosts and not names_a_service(module.path):
        return False
    if is_checked_whole(module) or is_test_code(module.path):
        return True
    if is_in_a_packs_host(module):
        return False
    patterns = services(project()).classes
    copies = (found[1] for found in _NAMED_COPY.finditer(module.source.text))
    return _NAMED_DOUBLE.search(module.source.text) is not None or patterns.has_any(copies)


def _spots(module: Module) -> list[int]:
    return module.offsets(_CANDIDATE) if may_hold_doubles(module) else []


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()


def host_named(name: str, copy: Class) -> Value | None:
    """The host that goes by a name: that of its table, of a receiver, or of one of its classes."""
    for host in project().catalogue.hosts:
        spellings = [*(one.rpartition(".")[2] for one in (*host.api, *host.receivers)), host.name]
        if _plain(name) in map(_plain, spellings) and isinstance(value := receiver_value(host), Instance):
            return value
    apis = [
        api for host in project().catalogue.hosts for api in map(named, host.api) if isinstance(api, Module)
    ]
    if not apis and name not in services(project()).classes:
        return None
    # A pack's host has classes with everyday names, so there the double's module must import the class.
    packs = {package for host in project().catalogue.hosts if host.pack for package in host.packages}
    found = [member(copy.module, name)]
    for api in [None, *(api for api in apis if api.qualname.partition(".")[0] not in packs)]:
        modules = modules_spelling(f"class {name}", api) if not isinstance(found[0], Class) else ()
        found += [one for module in modules for one in bindings_in(module, name) if isinstance(one, Class)]
    hosts = {one for one in found if isinstance(one, Class) and one is not copy and is_hosts(one)}
    return Instance(hosts.pop()) if len(hosts) == 1 else None


def imitated(cls: Class) -> tuple[Value, cst.CSTNode | None] | None:
    """The host that a class stands in for, and the place that shows it, unless its name does."""
    is_copy = is_protocol(cls)
    by_name = (_PROTOCOL if is_copy else _DOUBLE).fullmatch(cls.name)
    if not (by_name or is_test_code(cls.module.path)) or _TEST_CASE.search(cls.name) or _is_real(cls):
        return None
    # With no host declared, a project's tests have far more doubles than its services do.
    is_near = not (is_copy or project().has_hosts or _may_be_service(cls))
    for node in references(cls, "", is_near):
        if host := (_typed_with(node) if is_copy else wanted_at(call_of(node) or node)):
            return host, node
    host = by_name and host_named(next(filter(None, by_name.groups())), cls)
    return (host, None) if host else None


def _may_be_service(double: Class) -> bool:
    """Whether a double is named like a service, or is used in so few files that looking costs little."""
    seeing = modules_seeing(double.module, double.title.partition(".")[0], double.name)
    return len(seeing) <= _FEW_USERS or services(project()).classes.has_any([double.name])


def _is_real(cls: Class) -> bool:
    """Whether it is a host itself or derives from one. A name such as `FakeMailService` is no service."""
    bases = [one for one in mro(cls)[1:] if isinstance(one, Class)]
    return bool(host_of(cls)) or any(is_hosts(one) and not is_test_code(one.module.path) for one in bases)


def _typed_with(node: cst.CSTNode) -> Value | None:
    """The host that is held by what an annotation with this protocol is put on."""
    annotation = enclosing(node, cst.Annotation)
    holder = annotation and parent(annotation)
    if type(holder) is cst.AnnAssign:
        given = value_of(holder.value) if holder.value else None
        return given if is_host(given) else _received(holder.target)
    if type(holder) is not cst.Param:
        return None
    passed = (value_of(one) for one in arguments_for(holder))
    return _received(holder.name) or next((one for one in passed if _is_real_host(one)), None)


def _is_real_host(value: Value | None) -> bool:
    cls = class_behind(value)
    return is_host(value) and not (cls and (is_test_code(cls.module.path) or _DOUBLE.fullmatch(cls.name)))


def _received(node: cst.CSTNode) -> Value | None:
    host = receiver_host(node)
    return receiver_value(host) if host else None


@memoised()
def wanted_at(node: cst.CSTNode) -> Value | None:
    """The host whose place an object is put in, here or through a variable, attribute or fixture."""
    above = parent(node)
    if call := receiving_call(node):
        found = _as_argument(node, call)
    elif type(above) is cst.DictElement and above.value is node:
        hosts = (host for host in project().catalogue.hosts if string(above.key) in host.receivers)
        found = next(map(receiver_value, hosts), None)
    elif isinstance(above, cst.Return | cst.Yield) and (function := enclosing_function(node)):
        found = _as_result(function)
    else:
        found = next(filter(None, (_as_target(target, node) for target in targets(node))), None)
    return found if _is_real_host(found) else None


def _as_argument(node: cst.CSTNode, call: cst.Call) -> Value | None:
    keyword = getattr(parent(node), "keyword", None)
    if (patch := called_patch(call)) and (patch.new is node or last_name(keyword) == "return_value"):
        return patch.old
    if parameter := parameter_for(node):
        annotation = annotation_of(parameter)
        stated = instance_of(annotation) if annotation else None
        return stated if is_host(stated) else parameter_value(parameter) or _received(parameter.name)
    return _received(keyword) if keyword else None


def _as_target(target: cst.BaseExpression, value: cst.CSTNode) -> Value | None:
    annotation = annotation_of(target)
    if found := (annotation and instance_of(annotation)) or _received(target):
        return found
    uses: list[cst.BaseExpression] = []
    if type(target) is cst.Name:
        uses += uses_of(target) if enclosing_function(target) else module_of(target).names(target.value)
    elif type(target) is cst.Attribute and (cls := self_class(target.value)):
        uses += attribute_uses(cls, target.attr.value)
    elif isinstance(value, cst.BaseExpression) and (patch := assigned_patch(target, value)):
        return patch.old if isinstance(patch.old, Instance) else None
    return next(filter(None, (wanted_at(use) for use in uses if not is_target(use))), None)


def _as_result(function: Function) -> Value | None:
    """For a factory or a fixture: where its result goes."""
    node = function.node
    if not isinstance(node, cst.FunctionDef):
        return None
    places: list[cst.CSTNode] = [*calls_to(function)]
    if function.decorators:
        is_shared = function.module.path.endswith("conftest.py")
        modules = modules_spelling(function.name) if is_shared else [function.module]
        holders = (parent(name) for module in modules for name in module.names(function.name))
        parameters = [one for one in holders if type(one) is cst.Param and function_with(one) is not function]
        places += [use for parameter in parameters for use in uses_of(parameter)]
    return _received(node.name) or next(filter(None, map(wanted_at, places)), None)

"""The ways in which a class or module gets members that its statements do not bind."""

import libcst as cst

from hostlint.analysis.hosts.contracts import is_interface, metaclasses
from hostlint.analysis.hosts.decorators import keeps_class
from hostlint.analysis.hosts.literals import assigned_once
from hostlint.analysis.hosts.membership import class_behind, host_classes, is_host_code, known_classes
from hostlint.flow import are_related, is_listed
from hostlint.resolve.bindings import bound_names
from hostlint.resolve.classes import find_member, is_protocol, mro, self_class
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import host_of
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import all_imports, imported_file
from hostlint.resolve.packages import attribute_targets, modules_spelling, strings_equal_to
from hostlint.resolve.records import dataclass_decorator
from hostlint.resolve.scopes import Class, Function, Module, enclosing_function
from hostlint.resolve.values import External
from hostlint.source.syntax import (
    call_of,
    is_name,
    is_target,
    last_name,
    receiving_call,
    statements,
    string,
    subscripts,
)
from hostlint.source.tree import find, owner, parent

_STATE_METHODS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")
Setting = tuple[cst.BaseExpression, str | None]
"""An object on which a member is set by name, and that name if it is written out."""


def _is_written_to(namespace: cst.CSTNode) -> tuple[bool, str | None]:
    """Returns whether a dict such as `globals()` may be changed here, and the key if it is known."""
    above, call = parent(namespace), receiving_call(namespace)
    if type(above) is cst.Subscript:
        return is_target(above), string(next(iter(subscripts(above)), None))
    if type(above) is cst.Attribute:
        return above.attr.value in ("update", "setdefault"), None
    if call:
        is_read = is_listed(call.func, "container-copiers") or is_listed(call.func, "inspecting-calls")
        return not is_read and not getattr(above, "star", ""), None
    return is_target(namespace) or isinstance(above, cst.Assign | cst.AnnAssign), None


@memoised(())
def _settings_in(scope: Module | Class) -> list[Setting]:
    """Returns what is set through `setattr`, `__dict__` and `vars`."""
    found: list[Setting] = []
    for word in ("setattr", "__setattr__", "__dict__", "vars"):
        for name in scope.names(word):
            above = parent(name)
            node = above if type(above) is cst.Attribute and above.attr is name else name
            function, call = enclosing_function(node), call_of(node)
            if function and function.name in _STATE_METHODS:
                continue
            if word.strip("_") == "setattr" and call and len(call.args) > 1:
                holder = (
                    node.value if type(node) is cst.Attribute and len(call.args) == 2 else call.args[0].value
                )
                found.append((holder, string(call.args[-2].value)))
            elif word == "vars" and call and call.args and (written := _is_written_to(call))[0]:
                found.append((call.args[0].value, written[1]))
            elif type(node) is cst.Attribute and not call and (written := _is_written_to(node))[0]:
                found.append((node.value, written[1]))
    return found


def _may_be(holder: cst.BaseExpression, target: Class | Module) -> bool:
    value = self_class(holder) or value_of(holder)
    if value is None or value is target or (isinstance(value, External) and "." in value.name):
        return True
    cls = class_behind(value)
    return cls is not None and isinstance(target, Class) and are_related(cls, target)


def _is_in_a_made_class(key: cst.CSTNode) -> bool:
    """Returns whether a string is a key in the namespace of `type(name, bases, {...})`."""
    element = parent(key)
    namespace = parent(element) if type(element) is cst.DictElement and element.key is key else None
    call = receiving_call(namespace) if namespace else None
    return call is not None and is_name(call.func, "type")


@memoised(True)
def is_added(target: Class | Module, name: str) -> bool:
    """Returns whether the project or the host sets a member from outside the body of a class or module."""
    homes = [target] if isinstance(target, Module) else [cls.module for cls in host_classes(target)]
    for module in modules_spelling(name, *homes):
        if any(_may_be(node.value, target) for node in attribute_targets(module, name)):
            return True
        quoted = strings_equal_to(module, name)
        if isinstance(target, Class) and any(map(_is_in_a_made_class, quoted)):
            return True
        settings = _settings_in(module) if quoted else ()
        if any(key in (name, None) and _may_be(holder, target) for holder, key in settings):
            return True
    return False


@memoised(True)
def has_computed_globals(module: Module) -> bool:
    """Returns whether a module may bind names that are worked out at run time."""
    for word in ("globals", "vars", "locals"):
        for call in filter(None, map(call_of, module.names(word))):
            if not call.args and (word == "globals" or owner(call) is None):
                is_written, key = _is_written_to(call)
                if is_written and key is None:
                    return True
    lookups = (parent(node) for node in module.attributes("modules"))
    if any(type(node) is cst.Subscript and is_name(subscripts(node)[0], "__name__") for node in lookups):
        return True
    if any(owner(node) is None for node in module.names("exec")):
        return True
    return _has_an_import_hook(module)


def extends_its_path(package: Module) -> bool:
    """Returns whether a package may have submodules in other folders."""
    return any(is_target(path) or type(parent(path)) is cst.Attribute for path in package.names("__path__"))


def _has_an_import_hook(package: Module) -> bool:
    """Returns whether a package, or a module of its own that it imports, adds to `sys.meta_path`."""
    imports = all_imports(package) if package.is_package else []
    inner = (line for line in imports if line.level or line.module.startswith(package.qualname))
    paths = (imported_file(package, line) for line in inner)
    modules = [package, *(project().module(path) for path in dict.fromkeys(paths) if path)]
    return any(
        type(parent(node)) is cst.Attribute for module in modules for node in module.attributes("meta_path")
    )


def may_supply(getter: object, name: str) -> bool:
    """Returns False if a module's `__getattr__` serves only names that it lists, and this is none of them."""
    if not isinstance(getter, Function) or strings_equal_to(getter.module, name):
        return True
    body = getter.node.body
    tests = [test for test in find(body, cst.If) if parent(test) is body]
    is_closed = len(getter.returned) <= sum(len(find(test, cst.Return)) for test in tests)
    is_closed = is_closed and all(_lists_names(test.test) and not _has_else(test) for test in tests)
    return not is_closed or type(statements(body)[-1]) is not cst.Raise


def _has_else(test: cst.If) -> bool:
    if type(test.orelse) is cst.If:
        return not _lists_names(test.orelse.test) or _has_else(test.orelse)
    return test.orelse is not None


def _lists_names(test: cst.BaseExpression) -> bool:
    """Returns whether a test is `name == "..."`, or `name in` a literal or a constant of this module."""
    if type(test) is not cst.Comparison or not isinstance(test.comparisons[0].operator, cst.Equal | cst.In):
        return False
    choices = assigned_once(test.comparisons[0].comparator)
    elements = [getattr(element, "key", element.value) for element in getattr(choices, "elements", ())]
    return all(map(string, elements or [choices]))


@memoised(True)
def is_open(cls: Class, is_called: bool) -> bool:
    """Returns whether instances can have members that no class spells out."""
    if find_member(cls, "__getattr__") or find_member(cls, "__getattribute__"):
        return True
    if External("type") in mro(cls) or _is_part_of_an_object(cls, is_called):
        return True
    known = known_classes(cls)
    if not any(map(bound_names, known)):  # an empty class is there to be filled from outside
        return not is_called or bool(_settings_in(cls.module) or attribute_targets(cls.module, "__class__"))
    # A pack lists the methods that its host adds at run time.
    is_vouched = is_called and bool((host := host_of(cls)) and host.pack)
    for base in known:
        if not (is_vouched and is_host_code(base)) and _gains_members(base):
            return True
    return not is_vouched and has_active_metaclass(cls)


def has_active_metaclass(cls: Class) -> bool:
    """Returns whether a metaclass may add to a class, or replace its methods, when the class is made."""
    return any(
        not isinstance(meta, Class) or find_member(meta, "__new__") or find_member(meta, "__init__")
        for meta in metaclasses(cls)
    )


def _is_part_of_an_object(cls: Class, is_called: bool) -> bool:
    """Returns whether a class is a mixin or an interface, so that the real object has more."""
    mixins, hosts = project().catalogue["mixin-names"], host_classes(cls)
    if cls.name in mixins or (hosts and all(base.name in mixins for base in hosts)) or is_interface(cls):
        return True
    if host_of(cls):
        return False
    return is_protocol(cls) or not (is_called or find_member(cls, "__init__") or dataclass_decorator(cls))


def _gains_members(cls: Class) -> bool:
    """Returns whether a decorator, the class or its module sets members whose names are not written out."""
    decorators = (line.decorator for line in cls.node.decorators)
    if not all(decorator is dataclass_decorator(cls) or keeps_class(decorator) for decorator in decorators):
        return True
    if cls.module.is_synthetic:
        return True
    inside = (class_behind(value_of(holder)) for holder, key in _settings_in(cls) if key is None)
    if any(other and are_related(other, cls) for other in inside):
        return True
    return any(key is None and last_name(holder) == cls.name for holder, key in _settings_in(cls.module))

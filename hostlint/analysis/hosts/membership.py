"""Which values and expressions are a host's."""

from hostlint.resolve.classes import mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import host_of, package_of
from hostlint.resolve.environment import is_locked
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.services import is_service
from hostlint.resolve.values import Instance, Method, Super, Value


def class_behind(value: Value | None) -> Class | None:
    """Returns the class that a value is, or is an instance of."""
    if isinstance(value, Instance | Super):
        return value.cls
    return value if isinstance(value, Class) else None


def function_in(value: Value | None) -> Function | None:
    """Returns the function that a value is, bound or not."""
    function = value.function if isinstance(value, Method) else value
    return function if isinstance(function, Function) else None


def known_classes(cls: Class) -> list[Class]:
    """Returns a class and those of its ancestors that can be read."""
    return [base for base in mro(cls) if isinstance(base, Class)]


def is_handwritten_stub(module: Module) -> bool:
    """Returns whether a module is a stub that may say less than the code does: any but a lock's."""
    return module.is_stub and not module.is_synthetic and not is_locked(project().settings, module.path)


@memoised(False)
def is_host_code(definition: Module | Class | Function) -> bool:
    """Returns whether a definition stands in a host's package, in a library behind one, or in a service."""
    module = definition if isinstance(definition, Module) else definition.module
    if not module.is_own or project().is_host_package(package_of(module)):
        return True
    cls = definition.cls if isinstance(definition, Function) else definition
    return isinstance(cls, Class) and (is_service(cls) or _is_declared(cls))


def _is_declared(cls: Class) -> bool:
    return host_of(cls) is not None and not any(host_of(base) for base in mro(cls)[1:])


def host_classes(value: Value | None) -> list[Class]:
    """Returns the hosts' classes among those that a class or object derives from, the nearest first."""
    cls = class_behind(value)
    return [base for base in known_classes(cls) if is_host_code(base)] if cls else []


def is_host(value: Value | None) -> bool:
    """Returns whether a value is a host's module, or a class or object that derives from a host's class."""
    return is_host_code(value) if isinstance(value, Module) else bool(host_classes(value))


def is_host_callee(value: Value | None) -> bool:
    """Returns whether a value is a host's function or method, also one that the host inherits."""
    function = function_in(value)
    if function is None or is_host_code(function):
        return function is not None
    return isinstance(value, Method) and any(function.cls in mro(cls) for cls in host_classes(value.receiver))

"""Which values and expressions are a host's."""

from hostlint.resolve.declared import package_of
from hostlint.resolve.services import is_service
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    Module,
    Super,
    Value,
    host_of,
    memoised,
    mro,
    project,
)


def class_behind(value: Value | None) -> Class | None:
    if isinstance(value, Instance | Super):
        return value.cls
    return value if isinstance(value, Class) else None


@memoised(False)
def is_hosts(definition: Module | Class | Function) -> bool:
    """Whether a host wrote it: it stands in a host's package, in a library behind one, or in a service."""
    module = definition if isinstance(definition, Module) else definition.module
    if not module.is_own or package_of(module) in project().host_packages:
        return True
    cls = definition.cls if isinstance(definition, Function) else definition
    return isinstance(cls, Class) and (is_service(cls) or _is_api(cls))


def _is_api(cls: Class) -> bool:
    return host_of(cls) is not None and not any(host_of(base) for base in mro(cls)[1:])


def is_host(value: Value | None) -> bool:
    """Whether it is a host's module, or a class or object that has a host's class among its ancestors."""
    if cls := class_behind(value):
        return any(is_hosts(one) for one in mro(cls) if isinstance(one, Class))
    return isinstance(value, Module) and is_hosts(value)


def is_host_callee(value: Value | None) -> bool:
    if isinstance(value, Method):
        return is_hosts(value.function) or _inherits(value)
    return isinstance(value, Function) and is_hosts(value)


def _inherits(method: Method) -> bool:
    """Whether a host has the method from one of its own bases."""
    cls = class_behind(method.receiver)
    hosts = [one for one in mro(cls) if isinstance(one, Class) and is_hosts(one)] if cls else []
    return any(method.function.cls in mro(one) for one in hosts)

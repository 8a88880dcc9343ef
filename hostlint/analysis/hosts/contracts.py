"""The calls that a function, method or class really takes."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.decorators import keeps_class, keeps_signature
from hostlint.analysis.hosts.forwarding import forwarding
from hostlint.analysis.hosts.literals import assigned_once, passed_arguments
from hostlint.analysis.hosts.membership import (
    class_behind,
    is_handwritten_stub,
    is_host,
    is_host_callee,
    known_classes,
)
from hostlint.flow import is_abstract, partial_of
from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.bindings import Imported, bindings_in
from hostlint.resolve.classes import (
    decorator_names,
    find_member,
    find_method,
    is_overload,
    method_kind,
    mro,
    self_class,
    variants,
)
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.names import names_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.records import NAMED_TUPLES, dataclass_decorator, field_parameters, option
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import Arguments, Mismatch, Signature, mismatch, parameters_of
from hostlint.resolve.values import Instance, Method, Super, Value
from hostlint.source.syntax import assigned, is_name, last_name
from hostlint.source.tree import find

_PLAIN_METACLASSES = {"type", "abc.ABCMeta"}


class Contract(NamedTuple):
    """What a callable takes. `signatures` has several entries for overloads; a call must fit one of them."""

    title: str
    signatures: Sequence[Signature]
    declarations: Sequence[tuple[str, cst.CSTNode]]
    """Where it is declared, and then the place to which its arguments are passed on."""
    function: Function | None = None
    written: Sequence[Signature] = ()
    """For a function that passes its arguments on, what its own `def` says."""
    forwards_to_host: bool = False

    @property
    def as_written(self) -> "Contract":
        return self._replace(signatures=self.written or self.signatures, declarations=self.declarations[:1])

    @property
    def node(self) -> cst.CSTNode:
        return self.declarations[0][1]

    def refusal(self, given: Arguments) -> "Refusal | None":
        """Returns why no signature takes these arguments, told of the one that comes closest."""
        found = []
        for signature in self.signatures:
            if (problem := mismatch(signature, given)) is None:
                return None
            found.append(Refusal(self, signature, given, problem))
        return min(found, key=lambda refusal: (refusal.problem.kind != "missing", len(refusal.problem.names)))


class Refusal(NamedTuple):
    """Why a callable does not take the arguments `given`."""

    contract: Contract
    signature: Signature
    given: Arguments
    problem: Mismatch


@memoised()
def contract_of(value: Value | None) -> Contract | None:
    """Returns what any callable takes, if that is certain."""
    if isinstance(value, Class):
        return _constructor(value)
    if isinstance(value, Instance):
        return contract_of(call) if isinstance(call := member(value, "__call__"), Method) else None
    if isinstance(value, Method):
        return _of_function(value.function, value) if _is_found_first(value) else None
    return _of_function(value, None) if isinstance(value, Function) else None


def callable_behind(node: cst.BaseExpression) -> tuple[Contract, Arguments] | None:
    """Returns what an expression takes, and what `partial` has already given it."""
    call = assigned_once(node)
    if type(call) is cst.Call and (inner := partial_of(call)) and "functools.partial" in names_of(call.func):
        found = callable_behind(inner)
        return found and (found[0], joined(found[1], passed_arguments(call.args[1:])))
    if type(call) is cst.Call and _decorates(call) and (found := callable_behind(call.args[0].value)):
        return found
    value = value_of(node)
    if (
        isinstance(value, Function)
        and method_kind(value) == "instance"
        and type(value.node) is not cst.Lambda
    ):
        return None
    contract = contract_of(value) if not isinstance(value, Class) or names_a_class(node) else None
    return contract and (contract, Arguments(0))


def _decorates(call: cst.Call) -> bool:
    return len(call.args) == 1 and isinstance(value_of(call.func), Function) and keeps_signature(call.func)


def joined(first: Arguments, second: Arguments) -> Arguments:
    """Returns the shape of a call that passes both."""
    return Arguments(
        first.positional + second.positional,
        tuple(dict.fromkeys(first.keywords + second.keywords)),
        first.more or second.more,
        first.more_keywords or second.more_keywords,
    )


@memoised(False)
def names_a_class(node: cst.CSTNode) -> bool:
    """Returns False for `cls` and for what is typed `type[X]`: a subclass may have another constructor."""
    if type(node) is cst.Subscript:
        return names_a_class(node.value)
    found = reaching(node) if type(node) is cst.Name else []
    found = found if len(found) > 1 else defining_bindings(node)
    if type(node) is cst.Attribute and not found:
        inner = value_of(node)
        return isinstance(inner, Class) and inner.name == node.attr.value
    variables = (binding for binding in found if not isinstance(binding, Class | Imported))
    sources = (assigned(binding) if type(binding) is cst.Name else None for binding in variables)
    return type(node) is not cst.Call and all(source and names_a_class(source) for source in sources)


def must_be_overridden(function: Function | None) -> bool:
    """Returns whether a method is marked abstract, or only raises `NotImplementedError`."""
    if function is None or not is_abstract(function):
        return False
    return "abstractmethod" in decorator_names(function) or bool(find(function.node.body, cst.Raise))


def is_interface(cls: Class) -> bool:
    """Returns whether a class describes other objects, and so writes its methods without `self`."""
    bases = (base.value for ancestor in known_classes(cls) for base in ancestor.node.bases)
    return any(project().catalogue["interface-bases"].has_any(names_of(base)) for base in bases)


def metaclasses(cls: Class) -> list[Value | None]:
    """Returns the metaclasses that a class and its ancestors name, other than those that change nothing."""
    keywords = (arg for base in known_classes(cls) for arg in base.node.keywords)
    named = (arg.value for arg in keywords if is_name(arg.keyword, "metaclass"))
    return [value_of(node) for node in named if _PLAIN_METACLASSES.isdisjoint(names_of(node)[:1])]


def _is_found_first(method: Method) -> bool:
    """Returns whether no base that cannot be read is searched before the class that defines a method."""
    cls, definer = class_behind(method.receiver), method.function.cls
    chain = mro(cls) if cls else []
    before = chain[: chain.index(definer)] if definer in chain else []
    known = [base for base in before if isinstance(base, Class)]
    if len(known) < len(before) or method.function.name != "__init__" or not known:
        return len(known) == len(before)
    # A mixin passes on to whichever class comes next, and a decorator may add a constructor.
    return known[0].name not in project().catalogue["mixin-names"] and all(map(_keeps_its_members, known))


def _keeps_its_members(cls: Class) -> bool:
    decorators = (line.decorator for line in cls.node.decorators)
    return all(decorator is dataclass_decorator(cls) or keeps_class(decorator) for decorator in decorators)


def _of_function(function: Function, method: Method | None) -> Contract | None:
    every = variants(function)
    if not all(keeps_signature(decorator) for variant in every for decorator in variant.decorators):
        return None
    if method and function.cls and is_interface(function.cls):
        method = None
    overloads = [variant for variant in every if is_overload(variant)]
    bodies = [variant for variant in every if variant not in overloads]
    is_open = all(any(parameter.star in ("*", "**") for parameter in body.parameters) for body in bodies)
    chosen = overloads if overloads and is_open else bodies
    signatures = [parameters_of(variant.node.params, method is not None) for variant in chosen]
    own = Contract(function.title, signatures, [("declared here", chosen[0].node)], function)
    return (_forwarded(own, function, method) if chosen == [function] else None) or own


def _forwarded(own: Contract, function: Function, method: Method | None) -> Contract | None:
    """Returns the contract of a function whose `*args` and `**kwargs` go on to another one."""
    found = forwarding(function)
    callee = _forwarded_to(found.call.func, method) if found else None
    if found is None or (target := contract_of(callee)) is None or must_be_overridden(target.function):
        return None
    if isinstance(callee, Class) and not names_a_class(found.call.func):
        return None
    return own._replace(
        signatures=[found.signature(own.signatures[0], theirs) for theirs in target.signatures],
        declarations=[
            *own.declarations,
            ("which passes its arguments on to this", target.declarations[-1][1]),
        ],
        written=own.signatures,
        forwards_to_host=is_host_contract(callee, target),
    )


def is_host_contract(callee: Value | None, contract: Contract) -> bool:
    """Returns whether a host decides what a callable takes."""
    if isinstance(callee, Class) and contract.function is None:
        return is_host(callee)
    if isinstance(callee, Class | Instance):
        method = "__init__" if isinstance(callee, Class) else "__call__"
        callee = member(Instance(callee) if isinstance(callee, Class) else callee, method)
    return contract.forwards_to_host or is_host_callee(callee)


def _forwarded_to(callee: cst.BaseExpression, method: Method | None) -> Value | None:
    """Returns what a forwarder calls, given the class through which it was reached."""
    cls = class_behind(method.receiver) if method else None
    if method is None or cls is None or type(callee) is not cst.Attribute:
        return value_of(callee)
    if self_class(callee.value):
        return member(method.receiver, callee.attr.value)
    if isinstance(base := value_of(callee.value), Super):
        chain = mro(cls)
        if base.cls not in chain or chain[chain.index(base.cls) :] != mro(base.cls):
            return None
    return value_of(callee)


def _only_allocates(new: Function) -> bool:
    """Returns whether a `__new__` takes anything and returns an object of the class, for `__init__`."""
    made = [assigned_once(result) for result in new.returned]
    if not new.parameters or len(bindings_in(new, new.parameters[0].name.value)) > 1:
        return False
    return [parameter.star for parameter in new.parameters[1:]] == ["*", "**"] and all(
        type(call) is cst.Call and last_name(call.func) == "__new__" and self_class(call.args[0].value)
        for call in made
        if getattr(call, "args", True)
    )


def _may_leave_out_its_constructor(cls: Class) -> bool:
    return cls.module.is_synthetic or is_handwritten_stub(cls.module)


def _constructor(cls: Class) -> Contract | None:
    metas = metaclasses(cls)
    if any(not isinstance(meta, Class) or find_member(meta, "__call__") for meta in metas):
        return None
    if (new := find_method(cls, "__new__")) and not (_only_allocates(new) and find_member(cls, "__init__")):
        return None
    for base in mro(cls):
        if not isinstance(base, Class):
            return None
        generated = dataclass_decorator(base)
        decorators = (line.decorator for line in base.node.decorators)
        if not all(decorator is generated or keeps_class(decorator) for decorator in decorators):
            return None
        if bindings_in(base, "__init__"):
            found = contract_of(member(Instance(cls), "__init__"))
            return found and found._replace(title=cls.title)
        is_tuple = any(NAMED_TUPLES.intersection(names_of(arg.value)[:1]) for arg in base.node.bases)
        if is_tuple or (generated and not is_name(option(generated, "init"), "False")):
            is_known = not metas and (is_tuple or known_classes(base) == mro(base))
            places = [("declared here", base.node)]
            return Contract(cls.title, [field_parameters(base)], places) if is_known else None
    if (
        metas
        or any(map(_may_leave_out_its_constructor, known_classes(cls)))
        or find_member(cls, "__init_subclass__")
    ):
        return None
    return Contract(cls.title, [[]], [("declared here", cls.node)])

"""The calls that a function, method or class really takes, and how to show them."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.decorators import forwarded_call, is_unconditional, keeps_signature
from hostlint.analysis.hosts.literals import literal
from hostlint.analysis.hosts.membership import is_host, is_host_callee
from hostlint.resolve.classes import is_overload, lineage, variants
from hostlint.resolve.records import NAMED_TUPLES, dataclass_decorator, field_parameters, option
from hostlint.resolve.signatures import (
    Arguments,
    Mismatch,
    Parameter,
    Signature,
    arguments_of,
    mismatch,
    parameters_of,
    remaining,
)
from hostlint.semantic import (
    Class,
    Function,
    Imported,
    Instance,
    Method,
    Super,
    Value,
    annotation_of,
    bindings_in,
    defining_bindings,
    enclosing_class,
    find_member,
    find_method,
    member,
    memoised,
    method_kind,
    mro,
    names_of,
    reaching,
    self_class,
    unquoted,
    value_of,
)
from hostlint.source.syntax import assigned, brief, is_name, last_name, one_line

_PLAIN_METACLASSES = {"type", "abc.ABCMeta"}
_LONGEST_DEFAULT = 30
_LONGEST_TYPED = 100


class Contract(NamedTuple):
    """`signatures` has several entries for overloads. A call must fit one of them."""

    title: str
    signatures: Sequence[Signature]
    declarations: Sequence[tuple[str, cst.CSTNode]]
    """Where it is declared, and then the places to which its arguments are passed on."""
    function: Function | None = None
    written: Sequence[Signature] = ()
    """For a function that passes its arguments on, what its own `def` says."""

    @property
    def as_written(self) -> "Contract":
        return (
            self._replace(signatures=self.written, declarations=self.declarations[:1])
            if self.written
            else self
        )

    @property
    def node(self) -> cst.CSTNode:
        return self.declarations[0][1]

    def text(self, signature: Signature | None = None, typed: bool = True) -> str:
        """For a message: with types only while that stays short."""
        shown = self.signatures[0] if signature is None else signature
        text = f"{self.title}({parameters_text(shown, typed)})"
        return self.text(shown, False) if typed and len(text) > _LONGEST_TYPED else text

    def refusal(self, given: Arguments) -> tuple[Signature, Mismatch] | None:
        """Why no signature takes these arguments, told of the one that comes closest."""
        found = []
        for signature in self.signatures:
            if (problem := mismatch(signature, given)) is None:
                return None
            found.append((signature, problem))
        return min(found, key=lambda one: (one[1].kind != "missing", len(one[1].names)))


def parameters_text(signature: Signature, typed: bool) -> str:
    parts: list[str] = []
    for before, one in zip([None, *signature], signature, strict=False):
        if before and before.kind == "positional" and one.kind != "positional":
            parts.append("/")
        if one.kind == "keyword" and (before is None or before.kind in ("positional", "either")):
            parts.append("*")
        parts.append(_parameter_text(one, typed))
    return ", ".join(parts + ["/"] * bool(signature and signature[-1].kind == "positional"))


def _parameter_text(parameter: Parameter, typed: bool) -> str:
    node = parameter.node
    text = {"rest": "*", "keywords": "**"}.get(parameter.kind, "") + parameter.name
    annotation = annotation_of(node) if node and typed else None
    if annotation:
        text += f": {one_line(unquoted(annotation))}"
    if parameter.required or parameter.kind in ("rest", "keywords"):
        return text
    default = node.default if type(node) is cst.Param else node and assigned(node)
    shown = one_line(default) if default else "..."
    return f"{text}{' = ' if annotation else '='}{shown if len(shown) <= _LONGEST_DEFAULT else '...'}"


def signature_text(function: Function, typed: bool = True) -> str:
    """`Site.build(target: str, *, force: bool = False) -> None`: as it is called, so without `self`."""
    signature = parameters_of(function.node.params, method_kind(function) not in ("function", "static"))
    if not typed:
        return f"{function.title}({parameters_text(signature, False)})"
    return _declaration(function.title, signature, function)


def _declaration(title: str, signature: Signature, function: Function | None) -> str:
    returns = getattr(function.node, "returns", None) if function and function.name != "__init__" else None
    result = f" -> {one_line(unquoted(returns.annotation))}" if returns else ""
    prefix = "async " if function and function.is_async else ""
    return f"{prefix}{title}({parameters_text(signature, True)}){result}"


def host_signature(callee: cst.BaseExpression) -> tuple[str, cst.CSTNode] | None:
    """The host's real signature behind a callee, a line for each overload, and the node that declares it."""
    found = host_contract(callee)
    if found is None:
        return None
    return "\n".join(_declaration(found.title, one, found.function) for one in found.signatures), found.node


def host_contract(callee: cst.BaseExpression) -> Contract | None:
    """What a callee takes, if it is a host's."""
    value = value_of(callee)
    if isinstance(value, Class):
        if not is_host(value) or not _names_a_class(callee):
            return None
        init = member(Instance(value), "__init__")
        return contract_of(value) if not isinstance(init, Method) or is_host_callee(init) else None
    if isinstance(value, Instance):
        found = contract_of(value) if is_host_callee(member(value, "__call__")) else None
        return found and found._replace(title=brief(callee))
    if (
        isinstance(value, Method)
        and _is_abstract(value.function)
        and value.function.cls is enclosing_class(callee)
    ):
        return None
    return contract_of(value) if is_host_callee(value) else None


@memoised(False)
def _names_a_class(node: cst.CSTNode) -> bool:
    """False for `cls` and for what is typed `type[X]`: a subclass may have another constructor."""
    if type(node) is cst.Subscript:
        return _names_a_class(node.value)
    found = reaching(node) if type(node) is cst.Name else []
    found = found if len(found) > 1 else defining_bindings(node)
    if type(node) is cst.Attribute and not found:
        inner = value_of(node)
        return isinstance(inner, Class) and inner.name == node.attr.value
    sources = (
        assigned(one) if type(one) is cst.Name else None
        for one in found
        if not isinstance(one, Class | Imported)
    )
    return type(node) is not cst.Call and all(one is not None and _names_a_class(one) for one in sources)


@memoised()
def contract_of(value: Value | None) -> Contract | None:
    """What any callable takes, if that is certain."""
    if isinstance(value, Class):
        return _constructor(value)
    if isinstance(value, Instance):
        return contract_of(call) if isinstance(call := member(value, "__call__"), Method) else None
    if isinstance(value, Method):
        cls = value.receiver.cls if isinstance(value.receiver, Instance) else value.receiver
        return _of_function(value.function, value) if _comes_first(value.function.cls, cls) else None
    return _of_function(value, None) if isinstance(value, Function) else None


def _comes_first(definer: Class | None, cls: Class) -> bool:
    """Whether no base that cannot be read is searched before `definer`."""
    chain = mro(cls)
    return definer not in chain or all(isinstance(one, Class) for one in chain[: chain.index(definer)])


def _of_function(function: Function, method: Method | None) -> Contract | None:
    every = variants(function)
    if not all(keeps_signature(decorator) for one in every for decorator in one.decorators):
        return None
    if method and function.cls and "zope.interface.Interface" in lineage(function.cls):
        method = None  # an interface leaves `self` out
    bodies = [one for one in every if not is_overload(one)]
    is_open = all({"*", "**"} & {parameter.star for parameter in one.parameters} for one in bodies)
    chosen = [one for one in every if is_overload(one)] if is_open and len(bodies) < len(every) else bodies
    signatures = [parameters_of(one.node.params, method is not None) for one in chosen]
    own = Contract(function.title, signatures, [("declared here", chosen[0].node)], function)
    return (_forwarded(own, function, method) if chosen == [function] else None) or own


def _forwarded(own: Contract, function: Function, method: Method | None) -> Contract | None:
    """The signature of a function whose `*args` and `**kwargs` go straight to another one."""
    call = forwarded_call(function)
    callee = _target(call.func, method) if call and is_unconditional(call) else None
    if call is None or (target := contract_of(callee)) is None:
        return None
    if (isinstance(callee, Class) and not _names_a_class(call.func)) or _is_abstract(target.function):
        return None
    signature, given = own.signatures[0], arguments_of(call.args)
    stars = [arg.star for arg in call.args if not arg.keyword]
    if len([star for star in stars if star]) != sum(one.kind in ("rest", "keywords") for one in signature):
        return None
    if "*" in stars and "" in stars[stars.index("*") :]:
        return None
    named = [one for one in signature if one.kind not in ("rest", "keywords")]
    merged, taken = [], {one.name for one in named}
    for theirs in target.signatures:
        left = remaining(theirs, given)
        rest = [one for one in left if one.name not in taken or one.kind in ("rest", "keywords")]
        merged.append(sorted([*named, *rest], key=lambda one: _ORDER.get(one.kind, 0)))
    places = [*own.declarations, ("which passes its arguments on to this", target.declarations[-1][1])]
    return own._replace(signatures=merged, declarations=places, written=own.signatures)


_ORDER = {"rest": 1, "keyword": 2, "keywords": 3}


def _is_abstract(function: Function | None) -> bool:
    """Whether what really runs is a subclass's method, which may take more."""
    text = function.piece.masked if function and function.is_piece else ""
    return "abstractmethod" in text or "raise NotImplementedError" in text


def _target(callee: cst.BaseExpression, method: Method | None) -> Value | None:
    """What a forwarder calls, given the class through which it was reached."""
    if method is None or type(callee) is not cst.Attribute:
        return value_of(callee)
    if self_class(callee.value):
        return member(method.receiver, callee.attr.value)
    if isinstance(base := value_of(callee.value), Super):
        chain = mro(method.receiver.cls if isinstance(method.receiver, Instance) else method.receiver)
        if base.cls not in chain or chain[chain.index(base.cls) :] != mro(base.cls):
            return None
    return value_of(callee)


def metaclasses(cls: Class) -> list[Value | None]:
    """The metaclasses that a class and its ancestors name, other than those that change nothing."""
    known = (one for one in mro(cls) if isinstance(one, Class))
    named = (arg.value for one in known for arg in one.node.keywords if is_name(arg.keyword, "metaclass"))
    return [value_of(one) for one in named if _PLAIN_METACLASSES.isdisjoint(names_of(one)[:1])]


def _makes_its_own(new: Function) -> bool:
    """Whether a `__new__` takes anything and returns an object of the class, which `__init__` then gets."""
    made = [literal(one, untouched=False) for one in new.returned]
    return [one.star for one in new.parameters[1:]] == ["*", "**"] and all(
        type(one) is cst.Call and last_name(one.func) == "__new__" and self_class(one.args[0].value)
        for one in made
        if getattr(one, "args", True)
    )


def _constructor(cls: Class) -> Contract | None:
    metas = metaclasses(cls)
    if any(not isinstance(one, Class) or find_member(one, "__call__") for one in metas):
        return None
    if (new := find_method(cls, "__new__")) and not (_makes_its_own(new) and find_member(cls, "__init__")):
        return None
    for one in mro(cls):
        if not isinstance(one, Class):
            return None
        generated = dataclass_decorator(one)
        decorators = (decorator.decorator for decorator in one.node.decorators)
        if not all(decorator is generated or keeps_signature(decorator) for decorator in decorators):
            return None
        if bindings_in(one, "__init__"):
            found = contract_of(member(Instance(cls), "__init__"))
            return found and found._replace(title=cls.title)
        is_tuple = any(NAMED_TUPLES.intersection(names_of(base.value)[:1]) for base in one.node.bases)
        if is_tuple or (generated and not is_name(option(generated, "init"), "False")):
            is_known = not metas and (is_tuple or all(isinstance(base, Class) for base in mro(one)))
            places = [("declared here", one.node)]
            return Contract(cls.title, [field_parameters(one)], places) if is_known else None
    if metas or cls.module.is_synthetic or find_member(cls, "__init_subclass__"):
        return None
    return Contract(cls.title, [[]], [("declared here", cls.node)])

"""What an expression runs when called: through lambdas, `partial`, variables, factories and wrappers."""

from typing import NamedTuple

import libcst as cst

from hostlint.flow.backward import definitions, operands, parameter_behind, possible_values
from hostlint.flow.naming import is_listed, is_opaque, is_own
from hostlint.resolve.calls import callee_of, function_behind
from hostlint.resolve.classes import decorator_names, find_method, mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.references import methods_named, subclasses
from hostlint.resolve.scopes import Class, Function, enclosing_class, function_of
from hostlint.resolve.signatures import matched, parameters_of
from hostlint.resolve.values import External, Instance, Method, Value
from hostlint.source.syntax import STRINGS, argument, is_name, last_name, statements


class Callee(NamedTuple):
    """One thing that may run. Without `function`, its source is not known and `node` is all there is."""

    node: cst.BaseExpression | cst.FunctionDef
    """The expression that names it."""
    function: Function | None = None
    is_bound: bool = False
    """Whether its first parameter is filled by a receiver."""
    arguments: tuple[cst.Arg, ...] = ()
    """What `partial`, or a lambda around it, has passed already."""
    wrappers: tuple[cst.Call, ...] = ()
    """The calls such as `retry(f)` that it runs inside, the innermost first."""
    is_guess: bool = False
    """The receiver is unknown, and this is the project's only method of the name."""

    @property
    def parameter(self) -> cst.Param | None:
        """The parameter through which an unknown callable was handed in."""
        if self.function is None and isinstance(self.node, cst.BaseExpression):
            return parameter_behind(self.node)
        return None

    def argument_for(self, parameter: cst.Param, call: cst.Call | None = None) -> cst.BaseExpression | None:
        """Returns what one of the function's parameters is given, beforehand or by a call."""
        if self.function is None:
            return None
        signature = parameters_of(self.function.node.params, self.is_bound)
        pairs = matched(signature, [*self.arguments, *(call.args if call else ())])
        return next((arg.value for arg, landing in pairs if landing.node is parameter), None)


def partial_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    """Returns the `f` of `partial(f, ...)`."""
    if type(node) is not cst.Call or not node.args or not is_listed(node.func, "partials"):
        return None
    made = value_of(node.func)  # a partial object goes by the name of its class too
    is_object = isinstance(made, Instance) or (isinstance(made, External) and made.name.endswith(")"))
    return None if is_object else argument(node, 0)


def _of_value(node: cst.BaseExpression, value: Value | None) -> Callee:
    found = function_behind(value)
    return Callee(node, *found) if found else Callee(node)


@memoised(())
def callees(node: cst.BaseExpression | cst.FunctionDef) -> list[Callee]:
    """Returns what may run when an expression is called. A parameter is not traced to the callers."""
    if isinstance(node, cst.FunctionDef | cst.Lambda):
        return [Callee(node, function_of(node))]
    if is_name(node, "None"):
        return []
    if parts := operands(node):
        return [callee for part in parts for callee in callees(part)]
    if type(node) is cst.Call:
        return _made_by(node)
    value = value_of(node)
    sources = [] if isinstance(value, Instance | Class) else definitions(node)
    expressions = [source for source in sources if not isinstance(source, cst.Param)]
    if expressions and len(expressions) == len(sources):
        return [callee for source in expressions for callee in callees(source)] or [Callee(node)]
    if value is None and type(node) is cst.Attribute and not sources:
        return _on_unknown_receiver(node)
    if type(node) is cst.Attribute and is_opaque(node):
        return [_guess(node)]
    return [_of_value(node, value)]


def _made_by(call: cst.Call) -> list[Callee]:
    if inner := partial_of(call):
        added = tuple(call.args[1:])
        return [callee._replace(arguments=(*callee.arguments, *added)) for callee in callees(inner)]
    value = value_of(call)
    wrapped = [arg.value for arg in call.args if not arg.star and _is_function(arg.value)]
    if wrapped:
        inside = (callee for function in wrapped for callee in callees(function))
        return [callee._replace(wrappers=(*callee.wrappers, call)) for callee in inside]
    maker = None if isinstance(value, Instance) else callee_of(call)
    if maker and is_own(maker):
        made = [callee for result in maker.returned for callee in callees(result) if callee.function]
        return made or [Callee(call)]
    return [_of_value(call, value)]


def _is_function(node: cst.BaseExpression) -> bool:
    if type(node) is cst.Call:
        return partial_of(node) is not None or any(_is_function(arg.value) for arg in node.args[:1])
    return isinstance(value_of(node), Function | Method)


def _on_unknown_receiver(node: cst.Attribute) -> list[Callee]:
    name = node.attr.value
    found = []
    for receiver in possible_values(node.value):
        if receiver is not None:
            found.append(_of_value(node, member(receiver, name)))
        else:
            found.append(_guess(node))
    return list(dict.fromkeys(found))


def _guess(node: cst.Attribute) -> Callee:
    """Returns the project's one method of the name, unless the call is in its class and so only delegates."""
    method = sole_method(node.attr.value)
    if method is None or method.cls is enclosing_class(node):
        return Callee(node)
    return Callee(node, method, True, is_guess=True)


@memoised()
def sole_method(name: str) -> Function | None:
    """Returns the project's one method of a name that libraries' objects seldom have. Overrides aside."""
    if name in project().catalogue["common-methods"]:
        return None
    root: Function | None = None
    for method in methods_named(name):
        if root is None or (method.cls and root.cls and method.cls in mro(root.cls)):
            root = method
        elif not (method.cls and root.cls in mro(method.cls)):
            return None
    return root


def lambda_call(function: Function | None) -> cst.Call | None:
    """Returns the call that is all of a lambda's body."""
    body = function.node.body if function else None
    return body if type(body) is cst.Call else None


@memoised(())
def work_of(node: cst.BaseExpression | cst.FunctionDef) -> list[Callee]:
    """Returns `callees`, with a lambda that only calls something replaced by what it calls.

    A lambda stays if its call's arguments do work of their own.
    """
    found = []
    for callee in callees(node):
        call = lambda_call(callee.function)
        if call is None or any(isinstance(arg.value, cst.Call | cst.Await | cst.Lambda) for arg in call.args):
            found.append(callee)
            continue
        for inner in work_of(call.func):
            arguments, wrappers = (*inner.arguments, *call.args), (*inner.wrappers, *callee.wrappers)
            found.append(inner._replace(arguments=arguments, wrappers=wrappers))
    return found


def is_abstract(function: Function) -> bool:
    """Returns whether a method leaves its work to subclasses."""
    if function.cls is None or type(function.node) is cst.Lambda:
        return False
    body = statements(function.node.body)
    work = [line for line in body if not isinstance(getattr(line, "value", None), (*STRINGS, cst.Ellipsis))]
    if not work or "abstractmethod" in decorator_names(function):
        return True
    raised = work[0].exc if type(work[0]) is cst.Raise else None
    return last_name(raised.func if type(raised) is cst.Call else raised) == "NotImplementedError"


def overrides(method: Function) -> list[Function]:
    """Returns the methods of the project's subclasses that replace a method."""
    derived = subclasses(method.cls) if method.cls else ()
    found = (find_method(cls, method.name) for cls in derived)
    return [override for override in dict.fromkeys(found) if override and override is not method]

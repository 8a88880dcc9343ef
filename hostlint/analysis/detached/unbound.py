"""Instance methods that are taken without an instance, and the calls that then lack one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.flow import destinations
from hostlint.analysis.detached.spelling import is_among, is_near
from hostlint.analysis.timers.registrations import registration
from hostlint.engine.triggers import Trigger
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import decorator_names, find_method, method_kind, mro, self_class
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import all_imports, imported_file
from hostlint.resolve.names import names_of
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class, Function, Module, scope_of, word_pattern
from hostlint.resolve.signatures import Arguments, arguments_of, mismatch, parameters_of, slots
from hostlint.resolve.values import External, Instance, Method, Value
from hostlint.source.syntax import argument, call_of, dotted, last_name, receiving_call

_FROM_CLASS = re.compile(
    r"([A-Z](?:[a-z]\w*|[A-Z\d]{0,3}(?<!\w{5})))\.([a-z_]\w*)\b(?!\(\s*self\b|[ \t]*=[^=]|\.)"
)
_FROM_TYPE = re.compile(r"\.__func__\b|(?:type\(\w+\)|__class__)\.[a-z]\w*\b(?!\(\s*self\b)")
_DECORATED = re.compile(r"@([\w.]+)")
_TAKES_SELF = re.compile(r"def \w+\(\s*self\b")
_REGISTERS = r"regist|subscri|handle|listen|hook|command|schedul|connect|route|every|job|task|on_|\bon\b"
_KEEPS = re.compile(r"\.(?:append|add|insert|setdefault)\(|\] = ")
_TABLE = r"\w+(?::[^=\n]*)? = (?:[\[{(]|dict\()"
_INDENTS = ("  ", "    ", r"\t")
_HARMLESS_DECORATORS = {"override", "final", "abstractmethod", "callback"}
_LITERALS = {External(f"{name}()") for name in ("str", "int", "float", "list", "dict", "tuple", "set")}


class Lost(NamedTuple):
    """`at` is the call without an instance, or the argument with which the method is registered."""

    at: cst.CSTNode
    caller: cst.CSTNode | None = None


def triggers(checked: Project) -> list[Trigger]:
    packages = "|".join(
        {name.partition(".")[0]: 0 for name in checked.catalogue["registering-decorators"].patterns}
    )
    tables = [rf"^{indent}(?:async )?def .*\n(?:(?:[ \t#].*)?\n)*{indent}{_TABLE}" for indent in _INDENTS]
    return [
        Trigger(r"(?:[A-Z][a-z]\w*|\b[A-Z][A-Z\d]{0,3})\.[a-z_]", spots=_class_spots),
        Trigger(r"\.__func__\b|(?:type\(\w+\)|__class__)\.[a-z]", spots=lambda one: one.offsets(_FROM_TYPE)),
        Trigger("|".join(tables), spots=_table_spots),
        Trigger(r"^[ \t]+@", rf"\b(?:{packages})\b", _decorator_spots),
        Trigger(rf"^[ \t]+@[\w.]*(?:{_REGISTERS})", spots=_decorator_spots),
    ]


@memoised(())
def _class_spots(module: Module) -> list[int]:
    """Where `Name.word` may be an instance method. Only files that define such a method are outlined."""
    text, found = module.source.text, []
    for match in _FROM_CLASS.finditer(text):
        start = match.start()
        while start and (text[start - 1].isalnum() or text[start - 1] in "_."):
            start -= 1
        spelt = text[start : match.end(1)]
        if not spelt.startswith(("self.", ".")) and _may_be_method(module, spelt, match[2]):
            found += [start] * module.source.is_code(start)
    return found


def _named(module: Module, spelt: str) -> Value | None:
    value: Value | None = module
    for part in spelt.split("."):
        value = value and member(value, part)
    return value


@memoised(False)
def _may_be_method(module: Module, spelt: str, name: str) -> bool:
    first = spelt.partition(".")[0]
    workspace = project().workspace
    files = [module.path] if f"class {first}" in module.source.text else _files_behind(module, first)
    is_there = any(workspace.mentions(path, f"def {name}(") or _passes_on(path, spelt) for path in files)
    value = _named(module, spelt) if is_there else None
    function = find_method(value, name) if isinstance(value, Class) else None
    if function is None:
        return False
    decorators = function.piece.text[: function.piece.cut.head - function.piece.cut.start]
    return not (function.is_piece and re.search(r"classmethod|staticmethod|property", decorators))


def _passes_on(path: str, spelt: str) -> bool:
    """Whether a package may only re-export the class."""
    return path.endswith("__init__.py") and not project().workspace.mentions(path, f"class {spelt.rpartition('.')[2]}")


@memoised(())
def _files_behind(module: Module, alias: str) -> list[str]:
    if not word_pattern(alias, r"[ 	]*(?:[,)#
])").search(module.source.text):
        return []
    return [
        path for one in all_imports(module) if one.alias == alias and (path := imported_file(module, one))
    ]


def _table_spots(module: Module) -> Iterator[int]:
    for cls in (piece.opens for piece in module.pieces if piece.opens):
        methods: set[str] = set()
        for piece in cls.pieces:
            if piece.cut.kind == "def":
                methods.add(piece.cut.name)
            elif piece.cut.kind == "simple" and not methods.isdisjoint(re.findall(r"\w+", piece.masked)):
                yield piece.cut.head


@memoised(())
def _decorator_spots(module: Module) -> list[int]:
    text, known = module.source.text, project().catalogue["registering-decorators"].words
    found = []
    for match in _DECORATED.finditer(text):
        word = match[1].rpartition(".")[2]
        is_known = word in known or f" as {word}\n" in text
        if (
            (is_known or re.search(_REGISTERS, match[1]))
            and _TAKES_SELF.match(text, text.find("def ", match.end()))
            and module.source.is_code(match.start())
            and (is_known or _may_keep(module, match[1]))
        ):
            found.append(match.start())
    return found


@memoised(False)
def _may_keep(module: Module, decorator: str) -> bool:
    """Whether the text of a decorator of the project puts something into a container."""
    value = _named(module, decorator)
    function = value.function if isinstance(value, Method) else value
    return isinstance(function, Function) and bool(_KEEPS.search(function.module.source.masked, *function.span))


def _is_plain_method(function: Function) -> bool:
    places = slots(parameters_of(function.node.params))
    return method_kind(function) == "instance" and bool(places) and places[0].name in ("self", "this")


def unbound_method(node: cst.Name | cst.Attribute) -> Function | None:
    """The instance method that an expression takes from its class, with no instance bound to it."""
    is_by_name = False
    if isinstance(node, cst.Name):
        scope = scope_of(node)
        is_likely = isinstance(scope, Class) and not scope.outer and bool(bindings_in(scope, node.value))
    elif node.attr.value == "__func__":
        is_likely = True
    elif last_name(getattr(node.value, "func", node.value)) in ("type", "__class__"):
        is_likely = node.attr.value[0].islower() and isinstance(value_of(node.value), Class)
    else:
        is_likely = is_by_name = is_near(module_of(node), node.attr.value, _class_spots(module_of(node)))
    function = value_of(node) if is_likely else None
    if not isinstance(function, Function) or not _is_plain_method(function):
        return None
    if set(decorator_names(function)) - _HARMLESS_DECORATORS or (function.cls and function.cls.node.keywords):
        return None
    return function if not is_by_name or is_among(node, _class_spots) else None


def _lacks_instance(function: Function, given: Arguments, first: cst.BaseExpression | None) -> bool:
    """The arguments would suit the bound method, and the first one cannot be the instance."""
    params, held = function.node.params, value_of(first) if first else None
    is_own = isinstance(held, Instance) and function.cls in mro(held.cls)
    if is_own or (first and self_class(first)) or mismatch(parameters_of(params, bound=True), given):
        return False
    is_whole = function.cls is not None and all(isinstance(one, Class) for one in mro(function.cls))
    return bool(mismatch(parameters_of(params), given)) or (held in _LITERALS and is_whole)


def lost_at(origin: cst.CSTNode, function: Function) -> Lost | None:
    """The first place where the plain function that `origin` holds gets no instance."""
    for node in destinations(origin):
        if (call := call_of(node)) and _lacks_instance(function, arguments_of(call.args), argument(call, 0)):
            return Lost(call)
        found = registration(receiving) if (receiving := receiving_call(node)) else None
        given = found.arguments if found and found.callback is node else None
        if found and given and _lacks_instance(function, given, None):
            return Lost(node, found.call.func)
    return None


def lost_by_decorator(decorator: cst.Decorator, function: Function) -> Lost | None:
    """A decorator that keeps the method while its class is being made, and calls it with no instance."""
    cls, applied = function.cls, decorator.decorator
    if cls is None or cls.node.decorators or cls.node.keywords or not _is_plain_method(function):
        return None
    if not _decorator_spots(function.module) or function.parameters[0].name.value != "self":
        return None
    callee = applied.func if type(applied) is cst.Call else applied
    if project().catalogue["registering-decorators"].has_any(names_of(callee)):
        lost: Lost | None = Lost(applied, callee)
    else:
        behind = function_behind(value_of(applied)) if re.search(_REGISTERS, dotted(callee) or "") else None
        places = slots(parameters_of(behind[0].node.params, behind[1])) if behind else []
        lost = lost_at(places[0].node, function) if places and places[0].node else None
    return lost if lost and is_among(decorator, _decorator_spots) else None

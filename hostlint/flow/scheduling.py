"""Calls that hand a callback to a timer, a thread or a task, as the catalogue describes them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

import libcst as cst

from hostlint.config.timers import Timer
from hostlint.flow.backward import possible_values
from hostlint.flow.naming import is_opaque
from hostlint.resolve.bindings import Imported, bindings_of
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import all_imports
from hostlint.resolve.names import names_of, value_names
from hostlint.resolve.pieces import module_of
from hostlint.resolve.references import methods_named
from hostlint.resolve.scopes import Class, Function, Module, enclosing_class
from hostlint.resolve.signatures import Arguments, arguments_of
from hostlint.resolve.values import External, Instance, Method
from hostlint.source.syntax import argument, is_name, last_name, string
from hostlint.source.tree import parent


class Registration(NamedTuple):
    """`callback` is the argument that holds it or, for a decorator, the `def` below.

    Where `timer.coroutine` is "object", the argument is a coroutine object, such as `poll()`.
    """

    timer: Timer
    call: cst.Call
    callback: cst.BaseExpression | cst.FunctionDef

    @property
    def packed(self) -> cst.BaseExpression | None:
        """The sequence of arguments, as in `args=(x,)`."""
        timer = self.timer
        return argument(self.call, timer.packed_at, timer.packed[0]) if timer.arguments == "packed" else None

    @property
    def forwarded(self) -> list[cst.Arg]:
        """The arguments that follow the callback and are passed on to it."""
        timer, args = self.timer, self.call.args
        if not timer.arguments.startswith("rest"):
            return []
        after = next((index for index, arg in enumerate(args) if arg.value is self.callback), len(args))
        rest = [arg for arg in args[after + 1 :] if not arg.keyword and arg.star != "**"]
        named = [arg for arg in args if arg.star == "**" or (arg.keyword and arg.value is not self.callback)]
        named = [arg for arg in named if last_name(arg.keyword) not in timer.options]
        return rest if timer.arguments == "rest" else rest + named

    @property
    def stray_keywords(self) -> list[cst.Name]:
        """The keywords that are not the timer's own, if it passes only positional arguments on."""
        timer, args = self.timer, self.call.args
        is_positional = any(arg.value is self.callback and not arg.keyword for arg in args)
        named = (arg.keyword for arg in args if timer.arguments == "rest" and is_positional)
        return [keyword for keyword in named if keyword and keyword.value not in timer.options]

    @property
    def arguments(self) -> Arguments | None:
        """What the callback will be called with, `timer.gets` first. None if that is not known."""
        timer = self.timer
        if timer.arguments == "unknown":
            return None
        given = self._unpacked() if timer.arguments == "packed" else arguments_of(self.forwarded)
        return given._replace(positional=given.positional + len(timer.gets))

    def _unpacked(self) -> Arguments:
        timer, packed = self.timer, self.packed
        spread = any(arg.star for arg in self.call.args)
        count, more = 0, spread if packed is None else not is_name(packed, "None")
        if isinstance(packed, cst.Tuple | cst.List):
            count = sum(type(element) is cst.Element for element in packed.elements)
            more = count < len(packed.elements)
        position = None if timer.packed_at is None else timer.packed_at + 1
        named = argument(self.call, position, *timer.packed[1:])
        if type(named) is not cst.Dict:
            return Arguments(count, (), more, spread if named is None else not is_name(named, "None"))
        keys = [string(getattr(element, "key", None)) for element in named.elements]
        return Arguments(count, tuple(filter(None, keys)), more, None in keys)


@memoised({})
def _timers_by_word() -> dict[str, list[Timer]]:
    found: dict[str, list[Timer]] = {}
    for timer in project().catalogue.timers:
        for word in timer.words:
            found.setdefault(word, []).append(timer)
    return found


@memoised()
def registration(call: cst.Call) -> Registration | None:
    """Returns the timer, thread or task that a call sets up, if its callback can be found."""
    timer = timer_of(call.func) if call.args or type(parent(call)) is cst.Decorator else None
    if timer is None:
        return None
    if timer.decorator:
        decorator = parent(call)
        below = parent(decorator) if type(decorator) is cst.Decorator else None
        return Registration(timer, call, below) if type(below) is cst.FunctionDef else None
    first = argument(call, 0) if timer.callback in (1, 2) and timer.kind == "timer" else None
    if (
        first
        and not timer.names.has_any(names_of(call.func))
        and isinstance(value_of(first), Function | Method)
    ):
        return None  # a namesake that takes its callback first
    callback = argument(call, timer.callback, *timer.keywords)
    return Registration(timer, call, callback) if callback and not is_name(callback, "None") else None


@memoised()
def timer_of(callee: cst.CSTNode) -> Timer | None:
    """Returns the catalogue's entry for a function, whether it is called here or not."""
    by_word = _timers_by_word()
    if last_name(callee) not in by_word and not _may_be_alias(callee):
        return None
    names, value, module = names_of(callee), value_of(callee), module_of(callee)
    if isinstance(value, Class) and (find_method(value, "__init__") or find_method(value, "run")):
        names = [value.qualname]
    elif isinstance(value, Instance):
        return None
    spellings = dict.fromkeys((last_name(callee), *(name.rpartition(".")[2] for name in names)))
    timers = [
        timer
        for word in spellings
        for timer in by_word.get(word, ())
        if word in timer.functions or (type(callee) is cst.Attribute and word == callee.attr.value)
    ]
    if named := next((timer for timer in timers if timer.names.has_any(names)), None):
        return named
    if type(callee) is not cst.Attribute or isinstance(value, Function | Method | Class):
        return None
    return _by_receiver(callee, timers) or _by_method(callee, timers, module)


def _may_be_alias(callee: cst.CSTNode) -> bool:
    """Returns whether it can be a timer under another name: a subclass, an `import as`, an assignment."""
    if not last_name(callee).islower():
        return last_name(callee) != ""
    bindings = bindings_of(callee) if type(callee) is cst.Name else ()
    return any(
        binding.what.member in _timers_by_word()
        if isinstance(binding, Imported)
        else type(binding) is cst.Name
        for binding in bindings
    )


def _by_receiver(callee: cst.Attribute, timers: list[Timer]) -> Timer | None:
    """Returns the entry for a method whose receiver is traced to its class, where the class decides."""
    trusted = [timer for timer in timers if timer.on_error == "propagates"]
    receivers = possible_values(callee.value) if trusted else ()
    names = [f"{name}.{callee.attr.value}" for receiver in receivers for name in value_names(receiver)]
    return next((timer for timer in trusted if timer.names.has_any(names)), None)


def _by_method(callee: cst.Attribute, timers: list[Timer], module: Module) -> Timer | None:
    """Returns the most specific entry that fits a method which the names do not settle."""
    base = callee.value
    receiver = last_name(base.func if type(base) is cst.Call else base).lstrip("_")
    spelled = f"{receiver.lower()}.{callee.attr.value}"
    fits = [
        (("." in method) + bool(timer.imports), timer)
        for timer in timers
        for method in timer.methods
        if (_fits(spelled, method) if "." in method else method == callee.attr.value)
        and (not timer.imports or _imports_any(module, timer.imports))
    ]
    weight, timer = max(fits, key=lambda fit: fit[0], default=(0, None))
    # A bare method name is too little if the project has a scheduler of its own with such a method.
    is_loop = receiver.lower() in project().catalogue["event-loops"]
    if (
        not weight
        and receiver[:1].isupper()
        and not receiver.isupper()
        and isinstance(value_of(base), External)
        and type(base) is not cst.Call
    ):
        return None  # a class method of some other library
    is_doubtful = timer and not weight and (value_of(callee) is None or is_opaque(callee)) and not is_loop
    others = (method.cls for method in methods_named(callee.attr.value)) if is_doubtful else ()
    return None if any(cls is not enclosing_class(callee) for cls in others) else timer


def _fits(spelled: str, method: str) -> bool:
    receiver, _, name = method.rpartition(".")
    return fnmatchcase(spelled, f"{receiver.lower()}.{name}")


def _imports_any(module: Module, packages: Iterable[str]) -> bool:
    imported = {found.module.partition(".")[0] for found in all_imports(module) if not found.level}
    return not imported.isdisjoint(packages)

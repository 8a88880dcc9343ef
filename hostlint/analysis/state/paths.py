"""What a path expression is made of, through the variables, attributes and helpers that build it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.definitions import definitions, has_body, holder_class, words_in
from hostlint.analysis.state.sources import is_listed
from hostlint.semantic import Module, callee_of, home_of, memoised, module_of, names_of, self_class
from hostlint.source.syntax import STRINGS, is_name, last_name, one_line, string, subscripts
from hostlint.source.tree import children, find

_SAME_PATH = {
    *("Path", "str", "fspath", "expanduser", "expandvars", "resolve", "absolute", "abspath", "realpath"),
    "normpath",
}
_TEMPORARY_CALLS = {"mkstemp", "mkdtemp", "mktemp", "NamedTemporaryFile", "TemporaryDirectory"}
_SHORT_HELPER = 12
_FILE_NAME = re.compile(r"[\w.-]*\w\.\w+\Z")


class PathParts(NamedTuple):
    words: frozenset[str] = frozenset()
    """The words in all of its names and strings."""
    own_words: frozenset[str] = frozenset()
    """Those that speak of the file rather than of its folder."""
    identities: frozenset[object] = frozenset()
    """Two paths that share one of these are taken for the same file."""
    parameters: tuple[cst.Param, ...] = ()
    """The parameters that name the file."""
    symbols: tuple[tuple[Module, str], ...] = ()
    """The module-level names under which other modules may know the file."""
    is_shipped: bool = False
    is_temporary: bool = False

    def as_folder(self) -> "PathParts":
        return PathParts(self.words, is_shipped=self.is_shipped, is_temporary=self.is_temporary)


def combined(every: Iterable[PathParts]) -> PathParts:
    parts = list(every)
    return PathParts(
        frozenset(word for part in parts for word in part.words),
        frozenset(word for part in parts for word in part.own_words),
        frozenset(one for part in parts for one in part.identities),
        tuple(one for part in parts for one in part.parameters),
        tuple(one for part in parts for one in part.symbols),
        any(part.is_shipped for part in parts),
        any(part.is_temporary for part in parts),
    )


def _named(text: str, *identities: object) -> PathParts:
    words = frozenset(words_in(text))
    return PathParts(words, words, frozenset(identities))


def _member_of(folder: PathParts) -> PathParts:
    """A file whose name is computed goes by its folder."""
    return folder.as_folder()._replace(identities=frozenset(("in", one) for one in folder.identities))


def _joined(node: cst.BaseExpression, parts: list[cst.BaseExpression]) -> PathParts:
    *folders, last = map(parts_of, parts)
    same_code = _named("", (module_of(node), one_line(node)))
    is_named = any(isinstance(one, str) for one in last.identities)
    member = [] if is_named or not folders else [_member_of(folders[-1])]
    return combined([*(folder.as_folder() for folder in folders), last, same_code, *member])


def _text(node: cst.BaseExpression) -> PathParts:
    fields = [field.expression for field in find(node, cst.FormattedStringExpression)]
    text = string(node) or "*".join(part.value for part in find(node, cst.FormattedStringText))
    name = re.split(r"[/\\]", text)[-1]
    file_name = _FILE_NAME.search(name) or (not fields and name.strip("."))
    own = _named(
        name, *([name] if file_name else []), *([(module_of(node), one_line(node))] if fields else [])
    )
    return combined([_named(text).as_folder(), own, *(parts_of(field).as_folder() for field in fields)])


def _variable(node: cst.Name | cst.Attribute) -> PathParts:
    name = last_name(node)
    if name in ("__file__", "__path__"):
        return PathParts(is_shipped=True)
    found = definitions(node)
    parts = [_named(name), *map(parts_of, found)]
    if type(node) is cst.Attribute and (cls := holder_class(node)):
        parts.append(_named("", (cls, name)))
    elif type(node) is cst.Attribute and not found:
        holder = parts_of(node.value)
        folder = holder.as_folder()._replace(
            words=holder.words if name in ("parent", "parents") else frozenset()
        )
        parts += [_named("", (module_of(node), one_line(node))), holder if name == "name" else folder]
    elif found and (isinstance(node, cst.Attribute) or isinstance(home_of(node), Module)):
        symbol = module_of(found[0]), name
        parts.append(PathParts(identities=frozenset([found[0]]), symbols=(symbol,)))
    return combined(parts)


def _call(node: cst.Call) -> PathParts:
    name, args = last_name(node.func), [arg.value for arg in node.args]
    receiver = [node.func.value] if type(node.func) is cst.Attribute else []
    if name in _TEMPORARY_CALLS or is_listed(node, "package-data"):
        return PathParts(is_temporary=name in _TEMPORARY_CALLS, is_shipped=name not in _TEMPORARY_CALLS)
    if name in _SAME_PATH and len(args or receiver) == 1:
        return parts_of((args or receiver)[0])
    if name in ("join", "joinpath", "with_name", "Path") and args:
        return _joined(node, [*receiver, *args])
    if name in ("glob", "rglob", "iterdir") and receiver and "glob.glob" not in names_of(node.func):
        return _member_of(parts_of(receiver[0]))
    if name in ("sorted", "list") and args:
        return parts_of(args[0])
    if name in ("with_suffix", "format") and receiver:
        return combined([parts_of(receiver[0]), *(_named(string(arg) or "") for arg in args)])
    if (helper := callee_of(node)) and has_body(helper):
        is_short = len(find(helper.node.body, cst.Call)) <= _SHORT_HELPER
        returned = combined(map(parts_of, helper.returned if is_short else ()))
        named = [parts_of(arg) if returned.parameters else parts_of(arg).as_folder() for arg in args]
        if returned.parameters and any(part.identities for part in named):
            return combined([_named(name), returned.as_folder(), *named])
        own = _named(name, helper)._replace(symbols=((helper.module, name),))
        return combined([own, returned._replace(parameters=()), *named])
    is_module = bool(receiver) and any("." not in one for one in names_of(receiver[0]))
    others = [*([] if is_module else receiver), *args]
    return combined([_named(name), *(parts_of(one).as_folder() for one in others)])


@memoised(PathParts())
def parts_of(node: cst.CSTNode) -> PathParts:
    if isinstance(node, cst.Param):
        named = _named(node.name.value, (module_of(node), node.name.value))._replace(parameters=(node,))
        return combined([named, parts_of(node.default)]) if node.default else named
    if isinstance(node, STRINGS):
        return _text(node)
    if isinstance(node, cst.Name | cst.Attribute):
        return PathParts() if is_name(node, "None") or self_class(node) else _variable(node)
    if isinstance(node, cst.Call):
        return _call(node)
    if isinstance(node, cst.BinaryOperation):
        if type(node.operator) is cst.Add and (string(node.right) or "").startswith("."):
            suffixed = _named(string(node.right) or "", (module_of(node), one_line(node)))
            return combined([parts_of(node.left).as_folder(), suffixed])
        return _joined(node, [node.left, node.right])
    if isinstance(node, cst.Subscript):
        inner = combined(
            [*map(parts_of, subscripts(node)), parts_of(node.value)._replace(words=frozenset())]
        ).as_folder()
        return combined([inner, _named(last_name(node.value), (module_of(node), one_line(node)))])
    alternatives = (node.body, node.orelse) if isinstance(node, cst.IfExp) else children(node)
    return combined(map(parts_of, alternatives))

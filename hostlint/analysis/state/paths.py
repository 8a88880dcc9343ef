"""What a path expression is made of, through the variables, attributes and helpers that build it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.sources import is_call_to, is_method_call
from hostlint.flow import definitions, holder_class, is_own, operands, taken_from
from hostlint.resolve.constants import constant_text
from hostlint.semantic import (
    Class,
    External,
    Module,
    attribute_stores,
    callee_of,
    home_of,
    memoised,
    module_of,
    mro,
    project,
    self_class,
    value_of,
)
from hostlint.source.syntax import STRINGS, is_name, last_name, one_line, string, subscripts
from hostlint.source.tree import children, executed, find

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_in(name: str) -> frozenset[str]:
    """Returns the words of a name or a file name, in lower case and in the singular."""
    found = (word.lower() for word in _WORD.findall(name))
    return frozenset(word if word.endswith(("ss", "us")) else word.removesuffix("s") for word in found)


def says(words: Iterable[str], key: str) -> bool:
    """Returns whether one of some words is in one of the catalogue's lists."""
    return project().catalogue[key].has_any(words)


class PathParts(NamedTuple):
    words: frozenset[str] = frozenset()
    """The words in all of its names and strings."""
    own_words: frozenset[str] = frozenset()
    """Those that speak of the file rather than of its folder."""
    identities: frozenset[object] = frozenset()
    """Two paths that share one of these are taken for the same file. A string is the file's name."""
    parameters: tuple[cst.Param, ...] = ()
    """The parameters that name the file."""
    symbols: tuple[tuple[Module, str], ...] = ()
    """The module-level names under which other modules may know the file."""
    is_shipped: bool = False
    is_temporary: bool = False
    is_computed: bool = False
    """Its name has a variable part, so it is one of many."""

    def as_folder(self) -> "PathParts":
        return PathParts(self.words, is_shipped=self.is_shipped, is_temporary=self.is_temporary)


def combined(every: Iterable[PathParts]) -> PathParts:
    """Returns the parts of a path that is made of all of these."""
    parts = list(every)
    return PathParts(
        frozenset(word for part in parts for word in part.words),
        frozenset(word for part in parts for word in part.own_words),
        frozenset(identity for part in parts for identity in part.identities),
        tuple(dict.fromkeys(parameter for part in parts for parameter in part.parameters)),
        tuple(dict.fromkeys(symbol for part in parts for symbol in part.symbols)),
        any(part.is_shipped for part in parts),
        any(part.is_temporary for part in parts),
        any(part.is_computed for part in parts),
    )


def _named(text: str, *identities: object) -> PathParts:
    return PathParts(words_in(text), words_in(text), frozenset(identities))


def _same_code(node: cst.BaseExpression) -> tuple[Module, str]:
    return module_of(node), one_line(node)


def _member_of(folder: PathParts) -> PathParts:
    """Returns the parts of a file whose name is computed, which goes by its folder."""
    identities = frozenset(("in", identity) for identity in folder.identities)
    return folder.as_folder()._replace(identities=identities, symbols=folder.symbols)


def _is_in_folder(identity: object) -> bool:
    return isinstance(identity, tuple) and identity[0] == "in"


def _joined(node: cst.BaseExpression, parts: list[cst.BaseExpression]) -> PathParts:
    *folders, last = map(parts_of, parts)
    is_named = any(isinstance(identity, str) for identity in last.identities)
    if last.is_computed and not is_named:  # `{key}.json` is another file in each folder
        last = last._replace(identities=frozenset())
    member = [] if is_named or not folders else [_member_of(folders[-1])]
    return combined(
        [*(folder.as_folder() for folder in folders), last, _named("", _same_code(node)), *member]
    )


def _text(node: cst.BaseExpression) -> PathParts:
    fields = [field.expression for field in find(node, cst.FormattedStringExpression)]
    pieces = (part for part in executed(node) if isinstance(part, cst.BaseFormattedStringContent))
    text = string(node) or "".join(
        getattr(part, "value", None) or constant_text(getattr(part, "expression", None)) or "*"
        for part in pieces
    )
    name = text.replace("\\", "/").rpartition("/")[2]
    stem = name.rpartition(".")[0] or name
    is_file_name = any(map(str.isalnum, stem)) and ("." in name or not fields)
    own = _named(name, *([name] if is_file_name else []), *([_same_code(node)] if fields else []))
    own = own._replace(is_computed=bool(fields) and "*" in name)
    return combined([_named(text).as_folder(), own, *(parts_of(field).as_folder() for field in fields)])


def _declaring_class(cls: Class, name: str) -> Class:
    bases = [base for base in mro(cls) if isinstance(base, Class) and attribute_stores(base, name)]
    return bases[-1] if bases else cls


def _variable(node: cst.Name | cst.Attribute) -> PathParts:
    name = last_name(node)
    if name in ("__file__", "__path__"):
        return PathParts(is_shipped=True)
    whole = taken_from(node)
    found = [whole] if whole else definitions(node)
    parts = [_named(name), *map(parts_of, found)]
    if type(node) is cst.Attribute and (cls := holder_class(node)):
        symbol = cls.module, cls.name
        parts.append(
            PathParts(identities=frozenset([(_declaring_class(cls, name), name)]), symbols=(symbol,))
        )
    elif type(node) is cst.Attribute and not found:
        holder = parts_of(node.value)
        folder = holder.as_folder()._replace(words=holder.words if name.startswith("parent") else frozenset())
        parts += [_named("", _same_code(node)), holder if name == "name" else folder]
    elif found and (isinstance(node, cst.Attribute) or isinstance(home_of(node), Module)):
        parts.append(PathParts(identities=frozenset([found[0]]), symbols=((module_of(found[0]), name),)))
    return combined(parts)


def _helper_call(node: cst.Call, args: list[cst.BaseExpression]) -> PathParts | None:
    helper = callee_of(node)
    if helper is None or not is_own(helper) or helper.name == "__init__":
        return None
    returned = combined(map(parts_of, helper.returned))
    has_own_name = any(isinstance(identity, str) for identity in returned.identities)
    named = [
        parts_of(arg)
        if returned.parameters or (constant_text(arg) and not has_own_name)
        else parts_of(arg).as_folder()
        for arg in args
    ]
    if any(isinstance(identity, str) for part in named for identity in part.identities):
        return combined([_named(helper.name), returned.as_folder(), *named])
    if returned.parameters and not any(map(_is_in_folder, returned.identities)):  # it only tidies a path
        return combined([returned._replace(parameters=()), *named])
    own = _named(helper.name, helper)._replace(symbols=((helper.module, (helper.cls or helper).name),))
    return combined([own, returned._replace(parameters=()), *named])


def _call(node: cst.Call) -> PathParts:
    name, args = last_name(node.func), [arg.value for arg in node.args]
    receiver = [node.func.value] if type(node.func) is cst.Attribute else []
    if is_call_to(node, "temporary-files"):
        return PathParts(is_temporary=True)
    if is_call_to(node, "package-data"):
        return PathParts(is_shipped=True)
    if is_call_to(node, "same-path-calls") and len(args or receiver) == 1:
        return parts_of((args or receiver)[0])
    if is_call_to(node, "path-joiners") and args:
        return _joined(node, [*receiver, *args])
    if is_method_call(node, "folder-listers") and not isinstance(value_of(receiver[0]), Module | External):
        return _member_of(parts_of(receiver[0]))
    if name in ("with_suffix", "format") and receiver:
        return combined([parts_of(receiver[0]), *(_named(string(arg) or "") for arg in args)])
    if found := _helper_call(node, args):
        return found
    file_names = [parts_of(arg) for arg in args[-1:] if "." in (constant_text(arg) or "")]
    return combined(
        [_named(name), *file_names, *(parts_of(other).as_folder() for other in (*receiver, *args))]
    )


@memoised(PathParts())
def parts_of(node: cst.CSTNode) -> PathParts:
    """Returns what is known of the file that an expression or parameter names."""
    if isinstance(node, cst.Param):
        name = node.name.value
        is_telling = not all(says([word], "path-words") for word in words_in(name))
        named = _named(name, *([(module_of(node), name)] if is_telling else []))._replace(parameters=(node,))
        return combined([named, parts_of(node.default)]) if node.default else named
    if isinstance(node, STRINGS):
        return _text(node)
    if isinstance(node, cst.Name | cst.Attribute):
        return PathParts() if is_name(node, "None") or self_class(node) else _variable(node)
    if isinstance(node, cst.BinaryOperation):
        if type(node.operator) is cst.Add and (suffix := string(node.right) or "").startswith("."):
            return combined([parts_of(node.left).as_folder(), _named(suffix, _same_code(node))])
        return _joined(node, [node.left, node.right])
    if isinstance(node, cst.Subscript):
        inner = combined([*map(parts_of, subscripts(node)), parts_of(node.value)._replace(words=frozenset())])
        return combined([inner.as_folder(), _named(last_name(node.value), _same_code(node))])
    if isinstance(node, cst.BaseExpression) and (parts := operands(node)):
        return combined(map(parts_of, parts))
    return _call(node) if isinstance(node, cst.Call) else combined(map(parts_of, children(node)))

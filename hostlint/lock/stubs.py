"""Cuts a module down to a stub.

Declarations stay. Of a function's body only the lines stay that its signature does not speak for: the
attributes it sets, what it returns, where it passes on `*args` and `**kwargs`,
and the variables behind these. The resolver then draws the same conclusions from the stub as from the
source, and the stub does not depend on how much one release of hostlint can infer.
"""

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from hostlint.lock.expressions import HOLE, Detail, arguments, parameters, reduced, type_parameters, whole
from hostlint.source.imports import Import, parse_imports
from hostlint.source.syntax import ImportStatement, code, dotted, is_name, last_name, statements
from hostlint.source.text import Source
from hostlint.source.tree import descendants, find

_INDENT = "    "
_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
_REFLECTION = {
    *("setattr", "__setattr__", "__dict__", "globals", "locals", "vars"),
    *("exec", "modules", "import_module", "__all__"),
}
_PLAIN_TYPE = re.compile(r"(?i)(None|bool|bytes|float|int|str|(dict|list|set|tuple)(\[.*\])?)( \| None)?")
Lines = list[str]


def _words(node: cst.CSTNode) -> set[str]:
    return {one.value for one in descendants(node) if type(one) is cst.Name}


def _imports(node: ImportStatement) -> Sequence[Import]:
    return parse_imports(Source("", code(node)).masked.rstrip("; "))


def _import_line(names: Sequence[Import]) -> str:
    spelt = ((one.member or one.full or one.module, one) for one in names)
    parts = (name if one.full or name == one.alias else f"{name} as {one.alias}" for name, one in spelt)
    first = names[0]
    return f"from {'.' * first.level}{first.module} " * bool(first.member) + f"import {', '.join(parts)}"


def _suite(header: str, body: Lines) -> Lines:
    return [f"{header}:", *(_INDENT + line for line in body)] if body else [f"{header}: {HOLE}"]


def _definition(node: cst.FunctionDef | cst.ClassDef, watched: frozenset[str]) -> Lines:
    name = node.name.value + type_parameters(node.type_parameters)
    decorators = [f"@{reduced(one.decorator, 'data')}" for one in node.decorators]
    if isinstance(node, cst.ClassDef):
        bases = arguments([*node.bases, *node.keywords])
        header = f"class {name}({bases})" if bases else f"class {name}"
        return decorators + _suite(header, Declarations().block(node.body))
    header = f"{'async ' * bool(node.asynchronous)}def {name}({parameters(node.params)})"
    header += f" -> {whole(node.returns.annotation)}" if node.returns else ""
    return decorators + _suite(header, _Body(node, watched).lines())


class Declarations:
    """Prints the statements of a module or class."""

    detail: Detail = "data"
    watched: frozenset[str] = frozenset()
    handed_down: frozenset[str] = frozenset()

    def wants(self, target: cst.BaseExpression) -> bool:
        return type(target) is not cst.Subscript

    def test(self, node: cst.BaseExpression) -> str:
        return whole(node)

    def block(self, node: cst.CSTNode) -> Lines:
        return [line for statement in statements(node) for line in self.statement(statement)]

    def statement(self, node: cst.CSTNode) -> Lines:
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            return _definition(node, self.handed_down)
        if isinstance(node, cst.SimpleStatementLine):
            return [line for small in node.body for line in self.statement(small)]
        if isinstance(node, cst.BaseSmallStatement):
            return [*self.walruses(node), *filter(None, [self.simple(node)])]
        clauses = [(header, self.block(body)) for header, body in self.clauses(node)]
        if not any(body for _, body in clauses) and not self.has_wanted_header(node):
            return self.walruses(node)
        while isinstance(node, cst.If) and len(clauses) > 1 and not clauses[-1][1]:
            clauses.pop()
        lines = [line for header, body in clauses for line in _suite(header, body)]
        if isinstance(node, cst.Match):
            lines = _suite(f"match {self.test(node.subject)}", lines)
        return self.walruses(node) + lines

    def walruses(self, node: cst.CSTNode) -> Lines:
        """The assignments that hide in an expression, as statements."""
        return []

    def has_wanted_header(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.With):
            items = node.items
            return any(
                self.is_kept_whole(one) or (one.asname and self.wants(one.asname.name)) for one in items
            )
        if isinstance(node, cst.For):
            return self.wants(node.target) or self.is_kept_whole(node.iter)
        return isinstance(node, cst.If | cst.While) and self.is_kept_whole(node.test)

    def clauses(self, node: cst.CSTNode) -> Iterator[tuple[str, cst.CSTNode]]:
        prefix = "async " if getattr(node, "asynchronous", None) else ""
        match node:
            case cst.If():
                yield f"if {self.test(node.test)}", node.body
                while isinstance(node.orelse, cst.If):
                    node = node.orelse
                    yield f"elif {self.test(node.test)}", node.body
            case cst.While():
                yield f"while {self.test(node.test)}", node.body
            case cst.For():
                yield f"{prefix}for {whole(node.target)} in {self.value(node.iter)}", node.body
            case cst.With():
                items = (self.value(one.item) + _alias(one.asname) for one in node.items)
                yield f"{prefix}with {', '.join(items)}", node.body
            case cst.Try() | cst.TryStar():
                yield "try", node.body
                keyword = "except*" if isinstance(node, cst.TryStar) else "except"
                for one in node.handlers:
                    yield keyword + (f" {whole(one.type)}" if one.type else "") + _alias(one.name), one.body
            case cst.Match():
                for case in node.cases:
                    pattern = " ".join(re.sub(r"(?m)\s#[^\n'\"]*$", "", code(case.pattern)).split())
                    yield f"case {pattern}{' if ...' * bool(case.guard)}", case.body
        for keyword, field in (("else", "orelse"), ("finally", "finalbody")):
            if clause := getattr(node, field, None):
                yield keyword, clause.body

    def is_kept_whole(self, node: cst.CSTNode) -> bool:
        return not (_REFLECTION | self.watched).isdisjoint(_words(node))

    def value(self, node: cst.BaseExpression) -> str:
        return whole(node) if self.is_kept_whole(node) else reduced(node, self.detail)

    def simple(self, node: cst.BaseSmallStatement) -> str:
        if isinstance(node, ImportStatement):
            names = [one for one in _imports(node) if one.alias == "*" or self.wants(cst.Name(one.alias))]
            return _import_line(names) if names else ""
        if isinstance(node, cst.Global | cst.Nonlocal):
            return f"{type(node).__name__.lower()} {', '.join(one.name.value for one in node.names)}"
        if isinstance(node, cst.TypeAlias):
            return f"type {node.name.value}{type_parameters(node.type_parameters)} = {whole(node.value)}"
        if isinstance(node, cst.Del):
            return f"del {whole(node.target)}" if self.is_kept_whole(node) or self.wants(node.target) else ""
        if isinstance(node, cst.Assign | cst.AnnAssign | cst.AugAssign):
            return self.assignment(node)
        return self.action(node)

    def assignment(self, node: cst.Assign | cst.AnnAssign | cst.AugAssign) -> str:
        targets = [one.target for one in node.targets] if isinstance(node, cst.Assign) else [node.target]
        is_whole = self.is_kept_whole(node) or is_name(targets[0], "__slots__")
        if not is_whole and not any(map(self.wants, targets)):
            return ""
        left = " = ".join(map(whole, targets))
        if isinstance(node, cst.AnnAssign):
            left += f": {whole(node.annotation.annotation)}"
            is_whole = is_whole or last_name(node.annotation.annotation) == "TypeAlias"
        if node.value is None:
            return left
        operator = code(node.operator).strip("\\ \t\n") if isinstance(node, cst.AugAssign) else "="
        if not is_whole and isinstance(targets[0], cst.Tuple) and isinstance(node.value, cst.Tuple):
            items = (("*" * (type(one) is cst.StarredElement), one.value) for one in node.value.elements)
            return f"{left} = ({''.join(f'{star}{reduced(item, self.detail)}, ' for star, item in items)})"
        return f"{left} {operator} {whole(node.value) if is_whole else reduced(node.value, self.detail)}"

    def action(self, node: cst.BaseSmallStatement) -> str:
        """A statement that binds nothing."""
        if isinstance(node, cst.Expr) and self.is_kept_whole(node):
            return whole(node.value)
        return ""


def _alias(node: cst.AsName | None) -> str:
    return f" as {whole(node.name)}" if node else ""


class _Body(Declarations):
    """Prints the lines of a function that matter to its callers. Every use of a `watched` name does."""

    def __init__(self, node: cst.FunctionDef, watched: frozenset[str]) -> None:
        self.node = node
        given = [one for one in descendants(node.params) if type(one) is cst.Param]
        stars = {one.name.value for one in given if one.star in ("*", "**")}
        inside = descendants(node.body)
        forwards = any(type(one) is cst.Arg and one.star and is_name(one.value, *stars) for one in inside)
        self.watched = watched | stars if forwards else watched
        if node.name.value == "__getattr__":
            self.watched |= {given[-1].name.value, "AttributeError"} if given else set()
        # An inner function may be a decorator's wrapper, which is judged by what it does with these.
        self.handed_down = self.watched | {one.name.value for one in given} - {"self", "cls"}
        self.detail = "arguments" if any(type(one) is cst.FunctionDef for one in inside) else "callee"
        self.returns = node.returns is None or not _PLAIN_TYPE.fullmatch(whole(node.returns.annotation))
        self.needed = {one.name.value for one in inside if type(one) is cst.NameItem} | self.watched

    def lines(self) -> Lines:
        while True:
            lines = self.block(self.node.body)
            words = set(_WORD.findall("\n".join(lines)))
            if words <= self.needed:
                return lines
            self.needed |= words

    def wants(self, target: cst.BaseExpression) -> bool:
        if isinstance(target, cst.Tuple | cst.List):
            return any(self.wants(one.value) for one in target.elements)
        return type(target) is cst.Attribute or dotted(target) in self.needed

    def test(self, node: cst.BaseExpression) -> str:
        return whole(node) if self.is_kept_whole(node) else HOLE

    def walruses(self, node: cst.CSTNode) -> Lines:
        holder = node if isinstance(node, cst.BaseSmallStatement) else getattr(node, "test", None)
        found = find(holder, cst.NamedExpr) if holder and not self.is_kept_whole(holder) else []
        return [f"{whole(one.target)} = {self.value(one.value)}" for one in found if self.wants(one.target)]

    def simple(self, node: cst.BaseSmallStatement) -> str:
        line = super().simple(node)
        if (yields := find(node, cst.Yield)) and "yield" not in line:
            value = yields[0].value
            given = f" {self.value(value)}" if isinstance(value, cst.BaseExpression) else ""
            return f"yield{' from ...' if type(value) is cst.From else given}{'; ' * bool(line)}{line}"
        return line

    def action(self, node: cst.BaseSmallStatement) -> str:
        if isinstance(node, cst.Return) and node.value and (self.returns or self.is_kept_whole(node)):
            return f"return {self.value(node.value)}"
        if isinstance(node, cst.Assert) and self.is_kept_whole(node.test):
            return f"assert {whole(node.test)}"
        if isinstance(node, cst.Raise) and node.exc:
            is_wanted = self.is_kept_whole(node.exc) or "NotImplementedError" in _words(node.exc)
            return f"raise {self.value(node.exc)}" if is_wanted else ""
        return super().action(node)

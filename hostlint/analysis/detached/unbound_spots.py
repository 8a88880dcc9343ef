"""The text that gives away a method taken from its class."""

import re
from collections.abc import Iterator

from hostlint.engine.triggers import Trigger
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.members import member
from hostlint.resolve.modules import import_module, imported_file, imports_named
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import Method, Value
from hostlint.source.words import chain_start

_FROM_CLASS = re.compile(
    r"([A-Z](?<![^\W_].)(?:[A-Z\d_]*+[a-z]\w*+|[A-Z\d]{0,3}+(?=\.)(?<!\w{5})))"
    r"\.([a-z_]\w*+)(?!\(\s*self\b|[ \t]*=[^=]|\.)"
)
_FROM_CLS = re.compile(r"cls\.([a-z_]\w*+)(?![ \t]*=[^=]|\.)")
_CLASS = r"(?:[A-Z]\w*|cls|type\(\w+\)|\w+\.__class__)"
_FROM_TYPE = re.compile(
    rf"getattr\((?:{_CLASS},|[\w.]+, .__func__)|vars\({_CLASS}\)|getmembers\({_CLASS}[,)]|\.__func__\b"
    r"|\.__dict__(?:(?<=\)\.__dict__)|(?<=__\.__dict__)|(?<=cls\.__dict__))"
    r"|(?:type\(\w+\)|__class__)\.[a-z]\w*\b(?!\(\s*self\b)"
)
_DECORATED = re.compile(r"@([\w.]+)")
_TAKES_SELF = re.compile(r"def \w+\(\s*self\b")
_REGISTERS = r"regist|subscri|handle|listen|hook|command|schedul|connect|route|every|job|task|on_|\bon\b"
_KEEPS = re.compile(r"\.(?:append|add|insert|setdefault)\(|\] = ")
_TABLE = r"\w+(?::[^=\n]*)? = (?:[\[{(]|dict\()"
_INDENTS = ("  ", "    ", r"\t")


def triggers(checked: Project) -> list[Trigger]:
    packages = "|".join(
        {name.partition(".")[0]: 0 for name in checked.catalogue["registering-decorators"].patterns}
    )
    tables = [rf"^{indent}(?:async )?def .*\n(?:(?:[ \t#].*)?\n)*{indent}{_TABLE}" for indent in _INDENTS]
    return [
        Trigger(r"(?:[A-Z][a-z]\w*|\b[A-Z][A-Z\d]{0,3}|\bcls)\.[a-z_]", spots=class_spots),
        Trigger(
            r"(?:getattr|vars|getmembers)\((?:[A-Z]|cls|type\(|\w+\.__class__)|__func__\b|cls\.__dict__"
            r"|(?:type\(\w+\)|__class__)\.(?:[a-z]|__dict__)",
            spots=lambda one: one.offsets(_FROM_TYPE),
        ),
        Trigger("|".join(tables), spots=_table_spots),
        Trigger(r"^[ \t]+@", rf"\b(?:{packages})\b", decorator_spots),
        Trigger(rf"^[ \t]+@[\w.]*(?:{_REGISTERS})", spots=decorator_spots),
    ]


@memoised(())
def class_spots(module: Module) -> list[int]:
    """Where `Name.word` may be an instance method. Only files that define such a method are outlined."""
    text, found = module.source.text, []
    for match in _FROM_CLASS.finditer(text):
        start = chain_start(text, match.start())
        spelt = text[start : match.end(1)]
        if not spelt.startswith(("self.", ".")) and _may_be_method(module, spelt, match[2]):
            found += [start] * module.source.is_code(start)
    for match in _FROM_CLS.finditer(text):
        header = text.find(f"def {match[1]}(")
        if header >= 0 and _TAKES_SELF.match(text, header) and module.source.is_code(match.start()):
            found.append(match.start())
    return found


def _named(module: Module, spelt: str) -> Value | None:
    first, *rest = spelt.split(".")
    imports = [one for one in imports_named(module, first) if one.member]
    # Going straight to the imported module spares this one an outline.
    value: Value | None = import_module(module, imports[0].module, imports[0].level) if imports else module
    for part in (imports[0].member if imports else first, *rest):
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
    return path.endswith("__init__.py") and not project().workspace.mentions(
        path, f"class {spelt.rpartition('.')[2]}"
    )


@memoised(())
def _files_behind(module: Module, alias: str) -> list[str]:
    return [path for one in imports_named(module, alias) if (path := imported_file(module, one))]


def _table_spots(module: Module) -> Iterator[int]:
    for cls in (piece.opens for piece in module.pieces if piece.opens):
        methods: set[str] = set()
        for piece in cls.pieces:
            if piece.cut.kind == "def":
                methods.add(piece.cut.name)
            elif piece.cut.kind == "simple" and not methods.isdisjoint(re.findall(r"\w+", piece.masked)):
                yield piece.cut.head


@memoised(())
def decorator_spots(module: Module) -> list[int]:
    text, known = module.source.text, project().catalogue["registering-decorators"].words
    found, renamed = [], set(re.findall(r" as (\w+)\n", text))
    for match in _DECORATED.finditer(text):
        word = match[1].rpartition(".")[2]
        is_known = word in known or word in renamed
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
    if function is None and (local := module.piece_at(module.source.masked.find(f"def {decorator}("))):
        return local.cls is not None and bool(_KEEPS.search(local.masked))
    return isinstance(function, Function) and bool(
        _KEEPS.search(function.module.source.masked, *function.span)
    )

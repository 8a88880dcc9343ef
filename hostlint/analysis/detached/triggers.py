"""The HL1 rules' gates: which functions and statements are worth parsing.

They read `_code`, in which each statement is one line, so layout cannot hide anything from them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from hostlint.analysis.detached.decorated import keeps_function, unbinding_result
from hostlint.analysis.detached.held import spellings
from hostlint.analysis.detached.weak import KINDS
from hostlint.config.names import glob_pattern
from hostlint.engine.triggers import Trigger, words
from hostlint.resolve.modules import absolute_name, import_module, imports_named, star_imports
from hostlint.resolve.scopes import definition_in
from hostlint.resolve.services import services
from hostlint.semantic import (
    Class,
    Function,
    Module,
    Project,
    Value,
    all_imports,
    bindings_in,
    find_method,
    member,
    memoised,
    method_kind,
    project,
    value_names,
)
from hostlint.source.words import Word

_DEEPEST = 40
_BRACKETS = r"[(\[{](?:[^()\[\]{}]++|" * _DEEPEST + r"\0" + r")*+[)\]}]" * _DEEPEST
_OUTER_BRACKETS = re.compile(f"({_BRACKETS})")
_FORMATTED = re.compile("''*")
_UNCALLED = r"(?= *+(?:[,)\]}\n]|(?:if|else|or|and|for|async)\b))"
_DOT = r"[ )]*+\. *+"
_CALLED = r"[ )]*+\("
_LOWER_WORD = r"(?![A-Z\d_]++\b)(\w++)"
_CLASS_NAME = r"[A-Z](?<![^\W_].)(?!(?<=N)one\b|(?<=T)rue\b|(?<=F)alse\b)\w*+"
_TAKEN = rf"(?:{_DOT}\w++)*?(?:{_DOT}{_LOWER_WORD}{_UNCALLED}|[ )]*+,)"
"""What follows a receiver: an uncalled member or, in `getattr`, a comma."""
_MEMBER = re.compile(rf"\. *+{_LOWER_WORD}{_UNCALLED}|getattr")
_BARE = re.compile(rf"(\. *+)?\b(\w++){_UNCALLED}")
_APPLIED = re.compile(r"\b(\w++) *+(?=[(\[])")
_MAY_HOLD = re.compile(rf"=(?<![=!<>]=)(?!=)(?=[^\n]*?(?:\. *+\w++{_UNCALLED}|getattr))[^\n]*+")
_TARGET = re.compile(r"(\. *+)?\b(\w++)(?=[ )\]]*+[=:,])")
_STORED = re.compile(r"\. *+(\w++)[ )\]]*+(?:=(?!=)|:|,[\w .,*()\[\]]*+[=:])")
_PLAIN_COPY = re.compile(r" *[\w.]+\.(\w+) = [\w.]+\.(\w+)\n")
_RENAMED = re.compile(r"\n *from [^\n]* as ")
_GLOBAL = re.compile(r"global\b([\w ,]++)")
_HEADER = re.compile(rf"\n( *+)(?:async +)?(def|class) +(\w++) *+(?:(?=\[){_BRACKETS} *+)?(?:\( *+(\w*+))?")
_DECORATOR = re.compile(rf"@[ (]*+(\w++(?:{_DOT}\w++)*+)[ )]*+(\(|\n)")
_NOT_ON_SELF = r"(?! *+(?:\( *self *[,)]|\.|=(?!=)))"
_OF_CLASS = re.compile(rf"({_CLASS_NAME}){_DOT}{_LOWER_WORD}{_NOT_ON_SELF}")
_OF_TYPE = rf"{_DOT}(?!__(?:name|qualname|module|new)__){_LOWER_WORD}{_NOT_ON_SELF}"
_STORED_CLASS = re.compile(
    rf"(?:=|\" *:| or\b| else\b|\)or\b|\)else\b)[ (]*+((?:\w++{_DOT})*?_*{_CLASS_NAME}){_UNCALLED}"
)
_CHAIN_BEFORE = re.compile(r"_*+(?: *+\.[ )]*+\w++)*+")  # for reversed text
_LISTS_MEMBERS = rf"{_CALLED}[ (]*+(?:type\b|[^,\n]*?(?:\b__class__|{_CLASS_NAME})[ )]*+[,)])"
_KEYWORDS = ("if", "else", "or", "and", "in", "not", "for", "await", "return", "yield")


def _code(module: Module) -> str:
    """Returns the code, one character after its own offsets, with a line end only around each statement."""
    code: str | None = module.facts.get(_code)
    if code is None:
        text = module.source.text
        parts = _OUTER_BRACKETS.split(module.source.joined.replace("\t", " ").replace("\f", " "))
        parts[1::2] = [part.replace("\n", " ") for part in parts[1::2]]
        code = "".join(parts).replace(";", "\n")
        code = _FORMATTED.sub(lambda found: text[found.start() : found.end()].replace("\n", " "), code)
        code = module.facts[_code] = f"\n{code}\n"
    return code


def _statement(code: str, offset: int) -> tuple[int, str]:
    """Returns where the statement around an offset starts, and its text."""
    start = code.rfind("\n", 0, offset) + 1
    return start, code[start : code.find("\n", offset) + 1]


def _headers(module: Module) -> list[re.Match[str]]:
    """Returns each `def` and `class`: its indent, keyword, name and first parameter."""
    if _headers not in module.facts:
        module.facts[_headers] = list(_HEADER.finditer(_code(module)))
    headers: list[re.Match[str]] = module.facts[_headers]
    return headers


@memoised(frozenset())
def _inner_definitions(module: Module, keyword: str) -> frozenset[str]:
    """Returns the names of the indented classes, or functions."""
    return frozenset(found[3] for found in _headers(module) if found[1] and found[2] == keyword)


def _is_in_function(module: Module, offset: int) -> bool:
    piece = module.piece_at(offset - 1)
    return piece is not None and piece.cut.kind == "def" and not Word("class").search(piece.masked)


def _is_called(code: str, name: str) -> bool:
    return any(not code.endswith("def ", 0, found.start()) for found in Word(name, _CALLED).finditer(code))


@memoised(frozenset())
def _passing_words(module: Module) -> frozenset[str]:
    """Returns the words after which brackets may hold what is in them, as `holder_of` sees it."""
    keys = ("partials", "identity-calls", "namespace-makers", "container-adders")
    listed = [word for key in keys for word in project().catalogue[key].words]
    return frozenset(
        [
            *(spellings(module, listed) if _RENAMED.search(_code(module)) else listed),
            "getattr",
            "setattr",
            *_KEYWORDS,
        ]
    )


@memoised("")
def _kept_part(module: Module, statement: str) -> str:
    """Returns a statement without the arguments and subscripts that are only used on the spot."""
    at = statement.find("(") + 1 if statement.lstrip().startswith(("def ", "async ")) else 0
    while found := _APPLIED.search(statement, at):
        at = found.end()
        if found[1] not in _passing_words(module) and (inside := _OUTER_BRACKETS.match(statement, at)):
            statement = f"{statement[:at]}({' ' * (len(inside[0]) - 2)}){statement[inside.end() :]}"
    return statement


def _is_kept(module: Module, offset: int) -> bool:
    """Returns whether the expression at an offset may be assigned, or put into a container."""
    start, statement = _statement(_code(module), offset)
    kept = _kept_part(module, statement)
    adders = ("setattr", *project().catalogue["container-adders"].words)
    before = kept[: offset - start]
    return kept[offset - start] != " " and ("=" in before or any(word in before for word in adders))


@memoised(())
def _aliases(module: Module) -> list[int]:
    """Returns where `is_alias` may hold."""
    code, method_names, found = _code(module), project().catalogue["method-names"].words, []
    for start, statement in dict.fromkeys(_statement(code, at.start()) for at in _MAY_HOLD.finditer(code)):
        head, _, value = _kept_part(module, statement).replace("==", "  ").rpartition("=")
        members = _MEMBER.findall(f"{head.partition('=')[2]}={value}")
        at = start + len(head)
        for dot, name in _TARGET.findall(f"{head}="):
            is_named = not method_names.isdisjoint(members)
            if (is_named or ((members or dot) and _is_called(code, name))) and (
                dot or not _is_in_function(module, at)
            ):
                found.append(at)
    return found + [call.start() for call in Word("setattr", r"[^\n]*getattr").finditer(code)]


def _takings(code: str, pattern: Word | re.Pattern[str]) -> Iterator[int]:
    """Yields each receiver that a pattern, which ends in `_TAKEN`, finds."""
    for found in pattern.finditer(code):
        if found[1] or "getattr" in _statement(code, found.start())[1]:
            yield found.start()


def _detached_spots(module: Module) -> Iterator[int]:
    code, checked = _code(module), project()
    yield from _aliases(module)
    patterns: list[Word | re.Pattern[str]] = [
        _ending(name, _TAKEN) for name in services(checked).holders.patterns
    ]
    for name in (name for name in checked.catalogue["proxies"].patterns if "(" not in name):
        package, word = name.partition(".")[0], name.rpartition(".")[2]
        if word in code and (package in code or imports_named(module, word) or imports_named(module, "*")):
            patterns += [Word(spelt, _TAKEN) for spelt in dict.fromkeys(spellings(module, [word]))]
    places = [at for pattern in patterns for at in _takings(code, pattern)]
    if not all(host.stable for host in checked.catalogue.hosts):
        places += [found.start() for found in _MEMBER.finditer(code)]
    elif classes := _service_classes(module):
        may_be_method = cache(lambda name: not name or any(_has_method(cls, name) for cls in classes))
        places += [found.start() for found in _MEMBER.finditer(code) if may_be_method(found[1])]
    yield from (at for at in places if _is_kept(module, at))


@cache
def _ending(name: str, after: str) -> re.Pattern[str]:
    """Returns a pattern for the end of a name such as `*_service`, and what follows it."""
    return re.compile(glob_pattern(name.lstrip("*"), r"\w*") + after)


def _service_classes(module: Module) -> list[Class]:
    """Returns the service classes that a module defines or imports by name."""
    patterns = services(project()).classes
    if not any(_ending(name, r"\b").search(_code(module)) for name in patterns.patterns):
        return []
    names = [found[3] for found in _headers(module) if found[3] in patterns]
    names += [found.alias for found in all_imports(module) if found.member in patterns]
    return [cls for name in names if isinstance(cls := _class_in(module, name), Class)]


def _stale_spots(module: Module) -> Iterator[int]:
    code = _code(module)
    yield from _aliases(module)
    stores = list(_STORED.finditer(code))
    slots = {
        found[1]
        for found in stores
        if not code.startswith("def __init__(", code.rfind("def ", 0, found.start()))
    }
    variables = {name.strip() for names in _GLOBAL.findall(code) for name in names.split(",")}
    for name in slots | variables:
        for at in _takings(code, Word(name, _TAKEN)):
            if (name in variables or module.source.before(at - 1) == ".") and _may_outlive_receiver(
                module, at
            ):
                yield at
    yield from _self_references(module, stores)


def _may_outlive_receiver(module: Module, offset: int) -> bool:
    """Returns whether a member may be kept, given to an object that is, or handed to a method beside it."""
    code = _code(module)
    start, statement = _statement(code, offset)
    before = statement[: offset - start]
    targets = _TARGET.findall(before[: before.find("=") + 1])
    if copied := _PLAIN_COPY.fullmatch(statement):
        return copied[1] == copied[2]
    if _is_kept(module, offset):
        is_local = (
            bool(targets) and "." not in before[: before.rfind("=")] and _is_in_function(module, offset)
        )
        return not is_local or "getattr" in before or any(_is_called(code, name) for _, name in targets)
    root = _CHAIN_BEFORE.match(before[::-1])
    owner = re.findall(r"\w+", root[0][::-1] if root else "")[:1]
    is_keeper = any(dot for dot, _ in targets) and re.search(
        rf"=[ (]*+(?:\w++{_DOT})*?_*{_CLASS_NAME}", before
    )
    return bool(is_keeper or (owner and Word(owner[0], rf"{_DOT}\w++{_CALLED}").search(before)))


def _self_references(module: Module, stores: list[re.Match[str]]) -> Iterator[int]:
    """Yields the assignments to an attribute of a lambda, of a local function or of a method."""
    code, functions = _code(module), _inner_definitions(module, "def")
    for start, statement in dict.fromkeys(_statement(code, found.start()) for found in stores):
        head, _, value = statement.partition("=")
        names = [(dot, name) for dot, name in _BARE.findall(value) if name in functions]
        at = start + len(head)
        may_refer = "lambda" in value or any(
            _is_own_callable(module, at, name, bool(dot)) for dot, name in names
        )
        if may_refer and "." in head and _kept_part(module, statement)[len(head)] == "=":
            yield at


def _is_own_callable(module: Module, offset: int, name: str, is_member: bool) -> bool:
    piece = module.piece_at(offset - 1)
    if piece is None or piece.cls is None or not is_member:
        return piece is not None and bool(
            any(
                found[3] == name and piece.cut.head < found.start() < piece.cut.end
                for found in _headers(module)
            )
        )
    return _has_method(piece.cls, name) or not _is_in_function(module, offset)


def _named(module: Module, parts: list[str]) -> Value | None:
    """Returns what a dotted name is among a module's names and imports, without parsing its users."""
    value: Value | None = module
    imports = imports_named(module, parts[0])
    if imports:  # going straight to the imported module spares this one an outline
        value = import_module(module, imports[0].module, imports[0].level)
        parts = [imports[0].member, *parts[1:]] if imports[0].member else parts[1:]
    for part in parts:
        value = value and member(value, part)
    return value


def _has_method(cls: Class, name: str) -> bool:
    method = find_method(cls, name)
    return method is not None and method_kind(method) == "instance"


@memoised()
def _class_in(scope: Value | None, name: str) -> Value | None:
    """Returns a module's member of some name if that may be a class. No assignment is parsed to find out."""
    if not isinstance(scope, Module):
        return member(scope, name) if isinstance(scope, Class) else None
    for found in imports_named(scope, name)[:1]:
        return (
            _class_in(import_module(scope, found.module, found.level), found.member) if found.member else None
        )
    is_defined = scope.source.spells(name) and any(found[3] == name for found in _headers(scope))
    if is_defined:
        return member(scope, name)
    return next(filter(None, (_class_in(star, name) for star in star_imports(scope))), None)


def _may_have_method(module: Module, spelt: str, name: str) -> bool:
    """Returns whether what is spelt so may be a class with an instance method of some name."""
    *outer, last = re.findall(r"\w+", spelt)
    if last in _inner_definitions(module, "class"):
        return True
    cls = _class_in(_named(module, outer) if outer else module, last)
    return isinstance(cls, Class) and (name in ("", "__dict__") or _has_method(cls, name))


def _class_spots(module: Module) -> Iterator[int]:
    """Yields where a member is taken from a class, and where a class is stored."""
    code = _code(module)
    may_have = cache(lambda spelt, name: _may_have_method(module, spelt, name))
    for found in _OF_CLASS.finditer(code):
        before = _CHAIN_BEFORE.match(code[max(0, found.start() - 400) : found.start()][::-1])
        if may_have((before[0][::-1] if before else "") + found[1], found[2]):
            yield found.start()
    for found in _STORED_CLASS.finditer(code):
        if any(may_have(found[1], name) for name in _methods_called_on_holder(module, found)):
            yield found.end(1) - 1
    patterns = [Word("type", rf"[ )]*+{_BRACKETS}{_OF_TYPE}"), Word("__class__", _OF_TYPE)]
    patterns += [Word("getattr", rf"{_LISTS_MEMBERS}(?=[^\n]*[\"'])"), Word("vars", _LISTS_MEMBERS)]
    patterns += [
        Word(word, _LISTS_MEMBERS)
        for word in (spellings(module, ["getmembers"]) if "getmembers" in code else ())
    ]
    yield from (found.start() for pattern in patterns for found in pattern.finditer(code))


def _methods_called_on_holder(module: Module, stored: re.Match[str]) -> Iterator[str]:
    """Yields the methods that are called on the name which gets a class; "" for a module's variable."""
    code = _code(module)
    start, statement = _statement(code, stored.start())
    if stored[1].rpartition(".")[2].isupper() or not _is_kept(module, stored.start(1)):
        return
    head = _kept_part(module, statement)[: stored.end(1) - start]
    for holder in dict.fromkeys(name for _, name in _TARGET.findall(head)):
        if holder[0].islower() and (statement[0] != " " or not _is_indented(module, stored.start())):
            yield ""
        if stored[0][0] == '"' and Word(holder, rf"(?:[ )]*+\[|{_DOT}get\b)").search(code):
            yield ""
        for word in (holder.lstrip("_"), f"_{holder.lstrip('_')}"):
            yield from Word(word, rf"{_DOT}(\w++){_CALLED}").findall(code)


def _is_indented(module: Module, offset: int) -> bool:
    """Returns whether an offset is in a definition."""
    piece = module.piece_at(offset - 1)
    return piece is not None and (piece.cls is not None or piece.cut.kind in ("def", "class"))


def _function_spots(module: Module) -> Iterator[int]:
    """Yields where a function that takes an instance is mentioned bare."""
    code, instances = _code(module), project().catalogue["instance-parameters"].words
    headers = [found for found in _headers(module) if found[2] == "def"]
    outermost = {found[3] for found in headers if found[4] in instances and not found[1]}
    for name in {found[3] for found in headers if found[4] in instances}:
        for found in Word(name, r" *+[,)\]}\n]").finditer(code):
            is_passed = not code.endswith((".", "return "), 0, found.start())
            piece = module.piece_at(found.start() - 1) if is_passed else None
            if piece and piece.cut.kind != "import":
                is_nested = piece.cut.kind == "def" and _is_own_callable(module, found.start(), name, False)
                if piece.cut.kind != "def" or is_nested or name in outermost:
                    yield found.start()


def _class_method_spots(module: Module) -> Iterator[int]:
    instances = project().catalogue["instance-parameters"].words
    for found in _headers(module):
        if (
            found[1]
            and found[2] == "def"
            and found[4]
            and found[4] not in instances
            and _uses_its_class(module, found)
        ):
            yield found.start(3)


def _uses_its_class(module: Module, header: re.Match[str]) -> bool:
    """Returns whether a method may take an instance method from its `cls`."""
    piece = module.piece_at(header.start(3) - 1)
    method = definition_in(piece) if piece and piece.cut.name == header[3] else None
    if not isinstance(method, Function) or method.cls is None:
        return not _is_in_function(module, header.start(3))
    if method_kind(method) != "class":
        return False
    code = _code(module)[method.span[0] : method.span[1] + 2]
    if (
        "__dict__" in code
        or re.search(rf"(?:getattr|vars){_CALLED}[ (]*{header[4]}\b", code)
        or "getmembers" in module.source.text
    ):
        return True
    return any(_has_method(method.cls, name) for name in Word(header[4], rf"{_DOT}(\w+)").findall(code))


def _decorator_spots(module: Module) -> Iterator[int]:
    """Yields the decorators of methods, but for those that can be seen to leave the method as it is."""
    code, instances = _code(module), project().catalogue["instance-parameters"].words
    may_lose = cache(lambda spelt, after: _may_lose_instance(module, re.findall(r"\w+", spelt), after == "("))
    for found in _DECORATOR.finditer(code):
        header = _HEADER.search(code, found.start())
        if header and header[4] in instances and may_lose(found[1], found[2]):
            yield found.start()


def _may_lose_instance(module: Module, parts: list[str], has_arguments: bool) -> bool:
    if parts[-1] in ("property", "classmethod", "setter", "getter", "deleter"):
        return False
    imports, rest = imports_named(module, parts[0]), parts[1:]
    if not imports and (parts[0] in _inner_definitions(module, "def") or not bindings_in(module, parts[0])):
        return True
    value = _named(module, parts)
    names = [
        ".".join(filter(None, [absolute_name(module, found.module, found.level), found.member, *rest]))
        for found in imports
    ]
    if project().catalogue["registering-decorators"].has_any([*names, *value_names(value)]):
        return True
    return keeps_function(value, has_arguments) or unbinding_result(value, has_arguments) is not None


def _signal_spots(module: Module) -> Iterator[int]:
    """Yields the calls that may connect something other than `self.method`, and decorators in functions."""
    code = _code(module)
    for word in spellings(
        module, (word for word in project().catalogue["weak-receivers"].words if word in code)
    ):
        for found in Word(word, r"[ )]*+(?:\((?! *+(?:\)|self\.\w++ *+[,)]))|\n)").finditer(code):
            statement = _statement(code, found.start())[1]
            is_decorator = statement.lstrip().startswith("@")
            if statement[0] == " " if is_decorator else found[0][-1] == "(" and "def " not in statement:
                yield found.start()


def _on_code(pattern: str, spots: Callable[[Module], Iterable[int]]) -> Trigger:
    """Returns a trigger whose `spots` gives offsets in `_code`."""
    return Trigger(pattern, spots=lambda module: (offset - 1 for offset in spots(module)))


def _unwrappings(module: Module) -> list[int]:
    return [found.start() for found in re.finditer("__func__", module.source.text)]


def detached_triggers() -> list[Trigger]:
    """Returns HL101's gates."""
    return [_on_code(r"\.|getattr", _detached_spots)]


def lost_triggers(checked: Project) -> list[Trigger]:
    """Returns HL102's gates."""
    instances = "|".join(sorted(checked.catalogue["instance-parameters"].words))
    return [
        _on_code(r"\.|getattr|vars|getmembers|=[\s(\\]*(?:#|_*[A-Z])", _class_spots),
        _on_code(rf"\b(?:{instances})\b", _function_spots),
        _on_code(r"classmethod|__new__|__init_subclass__", _class_method_spots),
        _on_code("@", _decorator_spots),
        Trigger("__func__", spots=_unwrappings),
    ]


def stale_triggers() -> list[Trigger]:
    """Returns HL103's gates."""
    return [_on_code(r"\bclass\b|\bglobal\b|\bimport\b", _stale_spots)]


def weak_triggers(checked: Project) -> list[Trigger]:
    """Returns HL104's gates."""
    names = [
        "weakref.WeakMethod",
        *(name for kind in KINDS[:-1] for name in checked.catalogue[kind].patterns),
    ]
    after = r"(?!\(self\)|\[[^()=\n]*\](?: \| None)?(?: =|:|,?\n))"
    found = [words(name.rpartition(".")[2], needs=name.partition(".")[0], after=after) for name in names]
    signals = "|".join(sorted(checked.catalogue["weak-receivers"].words))
    return [
        *(trigger for triggers in found for trigger in triggers),
        _on_code(rf"\b(?:{signals})\b", _signal_spots),
    ]

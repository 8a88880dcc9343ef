"""Which code the HL2 rules need to see: all of it if the project has a host, else what is near a service."""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.forwarding import forwarding
from hostlint.analysis.hosts.membership import is_host, is_host_callee
from hostlint.analysis.timer_triggers import timer_triggers
from hostlint.config.names import glob_pattern
from hostlint.engine.triggers import Trigger, words
from hostlint.resolve.annotations import annotation_of, unquoted
from hostlint.resolve.bindings import bound_names
from hostlint.resolve.context import memoised, per_project, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import all_imports, imported_file, is_test_code
from hostlint.resolve.pieces import Piece
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Module, class_of, function_of
from hostlint.resolve.services import services
from hostlint.source.syntax import assigned, is_target, last_name
from hostlint.source.tree import descendants, owner, parent
from hostlint.source.words import occurrences

_DOUBLES = re.compile(r"\b(?:class|\w*Mock|patch|setattr|SimpleNamespace)\b")


def use_triggers(checked: Project) -> list[Trigger] | None:
    """Returns the triggers for code that uses a host."""
    return None if checked.has_hosts else [Trigger(_service_words(checked).pattern, spots=_service_spots)]


def callback_triggers(checked: Project) -> list[Trigger] | None:
    """Returns the triggers for code that uses a host, or gives a timer a callback and its arguments."""
    timers = (timer for timer in checked.catalogue.timers if timer.arguments != "unknown")
    found = use_triggers(checked)
    return None if found is None else [*found, *timer_triggers(timers)]


def double_triggers(checked: Project) -> list[Trigger] | None:
    """Returns the triggers for classes that may be doubles, and for mocks and patches."""
    return None if checked.has_hosts else [Trigger(_service_words(checked).pattern, spots=_double_spots)]


def hook_triggers(checked: Project) -> list[Trigger] | None:
    """Returns the triggers for functions that are marked, or named, as hooks or overrides."""
    return None if checked.has_hosts else words("override", needs=_service_words(checked).pattern)


@per_project
def _service_words(checked: Project) -> re.Pattern[str]:
    """Returns a pattern for the end of each word that `services` matches."""
    patterns = (*services(checked).classes.patterns, *services(checked).holders.patterns)
    endings = (glob_pattern(pattern.lstrip("*"), r"\w*") for pattern in patterns)
    return re.compile("|".join(rf"{word}\b" for word in endings) or r"\x00")


def _double_spots(module: Module) -> list[int]:
    signs = [*project().catalogue["double-words"].patterns, "Protocol", "mock"]
    if not is_test_code(module.path) and not any(map(module.source.spells, signs)):
        return []
    aliases = [imported.alias for imported in all_imports(module) if _DOUBLES.fullmatch(imported.member)]
    return [*module.offsets(_DOUBLES), *(at for alias in aliases for at in module.word_offsets(alias))]


def _matching_words(module: Module) -> set[str]:
    text, patterns, found = module.source.text, services(project()), set()
    for match in _service_words(project()).finditer(text):
        start = match.start()
        while start and (text[start - 1].isalnum() or text[start - 1] == "_"):
            start -= 1
        found.add(text[start : match.end()])
    return {word for word in found if word in patterns.classes or word.lstrip("_") in patterns.holders}


def _seeds(module: Module) -> set[str]:
    """Returns the words in a module that match `services`, and the names that it imports from services."""
    found, patterns = _matching_words(module), services(project())
    foreign = set()
    for imported in all_imports(module):
        is_inside = not patterns.packages.isdisjoint((imported.full or imported.module).split("."))
        if is_inside or imported.member in found:
            path = imported_file(module, imported)
            if not path:
                foreign.add(imported.alias)
            elif imported.alias == "*":
                found.update(bound_names(project().module(path)))
            else:
                found.add(imported.alias)
    return found - {word for word in foreign if word in patterns.classes}


@memoised(())
def _service_spots(module: Module) -> list[int]:
    """Returns an offset in each piece that spells a word which may stand for a service."""
    source, classes = module.source, services(project()).classes
    carriers = sorted(_seeds(module))
    found: dict[Piece, None] = {}
    for word in carriers:
        # A class may be named in a string annotation.
        offsets = occurrences(source.text, word) if word in classes else module.word_offsets(word)
        pieces = [piece for piece in map(module.piece_at, offsets) if piece and piece.cut.kind != "import"]
        for piece in pieces:
            if piece not in found:
                found[piece] = None
                carriers += sorted(set(_names_given_a_service(piece)).difference(carriers))
                pieces += piece.opens.pieces if piece.opens and is_host(piece.opens) else []
    return [piece.cut.head for piece in found]


def _names_given_a_service(piece: Piece) -> Iterator[str]:
    """Yields the names, other than local variables, through which a piece passes a service on."""
    for node in piece.tree.nodes:
        if type(node) is cst.ClassDef and is_host(class_of(node)):
            yield node.name.value
        elif type(node) is cst.FunctionDef:
            results = [*function_of(node).returned, node.returns.annotation if node.returns else None]
            if forwarding(function_of(node)) or any(map(_holds_a_service, results)):
                yield from {node.name.value} - {"__init__"}
        elif type(node) is cst.Call and any(_holds_a_service(arg.value) for arg in node.args):
            yield from [last_name(node.func), "__init__"] if last_name(node.func) else ()
        elif _is_shared_target(node) and any(map(_holds_a_service, (annotation_of(node), assigned(node)))):
            yield last_name(node)


def _is_shared_target(node: cst.CSTNode) -> bool:
    return (type(node) is cst.Attribute or (type(node) is cst.Name and owner(node) is None)) and is_target(
        node
    )


def _holds_a_service(node: cst.BaseExpression | None) -> bool:
    """Returns whether an expression or annotation, or a part that it does not merely use, is a service's."""
    for part in descendants(unquoted(node)) if node else ():
        above = parent(part)
        if isinstance(part, cst.Name | cst.Attribute | cst.Call) and type(above) is not cst.Attribute:
            value = value_of(part)
            if is_host(value) or (type(above) is not cst.Call and is_host_callee(value)):
                return True
    return False

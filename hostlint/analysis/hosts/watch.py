"""Which code is checked against hosts. It is judged from text, so that the rest need not be parsed.

A module near a declared host is checked whole. In the source of a pack's own host, `screen` picks the
definitions. Elsewhere those are checked that use a name which may hold one of the project's services.
"""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.absence import missing_import
from hostlint.analysis.hosts.servicewords import hot_words, service_spots
from hostlint.engine.triggers import Trigger
from hostlint.resolve.hostwords import (
    is_near_a_host,
    may_be_handed_a_host,
    service_pattern,
)
from hostlint.resolve.pieces import Piece, piece_of
from hostlint.semantic import (
    Module,
    Project,
    all_imports,
    memoised,
    module_of,
    project,
    span_of,
    word_pattern,
)
from hostlint.source.syntax import is_name, last_name
from hostlint.source.tree import parent

_CHAIN = re.compile(r"(?:super\(\))?[\w.]*")


def use_triggers(checked: Project) -> list[Trigger]:
    return [Trigger(r"\w" if checked.has_hosts else service_pattern(checked), spots=spots)]


@memoised(False)
def is_in_a_packs_host(module: Module) -> bool:
    packages = {package for host in project().catalogue.hosts if host.pack for package in host.packages}
    return bool(packages) and module.qualname.partition(".")[0] in packages


@memoised(False)
def is_checked_whole(module: Module) -> bool:
    if not project().has_hosts or is_in_a_packs_host(module):
        return False
    return is_near_a_host(module) or may_be_handed_a_host(module)


@memoised(())
def spots(module: Module) -> list[int]:
    """An offset in each definition or statement that is to be checked."""
    if is_checked_whole(module):
        return [piece.cut.head for piece in _pieces(module.pieces)]
    if is_in_a_packs_host(module):
        from hostlint.analysis.hosts.screen import Screen

        return list(Screen(module).suspects())
    return list(service_spots(module))


def _pieces(pieces: list[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if piece.cut.kind != "import":
            yield piece
        yield from _pieces(piece.opens.pieces if piece.opens else [])


def import_spots(module: Module) -> list[int]:
    """The import statements, in a module where one of them names something that a host lacks."""
    imports = (one for one in all_imports(module) if not one.level) if is_checked_whole(module) else ()
    if any(missing_import(module, one.full or one.module, one.member) for one in imports):
        return module.offsets(word_pattern("import"))
    return []


def is_watched(node: cst.CSTNode) -> bool:
    """Whether a spot lies in the method, function or statement around a node.

    Rules ask this before they report, so that their findings do not depend on what else was parsed.
    """
    module = module_of(node)
    if is_checked_whole(module):
        return True
    chain = [node]
    while (above := parent(chain[-1])) is not None:
        chain.append(above)
    while len(chain) > 1 and isinstance(chain[-1], cst.ClassDef | cst.IndentedBlock):
        chain.pop()
    start, end = span_of(chain[-1])
    return any(start <= at < end for at in spots(module))


def may_be_a_host(node: cst.BaseExpression) -> bool:
    """False where the text alone rules it out, which saves resolving the expression."""
    piece = piece_of(node)
    if is_checked_whole(piece.module):
        return True
    if not _holds_a_spot(piece):
        return False
    if is_in_a_packs_host(piece.module):
        return last_name(node.func if type(node) is cst.Call else node) in _suspect_words(piece.module)
    words, at = hot_words(piece.module), node
    while isinstance(at, cst.Attribute | cst.Call | cst.Await) and last_name(at) not in words:
        if type(at) is cst.Attribute and is_name(at.value, "self", "cls"):
            return at is node
        at = at.func if isinstance(at, cst.Call) else at.expression if isinstance(at, cst.Await) else at.value
    return last_name(at) in words or is_name(at, "self", "cls", "super")


@memoised(frozenset())
def _suspect_words(module: Module) -> frozenset[str]:
    chains = (_CHAIN.match(module.source.masked, at) for at in spots(module))
    return frozenset(word for chain in chains if chain for word in chain[0].replace("()", "").split("."))


def has_a_spot(node: cst.CSTNode) -> bool:
    """A cheap first test for `is_watched`."""
    return is_checked_whole(module_of(node)) or _holds_a_spot(piece_of(node))


@memoised(False)
def _holds_a_spot(piece: Piece) -> bool:
    return any(piece.cut.start <= at < piece.cut.end for at in spots(piece.module))

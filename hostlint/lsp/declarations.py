"""Asks the resolver what a host declares for the name at a place."""

import os

import libcst as cst

from hostlint.analysis.hosts.messages import host_signature
from hostlint.engine.outcome import Outcome
from hostlint.engine.places import related_place
from hostlint.engine.runner import Runner
from hostlint.findings import Location
from hostlint.lsp.messages import Declaration
from hostlint.resolve.context import viewing
from hostlint.semantic import Module, module_of, span_of
from hostlint.source.tree import parent


def declaration_at(runner: Runner, path: str, location: Location) -> Declaration | None:
    found: list[Declaration | None] = []

    def work() -> Outcome:
        with viewing(runner.project.with_dependencies, {}):
            name = _name_at(runner.project.module(path), location)
            found.append(_declaration(name) if name else None)
        return Outcome()

    runner.ask(path, work)
    return found[-1]


def _name_at(module: Module, location: Location) -> cst.Name | None:
    offset = module.source.offset(location)
    piece = module.piece_at(offset)
    names = (name for same in piece.names.values() for name in same) if piece else ()
    return next((name for name in names if offset in range(*span_of(name))), None)


def _declaration(name: cst.Name) -> Declaration | None:
    above = parent(name)
    if isinstance(above, cst.Arg) and above.keyword is name and isinstance(call := parent(above), cst.Call):
        callee = call.func
    else:
        callee = above if isinstance(above, cst.Attribute) and above.attr is name else name
    if (found := host_signature(callee)) is None:
        return None
    source = module_of(name).source
    return Declaration(found[0], _place(found[1]), *map(source.location, span_of(name)))


def _place(node: cst.CSTNode) -> str:
    module, place = module_of(node), related_place("", node)
    if module.is_synthetic or place is None:
        return "Declared in the `methods` setting"
    name = module.path.removeprefix(os.path.join(module.import_root, ""))
    return f"Declared in {name}, line {place.location.row}"

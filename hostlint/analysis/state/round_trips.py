"""Whether the program itself writes, to the file that it parses, the type that it takes the document for."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.state.accesses import Access, accesses_of, counterparts
from hostlint.analysis.state.steps import Claim, Route, Step, Unpack
from hostlint.flow import definitions
from hostlint.semantic import (
    Class,
    Instance,
    Module,
    all_imports,
    annotation_of,
    memoised,
    module_of,
    project,
    unquoted,
    value_of,
)
from hostlint.source.syntax import argument, call_of
from hostlint.source.tree import parent


def _writers(route: Route) -> list[Access]:
    if route.file is None or not isinstance(route.parse, cst.Call):
        return []
    return [write for read in accesses_of(route.file, route.parse) for write in counterparts(read)]


def _dumped(name: cst.Name) -> Iterator[cst.BaseExpression]:
    """Yields what may be the record in `record._asdict()`, `asdict(record)` or `module.asdict(record)`."""
    above = parent(name)
    is_member = type(above) is cst.Attribute and above.attr is name
    call = call_of(above if is_member and above else name)
    if call and (record := argument(call, 0)):
        yield record
    elif is_member and type(above) is cst.Attribute:
        yield above.value


@memoised(frozenset())
def _records_dumped_in(module: Module) -> frozenset[Class]:
    words = project().catalogue["record-dumpers"].words
    aliases = (imported.alias for imported in all_imports(module) if imported.member in words)
    names = (name for word in (*words, *aliases) for name in module.names(word))
    values = (value_of(record) for name in names for record in _dumped(name))
    return frozenset(value.cls for value in values if isinstance(value, Instance))


def _saves_as(write: Access, cls: Class) -> bool:
    """Returns whether what is saved is a parameter that is declared to be of a type."""
    value = write.write and write.write.value
    sources = definitions(value) if type(value) is cst.Name else []
    annotations = (annotation_of(source) for source in sources if isinstance(source, cst.Param))
    return any(annotation and value_of(unquoted(annotation)) is cls for annotation in annotations)


def is_round_trip(step: Step) -> bool:
    """Returns whether the class that a step builds or claims is one that a writer of the file saves."""
    if isinstance(step, Unpack) and type(step.node) is cst.Call:
        built = value_of(step.node.func)
        return any(built in _records_dumped_in(module_of(write.site)) for write in _writers(step.route))
    if isinstance(step, Claim) and not step.gap.cls:
        claimed = value_of(unquoted(step.annotation))
        return isinstance(claimed, Class) and any(_saves_as(write, claimed) for write in _writers(step.route))
    return False

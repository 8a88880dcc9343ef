"""The fix for a write in place: write beside the file, and then replace it."""

import libcst as cst

from hostlint.analysis.edits import (
    indent_step,
    indented,
    leading_imports,
    replace,
    splice,
    standard_module,
)
from hostlint.analysis.state.sources import is_call_to
from hostlint.analysis.state.writes import Write, calls_beside
from hostlint.findings import Edit, Fix
from hostlint.flow import ingredients
from hostlint.resolve.references import local_reads
from hostlint.semantic import (
    Function,
    annotation_of,
    bindings_in,
    decorator_names,
    module_of,
    names_of,
    span_of,
    unquoted,
)
from hostlint.source.syntax import argument, last_name, one_line, receiving_call
from hostlint.source.tree import descendants, find, parent

_NAME = "_replacing"
_HELPER = '''\
@{contextlib}.contextmanager
def _replacing(path):
    """Yield a path beside `path` that takes its place once the block has written it."""
    target = {pathlib}.Path({os}.path.realpath(path))
    if target.exists() and not target.is_file():
        yield target  # a device or a pipe must not be replaced
        return
    draft = target.with_name(f".{{{os}.urandom(8).hex()}}.tmp")
    try:
        if target.exists():
            draft.touch(0o600)
            draft.chmod(target.stat().st_mode)
        yield draft
        with draft.open("ab") as written:
            {os}.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


'''


def _helper_edits(at: cst.CSTNode) -> list[Edit] | None:
    """Returns the edits that define the helper: none if it is there, None if it cannot be added."""
    module = module_of(at)
    if module.word_offsets(_NAME):
        found = bindings_in(module, _NAME)
        is_ours = (
            len(found) == 1
            and isinstance(found[0], Function)
            and "contextlib.contextmanager" in decorator_names(found[0])
        )
        return [] if is_ours and _HELPER.splitlines()[2].strip() in module.source.text else None
    imports = leading_imports(module)
    modules = {name: standard_module(name, at) for name in ("contextlib", "os", "pathlib")}
    usable = {name: found for name, found in modules.items() if found}
    if not imports or len(usable) < len(modules):
        return None
    text = _HELPER.format(**{name: spelling for name, (spelling, _) in usable.items()})
    following = module.pieces[module.pieces.index(imports[-1]) + 1]
    start = module.source.line_end(imports[-1].cut.end) + 1
    if following.cut.start < start:
        return None
    gap = module.source.text[start : following.cut.start]
    end = start + len(gap) - len(gap.lstrip("\n"))
    return [
        *(edit for _, edits in usable.values() for edit in edits),
        splice(module, start, end, f"\n\n{text}"),
    ]


def _path_parts(node: cst.BaseExpression) -> list[cst.BaseExpression] | None:
    if type(node) is cst.BinaryOperation:
        return [node.left]
    return (
        [node.func.value]
        if type(node) is cst.Call and type(node.func) is cst.Attribute and not _names_pathlib(node)
        else None
    )


def _names_pathlib(node: cst.CSTNode) -> bool:
    annotation = annotation_of(node) if isinstance(node, cst.Param) else None
    return any(name.startswith("pathlib.") for name in names_of(unquoted(annotation) if annotation else node))


def _is_local_file(write: Write) -> bool:
    """Returns whether the call opens a file of this machine, as a method of a cloud's path does not."""
    call, path = write.file.call, write.file.path
    if type(call.func) is cst.Attribute and call.func.value is path:
        return any(_names_pathlib(source.node) for source in ingredients(path, _path_parts, 1))
    return not {"open", "io.open"}.isdisjoint(names_of(call.func)) and argument(call, None, "opener") is None


def _only_writes(stream: cst.Name, write: Write) -> bool:
    """Returns whether a stream is only written to: not locked, asked for its name or handed to other code."""
    return all(
        receiving_call(read) is write.sink or last_name(parent(read)) in ("write", "writelines", "flush")
        for read in local_reads(stream)
    )


def _in_with(item: cst.WithItem, write: Write, draft: str) -> list[Edit] | None:
    block, path = parent(item), write.file.path
    stream = item.asname.name if item.asname else None
    if (
        type(block) is not cst.With
        or block.asynchronous
        or type(stream) is not cst.Name
        or find(block, cst.Yield)
    ):
        return None
    inside = (node for node in descendants(block) if type(node) is type(path) and node is not path)
    if not _only_writes(stream, write) or one_line(path) in map(one_line, inside):
        return None
    start = span_of(item)[0]
    if start == span_of(path)[0]:
        return [replace(path, f"{_NAME}({one_line(path)}) as {draft}, {draft}")]
    return [
        splice(module_of(item), start, start, f"{_NAME}({one_line(path)}) as {draft}, "),
        replace(path, draft),
    ]


def _as_statement(statement: cst.Expr, write: Write, draft: str) -> list[Edit] | None:
    module, line, path = module_of(statement), parent(statement), write.file.path
    if type(line) is not cst.SimpleStatementLine or len(line.body) > 1:
        return None
    (start, end), step = span_of(statement), indent_step(statement) or "    "
    arguments = indented(module, span_of(write.file.call.func)[1], end, step).removeprefix(step)
    call = f"{draft}.{last_name(write.file.call.func)}{arguments}"
    header = f"with {_NAME}({one_line(path)}) as {draft}:"
    is_plain = not statement.value.lpar
    return (
        [splice(module, start, end, f"{header}\n{module.source.indent_at(start)}{step}{call}")]
        if is_plain
        else None
    )


def replacing_fix(write: Write) -> Fix | None:
    """Returns a fix that writes a draft and moves it over the file, unless that could do harm."""
    file, draft = write.file, "draft_path"
    call, above = file.call, parent(file.call)
    is_locked = any(is_call_to(other, "file-locks") for other in calls_beside(call))
    if write.node is not call or file.mode not in ("w", "wt", "wb") or is_locked or not _is_local_file(write):
        return None
    uses = (name for name in module_of(call).names(draft) if type(parent(name)) is cst.AsName)
    if module_of(call).word_offsets(draft) and not (any(uses) and module_of(call).word_offsets(_NAME)):
        return None
    edits = None
    if type(above) is cst.WithItem:
        edits = _in_with(above, write, draft)
    elif type(above) is cst.Expr and call is write.sink and getattr(call.func, "value", None) is file.path:
        edits = _as_statement(above, write, draft)
    helper = _helper_edits(call)
    if edits is None or helper is None:
        return None
    return Fix("Write beside the file, then replace it", False, (*helper, *edits))

"""Fixes that put a guard around the statements which can raise."""

import re
from collections.abc import Iterable, Sequence

import libcst as cst

from hostlint.analysis.edits import splice, standard_module, text_of
from hostlint.analysis.handlers import caught_by
from hostlint.analysis.timers.deaths import chain_risks, loop_risks
from hostlint.analysis.timers.guards import expects_errors, guard_of, is_broad
from hostlint.analysis.timers.jobs import Job
from hostlint.analysis.timers.loops import Loop, pauses
from hostlint.analysis.timers.raising import Risk
from hostlint.analysis.timers.rearming import rearms
from hostlint.analysis.timers.spelling import Rank
from hostlint.findings import Edit, Fix
from hostlint.resolve.bindings import bindings_in, bindings_of
from hostlint.resolve.names import names_of
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.source.syntax import assigned, is_target, last_name, one_line, statement_of, statements
from hostlint.source.text import Source
from hostlint.source.tree import contains, descendants, find, precedes

_IN_THE_LOOP = "Catch and log errors inside the loop"
_LOGGERS = ("logger", "log", "_logger", "LOGGER", "LOG", "_LOGGER")
Lines = Sequence[cst.BaseStatement]


def guard_callback(job: Job) -> Fix | None:
    """Guards the whole body. A timer that repeats by result is given the usual result after an error."""
    function = job.function
    if function is None or function.module is not module_of(job.place) or not (lines := _body(function)):
        return None
    after = []
    if job.start.timer.by_result and job.stops_repeating:
        results = [one for one in function.returned if one_line(one) not in ("None", "False")]
        if (
            len(set(map(one_line, results))) != 1
            or _reads_from(lines, results[0])
            or find(results[0], cst.Call)
        ):
            return None
        after = [f"return {one_line(results[0])}"]
    if any(isinstance(node, cst.Global | cst.Nonlocal) for node in descendants(lines[0])):
        lines = lines[1:]
    return _guarded(lines, f"{function.name} failed", after, "Catch and log errors in the callback")


def guard_loop(loop: Loop) -> Fix | None:
    """Guards the work and leaves the pause outside, so that a lasting error cannot make the loop spin."""
    risks = _serious(loop_risks(loop))
    if type(loop.body) is not cst.IndentedBlock or not risks or expects_errors(loop):
        return None
    lines = _span(loop.body.body, risks)
    is_paced = not all(any(contains(line, pause) for line in lines) for pause in pauses(loop))
    function = enclosing_function(loop)
    label = f"{function.name if function else 'a scheduled job'} failed"
    only = lines[0]
    if len(lines) == 1 and type(only) is cst.Try and all(_is_tried(risk, only) for risk in risks):
        final = only.finalbody
        if is_paced or (final and any(contains(final, pause) for pause in pauses(loop))):
            return _mended(only, label)

    if _has_own_exit(risks, loop):
        return None
    simple = [statement_of(one) for one in pauses(loop) if type(statement_of(one)) is cst.Expr]
    if not is_paced and (not simple or _reads_from(lines, simple[-1])):
        return None
    return _guarded(lines, label, [] if is_paced else [_copy(simple[-1])], _IN_THE_LOOP)


def _is_tried(risk: Risk, statement: cst.Try) -> bool:
    """Whether the risk is in the body of a `try`, and gets as far as its handlers."""
    guard = guard_of(risk.node, risk.raises)
    return contains(statement.body, risk.node) and not (guard and contains(statement.body, guard))


def _mended(statement: cst.Try, label: str) -> Fix | None:
    """Gives a `try` the broad handler that it lacks, or keeps the one that it has from leaving the loop."""
    module = module_of(statement)
    source = module.source
    broad = next(filter(is_broad, statement.handlers), None)
    if broad is not None:
        *kept, last = statements(broad.body)
        if (
            not kept
            or not isinstance(last, cst.Break | cst.Return | cst.Raise)
            or caught_by(broad) != ["Exception"]
        ):
            return None
        start, end = (source.line_end(span_of(one)[1] - 1) for one in (kept[-1], last))
        is_alone = start < span_of(last)[0] and "#" not in source.text[start:end]
        logs = any(last_name(call.func) == "exception" for call in find(broad, cst.Call))
        if not is_alone or (type(last) is cst.Raise and not logs):
            return None
        return Fix("Let the loop go on after an error", False, (splice(module, start, end, ""),))
    logger, before = _logger(statement), statement.handlers[-1] if statement.handlers else statement.body
    if logger is None:
        return None
    indent, end = source.indent_at(span_of(statement)[0]), source.line_end(span_of(before)[1] - 1)
    handler = _handler(indent, _step(source, span_of(statement)[0]), [f'{logger[0]}.exception("{label}")'])
    return Fix(_IN_THE_LOOP, False, (*logger[1], splice(module, end, end, handler)))


def _copy(statement: cst.CSTNode) -> str:
    return text_of(statement).rstrip("; \t")


def _handler(indent: str, step: str, lines: Iterable[str]) -> str:
    return f"\n{indent}except Exception:" + "".join(f"\n{indent}{step}{line}" for line in lines)


def guard_chain(job: Job) -> Fix | None:
    """Guards the work before the next run is armed; where the two are mixed, the handler arms it."""
    function = job.function
    if function is None or function.module is not module_of(job.place) or not (body := _body(function)):
        return None
    arms = [arm.call for arm in rearms(function, function)]
    risks = _serious(chain_risks(function, function))
    if _has_own_exit(risks, function.node) or any(risk.node in arms for risk in risks):
        return None
    lines = _span(body, [*risks, *_serious(job.risks())])
    inside = [arm for arm in arms if any(contains(line, arm) for line in lines)]
    after = []
    if inside:
        statement = statement_of(inside[-1])
        is_last = not any(precedes(statement, risk.node) for risk in _serious(job.risks()))
        if type(statement) is not cst.Expr or not is_last or _reads_from(lines, statement):
            return None
        after = [_copy(statement)]
    return _guarded(lines, f"{function.name} failed", after, "Catch and log errors, and arm the next run")


def _serious(risks: Iterable[Risk]) -> list[Risk]:
    return [risk for risk in risks if risk.rank > Rank.DOUBTFUL]


def _has_own_exit(risks: list[Risk], scope: cst.CSTNode) -> bool:
    """Whether a new guard would come too late for a handler inside, or rob one outside of its errors."""
    if any((guard := guard_of(risk.node, risk.raises)) and contains(scope, guard) for risk in risks):
        return True
    return expects_errors(scope)


def _body(function: Function) -> Lines:
    """The statements after the docstring."""
    block = function.node.body
    if type(block) is not cst.IndentedBlock or type(function.node) is not cst.FunctionDef:
        return []
    return block.body[function.node.get_docstring(clean=False) is not None :]


def _span(lines: Lines, risks: list[Risk]) -> Lines:
    """From the first line that can raise to the last one that does, or that needs what those assign."""
    risky = [index for index, line in enumerate(lines) if any(contains(line, risk.node) for risk in risks)]
    first, last = risky[0], risky[-1]
    for index in range(last + 1, len(lines)):
        if _reads_from(lines[first : last + 1], lines[index]):
            last = index
    return lines[first : last + 1]


def _reads_from(lines: Lines, reader: cst.CSTNode) -> bool:
    """Whether `reader` uses a variable that the lines assign."""
    names = {node.value for line in lines for node in find(line, cst.Name) if is_target(node)}
    return any(
        type(node) is cst.Name and node.value in names and bindings_of(node) for node in descendants(reader)
    )


def _guarded(lines: Lines, label: str, after: list[str], message: str) -> Fix | None:
    logger = _logger(lines[0]) if lines else None
    if logger is None or any("\n" in line for line in after):
        return None
    module = module_of(lines[0])
    source = module.source
    head = span_of(lines[0])[0]
    start, end = source.line_start(head), source.line_end(span_of(lines[-1])[1] - 1)
    indent = source.indent_at(head)
    step = _step(source, head)

    # Line ends inside strings are masked, so the text of strings stays as it is.
    breaks = re.finditer(r"\n(?![ \t]*\n)", source.text[start:end])
    rows = [start, *(start + one.end() for one in breaks if source.masked[start + one.start()] == "\n")]
    body = "".join(step + source.text[a:b] for a, b in zip(rows, [*rows[1:], end], strict=True))
    handler = _handler(indent, step, (f'{logger[0]}.exception("{label}")', *after))
    edit = splice(module, start, end, f"{indent}try:\n{body}{handler}")
    return Fix(message, False, (*logger[1], edit))


def _step(source: Source, offset: int) -> str:
    """One level of indentation, taken from the header above the statement at an offset."""
    indent = source.indent_at(offset)
    above = reversed(source.masked[: source.line_start(offset)].split("\n"))
    widths = (len(line) - len(line.lstrip()) for line in above if line.strip())
    return indent[next((width for width in widths if width < len(indent)), 0) :]


def _logger(at: cst.CSTNode) -> tuple[str, list[Edit]] | None:
    """The module's own logger, or else an expression for one."""
    function = enclosing_function(at)
    for name in _LOGGERS:
        for binding in (
            bindings_in(module_of(at), name) if not (function and bindings_in(function, name)) else ()
        ):
            value = assigned(binding) if type(binding) is cst.Name else None
            if type(value) is cst.Call and "logging.getLogger" in names_of(value.func):
                return name, []
    found = standard_module("logging", at)
    return found and (f"{found[0]}.getLogger(__name__)", found[1])

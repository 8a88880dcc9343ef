"""Loops that do the same work again and again, with a pause in between, until they are told to stop."""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.guards import handler_around, is_idle, is_logging
from hostlint.analysis.timers.raising import risks_at
from hostlint.analysis.timers.sketches import block_end
from hostlint.analysis.timers.spelling import Rank
from hostlint.config.names import glob_pattern
from hostlint.engine.triggers import Trigger
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import all_imports
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Module
from hostlint.source.syntax import LOOPS, argument, assigned, dotted, is_name, is_target, last_name
from hostlint.source.tree import ancestors, contains, enclosing, executed, find, parent

Loop = cst.While | cst.For
_HEADER = r"^([ \t]*)(?:while\b|for\b[^\n]*\b(?:count|cycle|iter)\()"
_TAKE = r"\.get\(\s*(?:\)|(?:timeout|block)\s*=|True\b)|\.get,"
_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_PLAIN_PAUSE = re.compile(r"sleep\(|\.wait\(\s*\w")
_LOOP_WORD = re.compile(r"\b(?:while|for)\b")
_COUNTED = re.compile(r"while [^:\n]* [<>]=? ")
_FEW_CALLS = 4


def loop_triggers() -> list[Trigger]:
    return [Trigger(_HEADER, rf"{_pause_pattern()}|sleep as ", _paced_loops)]


def _pause_pattern(*others: str) -> str:
    catalogue = project().catalogue
    names = sorted({*catalogue["sleeps"].words, *catalogue["schedulers"].words, *others})
    spelt = "|".join(glob_pattern(name, r"\w*") for name in names)
    return rf"\b(?:{spelt})\s*\(|{_TAKE}"


@memoised(frozenset())
def _local_pauses(module: Module) -> frozenset[str]:
    """What else a pause is called in a module: imported under another name, or wrapped in a short helper."""
    sleeps, masked = project().catalogue["sleeps"], module.source.masked
    names = {one.alias for one in all_imports(module) if one.member in sleeps} if " as " in masked else set()
    for pause in _PLAIN_PAUSE.finditer(masked):
        start = masked.rfind("def ", 0, pause.start())
        text = masked[start : block_end(module, start)] if start >= 0 else ""
        if (
            start + len(text) > pause.start()
            and text.count("(") <= _FEW_CALLS
            and not _LOOP_WORD.search(text)
        ):
            names.add(text[4:].partition("(")[0].strip())
    return frozenset(names)


def _paced_loops(module: Module) -> Iterator[int]:
    masked = module.source.masked
    pause = re.compile(_pause_pattern(*_local_pauses(module)))
    for header in re.finditer(_HEADER, masked, re.MULTILINE):
        start = header.end(1)
        if not _COUNTED.match(masked, start) and pause.search(masked, start, block_end(module, start)):
            yield start


def is_scheduler(call: cst.Call) -> bool:
    """`run_pending()`: it runs every job that is due, and lets their errors out."""
    return last_name(call.func) in project().catalogue["schedulers"].words


def is_sleep(call: cst.Call) -> bool:
    """`sleep(0)` only lets other tasks run."""
    name = last_name(call.func)
    only_yields = name == "sleep" and getattr(argument(call, 0), "value", "") == "0"
    return not only_yields and (
        name in project().catalogue["sleeps"] or name in _local_pauses(module_of(call))
    )


def _is_take(node: cst.CSTNode) -> bool:
    """Whether it waits for a queue's next item."""
    if type(node) is not cst.Call:
        return False
    if last_name(node.func) == "iter":
        return len(node.args) == 2 and last_name(node.args[0].value) == "get"
    first = argument(node, 0)
    return (
        type(node.func) is cst.Attribute
        and node.func.attr.value == "get"
        and (
            is_name(first, "True")
            if first
            else all(last_name(arg.keyword) in ("timeout", "block") for arg in node.args)
        )
    )


@memoised(())
def pauses(loop: Loop) -> list[cst.Call]:
    """The calls that set a loop's pace. A sleep that only follows a failure does not."""
    calls = find(loop, cst.Call)
    found = [call for call in calls if is_sleep(call) or _is_take(call)]
    return [call for call in found if not _in_handler(call, loop) or is_idle(handler_around(call))]


def _in_handler(node: cst.CSTNode, loop: Loop) -> bool:
    handler = enclosing(node, cst.ExceptHandler)
    return handler is not None and contains(loop, handler)


def exits(loop: Loop) -> list[cst.CSTNode]:
    """The `break` and `return` statements that end it."""
    breaks = [one for one in find(loop.body, cst.Break) if enclosing(one, LOOPS) is loop]
    return [*breaks, *find(loop.body, cst.Return)]


@memoised(False)
def is_repeating(loop: Loop) -> bool:
    """False for a loop that counts, retries until it succeeds, or waits for one result."""
    if type(loop) is cst.For:
        source = loop.iter
        if type(source) is not cst.Call or last_name(source.func) not in ("count", "cycle", "iter"):
            return False
        if last_name(source.func) == "iter" and not _is_take(source):
            return False
    elif type(loop) is cst.While and _is_goal(loop.test, loop):
        return False
    calls = find(loop.body, cst.Call)
    reconnects = any(map(is_sleep, calls)) and not exits(loop)
    if not pauses(loop) and not reconnects and not any(map(is_scheduler, calls)):
        return False
    limits = (enclosing(one, cst.If) for one in find(loop.body, cst.Raise) if not _in_handler(one, loop))
    if any(limit and _counts_rounds(limit.test, loop) for limit in limits):
        return False
    return not any(
        _is_drained(one) if _in_handler(one, loop) else _is_arrival(one, loop) for one in exits(loop)
    )


def _counts_rounds(test: cst.BaseExpression, loop: Loop) -> bool:
    """Whether a test compares a counter of the loop's, or the clock, with a limit."""
    counters = {dotted(one.target) for one in find(loop.body, cst.AugAssign)}
    is_clock = any(last_name(call.func) in ("time", "monotonic") for call in find(test, cst.Call))
    return is_clock or any(dotted(one.left) in counters for one in find(test, cst.Comparison))


def _is_drained(leave: cst.CSTNode) -> bool:
    """Whether a handler ends the loop as soon as no more work comes."""
    handler = enclosing(leave, (cst.If, cst.ExceptHandler))
    return type(handler) is cst.ExceptHandler and is_idle(handler)


def _is_arrival(leave: cst.CSTNode, loop: Loop) -> bool:
    """Whether the loop ends here because its work is done, rather than because it was told to stop."""
    branches = [above for above, _ in ancestors(leave) if isinstance(above, cst.If | cst.Match)]
    branches = [one for one in branches if contains(loop.body, one)]
    if not branches:
        # After a wait with a time-out, `else: break` means that the stop event was set.
        statement = enclosing(leave, cst.Try)
        calls = find(statement.body, cst.Call) if statement and contains(loop, statement) else []
        return not calls or not all(is_sleep(call) or is_logging(call) for call in calls)
    nearest = branches[0]
    return type(nearest) is cst.If and not _tests_for_nothing(nearest.test) and _is_goal(nearest.test, loop)


def _tests_for_nothing(test: cst.BaseExpression) -> bool:
    """`x is None`: a sentinel from a queue, or an owner that has gone."""
    if type(test) is cst.BooleanOperation:
        return _tests_for_nothing(test.left) or _tests_for_nothing(test.right)
    return type(test) is cst.Comparison and type(test.comparisons[0].operator) is cst.Is


def _is_goal(test: cst.BaseExpression, loop: Loop) -> bool:
    """Whether a test measures progress, asks the outside, or reads what the loop's own work changes."""
    for comparison in find(test, cst.Comparison):
        operator, left = comparison.comparisons[0].operator, dotted(comparison.left)
        is_own_state = left is not None and left.count(".") < 2
        if isinstance(operator, _ORDERINGS) or not (is_own_state or isinstance(operator, cst.Is | cst.IsNot)):
            return True
    if type(test) is cst.UnaryOperation and last_name(getattr(test.expression, "func", None)) == "empty":
        return True
    asked = (call for call in find(test, cst.Call) if not is_sleep(call) and not _is_take(call))
    if any(risk.rank >= Rank.LIKELY for call in asked for risk in risks_at(call, 0)):
        return True
    changed = {
        dotted(node)
        for node in executed(loop.body)
        if isinstance(node, cst.Name | cst.Attribute)
        and is_target(node)
        and not _in_handler(node, loop)
        and not _is_signal(node)
    }
    reads = (node for node in executed(test) if _is_read(node))
    return any(
        dotted(node) in changed and not any(contains(one, node) for one in pauses(loop)) for node in reads
    )


def _is_read(node: cst.CSTNode) -> bool:
    above = parent(node)
    is_member = type(above) is cst.Attribute and above.attr is node
    return dotted(node) is not None and not is_member


def _is_signal(target: cst.CSTNode) -> bool:
    """Whether a variable takes what a pause returned, or is a flag that is set under some condition."""
    above = parent(target)
    value = assigned(target) or (type(above) is cst.Element and (whole := parent(above)) and assigned(whole))
    if not value:
        return False
    if is_name(value, "True", "False"):
        return type(target) is cst.Attribute and enclosing(target, cst.If) is not None
    return any(is_sleep(call) or _is_take(call) for call in find(value, cst.Call))


def only_paces(node: cst.CSTNode, loop: Loop) -> bool:
    """Whether a node takes the next item from a queue, or works out how long to sleep."""
    sleeps = (one for one in pauses(loop) if last_name(one.func) != "wait_for" and one is not node)
    return _is_take(node) or any(contains(one, node) for one in sleeps)

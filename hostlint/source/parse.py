"""Calls LibCST's parser, after making sure that the text cannot overflow its stack."""

import ast
import re
import threading
import warnings
from functools import lru_cache

import libcst as cst

from hostlint.findings import Location
from hostlint.source.text import Source, Unreadable

MAX_BRACKETS = 200
MAX_NESTING = 3000
_SHALLOW = 120
_SAFE_ANYWHERE = 400
_DEEP_STACK = 255 << 20  # Windows refuses 256 MiB or more
_NESTING_TOKEN = re.compile(
    r"""[()\[\]{},;\n]|[-+*/%@&|^~.]|<<|>>|"+|'+|\b(?:not|and|or|if|elif|lambda|await)\b"""
)
_NESTING_WORDS = ("not", "and", "or", "if", "lambda", "await")
_NESTING_CHARACTERS = "([{-+*/%@&|^~.<>\"'"
_WRAPPER = "if 1:\n"


def _nesting(source: Source) -> int:
    """An upper bound on the depth of the tree: brackets, chained operators and `elif`s all nest."""
    runs = [0]  # per open bracket, the operators since the last comma
    below = [0]  # per open bracket, the deepest bracket closed since the last comma
    deepest = [0]
    elifs: dict[int, int] = {}
    masked = source.masked
    worst = 0
    for match in _NESTING_TOKEN.finditer(masked):
        token = match[0]
        if token in "([{":
            runs[-1] += 1
            runs.append(0)
            below.append(0)
            deepest.append(0)
            if len(runs) > MAX_BRACKETS + 1:
                raise Unreadable(f"Brackets are nested over the limit of {MAX_BRACKETS}", match.start())
        elif token in ")]}" and len(runs) > 1:
            inner = max(deepest.pop(), runs.pop() + below.pop())
            below[-1] = max(below[-1], inner)
        elif token in ",;" or (token == "\n" and len(runs) == 1 and masked[match.start() - 1] != "\\"):
            deepest[-1] = max(deepest[-1], runs[-1] + below[-1])
            runs[-1] = below[-1] = 0
        elif token in ("if", "elif") and len(runs) == 1 and not runs[0]:
            column = match.start() - source.line_start(match.start())
            elifs = {left: count for left, count in elifs.items() if left <= column}
            elifs[column] = elifs.get(column, 0) + 1 if token == "elif" else 0
            worst = max(worst, sum(elifs.values()))
            runs[0] += masked[match.start() - column : match.start()].strip() != ""
        elif token[0] == "'":
            fields = re.findall(r"\{(?!\{).*?(?:\}|\Z)", source.text[match.start() : match.end()], re.DOTALL)
            below[-1] = max(below[-1], *map(_rough_nesting, fields), 0)
            runs[-1] += 1
        elif token != "\n":
            runs[-1] += 1
        if token == "lambda":  # its parameters' commas do not end the run
            worst += 1
        if max(worst, runs[-1] + below[-1]) > MAX_NESTING:
            raise Unreadable(f"The code is nested over the limit of {MAX_NESTING:,} levels", match.start())
    return worst + max(deepest[0], runs[0] + below[0])


def _rough_nesting(text: str) -> int:
    return sum(map(text.count, (*_NESTING_CHARACTERS, *_NESTING_WORDS)))


class _Parsing(threading.local):
    now = False


_parsing = _Parsing()


def _validate_unless_parsing(node: cst.CSTNode) -> None:
    if not _parsing.now:
        node._validate()


# LibCST checks each new node for mistakes of code that builds trees. On the parser's own output that takes a
# fifth of the time, and refuses valid code such as `not(lambda: x)`. Every other node is still checked.
cst.CSTNode.__post_init__ = _validate_unless_parsing  # type: ignore[method-assign, assignment]


def _parse(text: str) -> cst.Module:
    _parsing.now = True
    try:
        return cst.parse_module(text)
    finally:
        _parsing.now = False


def _parse_on_large_stack(text: str) -> cst.Module:
    from concurrent.futures import ThreadPoolExecutor

    previous = threading.stack_size(_DEEP_STACK)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_parse, text).result()
    finally:
        threading.stack_size(previous)


def parse_module(text: str) -> cst.Module:
    deep = len(text) > MAX_BRACKETS and _may_be_deep(text) and _nesting(Source("", text)) > _SHALLOW
    try:
        return _parse_on_large_stack(text) if deep else _parse(text)
    except cst.ParserSyntaxError as error:
        offset = Source("", text).offset(Location(error.raw_line, error.raw_column + 1))
        reason = re.sub(
            r"^\w+ error: (error at \d+:\d+: )?| at byte range .*", "", error.message.partition("\n")[0]
        )
        raise Unreadable(f"Syntax error: {reason}", offset) from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # noqa: BLE001 - a panic in the native parser is not an Exception
        raise Unreadable(f"LibCST cannot parse this: {type(error).__name__}: {error}") from None


def _may_be_deep(text: str) -> bool:
    return sum(map(text.count, "([{")) > MAX_BRACKETS or _rough_nesting(text) > _SAFE_ANYWHERE


def _standalone(text: str, indented: bool) -> str:
    return f"{_WRAPPER}{text}\n" if indented else f"{text}\n"


def parse_statement(text: str, indented: bool) -> cst.BaseStatement:
    """Parses exactly one statement, cut from a module or (`indented`) from a class body."""
    try:
        body: list[cst.CSTNode] = list(parse_module(_standalone(text, indented)).body)
    except Unreadable as error:
        offset = error.offset - len(_WRAPPER) * indented
        raise Unreadable(error.reason, min(max(offset, 0), len(text) - 1)) from None
    if indented and len(body) == 1 and isinstance(body[0], cst.If):
        body = list(body[0].body.body)
    if len(body) != 1 or not isinstance(body[0], cst.BaseStatement):
        raise Unreadable("Syntax error: the indentation does not match any outer level")
    return body[0]


@lru_cache(maxsize=2048)
def cpython_accepts(text: str, indented: bool) -> bool:
    """A syntax check that is several times cheaper than LibCST's, but knows only this Python's grammar."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(_standalone(text, indented))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True

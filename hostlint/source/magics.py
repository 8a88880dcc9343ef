"""Turns a notebook cell, with IPython's magics and shell lines, into plain Python with the same rows."""

import ast
import re
import warnings

from hostlint.source.text import STRING_OR_COMMENT

_PYTHON_CELL_MAGICS = {"capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"}
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:%%(\w+).*|%(md|r|scala|sh|sql)[ \t]*)\n")
"""Databricks names a cell's language with a single `%`."""
_AUTOMAGIC = re.compile(
    r"\s*(?:cat|cd|conda|cp|env|history|load|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pylab|reset|rm|rmdir"
    r"|run|set_env|time|timeit|uv|who|whos)[ \t]+[^\s=]"
)
_MAGIC = re.compile(
    r"""(?P<start>[ \t]*)(?:[%!?/,;](?:\\\n|.)*|[\w.*\[\]-]+\?\??[ \t]*$)
    |(?P<target>[^=#\n]+=[ \t]*)(?:%|!(?!=))(?:\\\n|.)*""",
    re.VERBOSE | re.MULTILINE,
)
_TIMING = re.compile(r"%(?:time|timeit|prun)[ \t]+(?:-(?:[nrplsTD][ \t]*\S+|[a-z]+)[ \t]+)*")
_TOKEN = re.compile(rf"{STRING_OR_COMMENT.pattern}|\\\n|[()\[\]{{}}\n]", re.DOTALL)


def plain_python(cell: str) -> tuple[int, str] | None:
    """Returns the number of rows that a cell's `%%` magics take, and the rest of it as Python.

    `cell` ends in a newline. None stands for a cell that holds no Python.
    """
    start = 0
    while magic := _CELL_MAGIC.match(cell, start):
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return None
        start = magic.end()
    header_rows = cell.count("\n", 0, start)
    lines = []
    while start < len(cell):
        magic = _MAGIC.match(cell, start)
        if magic and magic["target"] and not _is_python(magic["target"].lstrip() + "None"):
            magic = None  # the `=` is in a string, as in `print("x=%d" % x)`
        end = magic.end() + 1 if magic else _logical_line_end(cell, start)
        lines.append(_stand_in(magic) if magic else cell[start:end])
        start = end
    code = "".join(lines)
    if not code.strip() or (_AUTOMAGIC.match(code) and not _is_python(code)):
        return None
    return header_rows, code


def _logical_line_end(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)


def _stand_in(magic: re.Match[str]) -> str:
    """Returns Python for a magic's rows. It is an unknown call, or a timed statement in its columns."""
    before = magic["target"] or magic["start"]
    command = magic[0][len(before) :]
    if timing := _TIMING.match(command):
        padding = ("" if magic["target"] else "pass;").ljust(timing.end())
        timed = before + padding + command[timing.end() :]
        if _is_python(timed.lstrip()):
            return timed + "\n"
    return before + "get_ipython()" + "\n" * (command.count("\n") + 1)


def _is_python(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True

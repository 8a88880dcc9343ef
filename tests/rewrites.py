"""Mechanical rewrites of a small project that keep its meaning and carry its `# expect:` markers along."""

import ast
import asyncio
import builtins
import io
import logging
import pathlib
import queue
import re
import subprocess
import sys
import threading
import tokenize

MARKER = re.compile(r" *# expect: (HL\d+)")
LIBRARY_TYPES = (
    str,
    dict,
    list,
    set,
    pathlib.Path,
    io.StringIO,
    logging.Logger,
    queue.Queue,
    threading.Thread,
)
RESERVED = {
    "self",
    "cls",
    *dir(builtins),
    *dir(asyncio.Task),
    *(n for one in LIBRARY_TYPES for n in dir(one)),
}


def sources(folder):
    return {path: path.read_text() for path in sorted(folder.rglob("*.py"))}


def unchanged(folder):
    pass


def _replace_names(text, new_names):
    """Replaces whole names, also within the fields of f-strings."""
    lines = text.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(text).readline))):
        new = token.string
        if token.type == tokenize.NAME:
            new = new_names.get(new, new)
        elif token.type == tokenize.STRING and new[0] == "f":
            new = re.sub(r"(?<=\{)[^{}]+", lambda field: _replace_names(field[0], new_names), new)
        if new != token.string:
            (row, start), (_, end) = token.start, token.end
            lines[row - 1] = lines[row - 1][:start] + new + lines[row - 1][end:]
    return "\n".join(lines)


def rename(folder):
    """Gives a meaningless name to all that the project defines and no string or setting refers to."""
    texts = sources(folder)
    nodes = [node for text in texts.values() for node in ast.walk(ast.parse(text))]
    defined = {
        node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    }
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    members = defined | {node.attr for node in stored if isinstance(node, ast.Attribute)}
    names = members | parameters | {node.id for node in stored if isinstance(node, ast.Name)}
    quoted = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    settings = " ".join(path.read_text() for path in folder.glob("*.toml"))
    kept = (
        RESERVED
        | {text for text in quoted}
        | set(re.findall(r"\w+", settings))
        | {path.stem for path in texts}
    )
    kept |= {node.attr for node in nodes if isinstance(node, ast.Attribute)} - members
    kept |= {node.arg for node in nodes if isinstance(node, ast.keyword)}
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    kept |= {part for module in modules for part in module.split(".")}
    kept |= {name for name in names if name.startswith(("__", "test_"))}
    new_names = {
        name: re.match("_?", name)[0] + ("Qx" if name.lstrip("_")[:1].isupper() else "qx") + str(number)
        for number, name in enumerate(sorted(names - kept))
    }
    for path, text in texts.items():
        path.write_text(_replace_names(text, new_names))


def alias_imports(folder):
    for path, text in sources(folder).items():
        tree, lines = ast.parse(text), text.split("\n")
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        aliases = [one for node in imports for one in node.names if "." not in one.name and not one.asname]
        new_names = {one.name: f"{one.name[0]}z{number}" for number, one in enumerate(aliases)}
        edits = [
            (one.lineno, one.end_col_offset, one.end_col_offset, f" as {new_names[one.name]}")
            for one in aliases
        ]
        uses = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in new_names)
        edits += [(node.lineno, node.col_offset, node.end_col_offset, new_names[node.id]) for node in uses]
        for row, start, end, new in sorted(edits, reverse=True):
            lines[row - 1] = lines[row - 1][:start] + new + lines[row - 1][end:]
        path.write_text("\n".join(lines))


def move_function(folder):
    """Moves the first function of each top-level module, and all above it, to a new module."""
    for path, text in sources(folder).items():
        body, lines = ast.parse(text).body, text.split("\n")
        first = next(
            (node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)), None
        )
        if first is None or path.parent != folder:
            continue
        above = [node for node in body if node.lineno <= first.lineno]
        imports = [ast.unparse(node) for node in above if isinstance(node, ast.Import | ast.ImportFrom)]
        names = [node.name for node in above if hasattr(node, "name")]
        names += [target.id for node in above if isinstance(node, ast.Assign) for target in node.targets]
        path.with_stem(f"{path.stem}_part").write_text("\n".join([*lines[: first.end_lineno], ""]))
        path.write_text(
            "\n".join(
                [*imports, f"from {path.stem}_part import {', '.join(names)}", *lines[first.end_lineno :]]
            )
        )


def _own_rows(node):
    """The rows of a statement, without those of its body."""
    body = getattr(node, "body", None)
    first = min([node.lineno, *(one.lineno for one in getattr(node, "decorator_list", ()))])
    return range(first, body[0].lineno if body else node.end_lineno + 1)


def reformat(folder):
    def statements(text):
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt | ast.ExceptHandler)]

    before = sources(folder)
    for path, text in before.items():
        path.write_text(MARKER.sub("", text))
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "--line-length=40", folder]
    subprocess.run(command, check=True, capture_output=True)
    for path, text in sources(folder).items():
        old_lines, lines = before[path].split("\n"), text.split("\n")
        for old, new in zip(statements(before[path]), statements(text), strict=True):
            marker = MARKER.search("".join(old_lines[row - 1] for row in _own_rows(old)))
            for row in _own_rows(new) if marker else ():
                lines[row - 1] += marker[0]
        path.write_text("\n".join(lines))

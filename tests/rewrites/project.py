"""A small project's modules as text that can be edited, and that remembers where each character was."""

import ast
import io
import tokenize
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def insert(offset, text):
    return Edit(offset, offset, text)


class Token(NamedTuple):
    kind: int
    text: str
    start: int
    end: int


class Module:
    def __init__(self, path, text, origins=None):
        self.path = PurePosixPath(path)
        self.text = text
        self._lines = text.split("\n")
        self._line_starts = [0]
        for line in self._lines:
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        # For each character, the row that it had before any edit.
        self._origins = origins or [row for row, line in enumerate(self._lines, 1) for _ in f"{line}\n"]

    def edited(self, edits):
        """The module after edits that do not overlap. Insertions at one place keep their order."""
        parts, origins, done = [], [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            assert start >= done, f"edits overlap in {self.path}"
            parts += [self.text[done:start], text]
            origins += self._origins[done:start] + [self._origins[start]] * len(text)
            done = end
        if not parts:
            return self
        return Module(self.path, "".join(parts) + self.text[done:], origins + self._origins[done:])

    def original_row(self, row, column):
        return self._origins[self._line_starts[row - 1] + column - 1]

    @cached_property
    def tree(self):
        return ast.parse(self.text, str(self.path))

    @cached_property
    def nodes(self):
        return list(ast.walk(self.tree))

    def find(self, *kinds):
        return [node for node in self.nodes if isinstance(node, kinds)]

    def start(self, node):
        return self._offset(node.lineno, node.col_offset)

    def end(self, node):
        return self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, row, byte_column):
        return self._line_starts[row - 1] + len(self._lines[row - 1].encode()[:byte_column].decode())

    def replace(self, node, text):
        return Edit(self.start(node), self.end(node), text)

    def name_of(self, definition):
        """The token that names a function or a class."""
        start = self.start(definition)
        return next(token for token in self.tokens if token.start > start and token.text == definition.name)

    @cached_property
    def tokens(self):
        """The tokens but for indentation. An f-string is one token, in every version of Python."""
        tokens, open_strings = [], []
        for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
            kind = token.type
            if kind in (tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER):
                continue
            start, end = (self._line_starts[row - 1] + column for row, column in (token.start, token.end))
            if tokenize.tok_name[kind] == "FSTRING_START":
                open_strings.append(start)
            elif tokenize.tok_name[kind] == "FSTRING_END":
                kind, start = tokenize.STRING, open_strings.pop()
            if not open_strings:
                tokens.append(Token(kind, self.text[start:end], start, end))
        return tokens

    @cached_property
    def strings(self):
        """The string constants, but for docstrings."""
        docstrings = {statement.value for statement in self.find(ast.Expr)}
        constants = (node for node in self.find(ast.Constant) if node not in docstrings)
        return [node.value for node in constants if isinstance(node.value, str)]


class Project:
    def __init__(self, modules, settings, stubs=""):
        self.modules = modules
        self.stubs = stubs
        """The text of its `.pyi` files, which are not rewritten."""
        self.settings = settings
        """The text of its TOML files."""

    @classmethod
    def read(cls, path):
        """The project in a folder, or the project of one file."""
        if path.is_file():
            return cls([Module(path.name, path.read_text(encoding="utf-8"))], "")
        modules = [
            Module(file.relative_to(path).as_posix(), file.read_text(encoding="utf-8"))
            for file in sorted(path.rglob("*.py"))
        ]
        settings, stubs = (
            "\n".join(file.read_text(encoding="utf-8") for file in path.rglob(glob))
            for glob in ("*.toml", "*.pyi")
        )
        return cls(modules, settings, stubs)

    def edited(self, edits_for):
        """The project after the edits that `edits_for` gives for each module."""
        return Project(
            [module.edited(edits_for(module)) for module in self.modules], self.settings, self.stubs
        )

    def find(self, *kinds):
        return [node for module in self.modules for node in module.find(*kinds)]

    def imported(self, importer, name, level=0):
        """The project's module that an import in `importer` means, or None."""
        parts = tuple(name.split(".")) if name else ()
        if level:
            parts = importer.path.parts[:-level] + parts
        found = []
        for module in self.modules:
            path = module.path.parent if module.path.stem == "__init__" else module.path.with_suffix("")
            root = path.parts[: -len(parts)]
            in_package = any(other.path.parts == (*root, "__init__.py") for other in self.modules)
            if path.parts[-len(parts) :] == parts and not in_package:
                found.append(module)
        return found[0] if len(found) == 1 else None


def names_bound_by(node):
    """The variables that one node binds."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return [node.id]
        case ast.arg():
            return [node.arg]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.MatchMapping(rest=str()):
            return [node.rest]
        case ast.ExceptHandler(name=str()) | ast.MatchAs(name=str()) | ast.MatchStar(name=str()):
            return [node.name]
    return [node.name] if isinstance(node, DEFINITIONS) else []


def names_bound_in(scope):
    """The variables that the body of a module or class binds."""
    names, pending = set(), list(scope.body)
    while pending:
        node = pending.pop()
        names.update(names_bound_by(node))
        if not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.comprehension)):
            pending += ast.iter_child_nodes(node)
    return names

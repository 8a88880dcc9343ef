"""The project's own methods of some name, one of which an unresolved `thing.method` may be."""

from collections.abc import Iterator

import libcst as cst

from hostlint.resolve.context import project
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, enclosing_class, function_of
from hostlint.resolve.searches import files_spelling
from hostlint.source.discover import is_test_file
from hostlint.source.tree import parent


def namesakes(callee: cst.Attribute) -> Iterator[Function]:
    """Those of the class in which the call stands, and of tests, are left out."""
    word = callee.attr.value
    for path in dict.fromkeys((module_of(callee).path, *files_spelling(f"def {word}("))):
        if not is_test_file(path):
            named = map(parent, project().module(path).names(word, rf"(?<=def {word})"))
            methods = (function_of(node) for node in named if type(node) is cst.FunctionDef)
            yield from (one for one in methods if one.cls and one.cls is not enclosing_class(callee))

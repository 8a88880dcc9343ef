"""Searches of a project's bytes. Each is recorded, so that a file which changes its answer is noticed."""

import os

import re2

from hostlint.resolve.context import current, project
from hostlint.resolve.workspace import PASSED_ON, search_key


def files_spelling(text: str, pattern: re2._Regexp | None = None) -> list[str]:
    """The project's files that may spell a text, and match a pattern."""
    current().searches.add(search_key(text))
    return project().workspace.spelling(text, pattern)


def siblings_spelling(path: str, text: str) -> list[str]:
    """The same for the Python files in one file's folder."""
    workspace, folder = project().workspace, os.path.dirname(path)
    current().searches.add(search_key(text, os.path.join(folder, "")))
    paths = (os.path.join(folder, one) for one in sorted(workspace.listing(folder)) if one.endswith(".py"))
    return [one for one in paths if workspace.mentions(one, text)]


def importers_spelling(path: str, text: str = "") -> list[str]:
    """The same for the files that seem to import a module."""
    workspace = project().workspace
    current().searches.add(search_key(text, path))
    return [one for one in workspace.importers(path) if workspace.mentions(one, text)]


def importers_passing_on(path: str, name: str) -> list[str]:
    """The files that may import a name from a module only so that others can import it from them."""
    workspace = project().workspace
    current().searches.add(search_key(PASSED_ON + name, path))
    return [one for one in workspace.importers(path, name) if workspace.may_pass_on(one, name)]

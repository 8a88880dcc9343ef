"""Searches of a project's bytes. Each is recorded, so that a file which changes its answer is noticed."""

import os
from collections.abc import Sequence

import re2

from hostlint.resolve.context import current, project
from hostlint.resolve.workspace import PASSED_ON, reach_key, search_key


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


def files_naming(home: str, name: str, among: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Returns the files, of `among` if given, that may import a module's name, each with its spelling."""
    found = project().workspace.reach.naming(home, name, among)
    current().files.update(among)
    if not among:
        spellings = dict.fromkeys([name, *(spelling for _, spelling in found)])
        current().searches.add(reach_key("naming", home, spellings, found))
    return found


def files_downstream(home: str, word: str, among: Sequence[str] = ()) -> list[str]:
    """Returns the files, of `among` if given, that may spell a word and depend on a module."""
    found = project().workspace.reach.downstream(home, word, among)
    current().files.update(among)
    if not among:
        current().searches.add(reach_key("downstream", home, [word], found))
    return found


def files_defining(name: str) -> list[str]:
    """Returns the files that may define a function or method of this name."""
    current().searches.add(search_key(name))
    return project().workspace.reach.defining(name)

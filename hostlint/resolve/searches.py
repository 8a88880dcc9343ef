"""Searches of a project's bytes. Each is recorded, so that a file which changes its answer is noticed."""

from collections.abc import Sequence

from hostlint.resolve.context import current, project
from hostlint.resolve.workspace import reach_key, search_key


def files_spelling(text: str) -> list[str]:
    """Returns the project's files that may spell a word, or hold a string."""
    current().searches.add(search_key(text))
    return project().workspace.spelling(text)


def importers_spelling(path: str, text: str = "") -> list[str]:
    """The same for the files that seem to import a module."""
    workspace = project().workspace
    current().searches.add(search_key(text, path))
    return [one for one in workspace.importers(path) if workspace.mentions(one, text)]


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

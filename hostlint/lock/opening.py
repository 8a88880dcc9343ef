"""Opens a project for commands that ask about it without checking it."""

from collections.abc import Callable
from typing import TypeVar

from hostlint.config.settings import Settings
from hostlint.engine.loading import load_rules
from hostlint.errors import HostlintError
from hostlint.resolve.context import checking
from hostlint.resolve.pieces import Recut
from hostlint.resolve.projects import Project
from hostlint.resolve.workspace import Workspace

R = TypeVar("R")


def rule_folders(settings: Settings) -> list[str]:
    """The folders that may hold packs."""
    loaded = load_rules(tuple(settings.options.plugins))
    if loaded.failures:
        raise HostlintError("\n".join(loaded.failures))
    return loaded.folders


def open_project(settings: Settings, locked: bool = True) -> Project:
    return Project(Workspace(settings, {}), rule_folders(settings), locked)


def ask(project: Project, question: Callable[[], R]) -> R:
    while True:
        try:
            with checking(project):
                return question()
        except Recut:
            continue

"""Opens the project around the working directory, for commands that ask about it without checking it."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

from hostlint.config.settings import Locator, Options, Settings
from hostlint.engine.loading import load_rules
from hostlint.resolve.context import checking
from hostlint.resolve.pieces import Recut
from hostlint.resolve.projects import Project
from hostlint.resolve.workspace import Workspace

R = TypeVar("R")
_RECURSION_LIMIT = 25_000


def settings_here(config: str | None, python: str | None) -> Settings:
    return Locator(Options(config=config, python=python)).settings_for(os.getcwd())


def open_project(settings: Settings, locked: bool = True) -> Project:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    return Project(Workspace(settings, {}), load_rules().folders, locked)


def ask(project: Project, question: Callable[[], R], path: str = "") -> R:
    while True:
        try:
            with checking(project, path):
                return question()
        except Recut:
            continue

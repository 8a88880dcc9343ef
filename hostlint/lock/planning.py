"""Decides which declarations `hostlint init` adds to a project's settings."""

import os
from typing import Any, NamedTuple

from hostlint.config.catalogue import data_files
from hostlint.config.settings import Settings
from hostlint.lock.detect import Survey
from hostlint.lock.opening import ask, open_project, rule_folders


class Plan(NamedTuple):
    keys: dict[str, Any]
    hosts: dict[str, dict[str, Any]]
    notes: list[str]
    """What the user has to do by hand."""


def _is_installed(settings: Settings, pack: str, package: str) -> bool:
    project = open_project(settings._replace(table=settings.table | {"packs": [pack]}))
    return bool(ask(project, lambda: project.locate(package)))


def _own_environment(settings: Settings) -> str:
    """What `--python` names, if that is inside the project and so means the same in every checkout."""
    given = os.path.abspath(settings.options.python or settings.root)
    is_inside = given.startswith(os.path.join(settings.root, "")) and os.path.exists(given)
    return os.path.relpath(given, settings.root).replace(os.sep, "/") if is_inside else ""


def plan(settings: Settings) -> Plan:
    """Only what is missing: a key or a host that the settings have is never touched."""
    project = open_project(settings, locked=False)
    survey = Survey(project)
    available = data_files(rule_folders(settings), "packs")
    used = survey.packs(available)
    keys: dict[str, Any] = {}
    notes, packs = [], []
    for pack, package in used.items():
        if pack in settings.table.get("packs", ()):
            continue
        if not _is_installed(settings, pack, package):
            notes.append(f"The project uses {package}, which is not installed: install it, or give --python.")
        elif "packs" in settings.table:
            notes.append(f'The project uses {package}: add "{pack}" to `packs` to check it.')
        else:
            packs.append(pack)
    if packs:
        keys["packs"] = packs
    declared = project.catalogue.hosts
    taken = {*used.values(), *(name for host in declared for name in (host.name, *host.receivers))}
    covered = {name for host in declared for name in (*host.api, *host.hooks)}
    hosts = {
        name: table
        for name, table in ask(project, survey.hosts).items()
        if name not in taken and covered.isdisjoint(_names(table))
    }
    if (keys or hosts) and "python" not in settings.table and (python := _own_environment(settings)):
        keys["python"] = python
    return Plan(keys, hosts, notes)


def _names(table: dict[str, Any]) -> list[str]:
    values = (table.get(key, []) for key in ("api", "hooks"))
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]

"""Decides which declarations `hostlint init` adds to a project's settings."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from hostlint.config.catalogue import data_files, pack_for, read_data
from hostlint.config.settings import Settings
from hostlint.lock.detect import Survey
from hostlint.lock.opening import ask, open_project, rule_folders
from hostlint.resolve.declared import verify_hosts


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


def plan(settings: Settings, names: Sequence[str] = ()) -> Plan:
    """Returns what is missing for the named hosts or, with none, for all. No key or host is ever changed."""
    project = open_project(settings, locked=False)
    survey = Survey(project)
    available = data_files(rule_folders(settings), "packs")
    if names:
        with_names = settings._replace(options=settings.options._replace(hosts=names))
        ask(open_project(with_names, locked=False).with_dependencies, verify_hosts)
        chosen = {name: pack_for(name, available) for name in names}
        used = {pack: read_data(available[pack])["package"] for pack in chosen.values() if pack}
        found = ask(project, lambda: {name: survey.table_for(name) for name in names if not chosen[name]})
    else:
        used, found = survey.packs(available), ask(project, survey.hosts)
        if not (used or found or settings.declares_hosts):
            found = ask(project, survey.extended)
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
        for name, table in found.items()
        if name not in taken and covered.isdisjoint(_names(table))
    }
    if (keys or hosts) and "python" not in settings.table and (python := _own_environment(settings)):
        keys["python"] = python
    if others := [
        name for name in survey.dependencies if not names and name not in {*taken, *covered, *hosts}
    ]:
        notes.append(f"Installed, and so checked with no settings: {', '.join(others)}.")
        notes.append("To declare one of them, so that `hostlint lock` saves it, run `hostlint init NAME`.")
    return Plan(keys, hosts, notes)


def _names(table: dict[str, Any]) -> list[str]:
    values = (table.get(key, []) for key in ("api", "hooks"))
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]

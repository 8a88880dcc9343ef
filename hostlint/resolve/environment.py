"""Where a Python environment keeps its packages. It is read as files; its interpreter is never run."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from glob import escape, glob
from typing import Any

from hostlint.config.lock_manifest import locked_versions
from hostlint.config.settings import LOCK_FOLDER, Settings, parse_toml
from hostlint.errors import HostlintError
from hostlint.resolve.pyenv import interpreter_behind, is_shim
from hostlint.source.discover import folders_up

# In the order of `sys.path`: Debian's /usr/local, venvs and conda, Debian's own, Windows.
_LAYOUTS = (
    "local/lib/{python}/dist-packages",
    "lib*/{python}/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_VERSIONED = re.compile(r"(?:python|pypy)\d\.\d+t?")
_SETUPTOOLS_MAPPING = re.compile(r"^MAPPING\b[^=]*= *(\{.*\})$", re.MULTILINE)
_EDITABLES_MAPPING = re.compile(r"^F\.map_module(\(.*\))$", re.MULTILINE)
_NOT_MEMBERS = ("docs", "examples", "node_modules", "test", "tests")
_OLDEST_PYTHON = re.compile(r"(?:[>~=]=|[>^])\s*(3)\.(\d+)")
_NOT_AN_ENVIRONMENT = "is not a Python environment: give a folder such as .venv, or its interpreter"


def _matches(folder: str, pattern: str) -> list[str]:
    return [os.path.join(folder, found) for found in sorted(glob(pattern, root_dir=folder))]


def _text(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        return file.read()


def _mapped(site: str) -> Iterator[tuple[str, str]]:
    """The modules that import hooks redirect to a source tree, each with its file or folder."""
    for hook in (*_matches(site, "__editable__*_finder.py"), *_matches(site, "_editable_impl_*.py")):
        text = _text(hook)
        with suppress(SyntaxError, ValueError):
            for mapping in _SETUPTOOLS_MAPPING.findall(text):
                yield from ast.literal_eval(mapping).items()
            yield from map(ast.literal_eval, _EDITABLES_MAPPING.findall(text))


def _editable(site: str) -> list[str]:
    """Returns the source folders that editable installs point to."""
    return _editable_at(site, os.stat(site).st_mtime_ns)


@cache
def _editable_at(site: str, modified: int) -> list[str]:
    lines = (line.rstrip() for path in _matches(site, "*.pth") for line in _text(path).splitlines())
    folders = [os.path.join(site, line) for line in lines if line and not line.startswith(("#", "import "))]
    for name, path in _mapped(site):
        module = path.removesuffix("__init__.py")
        folders.append(os.path.join(module, *[os.pardir] * (name.count(".") + 1)))
    return [folder for folder in map(os.path.normpath, folders) if os.path.isdir(folder)]


def _sites(prefix: str, interpreter: str) -> list[str]:
    """`interpreter` picks one Python among several that share a prefix, if its name has a version."""
    for name in (*_VERSIONED.findall(interpreter), "py*"):
        found = [site for layout in _LAYOUTS for site in _matches(prefix, layout.format(python=name))]
        # lib64 and conda's python3.1 are links to folders that are in the list already.
        found.sort(
            key=lambda site: os.path.realpath(site) != site.replace(prefix, os.path.realpath(prefix), 1)
        )
        unique: dict[str, str] = {}
        for site in filter(os.path.isdir, found):
            unique.setdefault(os.path.realpath(site), site)
        if unique:
            return list(unique.values())
    return []


def package_folders(environment: str, interpreter: str = "") -> list[str]:
    """The folders in which an environment, or the environment of an interpreter, finds packages."""
    if is_shim(environment):
        environment = interpreter_behind(environment)
    if os.path.isfile(environment):
        real = os.path.realpath(environment)
        above = [os.path.dirname(environment), os.path.dirname(real)]
        prefixes = (prefix for folder in above for prefix in (folder, os.path.dirname(folder)))
        name = os.path.basename(real)
        found = (package_folders(prefix, name) for prefix in prefixes if _sites(prefix, name))
        return next(found, []) if os.path.basename(environment).startswith("py") else []
    sites = _sites(environment, interpreter)
    is_site = environment.endswith("-packages") or _matches(environment, "*.dist-info")
    if not sites and is_site and os.path.isdir(environment):
        sites = [environment]
    config = dict(re.findall(r"(?m)^([\w-]+) *= *(.*?)\s*$", _text(os.path.join(environment, "pyvenv.cfg"))))
    if sites and config.get("include-system-site-packages", "").lower() == "true" and "home" in config:
        name = os.path.basename(os.path.dirname(sites[0]))
        sites += _sites(config["home"], name) or _sites(os.path.dirname(config["home"]), name)
    return list(dict.fromkeys(folder for site in sites for folder in (site, *_editable(site))))


def is_locked(settings: Settings, path: str) -> bool:
    """Whether a file is one of the stubs that `hostlint lock` wrote."""
    return path.startswith(os.path.join(settings.path(LOCK_FOLDER), ""))


def _lock(settings: Settings) -> list[str]:
    return [folder] if os.path.isdir(folder := settings.path(LOCK_FOLDER)) else []


def search_folders(settings: Settings) -> list[str]:
    """A lock stands in for a search path that this machine does not have."""
    folders = [settings.path(path) for path in settings.table.get("search-paths", ())]
    for folder in folders:
        if not os.path.isdir(folder) and not _lock(settings):
            raise HostlintError(f"{settings.file}: `search-paths` names {folder}, which is not a folder")
    return [folder for folder in folders if os.path.isdir(folder)]


def _given(environment: str) -> list[str]:
    """`--python` may also name an interpreter on PATH."""
    if not os.path.exists(environment):
        from shutil import which

        environment = which(environment) or environment
    return package_folders(os.path.abspath(environment))


def _pyproject_value(folder: str, *keys: str) -> Any:
    """Returns a value from a folder's pyproject.toml, or None."""
    file = os.path.join(folder, "pyproject.toml")
    value: Any = None
    with suppress(HostlintError):
        value = parse_toml(file) if keys[-1] in _text(file) else None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _uv_folders(workspace: str, key: str) -> list[str]:
    """Returns the folders under `members` or `exclude` of the uv workspace that a folder declares, if any."""
    table = _pyproject_value(workspace, "tool", "uv", "workspace")
    patterns = table[key] if isinstance(table, dict) and isinstance(table.get(key), list) else []
    found = (glob(os.path.join(escape(workspace), str(pattern)), recursive=True) for pattern in patterns)
    return sorted({os.path.normpath(path) for paths in found for path in paths})


def _is_uv_member(folder: str, workspace: str) -> bool:
    above = set(folders_up(folder))
    is_listed = not above.isdisjoint(_uv_folders(workspace, "members"))
    return is_listed and above.isdisjoint(_uv_folders(workspace, "exclude"))


def _workspace_members(root: str) -> list[str]:
    """Returns the members of the project's uv workspace or, without one, the packaged folders inside it."""
    for folder in folders_up(root):
        if (listed := _uv_folders(folder, "members")) and (folder == root or _is_uv_member(root, folder)):
            members = set(listed).difference(_uv_folders(folder, "exclude"))
            return [folder, *sorted(top for top in members if _matches(top, "pyproject.toml"))]
    found = (path for depth in ("*", "*/*") for path in _matches(root, f"{depth}/pyproject.toml"))
    aside = tuple(os.path.join(root, name, "") for name in _NOT_MEMBERS)
    return [os.path.dirname(path) for path in found if not path.startswith(aside)]


def own_folders(settings: Settings) -> list[str]:
    """Returns the folders from which the project's own code is imported, the other workspace members last."""
    members = _workspace_members(settings.root)
    folders = [folder for top in (settings.root, *members) for folder in (top, os.path.join(top, "src"))]
    searched = search_folders(settings)
    return list(dict.fromkeys([*folders[:2], *(folder for folder in folders if folder not in searched)]))


def _venv_in(folder: str) -> list[str]:
    present = filter(os.path.exists, (os.path.join(folder, name) for name in (".venv", "venv")))
    return next(filter(None, map(package_folders, present)), [])


def _project_environment(settings: Settings) -> list[str]:
    """Returns the package folders of the project's `.venv` or `venv`, or of its uv workspace's."""
    for folder in folders_up(settings.root):
        folders = _venv_in(folder)
        if folders and (folder == settings.root or _is_uv_member(settings.root, folder)):
            return folders
    return []


def _repository_environment(settings: Settings) -> list[str]:
    """Returns the package folders of the nearest `.venv` or `venv` above the project, in its repository."""
    nearest: list[str] = []
    for folder in folders_up(settings.root):
        nearest = nearest or _venv_in(folder)
        if os.path.exists(os.path.join(folder, ".git")):
            return nearest
    return []


def _own_environment() -> list[str]:
    """Returns the package folders of the environment in which hostlint runs."""
    sites = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    return [folder for site in sites for folder in (site, *_editable(site))]


def _python_on_path(skipped: str | None = None) -> list[str]:
    """Returns the package folders of the first Python on PATH that is not in the environment `skipped`."""
    for folder in map(os.path.abspath, os.get_exec_path()):
        if skipped and os.path.join(folder, "").startswith(os.path.join(skipped, "")):
            continue
        for name in ("python", "python3", "python.exe"):
            with suppress(HostlintError):  # a shim that leads nowhere
                if os.path.isfile(path := os.path.join(folder, name)) and (folders := package_folders(path)):
                    return folders
    return []


def _activated_environment() -> list[str]:
    """Returns the package folders of the environment that the user has activated."""
    activated = os.environ.get("VIRTUAL_ENV")
    if os.environ.get("PRE_COMMIT"):
        # pre-commit activates the hook's environment over the user's, which is then the next one on PATH.
        return _python_on_path(skipped=activated or sys.prefix)
    prefixes = [os.path.abspath(prefix) for prefix in (activated, os.environ.get("CONDA_PREFIX")) if prefix]
    return next(filter(None, map(package_folders, prefixes)), [])


def _active_environment() -> list[str]:
    """Returns the activated environment's package folders, or hostlint's own if `python` starts that one."""
    if (folders := _activated_environment()) or os.environ.get("PRE_COMMIT"):
        return folders
    own = _own_environment()
    on_path = _python_on_path()
    return own if on_path and os.path.realpath(on_path[0]) in map(os.path.realpath, own) else []


def python_version(settings: Settings, folders: list[str]) -> tuple[int, int]:
    """Returns the version of an environment, or else the oldest that the project admits, or else our own."""
    if settings.options.python_version:
        return settings.options.python_version
    for folder in folders:
        if found := re.search(r"(?:python|pypy)(\d)\.(\d+)t?[/\\]\w+-packages$", folder):
            return int(found[1]), int(found[2])
    if found := _OLDEST_PYTHON.search(str(_pyproject_value(settings.root, "project", "requires-python"))):
        return int(found[1]), int(found[2])
    return sys.version_info[:2]


def _given_folders(given: str) -> list[str]:
    if not (folders := _given(given)):
        raise HostlintError(f"--python: {given} {_NOT_AN_ENVIRONMENT}")
    return folders


def dependency_folders(settings: Settings) -> list[str]:
    """Returns the folders of the project's environment and its lock, less those of its own source."""
    if settings.options.python:
        folders = _given_folders(settings.options.python)
    else:
        given = settings.table.get("python")
        folders = package_folders(settings.path(given)) if given else _project_environment(settings)
        folders = folders or [*_active_environment(), *_repository_environment(settings)]
    inside = os.path.join(settings.root, "")
    folders = [
        folder
        for folder in folders
        if folder.endswith("-packages") or not os.path.join(folder, "").startswith(inside)
    ]
    return folders if settings.options.python else [*folders, *_lock(settings)]


def host_folders(settings: Settings, locked: bool = True) -> list[str]:
    """Returns where hosts are looked for after the project and `search-paths`, in order.

    The lock is for machines that lack a host, so the project's and the active environment come before it.
    hostlint's own environment, unless it is the active one, is the last resort.
    """
    if given := settings.options.python:
        return _given_folders(given)
    if not settings.declares_hosts and locked:
        return dependency_folders(settings)
    lock = _lock(settings) if locked else []
    for folder in lock:
        locked_versions(folder)
    if given := settings.table.get("python"):
        if not (folders := package_folders(settings.path(given))) and not lock:
            raise HostlintError(f"{settings.file}: `python` names {given}, which {_NOT_AN_ENVIRONMENT}")
    elif not (folders := _project_environment(settings)):
        found = [*_active_environment(), *_repository_environment(settings), *lock, *_own_environment()]
        return list(dict.fromkeys(found))
    if _lock(settings):
        folders += _active_environment()
    return list(dict.fromkeys([*folders, *lock]))

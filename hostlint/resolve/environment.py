"""Where a Python environment keeps its packages. It is read as files; its interpreter is never run."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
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
_NOT_AN_ENVIRONMENT = "is not a Python environment: give a folder such as .venv, or its interpreter"


def _matches(folder: str, pattern: str) -> list[str]:
    return sorted(glob(os.path.join(escape(folder), pattern)))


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
    """The source folders that editable installs point to."""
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


def _is_uv_member(folder: str, workspace: str) -> bool:
    """Returns whether `folder` lies in a member of the uv workspace that `workspace` declares, if any."""
    file = os.path.join(workspace, "pyproject.toml")
    if "workspace" not in _text(file):
        return False
    table: Any = parse_toml(file)
    for key in ("tool", "uv", "workspace"):
        table = table.get(key) if isinstance(table, dict) else None
    if not isinstance(table, dict):
        return False

    def is_listed(key: str) -> bool:
        patterns = table[key] if isinstance(table.get(key), list) else []
        found = (glob(os.path.join(escape(workspace), str(pattern)), recursive=True) for pattern in patterns)
        listed = {os.path.normpath(path) for paths in found for path in paths}
        return not listed.isdisjoint(folders_up(folder))

    return is_listed("members") and not is_listed("exclude")


def _venv_in(folder: str) -> list[str]:
    return package_folders(os.path.join(folder, ".venv")) or package_folders(os.path.join(folder, "venv"))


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


def python_version(folders: list[str]) -> tuple[int, int] | None:
    """Returns the Python version that the layout of an environment's folders names."""
    for folder in folders:
        if found := re.search(r"(?:python|pypy)(\d)\.(\d+)t?[/\\]\w+-packages$", folder):
            return int(found[1]), int(found[2])
    return None


def _library_folders(settings: Settings) -> list[str]:
    """Returns the folders of the project's environment, less those of the project's own source."""
    given = settings.table.get("python")
    folders = package_folders(settings.path(given)) if given else _project_environment(settings)
    folders = folders or [*_active_environment(), *_repository_environment(settings)]
    inside = os.path.join(settings.root, "")
    return [folder for folder in folders if folder.endswith("-packages") or not folder.startswith(inside)]


def host_folders(settings: Settings, locked: bool = True) -> list[str]:
    """Returns where hosts are looked for after the project and `search-paths`, in order.

    The lock is for machines that lack a host, so the project's and the active environment come before it.
    hostlint's own environment, unless it is the active one, is the last resort.
    """
    if given := settings.options.python:
        if not (folders := _given(given)):
            raise HostlintError(f"--python: {given} {_NOT_AN_ENVIRONMENT}")
        return folders
    if not settings.declares_hosts and locked:
        return _library_folders(settings)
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

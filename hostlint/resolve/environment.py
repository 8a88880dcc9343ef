"""Where a Python environment keeps its packages. It is read as files; its interpreter is never run."""

import ast
import os
import re
import sys
from glob import escape, glob

from hostlint.config.settings import LOCK_FOLDER, Settings
from hostlint.errors import HostlintError

_LAYOUTS = ("lib*/py*/site-packages", "Lib/site-packages", "lib/python3*/dist-packages")
_MAPPING = re.compile(r"^MAPPING\b[^=]*= *(\{.*\})$", re.MULTILINE)


def _matches(folder: str, pattern: str) -> list[str]:
    return sorted(glob(os.path.join(escape(folder), pattern)))


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _editable(site: str) -> list[str]:
    """The source folders that editable installs point to."""
    lines = (line.strip() for path in _matches(site, "*.pth") for line in _text(path).splitlines())
    folders = [os.path.join(site, line) for line in lines if line and not line.startswith(("#", "import "))]
    for finder in _matches(site, "__editable___*_finder.py"):
        if mapping := _MAPPING.search(_text(finder)):
            for name, path in ast.literal_eval(mapping[1]).items():
                folders.append(os.path.join(path, *[os.pardir] * (name.count(".") + 1)))
    return [os.path.normpath(folder) for folder in folders if os.path.isdir(os.path.normpath(folder))]


def package_folders(environment: str) -> list[str]:
    """The folders in which an environment, or the environment of an interpreter, finds packages."""
    if os.path.isfile(environment):
        folder = os.path.dirname(environment)
        return package_folders(folder) or package_folders(os.path.dirname(folder))
    sites = [site for layout in _LAYOUTS for site in _matches(environment, layout)]
    if not sites and (environment.endswith("-packages") or _matches(environment, "*.dist-info")):
        sites = [environment]
    sites = list({os.path.realpath(site): site for site in reversed(sites) if os.path.isdir(site)}.values())
    folders = [folder for site in sites for folder in (site, *_editable(site))]
    config = _text(os.path.join(environment, "pyvenv.cfg"))
    home = re.search(r"^home *= *(.+)$", config, re.MULTILINE)
    if home and re.search(r"^include-system-site-packages *= *true", config, re.MULTILINE):
        bases = home[1].strip(), os.path.dirname(home[1].strip())
        folders += [site for base in bases for layout in _LAYOUTS for site in _matches(base, layout)]
    return folders


def search_folders(settings: Settings) -> list[str]:
    folders = [settings.path(path) for path in settings.table.get("search-paths", ())]
    for folder in folders:
        if not os.path.isdir(folder):
            raise HostlintError(f"{settings.file}: `search-paths` names {folder}, which is not a folder")
    return folders


def host_folders(settings: Settings, locked: bool = True) -> list[str]:
    """Where hosts are looked for after the project and `search-paths`, in order."""
    if not settings.declares_hosts and not settings.options.python:
        return []
    lock = [folder] if locked and os.path.isdir(folder := settings.path(LOCK_FOLDER)) else []
    if given := settings.options.python:
        if not (folders := package_folders(os.path.abspath(given))):
            raise HostlintError(f"--python: {given} is not a Python environment: it has no site-packages")
        return folders
    if given := settings.table.get("python"):
        if not (folders := package_folders(settings.path(given))) and not lock:
            problem = f"`python` names {given}, which is not a Python environment: it has no site-packages"
            raise HostlintError(f"{settings.file}: {problem}")
        return folders + lock
    if folders := package_folders(settings.path(".venv")):
        return folders + lock
    active = (os.environ.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
    environments = dict.fromkeys(filter(None, (*active, sys.prefix)))
    own = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    installed = [folder for environment in environments for folder in package_folders(environment)]
    return list(dict.fromkeys([*lock, *installed, *own]))

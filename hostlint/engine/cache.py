"""Keeps a ledger between runs, as a signed file in `.hostlint_cache`. A fault here only costs time."""

import hmac
import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from hostlint.engine.ledger import QUIET, Ledger, Needs, stamp
from hostlint.engine.outcome import Outcome
from hostlint.engine.signing import signature, user_secret
from hostlint.files import write_atomically
from hostlint.findings import Finding, Location, RuleInfo
from hostlint.resolve.environment import host_folders, own_folders, python_version, search_folders
from hostlint.resolve.workspace import Workspace, digest
from hostlint.source.suppressions import Suppression

FOLDER = ".hostlint_cache"
_KEPT_FILES = 4
_MARKERS = {".gitignore": b"*\n", "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n"}


def _program_files(rule_files: Iterable[str]) -> list[str]:
    """What makes up hostlint and its plugins, and the folders in which a new plugin would appear."""
    found = {path for path in sys.path[1:] if os.path.isdir(path)}
    for top in (os.path.dirname(os.path.dirname(__file__)), *rule_files):
        found.add(top)
        for folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
            found.update(os.path.join(folder, name) for name in files if name.endswith((".py", ".toml")))
            found.add(folder)
    return sorted(found)


def _program_stamp(path: str) -> str:
    """A folder goes by its names, because Python itself adds `__pycache__` to it."""
    try:
        names = sorted(set(os.listdir(path)) - {"__pycache__", FOLDER})
    except OSError:
        return stamp(path)
    return digest(repr(names).encode(errors="replace"))


def _program_digest(path: str) -> str:
    """Returns what stays the same when hostlint is installed again, as it is on every run in CI."""
    try:
        with open(path, "rb") as file:
            return digest(file.read())
    except OSError:
        return _program_stamp(path)


class Cache:
    def __init__(self, workspace: Workspace) -> None:
        settings = workspace.settings
        options = settings.options._replace(
            jobs=None, exclude=sorted(settings.options.exclude), force_exclude=False
        )
        plugins = [*map(os.path.abspath, options.plugins)]
        folders = [*search_folders(settings), *host_folders(settings)]
        layout = own_folders(settings), folders, python_version(settings, folders)
        key = ascii((settings[:3], options, plugins, sys.version, sys.path[1:], layout))
        self.folder = os.path.join(settings.root, FOLDER)
        self.file = os.path.join(self.folder, f"{digest(key.encode())}.json")
        self._environment = folders
        self._program: dict[str, tuple[str, str]] = {}
        """The stamp and the digest of each of the program's files and folders."""
        self._secret = user_secret(settings.root)

    def load(self, ledger: Ledger) -> list[RuleInfo] | None:
        """Fills the ledger, and returns the rules that it was made with."""
        if self._secret is None or not os.path.isfile(self.file):
            return None
        try:
            with open(self.file, "rb") as file:
                signed, _, body = file.read().partition(b"\n")
        except OSError:
            return None
        if not hmac.compare_digest(signed, signature(self._secret, body)):
            return None
        text, _, imports = body.partition(b"\n")
        data = json.loads(text)
        for path, (old_stamp, old_digest) in data["program"].items():
            if (new_stamp := _program_stamp(path)) != old_stamp:
                if _program_digest(path) != old_digest:
                    return None
                ledger.modified = True
            self._program[path] = new_stamp, old_digest
        ledger.workspace.stored_index = (lambda: imports) if imports else None
        texts = data["texts"]
        for path, file_stamp, file_digest, is_quiet in data["files"]:
            ledger.stamps[path] = file_stamp
            if file_digest:
                ledger.digests[path] = file_digest
            if is_quiet:
                ledger.outcomes[path] = QUIET
        for path, (findings, suppressions, cut) in data["outcomes"].items():
            comments = [
                Suppression(tuple(a), b, c, Location(*d), Location(*e)) for a, b, c, d, e in suppressions
            ]
            ledger.outcomes[path] = Outcome([*map(Finding.from_lists, findings)], comments, cut_searches=cut)
        for path, lists in data["needs"].items():
            ledger.needs[path] = Needs(*([*map(texts.__getitem__, numbers)] for numbers in lists))
        ledger.exports, ledger.probes = data["exports"], data["probes"]
        ledger.missing_imports = data["missing"]
        return [RuleInfo(*rule) for rule in data["rules"]]

    def note_program(self, rule_files: Iterable[str]) -> None:
        """Called as soon as the rules are loaded, so that a later change to them is noticed."""
        paths = (*_program_files(rule_files), *self._environment) if self._secret else ()
        self._program = {path: (_program_stamp(path), _program_digest(path)) for path in paths}

    def save(self, ledger: Ledger, rules: Sequence[RuleInfo]) -> None:
        if self._secret is None:
            return
        outcomes = {
            path: one
            for path, one in ledger.outcomes.items()
            if path not in ledger.doubtful and not one.focus
        }
        texts: dict[str, int] = {}
        data: dict[str, Any] = {
            "program": self._program,
            "rules": rules,
            "files": [
                (path, ledger.stamps.get(path, ""), ledger.digests.get(path), outcomes.get(path) is QUIET)
                for path in {**ledger.stamps, **ledger.digests}
            ],
            "outcomes": {
                path: (one.findings, one.suppressions, one.cut_searches)
                for path, one in outcomes.items()
                if one is not QUIET
            },
            "needs": {
                path: [[texts.setdefault(text, len(texts)) for text in group] for group in needs]
                for path, needs in ledger.needs.items()
                if path in outcomes
            },
            "exports": ledger.exports,
            "probes": ledger.probes,
            "missing": {path: names for path, names in ledger.missing_imports.items() if names},
        }
        body = json.dumps(data | {"texts": list(texts)}, separators=(",", ":")).encode()
        body += b"\n" + ledger.workspace.index_to_store()
        with suppress(OSError):
            self._write(signature(self._secret, body) + b"\n" + body)

    def _write(self, content: bytes) -> None:
        os.makedirs(self.folder, exist_ok=True)
        # A link that came with the checkout must not lead a write elsewhere.
        if os.path.islink(self.folder) or os.path.islink(self.file):
            return
        for name, marker in _MARKERS.items():
            if not os.path.lexists(path := os.path.join(self.folder, name)):
                write_atomically(path, marker)
        write_atomically(self.file, content)
        kept = [entry for entry in os.scandir(self.folder) if entry.name.endswith(".json")]
        for entry in sorted(kept, key=lambda entry: entry.stat().st_mtime)[:-_KEPT_FILES]:
            os.unlink(entry.path)

"""The names that the docs say are matched by name. Renaming keeps these, and no others.

Add a name here only together with the sentence of the docs that tells users about it.
"""

import ast
import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import hostlint_rules

_RULES = Path(hostlint_rules.__file__).parent
_WHOLE_NAMES = (
    # docs/configuration.md: the default of `services`
    *("service", "*_service", "svc", "*_svc", "services", "*Service", "*Host", "*Runtime"),
    # docs/rules/HL206-fake-signature.md: test doubles
    *("Fake*", "Stub*", "Mock*", "*Like"),
    # docs/rules/HL203-unknown-host-member.md
    "*Mixin*",
    # What pytest, Sphinx and Python itself look up
    *("test_*", "Test*", "pytest_*", "setup", "__*__"),
)


def _listed(folder, keys):
    """The strings under any of the keys, at any depth, in the TOML files of one of the rules' folders."""
    pending = [tomllib.loads(file.read_text(encoding="utf-8")) for file in (_RULES / folder).rglob("*.toml")]
    while pending:
        for key, value in pending.pop().items():
            if isinstance(value, dict):
                pending.append(value)
            elif key in keys:
                yield from [value] if isinstance(value, str) else value


# docs/state.md: the words that break ties about a file, and the ways to a text that tell its producer.
_FILE_WORDS = {
    f"{kind}-words"
    for kind in ("state", "exchange", "set-up", "migration", "artifact", "input", "disposable", "path")
}
_STATE_WORDS = set(_listed("catalogue", _FILE_WORDS))
_PACK_RECEIVERS = set(_listed("packs", {"receivers", "injected"}))
_PACK_CLASSES = set(re.findall(r"\w+", " ".join(map(str, _listed("packs", {"api"})))))


class Vocabulary:
    def __init__(self, project):
        # docs/hosts.md: a host's table name and its `receivers`. docs/state.md: a project's own words.
        self._declared = set(re.findall(r"\w+", project.settings))
        self._words = _STATE_WORDS | self._declared
        if "packs" in self._declared:
            self._declared |= _PACK_RECEIVERS | _PACK_CLASSES
        # A stub's names, and those by which a host calls into a module that it has loaded, are fixed.
        self._declared |= set(re.findall(r"(?:class|def) (\w+)", project.stubs))
        self._declared |= {
            node.attr
            for node in project.find(ast.Attribute)
            if isinstance(node.value, ast.Call) and "import_module" in ast.unparse(node.value.func)
        }

    def new_names(self, names):
        """A name that means nothing for each that may change. It keeps its case and any documented word."""
        free = (name for name in sorted(names) if not self._is_matched_whole(name))
        return {name: self._new_name(name, number) for number, name in enumerate(free)}

    def _is_matched_whole(self, name):
        name = name if name.startswith("__") else name.lstrip("_")
        return name in self._declared or any(fnmatchcase(name, pattern) for pattern in _WHOLE_NAMES)

    def _new_name(self, name, number):
        bare = name.lstrip("_")
        words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", bare)]
        kept = [word for word in words if word in self._words or word.removesuffix("s") in self._words]
        parts = [f"qx{number}", *kept]
        if bare.isupper():
            new = "_".join(parts).upper()
        elif bare[:1].isupper():
            new = "".join(part.capitalize() for part in parts)
        else:
            new = "_".join(parts)
        return name.removesuffix(bare) + new

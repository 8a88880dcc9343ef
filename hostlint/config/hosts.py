"""The keys that declare a host."""

from typing import Any, NamedTuple

from hostlint.config.checks import DOTTED, FLAG, SIGNATURE, STRINGS, TEXT, each, expect, is_dotted

HOST_LISTS = ("plain-decorators",)
PACK_KEYS = {"package": TEXT, "signs": STRINGS}
HOST_KEYS = {
    "api": DOTTED,
    "receivers": expect(
        lambda value: isinstance(value, list) and all(map(is_dotted, value)),
        'a list of names, such as ["app", "ctx.runtime"]',
    ),
    "methods": each(SIGNATURE, identifiers=True),
    "events": each(each(SIGNATURE), identifiers=True),
    "hooks": DOTTED,
    "stable": FLAG,
    "dynamic": STRINGS,
    "extensible": STRINGS,
    "injected": STRINGS,
    "injected-into": STRINGS,
}


class Host(NamedTuple):
    """A `[hosts.NAME]` table. One that comes from a pack may name things that some versions lack."""

    name: str
    file: str
    pack: str | None
    api: tuple[str, ...]
    hooks: tuple[str, ...]
    receivers: tuple[str, ...]
    methods: dict[str, str]
    events: dict[str, dict[str, str]]
    stable: bool
    dynamic: tuple[str, ...]
    """Members that are added at run time: patterns of names, or of `package.Class.name`."""
    extensible: tuple[str, ...]
    """Classes to which other plugins add data, so that only a call of a missing member is a fault."""
    injected: tuple[str, ...]
    """Receivers that count only as parameters of the functions in `injected_into`."""
    injected_into: tuple[str, ...]
    """Patterns of function names, or of `@decorator`."""
    packages: tuple[str, ...]
    """The top-level packages in which it is declared."""

    def __hash__(self) -> int:
        return hash(self.name)

    @classmethod
    def from_table(cls, name: str, table: dict[str, Any], file: str, pack: str | None) -> "Host":
        api, hooks = (
            (value,) if isinstance(value := table.get(key, ()), str) else tuple(value)
            for key in ("api", "hooks")
        )
        receivers = tuple(table.get("receivers", [name]))
        rest = table.get("methods", {}), table.get("events", {}), table.get("stable", False)
        lists = (tuple(table.get(key, ())) for key in ("dynamic", "extensible", "injected", "injected-into"))
        packages = tuple(dict.fromkeys(one.partition(".")[0] for one in (*api, *hooks)))
        dynamic, extensible, injected, into = lists
        return cls(
            name, file, pack, api, hooks, receivers, *rest, dynamic, extensible, injected, into, packages
        )

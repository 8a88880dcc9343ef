"""The keys that declare a host."""

from typing import Any, NamedTuple

from hostlint.config.checks import (
    DOTTED,
    DOTTED_LIST,
    FLAG,
    SIGNATURE,
    STRINGS,
    TEXT,
    each,
)

HOST_LISTS = ("plain-decorators",)
PACK_KEYS = {"package": TEXT, "signs": STRINGS}
HOST_KEYS = {
    "api": DOTTED,
    "receivers": DOTTED_LIST,
    "methods": each(SIGNATURE, identifiers=True),
    "events": each(each(SIGNATURE), identifiers=True),
    "hooks": DOTTED,
    "stable": FLAG,
    "dynamic": STRINGS,
    "extensible": STRINGS,
    "injected": STRINGS,
    "injected-into": STRINGS,
    "telltales": STRINGS,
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
    telltales: tuple[str, ...]
    """Patterns of members and hooks that give an automatic host away in a module that does not import it."""
    packages: tuple[str, ...]
    """The top-level packages in which it is declared, and its pack's."""
    automatic: bool
    """It is a host because it is installed, not because the project declares it."""

    def __hash__(self) -> int:
        return hash(self.name)

    @classmethod
    def from_table(
        cls,
        name: str,
        table: dict[str, Any],
        file: str = "",
        pack: str | None = None,
        automatic: bool = False,
        package: str | None = None,
    ) -> "Host":
        def listed(key: str) -> tuple[str, ...]:
            value = table.get(key, ())
            return (value,) if isinstance(value, str) else tuple(value)

        dotted_names = (*listed("api"), *listed("hooks"), *([package] if package else ()))
        return cls(
            name=name,
            file=file,
            pack=pack,
            api=listed("api"),
            hooks=listed("hooks"),
            receivers=tuple(table.get("receivers", [name])),
            methods=table.get("methods", {}),
            events=table.get("events", {}),
            stable=table.get("stable", False),
            dynamic=listed("dynamic"),
            extensible=listed("extensible"),
            injected=listed("injected"),
            injected_into=listed("injected-into"),
            telltales=listed("telltales"),
            packages=tuple(dict.fromkeys(dotted.partition(".")[0] for dotted in dotted_names)),
            automatic=automatic,
        )


def package_table(name: str) -> dict[str, Any]:
    """Returns the table that declares a whole package as a host."""
    return {"api": name, "receivers": []}

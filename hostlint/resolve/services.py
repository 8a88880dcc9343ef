"""The `services` setting: which of the project's own classes and variables count as services."""

from typing import TYPE_CHECKING, NamedTuple

from hostlint.config.names import Names
from hostlint.resolve.context import per_project, project
from hostlint.resolve.scopes import Class

if TYPE_CHECKING:
    from hostlint.resolve.projects import Project


class Services(NamedTuple):
    """The patterns of the `services` setting, sorted by what they match."""

    written: Names
    """The patterns as they are written."""
    qualnames: Names
    """Matches a class's qualified name if a pattern matches its last parts."""
    classes: Names
    """The last parts that are spelt like classes, such as `*Service`."""
    holders: Names
    """The last parts that are spelt like variables or modules, such as `*_service`."""
    packages: frozenset[str]
    """The word before the star in patterns such as `services.*`."""


@per_project
def services(checked: "Project") -> Services:
    """Returns the project's `services` patterns."""
    patterns = checked.settings.services
    last_parts = {pattern: pattern.removesuffix(".*").rpartition(".")[2] for pattern in patterns}
    return Services(
        written=Names(patterns),
        qualnames=Names([*patterns, *(f"*.{pattern}" for pattern in patterns)]),
        classes=Names(part for part in last_parts.values() if not part.islower()),
        holders=Names(part for part in last_parts.values() if part.islower()),
        packages=frozenset(part for pattern, part in last_parts.items() if pattern.endswith(".*")),
    )


def is_service(cls: Class) -> bool:
    """Whether it is one of the project's own classes that match `services`."""
    return cls.module.is_own and cls.qualname in services(project()).qualnames

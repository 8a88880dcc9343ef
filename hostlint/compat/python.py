"""The standard library as a host: its releases are what typeshed declares for each version of Python."""

from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from hostlint.compat.releases import Release
from hostlint.errors import HostlintError

PYTHON = "python"
_OLDEST = 9
"""typeshed forgets what only older versions had."""


@cache
def _lifetimes() -> dict[str, range]:
    """Returns the minor versions in which each module exists."""
    from typeshed_client.finder import find_typeshed, get_typeshed_versions

    versions = get_typeshed_versions(find_typeshed())
    return {name: range(span.min[1], span.max[1] + 1 if span.max else 100) for name, span in versions.items()}


def has_module(release: Release, name: str) -> bool:
    """Returns whether a dotted module name is not known to be missing from a release of Python."""
    parts, minor = name.split("."), Version(release.version).minor
    spans = [_lifetimes().get(".".join(parts[:length])) for length in range(1, len(parts) + 1)]
    return spans[0] is not None and all(span is None or minor in span for span in spans)


def python_releases(specifier: SpecifierSet | None = None) -> list[Release]:
    """Returns the versions that typeshed describes and of which some patch fits, the oldest first."""
    minors = range(_OLDEST, max(span.start for span in _lifetimes().values()) + 1)
    fitting = (
        minor
        for minor in minors
        if any((specifier or SpecifierSet()).filter([f"3.{minor}", f"3.{minor}.99"]))
    )
    return [Release(PYTHON, f"3.{minor}") for minor in fitting]


def python_release(text: str) -> Release:
    """Returns the release that a version such as `3.14` names."""
    known = python_releases()
    try:
        release = Release(PYTHON, ".".join(map(str, Version(text).release[:2])))
    except InvalidVersion:
        release = None
    if release is None or release not in known:
        raise HostlintError(
            f"Python {text} is not among the versions that typeshed describes, {known[0].version} to"
            f" {known[-1].version}; a newer typeshed_client may know more"
        )
    return release

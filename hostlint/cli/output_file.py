"""`--output-file`: what it must not overwrite, and how it is written."""

import os
from collections.abc import Iterable, Iterator, Sequence

from hostlint.config.settings import LOCK_FOLDER
from hostlint.engine.outcome import Checked
from hostlint.errors import HostlintError
from hostlint.files import write_atomically
from hostlint.source.discover import CONFIG_NAMES, SUFFIXES


def _inputs(projects: Sequence[Checked]) -> Iterator[str]:
    for project in projects:
        settings = project.settings
        yield from project.files
        yield from settings.options.plugins
        yield from map(settings.path, CONFIG_NAMES)
        if settings.file:
            yield settings.file
        if "baseline" in settings.table:
            yield settings.path(settings.table["baseline"])


def _is_same_file(path: str, other: str) -> bool:
    """Returns whether two paths, through any links, name one file or the place for one."""
    try:
        return os.path.samefile(path, other)
    except OSError:
        return not os.path.exists(other) and os.path.realpath(path) == os.path.realpath(other)


def refuse_overwriting(output: str, projects: Sequence[Checked], baselines: Iterable[str]) -> None:
    """Raises an error if writing to `output` would replace Python source, settings, a baseline or a lock."""
    target = os.path.realpath(output)
    locks = [os.path.realpath(project.settings.path(LOCK_FOLDER)) + os.sep for project in projects]
    if (
        any(
            name.lower().endswith(SUFFIXES) or os.path.basename(name) in CONFIG_NAMES
            for name in (output, target)
        )
        or target.startswith(tuple(locks))
        or any(_is_same_file(output, path) for path in (*_inputs(projects), *baselines))
    ):
        raise HostlintError(f"--output-file: {output} is an input or Python source; choose another name")


def _is_stream(path: str) -> bool:
    """Returns whether a path, such as /dev/stdout, stands for something open that must not be replaced."""
    if not os.path.isfile(path):
        return os.path.exists(path)
    return any(os.path.samestat(os.stat(path), os.fstat(descriptor)) for descriptor in (1, 2))


def save(path: str, data: bytes) -> None:
    """Writes the output. A file is replaced, not rewritten, so other hard links to it keep their content."""
    try:
        if _is_stream(path):
            with open(path, "wb") as stream:
                stream.write(data)
        else:
            os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
            write_atomically(path, data)
    except OSError as error:
        raise HostlintError(f"--output-file: cannot write {path}: {error.strerror}") from None

"""The Python API."""

from os import PathLike, fspath

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.errors import HostlintError
from hostlint.findings import Finding


def check(*paths: str | PathLike[str], strict: bool = False) -> list[Finding]:
    """Checks files and folders as `hostlint check` does."""
    report = run([fspath(path) for path in paths] or ["."], Options(strict=strict))
    if report.failures:
        raise HostlintError("\n".join(report.failures))
    return report.findings

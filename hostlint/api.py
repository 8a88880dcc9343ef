"""The Python API."""

import os
from collections.abc import Iterable, Mapping

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.errors import HostlintError
from hostlint.findings import Finding
from hostlint.report.baseline import Baselines
from hostlint.report.cells import Notebooks
from hostlint.source.text import as_saved

StrPath = str | os.PathLike[str]


class IncompleteCheck(HostlintError):
    """A plugin did not load or a rule crashed. `findings` holds what the other rules found."""

    def __init__(self, failures: list[str], findings: list[Finding]) -> None:
        super().__init__(failures, findings)
        self.failures = failures
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(self.failures)


def _listed(value: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    return tuple(os.fspath(one) for one in ([value] if isinstance(value, str | os.PathLike) else value))


def check(
    *paths: StrPath | Iterable[StrPath],
    sources: Mapping[str, str | bytes] | None = None,
    select: str | Iterable[str] | None = None,
    extend_select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    strict: bool = False,
    plugins: StrPath | Iterable[StrPath] = (),
    exclude: str | Iterable[str] = (),
    force_exclude: bool = False,
    config: StrPath | None = None,
    isolated: bool = False,
    python: StrPath | None = None,
    hosts: str | Iterable[str] = (),
    baseline: StrPath | bool = True,
    cache: bool = False,
    jobs: int | None = None,
) -> list[Finding]:
    """Checks files and folders as `hostlint check` does, and returns the findings in order.

    `sources` gives, by file name, content to check instead of the disk's; without `paths`, those files
    are checked. `baseline` is a file, True for the configured one, or False for none. The other keywords
    are the command's flags. Raises `HostlintError` where the command exits 2.
    """
    if jobs is not None and jobs < 1:
        raise HostlintError(f"`jobs` must be at least 1, not {jobs}")
    texts = {
        os.path.abspath(name): as_saved(text) if isinstance(text, str) else text
        for name, text in (sources or {}).items()
    }
    targets = [path for given in paths for path in _listed(given)] if paths else list(texts or ["."])
    options = Options(
        config=None if config is None else os.fspath(config),
        isolated=isolated,
        select=None if select is None else _listed(select),
        extend_select=_listed(extend_select),
        ignore=_listed(ignore),
        exclude=_listed(exclude),
        force_exclude=force_exclude,
        strict=strict,
        python=None if python is None else os.fspath(python),
        hosts=_listed(hosts),
        plugins=_listed(plugins),
        jobs=jobs,
        cache=cache,
    )
    report = run(targets, options, texts)
    findings = report.findings
    if baseline is not False:
        given = None if isinstance(baseline, bool) else os.fspath(baseline)
        findings = Baselines(given, targets, texts).sift(report).findings
    findings = Notebooks(texts).by_cell(findings)
    if report.failures:
        raise IncompleteCheck(report.failures, findings)
    return findings

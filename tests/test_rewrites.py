"""Every fixture and case gives the same findings, lazily and eagerly, however it is rewritten.

`pytest tests/test_rewrites.py --runxfail -k "HL3 and lambdas"` shows what differs in a known gap.
"""

import shutil
from collections import Counter
from functools import cache
from itertools import islice
from pathlib import Path

import pytest
from rewrites import REWRITES
from rewrites.project import Project

from benchmarks.score.cases import all_cases, marked_bugs
from hostlint.config.settings import Options
from hostlint.engine.run import run

FIXTURES = Path(__file__).parent / "fixtures"
FAMILIES = ["HL0", "HL1", "HL2", "HL3", "HL4"]
GAP_LINES = (Path(__file__).parent / "rewrites" / "known-gaps.txt").read_text(encoding="utf-8").split("\n")
KNOWN_GAPS = {line for line in GAP_LINES if line and not line.startswith("#")}


class FindingsDiffer(Exception):
    pass


@cache
def fixtures_of(family):
    """The family's fixtures and cases. A case without a fault belongs to every family."""
    if family == "HL0":  # the fixture of HL001 is not Python, so it has no meaning to keep
        return sorted(FIXTURES.glob("HL002*/*.py"))
    paths = sorted(path for path in FIXTURES.glob(f"{family}*/*") if path.name != "__pycache__")
    for case in all_cases():
        if not (case / "bad").exists():
            paths.append(case / "good")
        elif marked_bugs(case / "bad")[0].code.startswith(family):
            paths += [case / "bad", case / "good"]
    return paths


original = cache(Project.read)


def write(fixture, project, folder):
    if fixture.is_dir():
        shutil.copytree(fixture, folder, ignore=shutil.ignore_patterns("*.py"))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").touch()
    for module in project.modules:
        (folder / module.path).write_text(module.text, encoding="utf-8")


def check(folder, family, *, eager=False):
    select = ["ALL"] if family == "HL0" else [family, "HL001"]
    return run([str(folder)], Options(select=select, strict=True, jobs=1, eager=eager))


def summary(report, project, folder):
    """The crashes, and the findings by the row that their code had before the rewrite."""
    modules = {str(folder / module.path): module for module in project.modules}
    found = Counter(report.failures)
    for finding in report.findings:
        module = modules[finding.filename]
        kind = "strict" if finding.strict else "default"
        found[
            f"{module.path}:{module.original_row(*finding.location)} {finding.code} {finding.severity} {kind}"
        ] += 1
    return found


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    @cache
    def findings_before(fixture, family):
        folder = tmp_path_factory.mktemp("original") / "project"
        write(fixture, original(fixture), folder)
        return summary(check(folder, family), original(fixture), folder)

    return findings_before


def pairs():
    for family in FAMILIES:
        for rewrite in REWRITES:
            if family == "HL0" and not rewrite.keeps_lines:
                continue
            name = f"{family}-{rewrite.name}"
            reason = "listed in tests/rewrites/known-gaps.txt; remove the line once this passes"
            gap = pytest.mark.xfail(name in KNOWN_GAPS, reason=reason, raises=FindingsDiffer, strict=True)
            yield pytest.param(family, rewrite, id=name, marks=gap)


@pytest.mark.parametrize(("family", "rewrite"), list(pairs()))
def test_findings_stay_the_same(family, rewrite, expected, tmp_path, request):
    stops_early = f"{family}-{rewrite.name}" in KNOWN_GAPS and not request.config.getoption("runxfail")
    problems = []
    for fixture in fixtures_of(family):
        name = fixture.relative_to(FIXTURES).as_posix()
        project = rewrite.apply(original(fixture), seed=name)
        if project is None:
            continue
        folder = tmp_path / name.replace("/", "-").removesuffix(".py")
        write(fixture, project, folder)
        lazy, eager = check(folder, family), check(folder, family, eager=True)
        before, after = expected(fixture, family), summary(lazy, project, folder)
        problems += [f"{name}: lost {finding}" for finding in before - after]
        problems += [f"{name}: gained {finding}" for finding in after - before]
        if (lazy.findings, lazy.failures) != (eager.findings, eager.failures):
            problems.append(f"{name}: lazy and eager differ")
        if problems and stops_early:
            break
    if problems:
        raise FindingsDiffer(
            "\n".join([f"Rows are the original's. The rewritten code is in {tmp_path}", *problems])
        )


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.name)
def test_a_rewrite_changes_many_fixtures(rewrite):
    changed = (fixture for fixture in fixtures_of("HL3") if rewrite.apply(original(fixture), seed=""))
    assert len(list(islice(changed, 15))) == 15


def test_each_known_gap_names_a_test():
    assert KNOWN_GAPS <= {pair.id for pair in pairs()}

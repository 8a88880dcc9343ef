"""Small programs modelled on real bugs: `bad/` is caught and `good/` passes, but for the known gaps."""

import shutil
import tomllib
from functools import partial
from pathlib import Path

import pytest
from rewrites.moving import move_function

import hostlint
from benchmarks.score.cases import FOLDER, all_cases, judge_case, marked_bugs
from benchmarks.score.outcomes import ADVICE, Finding

KNOWN_GAPS = tomllib.loads((FOLDER / "known-gaps.toml").read_text(encoding="utf-8"))


def check(project, *, strict):
    return [
        Finding(
            Path(found.filename).relative_to(project).as_posix(),
            found.location.row,
            found.end_location.row,
            found.code,
            found.message,
        )
        for found in hostlint.check(project, strict=strict, jobs=1)
    ]


def gaps(case):
    """What is wrong with the findings in a case, under the names that known-gaps.toml uses."""
    is_advice = any(bug.code in ADVICE for bug in marked_bugs(case / "bad"))
    found = {}
    for mode in ["strict"] if is_advice else ["default", "strict"]:
        outcome = judge_case(case, partial(check, strict=mode == "strict"), strict=mode == "strict")
        if not all(verdict.holds for verdict in outcome.verdicts):
            found[f"{mode} miss"] = "no finding on a marked line"
        if outcome.alarms:
            found[f"{mode} alarm"] = outcome.alarms
    return found


def copy_of(case, folder):
    """A copy of the case, and the projects in it."""
    copy = shutil.copytree(case, folder / case.name)
    sides = [side for side in (copy / "bad", copy / "good") if side.exists()]
    for side in sides:
        (side / "pyproject.toml").touch()
    return copy, sides


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_case(case, tmp_path):
    copy, _ = copy_of(case, tmp_path)
    found = gaps(copy)
    known = KNOWN_GAPS.get(case.name, [])
    assert {gap: detail for gap, detail in found.items() if gap not in known} == {}
    assert [gap for gap in known if gap not in found] == [], "mended: take it out of known-gaps.toml"


def test_each_known_gap_names_a_case():
    assert set(KNOWN_GAPS) <= {case.name for case in all_cases()}


@pytest.mark.parametrize(
    "case", [case for case in all_cases() if case.name not in KNOWN_GAPS], ids=lambda case: case.name
)
def test_case_with_a_function_moved_to_another_module(case, tmp_path):
    copy, sides = copy_of(case, tmp_path)
    for side in sides:
        move_function(side)
    assert gaps(copy) == {}

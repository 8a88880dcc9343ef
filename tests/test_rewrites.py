"""Small programs modelled on real bugs: `bad/` is caught and `good/` passes, however they are written."""

import shutil
from pathlib import Path

import pytest
import rewrites

import hostlint
from benchmarks.score.cases import FOLDER, all_cases

KNOWN_GAPS = (FOLDER / "known-gaps.toml").read_text(encoding="utf-8").split()
CASES = [case for case in all_cases() if case.name not in KNOWN_GAPS]
ADVICE = {"HL207", "HL304", "HL305"}
REWRITES = [
    rewrites.rename,
    rewrites.alias_imports,
    rewrites.move_function,
    rewrites.reformat,
]


def prepared(case, side, rewrite, tmp_path):
    folder = Path(shutil.copytree(case / side, tmp_path / side))
    (folder / "pyproject.toml").touch()
    rewrite(folder)
    return folder


def markers(folder):
    return {
        (str(path), row): marker[1]
        for path, text in rewrites.sources(folder).items()
        for row, line in enumerate(text.split("\n"), 1)
        if (marker := rewrites.MARKER.search(line))
    }


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.__name__)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, rewrite, tmp_path):
    expected = "HL"
    if (case / "bad").exists():
        marked = markers(bad := prepared(case, "bad", rewrite, tmp_path))
        expected = next(iter(marked.values()))
        caught = {
            finding.code
            for finding in hostlint.check(bad, strict=expected in ADVICE)
            for row in range(finding.location.row, finding.end_location.row + 1)
            if (finding.filename, row) in marked
        }
        assert any(code.startswith(expected) for code in caught - (ADVICE - {expected}))
    findings = hostlint.check(
        prepared(case, "good", rewrite, tmp_path), strict=not case.name.startswith("noise-")
    )
    alarms = [one for one in findings if one.code.startswith((expected[:3], "HL001"))]
    assert [(one.code, one.message) for one in alarms if one.code not in ADVICE - {expected}] == []

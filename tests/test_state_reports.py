"""Faults of the kinds that get reported, each with its repair.

In a case, a line that starts with `-` is only in the faulty program and one with `+` only in the repaired
one. `# file: NAME` starts another module. The faulty one must give exactly its markers' findings with default
settings, and those marked `strict` with that setting; the repaired one must give nothing, even with `strict`.
"""

import re
from pathlib import Path

import pytest

import hostlint

PRELUDE = "import json, os, time\nfrom pathlib import Path\nfrom dataclasses import dataclass, fields\n"
CASES = {
    name: text
    for path in sorted((Path(__file__).parent / "fixtures" / "json-reports").glob("*.txt"))
    for name, text in re.findall(r"^== (\S+)\n(.*?)(?=^== |\Z)", path.read_text(), re.MULTILINE | re.DOTALL)
}


def write_program(folder, text, side):
    """Returns the places of the markers, each with whether it is strict."""
    lines = (line[1:] for line in text.split("\n") if line[:1] in ("", " ", side))
    parts = re.split(r"^# file: (\S+)\n", "# file: main.py\n" + "\n".join(lines), flags=re.MULTILINE)
    (folder / "pyproject.toml").touch()
    marked = {}
    for name, code in zip(parts[1::2], parts[2::2], strict=True):
        (folder / name).write_text(code := PRELUDE + code)
        for row, line in enumerate(code.split("\n"), 1):
            marked |= {(name, row, code): bool(tier) for code, tier in re.findall(r"(HL\d+)( strict)?", line)}
    return marked


def found_in(folder, strict):
    findings = hostlint.check(folder, select=["HL4", "HL001"], strict=strict)
    return {(Path(one.filename).name, one.location.row, one.code): one.message for one in findings}


@pytest.mark.parametrize("name", CASES)
def test_the_fault_is_found(name, tmp_path):
    marked = write_program(tmp_path, CASES[name], "-")
    assert marked
    assert set(found_in(tmp_path, strict=False)) == {place for place, strict in marked.items() if not strict}
    assert set(found_in(tmp_path, strict=True)) >= set(marked)


@pytest.mark.parametrize("name", CASES)
def test_the_repair_is_quiet(name, tmp_path):
    write_program(tmp_path, CASES[name], "+")
    assert found_in(tmp_path, strict=True) == {}

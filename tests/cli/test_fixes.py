import os
import random
import subprocess

import pytest

from hostlint import Edit, Fix, Location
from hostlint.fixes.apply import apply_fixes, fixed_text

FIXER = """\
    import libcst as cst
    from hostlint import Fix, Rule
    from hostlint.analysis.edits import replace

    class Fixer(Rule):
        code, name = "X001", "fixer"

        def visit_Name(self, node):
            if node.value == "target":
                {action}
                self.report(node, "Found", fix=lambda: Fix("Fix", True, (replace(node, {content!r}),)))
"""


def fixer(project, content, action="pass"):
    return "--plugin", project.write(".venv/fixer.py", FIXER.format(content=content, action=action))


def fix(*edits):
    return Fix("", True, tuple(Edit(Location(*a), Location(*b), text) for a, b, text in edits))


def test_unsafe_fixes_wait_to_be_asked_for_and_share_their_import(project):
    project.write("a.py", "import os\n\nold(os)  # why\nshout(1)\nshout(2)\nboom()\n")
    result = project.check("--fix", "--output-format", "concise")
    assert project.read("a.py") == b"import os\n\nnew(os)  # why\nshout(1)\nshout(2)\nboom()\n"
    assert result.err.startswith("Fixed 1 finding in 1 file.\n") and "T001" not in result.out
    assert project.found("--fix", "--unsafe-fixes") == ["a.py:7 T002"]
    expected = (
        b"import logging\nimport os\n\nnew(os)  # why\nlogging.warning(1)\nlogging.warning(2)\nboom()\n"
    )
    assert project.read("a.py") == expected


def test_overlapping_fixes_take_further_passes_and_a_second_run_changes_nothing(project):
    path = project.write("a.py", "old(old(old(1)), old(2))\nold(3)  # hostlint: ignore[T001]\n")
    result = project.check("--fix")
    assert result.code == 0 and "Fixed 4 findings" in result.err
    assert path.read_bytes() == b"new(new(new(1)), new(2))\nold(3)  # hostlint: ignore[T001]\n"
    inode = path.stat().st_ino
    assert "Fixed" not in project.check("--fix").err and path.stat().st_ino == inode


@pytest.mark.parametrize(
    "before",
    [
        b"import os\r\nx = 1\r\nCALL(x)\r\n",
        b"import os\rCALL(1)\r",
        b"import os\nx = 1\r\nCALL(x)\r\ny = 2",
        "\ufeffimport os\nx = 'é😀'; CALL(x)\n".encode(),
        "# coding: latin-1\nimport os\nx = 'é'; CALL(x)\n".encode("latin-1"),
        b"# coding: cp932\nimport os\nx = '\x87\x90'; CALL(x)\n",
        "import os\nx = '\x0c\u2028\x85'; CALL(x)\n\x0c\ntry:\n\tpass\nexcept E :\n\tpass\n".encode(),
    ],
    ids=["crlf", "cr", "mixed", "bom", "latin-1", "cp932", "odd characters"],
)
def test_every_other_byte_is_kept(project, before):
    project.write("a.py", before.replace(b"CALL", b"shout"))
    assert project.check("--fix", "--unsafe-fixes").code == 0
    end = b"\r\n" if b"os\r\n" in before else b"\r" if b"os\r" in before else b"\n"
    expected = before.replace(b"CALL", b"logging.warning")
    assert project.read("a.py") == expected.replace(b"import os", b"import logging" + end + b"import os")


def test_mode_and_links_are_kept(project):
    real = project.write("real.py", "old()\n")
    real.chmod(0o750)
    (project.root / "link.py").symlink_to("real.py")
    result = project.check("--fix")
    assert result.code == 0 and "Fixed 1 finding in 1 file" in result.err
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new()\n", 0o750)
    assert (project.root / "link.py").is_symlink()
    assert sorted(os.listdir()) == ["link.py", "pyproject.toml", "real.py"]


def test_diff_writes_nothing_and_git_applies_it(project):
    files = {"a.py": b"old()", "b c.py": b"x = 1\r\nold()\r\n", "é.py": b"# coding: latin-1\nold('\xe9')\n"}
    for name, data in files.items():
        project.write(name, data)
    result = project.check("--diff", "--fix")
    assert (result.code, result.err) == (1, "Would fix 3 findings in 3 files.\n")
    assert {name: project.read(name) for name in files} == files
    subprocess.run(["git", "apply"], input=result.data, check=True, capture_output=True)
    assert all(project.read(name) == data.replace(b"old", b"new") for name, data in files.items())
    project.write("a.py", "shout()\n")
    assert project.check("--diff") == (0, b"", "Nothing to fix.\n`--unsafe-fixes` would fix 1.\n")


def test_standard_input_is_fixed_to_standard_output(project):
    project.write("a.py", "old('on disk')\n")
    result = project.check("--fix", "--stdin-filename", "a.py", stdin=b"old()\r\nboom()\r\n")
    assert (result.code, result.data) == (1, b"new()\r\nboom()\r\n") and "T002" in result.err
    assert project.read("a.py") == b"old('on disk')\n"
    excluded = "--stdin-filename", "a.py", "--exclude", "a.py", "--force-exclude"
    assert project.check("--fix", *excluded, stdin=b"old()\n").data == b"old()\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [("(", "would not parse"), ("(yield)", "would not parse"), ("'€'", "cannot be written")],
)
def test_a_damaging_fix_is_refused_and_the_others_are_applied(project, content, reason):
    project.write("a.py", "# coding: latin-1\ntarget\nold()\n")
    result = project.check("--fix", *fixer(project, content))
    assert (
        result.code == 2 and "a.py:2: the fix of X001 was not applied" in result.err and reason in result.err
    )
    assert project.read("a.py") == b"# coding: latin-1\ntarget\nnew()\n"


def test_a_fix_that_never_ends_is_not_written(project):
    project.write("a.py", "target\n")
    result = project.check("--fix", *fixer(project, "-target"))
    assert result.code == 2 and "the fixes of X001 go on" in result.err
    assert project.read("a.py") == b"target\n"


def test_a_file_that_changes_meanwhile_is_not_written(project):
    project.write("a.py", "target\n")
    action = "with open('a.py', 'a') as file: file.write('# typed\\n')"
    result = project.check("--fix", *fixer(project, "fixed", action))
    assert result.code == 2 and "a.py: not fixed: the file changed" in result.err
    assert project.read("a.py").startswith(b"target\n# typed\n") and "Fixed" not in result.err


def test_a_failed_write_loses_nothing(project, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    project.write("a.py", "old()\n")
    monkeypatch.setattr(os, "replace", full_disk)
    result = project.check("--fix")
    assert result.code == 2 and "No space left" in result.err and "T001" in result.out
    assert project.read("a.py") == b"old()\n" and sorted(os.listdir()) == ["a.py", "pyproject.toml"]


def test_a_file_with_a_syntax_error_is_not_fixed(project):
    project.write("a.py", "old()\n\n\ndef f():\n    x = = 1\n")
    result = project.check("--fix")
    assert result.code == 1 and "a.py was not fixed, because it has a syntax error" in result.err
    assert project.read("a.py").startswith(b"old()")


def test_syntax_newer_than_this_python_is_fixed(project):
    project.write("a.py", "type A[T = int] = list[T]\nold(t'{A}')\n")
    assert project.check("--fix").code == 0
    assert project.read("a.py") == b"type A[T = int] = list[T]\nnew(t'{A}')\n"


def test_different_insertions_at_one_place_do_not_mix():
    first, second = fix(((1, 1), (1, 1), "import a\n")), fix(((1, 1), (1, 1), "import b\n"))
    assert fixed_text("\ufeffx\r\n", [first, first, second]) == "\ufeffimport a\r\nx\r\n"


def test_lines_that_are_indented_keep_their_own_ends():
    indent = fix(((1, 1), (3, 2), "if x:\n    a\n    b\n    a\nc"))
    assert fixed_text("a\nb\r\na\r\n", [indent]) == "if x:\n    a\n    b\r\n    a\r\nc\r\n"


def test_an_insertion_after_the_last_line():
    assert fixed_text("x\n", [fix(((2, 1), (2, 1), "y\n"))]) == "x\ny\n"


@pytest.mark.parametrize(
    "bad",
    [
        fix(((9, 1), (9, 1), "y")),
        fix(((1, 3), (1, 1), "")),
        fix(((1, 1), (1, 3), "a"), ((1, 2), (1, 4), "b")),
    ],
)
def test_impossible_edits_are_refused(bad):
    result = apply_fixes(b"xyz\n", [bad])
    assert (result.data, [one for one, _ in result.refused]) == (b"xyz\n", [bad])


def test_edits_to_bytes_agree_with_edits_to_text():
    chance = random.Random(5)
    for _ in range(300):
        encoding, letters = chance.choice([("utf-8", "aé😀\x0c"), ("latin-1", "aé\x85"), ("euc-jp", "a日本")])
        end = chance.choice(["\n", "\r\n"])
        lines = [f"# coding: {encoding}", *("#" + "".join(chance.choices(letters, k=6)) for _ in range(4))]
        data, fixes = end.join(lines).encode(encoding), []
        for row in chance.sample(range(2, 6), 3):
            start, stop = sorted(chance.choices(range(2, 9), k=2))
            content = chance.choice(["", letters, "\n#"])
            fixes.append(fix(((row, start), (row, stop), content)))
            lines[row - 1] = lines[row - 1][: start - 1] + content + lines[row - 1][stop - 1 :]
        assert apply_fixes(data, fixes).data == "\n".join(lines).replace("\n", end).encode(encoding)

"""Which files count: `include`, `extend-include` and `--only-included`."""

import pytest

FILES = ("a.py", "b.pyw", "bin/notes.md", "bin/tool", "src/c.py")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["a.py", "b.pyw", "src/c.py"]),
        ("extend-include = ['bin/*', '!*.md']", ["a.py", "b.pyw", "bin/tool", "src/c.py"]),
        ("extend-include = ['!*.pyw']", ["a.py", "src/c.py"]),
        ("include = ['./src/**/*.py']\nextend-include = ['tool']", ["bin/tool", "src/c.py"]),
        ("extend-include = ['tool']\nextend-exclude = ['bin', 'src']", ["a.py", "b.pyw"]),
    ],
)
def test_a_folder_and_its_named_files_agree(project, settings, expected):
    project.write("hostlint.toml", settings)
    for name in FILES:
        project.write(name, "boom()\n")
    findings = [f"{name}:1 T002" for name in expected]
    assert project.found() == project.found("--only-included", *FILES, "hostlint.toml") == findings


def test_a_named_file_is_checked_whatever_is_included(project):
    project.write("tool", "boom()\n")
    assert project.found("tool") == ["tool:1 T002"]
    assert project.found("--only-included", "tool") == []

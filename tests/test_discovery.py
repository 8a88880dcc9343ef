"""Which files a check of a folder finds: patterns agree with git, and linked packages are not lost."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from hostlint.source.discover import Finder

FOLDERS = ["", "a/", "b1/", "a/a/", "a/b1/", "b1/c d/", "a/b1/a/", "é/"]
FILES = ["a.py", "b1.py", "A-.py", "é.py", "[a].py", "!#.py"]
PATHS = [folder + file for folder in FOLDERS for file in FILES]
NAMES = ["a", "b1", "c d", "é", "*", "*", "**", "**", "***", "*.py", "a.py", "b1.py", "\\[a].py", "\\!#.py"]
PARTS = [
    *("a", "b", "1", "*", "*", "?", ".py", ".py", "-", " ", "\\ ", "\\", "[", "]", "#", "!", "\\a"),
    *("[ab]", "[!a]", "[^b]", "[a-c]", "[c-a]", "[]a]", "[A-]", "[a-c-e]", "[\\[]", "[a/]", "[é]", "[[:a]"),
    *("[[:digit:]]", "[[:upper:]a]", "[![:alpha:]]", "[[:punct:]]", "[[:space:]]", "[[:nothing:]a]"),
]


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def walked(root, top=".", exclude=None, extra=()):
    finder = Finder(str(root), exclude, [(str(root), line) for line in extra])
    files, _ = finder.walk(os.path.normpath(root / top), lambda folder: False)
    return sorted(Path(file).relative_to(root).as_posix() for file in files)


def git(folder, *arguments, stdin=b""):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "core.ignoreCase=false", *arguments]
    done = subprocess.run(command, cwd=folder, input=stdin, env=environment, capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.decode()


def kept_by_git(repository):
    ignored = git(repository, "check-ignore", "-z", "--stdin", stdin="\0".join(PATHS).encode()).split("\0")
    return sorted(set(PATHS) - set(ignored))


def generated_pattern(rng):
    def name():
        if rng.random() < 0.6:
            return rng.choice(NAMES)
        text = "".join(rng.choices(PARTS, k=rng.randint(1, 2))) + rng.choice(["", "*"])
        return re.sub(r"\*+", "*", text)  # against its manual, git 2.39 lets `/a**` match across folders

    glob = "/".join(name() for _ in range(rng.choice([1, 1, 2, 2, 3])))
    return rng.choice(["", "", "!", "!", "/", "!/"]) + glob + rng.choice(["", "", "", "/", " "])


@pytest.fixture
def repository(tmp_path):
    write(tmp_path, dict.fromkeys(PATHS, ""))
    git(tmp_path, "init", "-q")
    return tmp_path


def test_generated_ignore_files_agree_with_git(repository):
    rng, results = random.Random(3), set()
    for _ in range(150):
        files = {
            name: rng.choice(["\n", "\r\n"]).join(generated_pattern(rng) for _ in range(rng.randint(0, 4)))
            for name in (".gitignore", "a/.gitignore", "a/b1/.gitignore", ".git/info/exclude")
        }
        write(repository, files)
        expected, finder = kept_by_git(repository), Finder(str(repository), None, [])
        assert walked(repository) == expected, files
        assert [path for path in sorted(PATHS) if finder.is_included(str(repository / path))] == expected, (
            files
        )
        results.add(tuple(expected))
    assert len(results) > 50


def test_generated_excludes_agree_with_git(repository):
    rng = random.Random(4)
    for _ in range(100):
        lines = [generated_pattern(rng) for _ in range(rng.randint(1, 5))]
        write(repository, {".gitignore": "\n".join(lines)})
        expected = kept_by_git(repository)
        (repository / ".gitignore").unlink()
        assert walked(repository, exclude=lines[:2], extra=lines[2:]) == expected, lines
        finder = Finder(str(repository), lines, [])
        assert [path for path in sorted(PATHS) if not finder.is_excluded(str(repository / path))] == expected


@pytest.mark.parametrize(
    ("lines", "top", "expected"),
    [
        (["*", "!*/", "!*.py"], ".", ["gen/keep.py", "gen/v1.py", "main.py"]),
        (["gen/**", "!gen/keep.py"], ".", ["gen/keep.py", "main.py"]),
        (["gen/**", "!gen/keep.py"], "gen", ["gen/keep.py"]),
        (["gen/**", "!other.py"], "gen", ["gen/keep.py", "gen/v1.py"]),
        (["gen", "!gen/keep.py"], ".", ["main.py"]),
        (["*[[:digit:]].py"], ".", ["gen/keep.py", "main.py"]),
    ],
)
def test_common_patterns_mean_the_same_in_settings_and_in_gitignore(tmp_path, lines, top, expected):
    write(tmp_path, dict.fromkeys(["main.py", "gen/keep.py", "gen/v1.py"], ""))
    assert walked(tmp_path, top, extra=lines) == expected
    write(tmp_path, {".gitignore": "\ufeff" + "\n".join(lines)})
    assert walked(tmp_path, top) == expected


def test_a_negation_takes_back_a_usual_exclude(tmp_path):
    write(tmp_path, {"build/a.py": "", "dist/a.py": ""})
    assert walked(tmp_path, extra=["!./build"]) == ["build/a.py"]


def test_a_pattern_with_many_stars_ends(tmp_path):
    write(tmp_path, {"a" * 200 + ".py": ""})
    assert len(walked(tmp_path, extra=["*a" * 40 + "*b"])) == 1


@pytest.mark.parametrize(
    ("main", "beside", "expected"),
    [
        ("", "__init__.py", ["main.py", "pkg/__init__.py", "pkg/a.py"]),
        ("import pkg.a", "data.txt", ["main.py", "pkg/a.py"]),
        ("from . import pkg", "data.txt", ["main.py", "pkg/a.py"]),
        ("pkg = 1", "data.txt", ["main.py"]),
    ],
)
def test_a_linked_folder_is_followed_if_it_is_a_package_or_imported(tmp_path, main, beside, expected):
    write(tmp_path, {"project/main.py": main, "real/a.py": "", f"real/{beside}": ""})
    (tmp_path / "project/pkg").symlink_to("../real")
    (tmp_path / "real/again").symlink_to(".")
    (tmp_path / "real/above").symlink_to("..")
    assert walked(tmp_path / "project") == expected
    assert walked(tmp_path / "project", extra=["pkg/"]) == ["main.py"]


def test_a_linked_package_of_the_project_is_checked_once_under_its_own_name(tmp_path):
    write(tmp_path, {"app/main.py": "import pkg", "libs/pkg/__init__.py": ""})
    (tmp_path / "app/pkg").symlink_to("../libs/pkg")
    assert walked(tmp_path) == walked(tmp_path, "app") == ["app/main.py", "libs/pkg/__init__.py"]
    assert walked(tmp_path, "app", extra=["libs"]) == ["app/main.py"]

"""The lists and tables of the catalogue earn their place, and a plugin can bring its own."""

import shutil
from collections import defaultdict
from pathlib import Path

import pytest

import hostlint
from hostlint.config import catalogue
from hostlint.config.names import Names
from hostlint.config.settings import Options, parse_toml
from hostlint.engine.run import run

TESTS = Path(__file__).parent
FIXTURES = sorted(path for path in (TESTS / "fixtures").glob("HL[1-4]*/*") if path.name != "__pycache__")
KEYS = sorted(
    {key for file in (TESTS.parent / "rules/catalogue").glob("*.toml") for key in parse_toml(str(file))}
)
# No rule fixture depends on these yet. Some act only in fixes or in `compat`, which the fixtures do not run.
UNCOVERED = {
    *("acquires", "closes", "exit-exceptions", "steady-calls"),
    *("deprecating-decorators", "found-by-convention", "warning-calls"),
    *("container-extenders", "exit-calls", "function-runners", "process-calls", "service-methods"),
}


def outcome(folder):
    report = run([str(folder)], Options(strict=True, jobs=1, select=[folder.name[:3]]))
    return report.findings, report.failures


def copy_of(fixture, tmp_path):
    folder = tmp_path / f"{fixture.parent.name}-{fixture.stem}"
    folder.mkdir()
    if fixture.is_dir():
        shutil.copytree(fixture, folder, dirs_exist_ok=True)
    else:
        shutil.copy(fixture, folder)
    (folder / "pyproject.toml").touch()
    return folder


def test_emptying_a_list_changes_a_finding(tmp_path, monkeypatch):
    folders = [copy_of(fixture, tmp_path) for fixture in FIXTURES]
    before, matched, matches = {}, [], defaultdict(set)
    contains, read_data = Names.__contains__, catalogue.read_data

    def noting(names, name):
        if found := contains(names, name):
            matched.append(names.patterns[0])
        return found

    with monkeypatch.context() as patch:  # only to try the likeliest fixtures first
        patch.setattr(Names, "__contains__", noting)
        for folder in folders:
            matched.clear()
            before[folder] = outcome(folder)
            for pattern in matched:
                matches[pattern].add(folder)

    idle = []
    assert UNCOVERED.issubset(KEYS)
    for key in sorted(set(KEYS) - UNCOVERED):
        emptied = []

        def without_key(path, key=key, emptied=emptied):
            data = read_data(path)
            emptied.extend(data.get(key, ()))
            return data | {key: type(data[key])()} if key in data else data

        monkeypatch.setattr(catalogue, "read_data", without_key)
        outcome(folders[0])
        likely = set().union(*(matches[pattern] for pattern in emptied))
        if all(
            outcome(folder) == before[folder] for folder in sorted(folders, key=lambda f: f not in likely)
        ):
            idle.append(key)
    assert not idle, f"no fixture needs {idle}"


RULE = """
from hostlint import Rule
from hostlint.flow import is_listed

class Banned(Rule):
    code, name = "ACME001", "banned"

    def visit_Call(self, node):
        if is_listed(node.func, "acme-banned"):
            self.report(node, "Banned")
"""


@pytest.fixture
def check(tmp_path):
    (tmp_path / "acme/catalogue").mkdir(parents=True)
    (tmp_path / "acme/banned.py").write_text(RULE)
    (tmp_path / "acme/catalogue/acme.toml").write_text('acme-banned = ["os.system"]')
    (tmp_path / "app.py").write_text("import os\nos.system(a)\nos.popen(a)\n")

    def rows(settings):
        (tmp_path / "hostlint.toml").write_text(settings)
        return [
            found.location.row for found in hostlint.check(tmp_path / "app.py", plugins=tmp_path / "acme")
        ]

    return rows


def test_a_plugin_brings_a_key_and_a_project_adds_to_it(check):
    assert check("") == [2]
    assert check('catalogue.acme-banned = ["os.popen"]') == [2, 3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [('catalogue.acme-baned = ["x"]', "acme-banned"), ('catalogue.acme-banned.x = ["x"]', "must be a list")],
)
def test_a_mistaken_key_is_named(check, settings, message):
    with pytest.raises(hostlint.HostlintError, match=message):
        check(settings)

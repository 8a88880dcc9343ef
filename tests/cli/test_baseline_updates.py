"""An update drops an entry only when its finding was looked for and is gone."""

import json
import os

import pytest

HELPER = "def work():\n    open('x').read()\n"
USER = "import threading\nfrom helper import work\n\ndef start():\n    threading.Timer(5, work).start()\n"
SITE = ".venv/lib/python3.12/site-packages"
HOST = "class Site:\n    def add(self, name, value): ...\n"
PLUGIN = "def setup(site):\n    site.add('a')\n"


def update(project, *flags):
    """Updates the baseline, and returns its entries."""
    result = project.run("check", "--baseline", "b.json", "--update-baseline", *flags)
    assert "The baseline b.json holds" in result.err
    rows = json.loads(project.read("b.json"))["findings"]
    return [f"{row['file']} {row['code']}" for row in rows for _ in range(row["count"])]


@pytest.fixture
def timer(project):
    project.write("helper.py", HELPER)
    project.write("user.py", USER)
    assert update(project) == ["user.py HL301"]
    return project


@pytest.mark.parametrize("flags", [[], ["--select", "HL3"], ["--ignore", "HL001"], ["user.py"]])
@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("user.py", USER.replace("start():", "start(:")),
        ("user.py", "x = (\n" + USER),
        ("user.py", "# hostlint: ignore-file[HL001]\n" + USER + "    x = = 1\n"),
        ("helper.py", HELPER.replace("work():", "work(:")),
        ("helper.py", HELPER.replace("def", "deff")),
        ("helper.py", b"\xff" + HELPER.encode()),
    ],
)
def test_unreadable_code_costs_no_entry(timer, name, broken, flags):
    timer.write(name, broken)
    assert "user.py HL301" in update(timer, *flags)
    assert "user.py HL301" in update(timer, *flags)


def test_unreadable_code_further_away_costs_no_entry(timer):
    timer.write("helper.py", "from deeper import work\n")
    timer.write("deeper.py", HELPER)
    assert update(timer) == ["user.py HL301"]
    timer.write("deeper.py", "def work(:\n")
    result = timer.run("check", "--baseline", "b.json")
    assert "no longer has" not in result.err
    result = timer.run("check", "--baseline", "b.json", "--update-baseline")
    assert "0 removed" in result.err and "keeps 1 finding that this run could not look for" in result.err


def test_a_repair_is_recorded_although_other_code_is_unreadable(timer):
    timer.write("other.py", "import threading\nthreading.Timer(5, (\n")
    timer.write("helper.py", "def work():\n    pass\n")
    assert update(timer) == ["other.py HL001"]


def test_code_that_is_gone_is_dropped_although_its_helper_is_unreadable(timer):
    timer.write("helper.py", "def work(:\n")
    timer.write("user.py", "from helper import work\n")
    assert "user.py HL301" not in update(timer)


@pytest.mark.parametrize("paths", [[], ["copy.py"]])
def test_a_copy_does_not_take_the_entry_of_unreadable_code(timer, paths):
    timer.write("copy.py", USER)
    timer.write("user.py", USER.replace("start():", "start(:"))
    assert {"copy.py HL301", "user.py HL301"} <= set(update(timer, *paths))


def test_a_rule_that_is_off_for_a_file_keeps_its_entries(timer):
    timer.write("hostlint.toml", 'per-file-ignores = { "user.py" = ["HL3"] }')
    assert update(timer) == ["user.py HL301"]


def test_a_folder_that_cannot_be_read_is_not_deleted(project, monkeypatch):
    project.write("app/user.py", HELPER + USER.replace("from helper import work", ""))
    assert update(project) == ["app/user.py HL301"]

    def denied(real):
        def call(path, *arguments, **keywords):
            if str(path).startswith(str(project.root / "app")) and (real is scandir or path.endswith(".py")):
                raise PermissionError(13, "Permission denied", path)
            return real(path, *arguments, **keywords)

        return call

    scandir = os.scandir
    for name in ("scandir", "stat", "lstat"):
        monkeypatch.setattr(os, name, denied(getattr(os, name)))
    assert "app/user.py HL301" in update(project)


def test_excluding_the_cause_of_a_finding_keeps_its_entry(project):
    project.write("helper.py", "import threading\ndef later(job):\n    threading.Timer(5, job).start()\n")
    project.write("user.py", f"from helper import later\n{HELPER}later(work)\n")
    assert update(project) == update(project, "--exclude", "helper.py") == ["user.py HL301"]


def test_a_syntax_error_that_only_naming_its_file_finds(project):
    project.write("a.py", "def idle():\n    x = = 1\n")
    assert update(project, "a.py") == update(project) == ["a.py HL001"]
    project.write("a.py", "def idle():\n    x = 1\n")
    assert update(project) == []


def test_an_unused_comment_is_judged_only_when_its_rule_runs(project):
    project.write("a.py", "x = 1  # hostlint: ignore[HL301]\n")
    assert update(project) == update(project, "--ignore", "HL3") == ["a.py HL002"]
    project.write("a.py", "x = 1\n")
    assert update(project, "--ignore", "HL3") == []


@pytest.fixture
def plugin(project):
    project.write("hostlint.toml", 'hosts.site.api = "acme.Site"')
    project.write(f"{SITE}/acme.py", HOST)
    project.write(f"{SITE}/glue.py", "from acme import Site\n")
    project.write("a.py", PLUGIN)
    assert update(project) == ["a.py HL201"]
    return project


def test_a_host_that_is_undeclared_missing_or_unreadable_costs_no_entry(plugin):
    assert update(plugin, "--isolated") == ["a.py HL201"]
    plugin.write(f"{SITE}/acme.py", HOST.replace("...", "1 +"))
    assert "a.py HL201" in update(plugin)
    before = plugin.read("b.json")
    (plugin.root / SITE / "acme.py").unlink()
    assert plugin.run("check", "--baseline", "b.json", "--update-baseline").code == 2
    assert plugin.read("b.json") == before


def test_a_library_that_is_not_installed_costs_no_entry(plugin):
    plugin.write(f"{SITE}/acme.py", "import base\nclass Site(base.Site): ...\n")
    library = plugin.write(f"{SITE}/base.py", HOST)
    assert update(plugin) == ["a.py HL201"]
    library.unlink()
    assert plugin.run("check").code == 0
    assert update(plugin) == ["a.py HL201"]


def test_an_imported_package_that_is_not_installed_costs_no_entry(plugin):
    plugin.write("a.py", f"import absent\n{PLUGIN}")
    plugin.write(f"{SITE}/acme.py", HOST.replace("value", "value=None"))
    assert update(plugin) == ["a.py HL201"]


def test_a_host_that_now_takes_the_call_drops_the_entry(plugin):
    plugin.write("a.py", f"import glue, os\n{PLUGIN}")
    plugin.write(f"{SITE}/acme.py", HOST.replace("value", "value=None"))
    assert update(plugin) == []


def test_a_crashed_rule_costs_no_entry(timer):
    rule = (
        "from hostlint import Rule\nclass R(Rule):\n code, name = 'X1', 'x'\n def visit_Name(s, n): 1 / 0\n"
    )
    before = timer.read("b.json")
    flags = "--baseline", "b.json", "--update-baseline", "--plugin", timer.write("rule.py", rule)
    timer.write("helper.py", "def work(): pass\n")
    assert (timer.run("check", *flags).code, timer.read("b.json")) == (2, before)


def test_a_member_without_a_baseline_is_named_with_the_reason(project):
    project.write("hostlint.toml", 'baseline = "b.json"')
    project.write("packages/one/pyproject.toml", "[tool.hostlint]\n")
    project.write("packages/one/a.py", "old()\n")
    result = project.check("--update-baseline", "-q")
    assert result.code == 1
    assert "packages/one was not recorded: it has its own settings, packages/one/pyproject.toml" in result.err
    assert project.check("--update-baseline", "--baseline", "b.json", "-q") == (0, b"", "")

"""`hostlint compat` from a name to an answer, against an index in a folder."""

import json
import os
import socket
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest

from hostlint.compat import wheels
from hostlint.compat.requirements import declared_requirements, required_python
from hostlint.compat.uv import uv_variables

PLUGIN = "from mill import grind, sift\n\ngrind(1)\nsift(1)\n"
GRIND, SIFT = "def grind(corn): ...\n", "def sift(flour): ...\n"


class Index:
    def __init__(self, folder):
        self.folder = folder

    def add(self, name, version, files, requires=(), tag="py3-none-any"):
        stem = f"{name.lower().replace('-', '_').replace('.', '_')}-{version}"
        metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"]
        files = {
            **{path: textwrap.dedent(text) for path, text in files.items()},
            f"{stem}.dist-info/METADATA": "".join([*metadata, *(f"Requires-Dist: {r}\n" for r in requires)]),
            f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        files[f"{stem}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in files)
        return self.publish(name, f"{stem}-{tag}.whl", files)

    def publish(self, name, filename, files):
        page = self.folder / name.lower().replace(".", "-")
        page.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(page / filename, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, text in files.items():
                archive.writestr(path, text)
        with open(page / "index.html", "a") as links:
            links.write(f'<a href="{filename}">{filename}</a>\n')
        return page / filename

    def mill(self, version, source, **more):
        return self.add("Corn.Mill", version, {"mill/__init__.py": source}, **more)


@pytest.fixture
def index(project, tmp_path_factory, monkeypatch):
    """The only index that pip knows, and a project with an empty environment."""
    folder = tmp_path_factory.mktemp("index")
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", folder.as_uri())
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    (project.root / ".venv/lib/python3.11/site-packages").mkdir(parents=True)
    project.write("plugin.py", PLUGIN)
    return Index(folder)


def install(project, wheel):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(project.root / ".venv/lib/python3.11/site-packages")


def require(project, *requirements):
    project.write("pyproject.toml", f"[project]\ndependencies = {json.dumps(requirements)}\n")


def places(result):
    return [f"{row['filename']}:{row['location']['row']} {row['code']}" for row in json.loads(result.out)]


def compat(project, *arguments):
    return project.run("compat", *arguments, "--output-format", "json")


def test_the_installed_release_against_the_newest(project, index):
    install(project, index.mill("1.0.0", GRIND + SIFT))
    index.mill("2.0.0", GRIND + "raise SystemExit('ran')\n")
    index.mill("3.0.0rc1", SIFT)
    project.write("pip.py", "open('ran', 'w')\n")
    result = project.run("compat", "corn-mill")
    assert result.code == 1 and "With corn-mill 2.0.0" in result.out and "`sift`" in result.out
    assert "def sift(flour)" in result.out, "the old declaration is shown"
    assert "Fetching corn-mill 2.0.0" in result.err and "1.0.0 to 2.0.0: 1 break in 2 files" in result.err
    assert not Path("ran").exists()
    assert "`grind`" in compat(project, "Corn.Mill", "--pre").out


def test_a_fetched_release_needs_no_index_again(project, index, monkeypatch):
    index.mill("1.0.0", GRIND + SIFT)
    index.mill("1.1.0", GRIND + SIFT)
    arguments = "corn.mill", "--from", "1.0.0", "--to", "1.1.0"
    assert compat(project, *arguments).code == 0
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    result = compat(project, *arguments)
    assert (result.code, result.out) == (0, "[]\n") and "1.0.0 to 1.1.0: no breaks found" in result.err


def test_a_short_version_is_its_newest_patch_and_any_python_will_do(project, index):
    index.mill("1.0", "")
    index.mill("1.0.4", GRIND + SIFT)
    index.mill("2.0.1", GRIND, tag=f"py3{sys.version_info.minor + 1}-none-any")
    index.mill("2.1", GRIND + SIFT)
    assert places(compat(project, "corn-mill", "--from", "1.0", "--to", "2.0.1")) == ["plugin.py:1 HL203"]


@pytest.mark.parametrize("form", ["wheel", "unpacked", "source", "package", "environment"])
def test_a_release_may_be_a_path(project, index, tmp_path_factory, form):
    def made(version, source):
        wheel, folder = index.mill(version, source), tmp_path_factory.mktemp("release")
        inner = {"source": "src", "environment": "lib/python3.12/site-packages"}.get(form, "")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(
                folder / inner, ["mill/__init__.py"] if form in ("source", "package") else None
            )
        return {"wheel": wheel, "package": folder / "mill"}.get(form, folder)

    result = compat(project, "corn.mill", "--from", made("1", GRIND + SIFT), "--to", made("2", SIFT))
    assert places(result) == ["plugin.py:1 HL203"], result.err


def test_every_dependency_is_checked_whatever_happens_to_the_others(project, index):
    install(project, index.mill("1.0.0", GRIND + SIFT))
    install(project, index.add("oven", "1.0", {"oven.py": ""}))
    index.mill("2.0.0", GRIND)
    require(project, "nonesuch", "corn-mill>=1", "oven", "absent; python_version < '3'")
    result = compat(project)
    assert (result.code, places(result)) == (2, ["plugin.py:1 HL203"])
    assert "has no `nonesuch`" in result.err and "oven 1.0 is the newest" in result.err
    assert "absent" not in result.err


def test_a_range_gives_the_bounds_that_hold(project, index):
    sources = {"0.9": "", "1.0": GRIND, "1.1.0": "", "1.1.1": GRIND + SIFT, "1.2": GRIND + SIFT, "2.0": SIFT}
    for version, source in sources.items():
        index.mill(version, source)
    require(project, "corn-mill>=1.0")
    result = compat(project, "corn-mill", "--range")
    assert result.code == 1 and len(places(result)) == 2
    table = "corn-mill 1.0    1 break\ncorn-mill 1.1.1  ok\ncorn-mill 1.2    ok\ncorn-mill 2.0    1 break\n"
    assert table in result.err and "`corn-mill>=1.1.1,<2.0`" in result.err
    assert compat(project, "corn-mill", "--range", "--from", "1.1", "--to", "1.2").code == 0


def test_the_bases_of_a_host_are_fetched(project, index):
    index.add("PyStone", "1.0", {"stone.py": "class Stone:\n    def turn(self): ...\n"})
    index.add("PyStone", "2.0", {"stone.py": "class Stone: ...\n"})
    source = "from stone import Stone\n\nclass Mill(Stone): ...\n"
    old = index.mill("1", source, requires=["PyStone<2", "huge; extra == 'all'"])
    new = index.mill("2", source, requires=["PyStone>=2"])
    project.write("plugin.py", "from mill import Mill\n\nMill().turn()\n")
    assert places(compat(project, "corn.mill", "--from", old, "--to", new)) == ["plugin.py:3 HL203"]
    result = compat(project, "corn.mill", "--from", old, "--to", index.mill("3", source, requires=["stone"]))
    assert result.code == 0 and "takes from `stone` was not checked" in result.err


def test_a_package_that_is_gone_is_missed_although_the_old_one_is_installed(project, index):
    install(project, index.add("tools", "1", {"tools/__init__.py": "", "resources/__init__.py": ""}))
    index.add("tools", "2", {"tools/__init__.py": ""})
    project.write(
        "plugin.py", "import resources\n\ntry:\n    import resources\nexcept ImportError:\n    pass\n"
    )
    assert places(compat(project, "tools")) == ["plugin.py:1 HL203"]


def test_python_itself(project, index):
    project.write(
        "plugin.py",
        """\
        import cgi
        import ssl
        import sys

        ssl.wrap_socket(None)
        if sys.version_info < (3, 12):
            import imp
        """,
    )
    assert places(compat(project, "python", "--to", "3.12")) == ["plugin.py:5 HL203"]
    assert places(compat(project, "python", "--from", "3.12", "--to", "3.13")) == ["plugin.py:1 HL203"]
    project.write("pyproject.toml", '[project]\nrequires-python = ">=3.10"\n')
    assert "`python>=3.10,<3.12`" in compat(project, "python", "--range").err
    assert compat(project, "python", "--to", "2.7").is_error("2.7", "typeshed")


def test_what_cannot_be_fetched_is_named(project, index, monkeypatch):
    monkeypatch.setattr("hostlint.compat.index._OLDEST_MINOR", sys.version_info.minor)  # fewer runs of pip
    index.mill("1.0.0", GRIND)
    index.publish("Corn.Mill", "corn_mill-2.0.0.zip", {"setup.py": "open('ran', 'w')"})

    def to(version, name="corn-mill"):
        return compat(project, name, "-q", "--from", "1.0.0", "--to", version)

    assert to("1.0.0", "corn-mil").is_error("has no `corn-mil`")
    assert to("7.0.0").is_error("no corn-mill 7.0.0", "1.0.0 to 2.0.0")
    assert to("2.0.0").is_error("2.0.0 has no wheel")
    assert to("../nowhere").is_error("not a version", "nor a file")
    assert to("1", "corn-mill>1").is_error("not a distribution's name")
    assert compat(project, "corn-mill", "-q").is_error("not installed", "--from")
    assert compat(project, "--to", "1").is_error("one dependency")


def test_an_index_that_is_down(project, index, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/")
        monkeypatch.setenv("PIP_RETRIES", "1")
        result = compat(project, "corn-mill", "-q", "--from", "1.0.0")
    assert result.is_error("cannot reach the package index") and "secret" not in result.err


def test_a_bad_wheel_is_refused_and_leaves_nothing(project, index, monkeypatch):
    good, cut = index.mill("1", GRIND), index.mill("2", GRIND)
    cut.write_bytes(cut.read_bytes()[:200])
    stray = index.add("corn.mill", "3", {"mill/__init__.py": "", "../../../stray.py": ""})
    large = index.mill("4", "#" * 5000)
    monkeypatch.setattr(wheels, "MOST_BYTES", 4000)
    for wheel, cause in ((cut, "damaged"), (stray, "outside"), (large, "too large")):
        assert compat(project, "corn.mill", "--from", good, "--to", wheel).is_error(wheel.name, cause)
    cache = Path(os.environ["HOSTLINT_CACHE_DIR"])
    assert len(list(cache.glob("wheels/*"))) == 1 and not list(cache.parent.rglob("stray.py"))


def test_selection_comments_and_exit_codes_are_those_of_check(project, index):
    releases = "corn.mill", "--from", index.mill("1", GRIND + SIFT), "--to", index.mill("2", GRIND)
    assert compat(project, *releases, "--ignore", "HL203").code == 0
    assert compat(project, *releases, "--exit-zero").code == 0
    assert compat(project, *releases, "-o", "found.json").code == 1 and b"HL203" in project.read("found.json")
    assert compat(project, *releases, "-q", "-o", "plugin.py").is_error("plugin.py")
    project.write("plugin.py", "from mill import sift  # hostlint: ignore[HL203]\n")
    assert compat(project, *releases).code == 0


def test_the_settings_of_uv_are_followed(project, index, monkeypatch):
    index.mill("1.0.0", GRIND + SIFT)
    index.mill("2.0.0", GRIND)
    monkeypatch.delenv("PIP_INDEX_URL")
    project.write("uv.toml", f'[[index]]\nurl = "{index.folder.as_uri()}"\ndefault = true\n')
    assert uv_variables("corn-mill", str(project.root)) == {"PIP_INDEX_URL": index.folder.as_uri()}
    assert places(compat(project, "corn-mill", "--from", "1.0.0")) == ["plugin.py:1 HL203"]


def test_an_explicit_index_of_uv_is_only_for_its_packages(project, index, monkeypatch):
    own = '{name = "own", url = "https://own.test/", explicit = true}'
    project.write("pyproject.toml", f'[tool.uv]\nsources.corn_mill.index = "own"\nindex = [{own}]\n')
    monkeypatch.setenv("UV_INDEX", "extra=https://extra.test/")
    monkeypatch.setenv("UV_INDEX_OWN_PASSWORD", "p@ss")
    assert uv_variables("Corn.Mill", str(project.root)) == {"PIP_INDEX_URL": "https://:p%40ss@own.test/"}
    assert uv_variables("oven", str(project.root)) == {"PIP_EXTRA_INDEX_URL": "https://extra.test/"}


@pytest.mark.parametrize(
    "name, text",
    [
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.10"\nmill = {version = "^0.2.1"}\n'),
        ("setup.cfg", "[options]\ninstall_requires =\n    mill>=0.2.1,<0.3\n"),
        ("setup.py", "NEEDS = ['mill>=0.2.1,<0.3']\nsetup(install_requires=NEEDS)\n"),
        ("requirements.txt", "\ufeff# pins\r\n-e .\r\nmill>=0.2.1,<0.3 \\\r\n  --hash=sha256:00\r\n"),
        ("x-1.dist-info/METADATA", "Name: x\nRequires-Dist: mill (>=0.2.1,<0.3)\n"),
    ],
)
def test_requirements_are_read_wherever_they_are_declared(project, name, text):
    project.write(name, text.encode())
    assert [str(found) for found in declared_requirements(str(project.root))] == ["mill<0.3,>=0.2.1"]
    assert str(required_python(str(project.root))) == ("<4,>=3.10" if "poetry" in text else "")

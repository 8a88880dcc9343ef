"""The types that the resolver works out for a host's objects."""

import textwrap

import libcst as cst
import pytest

from hostlint.config.settings import Locator, Options
from hostlint.lock.opening import ask, open_project
from hostlint.semantic import Class, Instance, module_of, possible_types
from hostlint.source.tree import parent

HOST = """
import importlib, sys
from typing import Generic, Iterator, TypeVar, overload

T = TypeVar("T")

class Page:
    def copy(self: T) -> T: ...
    @classmethod
    def blank(cls):
        return cls()

class Draft(Page): ...

class Theme:
    home: Page

class Slot(Generic[T]):
    @overload
    def __get__(self, instance: None, owner) -> "Slot[T]": ...
    @overload
    def __get__(self, instance: object, owner) -> T: ...

class ThemeSlot:
    def __get__(self, instance, owner) -> "Theme | ThemeSlot": ...

class Registry(type):
    @property
    def themes(cls) -> dict[str, Theme]: ...

class Site(metaclass=Registry):
    home: Slot[Page]
    theme = ThemeSlot()
    either: Page | Theme
    backup: Theme
    nested: dict[str, list[Page]]

    def __init__(self, on_built=None):
        self.on_built = on_built
    def _first(self):
        return Page()
    first = property(_first)
    def pair(self) -> tuple[Page, Theme]: ...
    def plain_pair(self):
        return Page(), Theme()
    def pairs(self) -> Iterator[tuple[str, Theme]]: ...
    def any(self, flag):
        return Page() if flag else Theme()
    @overload
    def find(self) -> Page: ...
    @overload
    def find(self, name) -> Theme: ...
    def build(self):
        self.decorate(Theme())
        self.on_built(self, Page())
        self.plugins.hook.forge_styled(theme=Theme())
    def load(self, name):
        module = importlib.import_module(name)
        module.setup(self)
        finish = getattr(module, "finish", None)
        finish(Page())
        self.other.close(self)

if sys.version_info >= (3, 0):
    Current = Theme
else:
    Current = Page

def __getattr__(name):
    if name == "Look":
        return Theme
    raise AttributeError(name)
"""
HEAD = "from typing import *\nimport pytest\nfrom forge import *\nimport forge\nsite = Site()\n"


def types_of(sandbox, source):
    """Returns the classes that the argument of the last `reveal(...)` may be an instance of."""
    sandbox.write({".venv/lib/python3.11/site-packages/forge/__init__.py": HOST, "pyproject.toml": ""})
    sandbox.write({"main.py": HEAD + textwrap.dedent(source)})
    project = open_project(Locator(Options()).settings_for(str(sandbox.root))).with_dependencies

    def question():
        call = parent(project.module(str(sandbox.root / "main.py")).names("reveal")[-1])
        assert type(call) is cst.Call and module_of(call).is_own
        values = possible_types(call.args[0].value)
        return sorted(
            value.cls.name for value in values if isinstance(value, Instance) and isinstance(value.cls, Class)
        )

    return ask(project, question)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(x: Union[Page, None]): reveal(x)", "Page"),
        ("def f(x: 'Page | Theme | None'): reveal(x)", "Page Theme"),
        ("def f(x: Union[Page, Any]): reveal(x)", ""),
        ("def f(c):\n  if c: x = Page()\n  else: x = Theme()\n  reveal(x)", "Page Theme"),
        ("def f(c):\n  if c: x = Page()\n  else: x = c\n  reveal(x)", ""),
        ("def f(x: Site | Theme): reveal(x.home)", "Page"),
        ("reveal(site.either)", "Page Theme"),
        ("reveal(site.any(1))", "Page Theme"),
        ("reveal(site.home)", "Page"),
        ("reveal(Site.home)", ""),
        ("reveal(Registry.themes['a'])", ""),
        ("reveal(site.theme)", "Theme"),
        ("reveal(site.first)", "Page"),
        ("reveal(Site.themes['a'])", "Theme"),
        ("for pages in site.nested.values():\n  reveal(pages[0])", "Page"),
        ("a, b = site.pair()\nreveal(b)", "Theme"),
        ("reveal(site.pair()[0])", "Page"),
        ("a, b = site.plain_pair()\nreveal(a)", "Page"),
        ("for name, theme in site.pairs(): reveal(theme)", "Theme"),
        ("reveal(site.find())", "Page"),
        ("reveal(site.find('a'))", "Theme"),
        ("reveal(Draft().copy())", "Draft"),
        ("reveal(Draft.blank())", "Draft"),
        ("reveal(forge.Look())", "Theme"),
        ("reveal(Current())", "Theme"),
        (
            "if TYPE_CHECKING: B = Site\nelse: B = object\nclass M(B):\n  def f(self): reveal(self.backup)",
            "Theme",
        ),
        ("B = Site if TYPE_CHECKING else object\nclass M(B):\n  def f(self): reveal(self.backup)", "Theme"),
        ("if TYPE_CHECKING: B = Page\nelse: B = Draft\nreveal(B())", "Draft"),
        ("class M(Site):\n  backup = None\n  def f(self): reveal(self.backup)", "Theme"),
        ("class M(Site):\n  def f(self, x):\n    self.backup = x\n    reveal(self.backup)", "Theme"),
        ("class M(Site):\n  def decorate(self, x): reveal(x)", "Theme"),
        ("def built(a, b): reveal(b)\nSite(on_built=built)", "Page"),
        ("def f(x): reveal(x)\n" + "f(site)\n" * 100, "Site"),
        ("def f(x): reveal(x)\nf(site)\nf(unknown)", ""),
        ("class T(Site): ...\n@pytest.fixture\ndef app():\n  yield T()\ndef test_a(app): reveal(app)", "T"),
    ],
)
def test_types(sandbox, source, expected):
    assert types_of(sandbox, source) == expected.split()


def test_a_name_is_found_behind_any_number_of_star_imports(sandbox):
    folder = ".venv/lib/python3.11/site-packages/big"
    sandbox.write({f"{folder}/m{number}.py": f"class C{number}: ..." for number in range(200)})
    sandbox.write({f"{folder}/__init__.py": "".join(f"from .m{number} import *\n" for number in range(200))})
    assert types_of(sandbox, "from big import C7\nreveal(C7())") == ["C7"]


def test_a_table_that_is_named_after_its_package_claims_no_variable(sandbox):
    sandbox.write({"hostlint.toml": 'hosts.forge.api = "forge"'})
    assert types_of(sandbox, "def f(forge): reveal(forge.Site())") == []


@pytest.mark.parametrize(("name", "expected"), [("setup", ["Site"]), ("finish", ["Page"]), ("close", [])])
def test_an_entry_point_gets_what_the_host_passes_to_a_loaded_module(sandbox, name, expected):
    source = f"def {name}(x): reveal(x)"
    assert types_of(sandbox, source) == []
    sandbox.write({"setup.cfg": "[options.entry_points]\nforge.plugins =\n  mine = main"})
    assert types_of(sandbox, source) == expected


def test_a_hook_gets_what_the_host_passes_by_keyword(sandbox):
    sandbox.write({"hostlint.toml": 'hosts.forge = { api = "forge", hooks = "forge.specs" }'})
    sandbox.write({".venv/lib/python3.11/site-packages/forge/specs.py": "def forge_styled(theme): ..."})
    assert types_of(sandbox, "def forge_styled(theme): reveal(theme)") == ["Theme"]

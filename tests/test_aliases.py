"""The gate finds the other names of a trigger word, however they are laid out."""

import pytest

from hostlint.engine.aliases import FileAliases


@pytest.mark.parametrize(
    "code",
    [
        "Later = threading.Timer",
        "Later   =   (  # why\n    threading  # = not this\n    .\n    Timer\n)",
        "Later \\\n = \\\n threading . Timer",
        "x = 1; Later: type[T] = Timer; y = 2",
        "Later = other if flag else threading.Timer",
        "def setup(self):\n    self.Later = Timer",
        "def setup(self):\n    (self\n    .\n Later\n) = Timer",
        "def setup():\n    global Later\n    Later = Timer",
        "class Clock:\n    def tick(self): ...\n    Later = Timer",
        "class Later(threading.Timer): ...",
        "class  Later [T: int] (  # bases\n    Mixin[T],\n    (threading . Timer),\n): ...",
        "from threading import (  # as Other\n    Timer\n    as\n    Later,\n)",
    ],
)
def test_an_alias_is_found(code):
    assert set(FileAliases("module.py", code.encode()).of("Timer", False)) == {"Later"}


@pytest.mark.parametrize(
    "code",
    [
        "timer = Timer(1, work)",
        "def setup():\n    local = Timer",
        "# Later = Timer",
        "same = kind == Timer",
        "run(factory=Timer)",
        "class Clock(Base):\n    def check(self):\n        return isinstance(self, Timer)",
    ],
)
def test_other_mentions_make_none(code):
    assert not set(FileAliases("module.py", code.encode()).of("Timer", False))

"""Users' text and file names, made safe to show."""

import os


def printable(text: str) -> str:
    """Spells out what a terminal would obey or hide: control characters, line ends, direction marks."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)


def relative(path: str, base: str = os.curdir) -> str:
    """The path from `base`, with forward slashes."""
    try:
        return os.path.relpath(path, base).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return path.replace(os.sep, "/")


def checkout(variable: str) -> str:
    """The folder that CI services want paths to start from: their checkout, if the run is inside it."""
    folder = os.environ.get(variable)
    inside = folder and os.path.join(os.getcwd(), "").startswith(os.path.join(os.path.realpath(folder), ""))
    return os.path.realpath(folder) if folder and inside else os.curdir

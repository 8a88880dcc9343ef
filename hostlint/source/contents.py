"""The Python in a file, which for a notebook is not the file's content."""

from hostlint.source.text import NOTEBOOK


def python_in(path: str, data: bytes) -> bytes:
    """Returns the Python in a file's content: for a notebook, its cells as one text. Raises `Unreadable`."""
    if not path.endswith(NOTEBOOK):
        return data
    from hostlint.source.notebook import Notebook

    return Notebook(data).python

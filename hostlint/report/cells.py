"""Moves findings from a notebook's Python text, in which the engine places them, to where users look."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from hostlint.findings import Edit, Finding, Related
from hostlint.source.text import NOTEBOOK, Unreadable, read

if TYPE_CHECKING:
    from hostlint.source.notebook import Notebook

Place = TypeVar("Place", Finding, Related, Edit)
Described = TypeVar("Described", Finding, Related)


class Notebooks:
    """`texts` holds content that was checked instead of the disk's."""

    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self.at = cache(self._read)

    def _read(self, path: str) -> "Notebook | None":
        """Returns the notebook at a path; None if it is damaged, has no code or is no notebook."""
        if not path.endswith(NOTEBOOK):
            return None
        from hostlint.source.notebook import Notebook

        try:
            notebook = Notebook(self._texts[path] if path in self._texts else read(path))
        except Unreadable:
            return None
        return notebook if notebook.cells else None

    def by_cell(self, findings: Iterable[Finding]) -> list[Finding]:
        """Returns the findings with each place in a notebook given as a cell and a range in it."""
        moved = []
        for finding in findings:
            path, fix = finding.filename, finding.fix
            if fix:
                fix = fix._replace(edits=tuple(self._in_cell(edit, path) for edit in fix.edits))
            related = tuple(self._in_cell(place, place.filename) for place in finding.related)
            moved.append(self._in_cell(finding, path)._replace(related=related, fix=fix))
        return moved

    def _in_cell(self, place: Place, path: str) -> Place:
        if (notebook := self.at(path)) is None:
            return place
        cell, start, end = notebook.in_cell(place.location, place.end_location)
        return place._replace(cell=cell, location=start, end_location=end)

    def by_file_row(self, findings: Iterable[Finding]) -> list[Finding]:
        """Returns the findings for a service that shows a notebook as JSON: messages name the cell."""
        return [
            self.in_file(finding)._replace(
                related=tuple(map(self.in_file, finding.related)), fix=None if finding.cell else finding.fix
            )
            for finding in self.by_cell(findings)
        ]

    def in_file(self, place: Described) -> Described:
        """Returns a place in a cell as one in the notebook's JSON."""
        if place.cell is None or (notebook := self.at(place.filename)) is None:
            return place
        start, end = notebook.in_file(place.cell, place.location.row)
        message = f"cell {place.cell}:{place.location.row}:{place.location.column}: {place.message}"
        return place._replace(cell=None, location=start, end_location=end, message=message)

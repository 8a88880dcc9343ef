"""`--statistics`: the number of findings of each rule, most first."""

from collections import Counter
from typing import NamedTuple

from hostlint.report.data import array
from hostlint.report.view import View


class _Row(NamedTuple):
    code: str
    name: str
    total: int
    fixable: int


def _rows(view: View) -> list[_Row]:
    totals = Counter((one.code, one.name) for one in view.report.findings)
    fixable = Counter(one.code for one in view.report.findings if view.is_fixable(one))
    rows = (_Row(code, name, total, fixable[code]) for (code, name), total in totals.items())
    return sorted(rows, key=lambda row: (-row.total, row.code))


def table(view: View) -> str:
    rows = _rows(view)
    widths = [max((len(str(row[column])) for row in rows), default=0) for column in range(3)]
    return "".join(
        f"{row.total:{widths[2]}}  {view.paint(row.code.ljust(widths[0]), 'strong')}  "
        + (f"{row.name:{widths[1]}}  [*] {row.fixable}\n" if row.fixable else f"{row.name}\n")
        for row in rows
    )


def data(view: View) -> str:
    return array(
        {"code": row.code, "name": row.name, "count": row.total, "fixable_count": row.fixable}
        for row in _rows(view)
    )

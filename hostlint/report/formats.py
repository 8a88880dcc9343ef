"""The output formats by name. Each is a function from a view to text, imported when it is needed."""

from collections.abc import Callable
from importlib import import_module

from hostlint.report.cells import Notebooks
from hostlint.report.view import View

FORMATS = {
    "full": "text.full",
    "concise": "text.concise",
    "json": "data.findings",
    "sarif": "sarif.render",
    "github": "services.github",
    "gitlab": "services.gitlab",
    "junit": "junit.render",
}
STATISTICS = {"full": "statistics.table", "concise": "statistics.table", "json": "statistics.data"}
_FOR_SERVICES = ("sarif", "github", "gitlab")


def renderer(name: str, statistics: bool = False) -> Callable[[View], str]:
    module, function = (STATISTICS if statistics else FORMATS)[name].split(".")
    write: Callable[[View], str] = getattr(import_module(f"hostlint.report.{module}"), function)

    def render(view: View) -> str:
        notebooks = Notebooks(view.texts)
        move = notebooks.by_file_row if name in _FOR_SERVICES else notebooks.by_cell
        return write(view._replace(report=view.report._replace(findings=move(view.report.findings))))

    return render

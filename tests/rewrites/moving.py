"""A rewrite across files, which carries `# expect:` markers along."""

import ast


def move_function(folder):
    """Moves the first function of each top-level module, and all above it, to a new module."""
    for path in sorted(folder.glob("*.py")):
        text = path.read_text(encoding="utf-8")
        body, lines = ast.parse(text).body, text.split("\n")
        first = next(
            (node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)), None
        )
        if first is None:
            continue
        above = [node for node in body if node.lineno <= first.lineno]
        imports = [ast.unparse(node) for node in above if isinstance(node, ast.Import | ast.ImportFrom)]
        names = [node.name for node in above if hasattr(node, "name")]
        names += [target.id for node in above if isinstance(node, ast.Assign) for target in node.targets]
        path.with_stem(f"{path.stem}_part").write_text("\n".join([*lines[: first.end_lineno], ""]))
        path.write_text(
            "\n".join(
                [*imports, f"from {path.stem}_part import {', '.join(names)}", *lines[first.end_lineno :]]
            )
        )

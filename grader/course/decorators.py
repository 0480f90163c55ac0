"""Reads what a check file's @point lines say of their POINTs, without running the file."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def _literal(path: Path, node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        what = f"{ast.unparse(node)} must be written out, as it is read without running the file"
        raise SyntaxError(what, (str(path), node.lineno, None, None)) from None


def described_points(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each decorator's line, and the table that a lab.toml would have. Raises SyntaxError."""
    for function in ast.parse(path.read_bytes(), str(path)).body:
        for call in function.decorator_list if isinstance(function, ast.FunctionDef) else []:
            if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] == "point":
                assert isinstance(function, ast.FunctionDef)
                nodes = dict(zip(["number"], call.args, strict=False))
                nodes |= {
                    str(word.arg): word.value for word in call.keywords if word.arg != "cases"
                }
                table = {key: _literal(path, node) for key, node in nodes.items()}
                lists = {key: list(value) for key, value in table.items() if type(value) is tuple}
                yield call.lineno, {"title": function.name} | table | lists

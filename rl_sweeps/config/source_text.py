"""What one Python file says: a digest of its code, and what it imports."""

import ast
import hashlib
import re
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

UNSEEN_FIELDS = ("kind", "is_lazy")  # they change no result, and stored digests lack them


class Source(NamedTuple):
    digest: str  # of all but its comments, docstrings, layout and `__main__` block
    imports: list[str]  # the relative ones start with dots
    prefixes: list[str]  # how the names begin that it computes and imports
    scripts: list[str]  # .py files that it names


def short_hash(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def read_source(file: Path) -> Source:
    return _parse(file.read_bytes())


@lru_cache(maxsize=4096)
def _parse(content: bytes) -> Source:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except SyntaxError, ValueError:  # an extension module, or a file that no run can import
        return Source(short_hash(content), [], [], [])
    for node in ast.walk(tree):
        _drop_what_never_runs(node)
    nodes = list(ast.walk(tree))
    source = Source(short_hash(*map(_describe, nodes)), [], [], [])
    for node in nodes:
        _note_imports(node, source)
    return source


def _drop_what_never_runs(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        node.body = [statement for statement in node.body if not _is_inert(statement)]
    elif isinstance(node, ast.JoinedStr):  # some Pythons put empty pieces in an f-string
        node.values = [piece for piece in node.values if _text(piece) != ""]


def _is_inert(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and not statement.orelse:
        return ast.unparse(statement.test) == "__name__ == '__main__'"
    return isinstance(statement, ast.Expr) and _text(statement.value) is not None


def _describe(node: ast.AST) -> bytes:
    """Unlike `ast.dump`, this leaves out empty fields, which differ between Pythons."""

    def shape(value: Any) -> Any:
        if isinstance(value, list):
            return [shape(item) for item in value]
        return type(value).__name__ if isinstance(value, ast.AST) else value

    fields = [(k, shape(v)) for k, v in ast.iter_fields(node) if v not in (None, [])]
    seen = sorted(field for field in fields if field[0] not in UNSEEN_FIELDS)
    return ascii([type(node).__name__, seen]).encode()


def _text(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _note_imports(node: ast.AST, source: Source) -> None:
    if isinstance(node, ast.Import):
        source.imports.extend(alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = "." * node.level + (f"{node.module}." if node.module else "")
        source.imports.extend(package + alias.name for alias in node.names)
    elif isinstance(node, ast.Call) and node.args and _calls_import(node):
        if name := _text(node.args[0]):
            source.imports.append(name)
        else:
            source.prefixes.append(_fixed_start(node.args[0]))
    elif text := _text(node):
        if re.fullmatch(r"[\w.]+:[\w./-]+", text):  # an entry point, or an environment's id
            source.imports.append(text.partition(":")[0])
        elif text.endswith(".py"):
            source.scripts.append(text)


def _calls_import(call: ast.Call) -> bool:
    name = getattr(call.func, "attr", getattr(call.func, "id", None))
    return name in ("import_module", "__import__")


def _fixed_start(node: ast.AST) -> str:
    """How a computed string begins."""
    if isinstance(node, ast.JoinedStr) and node.values:
        return _fixed_start(node.values[0])
    if isinstance(node, ast.BinOp):
        return _fixed_start(node.left)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):  # "a.{}".format(b)
        return _fixed_start(node.func.value)
    return re.split(r"[^\w.]", _text(node) or "")[0]

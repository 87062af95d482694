"""The user's own Python files: which ones a module leads to, and what they say."""

import ast
import hashlib
import importlib
import importlib.util
import json
import pkgutil
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NamedTuple

import psutil

FRAMEWORK = ("rl_sweeps", "gymnasium")
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
CLOCK_SLACK_SECONDS = 2
UNSEEN_FIELDS = ("kind", "is_lazy")  # they change no result, and stored digests lack them

_loaded: dict[str, dict[Path, bytes]] = {}  # each module's files, when it was last refreshed


class Source(NamedTuple):
    digest: str  # of all but its comments, docstrings, layout and `__main__` block
    imports: list[str]  # the relative ones start with dots
    prefixes: list[str]  # how the names begin that it computes and imports
    scripts: list[str]  # .py files that it names


def short_hash(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def source_digest(module: str) -> str:
    """Of a module, and of the user's files that it leads to."""
    files = source_files(module).items()
    return short_hash(*sorted(f"{name} {_read(file).digest}".encode() for name, file in files))


def source_files(module: str) -> dict[str, Path]:
    """A module's file and the user's that it imports, each before those that import it."""
    found: dict[str, Path] = {}
    seen: set[str] = set()

    def visit(name: str, file: Path | None) -> None:
        if name in seen:
            return
        seen.add(name)
        if file is None or not (name == module or is_own_file(file)):
            return
        for imported, its_file in _imported(name, file):
            visit(imported, its_file)
        found[name] = file

    for name in reversed(_with_parents(module)):
        visit(name, _file(name))
    return found


def is_own_module(module: str) -> bool:
    if module.partition(".")[0] in FRAMEWORK:
        return False
    file = _file(module)
    if file is None:  # a package with no __init__.py is only a folder
        return any(is_own_file(Path(folder)) for folder in _folders(module))
    return is_own_file(file)


@cache
def is_own_file(file: Path) -> bool:
    """Not an installed library's. A package that pip installed from a folder is the user's."""
    for folder in file.parents:
        top = file.relative_to(folder).parts[0]
        # With pip's --target, libraries lie in a folder of any name.
        if folder.name in LIBRARY_FOLDERS or top in _installed(folder):
            return _installed(folder).get(top, False)
    return not file.is_relative_to(sysconfig.get_path("stdlib"))


@cache
def _installed(site: Path) -> dict[str, bool]:
    """The files and folders that pip put there, and whether each came from a folder."""
    names: dict[str, bool] = {}
    for record in site.glob("*.dist-info/RECORD"):
        origin = record.with_name("direct_url.json")
        is_own = origin.exists() and "dir_info" in json.loads(origin.read_bytes())
        for top in set(re.findall(r"^[^/,\n]+", record.read_text(encoding="utf-8"), re.M)):
            names[top] = is_own or names.get(top, False)
    return names


def refresh(module: str) -> None:
    """Import a module's files again if one was edited since, as happens in a notebook."""
    importlib.invalidate_caches()
    files = source_files(module)
    contents = {file: file.read_bytes() for file in files.values()}
    for file in files.values():
        _drop_stale_bytecode(file)
    if module in _loaded:
        edited = contents != _loaded[module]
    else:
        started = psutil.Process().create_time() - CLOCK_SLACK_SECONDS
        edited = any(max(s.st_mtime, s.st_ctime) > started for s in map(Path.stat, contents))
    if edited:
        with warnings.catch_warnings(action="ignore"):  # they may register things again
            for name in [name for name in files if name in sys.modules]:
                importlib.reload(sys.modules[name])
    _loaded[module] = contents


def _drop_stale_bytecode(file: Path) -> None:
    """Python's own test misses an edit that keeps the size and falls in the same second."""
    bytecode = Path(importlib.util.cache_from_source(str(file)))
    with suppress(OSError):
        if bytecode.stat().st_mtime_ns <= file.stat().st_mtime_ns:
            bytecode.unlink()


def _with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _spec(module: str) -> ModuleSpec | None:
    """Found without running any code."""
    parent, _, last = module.rpartition(".")
    if parent:
        return PathFinder.find_spec(last, _folders(parent))
    try:
        return importlib.util.find_spec(module)
    except ImportError, ValueError:  # no name, or a module that was made in memory
        return None


def _folders(package: str) -> list[str]:
    spec = _spec(package)
    return list(spec.submodule_search_locations or []) if spec else []


def _file(module: str) -> Path | None:
    spec = _spec(module)
    file = Path(spec.origin) if spec and spec.has_location and spec.origin else None
    return file if file and file.is_file() else None


def _imported(module: str, file: Path) -> Iterator[tuple[str, Path | None]]:
    source = _read(file)
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    names = [_absolute(name, package) for name in source.imports]
    for prefix in source.prefixes:  # any module that the name may turn out to be
        parent, dot, start = _absolute(prefix, package).rpartition(".")
        if not prefix:
            parent, dot = package, "." if package else ""
        modules = pkgutil.iter_modules(_folders(parent) if parent else [str(file.parent)])
        names += [parent + dot + each.name for each in modules if each.name.startswith(start)]
    for name in names:
        if is_own_module(name.partition(".")[0]):
            yield from ((each, _file(each)) for each in _with_parents(name))
    for script in source.scripts:
        for candidate in (file.parent / script, Path(script).absolute()):
            with suppress(OSError):  # the text may be no path at all
                if candidate.is_file():
                    yield script, candidate


def _absolute(name: str, package: str) -> str:
    rest = name.lstrip(".")
    levels = len(name) - len(rest)
    return f"{package.rsplit('.', levels - 1)[0]}.{rest}" if levels and package else rest


def _read(file: Path) -> Source:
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
    return ascii(
        [type(node).__name__, sorted(f for f in fields if f[0] not in UNSEEN_FIELDS)]
    ).encode()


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

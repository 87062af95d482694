"""The user's files that a module leads to: their digest, and their reloading after an edit."""

import importlib
import importlib.util
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from rl_sweeps.config.own_modules import file_of, folders_of, is_own_file, is_own_module
from rl_sweeps.config.source_text import read_source, short_hash

CLOCK_SLACK_SECONDS = 2

_loaded: dict[str, dict[Path, bytes]] = {}  # each module's files, when it was last refreshed


def source_digest(module: str) -> str:
    """Of a module, and of the user's files that it leads to."""
    files = source_files(module).items()
    digests = (f"{name} {read_source(file).digest}".encode() for name, file in files)
    return short_hash(*sorted(digests))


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
        visit(name, file_of(name))
    return found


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


def _imported(module: str, file: Path) -> Iterator[tuple[str, Path | None]]:
    source = read_source(file)
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    names = [_absolute(name, package) for name in source.imports]
    for prefix in source.prefixes:  # any module that the name may turn out to be
        parent, dot, start = _absolute(prefix, package).rpartition(".")
        if not prefix:
            parent, dot = package, "." if package else ""
        modules = pkgutil.iter_modules(folders_of(parent) if parent else [str(file.parent)])
        names += [parent + dot + each.name for each in modules if each.name.startswith(start)]
    for name in names:
        if is_own_module(name.partition(".")[0]):
            yield from ((each, file_of(each)) for each in _with_parents(name))
    for script in source.scripts:
        for candidate in (file.parent / script, Path(script).absolute()):
            with suppress(OSError):  # the text may be no path at all
                if candidate.is_file():
                    yield script, candidate


def _absolute(name: str, package: str) -> str:
    rest = name.lstrip(".")
    levels = len(name) - len(rest)
    return f"{package.rsplit('.', levels - 1)[0]}.{rest}" if levels and package else rest

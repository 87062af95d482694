"""Where a module lies, and whether it is the user's own or a library's. No code is run."""

import importlib
import importlib.util
import json
import re
import sysconfig
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

FRAMEWORK = ("rl_sweeps", "gymnasium")
LIBRARY_FOLDERS = ("site-packages", "dist-packages")


def is_own_module(module: str) -> bool:
    if module.partition(".")[0] in FRAMEWORK:
        return False
    file = file_of(module)
    if file is None:  # a package with no __init__.py is only a folder
        return any(is_own_file(Path(folder)) for folder in folders_of(module))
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


def _spec(module: str) -> ModuleSpec | None:
    parent, _, last = module.rpartition(".")
    if parent:
        return PathFinder.find_spec(last, folders_of(parent))
    try:
        return importlib.util.find_spec(module)
    except ImportError, ValueError:  # no name, or a module that was made in memory
        return None


def folders_of(package: str) -> list[str]:
    spec = _spec(package)
    return list(spec.submodule_search_locations or []) if spec else []


def file_of(module: str) -> Path | None:
    spec = _spec(module)
    file = Path(spec.origin) if spec and spec.has_location and spec.origin else None
    return file if file and file.is_file() else None

"""Lets a sweep go on from runs of 0.1.0, whose digests covered less of the user's code.

Such runs count while the files that 0.1.0 hashed are unchanged. The first sweep that uses them
records today's digests beside theirs, so that from then on any edit counts and no comment does.
"""

import inspect
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rl_sweeps.config.identity import Setting
from rl_sweeps.config.own_modules import is_own_module
from rl_sweeps.config.source_files import source_files
from rl_sweeps.config.source_text import short_hash
from rl_sweeps.config.user_code import (
    defining_modules,
    dependencies,
    entry_points,
    find,
    interpreted_paths,
)
from rl_sweeps.store.code_versions import first_stored, read_same_code

COPY_SECONDS = 2  # files that were written this close together were copied or checked out


def continued(setting: Setting, outputs: Path) -> Setting:
    """The setting under its former identity, if that is what `outputs` has its runs under."""
    config = setting.config
    if not (interpreted_paths(config) or setting.compiled_code):
        return setting
    if first_stored(outputs, setting.folder) is not None:
        return setting
    known = read_same_code(outputs)
    for former, sources in known:
        candidate = replace(setting, former_sources=former)
        if sources == setting.sources and first_stored(outputs, candidate.folder) is not None:
            return candidate
    candidate = replace(setting, former_sources=_former_sources(setting))
    stored = first_stored(outputs, candidate.folder)
    if stored is None or any(former == candidate.former_sources for former, _ in known):
        return setting
    return setting if _has_edited_helper(list(setting.sources), stored) else candidate


def _has_edited_helper(paths: list[str], since: float) -> bool:
    """Only the files' times can tell, as 0.1.0 kept nothing about what they import."""
    modules = [m for path in paths for m in defining_modules(path) if is_own_module(m)]
    files = {name: file for module in modules for name, file in source_files(module).items()}
    times = {name: file.stat().st_mtime for name, file in files.items()}
    copied = max((times[module] for module in modules if module in times), default=0.0)
    return any(time > max(since, copied + COPY_SECONDS) for time in times.values())


def _former_sources(setting: Setting) -> dict[str, str]:
    config = setting.config
    paths = [*interpreted_paths(config), *entry_points(config)]
    sources = {path: short_hash(_source(inspect.getmodule(find(path)))) for path in paths}
    return sources | {rule: _former_rule_digest(rule) for rule in setting.compiled_code}


def _former_rule_digest(path: str) -> str:
    parts, libraries = [path.encode()], {"numpy", "numba", *sys.stdlib_module_names}
    for thing in dependencies(find(path), into_modules=False):
        thing = getattr(thing, "py_func", thing)
        is_hashed = inspect.ismodule(thing) and thing.__name__.partition(".")[0] not in libraries
        if isinstance(thing, int | float | tuple | np.ndarray):
            parts.append(repr(np.ravel(thing).tolist()).encode())
        elif is_hashed or inspect.isfunction(thing):
            parts.append(_source(thing))
    return short_hash(*parts)


def _source(thing: Any) -> bytes:
    try:
        return Path(inspect.getfile(thing)).read_bytes().replace(b"\r\n", b"\n")
    except TypeError, OSError:  # it has no file, so 0.1.0 could not run it
        return b""

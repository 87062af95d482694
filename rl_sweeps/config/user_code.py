"""Python code that a config names by its dotted path."""

import importlib
import inspect
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import LazyImportType
from typing import Any

import numpy as np

from rl_sweeps.config.own_modules import FRAMEWORK, is_own_file, is_own_module
from rl_sweeps.config.schema import Config
from rl_sweeps.config.source_files import refresh, source_digest, source_files
from rl_sweeps.config.source_text import short_hash
from rl_sweeps.errors import UserError, one_line


def is_users(path: str) -> bool:
    return path.partition(".")[0] not in FRAMEWORK


def find(path: str) -> Any:
    if is_users(path):
        importlib.invalidate_caches()  # its file may be newer than Python's last look
    with _importing(path):
        return pkgutil.resolve_name(path)


@contextmanager
def _importing(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # importing runs the user's module, which may raise anything
        raise UserError(f"Cannot import {path}: {one_line(error)}") from error


def read_afresh(path: str) -> None:
    """Make `find` see what was edited since this process imported it."""
    with _importing(path):
        if module := module_of(path):
            refresh(module)


def import_anew(config: Config) -> None:
    """Whatever an earlier run left in the globals of the user's modules is then gone."""
    modules = {module_of(path) for path in [*interpreted_paths(config), *entry_points(config)]}
    for name in {name for module in modules if module for name in source_files(module)}:
        sys.modules.pop(name, None)
    with warnings.catch_warnings(action="ignore"):  # they register their environments again
        for path in interpreted_paths(config):
            find(path)


def module_of(path: str) -> str | None:
    """The user's own module that a dotted path starts with, if any."""
    module = path.replace(":", ".")
    while module and not is_own_module(module):
        module = module.rpartition(".")[0]
    return module or None


def find_class(path: str, base: type) -> Any:
    """Only a subclass of `base` is accepted, so that a stored run cannot name any callable."""
    found = find(path)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise UserError(f"{path} must be a subclass of {base.__module__}.{base.__name__}.")
    return found


def wrapper_path(wrapper: str | dict[str, Any]) -> str:
    if isinstance(wrapper, dict) and "_target_" not in wrapper:
        raise UserError(f"env.wrappers: {wrapper} needs a _target_, the wrapper's dotted path.")
    return wrapper if isinstance(wrapper, str) else wrapper["_target_"]


def dependencies(function: Callable[..., Any], into_modules: bool = True) -> list[Any]:
    """The function, and all that it refers to outside itself, also through other functions."""
    found: list[Any] = [function]
    for each in found:
        used = _references(each, into_modules).values()
        found += [thing for thing in used if not any(thing is known for known in found)]
    return found


def _references(function: Any, into_modules: bool = True) -> dict[str, Any]:
    """What a function reads from outside itself, by name."""
    plain = getattr(function, "py_func", function)  # the user may have compiled a helper
    if not inspect.isfunction(plain):
        return {}
    codes = [plain.__code__]
    for code in codes:  # a comprehension has code of its own
        codes += filter(inspect.iscode, code.co_consts)
    names = [name for code in codes for name in code.co_names]
    used = {
        f"{place} {name}": read_global(plain.__globals__, name) for place, name in enumerate(names)
    }
    for name, cell in zip(plain.__code__.co_freevars, plain.__closure__ or (), strict=True):
        used[f"cell {name}"] = cell.cell_contents
    modules: list[Any] = list(filter(_is_own_module, used.values())) if into_modules else []
    for module in modules:
        for name in filter(vars(module).__contains__, names):
            thing = used[f"attribute {module.__name__}.{name}"] = getattr(module, name)
            if _is_own_module(thing) and thing not in modules:
                modules.append(thing)
    return used


def read_global(names: dict[str, Any], name: str) -> Any:
    """A lazy import is carried out, because Numba would not do that."""
    if isinstance(names.get(name), LazyImportType):
        with _importing(name):
            names[name] = names[name].resolve()
    return names.get(name)


def _is_own_module(thing: Any) -> bool:
    return inspect.ismodule(thing) and is_own_module(thing.__name__)


def code_digest(path: str) -> str:
    """Of a function, class or module: it changes with any edit to the user's code behind it.

    Compiling freezes the constants that functions read, which may have come from a data file, so
    their values count too. Comments, layout and Python's version do not.
    """
    thing = find(path)
    members = vars(thing).values() if inspect.isclass(thing) or inspect.ismodule(thing) else [thing]
    functions = [getattr(member, "__func__", member) for member in members]  # static methods
    constants = {
        f"{each.__qualname__} {place.split()[1]} {value}".encode()
        for function in filter(_is_own_function, functions)
        for each in filter(_is_own_function, dependencies(function))
        for place, read in _references(each).items()
        if (value := _constant(read)) is not None
    }
    return short_hash(_files_digest(path).encode(), *sorted(constants))


def _is_own_function(thing: Any) -> bool:
    plain = getattr(thing, "py_func", thing)
    return inspect.isfunction(plain) and is_own_file(Path(plain.__code__.co_filename))


def _constant(thing: Any) -> str | None:
    if isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
        return f"{thing.dtype}{thing.shape}{short_hash(thing.tobytes())}"
    if isinstance(thing, tuple):
        return repr([_constant(item) for item in thing])
    return repr(thing) if isinstance(thing, int | float | complex) else None


def defining_modules(path: str) -> set[str]:
    """The module that a path names, and the one that its function or class comes from."""
    thing = find(path)
    home = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None)
    return {module for module in (module_of(path), home) if module}


def _files_digest(path: str) -> str:
    digests = sorted(map(source_digest, defining_modules(path)))
    return short_hash(path.encode(), *map(str.encode, digests))


def interpreted_paths(config: Config) -> list[str]:
    """The code that a config names and that is not compiled, other than ours and Gymnasium's."""
    paths = [config.network.module, *map(wrapper_path, config.env.wrappers)]
    if ":" in config.env.id:
        paths.append(config.env.id.partition(":")[0])
    return [path for path in paths if path and is_users(path)]


def entry_points(config: Config) -> list[str]:
    """Where the class of an environment that a module registers comes from, unless it is ours."""
    module, colon, env_id = config.env.id.partition(":")
    if not colon:
        return []
    find(module)
    spec = importlib.import_module("gymnasium").registry.get(env_id)
    if spec is None:
        raise UserError(f"env.id={config.env.id} needs its version, such as {env_id}-v0.")
    return list(filter(is_users, [getattr(spec.entry_point, "__module__", spec.entry_point)]))


def user_sources(config: Config, compiled_code: list[str]) -> dict[str, str]:
    """The digest of each part that the user supplied. Installed libraries are left out."""
    # The globals of interpreted code may change as it runs, so only its files count.
    digests = dict.fromkeys([*interpreted_paths(config), *entry_points(config)], _files_digest)
    digests |= dict.fromkeys(compiled_code, code_digest)
    return {path: digest(path) for path, digest in digests.items() if module_of(path)}

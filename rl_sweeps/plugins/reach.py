"""What a function refers to outside itself."""

import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from rl_sweeps.config.user_code import read_global

LIBRARIES = {"numpy", "numba", *sys.stdlib_module_names}  # Numba has its own versions of these
READS = ("LOAD_ATTR", "LOAD_METHOD")


def is_own_function(thing: Any) -> bool:
    return inspect.isfunction(thing) and (thing.__module__ or "").split(".")[0] not in LIBRARIES


def reachable(function: Callable[..., Any]) -> list[Any]:
    """The function, then the globals and modules' members that it and its helpers name."""
    found: list[Any] = [function]
    for each in found:
        if is_own_function(each):
            enclosed = [cell.cell_contents for cell in each.__closure__ or ()]
            for thing in [*_named(each.__code__, each.__globals__), *enclosed]:
                if not any(thing is known for known in found):
                    found.append(thing)
    return found


def attributes_read(code: CodeType) -> set[str]:
    names = {each.argval for each in dis.get_instructions(code) if each.opname in READS}
    return names.union(*map(attributes_read, filter(inspect.iscode, code.co_consts)))


def _named(code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
    thing = None
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            thing = read_global(names, instruction.argval)
        elif instruction.opname in READS and inspect.ismodule(thing):
            thing = getattr(thing, instruction.argval, None)
        else:
            thing = None
        yield thing
    for inner in filter(inspect.iscode, code.co_consts):  # such as a comprehension's
        yield from _named(inner, names)

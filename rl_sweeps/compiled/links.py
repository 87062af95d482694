"""Links: how compiled code calls an object that it knows only by its `Protocol`.

A link is a table with a row for each method. So the caller is compiled once for all the objects
that fit, and they may be parts or plain Python, such as a PyTorch network.
"""

import ctypes
import inspect
import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from rl_sweeps.compiled.fields import Array, is_protocol, kind_of
from rl_sweeps.compiled.kernels import Kernel
lazy from rl_sweeps.compiled.lowering import machine_code

# A row's columns. Without machine code the Python function is called, and without either, nothing.
PART, MACHINE_CODE, PYTHON_FUNCTION = COLUMNS = range(3)


class Method(NamedTuple):
    row: int
    arguments: tuple[Any, ...]  # their kinds
    returns: Any
    required: bool


def optional[Function: Callable[..., Any]](method: Function) -> Function:
    """Marks a protocol's method that an object may lack. A call then does nothing, and gives 0."""
    method.optional = True  # type: ignore[attr-defined]
    return method


@cache
def methods_of(protocol: type) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    for name, function in vars(protocol).items():
        if inspect.isfunction(function) and not (name[0] == "_" or hasattr(function, "in_python")):
            *arguments, returns = map(kind_of, inspect.get_annotations(function).values())
            required = not hasattr(function, "optional")
            methods[name] = Method(len(methods), tuple(arguments), returns, required)
    return methods


class Link:
    def __init__(self, protocol: type, target: object) -> None:
        methods = methods_of(protocol)
        self.table = np.zeros((len(methods), len(COLUMNS)), np.int64)
        self._address = self.table.ctypes.data
        self.bound: list[Any] = []
        self.functions: list[Any] = []  # kept alive for the table
        for name, method in methods.items():
            if bound := _own_method(target, name):
                self._fill(self.table[method.row], method, bound)
            elif method.required:
                raise TypeError(f"{target!r} lacks {protocol.__name__}.{name}")

    def _fill(self, row: np.ndarray, method: Method, bound: Any) -> None:
        self.bound.append(bound)
        if isinstance(getattr(bound, "__func__", None), Kernel):
            row[PART] = bound.__self__._address
            bound = _compiling_on_first_call(row, method, bound)
        self.functions.append(_taking_arrays(method, bound))
        row[PYTHON_FUNCTION] = id(self.functions[-1])

    def owners(self) -> list[Any]:
        """The objects whose methods these are."""
        return list({id(bound.__self__): bound.__self__ for bound in self.bound}.values())


class Overriding:
    """Takes each method from the first of the objects that has it."""

    def __init__(self, *objects: object) -> None:
        self._objects = objects

    def __getattr__(self, name: str) -> Any:
        for each in self._objects:
            if bound := _own_method(each, name):
                return bound
        raise AttributeError(name)


def _own_method(target: object, name: str) -> Any:
    """None if it has none, or only the empty one that it inherits from a protocol."""
    owner = next((cls for cls in type(target).__mro__ if name in vars(cls)), None)
    return None if is_protocol(owner) else getattr(target, name, None)


def _compiling_on_first_call(row: np.ndarray, method: Method, bound: Any) -> Callable[..., Any]:
    """So a run compiles only the methods that it reaches."""

    def first_call(*arguments: Any) -> Any:
        row[MACHINE_CODE] = machine_code(bound.__func__, bound.__self__.__class__, method)
        return bound(*arguments)

    return first_call


def _taking_arrays(method: Method, function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled code hands an array to Python as a tuple of its address and shape."""
    if not any(isinstance(kind, Array) for kind in method.arguments):
        return function

    def call(*arguments: Any) -> Any:
        pairs = zip(method.arguments, arguments, strict=True)
        return function(*[_view(k.dtype, *a) if isinstance(k, Array) else a for k, a in pairs])

    return call


@lru_cache(maxsize=1024)
def _view(dtype: Any, address: int, *shape: int) -> np.ndarray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_byte * size).from_address(address), dtype).reshape(shape)

"""The one way to compile a function."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from types import MethodType
from typing import Any, overload

import numpy as np

lazy from rl_sweeps.compiled.jit import new_dispatcher


class Kernel:
    """A function that Python and compiled code both call. It is compiled on first use."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.function, self.options = function, options

    @cached_property
    def dispatcher(self) -> Any:
        return new_dispatcher(self.function, **self.options)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.dispatcher(*args, **kwargs)

    def __get__(self, part: object, _: type | None = None) -> Any:
        return self if part is None else MethodType(self, part)


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Unless it `allocates` arrays, a kernel is spared all reference counting."""
    return partial(kernel, **options) if function is None else Kernel(function, **options)


@kernel
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy a vector. Slice assignment may allocate, and is slow to compile."""
    for i in range(len(source)):
        destination[i] = source[i]


@kernel
def count_up_to(rising: np.ndarray, value: float) -> int:
    """How many are at most `value`. `np.searchsorted` is slow to compile."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] <= value:
            low = middle + 1
        else:
            high = middle
    return low


def floats(rows: np.ndarray) -> np.ndarray:
    """The float32 numbers that rows of bytes hold. Compiled code can call this too."""
    return rows.view(np.float32)

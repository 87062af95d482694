"""Parts: objects of arrays, numbers and other parts, whose methods are compiled.

Compiled code holds a part as one pointer, to a row of 64-bit words in which each field has its
place. The annotations fix each field's type, so a class is compiled once however it is combined.
"""

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from rl_sweeps.compiled.fields import Array, Unsaved, Variable, is_marked, is_protocol, kind_of
from rl_sweeps.compiled.kernels import Kernel
from rl_sweeps.compiled.links import Link
lazy from rl_sweeps.compiled.lowering import numba_type

NUMBERS = {int: np.int64, float: np.float64, bool: np.bool_}
NOT_A_VARIABLE = "self.{0} must be set in __init__, and an array is changed by self.{0}[:] = …"
NOT_A_FLOAT = "self.{0} started as a whole number, so it cannot take a fraction: start it at 0.0"


class Field(NamedTuple):
    kind: Any
    word: int  # where it starts. Word 0 is the address of the Python object
    variable: bool
    saved: bool


class _VariableField:
    """Python reads and writes the same word as compiled code."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def view(self, part: Part) -> np.ndarray:
        return part._words[self.field.word :].view(NUMBERS[self.field.kind])[:1]

    def __get__(self, part: Part, _: type | None = None) -> Any:
        return self if part is None else self.view(part).item()

    def __set__(self, part: Part, value: float) -> None:
        self.view(part)[0] = value


@dataclass_transform(kw_only_default=True)
class Part:
    """Only a `Variable` field can be assigned to. One with a `Protocol` takes any object that fits.

    A method is compiled unless it is marked `in_python`.
    """

    _fields: ClassVar[dict[str, Field]]
    _defaults: ClassVar[dict[str, Any]]
    _size: ClassVar[int]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._fields, cls._size = {}, 1
        annotations = inspect.get_annotations(cls)
        cls._defaults = {name: vars(cls)[name] for name in annotations if name in vars(cls)}
        for name, annotation in annotations.items():
            kind, variable = kind_of(annotation), is_marked(annotation, Variable)
            field = Field(kind, cls._size, variable, saved=not is_marked(annotation, Unsaved))
            cls._fields[name] = field
            cls._size += 5 + 2 * kind.dimensions if isinstance(kind, Array) else 1
            if variable:
                setattr(cls, name, _VariableField(field))
        for name, method in list(vars(cls).items()):
            if inspect.isfunction(method) and not hasattr(method, "in_python"):
                setattr(cls, name, Kernel(method, forceinline=True))

    def __init__(self, /, **values: Any) -> None:
        values = self._defaults | values
        if values.keys() != self._fields.keys():
            raise TypeError(f"{type(self).__name__} has the fields {', '.join(self._fields)}")
        words, links = [id(self)], {}
        for name, field in self._fields.items():
            value = values[name]
            if is_protocol(field.kind):
                value = links[name] = Link(field.kind, value)
            words += _words_for(field.kind, value, name)
        self._words: np.ndarray
        self._links: dict[str, Link]
        row = np.array(words, np.int64)
        vars(self).update(values, _words=row, _address=row.ctypes.data, _links=links)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._fields or not self._fields[name].variable:
            raise AttributeError(NOT_A_VARIABLE.format(name))
        if self._fields[name].kind is not float and isinstance(value, float | np.floating):
            raise TypeError(NOT_A_FLOAT.format(name))
        super().__setattr__(name, value)

    @cached_property
    def _numba_type_(self) -> Any:
        return numba_type(type(self))  # type: ignore[arg-type]

    def saved_state(self) -> Iterator[tuple[str, Any]]:
        """What a checkpoint holds, by name: live arrays, and the objects that have more."""
        for name, field in self._fields.items():
            if not field.saved:
                continue
            if field.variable:
                yield name, vars(type(self))[name].view(self)
            elif name in self._links:
                for index, owner in enumerate(self._links[name].owners()):
                    yield f"{name}{index or ''}", owner
            elif field.kind not in NUMBERS:
                yield name, getattr(self, name)


def in_python(method: Any) -> Any:
    """Leaves a part's method uncompiled."""
    method.in_python = True
    return method


def _words_for(kind: Any, value: Any, name: str) -> list[int]:
    if kind in NUMBERS:
        return [np.float64(value).view(np.int64).item() if kind is float else int(value)]
    if not isinstance(kind, Array):
        if not isinstance(value, Link if is_protocol(kind) else kind):
            raise TypeError(f"{name} must be a {kind.__name__}")
        return [value._address]
    if (value.dtype, value.ndim) != kind or not value.flags.c_contiguous:
        raise TypeError(f"{name} must be a contiguous {kind}")
    # Numba's own layout of an array, with no owner: the part keeps it alive.
    return [0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides]

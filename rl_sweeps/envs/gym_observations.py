"""Writes Gymnasium's observations into flat rows. Compiled code trusts a row, so all is checked."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces

from rl_sweeps.envs.settings import Channels
from rl_sweeps.envs.unfit import Unfit, number, shown
from rl_sweeps.errors import UserError

MAX_STATES = 2**24  # a state's number travels as a float32
SHORT_ROW = 64  # up to here, Python sums a row sooner than NumPy checks it
NUMERIC = "fiub"  # kinds of dtype
BYTE = np.dtype(np.uint8)
WHOLE = "the observation"

Writer = Callable[[Any, np.ndarray], None]  # of an observation, into a row


def is_image(space: spaces.Space[Any]) -> bool:
    """Of bytes, or a grid of booleans."""
    is_box = isinstance(space, spaces.Box)
    return is_box and space.dtype in (np.uint8, np.bool_) and len(space.shape or ()) >= 2


def image_writer(
    shape: tuple[int, ...], channels: Channels, dtype: Any = BYTE
) -> tuple[tuple[int, ...], Writer]:
    """The image's shape as (planes, height, width), and what writes it so."""
    axes = list(range(len(shape)))
    if channels == "last":
        axes.insert(-2, axes.pop())
    moved = tuple(shape[axis] for axis in axes)

    def write(image: Any, row: np.ndarray) -> None:
        if type(image) is not np.ndarray or image.shape != shape or image.dtype != dtype:
            image = _as_bytes(image, shape, dtype)
        row.reshape(moved)[...] = image.transpose(axes)

    return (math.prod(moved[:-2]), *moved[-2:]), write


def _as_bytes(image: Any, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    pixels = _numbers(image, shape, WHOLE)
    if pixels.squeeze().shape != tuple(side for side in shape if side != 1):
        raise Unfit(f"the image had shape {pixels.shape}, where its space declares {shape}")
    highest = 1 if dtype == np.bool_ else 255
    fits = (pixels >= 0) & (pixels <= highest) & (pixels == np.floor(pixels))
    if not fits.all():
        raise Unfit(
            f"the image held {pixels[~fits][0]:g}, where its {dtype} space declares whole "
            f"numbers from 0 to {highest}"
        )
    return pixels.reshape(shape)


def _numbers(value: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    try:
        array = np.asarray(value)
        if array.dtype.kind not in NUMERIC:
            array = array.astype(np.float64, casting="unsafe" if array.dtype == object else "safe")
    except TypeError, ValueError:
        raise Unfit(f"{what} was {shown(value)}, not an array of real numbers") from None
    if array.size != math.prod(shape):
        found = f"had shape {array.shape}" if array.ndim else f"was {shown(value)}"
        raise Unfit(f"{what} {found}, where its space declares shape {shape}")
    return array


def vector_writer(space: spaces.Space[Any], what: str = WHOLE) -> tuple[int, Writer]:
    """The row's length, and what writes it as `gymnasium.spaces.flatten` would."""
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return _array_writer(space.shape, what)
    if isinstance(space, spaces.Discrete):
        return _one_hot_writer(space, what)
    if parts := _parts(space):
        return _parts_writer(space, parts, what)
    if not _has_fixed_size(space):
        raise UserError(
            f"A network needs numbers of a fixed size, and {what} is a {type(space).__name__}. "
            "Add a wrapper to env.wrappers that gives them."
        )
    size, write_array = _array_writer((spaces.flatdim(space),), what)

    def write(value: Any, row: np.ndarray) -> None:
        if not space.contains(value):
            raise Unfit(f"{what} was {shown(value)}, which is not in its space")
        write_array(spaces.flatten(space, value), row)

    return size, write


def _has_fixed_size(space: spaces.Space[Any]) -> bool:
    try:
        return space.is_np_flattenable
    except NotImplementedError:  # a space of the environment's own
        return False


def _array_writer(shape: tuple[int, ...], what: str) -> tuple[int, Writer]:
    """A value beyond a Box's bounds is kept as it is, since nothing relies on them."""
    size = math.prod(shape)
    flat, short = (size,), size <= SHORT_ROW

    def write(value: Any, row: np.ndarray) -> None:
        if type(value) is not np.ndarray or value.shape != flat or value.dtype.kind not in NUMERIC:
            value = _numbers(value, shape, what).ravel()
        row[...] = value
        if not (math.isfinite(sum(row.tolist())) if short else np.isfinite(row).all()):
            index = np.flatnonzero(~np.isfinite(row))[0]
            raise Unfit(f"{what} held {value[index]} at index {index}")

    return size, write


def _one_hot_writer(space: spaces.Discrete, what: str) -> tuple[int, Writer]:
    size, index_of = _numbering(space, what)

    def write(value: Any, row: np.ndarray) -> None:
        row.fill(0)
        row[index_of(value)] = 1

    return size, write


def _parts_writer(
    space: spaces.Space[Any], parts: dict[Any, spaces.Space[Any]], what: str
) -> tuple[int, Writer]:
    usable = [str(key) for key, part in parts.items() if _has_fixed_size(part)]
    if what == WHOLE and isinstance(space, spaces.Dict) and 0 < len(usable) < len(parts):
        raise UserError(
            f"The observation's {' and '.join(str(key) for key in parts if key not in usable)} "
            "cannot be given to a network as numbers. To learn from the rest, add 'env.wrappers="
            f"[{{_target_:gymnasium.wrappers.FilterObservation,filter_keys:[{','.join(usable)}]}}]'."
        )
    size, writers = 0, []
    for key, part in parts.items():
        length, write_part = vector_writer(part, f"{what}[{key!r}]")
        writers.append((slice(size, size + length), write_part))
        size += length

    def write(value: Any, row: np.ndarray) -> None:
        for (place, write_part), part in zip(writers, _split(value, parts, what), strict=True):
            write_part(part, row[place])

    return size, write


def table_writer(space: spaces.Space[Any]) -> tuple[int, Writer]:
    """How many states there are, and what writes a state's number."""
    states, index_of = _numbering(space, WHOLE)
    if states > MAX_STATES:
        raise UserError(f"learner=table holds at most {MAX_STATES:,} states, not {states:,}.")

    def write(value: Any, row: np.ndarray) -> None:
        row[0] = index_of(value)

    return states, write


def _numbering(space: spaces.Space[Any], what: str) -> tuple[int, Callable[[Any], int]]:
    """How many values a space has, and a function that numbers them from 0."""
    if isinstance(space, spaces.Discrete):
        start, count = int(space.start), int(space.n)

        def index_of(value: Any) -> int:
            index = (value if type(value) is int else number(value, what)) - start
            if 0 <= index < count and index % 1 == 0:
                return int(index)
            raise Unfit(f"{what} was {shown(value)}, which is not in {space}")

        return count, index_of

    parts = {key: _numbering(part, f"{what}[{key!r}]") for key, part in _parts(space).items()}
    if not parts:
        raise UserError(f"learner=table needs discrete observations, not {space}.")

    def joint_index_of(value: Any) -> int:
        joint = 0
        for (count, index_of), part in zip(parts.values(), _split(value, parts, what), strict=True):
            joint = joint * count + index_of(part)
        return joint

    return math.prod(count for count, _ in parts.values()), joint_index_of


def _parts(space: spaces.Space[Any]) -> dict[Any, spaces.Space[Any]]:
    if isinstance(space, spaces.Dict):
        return space.spaces
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space))
    if isinstance(space, spaces.MultiDiscrete):
        return {i: space[i] for i in range(space.shape[0])}
    return {}


def _split(value: Any, parts: dict[Any, Any], what: str) -> list[Any]:
    """A dict may hold more than its space declares. In a sequence, that would shift the rest."""
    with suppress(LookupError, TypeError):
        if isinstance(value, dict) or len(value) == len(parts):
            return [value[key] for key in parts]
    raise Unfit(f"{what} was {shown(value)}, where its space declares the parts {list(parts)}")

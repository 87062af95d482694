"""A checkpoint is every array in a tree of parts, in one .npz file.

An object that is not a `Part` has `snapshot` and `restore` methods instead.
"""

import errno
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.errors import one_line
from rl_sweeps.store.files import replacing

# What a file that is cut short, garbled or made for other parts raises.
SIGNS_OF_DAMAGE = (BadZipFile, EOFError, KeyError, NotImplementedError, TypeError, ValueError)
BLOCK_BYTES = 2**18  # a larger array is saved without the blocks of zeros at its end


class Unusable(Exception):
    """No later attempt could restore this checkpoint either."""


def _leaves(trees: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each array, or object with a `snapshot`. A part that is reached twice counts once."""
    seen = set()
    waiting = [(name, tree) for name, tree in trees.items() if tree is not None]
    for name, value in waiting:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Part):
            waiting += [(f"{name}.{field}", child) for field, child in value.saved_state()]
        else:
            yield name, value


def _is_large(array: np.ndarray) -> bool:
    return array.nbytes > BLOCK_BYTES and array.flags.c_contiguous


def _used_rows(array: np.ndarray) -> np.ndarray:
    """A buffer that is still filling is mostly zeros."""
    block, end = max(1, BLOCK_BYTES * len(array) // array.nbytes), len(array)
    while end > block and not array[end - block : end].view(np.uint8).any():
        end -= block
    return array[:end]


def save(path: Path, **trees: Any) -> None:
    arrays = {}
    for name, leaf in _leaves(trees):
        if isinstance(leaf, np.ndarray):
            arrays[name] = _used_rows(leaf) if _is_large(leaf) else leaf
        else:
            arrays |= {f"{name}/{key}": value for key, value in leaf.snapshot().items()}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def restore(path: Path, **trees: Any) -> None:
    """Any error but `Unusable` may pass, as a lack of memory does, so the file is worth keeping."""
    try:
        _restore(path, trees)
    except SIGNS_OF_DAMAGE as error:
        if isinstance(error.__context__, OSError):  # zipfile reports a failed read as a bad file
            raise error.__context__ from None
        raise Unusable(one_line(error)) from error
    except OSError as error:
        if error.errno == errno.EINVAL:  # a garbled offset
            raise Unusable(one_line(error)) from error
        raise


def _restore(path: Path, trees: dict[str, Any]) -> None:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
        for name, leaf in _leaves(trees):
            if isinstance(leaf, np.ndarray):
                _fill(leaf, saved[name], name)
            else:
                leaf.restore(Subset(saved, f"{name}/"))


def _fill(leaf: np.ndarray, array: np.ndarray, name: str) -> None:
    if _is_large(leaf):
        leaf, rest = leaf[: len(array)], leaf[len(array) :].view(np.uint8)
        if rest.any():  # writing would claim memory that the run may never need
            rest.fill(0)
    if array.shape != leaf.shape:
        raise ValueError(f"{name} has another shape")
    np.copyto(leaf, array, casting="no")


class Subset(Mapping[str, np.ndarray]):
    """One part's arrays, each read only when asked for."""

    def __init__(self, saved: Mapping[str, np.ndarray], prefix: str) -> None:
        self.saved, self.prefix = saved, prefix

    def __getitem__(self, key: str) -> np.ndarray:
        return self.saved[self.prefix + key]

    def __iter__(self) -> Iterator[str]:
        return (key.removeprefix(self.prefix) for key in self.saved if key.startswith(self.prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)

"""Values from an environment that cannot be learnt from or scored."""

import reprlib
from typing import Any

import numpy as np

from rl_sweeps.errors import UserError

LARGEST = float(np.finfo(np.float32).max)  # the learners work in float32


class Unfit(UserError):
    """The environment gave such a value. A run that meets one is stored as faulty."""


def shown(value: Any) -> str:
    """Short, and on one line."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return " ".join(reprlib.repr(value).split())


def number(value: Any, what: str) -> float:
    """A finite number, which may come as an array of one."""
    try:
        plain = float(value.item() if type(value) is np.ndarray else value)
    except TypeError, ValueError, OverflowError:
        raise Unfit(f"{what} was {shown(value)}, not one number") from None
    if -LARGEST <= plain <= LARGEST:
        return plain
    raise Unfit(f"{what} was {plain}")


def reset_pair(result: Any) -> tuple[Any, dict[str, Any]]:
    """Checked, since an observation of two numbers would unpack too."""
    if isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], dict | None):
        return result[0], result[1] or {}
    raise Unfit(f"reset returned {shown(result)}, not (observation, info)")

import numba
import numpy as np
import pytest

import rl_sweeps.plugins.quick_numpy  # noqa: F401

SIGNS = np.array([True, False, True])


@numba.njit
def where(condition, x, y):
    return np.where(condition, x, y)


@pytest.mark.parametrize(
    "arguments",
    [
        (SIGNS, 2.5, np.arange(3)),
        (SIGNS[:1], np.arange(3), 7),
        (SIGNS[:0], np.arange(1), 7),
        (np.eye(3) > 0, np.arange(3), 7),  # left to Numba
    ],
)
def test_where_equals_numpys(arguments):
    np.testing.assert_array_equal(where(*arguments), np.where(*arguments), strict=True)


def test_lengths_that_differ_are_still_errors():
    @numba.njit
    def assign(array, values):
        array[:] = values

    with pytest.raises(ValueError, match="differ in length"):
        where(SIGNS, np.arange(2), 7)
    with pytest.raises(ValueError, match=r"does not match|cannot assign slice"):
        assign(np.zeros(3), np.zeros(4))

"""What `seed=` asks for."""

from typing import Any

from rl_sweeps.config.composer import Composer
from rl_sweeps.config.grid import check_size, parse_grid
from rl_sweeps.errors import UserError

MAX_SEED = 2**63 - 1
AUTO = "auto"  # a study adds seeds until it can decide

Seeds = list[int] | str


def parse_seeds(composer: Composer, values: list[Any]) -> Seeds:
    return AUTO if values == [AUTO] else _listed_seeds(composer, values)


def _listed_seeds(composer: Composer, values: list[Any]) -> list[int]:
    """Numbers, lists, ranges and the names of seed sets, as one list."""
    seeds: list[int] = []
    for value in values:
        if value == AUTO:
            raise UserError(f"seed={AUTO} stands alone. To start elsewhere, set judge.first_seed.")
        if isinstance(value, str):
            inner = parse_grid(composer.parser, [f"seed={value}"])[0][1]
            if inner == [value]:
                inner = [composer.group_values("seed", value).get("seed")]
            seeds += _listed_seeds(composer, inner)
        elif isinstance(value, list) and value:
            seeds += _listed_seeds(composer, value)
        elif type(value) is int and 0 <= value <= MAX_SEED:
            seeds.append(value)
        else:
            raise UserError(f"seed is {value!r}, but must be a whole number from 0 to 2^63 − 1.")
        check_size(len(seeds))
    return seeds

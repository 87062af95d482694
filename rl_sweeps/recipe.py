"""A recipe is all that the rest of the program asks about one component of a run."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from rl_sweeps.errors import UserError, did_you_mean
lazy from rl_sweeps.config.schema import Config
lazy from rl_sweeps.envs.spaces import Spaces


class BaseRecipe:
    """Each kind of component adds a `build`. Only that and `try_out` may need Numba."""

    def __init__(self, config: Config, spaces: Spaces) -> None:
        self.config, self.spaces = config, spaces

    def ingredients(self) -> list[BaseRecipe]:
        """The recipes of the components that this one is made of."""
        return []

    def check(self) -> None:
        """Refuse settings that cannot work, and fill in those that are left open."""

    def trial(self) -> str | None:
        """What `try_out` depends on, if there is anything to try. Equal trials are made once."""
        return None

    def try_out(self) -> None:
        """Compile and try the user's code. This is slow, so it is done only if a run will start."""

    def used_keys(self) -> set[str]:
        """The settings that can change its results. A key stands for all those below it too."""
        return set()

    def versions(self) -> dict[str, int]:
        """Raise one whenever a change alters what the component computes."""
        return {}

    def code(self) -> list[str]:
        """The dotted paths of the plugins that it compiles. This must not import them."""
        return []

    def remarks(self) -> list[str]:
        """Sentences on how it read its settings, where the user may have meant something else."""
        return []

    def memory(self) -> int:
        """An estimate of its peak, in bytes."""
        return 0

    def seconds(self) -> float:
        """A rough guess at its share of a run's time, good enough to pack short runs together."""
        return 0.0

    def walk(self) -> Iterator[BaseRecipe]:
        """Itself, then its ingredients and theirs."""
        yield self
        for ingredient in self.ingredients():
            yield from ingredient.walk()


@cache
def recipe_named(package: str, name: str, key: str) -> Any:
    """The `Recipe` class of the module that a setting names."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    modules = [module.name for module in found if not module.ispkg]
    if name in modules and hasattr(module := import_module(f"{package}.{name}"), "Recipe"):
        return module.Recipe
    choices = [each for each in modules if hasattr(import_module(f"{package}.{each}"), "Recipe")]
    raise UserError(
        f"{key} is {name!r}, but should be one of {', '.join(choices)}."
        + did_you_mean(name, choices)
    )


def keys_of(section: str, names: str) -> set[str]:
    return {f"{section}.{name}" for name in names.split()}

"""A setting's identity: a hash of all that affects its results, and of nothing else."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rl_sweeps.config.references import filled_in
from rl_sweeps.config.schema import Config
from rl_sweeps.config.user_code import is_users
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.flatten import flatten
from rl_sweeps.recipe import BaseRecipe
from rl_sweeps.store.runs import setting_folder
from rl_sweeps.training.recipe import RunRecipe


@dataclass(frozen=True)
class Setting:
    """A checked config. Its runs differ by their seeds alone."""

    config: Config
    spaces: Spaces
    sources: dict[str, str]  # a digest of each part that the user supplied
    former_sources: dict[str, str] | None = None  # 0.1.0's digests, if it goes on from those runs
    as_written: Config | None = None  # in a run: the config before ${seed} and such were filled in
    variant_keys: tuple[str, ...] = ()  # keys or sections. They leave its identity alone

    @property
    def recipes(self) -> list[BaseRecipe]:
        """Of each component of its runs."""
        return list(RunRecipe(self.config, self.spaces).walk())

    @property
    def compiled_code(self) -> list[str]:
        """The dotted paths of the user's code that is compiled."""
        return [path for recipe in self.recipes for path in recipe.code() if is_users(path)]

    def for_seed(self, seed: int) -> Setting:
        """To build a run from. Its description is still that of all its seeds."""
        return replace(self, config=filled_in(self.config, seed), as_written=self.config)

    def with_variant_keys(self, keys: list[str]) -> Setting:
        """`keys` were tuned, or follow another key. A buffer or an environment is never hidden."""
        hidden = tuple(key for key in keys if key not in ("buffer", "env"))
        return replace(self, variant_keys=hidden) if hidden else self

    @cached_property
    def description(self) -> dict[str, Any]:
        config = self.as_written or self.config
        sources = self.sources if self.former_sources is None else self.former_sources
        recipes = self.recipes
        versions = {name: v for recipe in recipes for name, v in recipe.versions().items()}
        keys = set(flatten(config.model_dump()))
        unused = keys - _below(keys, (key for recipe in recipes for key in recipe.used_keys()))
        chosen = flatten(config.model_dump(exclude_defaults=True))
        used = {key: value for key, value in chosen.items() if key not in unused}
        content = json.dumps([used, versions, sources], sort_keys=True)
        description = {
            "setting": hashlib.sha256(content.encode()).hexdigest()[:16],
            "config": config.model_dump(),
            "unused": sorted(unused),
            "versions": versions,
            "sources": sources,
        }
        if self.variant_keys:
            description["variant_keys"] = sorted(_below(keys, self.variant_keys))
        return description

    @property
    def identity(self) -> str:
        return self.description["setting"]

    @cached_property
    def folder(self) -> str:
        names = self.config.env.name, self.config.buffer.name
        return setting_folder(*names, self.identity)


def _below(keys: set[str], tops: Iterable[str]) -> set[str]:
    """The keys that are among `tops`, or inside one of them."""
    prefixes = tuple(f"{top}." for top in tops)
    return {key for key in keys if f"{key}.".startswith(prefixes)}

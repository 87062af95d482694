"""Checks a composed config before any run starts, and settles what it leaves open."""

from dataclasses import replace
from typing import Any

from rl_sweeps.config.identity import Setting
from rl_sweeps.config.parsing import parse
from rl_sweeps.config.schema import Config
from rl_sweeps.config.user_code import interpreted_paths, read_afresh, user_sources
from rl_sweeps.envs.recipe import check_env
from rl_sweeps.envs.spaces import Spaces


class Checker:
    """Checks one sweep's settings. Each module is read once, and each environment tried once."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.spaces: dict[tuple[str, bool, bool | None], Spaces] = {}

    def __call__(self, values: dict[str, Any]) -> Setting:
        config = parse(Config, values)
        self._read_once(interpreted_paths(config))
        agent = config.learner.recipe
        key = config.env.model_dump_json(), agent.numbers_states, agent.continuous
        spaces = self.spaces[key] = self.spaces.get(key) or check_env(config)
        setting = Setting(config, spaces, sources={})
        compiled_code = setting.compiled_code
        self._read_once(compiled_code)
        for recipe in setting.recipes:
            recipe.check()
        return replace(setting, sources=user_sources(config, compiled_code))

    def _read_once(self, paths: list[str]) -> None:
        for path in set(paths) - self.read:
            read_afresh(path)
            self.read.add(path)

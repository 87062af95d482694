"""Tries an environment before any run starts, settles what follows from it, and builds it."""

import dataclasses
from typing import Any

from rl_sweeps.agents.settings import wrong_learner
from rl_sweeps.config.schema import Config
from rl_sweeps.envs.facts import FACTS, Scores, known_scores
from rl_sweeps.envs.settings import EnvConfig
from rl_sweeps.envs.spaces import COMPILED_SPACES, Spaces
from rl_sweeps.errors import UserError
from rl_sweeps.recipe import BaseRecipe
lazy from rl_sweeps.envs.control import control_env
lazy from rl_sweeps.envs.gym_env import GymEnv
lazy from rl_sweeps.envs.probe import probe
lazy from rl_sweeps.envs.toy_text import toy_text_env

TOY_TEXT = "FrozenLake-v1", "FrozenLake8x8-v1", "Taxi-v4", "CliffWalking-v1"
# Other arguments, such as Taxi's fickle passenger, may do what its table of transitions omits.
TOY_TEXT_ARGUMENTS = {"desc", "map_name", "is_slippery", "success_rate", "is_rainy"}
LONGEST_TOY_EPISODE = 2000  # steps; its random numbers are all drawn at its start


def check_env(config: Config) -> Spaces:
    env = config.env
    if config.learner.recipe.continuous and env.actions is not None:
        raise wrong_learner(config.learner, "env.actions", " or set env.actions=null")
    if not env.compiled:
        return probe(config)
    if env.id not in COMPILED_SPACES:
        raise UserError(f"There is no compiled {env.id}. Use env=gym env.id={env.id}.")
    if env.kwargs or env.train_kwargs or env.wrappers or env.actions or env.penalty or env.mask:
        raise UserError("env.kwargs, wrappers, actions, penalty and mask need env.compiled=false.")
    if env.channels:
        raise UserError(f"env.channels is for images, which {env.id} lacks.")
    if config.learner.recipe.numbers_states:
        raise UserError(
            f"learner.kind={config.learner.kind} needs discrete observations, which {env.id} lacks."
        )
    spaces, learner = COMPILED_SPACES[env.id], config.learner
    if learner.recipe.continuous not in (None, spaces.continuous):
        fix = " or set env.compiled=false and list some in env.actions" if spaces.continuous else ""
        raise wrong_learner(learner, env.id, fix)
    return dataclasses.replace(spaces, time_limit=env.time_limit or spaces.time_limit)


class EnvRecipe(BaseRecipe):
    @property
    def is_compiled(self) -> bool:
        return self.config.env.compiled or self._is_plain_toy_text()

    def _is_plain_toy_text(self) -> bool:
        env = self.config.env
        arguments = env.kwargs | env.train_kwargs
        return (
            env.id in TOY_TEXT
            and self.config.learner.recipe.numbers_states
            and self.spaces.time_limit <= LONGEST_TOY_EPISODE
            and arguments.keys() <= TOY_TEXT_ARGUMENTS
            and None not in arguments.values()  # a lake with no map makes one up for each lane
            and not (env.wrappers or env.actions or env.penalty)
        )

    def check(self) -> None:
        schedule, spaces = self.config.schedule, self.spaces
        if spaces.repeats and not spaces.independent and (schedule.envs > 1 or schedule.eval_every):
            raise UserError(
                f"Copies of {self.config.env.id} disturb each other, as through a global. "
                "Keep its state in self, or do without schedule.envs and eval_every."
            )

    def remarks(self) -> list[str]:
        if self.spaces.repeats:
            return []
        return [
            f"An episode of {self.config.env.id} does not follow from its seed and actions, so "
            "runs may not repeat. Have it draw on self.np_random."
        ]

    def used_keys(self) -> set[str]:
        return {f"env.{name}" for name in EnvConfig.model_fields if name != "play_kwargs"}

    def versions(self) -> dict[str, int]:
        return {"env": self.config.env.version}

    def seconds(self) -> float:
        schedule, limit = self.config.schedule, self.spaces.time_limit
        steps = schedule.likely_steps(limit) + schedule.tests * schedule.test_episodes * limit
        if self.is_compiled:
            return steps * 2e-6
        return steps * (5e-4 if self.spaces.pixels else 5e-5)

    def build(self, lanes: int, seed: int, kwargs: dict[str, Any]) -> Any:
        """`as_env` makes it fit for the loop."""
        if self.config.env.compiled:
            return control_env(self.config.env.id, self.spaces, lanes)
        if self._is_plain_toy_text():
            return toy_text_env(self.config.env, kwargs, self.spaces, lanes)

        env = GymEnv(self.config, lanes, seed, kwargs)
        if env.spaces != self.spaces:
            raise UserError(
                f"The environment has {env.spaces}, but had {self.spaces} when it was checked."
            )
        return env


def settle_facts(env: EnvConfig, spaces: Spaces) -> None:
    """Fill in what follows from the environment that is really run. A given value stays."""
    scores, given = _scores(env, spaces), set(env.model_fields_set)
    if "top_score" not in given and scores.top_score is not None:
        env.top_score = float(scores.top_score)
    # A threshold would take the top score's place as the goal.
    if "threshold" not in given and scores.threshold is not None and env.top_score is None:
        env.threshold = float(scores.threshold)


def _scores(env: EnvConfig, spaces: Spaces) -> Scores:
    if env.id not in FACTS:
        return Scores(threshold=spaces.reward_threshold)
    scores = known_scores(env.id, env.kwargs, spaces.time_limit)
    if spaces.limit_counts_frames:
        return scores
    # An unknown number of frames leaves only what a longer limit would not change.
    return scores if scores == known_scores(env.id, env.kwargs, 10**12) else Scores()

"""Any Gymnasium environment, in lanes, as the loop expects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.generators import seed_generators
from rl_sweeps.envs.gym_actions import Listed, Stretched, actions_of, mask_reader
from rl_sweeps.envs.gym_making import declared_limit, make_env
from rl_sweeps.envs.gym_observations import (
    Writer,
    image_writer,
    is_image,
    table_writer,
    vector_writer,
)
from rl_sweeps.envs.images import find_channels
from rl_sweeps.envs.settings import Channels
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.envs.statistics import Arrays, Statistics, pooled
from rl_sweeps.envs.unfit import Unfit, number, reset_pair, shown
from rl_sweeps.errors import UserError

SEEDS = 2**31  # simulators often keep a seed in a 32-bit integer

Choice = int | list[float]


@dataclass(slots=True)
class Episode:
    """What it takes to play a lane's open episode again, and to tell whether it went the same."""

    seed: int
    first_statistics: Arrays
    actions: list[Choice] = field(default_factory=list)
    score: float = 0.0
    reward: float = 0.0
    over: bool = False

    @property
    def outcome(self) -> list[float]:
        return [len(self.actions), self.score, self.reward, self.over]


class GymEnv:
    """`reset` and `step` raise `Unfit` rather than pass on a value that does not fit."""

    def __init__(self, config: Config, lanes: int, seed: int, kwargs: dict[str, Any]) -> None:
        """`seed` is for whatever the environments draw outside their episodes."""
        self.config, self.penalty_key = config, config.env.penalty
        seed_generators(config, seed)
        made = [make_env(config.env, kwargs) for _ in range(lanes)]
        self.envs, self.scorers = [env for env, _ in made], [scorer for _, scorer in made]
        for lane, env in enumerate(self.envs):
            env.unwrapped.action_space.seed((seed + 2 * lane) % SEEDS)
            env.unwrapped.observation_space.seed((seed + 2 * lane + 1) % SEEDS)
        self.actions = actions_of(self.envs[0].action_space, config)
        self.member: Callable[[Any], Any] = self.actions.member
        self.time_limit = config.env.time_limit or declared_limit(self.envs[0], config.env.id)
        self.spaces, self.write = self._read_spaces()
        self.observations, self.rewards = self.spaces.rows(lanes), np.zeros(lanes)
        self.rows, self.legal = list(self.observations), self.spaces.legal_rows(lanes)
        self.read_mask = None
        if config.env.mask and isinstance(self.actions, Listed):
            space, listed = self.envs[0].action_space, self.actions.actions
            self.read_mask = mask_reader(config.env.mask, space, listed)
        self.statistics = [Statistics(env) for env in self.envs]
        self.episodes = [Episode(0, {}) for _ in range(lanes)]
        self.lost_lanes: list[int] = []  # whose episodes the last restore could not repeat

    def _read_spaces(self) -> tuple[Spaces, Writer]:
        space, channels = self.envs[0].observation_space, self.config.env.channels
        shape, states = space.shape or (), None
        if channels and not (self.is_image(space) and len(shape) > 2):
            raise UserError(
                f"env.channels is for uint8 or boolean images of three axes, not for {space}."
            )
        if self.config.learner.recipe.numbers_states:
            states, write = table_writer(space)
            shape = (1,)
        elif self.is_image(space):
            channels = (channels or self.find_channels(shape)) if len(shape) > 2 else "first"
            shape, write = image_writer(shape, channels, space.dtype)
        else:
            features, write = vector_writer(space)
            shape = (features,)
        masked = self.config.env.mask is not None
        boolean = len(shape) == 3 and space.dtype == np.bool_
        count, continuous = self.actions.count, isinstance(self.actions, Stretched)
        return Spaces(shape, count, self.time_limit, states, masked, boolean, continuous), write

    def is_image(self, space: Any) -> bool:
        return is_image(space)

    def find_channels(self, shape: tuple[int, ...]) -> Channels:
        network, is_grid = self.config.network, self.envs[0].observation_space.dtype == np.bool_
        if is_grid and not (network.convs or network.module):
            return "first"  # as it comes, since the network flattens it
        return find_channels(shape)

    def reset(self, lane: int, seed: int) -> None:
        seed = int(seed) % SEEDS
        self.episodes[lane] = Episode(seed, self.statistics[lane].read())
        seed_generators(self.config, seed)
        if scorer := self.scorers[lane]:
            scorer.claim()
        try:
            self._take_in(lane, *reset_pair(self.envs[lane].reset(seed=seed)), 0.0, over=False)
        except Unfit as unfit:
            raise Unfit(f"{unfit} (at the reset with seed {seed})") from None

    def step(self, lane: int, action: Choice) -> tuple[float, bool, bool]:
        episode, scorer = self.episodes[lane], self.scorers[lane]
        episode.actions.append(action)
        age, chosen = len(episode.actions), self.member(action)
        try:
            observation, reward, terminated, truncated, info = self.envs[lane].step(chosen)
            reward = number(reward, "the reward")
            try:
                terminated, truncated = bool(terminated), bool(truncated) or age >= self.time_limit
            except ValueError:
                flags = f"{shown(terminated)} and {shown(truncated)}"
                raise Unfit(f"terminated and truncated were {flags}, not two booleans") from None
            self._take_in(lane, observation, info, reward, terminated or truncated)
        except Unfit as unfit:
            raise Unfit(f"{unfit} (step {age} of the episode with seed {episode.seed})") from None
        score = reward if scorer is None else scorer.claim()
        episode.score += score
        episode.reward += reward
        episode.over = terminated or truncated
        return score, terminated, truncated

    def _take_in(self, lane: int, observation: Any, info: Any, reward: float, over: bool) -> None:
        """Fill the lane's arrays. The info of every reset and step is read here, and only here."""
        self.write(observation, self.rows[lane])
        if self.read_mask:
            self.legal[lane] = self.read_mask(info, observation, over)
        if self.penalty_key:
            if not isinstance(info, dict):
                raise Unfit(f"the info was {shown(info)}, not a dict")
            reward -= number(info.get(self.penalty_key, 0.0), f"info[{self.penalty_key!r}]")
        self.rewards[lane] = reward

    def pooled_statistics(self) -> Arrays:
        return pooled([lane.read() for lane in self.statistics])

    def freeze_statistics(self, arrays: Mapping[str, np.ndarray]) -> None:
        for lane in self.statistics:
            lane.freeze(arrays)

    def close(self) -> None:
        for env in self.envs:
            env.close()

    def snapshot(self) -> dict[str, Any]:
        saved: dict[str, Any] = {"observations": self.observations, "legal": self.legal}
        for lane, episode in enumerate(self.episodes):
            saved[f"seed{lane}"], saved[f"actions{lane}"] = episode.seed, episode.actions
            saved[f"outcome{lane}"] = episode.outcome
            for key, latest in self.statistics[lane].read().items():
                saved[f"first{lane}:{key}"] = episode.first_statistics[key]
                saved[f"latest{lane}:{key}"] = latest
        return saved

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Play the open episodes again, since a simulator's state cannot always be saved.

        The caller must start new episodes in `lost_lanes`.
        """
        self.lost_lanes, observations = [], saved["observations"]
        for lane, statistics in enumerate(self.statistics):
            statistics.write({key: saved[f"first{lane}:{key}"] for key in statistics.places})
            repeated = (
                self._replay(lane, saved[f"seed{lane}"].item(), saved[f"actions{lane}"].tolist())
                and self.episodes[lane].outcome == saved[f"outcome{lane}"].tolist()
                and np.array_equal(self.rows[lane], observations[lane])
                and np.array_equal(self.legal[lane], saved["legal"][lane])
            )
            if not repeated:
                self.lost_lanes.append(lane)
            statistics.write({key: saved[f"latest{lane}:{key}"] for key in statistics.places})

    def _replay(self, lane: int, seed: int, actions: list[Choice]) -> bool:
        """Whether the environment took all the actions."""
        try:
            self.reset(lane, seed)
            for action in actions:
                if self.episodes[lane].over:
                    return False
                self.step(lane, action)
        except OSError, MemoryError:
            raise
        except Exception:  # in an episode that goes another way, an action may be illegal
            return False
        return True

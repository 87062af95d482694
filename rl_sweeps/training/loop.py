"""The training loop: act, store, and now and then learn from replay."""

import math
from typing import Annotated

import numpy as np

from rl_sweeps.agents.agent import Agent
from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Array, Unsaved, Variable
from rl_sweeps.envs.lanes import Env, Lanes
from rl_sweeps.errors import Diverged
from rl_sweeps.replay.batch import Batch
from rl_sweeps.replay.sampler import Sampler
from rl_sweeps.replay.storage import Storage
from rl_sweeps.training.clock import Clock

EPISODE = np.dtype([("return", np.float64), ("length", np.int64), ("step", np.int64)])
EpisodeRows = Annotated[np.ndarray, Array(EPISODE, 1)]


class Tally(Part):
    """What the loop counts for the run's history, which empties the sums and the log."""

    loss_sum: Variable[float] = 0.0
    q_sum: Variable[float] = 0.0
    age_sum: Variable[float] = 0.0
    replayed: Variable[int] = 0  # transitions, at least once
    log: Unsaved[EpisodeRows]  # of those that have ended
    logged: Variable[int] = 0


class Loop(Part):
    env: Unsaved[Env]
    lanes: Unsaved[Lanes]
    agent: Agent
    storage: Storage
    sampler: Sampler
    batch: Unsaved[Batch]
    clock: Clock
    tally: Tally
    open_episodes: EpisodeRows  # one for each lane
    next_seed: Variable[int]  # each episode has its own, so that it can be played again
    warmup: int
    update_every: int
    updates: int
    reward_scale: float
    goal: float  # the return of a top-score episode

    def advance(self, until: int) -> None:
        """Play whole rounds, a step in each lane, up to step `until` or the end of training."""
        clock = self.clock
        while clock.steps < until:
            self.agent.explore(self.lanes)
            for lane in range(len(self.open_episodes)):
                ended = self.take_step(lane)
                if clock.steps >= self.warmup and clock.steps % self.update_every == 0:
                    self.learn()
                self.agent.end_step()
                if clock.is_over():
                    return
                if ended:
                    self.begin_episode(lane)

    def begin_episode(self, lane: int) -> None:
        """An episode that is still open there keeps its transitions, and gets no score."""
        episode = self.open_episodes[lane]
        episode["return"], episode["length"] = 0.0, 0
        self.env.reset(lane, self.next_seed)
        self.next_seed += 1
        self.agent.begin_episode(lane)

    def take_step(self, lane: int) -> bool:
        """True if that ends the lane's episode."""
        storage, episode = self.storage, self.open_episodes[lane]
        storage.begin(self.lanes, lane)
        score, terminated, truncated = self.env.step(lane)
        reward, ended = self.lanes.rewards[lane] * self.reward_scale, terminated or truncated
        storage.finish(self.lanes, lane, reward, episode["length"], terminated, ended)
        episode["return"] += score
        episode["length"] += 1
        self.clock.steps += 1
        self.sampler.admit(storage.newest)
        if ended:
            episode["step"] = self.clock.steps
            self.tally.log[self.tally.logged] = episode
            self.tally.logged += 1
            self.clock.episodes += 1
            self.sampler.close_episode(storage.newest, episode["return"] >= self.goal)
            self.agent.end_episode()
        return ended

    def learn(self) -> None:
        batch, tally = self.batch, self.tally
        self.sampler.begin_round()
        for _ in range(self.updates):
            self.sampler.draw(batch)
            self.storage.gather(batch)
            loss, mean_q = self.agent.update(batch)
            if not math.isfinite(loss):
                raise Diverged("the loss was NaN or infinite")
            self.sampler.reprioritise(batch)
            self.sampler.end_update(batch)
            age, first_times = self.storage.note_replay(batch)
            self.clock.updates += 1
            tally.replayed += first_times
            tally.age_sum += age
            tally.loss_sum += loss
            tally.q_sum += mean_q

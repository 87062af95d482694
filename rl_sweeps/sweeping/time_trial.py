"""Estimates how long runs take, by training each setting for about a second."""

import dataclasses
from contextlib import closing, suppress
from typing import NamedTuple

from rl_sweeps.config.identity import Setting
from rl_sweeps.errors import Interrupted
from rl_sweeps.sweeping.resources import seconds_needed
from rl_sweeps.training.trainer import Trainer

MOST_TRIALS = 8
ACTING_SECONDS, LEARNING_SECONDS = 0.2, 0.6
ENDLESS = 10**12  # steps


class Pace(NamedTuple):
    step_seconds: float
    episode_steps: float


def run_seconds(settings: list[Setting]) -> dict[str, float]:
    """Of one run, by each setting's folder. A budget of episodes is taken at its longest.

    Of many settings only some are tried, from the cheapest to the dearest. The others are scaled
    from the nearest one.
    """
    ranked = sorted(settings, key=seconds_needed)
    gap = max(1, (len(ranked) - 1) / (MOST_TRIALS - 1))
    tried: dict[int, float] = {}
    seconds = {}
    for rank, setting in enumerate(ranked):
        nearest = round(round(rank / gap) * gap)
        if nearest not in tried:
            tried[nearest] = _trial(ranked[nearest]) / seconds_needed(ranked[nearest])
        seconds[setting.folder] = tried[nearest] * seconds_needed(setting)
    return seconds


def _trial(setting: Setting) -> float:
    schedule, capacity = setting.config.schedule, setting.config.buffer.capacity
    acting = _pace(setting, ENDLESS, 0, ACTING_SECONDS)
    # Replay is quicker while it holds little, so it is filled for a moment first.
    filled = min(capacity, round(ACTING_SECONDS / acting.step_seconds))
    learning = _pace(setting, filled, filled + schedule.update_every, LEARNING_SECONDS)
    steps = schedule.most_steps(setting.spaces.time_limit)
    episodes = schedule.tests * schedule.test_episodes
    if schedule.eval_every:
        episodes += steps // schedule.eval_every * schedule.eval_episodes
    warmup = min(schedule.warmup, steps)
    only_acting = warmup + episodes * learning.episode_steps
    return only_acting * acting.step_seconds + (steps - warmup) * learning.step_seconds


def _pace(setting: Setting, warmup: int, first_timed: int, seconds: float) -> Pace:
    """With exploration at its final rate, as it is for most of a run."""
    config = setting.for_seed(0).config.model_copy(deep=True)
    schedule = config.schedule
    schedule.steps, schedule.episodes, schedule.warmup = ENDLESS, None, warmup
    schedule.eval_every, schedule.early_stop, schedule.keep_best = None, False, False
    schedule.epsilon.start = schedule.epsilon.end
    # An untrained agent repeats itself, and learning from so few distinct images is too quick.
    schedule.epsilon.random_steps = 0 if warmup == ENDLESS else warmup
    marks: list[tuple[int, float]] = []

    def pause() -> None:
        if trainer.steps >= first_timed:
            marks.append((trainer.steps, trainer.history.train_seconds))
            if marks[-1][1] - marks[0][1] >= seconds:
                raise Interrupted

    with closing(Trainer(dataclasses.replace(setting, config=config), 0)) as trainer:
        with suppress(Interrupted):
            trainer.train(pause)
        if trainer.ending:
            raise TrialEnded(trainer.ending.cause)
        (first, start), (last, end) = marks[0], marks[-1]
        length = min(last / max(1, trainer.clock.episodes), setting.spaces.time_limit)
        return Pace((end - start) / (last - first), length)


class TrialEnded(Exception):
    """It diverged, or its environment was faulty."""

"""Plays a few steps of a Gymnasium environment, so that its faults show before any run starts."""

import dataclasses
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.generators import generators_kept
from rl_sweeps.envs.gym_env import SEEDS, Choice, GymEnv
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.envs.unfit import Unfit
from rl_sweeps.errors import UserError, one_line

STEPS, TRACED_STEPS = 32, 16
FIRST_SEED = SEEDS - 1  # the largest that a run uses; the next ones wrap round to the smallest
# What to do about the errors that Python raises for common departures from Gymnasium's API.
FIXES = {
    r"values to unpack \(expected 5": "step must return (observation, reward, terminated, "
    "truncated, info).",
    r"multiple values for argument 'max_episode_steps'": "Set env.time_limit instead.",
    r"unexpected keyword argument 'render_mode'": "To be filmed, it must take render_mode.",
    r"reset\(\) got an unexpected keyword": "Define reset(self, *, seed=None, options=None).",
    r"tuple.*list|list.*tuple|unhashable type: 'list'": "Where an argument must be a tuple, write "
    "{_tuple_: [1, 2]} in place of [1, 2].",
}


@contextmanager
def explaining_faults(env_id: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Unfit as unfit:
        raise UserError(f"Cannot use env.id={env_id}: {unfit}.") from None
    except UserError:
        raise
    except gymnasium.error.DependencyNotInstalled as error:
        extra = "mujoco" if "mujoco" in str(error).lower() else "box2d"
        message = f"{env_id} lacks a library: install rl_sweeps with its [{extra}] extra, or see: "
        raise UserError(message + one_line(error)) from error
    except Exception as error:  # the user's own code may raise anything
        first = error.__cause__ or error  # gymnasium.make raises some errors again
        cause = one_line(error)
        frame = traceback.extract_tb(first.__traceback__ or error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        fixes = [fix for pattern, fix in FIXES.items() if re.search(pattern, cause)]
        message = f"Cannot use env.id={env_id}: {cause.rstrip(':. ')} ({place})."
        raise UserError(" ".join([message, *fixes])) from error


def probe(config: Config) -> Spaces:
    def made() -> Any:
        return closing(GymEnv(config, 1, 0, config.env.train_kwargs))

    # An environment may change the working folder, to find its own files.
    with generators_kept(config), explaining_faults(config.env.id), chdir(Path.cwd()):
        with made() as env:
            alone, spaces = _trace(env), _explore(env)
            with made() as twin:
                independent = _trace(twin, beside=env) == alone
        repeats = independent
        if not independent:
            with made() as env:
                repeats = _trace(env) == alone
        spaces = dataclasses.replace(spaces, repeats=repeats, independent=independent)
        if config.env.train_kwargs:
            with closing(GymEnv(config, 1, 0, {})) as env:
                if _explore(env) != spaces:
                    raise UserError(
                        f"With env.train_kwargs the environment has {spaces}, but in evaluation "
                        f"it has {env.spaces}. They must be the same."
                    )
    return spaces


def _trace(env: GymEnv, beside: GymEnv | None = None) -> list[Any]:
    """The start of one episode. Another copy may play a different one in between."""
    seen: list[Any] = []
    env.reset(0, FIRST_SEED)
    for step in range(TRACED_STEPS):
        if beside:
            with generators_kept(env.config):
                if step == 0 or beside.episodes[0].over:
                    beside.reset(0, step + 1)
                beside.step(0, _legal_action(beside, step + 1))
        seen += [env.step(0, _legal_action(env, step)), env.observations.tobytes()]
        if env.episodes[0].over:
            break
    return seen


def _explore(env: GymEnv) -> Spaces:
    shortest, skips_frames, scorer = STEPS, False, env.scorers[0]
    env.reset(0, FIRST_SEED)
    new_planes = _count_new_planes(env) if env.spaces.pixels else 0
    for step in range(STEPS):
        if env.episodes[0].over:
            shortest = min(shortest, len(env.episodes[0].actions))
            env.reset(0, env.episodes[0].seed + 1)
        frames = scorer.frames if scorer else 0
        env.step(0, _legal_action(env, step))
        if scorer and scorer.frames != frames + 1:
            skips_frames = True
    if scorer and not scorer.frames:
        raise UserError(
            "A wrapper in env.wrappers steps self.unwrapped, which hides the score. "
            "Call self.env.step instead."
        )

    made = env.envs[0].unwrapped.spec
    assert made, "gymnasium.make sets it"
    registered = gymnasium.registry[made.id]
    same_limit = env.time_limit == registered.max_episode_steps
    frames_known = not skips_frames or (same_limit and not env.config.env.time_limit)
    as_registered = registered.max_episode_steps is None or (same_limit and frames_known)
    return dataclasses.replace(
        env.spaces,
        new_planes=new_planes,
        short_episode=shortest,
        limit_counts_frames=frames_known,
        reward_threshold=_finite(registered.reward_threshold) if as_registered else None,
    )


def _legal_action(env: GymEnv, turn: int) -> Choice:
    if env.spaces.continuous:
        return np.sin(turn + np.arange(env.spaces.actions)).tolist()
    choices = np.flatnonzero(env.legal[0]) if env.spaces.masked else range(env.spaces.actions)
    return int(choices[turn % len(choices)])


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def _count_new_planes(env: GymEnv) -> int:
    """A stack that slides keeps its other planes, shifted. A still scene counts as all new."""
    planes = env.spaces.shape[0]
    for _ in range(planes):
        before = env.observations.reshape(planes, -1).copy()
        if any(env.step(0, _legal_action(env, 0))[1:]):
            return planes
    after = env.observations.reshape(planes, -1)
    shifts = (n for n in range(1, planes) if np.array_equal(before[n:], after[:-n]))
    return max(shifts, default=planes)

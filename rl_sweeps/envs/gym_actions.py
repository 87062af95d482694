"""Turns an agent's choice into a member of a Gymnasium action space."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from rl_sweeps.agents.settings import wrong_learner
from rl_sweeps.config.schema import Config
from rl_sweeps.envs.unfit import Unfit, shown
from rl_sweeps.errors import UserError

MAX_ACTIONS = 4096
UNBOUNDED = 1e30  # environments often write the largest float for no bound at all


class Listed:
    """A choice is an index in a list."""

    def __init__(self, actions: list[Any]) -> None:
        self.actions, self.count = actions, len(actions)
        # The quickest way to copy these. An environment may edit the action that it is handed.
        self.copy: Callable[[Any], Any] = copy.deepcopy
        if all(type(action) is int for action in actions):
            self.copy = int
        elif all(isinstance(action, np.ndarray) for action in actions):
            self.copy = np.ndarray.copy

    def member(self, choice: int) -> Any:
        return self.copy(self.actions[choice])


class Stretched:
    """A choice is a list of numbers from −1 to 1, which stand for the bounds of a box."""

    def __init__(self, box: spaces.Box) -> None:
        self.bounds = list(zip(box.low.ravel().tolist(), box.high.ravel().tolist(), strict=True))
        self.shape, self.dtype, self.count = box.shape, box.dtype, len(self.bounds)

    def member(self, choice: list[float]) -> np.ndarray:
        # For so few numbers, Python's arithmetic is quicker than NumPy's.
        numbers = [
            min(max((1 - x) / 2 * low + (1 + x) / 2 * high, low), high)
            for x, (low, high) in zip(choice, self.bounds, strict=True)
        ]
        return np.array(numbers, self.dtype).reshape(self.shape)


def actions_of(space: spaces.Space[Any], config: Config) -> Listed | Stretched:
    learner, listed = config.learner, config.env.actions
    is_continuous = isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)
    if learner.recipe.continuous and not is_continuous:
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            raise wrong_learner(learner, f"this environment, {_line(space)}")
        raise UserError(
            f"learner.kind={learner.kind} needs actions that are one Box of floats, and this "
            f"environment has {_line(space)}. Convert them with a wrapper in env.wrappers."
        )
    if listed is not None:
        return Listed([_member(space, action) for action in listed])
    if not is_continuous:
        return Listed(_every_action(space))
    if learner.recipe.continuous is False:
        fix = f" or list some in env.actions{_example(space)}"
        raise wrong_learner(learner, f"this environment, {_line(space)}", fix)
    return _stretched(space, config)  # type: ignore[arg-type]


def _line(space: spaces.Space[Any]) -> str:
    return " ".join(str(space).split())


def _example(space: spaces.Space[Any]) -> str:
    """A list of actions that fits, where a short one does."""
    if not (isinstance(space, spaces.Box) and space.is_bounded() and space.low.size <= 8):
        return ""
    ends = (",".join(f"{x:g}" for x in end.flat) for end in (space.low, space.high))
    return ", such as env.actions=[[{}],[{}]]".format(*ends)


def _stretched(box: spaces.Box, config: Config) -> Stretched:
    if config.env.mask:
        raise UserError("env.mask is for a list of actions, and these are continuous.")
    if not 1 <= box.low.size <= MAX_ACTIONS:
        raise UserError(f"An action must have from 1 to {MAX_ACTIONS:,} numbers, unlike {box}.")
    if not (np.abs([box.low, box.high]).astype(float) < UNBOUNDED).all():
        raise UserError(
            f"Continuous actions need bounds, and this environment has {_line(box)}. Give its "
            "action_space finite ones, in its own code or by a wrapper in env.wrappers."
        )
    return Stretched(box)


def _every_action(space: spaces.Space[Any]) -> list[Any]:
    if isinstance(space, spaces.Discrete) and space.n <= MAX_ACTIONS:
        return list(range(space.start, space.start + space.n))
    if (
        isinstance(space, spaces.MultiDiscrete)
        and math.prod(space.nvec.ravel().tolist()) <= MAX_ACTIONS
    ):
        grid = np.ndindex(*space.nvec.flat)
        return [space.start + np.reshape(action, space.shape) for action in grid]
    raise UserError(
        f"Q-learning needs a finite list of actions, and this environment has {_line(space)}. "
        f"List some in env.actions{_example(space)}."
    )


def _member(space: spaces.Space[Any], action: Any) -> Any:
    try:
        member = np.reshape(action, space.shape).astype(space.dtype) if space.shape else action
        rounded = bool(space.shape) and not np.allclose(member.ravel(), np.ravel(action), rtol=1e-3)
        if space.contains(member) and not rounded:
            return member
    except ValueError, TypeError:
        pass
    raise UserError(f"env.actions has {action}, which is not in {_line(space)}.")


def mask_reader(
    key: str, space: spaces.Space[Any], actions: list[Any]
) -> Callable[[Any, Any, bool], np.ndarray]:
    """A function from a step's info, observation and ending to which of `actions` are legal."""
    size, places = len(actions), np.arange(len(actions))
    if isinstance(space, spaces.Discrete):  # the mask is of the whole space, if we list only some
        size, places = int(space.n), np.array(actions) - space.start

    def read(info: Any, observation: Any, over: bool) -> np.ndarray:
        holders = [each for each in (info, observation) if isinstance(each, dict)]
        given = next((each[key] for each in holders if key in each), None)
        if given is None:
            if over:
                return np.ones(len(actions), bool)
            keys = ", ".join(str(name) for each in holders for name in each) or "nothing"
            raise Unfit(f"env.mask is {key}, but the info had only: {keys}")
        mask = np.asarray(given)
        if mask.shape != (size,) or mask.dtype.kind not in "biuf" or (mask != (mask != 0)).any():
            raise Unfit(
                f"info[{key!r}] was {shown(given)}, not a 0 or 1 for each of {size} actions"
            )
        legal = mask[places] != 0
        if legal.any():
            return legal
        if over:  # nothing follows, so it is only the target that must not meet an empty choice
            return ~legal
        raise Unfit(f"info[{key!r}] allowed no action, though the episode went on")

    return read

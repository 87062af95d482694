"""What is known about environments without running them."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Scores(NamedTuple):
    """What is known of the returns, under one time limit."""

    range: tuple[float, float] | None = None
    top_score: float | None = None
    threshold: float | None = None


class Facts(NamedTuple):
    scores: Callable[[int], Scores]  # given the time limit
    reward_arguments: tuple[str, ...] = ()  # those that change the rewards, and so void the scores
    rewards: tuple[float, float] | None = None  # the lowest and highest of one step
    version: str | None = None  # its own entry in the settings' VERSIONS


def _balancing(limit: int) -> Scores:
    """Each step earns 1."""
    return Scores((0, limit), top_score=limit)


def _racing_to_a_goal(threshold: float) -> Callable[[int], Scores]:
    """Each step costs 1. However short the limit, running out of time is no success."""
    return lambda limit: Scores((-limit, 0), threshold=max(threshold, 1 - limit))


FACTS = {
    "CartPole-v0": Facts(_balancing, ("sutton_barto_reward",), rewards=(0, 1)),
    "CartPole-v1": Facts(_balancing, ("sutton_barto_reward",), rewards=(0, 1)),
    "Acrobot-v1": Facts(_racing_to_a_goal(-100), rewards=(-1, 0)),
    "MountainCar-v0": Facts(_racing_to_a_goal(-110), rewards=(-1, 0)),
    "LunarLander-v3": Facts(lambda _: Scores(threshold=200)),
    "LunarLanderContinuous-v3": Facts(lambda _: Scores(threshold=200)),
    "MountainCarContinuous-v0": Facts(lambda limit: Scores((-0.1 * limit, 100), threshold=90)),
    "FrozenLake-v1": Facts(lambda _: Scores((0, 1), top_score=1), ("reward_schedule",)),
    "CliffWalking-v1": Facts(lambda limit: Scores(top_score=-min(limit, 13))),  # the shortest path
    # The range can be undercut, by a car that leaves the field.
    "rl_sweeps.envs.carracing:PixelCarRacing-v0": Facts(
        lambda _: Scores((-100, 1000), threshold=900), version="carracing"
    ),
}


def known_scores(env_id: str, kwargs: dict[str, Any], time_limit: int) -> Scores:
    facts = FACTS.get(env_id)
    if facts is None or any(kwargs.get(name) for name in facts.reward_arguments):
        return Scores()
    return facts.scores(time_limit)


def return_range(env: dict[str, Any], time_limit: int) -> tuple[float, float] | None:
    """The lowest and highest return, given the `env` section of a stored run of any release."""
    if env["wrappers"]:  # they may skip frames, and in 0.1.0 they changed the score
        return None
    return known_scores(env["id"], env["kwargs"], time_limit).range


def reward_range(env: dict[str, Any]) -> tuple[float, float] | None:
    """The lowest and highest reward that is learnt from in one step."""
    facts = FACTS.get(env["id"])
    shaped = env["wrappers"] or env["penalty"] or env["train_kwargs"]
    if facts is None or shaped or any(env["kwargs"].get(name) for name in facts.reward_arguments):
        return None
    return facts.rewards

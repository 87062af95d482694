"""Environments as people write them train correctly, or stop with the cause."""

import json
import random
import re

import gymnasium
import habits
import numba
import numpy as np
import pytest
import torch

from rl_sweeps import UserError
from rl_sweeps.config.expansion import expand
from rl_sweeps.envs.gym_env import GymEnv
from rl_sweeps.play import play
from tests.support import config, numbers, setting
from tests.training.running import stored

GUESS = "env=gym env.id=habits:Guess-v0"
LEARNING = (
    f"{GUESS} learner.gamma=0 learner.lr=0.02 schedule.update_every=2 schedule.updates=1 "
    "schedule.steps=600 schedule.epsilon.decay=constant schedule.test_episodes=10"
)
SKIP = "{_target_:gymnasium.wrappers.MaxAndSkipObservation,skip:2}"
CLIP = "{_target_:gymnasium.wrappers.ClipReward,min_reward:-1,max_reward:1}"


def spoilt(how, more=""):
    return f"{{_target_:habits.Spoilt,how:{how}{more}}}"


def lane(overrides):
    env = GymEnv(config(*overrides.split()), 1, 0, {})
    env.reset(0, 0)
    return env


def episode_length(env):
    return next(steps for steps in range(1, 99) if any(env.step(0, 0)[1:]))


@pytest.mark.parametrize(
    "habit",
    [
        "env.kwargs.source=narrow_seed",
        "env.wrappers=[habits.Vandal]",
        f"env.wrappers=[{spoilt('one_reward')}]",
        "env.wrappers=[habits.Instructed,{_target_:gymnasium.wrappers.FilterObservation,"
        "filter_keys:[view]}]",
        "env.kwargs.size._tuple_=[2,2]",
    ],
)
def test_it_learns_the_best_policy(habit):
    assert stored(f"{LEARNING} {habit}").record()["summary"]["eval_return"] == 6


@numba.njit
def compiled_coin():
    return np.random.randint(2) ^ random.randrange(2)


@pytest.mark.parametrize("source", ["numpy", "python", "space", "torch", "numba"])
def test_a_run_repeats_whichever_generator_it_draws_on(source, monkeypatch):
    monkeypatch.setitem(habits.SOURCES, "numba", lambda _: compiled_coin())
    overrides = f"{GUESS} env.kwargs.source={source} schedule.steps=200 schedule.envs=2"
    plain = stored(overrides, "first").curves()["episode_return"]
    stored(overrides, "second")
    assert numbers("first") == numbers("second")
    evaluated = stored(f"{overrides} schedule.eval_every=50").curves()["episode_return"]
    assert list(evaluated) == list(plain)
    assert list(stored(f"{overrides} seed=1", "other").curves()["episode_return"]) != list(plain)


def test_the_check_and_play_leave_the_users_generators_alone():
    run = stored(f"{GUESS} schedule.steps=10").path

    def draws(between):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)
        between()
        return random.random(), np.random.random(), torch.rand(()).item()

    assert draws(lambda: (expand(GUESS.split()), play(run, 1))) == draws(lambda: None)


def test_an_environment_cannot_edit_the_settings():
    record = stored(f"{GUESS} schedule.steps=10 env.kwargs.notes=[1,2]").record()
    assert record["config"]["env"]["kwargs"] == {"notes": [1, 2]}


@pytest.mark.parametrize(
    ("overrides", "line"),
    [
        (f"env.wrappers=[{spoilt('four_values')}]", r"step must return \(observation, reward, t"),
        (f"env.wrappers=[{spoilt('two_rewards')}]", r"the reward was \[\d.0, \d.0\], not one"),
        (f"env.wrappers=[{spoilt('many_flags')}]", "not two booleans"),
        ("env.wrappers=[habits.OldReset]", r"reset returned .*, not \(observation, info\)"),
        ("env.wrappers=[habits.Seedless]", r"Define reset\(self, \*, seed=None"),
        (
            "env.wrappers=[{_target_:habits.Picture,shape:[6,6,1],scale:0.1}]",
            r"the image held \d\.\d",
        ),
        ("env.wrappers=[{_target_:habits.Picture,shape:[5,6,7]}]", "Set env.channels=last"),
        ("env.wrappers=[habits.Instructed]", r"task cannot .*filter_keys:\[view\]"),
        ("env.kwargs.size=[2,2]", r"habits.py, line \d+.* write {_tuple_: \[1, 2\]}"),
        ("env.train_kwargs.size._tuple_=[2]", "in evaluation it has"),
        ("env.channels=last", "env.channels is for uint8 or boolean images"),
        ("env.wrappers=[habits.Vandal] env.actions=[[0.5]]", r"env.actions has \[0.5\]"),
    ],
)
def test_one_line_before_any_run(overrides, line):
    with pytest.raises(UserError, match=line) as error:
        expand(f"{GUESS} {overrides}".split())
    assert "\n" not in str(error.value)


def assert_faulty(result, cause):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    record = json.loads((result.path / "run.json").read_text(), parse_constant=refuse)
    assert (record["status"], record["summary"]["eval_return"]) == ("faulty", None)
    assert re.search(cause, record["cause"]), record["cause"]
    return record


@pytest.mark.parametrize(
    ("how", "what"),
    [
        ("nan_reward", "the reward was nan"),
        ("infinite_reward", "the reward was -inf"),
        ("huge_reward", r"the reward was 1e\+300"),
        ("no_reward", "the reward was None"),
        ("nan_observation", "the observation held nan at index 0"),
        ("no_observation", "the observation (was None|held nan)"),
        ("long_observation", r"the observation had shape \(3,\)"),
        ("nan_toll", r"info\['toll'\] was nan"),
    ],
)
def test_an_unfit_value_in_training_makes_the_run_faulty(how, what):
    result = stored(f"{GUESS} env.penalty=toll env.wrappers=[{spoilt(how, ',after:62')}]")
    where = r"\(step 3 of the episode with seed \d+\) in training, after 62 steps"
    assert assert_faulty(result, f"^{what}.*{where}")["summary"]["episodes"] == 10
    with pytest.raises(UserError, match="faulty"):
        play(result.path)


@pytest.mark.parametrize(
    ("overrides", "where"),
    [
        ("schedule.test_episodes=40", "the final evaluation, after 100 steps"),
        ("schedule.eval_every=30 schedule.eval_episodes=80", "a periodic evaluation, after 30"),
    ],
)
def test_an_unfit_value_in_evaluation_makes_the_run_faulty(overrides, where):
    wrapper = spoilt("nan_reward", ",after:40")
    only_there = f"env.train_kwargs.pay=2 env.wrappers=[{wrapper}] schedule.steps=100"
    assert_faulty(stored(f"{GUESS} {only_there} {overrides}"), f"the reward was nan .* in {where}")


def test_an_unfit_first_observation_makes_the_run_faulty():
    assert_faulty(
        stored(f"{GUESS} env.wrappers=[habits.Picky]"), "held inf .*at the reset.* 0 steps"
    )


def test_wrappers_shape_what_is_learnt_from_and_never_the_score():
    overrides = f"{LEARNING} env.kwargs.pay=10 env.kwargs.one_toss=true"
    result = stored(f"{overrides} env.wrappers=[{SKIP},{CLIP}]")
    curves = result.curves()
    assert set(curves["episode_return"]) == {0, 20, 40, 60}
    assert curves["series_mean_q"][-1] < 1.1
    assert set(curves["test_return"].flat) == set(play(result.path, 3)) == {60}


@pytest.mark.parametrize("more", ["", "schedule.envs=3", "schedule.keep_best=true"])
def test_evaluation_and_play_use_the_statistics_of_training(more):
    """With fresh ones, a coin that stays as it fell looks the same on either side."""
    far = "env.kwargs.offset=100 env.kwargs.one_toss=true schedule.eval_every=300"
    result = stored(
        f"{LEARNING} {far} env.wrappers=[gymnasium.wrappers.NormalizeObservation] {more}"
    )
    assert result.record()["summary"]["eval_return"] == 6
    assert [play(result.path, 1, seed)[0] for seed in range(6)] == [6] * 6


def test_the_best_network_keeps_the_statistics_that_it_was_scored_with():
    normalised = "env.compiled=false env.wrappers=[gymnasium.wrappers.NormalizeObservation]"
    unsteady = "learner.lr=0.05 schedule.steps=900 schedule.eval_every=50 schedule.eval_episodes=2"
    result = stored(f"{normalised} {unsteady} schedule.keep_best=true")
    best = result.record()["summary"]["best_step"]
    curves = result.curves()
    resets = 1 + (curves["episode_step"] <= best).sum()
    assert best < 900
    assert curves["statistics_0.obs_rms.count"] == pytest.approx(best + resets, abs=0.01)


@pytest.mark.parametrize(
    ("overrides", "steps"),
    [
        (f"{GUESS} env.wrappers=[{SKIP}] env.time_limit=10", 10),
        (f"{GUESS} env.wrappers=[{SKIP}]", 3),  # its own limit is in frames
        (f"{GUESS} env.wrappers=[gymnasium.wrappers.TimeAwareObservation] env.time_limit=8", 8),
        ("env=gym env.id=habits:SelfLimited-v0", 9),
    ],
)
def test_the_time_limit_counts_the_agents_steps(overrides, steps):
    assert episode_length(lane(overrides)) == steps


@pytest.mark.parametrize(
    ("shape", "channels", "axis"),
    [
        ((10, 10, 7), "null", 2),
        ((4, 4, 16), "null", 2),
        ((21, 16, 3), "null", 2),
        ((7, 10, 10), "null", 0),
        ((8, 4, 4), "null", 0),
        ((4, 12, 6), "null", 0),
        ((2, 6, 6, 3), "null", 3),
        ((5, 6, 7), "last", 2),
        ((10, 10, 7), "first", 0),
    ],
)
def test_an_images_channels_become_its_planes(shape, channels, axis):
    picture = f"{{_target_:habits.Picture,shape:{list(shape)}}}".replace(" ", "")
    env = lane(f"{GUESS} learner=random env.channels={channels} env.wrappers=[{picture}]")
    planes = np.moveaxis(env.envs[0].reset(seed=0)[0], axis, -3)
    planes = planes.reshape(-1, *planes.shape[-2:])
    assert env.spaces.shape == planes.shape
    assert np.array_equal(env.observations[0], planes.ravel())


def test_a_namespace_is_registered_by_its_plugin(tmp_path, monkeypatch):
    (tmp_path / "coins.py").write_text(
        "import gymnasium\n"
        "def register():\n"
        "    gymnasium.register('Coins/Toss-v0', 'habits:Guess', max_episode_steps=5)\n"
    )
    (info := tmp_path / "coins-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: coins\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gymnasium.envs]\nCoins = coins:register\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert setting("env=gym", "env.id=Coins/Toss-v0").spaces.time_limit == 5
    del gymnasium.registry["Coins/Toss-v0"]

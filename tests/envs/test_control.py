import gymnasium
import numpy as np
import pytest
from scipy import stats

from rl_sweeps.envs.control import control_env
from rl_sweeps.envs.spaces import COMPILED_SPACES

POLICIES = {
    "falls": lambda state, random: int(random.integers(2)),
    "balances": lambda state, random: int(state @ [0.1, 0.5, 10, 2] > 0),
    "drifts": lambda state, random: int(state @ [0, 0, 10, 2] > 0.4),
}


def step(env, lane, action):
    env.lanes.actions[lane] = action
    return env.step(lane)


def cartpole(lanes=1):
    return control_env("CartPole-v1", COMPILED_SPACES["CartPole-v1"], lanes)


@pytest.mark.parametrize("policy", POLICIES)
def test_equals_gymnasium_step_for_step(policy):
    ours, theirs, random = cartpole(2), gymnasium.make("CartPole-v1"), np.random.default_rng(0)
    for seed in range(10):
        ours.reset(1, seed)
        theirs.reset()
        theirs.unwrapped.state, ending = ours.states[1].copy(), [False]
        while not any(ending):
            action = POLICIES[policy](ours.states[1], random)
            observation, reward, *ending, _ = theirs.step(action)
            assert step(ours, 1, action) == (reward, *ending)
            np.testing.assert_allclose(ours.lanes.observations.view("f")[1], observation, rtol=1e-6)
            # An unstable system would magnify one last-digit difference in a sine.
            np.testing.assert_allclose(ours.states[1], theirs.unwrapped.state, atol=1e-14)
            theirs.unwrapped.state = ours.states[1].copy()
        position, _, angle, _ = np.abs(ours.states[1])
        ends = {
            "falls": angle > 0.209,
            "drifts": position > 2.4,
            "balances": ending == [False, True],
        }
        assert ends[policy]


@pytest.mark.parametrize(("env_id", "speed"), [("Acrobot-v1", 3), ("MountainCar-v0", 1)])
@pytest.mark.parametrize("pumps", [False, True])
def test_the_other_tasks_equal_gymnasium_step_for_step(env_id, speed, pumps):
    ours, theirs = control_env(env_id, COMPILED_SPACES[env_id], 1), gymnasium.make(env_id)
    random, terminations = np.random.default_rng(0), 0
    for seed in range(5):
        ours.reset(0, seed)
        theirs.reset()
        ending = [False]
        while not any(ending):
            theirs.unwrapped.state = ours.states[0].copy()
            action = 2 * int(ours.states[0, speed] > 0) if pumps else int(random.integers(3))
            observation, reward, *ending, _ = theirs.step(action)
            assert step(ours, 0, action) == (reward, *ending)
            np.testing.assert_allclose(ours.states[0], theirs.unwrapped.state, atol=1e-12)
            np.testing.assert_allclose(ours.lanes.observations.view("f")[0], observation, atol=1e-6)
        terminations += ending[0]
    assert (terminations == 5) == pumps


@pytest.mark.parametrize("env_id", ["Acrobot-v1", "MountainCar-v0"])
def test_the_other_tasks_start_and_hit_their_limits_as_gymnasiums_do(env_id):
    ours, theirs = (
        control_env(env_id, COMPILED_SPACES[env_id], 500),
        gymnasium.make(env_id).unwrapped,
    )
    starts, random = [], np.random.default_rng(0)
    for lane in range(500):
        ours.reset(lane, lane)
        theirs.reset(seed=lane)
        starts.append(theirs.state)
    assert stats.ks_2samp(ours.states, starts).pvalue.min() > 0.001
    for _ in range(300):
        limits = [3.1, 3.1, 12, 28] if env_id == "Acrobot-v1" else [1.2, 0.07]
        ours.states[0] = theirs.state = random.uniform(-1, 1, len(limits)) * limits
        assert step(ours, 0, 2)[:2] == theirs.step(2)[1:3]
        np.testing.assert_allclose(ours.states[0], theirs.state, atol=1e-7)


def test_start_states_are_uniform_and_unrelated_across_consecutive_seeds():
    env = cartpole(4000)
    for lane in range(4000):
        env.reset(lane, lane)
    assert stats.kstest(env.states.ravel(), stats.uniform(-0.05, 0.1).cdf).pvalue > 0.001
    pairs = np.hstack([env.states[1:], env.states[:-1]])
    assert np.abs(np.corrcoef(pairs.T) - np.eye(8)).max() < 0.07


@pytest.mark.parametrize(("env_id", "most"), [("Pendulum-v1", 2), ("MountainCarContinuous-v0", 1)])
def test_the_continuous_tasks_equal_gymnasium_step_for_step(env_id, most):
    ours, theirs = control_env(env_id, COMPILED_SPACES[env_id], 300), gymnasium.make(env_id)
    random, starts, endings = np.random.default_rng(0), [], set()
    for lane in range(300):
        ours.reset(lane, lane)
        theirs.reset(seed=lane)
        starts.append(theirs.unwrapped.state)
    assert stats.ks_2samp(ours.states, starts).pvalue.min() > 0.001
    for lane in range(4):
        theirs.reset()
        ending = [False]
        while not any(ending):
            theirs.unwrapped.state = ours.states[lane].copy()
            pumping = np.sign(ours.states[lane, 1]) * (lane % 2)
            action = np.float32(0.7 * pumping + 0.3 * random.uniform(-1, 1))
            observation, reward, *ending, _ = theirs.step(np.array([most * action]))
            assert step(ours, lane, action) == (pytest.approx(reward, abs=1e-6), *ending)
            np.testing.assert_allclose(
                ours.lanes.observations.view("f")[lane], observation, atol=1e-6
            )
        endings.add(tuple(ending))
    assert len(endings) == (1 if env_id == "Pendulum-v1" else 2)

"""SAC and TD3 in whole runs."""

import numpy as np
import pytest
from scipy import stats
from toys import Aim

from rl_sweeps.agents.continuous.noise import new_noise
from rl_sweeps.errors import UserError
from rl_sweeps.play import play
from rl_sweeps.replay.batch import new_batch
from tests.support import QUICK_TESTS, config, setting, trained
from tests.training.running import stored

AIM = "env=gym", "env.id=toys:Aim-v0", *QUICK_TESTS, "network.hidden=[32,32]"
LEARNING = "schedule.steps=6000 buffer.batch_size=48 learner.lr=3e-3 learner.lr_end=0"
# Without these, the values that they learn would be those of a noisy policy.
LITTLE_NOISE = {
    "sac": ["learner.params.entropy=-3", "learner.params.temperature=0.05"],
    "td3": ["learner.params.target_noise=0.02"],
}
SHORT = "schedule.steps=300", "schedule.warmup=50", "buffer.batch_size=8"


@pytest.mark.parametrize(
    ("changes", "values"),
    [
        ("", [1.5, 1]),
        ("env.kwargs.endless=true schedule.envs=2", [2, 2]),  # a time limit is no ending
        ("env.kwargs.observation=image network.convs=[[4,3,3,0]] network.features=8", [1.5, 1]),
        ("buffer=per_schaul env.kwargs.observation=discrete", [1.5, 1]),
    ],
)
@pytest.mark.parametrize("kind", LITTLE_NOISE)
def test_both_learn_the_best_actions_and_their_values(kind, changes, values):
    extra = f"{LEARNING} learner.gamma=0.5 learner.tau=0.05 {changes}".split()
    trainer = trained(*AIM, f"learner={kind}", *LITTLE_NOISE[kind], *extra)
    env, agent, lanes = trainer.env, trainer.model.agent, trainer.loop.lanes
    batch = new_batch(env.spaces, 1)
    env.reset(0, 0)
    for best, value in zip(Aim.BEST, values, strict=True):
        agent.perform(lanes, np.zeros(1, np.uint64))
        choice = lanes.actions[0].tolist()
        assert (np.abs(env.member(choice) - best) < [0.06, 2.4]).all()
        batch.s_tm1[0], batch.a_tm1[0] = lanes.observations[0], choice
        agent.score(batch)
        assert batch.q_values[0] == pytest.approx(value, abs=0.08)
        env.step(0, choice)


@pytest.mark.parametrize("rule", ["per_rank", "lap", "laber", "relo", "ere", "pser", "reaper"])
def test_each_kind_of_replay_rule_changes_what_is_learnt(rule):
    runs = (trained(*AIM, *SHORT, "learner=td3", f"buffer={name}") for name in ("uniform", rule))
    uniform, other = (run.model.copy_weights()["actor.4.weight"] for run in runs)
    assert np.isfinite(other).all()
    assert not np.array_equal(uniform, other)


def test_a_rule_gets_whole_actions_or_is_told_how_to():
    trainer = trained(*AIM, *SHORT, "learner=sac", "buffer.priority=toy_rules.effort")
    replay = trainer.replay
    slots = replay.batch.slots
    expected = np.abs(replay.storage.actions[slots]).sum(1)
    assert [replay.priorities.tree.get(slot) for slot in slots] == pytest.approx(expected)
    with pytest.raises(Exception, match="ask for action_vectors"):
        trained(*AIM, *SHORT, "learner=sac", "buffer.priority=toy_rules.by_action")


@pytest.mark.parametrize("kind", LITTLE_NOISE)
def test_a_run_that_blows_up_has_diverged_and_the_environment_is_not_blamed(kind):
    trainer = trained(*AIM, *SHORT, f"learner={kind}", "learner.lr=1e30")
    assert trainer.ending.status == "diverged"


@pytest.mark.parametrize("kind", [*LITTLE_NOISE, "random"])
def test_play_repeats_a_stored_policy(kind):
    result = stored(f"env=gym env.id=toys:Aim-v0 learner={kind}")
    returns = play(result.path, episodes=300)
    expected = result.curves()["test_return"].mean()
    if kind == "random":  # its mean squared miss is 1/3 + the best action's square, for each number
        expected = 2 - 4 / 3 - np.square([0.6, -0.5, -0.4, 0.5]).sum()
    assert returns.mean() == pytest.approx(expected, abs=0.25 if kind == "random" else 1e-5)


def test_the_noise_is_standard_normal_with_the_correlation_asked_for():
    schedule = config("env=pendulum", "schedule.noise.correlation=0.8").schedule
    schedule.envs = 3000
    noise, spread = new_noise(schedule, 3, seed=0), np.zeros((3000, 3))
    for lane in range(3000):
        noise.restart(lane)
    before = noise.values.copy()
    noise.advance()
    noise.write_uniform(spread)
    assert stats.kstest(noise.values.ravel(), "norm").pvalue > 0.001
    assert stats.kstest(spread.ravel(), stats.uniform(-1, 2).cdf).pvalue > 0.001
    expected = np.kron([[1, 0.8], [0.8, 1]], np.eye(3))
    np.testing.assert_allclose(
        np.corrcoef(np.hstack([before, noise.values]).T), expected, atol=0.06
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("learner=sac", "needs continuous actions, unlike those of CartPole-v1. Use learner=dqn."),
        ("env=lunarlander learner=td3", r"Discrete\(4\). Use learner=dqn."),
        ("env=pendulum learner=dqn", "Use learner=sac or learner=td3, or set env.compiled=false"),
        ("env=gym env.id=toys:Aim-v0", r"td3, or list some .* env.actions=\[\[0,-10\],\[1,30\]\]"),
        ("env=gym env.id=toys:Aim-v0 learner=sac env.kwargs.dtype=int64", "one Box of floats"),
        ("env=pendulum env.actions=[[0]]", "env.actions=null"),
        ("env=pendulum learner.params.alpha=1", "It takes temperature, entropy, policy_delay."),
        ("env=gym env.id=Pendulum-v1 learner=sac env.actions=[[0]]", "env.actions=null"),
        ("env=gym env.id=toys:Aim-v0 learner=sac env.kwargs.high=inf", "need bounds"),
        ("env=gym env.id=toys:Aim-v0 learner=sac env.kwargs.high=3.4e38", "need bounds"),
        ("env=pendulum learner.params.entropy=1", "entropy is 1, but must be below"),
        ("env=pendulum learner=td3 learner.params.target_nois=1", "Did you mean target_noise"),
    ],
)
def test_a_misfit_gets_a_line_that_names_the_fix(overrides, message):
    with pytest.raises(UserError, match=message):
        setting(*overrides.split())


def test_a_learner_brings_its_own_defaults_but_a_presets_values_stay():
    plain = config("env=gym", "env.id=Pendulum-v1", "learner=td3")
    assert (plain.network.hidden, plain.learner.lr) == ([256, 256], 3e-4)
    assert (plain.schedule.steps, plain.schedule.episodes) == (100_000, None)
    assert config("env=gym", "env.id=Pendulum-v1", "learner.kind=td3") == plain
    assert config("env=gym", "env.id=Pendulum-v1", "learner=td3", "network=mlp").network.hidden == [
        128,
        128,
    ]
    preset, swapped = config("env=pendulum"), config("env=pendulum", "learner=td3")
    assert (swapped.network, swapped.schedule) == (preset.network, preset.schedule)
    assert swapped.learner.lr == preset.learner.lr != 3e-4

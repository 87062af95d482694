import pytest

from rl_sweeps import UserError
from rl_sweeps.config.expansion import expand

SWEEP = ["buffer.batch_size=32,64", "learner.lr=0.1,0.2"]
TOGETHER = "together=[buffer.batch_size,learner.lr]"


def values(overrides, *folders):
    configs = [setting.config for setting, _ in expand(overrides, folders).settings]
    return sorted((c.buffer.name, c.buffer.batch_size, c.learner.lr) for c in configs)


def test_keys_that_go_together_are_paired_and_the_rest_crossed():
    assert values([*SWEEP, TOGETHER, "buffer=per,lap"]) == [
        *(("lap", 32, 0.1), ("lap", 64, 0.2), ("per", 32, 0.1), ("per", 64, 0.2))
    ]


def test_a_group_can_be_one_of_a_pair():
    assert values([*SWEEP, "buffer=per,lap", "together=[buffer,learner.lr]"]) == [
        *(("lap", 32, 0.2), ("lap", 64, 0.2), ("per", 32, 0.1), ("per", 64, 0.1))
    ]


def test_an_experiment_can_hold_several_sets(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "paired.yaml").write_text(
        "together: [[buffer.batch_size, learner.lr], [buffer, learner.gamma]]\n"
        "hydra: {sweeper: {params: {buffer: 'per,lap', learner.gamma: '0.5,0.6',\n"
        "  buffer.batch_size: '32,64', learner.lr: '0.1,0.2'}}}\n"
    )
    assert values(["experiment=paired", "learner.lr=0.3,0.4"], tmp_path) == [
        *(("lap", 32, 0.3), ("lap", 64, 0.4), ("per", 32, 0.3), ("per", 64, 0.4))
    ]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("learner.lr=0.1,0.2,0.3", "buffer.batch_size has 2 and learner.lr has 3"),
        ("together=[batch_size,learner.lr]", "Did you mean buffer.batch_size"),
        ("together=[learner.lr]", "two or more"),
        ("together=learner.lr", "two or more"),
        ("together=[learner.lr,learner.lr]", "twice"),
    ],
)
def test_pairs_that_do_not_pair_up_are_refused(override, message):
    with pytest.raises(UserError, match=message):
        expand([*SWEEP, TOGETHER, override])


def test_a_studys_keys_say_when_they_do_nothing():
    assert expand(["judge.min_effect=5", "tune.seeds=3"]).ignored == [
        *("judge.min_effect", "tune.seeds")
    ]
    assert not expand(["judge.min_effect=5", "seed=auto"]).ignored

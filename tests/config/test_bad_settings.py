from pathlib import Path

import pytest

import rl_sweeps
from tests.support import command

CASES = {
    "learner.gama=0.9": "no setting learner.gama. Did you mean learner.gamma",
    "lr=0.1": "Did you mean learner.lr",
    "bufer=per": "Did you mean buffer",
    "buffer=per_summ": "Did you mean per_sum",
    "network.activation=rellu": "'tanh' or 'relu'. Did you mean relu",
    "learner.gamma=1.5": "learner.gamma is 1.5, but .* less than or equal to 1",
    "learner.gamma=0.9,1.5": "learner.gamma is 1.5",
    "learner.lr=nan": "learner.lr is nan",
    "learner.lr.x=1": "no setting learner.lr.x",
    "buffer.capacity=0": "buffer.capacity is 0, but .* greater than or equal to 1",
    "buffer.capacity=1000000000000": "needs about .* GB of memory, and .* is available",
    "network.hidden=64": r"Write network.hidden=\[64\]",
    "network.hidden=[64": "Cannot read",
    "seed=-1": "seed is -1",
    "seed=1.5": "seed is 1.5",
    "seed=papr": "Did you mean paper",
    "seed=range(1000000000)": "at most 100,000 runs",
    "seed=range(1000) learner.n_step=range(1,1000)": "at most 100,000 runs",
    "seed=range(0)": "gives no values",
    "per": "Write key=value",
    "workers=0": "workers is 0",
    "workers=1,2": "takes one value",
    "buffer=per,lap outputs=${buffer.name}": "takes one value",
    "env=gym env.id=toys:Corridor": "needs its version",
    "threads=5000": "there are only",
    "schedule.episodes=null": "needs a budget",
    "env.top_score=null buffer=per_index": "needs env.top_score",
    "network.input_scale=[1,2]": "one for each of the 4 inputs",
    "buffer=per buffer.priority=toys.negative buffer.params.size=2": "No function takes",
    "env=gym": "env.id needs a value",
    "env=gym env.id=CartPol-v1": "Did you mean: `CartPole`",
    "env=gym env.id=Pendulum-v1": "or list some in env.actions",
    "env=gym env.id=Pendulum-v1 env.actions=[[9]]": r"env.actions has \[9\]",
    "env=gym env.id=toys:Unlimited-v0": "Set env.time_limit",
    "env=gym env.id=CartPole-v1 env.kwargs.wind=1": "wind",
    "env=gym env.id=CartPole-v1 env.wrappers=[os.system]": "must be a subclass",
    "env=gym env.id=CartPole-v1 learner=table": "needs discrete observations",
    "network.convs=[[4,3,1,0]]": "needs observations that are images",
    "network.convs=[[4,3]]": "stride, padding. for each layer",
    "network.module=toy_networks.Misshapen": "for 2 observations and 2 outputs",
    "network.module=nowhere.Net": "Cannot import nowhere.Net",
    "hydra.launcher.partition=x": "need hydra/launcher",
    "hydra/launcher=submitit_local hydra.launcher.partitoin=x": "partitoin",
    "hydra.run.dir=x": "Use outputs=",
}


@pytest.mark.parametrize("overrides", CASES)
def test_one_line_before_anything_is_written(overrides):
    with pytest.raises(rl_sweeps.UserError, match=CASES[overrides]) as error:
        rl_sweeps.sweep(overrides.split())
    assert "\n" not in str(error.value)
    assert not list(Path().iterdir())


def test_the_command_prints_just_that_line():
    [line] = command("buffer=per,per_sum", status=2).splitlines()
    assert "add -m" in line


def test_outputs_that_cannot_be_written():
    Path("taken").touch()
    [line] = command("outputs=taken", status=2).splitlines()
    assert "Cannot write to outputs=" in line

import pytest

from rl_sweeps.envs import recipe
from tests.support import numbers
from tests.training.running import stored

CASES = [
    "env=frozenlake schedule.envs=3 schedule.eval_every=500",
    "env=frozenlake env.kwargs.map_name=8x8 env.train_kwargs.success_rate=0.7 env.time_limit=17",
    "env=taxi env.mask=action_mask env.kwargs.is_rainy=true",
    "env=cliffwalking env.kwargs.is_slippery=true",
]


@pytest.mark.parametrize("overrides", CASES)
def test_a_run_is_the_same_as_in_gymnasium(overrides, monkeypatch):
    assert "environment is compiled" in stored(overrides, "ours").record()["engine"]
    monkeypatch.setattr(recipe, "TOY_TEXT", ())
    assert "environment is Gymnasium's" in stored(overrides, "theirs").record()["engine"]
    assert numbers("ours") == numbers("theirs")


@pytest.mark.parametrize(
    "overrides",
    ["env=taxi env.kwargs.fickle_passenger=true", "env=frozenlake env.kwargs.map_name=null"],
)
def test_what_the_table_omits_is_left_to_gymnasium(overrides):
    assert "environment is Gymnasium's" in stored(overrides).record()["engine"]

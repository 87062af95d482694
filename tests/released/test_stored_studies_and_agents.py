"""The kinds of result that 0.2.0 added must go on opening. Never rewrite the files in 0.2.0/."""

import shutil
from pathlib import Path

import pytest

from rl_sweeps.analysis import compare, load, report
from rl_sweeps.play import play

# Each agent's identity, evaluation return, and first three returns by `play` in that release.
AGENTS = {
    "quantile": ("9dd54710d58224e4", 9.5, [8, 9, 10]),
    "SAC": ("8df6733b72cb5c3f", -1019.917, [-968.168, -979.930, -1171.237]),
    "TD3": ("b84d204a95042ed4", -1365.559, [-1221.788, -1246.911, -1220.593]),
}


@pytest.fixture(autouse=True)
def a_copy(in_a_scratch_folder):
    shutil.copytree(Path(__file__).parent / "0.2.0", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_loads_and_plays_as_it_did(agent):
    setting, score, returns = AGENTS[agent]
    run = load("folder").runs.set_index("setting").loc[setting]
    assert run["eval_return"] == pytest.approx(score)
    assert list(play(run["path"], 3)) == pytest.approx(returns, rel=1e-3)  # on any processor


@pytest.mark.parametrize("source", ["study", "study.npz"])
def test_a_study_keeps_its_plan_and_its_tuning(source):
    results = load(source)
    [pair] = compare(results).pairs.to_dict("records")
    assert pair["planned"] and not pair["unfinished"]
    assert (pair["n"], pair["difference"]) == (3, pytest.approx(41 / 3))
    assert "chose learner.lr=0.01" in report(results)

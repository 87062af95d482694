"""What a release stored must go on opening. Never rewrite the files in 0.1.0/."""

import shutil
from pathlib import Path

import pytest

import rl_sweeps
from rl_sweeps.analysis import load, report, table
from rl_sweeps.config.expansion import expand
from rl_sweeps.play import play

RELEASED = Path(__file__).parent / "0.1.0"
PUBLISHED = Path(__file__).parents[2] / "analysis/results"
# Each kind's identity, evaluation return, and first three returns by `play` in that release.
FINISHED = {
    "compiled": ("2ce68112c048f652", 16.5, [13, 14, 18]),
    "Gymnasium": ("9a62acf9c0f475ad", 12.5, [10, 11, 14]),
    "PyTorch": ("e2e030f4c5dc8726", 9.25, [11, 10, 9]),
    "table": ("34eacaefd1d18d97", 0.25, [0, 0, 1]),
    "own rule": ("742dea21688e3ff1", 16.75, [13, 14, 18]),
}
DIVERGED, UNFINISHED = "9e8f9497f71b573b", "68d2a60237dc29a1"


@pytest.fixture(autouse=True)
def a_copy(in_a_scratch_folder):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("source", ["folder", "packed.npz"])
def test_runs_of_every_kind_load_whole(source):
    results = load(source)
    runs = results.runs.set_index("setting")
    assert runs["eval_return"].dropna().to_dict() == {s: score for s, score, _ in FINISHED.values()}
    assert runs.loc[DIVERGED, "cause"] == "the loss was NaN or infinite at step 20"
    for setting, score, _ in FINISHED.values():
        episodes = results.episodes.query("setting == @setting")["return"]
        assert len(episodes) == runs.loc[setting, "episodes"]
        assert episodes.mean() == pytest.approx(runs.loc[setting, "train_return"])
        assert results.evaluations.query("setting == @setting")["return"].mean() == score
        assert results.series.query("setting == @setting")["step"].max() == runs["steps"][setting]
    assert list(results.periodic_evaluations["step"]) == [300, 300, 600, 600]
    assert table(results)[["n", "diverged"]].sum().tolist() == [5, 1]
    assert "released_rule.rooted" in report(results)


def test_the_unfinished_run_is_counted():
    unfinished = load("folder").unfinished
    assert unfinished[["setting", "status"]].to_numpy().tolist() == [[UNFINISHED, "interrupted"]]


@pytest.mark.parametrize("kind", FINISHED)
def test_play_scores_as_it_did(kind):
    setting, _, returns = FINISHED[kind]
    [run] = Path("folder/runs").glob(f"*{setting}/seed-0")
    assert list(play(run, 3)) == returns


def test_a_run_whose_rule_is_unchanged_is_still_done(capsys):
    short = "schedule.steps=600 schedule.tests=2 schedule.test_episodes=2 schedule.update_every=10"
    small = "schedule.updates=1 buffer.batch_size=8 buffer.capacity=200 network.hidden=[4]"
    rule = "buffer=per buffer.priority=released_rule.rooted outputs=folder"
    runs = rl_sweeps.sweep(f"{short} {small} {rule}".split()).runs
    assert "Nothing to do" in capsys.readouterr().err
    assert list(runs["eval_return"]) == [FINISHED["own rule"][1]]


@pytest.mark.parametrize("experiment", ["table1", "table1_as_run", "table1_equal_steps"])
def test_table_1_keeps_its_identities(experiment):
    asked = {s.description["setting"] for s, _ in expand([f"experiment={experiment}"]).settings}
    assert asked == set(load(PUBLISHED / f"{experiment}.npz").runs["setting"])

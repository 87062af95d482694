import math

import pytest

from rl_sweeps import sweep
from rl_sweeps.analysis import compare, figures, latex, load, table
from rl_sweeps.analysis.tables.latex import MARKS
from tests.study.conftest import trainer as trainer  # the fixture

GAINS = {"uniform": 0, "per": 200, "lap": 0, "per_sum": 20}


def test_a_studys_table_has_its_metric_and_verdicts_even_when_packed(trainer):
    trainer.score = lambda config, random: random.normal(200 + GAINS[config.buffer.name], 2)
    sweep([f"buffer={','.join(GAINS)}", "seed=auto", "judge.metric=auc", "schedule.steps=100"])
    load().pack("runs.npz")
    results = load("runs.npz")
    assert compare(results).pairs["planned"].all()
    rows = table(results, "auc").set_index("variant")
    assert rows["verdict"].to_dict() == {
        "uniform": "baseline",
        "per": "better",
        "per_sum": "slightly better",
        "lap": "equivalent",
    }
    assert rows.loc["per", "auc"] == pytest.approx(200, abs=2)
    [line] = [line for line in latex(results).splitlines() if line.startswith("lap")]
    assert MARKS["equivalent"] in line.split(" & ")[-1] and "Area under" in latex(results)


def test_tuned_values_split_no_table_and_no_figure(trainer):
    def score(config, random):
        best = 0.1 if config.buffer.name == "per" else 0.001
        return random.normal(400 - 60 * abs(math.log10(config.learner.lr / best)), 2)

    trainer.score = score
    sweep(["buffer=uniform,per", "learner.lr=0.001,0.1", "tune.keys=[learner.lr]", "seed=0,1"])
    results = load()
    assert sorted(set(results.runs["learner.lr"])) == [0.001, 0.1]
    assert list(table(results)["condition"]) == ["", ""]
    [place] = figures.training(results).axes
    assert [line.get_label() for line in place.lines] == ["uniform (n=2)", "per (n=2)"]


def test_a_table_shows_the_runs_behind_its_verdicts_and_owns_up_to_added_seeds(trainer):
    trainer.score = lambda config, random: random.normal(200 + GAINS[config.buffer.name], 20)
    sweep(["buffer=uniform,per", "seed=auto"])
    sweep(["buffer=uniform,per", "seed=range(11)"])
    [pair] = compare("outputs").pairs.to_dict("records")
    rows = table("outputs", "eval_return").set_index("variant")
    assert rows.loc["per", ["n", "eval_return"]].tolist() == [8, pytest.approx(pair["mean"])]
    assert list(table("outputs")["n"]) == [11, 11]
    for text in (latex("outputs"), str(compare("outputs"))):
        assert "left out: 6." in text and "along the way" not in text
    assert "per & 8 &" in latex("outputs")
    assert "along the way" in latex("outputs", min_effect=5)

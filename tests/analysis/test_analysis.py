import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rl_sweeps import UserError
from rl_sweeps.analysis import figures, load, table
from rl_sweeps.analysis.commands import write_table
from rl_sweeps.analysis.published import published_values
from rl_sweeps.analysis.tables.formats import as_text
from rl_sweeps.analysis.tables.summary import summarise
from rl_sweeps.config.expansion import expand
from tests.analysis.made_up import store
from tests.support import command, setting

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_rows_are_means_with_scipys_interval():
    scores = [100.0, 500.0, 320.0, 500.0]
    store(["buffer=per"], scores)
    [row] = table(load()).to_dict("records")
    low, high = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (row["n"], row["eval_return"], row["total_minutes"]) == (4, 355, 1.5)
    assert row["eval_return_margin"] == pytest.approx((high - low) / 2)
    assert (row["success_rate"], row["perfect_percent"], row["paper_eval_return"]) == (
        71,
        50,
        286.27,
    )


def test_with_a_threshold_success_is_the_share_that_reach_it():
    store(["env.threshold=500"], [500.0, 400.0])
    assert list(load().runs["success_rate"]) == [100, 0]


def test_published_values_stand_only_beside_the_papers_setting():
    both = expand(["experiment=table1,table1_as_run"]).settings
    assert len(both) == 12 and all(published_values(s.description) for s, _ in both)
    others = ["learner.lr=0.002", "learner.double=true", "schedule.steps=5", "buffer=per_schaul"]
    others += [
        "buffer.beta=0",
        "buffer.beta_end=0",
        "schedule.warmup=9",
        "schedule.early_stop=true",
    ]
    assert not any(published_values(setting("buffer=per", other).description) for other in others)


def test_only_runs_that_differ_by_seed_are_averaged_and_labels_say_what_differs():
    for buffer in ("per_schaul", "uniform"):
        for lr in (0.01, 0.002):
            store([f"buffer={buffer}", f"learner.lr={lr}"], [lr * 1000] * 2)
    assert list(load().runs["label"].unique()) == [
        f"{buffer}, learner.lr={lr}" for lr in (0.002, 0.01) for buffer in ("uniform", "per_schaul")
    ]
    store(["experiment=demo", "buffer=uniform"], [400.0])
    store(["env.compiled=false", "env.kwargs.sutton_barto_reward=true"], [1.0])
    assert sorted(table(load())["eval_return"]) == [1, 2, 2, 10, 10, 400]
    assert load().runs["label"].nunique() == 6


def test_versions_are_never_pooled():
    store([], [100.0, 200.0])
    path = next(Path("outputs").rglob("run.json"))
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"setting": "older", "versions": {"learner": 0, "env": 1}}))
    assert list(table(load())["condition"]) == ["version.learner=0", "version.learner=1"]


def test_a_run_from_before_a_key_existed_has_its_neutral_value():
    store([], [100.0])
    path = next(Path("outputs").rglob("run.json"))
    record = json.loads(path.read_text())
    del record["config"]["learner"]["double"]
    path.write_text(json.dumps(record))
    store(["learner.double=true"], [200.0])
    rows = table(load())
    assert list(rows["condition"]) == ["learner.double=false", "learner.double=true"]
    assert list(rows["paper_eval_return"].notna()) == [True, False]


def test_missing_and_diverged_runs_are_counted_and_odd_samples_spill_nothing():
    store(["buffer=uniform"], [500.0, 500.0])
    store(["buffer=per"], [300.0, None], asked=5)
    store(["buffer=per_sum"], [None])
    store(["buffer=per_mean"], [], asked=2)
    results = load()
    rows = table(results)
    assert rows[["n", "diverged", "unfinished"]].values.tolist() == [
        [2, 0, 0],
        [1, 1, 3],
        [0, 0, 2],
        [0, 1, 0],
    ]
    assert rows["eval_return_margin"].isna().all()
    text = as_text(*summarise(results))
    assert "nan" not in text.lower() and "per: 3 waiting, 1 diverged" in text
    assert len(figures.write_figures(results, Path("figures"))) == 6
    assert (
        "per (n=1, 1 diverged)"
        in figures.training(results, "cartpole").axes[0].get_legend_handles_labels()[1]
    )


def test_curves_end_with_their_shortest_run_and_colours_are_fixed():
    store(["buffer=per_sum"], [1.0, 2.0, 3.0], episodes=lambda seed: 20 + 30 * seed)
    [alone] = figures.training(load(), "cartpole").axes[0].lines
    assert list(alone.get_ydata()) == list(np.arange(20) + 10)
    store(["buffer=uniform"], [100.0, 300.0])
    first, second = figures.success(load(), "cartpole").axes[0].lines
    assert list(first.get_ydata()) == [40, 40]
    assert second.get_color() == alone.get_color() != first.get_color()


def test_labels_stay_text_in_every_format():
    store([r"buffer.name='=1+a_b%<i>|$\frac$'"], [1.0, 2.0])
    write_table(load(), Path())
    assert pd.read_csv("table.csv")["variant"][0].startswith("'=1+a_b")
    assert (
        r"=1+a\_b\%\textless{}i\textgreater{}\textbar{}$\$$\textbackslash{}frac"
        in Path("table.tex").read_text()
    )
    assert r"a_b%\<i\>\|\$\\frac" in Path("table.md").read_text()
    assert figures.write_figures(load(), Path())  # as mathematics it would not parse


def test_the_frames_are_tidy():
    store(["buffer=per"], [5.0, 7.0])
    results = load()
    assert results.runs.loc[1, ["env", "buffer", "seed", "learner.lr"]].tolist() == [
        "cartpole",
        "per",
        1,
        0.001,
    ]
    assert results.episodes.groupby("seed")["return"].mean().tolist() == [4.5, 14.5]
    assert results.evaluations.groupby(["seed", "test"])["return"].sum().tolist() == [
        15,
        15,
        21,
        21,
    ]


def test_the_commands_write_every_format():
    assert "make demo" in command("table", module="rl_sweeps.analysis", status=2)
    assert "run.npz does not exist" in command(
        "table", "run.npz", module="rl_sweeps.analysis", status=2
    )
    store([], [1.0, 2.0])
    assert "1.50 ± 6.35" in command("table", module="rl_sweeps.analysis")
    command("figures", "outputs", module="rl_sweeps.analysis")
    suffixes = sorted(path.suffix for path in Path("outputs/analysis").iterdir())
    assert suffixes == [".csv", ".md", *[".pdf"] * 5, *[".png"] * 5, ".tex"]


def test_a_record_of_a_newer_format_is_named():
    store([], [1.0])
    next(Path("outputs").rglob("run.json")).write_text('{"format": 99}')
    with pytest.raises(UserError, match=r"seed-0.*newer"):
        load()


def test_analysis_imports_no_training_code():
    check = "import sys, rl_sweeps.analysis.reporting\n"
    check += "print({'numba', 'hydra', 'torch', 'rl_sweeps.config.schema'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_a_label_leaves_out_the_numbers_that_come_with_an_algorithm():
    for objective in ("dqn", "munchausen"):
        store([f"learner.objective={objective}"], [1])
    conditions = ["learner.objective=dqn", "learner.objective=munchausen"]
    assert list(load().runs["condition"]) == conditions
    store(["learner.objective=munchausen", "learner.params.alpha=0.5"], [1])
    assert load().runs["condition"].str.contains("alpha").sum() == 2

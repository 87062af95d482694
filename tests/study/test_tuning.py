import math
import shutil
from collections import Counter
from pathlib import Path

import pytest

from rl_sweeps import UserError, sweep
from rl_sweeps.analysis import compare, load, report, table
from rl_sweeps.analysis.commands import carry_out
from rl_sweeps.analysis.figures import against
from rl_sweeps.config.expansion import expand

RATES = "learner.lr=0.0001,0.001,0.01,0.1"
TUNED = ["buffer=uniform,per", RATES, "tune.keys=[learner.lr]", "tune.seeds=8"]
BEST = {("cartpole", "uniform"): 0.001, ("cartpole", "per"): 0.1}
BEST |= {("acrobot", "uniform"): 0.01, ("acrobot", "per"): 0.001}
FIRST_TUNING_SEED = 1_000_000


def peaked(config, random):
    """Each variant does best at its own rate, and `per` better than uniform replay."""
    env, buffer = config.env.name, config.buffer.name
    top = (300 if env == "cartpole" else -200) + (100 if buffer == "per" else 0)
    return random.normal(top - 60 * abs(math.log10(config.learner.lr / BEST[env, buffer])), 10)


def test_winners_are_found_with_equal_effort_and_judged_on_fresh_seeds(trainer, monkeypatch):
    trainer.score = peaked
    results = sweep([*TUNED, "env=cartpole,acrobot", "seed=auto"])
    tuning = [config for config, seed in trainer.ran if seed >= FIRST_TUNING_SEED]
    for place in BEST:
        own = Counter(c.learner.lr for c in tuning if (c.env.name, c.buffer.name) == place)
        assert sorted(own.values()) == [3, 3, 8, 8]
    for found in (results, load(), load(".")):
        assert found.runs.groupby(["env", "variant"])["learner.lr"].max().to_dict() == BEST
        assert found.runs["seed"].max() == 7 and list(table(found)["n"]) == [8] * 4
    comparison = compare("outputs")
    assert list(comparison.pairs["verdict"]) == ["better"] * 2 and len(comparison.aggregates) == 2
    [edge] = [note for note in comparison.notes if "value tried" in note]
    assert edge.startswith("per on cartpole chose learner.lr=0.1, the highest")

    monkeypatch.setattr("rl_sweeps.analysis.figures.every_figure", lambda *_: [])
    page = report(load())
    assert edge in page and page.count("<td>winner</td>") == 4
    assert page.count('alt="Sensitivity to learner.lr') == 2


def test_a_wider_grid_replaces_the_earlier_winners(trainer):
    trainer.score = peaked
    sweep([*TUNED, "seed=auto", "learner.lr=0.0001,0.001"])
    sweep([*TUNED, "seed=auto"])
    results = load()
    assert results.runs.groupby("variant")["learner.lr"].unique().to_dict() == {
        "uniform": [0.001],
        "per": [0.1],
    }
    assert "older versions of the tuning" in results.notes[0]
    assert len(compare(results).pairs) == 1 and len(table(load(all_versions=True))) == 3
    trainer.score = lambda config, random: random.normal(100 + 200 * (config.buffer.name == "lap"))
    sweep([*TUNED, "seed=auto", "learner.lr=0.01,1", "buffer=uniform,lap", "tune.seeds=3"])
    assert compare("outputs").pairs["planned"].tolist() == [True, True]


def test_tuning_resumes_and_its_outcome_outlasts_its_runs(trainer, capsys):
    trainer.score, trainer.stop_after = peaked, 30
    with pytest.raises(KeyboardInterrupt):
        sweep([*TUNED, "seed=range(3)"])
    carry_out("status", ["outputs"])
    assert "Tuning runs" in capsys.readouterr().out
    trainer.stop_after = None
    assert len(sweep([*TUNED, "seed=range(3)"]).runs) == 6
    assert len(trainer.ran) == 2 * 22 + 6
    shutil.rmtree("outputs/tuning.draft")
    assert len(sweep([*TUNED, "seed=range(3)"]).runs) == 6 and len(trainer.ran) == 50


def test_a_value_that_diverges_cannot_win_and_an_unused_key_costs_nothing(trainer):
    def score(config, random):
        if config.buffer.name == "per" and config.buffer.alpha == 0.9:
            return None if random.random() < 0.7 else 500.0
        return 400.0

    trainer.score = score
    runs = sweep(["buffer=uniform,per", "buffer.alpha=0.9,0.5", "tune.keys=[buffer.alpha]"]).runs
    assert list(runs["buffer.alpha"].dropna()) == [0.5] and trainer.seeds("uniform") == [0]


def test_pairs_are_tuned_as_pairs(trainer):
    trainer.score = peaked
    pairs = ["buffer.batch_size=8,16,32,64", "together=[learner.lr,buffer.batch_size]"]
    runs = sweep([*TUNED, *pairs]).runs
    assert runs.set_index("variant")["buffer.batch_size"].to_dict() == {"uniform": 16, "per": 64}


def test_a_paired_value_splits_no_line(trainer):
    pairs = ["buffer.batch_size=8,16,32,64", RATES, "together=[buffer.batch_size,learner.lr]"]
    sweep(["buffer=uniform,per", *pairs])
    [axes] = against(load(), "buffer.batch_size").axes
    assert [name.split()[0] for name in axes.get_legend_handles_labels()[1]] == ["uniform", "per"]


def test_a_tuned_value_belongs_to_its_variant(trainer):
    trainer.score = peaked
    sweep([*TUNED, "seed=auto"])
    assert list(table(load())["condition"]) == ["", ""]
    assert compare("outputs").verdicts[0].startswith("per is better than uniform on cartpole, by")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["tune.keys=[learner.rl]"], "Did you mean learner.lr"),
        (["tune.keys=learner.lr"], r"Write tune.keys=\[learner.lr\]"),
        (["tune.keys=[buffer]"], "cannot be tuned"),
        (["learner.lr=0.1"], "nothing to tune"),
        (["seed=1000002"], "judge on others"),
    ],
)
def test_tuning_that_makes_no_sense_is_refused(trainer, overrides, message):
    with pytest.raises(UserError, match=message):
        sweep([*TUNED, *overrides])
    assert not Path("outputs").exists()


def test_tuning_leaves_a_runs_identity_alone():
    [(plain, _)] = expand(["buffer=per", "learner.lr=0.1"]).settings
    tuned = expand(TUNED).settings[-1][0]
    assert tuned.folder == plain.folder
    assert tuned.for_seed(1).description["variant_keys"] == ["learner.lr"]

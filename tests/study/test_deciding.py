import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from rl_sweeps import UserError, sweep
from rl_sweeps.analysis import compare, load, report
from rl_sweeps.config.composer import Composer
from rl_sweeps.config.expansion import expand
from rl_sweeps.study.planning import make_plan
from tests.config.test_composition import write
from tests.support import TINY, command

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MEANS = {"uniform": 250, "per": 400, "per_sum": 250, "lap": 190, "per_mean": 256}
STUDY = ["buffer=uniform,per,per_sum,lap", "seed=auto", "judge.min_effect=100"]


def around(spread):
    return lambda config, random: random.normal(MEANS[config.buffer.name], spread)


def by_variant(found):
    return found.pairs.set_index("variant")


def test_each_comparison_stops_when_it_is_decided_and_compare_agrees_later(trainer):
    trainer.score = around(40)
    found = compare(sweep(STUDY))
    pairs = by_variant(found)
    expected = {"per": "better", "lap": "worse", "per_sum": "equivalent"}
    assert pairs["verdict"].to_dict() == expected
    assert pairs.loc["per", "n"] == 8 < pairs.loc["per_sum", "n"]
    for variant, seeds in pairs["n"].items():
        assert trainer.seeds(variant) == list(range(seeds))
    assert len(trainer.seeds("uniform")) == pairs["n"].max()
    assert ((pairs["p_holm"] < 0.05) == (pairs["verdict"] != "equivalent")).all()
    assert not pairs["seeds_added"].any()
    pd.testing.assert_frame_equal(compare("outputs").pairs, found.pairs)

    # The same scores without their plan get narrower intervals, which ignore the stopping.
    runs = found.runs.query("seed < 8 and variant in ('uniform', 'per')")
    [plain] = compare(runs[["variant", "score"]], metric="score").pairs.to_dict("records")
    assert pairs.loc["per", "low"] < plain["low"] < plain["high"] < pairs.loc["per", "high"]

    load().pack("runs.npz")
    pd.testing.assert_frame_equal(compare("runs.npz").pairs, found.pairs)
    shutil.rmtree("outputs/studies")
    assert all("does not allow for" in line for line in compare("outputs").verdicts)


def test_order_interruptions_and_other_runs_change_nothing(trainer):
    trainer.score = around(40)
    expected = compare(sweep([*STUDY, "outputs=whole"])).pairs
    needed, trainer.ran, trainer.backwards = len(trainer.ran), [], True
    for trainer.stop_after in (0, 35):
        with pytest.raises(KeyboardInterrupt):
            sweep(STUDY)
        assert len(list(Path("outputs/studies").iterdir())) == 1  # even before the first run
    partial = compare("outputs")
    assert "yet: its study is unfinished" in str(partial) and "by hand" not in str(partial)
    assert by_variant(partial).loc["per_sum", "settle"] == expand(STUDY).command
    trainer.stop_after = None
    sweep(STUDY)
    assert len(trainer.ran) == needed
    sweep(["buffer=uniform,per,lap", "seed=range(12)"])
    pd.testing.assert_frame_equal(compare("outputs").pairs, expected)


def test_the_plan_fixes_the_metric_horizon_and_worth_of_a_lost_run(trainer):
    trainer.score = lambda config, random: None if config.buffer.name == "per" else 400.0
    keys = ["judge.metric=auc", "judge.horizon=200", "judge.score_range=[-10,500]"]
    sweep(["buffer=uniform,per", "seed=auto", *keys])
    found = compare("outputs")
    [pair] = found.pairs.to_dict("records")
    assert (pair["mean"], pair["baseline_mean"], pair["min_effect"]) == (-10, 300, 51)
    assert pair["verdict"] == "worse" and "area under" in found.metric
    assert compare("outputs", "uniform", "auc").pairs["planned"].all()
    for options in ({"metric": "eval_return"}, {"min_effect": 5}, {"baseline": "per"}):
        other = compare("outputs", **options)
        assert "not the comparison that it planned" in str(other)
        assert "does not allow for" in other.verdicts[0]


def test_fewer_steps_win_and_another_experiment_keeps_its_own_metric(trainer):
    trainer.score = around(1)
    sweep(["buffer=uniform,per", "seed=range(6)", "schedule.steps=77"])
    keys = ["judge.metric=steps", "judge.baseline=per", "schedule.steps=100", "judge.max_seeds=8"]
    sweep(["buffer=uniform,per", "seed=auto", *keys])
    study, plain = compare("outputs").experiments.values()
    assert (study.metric, plain.metric) == ("steps", "evaluation return")
    assert study.scales[1, "cartpole"].best == 0 and study.pairs["baseline_variant"][0] == "per"
    assert plain.pairs["verdict"][0] == "better"


def test_cannot_tell_gives_a_command_that_settles_it_on_fresh_seeds(trainer):
    trainer.score = around(60)
    for buffer in ("uniform", "lap"):
        sweep([f"buffer={buffer}", "learner.lr=0.01", "seed=range(3)"])
    found = compare("outputs", min_effect=60)
    assert not found.pairs["seeds_added"][0]
    line = found.pairs["settle"][0]
    assert line in str(found)
    settled = compare(sweep(shlex.split(line)[4:]))
    assert settled.pairs[["verdict", "min_effect"]].to_numpy().tolist() == [["worse", 60]]
    seeds = trainer.seeds("lap")
    assert seeds == list(range(3 + settled.pairs["n"][0]))
    assert compare("outputs").verdicts == settled.verdicts


def test_the_command_for_an_unplanned_comparison_asks_what_was_shown_in_the_same_folder(trainer):
    trainer.score = around(150)
    plan = ["judge.metric=train_return", "judge.min_effect=7", "judge.max_seeds=4"]
    sweep(["buffer=uniform,per_sum", "seed=auto", *plan, "outputs='my runs'"])
    found = compare("my runs", baseline="per_sum")
    assert found.metric == "training return" and found.pairs["min_effect"][0] == 50
    request = expand(shlex.split(found.pairs["settle"][0])[4:])
    asked = make_plan(request)
    assert request.options.outputs == "my runs" and asked.baseline == "per_sum"
    assert (asked.arms[0].yardstick.metric, asked.arms[0].min_effect) == ("train_return", 50)
    assert asked.first_seed == 4 and asked.design.looks[-1].seeds > 100


def test_the_command_asks_what_was_shown_whatever_the_users_file_would_judge(trainer):
    trainer.score = around(150)
    write("experiment/own.yaml", "judge: {metric: train_return, baseline: per_sum}")
    sweep(["experiment=own", "buffer=uniform,per_sum", "seed=range(3)"], config_dir="mine")
    words = shlex.split(compare("outputs").pairs["settle"][0])
    asked = make_plan(expand([word for word in words if "=" in word], ["mine"]))
    [(_, baseline)] = asked.pairs
    assert (asked.arms[baseline].name, asked.arms[0].yardstick.metric) == ("uniform", "eval_return")


def test_a_study_that_runs_out_of_seeds_says_so_and_cannot_quietly_be_extended(trainer):
    trainer.score = around(100)
    short = ["buffer=uniform,per_sum", "seed=auto"]
    found = compare(sweep([*short, "judge.max_seeds=10"]))
    assert found.verdicts[0].endswith("its study reached its limit of 10 seeds.")
    judge = expand(shlex.split(found.pairs["settle"][0])[4:]).entries[0].judge
    assert judge.first_seed == 10 and judge.max_seeds > 100
    assert "does not allow for" in compare(sweep([*short, "judge.max_seeds=13"])).verdicts[0]


def test_the_command_that_settles_it_asks_for_a_range_where_none_is_known(trainer):
    trainer.score = around(60)
    sweep(["env=gym", "env.id=toys:Corridor-v0", "buffer=uniform,lap", "seed=range(3)"])
    assert "add judge.score_range=[LOW,HIGH]" in str(compare("outputs"))
    assert "[LOW,HIGH]" not in str(compare("outputs", score_range=(0, 500)))


def test_seeds_added_by_hand_are_owned_up_to(trainer):
    trainer.score = around(40)
    sweep(["buffer=per", "seed=3"])
    assert "allow" not in compare(sweep(["buffer=uniform,per", "seed=range(5)"])).verdicts[0]
    sweep(["buffer=uniform,lap", "seed=range(5)"])
    assert not compare("outputs").pairs["seeds_added"].any()
    more = sweep(["buffer=uniform,per", "seed=range(10)"])
    for found in (compare(more), compare("outputs")):
        assert found.verdicts[0].endswith("which this verdict does not allow for.")


def test_the_report_has_the_studys_verdicts(trainer, monkeypatch):
    monkeypatch.setattr("rl_sweeps.analysis.figures.every_figure", lambda *_: [])
    trainer.score = around(100)
    results = sweep(["buffer=uniform,per_sum", "seed=auto", "judge.max_seeds=8"])
    page = report(load())
    assert compare(results).verdicts[0] in page and "judge.first_seed=8" in page


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["buffer=per"], "needs two variants"),
        (["judge.baseline=unifrom"], "Did you mean uniform"),
        (["judge.metric=acu"], "Did you mean auc"),
        (["judge.min_efect=3"], "Did you mean judge.min_effect"),
        (["judge.min_effect=3,4"], "takes one value"),
        (["judge.metric=auc"], "Set schedule.steps, or judge.horizon"),
        (["judge.metric=auc", "schedule.steps=90", "judge.horizon=91"], "runs end at 90"),
        (["together=buffer,learner.lr"], "in brackets"),
        (["judge.metric=updates"], "Set judge.score_range"),
        (["env=gym", "env.id=Blackjack-v1", "env.time_limit=20"], "Set judge.score_range"),
        (["judge.score_range=[5,1]"], "lowest,highest"),
        (["judge.max_seeds=1"], "greater than or equal to 2"),
        (["seed=auto,3"], "stands alone"),
    ],
)
def test_a_plan_says_what_it_needs_before_anything_is_written(trainer, overrides, message):
    with pytest.raises(UserError, match=message):
        sweep(["buffer=uniform,per", "seed=auto", *overrides])
    assert not Path("outputs").exists()


@pytest.mark.parametrize("env", sorted(set(Composer().options("env")) - {"gym"}))
def test_presets_state_their_ranges(env):
    plan = make_plan(expand([f"env={env}", "learner.gamma=0.9,0.99", "seed=auto"]))
    low, high = plan.arms[0].yardstick.limits
    assert plan.arms[0].min_effect == (high - low) / 10 > 0


def test_a_dry_run_shows_the_plan_and_the_first_round(trainer, capsys):
    sweep([*STUDY, "dry_run=true"])
    printed = capsys.readouterr()
    assert "32 to run" in printed.out and "a gap of 100 matters" in printed.err
    assert not Path("outputs").exists()


def test_a_real_study_gives_the_same_through_the_launcher():
    study = ["-m", "buffer=uniform,per", *TINY, "schedule.steps=300", "seed=auto"]
    study += ["judge.max_seeds=2", "judge.metric=auc", "workers=1"]
    printed = command(*study, "hydra/launcher=submitit_local", "outputs=launched")
    here = compare(sweep(study[1:]))
    assert here.pairs["planned"].all() and here.verdicts[0] in printed
    there = compare("launched").pairs
    assert there.pop("settle")[0] == f"{here.pairs.pop('settle')[0]} outputs=launched"
    pd.testing.assert_frame_equal(there, here.pairs)


def test_undoing_an_edit_brings_back_the_first_study_without_a_run(trainer, monkeypatch):
    monkeypatch.setattr("rl_sweeps.sweeping.execute._try_users_code", lambda settings: None)
    monkeypatch.syspath_prepend(Path.cwd())
    study = ["buffer=per", "seed=auto", "judge.baseline=plain", "buffer.name=plain,mine"]
    study += ["buffer.priority=rl_sweeps.replay.rules.own,studied_rule.priority"]
    study += ["together=[buffer.name,buffer.priority]"]
    verdicts = []
    for factor, score in ((2, 450), (30, 50), (2, None)):
        Path("studied_rule.py").write_text(f"def priority(td):\n    return {factor} * td\n")
        means = {"plain": 250, "mine": score}
        trainer.score = lambda config, random, means=means: random.normal(means[config.buffer.name])
        sweep(study)
        verdicts += list(compare("outputs").pairs["verdict"])
    assert verdicts == ["better", "worse", "better"] and len(trainer.ran) == 24

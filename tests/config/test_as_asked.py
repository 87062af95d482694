"""A run is what its command and files asked for."""

import json
import pickle
import traceback
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from rl_sweeps.config.composer import CONF
from rl_sweeps.config.expansion import expand
from rl_sweeps.config.stored import stored_config
from rl_sweeps.errors import UserError
from tests.config.test_composition import mine, write
from tests.support import config

LAKE = ["env=frozenlake", "env.compiled=false"]


def settings(*overrides):
    return [setting for setting, _ in expand(overrides, Path().glob("mine")).settings]


def test_a_buffer_is_prioritised_only_if_it_names_a_rule():
    rule = "rl_sweeps.replay.rules.size"
    write("buffer/plain.yaml", "capacity: 5000\nalpha: 0.1")
    write("buffer/ruled.yaml", f"priority: {rule}")
    asked = ["buffer=plain,ruled,uniform"], [f"buffer.priority={rule}"]
    asked += (["buffer=uniform", *asked[1]],)
    buffers = [s.config.buffer for overrides in asked for s in settings(*overrides)]
    assert [b.name for b in buffers if b.sampler == "proportional"] == ["ruled", rule]
    assert expand(["buffer=plain"], ["mine"]).ignored == ["buffer.alpha"]


@pytest.mark.parametrize("prefix", ["", "/", "override ", "override /"])
def test_an_experiment_may_choose_a_group_in_any_spelling(prefix):
    write("experiment/first.yaml", "learner.lr: 0.5")
    write("experiment/own.yaml", f"defaults: [{prefix}schedule: every_step, first, _self_]")
    [own] = settings("experiment=own")
    assert own.config == config("schedule=every_step", "learner.lr=0.5")


def test_a_choice_that_does_not_exist_is_told_what_would_work():
    write("own.yaml", "learner.lr: 0.5")
    with pytest.raises(UserError, match=r"mine.experiment.own\.yaml"):
        settings("experiment=own")
    with pytest.raises(UserError, match=r"seed=range\(8\)"):
        settings("seed=0-7")


def test_an_environment_is_named_after_what_is_run():
    ids = ["CartPole-v1", "Acrobot-v1"]
    sweep = f"hydra.sweeper.params: {{env.id: '{','.join(ids)}'}}"
    write("env/games.yaml", f"# @package _global_\nenv: {{name: x, compiled: true}}\n{sweep}")
    typed = settings(f"env.id={','.join(ids)}")
    assert [s.config.env.name for s in typed] == ["cartpole", "Acrobot-v1"]
    assert [s.config.env.name for s in settings("env=games")] == ids
    assert config("env.id=Acrobot-v1", "env.name=arm").env.name == "arm"


@pytest.mark.parametrize(
    "overrides",
    [
        "schedule.epsilon={start:0.5} schedule.epsilon={end:0.1}",
        "schedule.epsilon={start:0.5} schedule.epsilon.start=0.4 schedule.epsilon={end:0.1}",
        "+env.play_kwargs.a=1 +env.play_kwargs.b=2 ~env.play_kwargs.a",
    ],
)
def test_overrides_apply_as_in_hydra(overrides):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        theirs = OmegaConf.to_container(compose("config", overrides.split()))
    ours = config(*overrides.split())
    assert ours.schedule.epsilon.model_dump() == theirs["schedule"]["epsilon"]
    assert ours.env.play_kwargs == theirs["env"]["play_kwargs"]


def test_removing_an_absent_key_passes_nothing():
    request = expand([*LAKE, "~env.kwargs.is_slippery"])
    assert request.settings[0][0].config.env.kwargs == {}
    assert request.ignored == ["env.kwargs.is_slippery"]


def test_globs_and_ranges():
    assert [s.config.buffer.name for s in settings("buffer=glob(la*)")] == ["laber", "lap"]
    rates = [s.config.learner.lr for s in settings("learner.lr=range(0.1,0.5,0.1)")]
    assert rates == [0.1, 0.2, 0.3, 0.4]


def test_what_a_file_sweeps_counts_as_typed():
    swept = {"buffer": "uniform,lap", "learner.lr": "0.1,0.2", "learner.tau": "0.1,0.2"}
    write("experiment/e.yaml", json.dumps({"hydra": {"sweeper": {"params": swept}}}))
    typed = expand([*map("=".join, swept.items()), "learner=control"])
    filed = expand(["experiment=e", "learner=control", "seed=0,1"], ["mine"], multirun=False)
    assert {s.folder for s, _ in filed.settings} == {s.folder for s, _ in typed.settings}
    assert filed.ignored == typed.ignored == ["learner.tau"]


def test_files_as_people_type_them():
    lookup = "lookup: {lr: {b500: 0.1}, tau: {500: 0.2}}\n"
    text = "learner.lr: ${lookup.lr.b${buffer.batch_size}}\nbuffer.capacity: 7\n"
    text += "learner:\n  tau: ${lookup.tau.${buffer.batch_size}}"
    write("learner/x.yaml", f"# Mine\n# @package _global_\n{lookup}{text}", encoding="utf-8-sig")
    run = mine("learner=x")
    assert (run.learner.lr, run.learner.tau, run.buffer.capacity) == (0.1, 0.2, 7)


@pytest.mark.parametrize(
    ("text", "typed", "message"),
    [
        ("hydra: {run: {dir: x}}", "", "hydra.run.dir has no effect"),
        ("hydra.sweeper.params: {buffer: [per, lap]}", "", "must be values between commas"),
        ("hydra.sweeper.params: {buffer: {alpha: 1}}", "", "must be values between commas"),
        ("hydra.sweep.dir: x", "", "hydra.sweep.dir has no effect"),
        ("learner.lr: 1\nlearner: {lr: 2}", "", "twice"),
        ("", "schedule.steps=true", "schedule.steps is True, but it should be a number"),
        ("", "network.hidden=[true]", "should be a number"),
        ("", "schedule.steps=9 schedule.warmup=10", "never learn"),
        ("", "schedule.episodes=2 schedule.warmup=1001", "never learn"),
        ("lookup.lr.uniform: 1", "lookup.lr.unifrom=1", "Did you mean lookup.lr.uniform"),
        (
            "lookup.lr.unifrom: 1\nlearner.lr: ${oc.select:lookup.lr.${buffer.name},0.1}",
            "",
            "Did you mean lookup.lr.uniform",
        ),
        ("", "learner.lr=${lookup.lr.${buffer.name}}", "there is no lookup.lr.uniform"),
        ("", "env.time_limit=${seed}", "all seeds share it"),
        ("", "env.name=${oc.env:PATH}", "is stored with each run"),
    ],
)
def test_refused_with_the_cause(text, typed, message):
    write("experiment/e.yaml", text or "seed: 0")
    with pytest.raises(UserError, match=message):
        mine("experiment=e", *typed.split())


def test_each_run_gets_its_own_seed_in_one_setting():
    maps = "lookup.map={s5:4x4,s6:8x8}", "env.kwargs.map_name=${lookup.map.s${seed}}"
    typed = [*LAKE, *maps, "env.play_kwargs.maze=${seed}"]
    [(setting, seeds)] = expand([*typed, "seed=5,6"]).settings
    runs = [setting.for_seed(seed) for seed in seeds]
    assert [run.config.env.play_kwargs["maze"] for run in runs] == [5, 6]
    assert [run.config.env.kwargs["map_name"] for run in runs] == ["4x4", "8x8"]
    assert runs[1].description == settings(*typed, "seed=6")[0].description

    record = json.loads(json.dumps(runs[1].description)) | {"seed": 6}
    record["config"]["schedule"]["epsilon"]["retired"] = 1
    assert stored_config(record) == runs[1].config


def test_a_variables_text_is_kept_out_but_its_values_are_not_pooled(monkeypatch):
    typed = [*LAKE, "lookup.map=${oc.env:MAP}", "env.kwargs.map_name=${lookup.map}"]
    folders = set()
    for value in ("4x4", "8x8", "4x4"):
        monkeypatch.setenv("MAP", value)
        [setting] = settings(*typed)
        folders.add(setting.folder)
        assert value.encode() not in pickle.dumps(setting)
        assert setting.for_seed(0).config.env.kwargs == {"map_name": value}
    assert len(folders) == 2
    monkeypatch.setenv("MAP", secret := "hunter" + "22")
    with pytest.raises(UserError, match=r"KeyError.*oc\.env:MAP") as error:
        settings(*typed)
    assert secret not in "".join(traceback.format_exception(error.value))


def test_the_recorded_command_has_no_home_path(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("experiment/e.yaml", "seed: 0")
    assert expand([], [tmp_path / "mine"]).command.endswith("--config-dir '~/mine'")

from pathlib import Path

import pytest

from rl_sweeps.config.composer import Composer
from rl_sweeps.config.expansion import expand
from rl_sweeps.errors import UserError
from rl_sweeps.presets import SECTIONS
from tests.support import config, setting


def write(name, text, **options):
    path = Path("mine", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, **options)


def mine(*overrides):
    [(only, _)] = expand(overrides, ["mine"]).settings
    return only.config


def test_precedence_is_key_then_group_then_experiment_then_preset_then_default():
    write("experiment/wide.yaml", "network: {hidden: [7]}")
    typed = ["env=lunarlander", "experiment=wide", "network=small", "network.hidden=[3]"]
    expected = [[128, 128], [128, 128], [7], [64, 64], [3]]
    assert [mine(*typed[:count]).network.hidden for count in range(5)] == expected
    assert mine(*reversed(typed)).network.hidden == [3]
    assert (mine().network.activation, mine(*typed[:2]).network.activation) == ("tanh", "relu")


def test_an_experiments_choice_of_group_beats_the_presets():
    write(
        "experiment/e.yaml",
        "defaults:\n  - override /env: lunarlander\n  - override /network: small",
    )
    assert mine("experiment=e").network.hidden == [64, 64]
    assert mine("experiment=e", "env=cartpole").env.id == "CartPole-v1"


def test_an_experiment_beats_the_groups_it_sweeps_and_its_groups_beat_a_presets_sizes():
    text = "defaults:\n  - override /env: acrobot\n  - override /schedule: every_step\n"
    text += "buffer: {increment: 8}\nhydra: {sweeper: {params: {buffer: per_index}}}"
    write("experiment/e.yaml", text)
    buffer = mine("experiment=e").buffer
    assert (buffer.name, buffer.increment, buffer.batch_size) == ("per_index", 8, 64)


def test_a_files_own_budget_lifts_one_that_it_inherits():
    write("experiment/e.yaml", "defaults: [demo, _self_]\nschedule: {steps: 700}")
    write("schedule/s.yaml", "defaults: [control, _self_]\nepisodes: 3")
    schedules = mine("experiment=e", "buffer=per").schedule, mine("schedule=s").schedule
    assert [(s.episodes, s.steps) for s in schedules] == [(None, 700), (3, None)]


def test_a_typed_mapping_merges():
    assert config("env=carracing", "env.kwargs={size:48}").env.kwargs["stack"] == 2


def test_typed_keys_that_nothing_uses_are_named():
    typed = ["buffer=uniform,per", "buffer.alpha=0.1", "learner.target_period=3"]
    assert expand(typed).ignored == ["learner.target_period"]


def test_a_rules_identity_covers_what_it_reaches_in_other_files(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("reaching.py").write_text(
        "import far\ndef rule(errors):\n  return [far.K for e in errors]"
    )
    folders = set()
    for value in (1, 2):
        Path("far.py").write_text(f"K = {value}")
        folders.add(expand(["buffer=per", "buffer.priority=reaching.rule"]).settings[0][0].folder)
    assert len(folders) == 2


def test_a_buffer_changes_the_rule_and_keeps_the_presets_sizes():
    preset, typed = (
        config("env=lunarlander").buffer,
        config("env=lunarlander", "buffer=per_sum").buffer,
    )
    assert (
        (typed.capacity, typed.batch_size) == (preset.capacity, preset.batch_size) != (100000, 500)
    )
    assert typed.priority.endswith("batch_sum")


@pytest.mark.parametrize(
    ("overrides", "budget"),
    [
        ("", (10_000, None)),
        ("schedule.steps=5", (None, 5)),
        ("schedule.steps=5 schedule.episodes=10000", (10_000, 5)),
        ("schedule=every_step", (10_000, None)),
        ("env=taxi schedule.episodes=9", (9, None)),
        ("experiment=table1_equal_steps buffer=per", (None, 2_000_000)),
        ("experiment=table1_equal_steps buffer=per schedule.episodes=9", (9, None)),
    ],
)
def test_one_budget_lifts_the_other(overrides, budget):
    schedule = config(*overrides.split()).schedule
    assert (schedule.episodes, schedule.steps) == budget


@pytest.mark.parametrize(
    ("typed", "seeds"),
    [
        ("3", [3]),
        ("range(2,5)", [2, 3, 4]),
        ("4,1,4", [4, 1]),
        ("[1,2]", [1, 2]),
        ("paper", list(range(20))),
    ],
)
def test_seeds(typed, seeds):
    assert expand([f"seed={typed}"]).settings[0][1] == seeds


def test_an_experiment_sweeps_without_multirun_and_what_is_typed_wins():
    def shape(*overrides):
        request = expand(["experiment=table1", *overrides], multirun=False)
        return [len(seeds) for _, seeds in request.settings]

    assert (shape(), shape("seed=7"), shape("buffer=per")) == ([20] * 6, [1] * 6, [20])


def test_every_built_in_file_composes():
    for group in (*SECTIONS, "experiment"):
        for option in Composer().options(group):
            needs = {"gym": ["env.id=CartPole-v1"], "table": ["env=taxi"]}.get(option, [])
            its_env = []
            if option in ("sac", "td3"):
                its_env = ["env=pendulum"]
            elif group in ("network", "learner") and option in Composer().options("env"):
                its_env = [f"env={option}"]
            assert expand([f"{group}={option}", *needs, *its_env]).settings


def test_a_presets_numbers_go_with_its_objective():
    def params(*overrides):
        return config("env=minatar/seaquest", *overrides).learner.params

    assert params("learner.objective=munchausen")["temperature"] == 0.02
    assert params("learner.objective=dqn") == {}
    with pytest.raises(UserError, match="takes no"):
        params("learner.objective=dqn", "learner.params.temperature=0.02")


def test_identity_ignores_what_cannot_change_a_result():
    same = [
        "learner.lr=0.001 network.hidden=[128,128]",
        "network=mlp learner.lr=1e-3 buffer.capacity=1e5",
        "workers=1 outputs=elsewhere tensorboard=true threads=2 device=cpu",
        "buffer.alpha=0.1 learner.target_period=3 schedule.epsilon.steps=7",
    ]
    assert {setting(*overrides.split()).folder for overrides in same} == {setting().folder}


def test_identity_follows_what_can():
    different = [
        *(
            "",
            "learner.lr=0.002",
            "buffer=per",
            "buffer=per buffer.alpha=0.1",
            "learner.double=true",
        ),
        *("learner.backend=torch", "learner.backend=torch threads=2", "env.time_limit=9"),
    ]
    assert len({setting(*overrides.split()).folder for overrides in different}) == len(different)


def test_identities_are_stable_so_that_an_upgrade_keeps_finished_runs():
    assert setting("buffer=per_index", "schedule.steps=20000").folder.endswith("c2179726e62774f7")


def test_editing_a_users_code_gives_new_runs(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    folders = set()
    for body in ("abs(errors) + 1", "abs(errors) + 2"):
        Path("edited_rule.py").write_text(f"def rule(errors):\n    return {body}\n")
        folders.add(
            expand(["buffer=per", "buffer.priority=edited_rule.rule"]).settings[0][0].folder
        )
    assert len(folders) == 2


@pytest.mark.parametrize("name", ["a/b c", "ação", "x" * 300, "../..", "CON"])
def test_folder_names_stay_safe_and_short(name):
    folder = setting(f"env.name='{name}'", f"buffer.name='{name}'").folder
    assert len(folder) < 100
    assert folder.isascii() and folder.replace("-", "_").isidentifier()


@pytest.mark.parametrize("folder", ["2027_01", "1e3", "ação (2)/a b", "C:\\runs"])
def test_the_outputs_folder_is_taken_as_typed(folder):
    assert expand([f"outputs={folder}"]).options.outputs == folder


def test_a_file_as_windows_saves_it_works():
    text = "# @package _global_\n# Experiência\nlearner:\n  lr: 2e-3\nseed: range(2)\n"
    write("experiment/saved.yaml", text, encoding="utf-8-sig", newline="\r\n")
    [(only, seeds)] = expand(["experiment=saved"], ["mine"]).settings
    assert (only.config.learner.lr, seeds) == (0.002, [0, 1])


def test_a_users_group_file_needs_only_what_it_changes():
    write("buffer/gentle.yaml", "defaults: [per_sum, _self_]\nalpha: 0.3")
    buffer = mine("buffer=gentle").buffer
    assert (buffer.name, buffer.alpha, buffer.capacity) == ("gentle", 0.3, 100_000)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("buffer/per.yaml", "alpha: 1", "same name as .* Rename it"),
        ("experiment/e.yml", "seed: 1", "end in .yaml"),
        ("experiment/e.yaml", "learner: {gama: 1}", "Did you mean learner.gamma"),
        ("experiment/e.yaml", "\n", "e.yaml is empty"),
        ("experiment/e.yaml", "learner:\n  lr:\xa01\n  double: true", "line 3"),
        ("experiment/e.yaml", "learner:\n  lr:", "learner.lr needs a value"),
        ("experiment/e.yaml", "buffer: per", "override /buffer: per"),
        ("experiment/e.yaml", "learner:\n\tlr: 1", "e.yaml.*line 2"),
        ("experiment/e.yaml", "learner: {lr: 1}\nlearner: {gamma: 1}", "duplicate key"),
        ("experiment/e.yaml", "defaults:\n  - override /buffer: pre", "Did you mean per"),
        ("experiment/e.yaml", "learner: {lr: '${nowhere}'}", "nowhere"),
    ],
)
def test_a_faulty_file_gets_one_line(name, text, message):
    write(name, text)
    with pytest.raises(UserError, match=message) as error:
        mine("experiment=e")
    assert "\n" not in str(error.value)


def test_the_study_gives_each_rule_its_own_rate_and_any_other_a_default():
    def rate(*overrides):
        return config("experiment=replay_study", "env=acrobot", *overrides).learner.lr

    assert (rate("buffer=per"), rate("buffer=lap"), rate("buffer=as_run/per")) == (3e-3, 1e-2, 3e-3)
    assert rate("buffer=per", "lookup.lr.per=0.5") == rate("buffer=lap", "learner.lr=0.5") == 0.5

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rl_sweeps
from rl_sweeps.analysis import load
from tests.support import TINY, command, numbers

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT = [*TINY, "schedule.steps=600"]


def test_the_example_runs_outside_the_package_with_either_learner():
    shutil.copytree(EXAMPLES / "own_rule", ".", dirs_exist_ok=True)
    sweep = "-m", "--config-dir=conf", "experiment=my_idea", *SHORT, "seed=0"
    assert "The loop and the learner are compiled" in command(*sweep, "buffer.params.optimism=1,3")
    command(*sweep, "buffer=optimistic", "learner.backend=torch")
    runs, stored = load().runs, numbers("outputs")
    weights = [stored[setting, 0]["0.weight"] for setting in runs["setting"]]
    # With no optimism it is per_schaul, and the two baselines ignore the parameter.
    assert (len(weights), len(set(weights))) == (5, 4)


def write_rule(name, body):
    Path(f"{name}.py").write_text(f"import numpy as np\n\ndef rule(errors):\n    {body}\n")
    return [*SHORT, "buffer=per", f"buffer.priority={name}.rule"]


def test_an_edited_rule_gives_new_results_even_in_one_process(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    for body in ("return np.abs(errors)", "return 0 * errors + 1", "return np.abs(errors)"):
        rl_sweeps.sweep(write_rule("changing", body))
    series = load(all_versions=True).series
    uneven, even = sorted(series.groupby("setting")["effective_share"].last())
    assert uneven < 0.99 and even == pytest.approx(1)


def test_a_rule_with_lazy_imports_is_compiled():
    Path("shift.py").write_text("SHIFT = 0.5")
    imports = "lazy import numpy as np\nlazy from shift import SHIFT"
    Path("idle.py").write_text(f"{imports}\ndef rule(errors): return np.abs(errors) + SHIFT")
    printed = command(*SHORT, "buffer=per", "buffer.priority=idle.rule")
    assert "The loop and the learner are compiled" in printed


def test_a_rule_that_raises_later_fails_its_run_by_name(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    body = "return np.abs(errors) if errors[0] == -3 else errors[99] * errors"
    with pytest.raises(rl_sweeps.RunsFailed, match=r"late\.rule failed at step 10: IndexError"):
        rl_sweeps.sweep(write_rule("late", body))


def test_debugging_runs_a_rule_uncompiled_in_this_process(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(tmp_path)
    body = "import os; print(f'in {os.getpid()}: {errors.shape}'); return np.abs(errors)"
    runs = rl_sweeps.sweep([*write_rule("chatty", body), "debug=true"]).runs
    assert capsys.readouterr().out.count(f"in {os.getpid()}: (8,)") == runs["updates"][0] == 600
    assert not Path("outputs").exists()
    with pytest.raises(rl_sweeps.RunsFailed):
        rl_sweeps.sweep([*write_rule("wrong", "return errors[99]"), "debug=true"])
    assert 'wrong.py", line 4' in capsys.readouterr().err


def test_the_tuning_example_scores_its_winner_on_fresh_seeds():
    sizes = "--trials=2", "--seeds=2", "--fresh-seeds=3"
    script = [sys.executable, EXAMPLES / "tune.py", *sizes, *SHORT]
    printed = subprocess.check_output(script, text=True, env=os.environ)
    searched, fresh = load("outputs/search.draft").runs, load().runs
    best = searched.groupby("setting")["eval_return"].mean().idxmax()
    assert list(fresh["setting"]) == [best] * 3
    assert f"median {fresh['eval_return'].median():.1f}" in printed

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rl_sweeps import UserError, sweep
from rl_sweeps.analysis import load, report
from rl_sweeps.analysis.status import status
from rl_sweeps.config.expansion import expand
from tests.analysis.made_up import store
from tests.store.stored import publish
from tests.support import TINY, command


def test_packed_runs_read_like_the_originals_and_keep_their_command():
    typed = [*TINY, "schedule.steps=12000", "schedule.eval_every=5000", "learner.lr=0.001,1e30"]
    sweep([*typed, "seed=0,1", "workers=1", "outputs=elsewhere"])
    command("pack", "elsewhere", module="rl_sweeps.analysis")
    original, packed = load("elsewhere"), load("elsewhere/analysis/runs.npz")
    assert set(packed.runs["status"]) == {"finished", "diverged"}
    for name in ("runs", "episodes", "evaluations", "periodic_evaluations"):
        frames = (
            getattr(r, name).drop(columns="path", errors="ignore") for r in (original, packed)
        )
        pd.testing.assert_frame_equal(*frames, check_exact=True)
    both = packed.series.merge(original.series, on=["setting", "seed", "step"])
    assert len(both) == len(packed.series) < len(original.series)
    assert both["epsilon_x"].to_numpy() == pytest.approx(both["epsilon_y"].to_numpy())
    assert len(load("elsewhere", "elsewhere/analysis/runs.npz").runs) == 4

    [line] = {line for lines in packed.commands.values() for line in lines}
    again = expand(shlex.split(line)[4:]).settings
    assert {each.description["setting"] for each, _ in again} == set(packed.labels)
    assert "elsewhere" not in line and "workers" not in line


def test_a_packed_file_knows_what_was_missing():
    store(["buffer=per_sum"], [], asked=1)
    _, damaged = publish(0, asked=5), publish(1)
    (damaged.result.path / "curves.npz").write_bytes(b"")
    failed, running = (replace(damaged, seed=seed) for seed in (2, 3))
    failed.report_failure("the pole fell off")
    running.report_progress(share=0.25)
    with running.claim():
        load().pack("early.npz")
    load("early.npz").pack("again.npz")

    columns = ["label", "seed", "status", "cause", "share_done"]
    expected = load().unfinished[columns]
    states = ["damaged", "failed", "interrupted", "waiting", "waiting"]
    assert sorted(expected["status"]) == states
    for sources in (["early.npz"], ["again.npz"], ["early.npz", "outputs"]):
        results = load(*sources)
        pd.testing.assert_frame_equal(results.unfinished[columns], expected)
        assert ["buffer=per_sum"] in results.commands.values()
    printed = status(load("early.npz"))
    assert "seed 2: the pole fell off" in printed and "log:" not in printed
    assert "the pole fell off" in report(load("early.npz"))

    publish(4)
    assert len(load("early.npz", "outputs").unfinished) == 4


def test_arrays_that_only_some_runs_have_are_packed():
    steps = np.arange(1, 101)
    extras = [
        {"series_step": steps, "series_mine": steps / 4, "series_huge": steps * 1e300},
        {"wrapper_count": np.array(7.5), "wrapper_mean": np.arange(120.0).reshape(60, 2) / 7},
        {"wrapper_mean": np.array([0.1, np.nan]), "wrapper_on": np.array([True, False])},
        {"series_step": steps, "series_late": np.arange(50.0), "series_total": np.array(3.0)},
    ]
    for seed, extra in enumerate(extras):
        publish(seed, curves=extra)
    load().pack("runs.npz")
    original, packed = load(), load("runs.npz")
    [setting] = packed.labels
    for seed in range(len(extras)):
        before, after = original.curves(setting, seed), packed.curves(setting, seed)
        assert before.keys() == after.keys()
        for name in before.keys() - {"series_step", "series_mine", "series_huge"}:
            np.testing.assert_array_equal(after[name], before[name], strict=True)
    series = packed.curves(setting, 0, "series_")
    assert len(series["step"]) == 40
    np.testing.assert_array_equal(series["mine"], series["step"] / 4)
    np.testing.assert_array_equal(series["huge"], series["step"] * 1e300)


def test_another_file_is_named():
    Path("scores.csv").write_text("variant,score")
    with pytest.raises(UserError, match=r"scores\.csv is not a whole file of packed runs"):
        load("scores.csv")

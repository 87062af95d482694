"""Outputs of every released format must go on opening. Never rewrite the files in format_1/."""

from pathlib import Path

import pytest

from rl_sweeps.analysis import load, table
from rl_sweeps.store.runs import stored_results

FORMAT_1 = Path(__file__).parent / "format_1"


def test_a_folder_in_format_1_opens_whole():
    results = load(FORMAT_1)
    assert table(results)[["variant", "n", "eval_return"]].to_numpy().tolist() == [["per", 1, 22.5]]
    assert results.episodes["return"].mean() == pytest.approx(23.4)
    assert results.evaluations["return"].mean() == 22.5
    assert list(results.periodic_evaluations["step"]) == [300, 300, 600, 600]
    assert list(results.series["step"]) == [250, 500, 600]
    assert "buffer=per" in next(iter(results.commands.values()))[0]
    assert stored_results(FORMAT_1)[0].weights()["2.weight"].shape == (2, 4)

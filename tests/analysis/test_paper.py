import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rl_sweeps import UserError
from rl_sweeps.analysis import compare, figures, latex, load, table
from rl_sweeps.analysis.tables.latex import MARKS
from tests.analysis.made_up import store
from tests.support import command

SEEDS = np.arange(8.0)


def study(*envs):
    for env in envs or ["cartpole"]:
        for buffer, level in (("uniform", 200), ("per", 400), ("lap", 20)):
            overrides = [f"env={env}", f"buffer={buffer}", "schedule.steps=5000"]
            store(overrides, list(level + SEEDS), command="study")


def test_a_table_takes_names_order_columns_and_a_metric():
    study()
    names = {"per": "Ours", "uniform": "Plain", "cartpole": "Pole"}
    rows = table(load(), "eval_return", columns=["auc"], names=names, order=["lap", "per"])
    assert rows[["env", "variant", "eval_return", "verdict", "baseline"]].values.tolist() == [
        ["Pole", "lap", 23.5, "worse", "Plain"],
        ["Pole", "Ours", 403.5, "better", "Plain"],
        ["Pole", "Plain", 203.5, "baseline", ""],
    ]
    assert list(rows["auc"]) == [4.5 + 35] * 3 and "train_return" not in rows


def test_runs_have_the_area_that_compare_uses():
    store(["buffer=uniform"], [1.0, 2.0, None], episodes=lambda seed: 10 + 10 * seed)
    np.testing.assert_array_equal(load().runs["auc"], [4.5, 14.5, np.nan])
    assert list(compare(load(), metric="auc").runs["score"][:2]) == [4.5, 14.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "auk"}, "Did you mean auc"),
        ({"names": {"pre": "Ours"}}, "Did you mean per"),
        ({"names": {"per": "lap"}}, "2 rows of cartpole are called lap"),
        ({"order": ["unifrom"]}, "Did you mean uniform"),
    ],
)
def test_a_slip_is_named(options, message):
    study()
    with pytest.raises(UserError, match=message):
        table(load(), **options)


def test_one_metric_is_set_against_the_environments_with_its_marks():
    study("cartpole", "acrobot")
    text = latex(load(), "eval_return", names={"per": "α & β"}, order="cartpole")
    assert r" & cartpole & acrobot \\" in text and "Means over 8 seeds" in text
    [ours] = [line for line in text.splitlines() if line.startswith(r"$\alpha$ \& $\beta$ & 403.5")]
    assert ours.count(MARKS["better"]) == 2 and f"{MARKS['worse']}~means worse" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_wide_and_long_table_compiles_within_the_page():
    for number in range(90):
        described = {"setting": f"{number:016}"}
        store([r"buffer.name='(a_b)%#&^~[λ]'"], [1.0], described=described)
    columns = "train_return,eval_return,success_rate,auc,steps,episodes,total_minutes"
    Path("table.tex").write_text(latex(load(), columns=columns), encoding="utf-8")
    page = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    Path("a.tex").write_text(page + r"\begin{document}\input{table}\end{document}")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "a.tex"], stdin=subprocess.DEVNULL)
    assert b"Overfull" not in log


def test_figures_for_a_paper_are_a_column_wide_with_truetype_fonts():
    study()
    arguments = ["--width", "3.25", "--name", "per", "Ours", "--metric", "auc"]
    command("figures", *arguments, module="rl_sweeps.analysis")
    files = list(Path("outputs/analysis").glob("*.pdf"))
    assert len(files) == 6
    for content in map(Path.read_bytes, files):
        assert float(re.search(rb"MediaBox \[ 0 0 (\S+)", content)[1]) == 3.25 * 72
        assert b"FontFile2" in content and b"Type3" not in content


def test_a_figure_follows_names_order_and_the_budgets_unit():
    study()
    with figures.for_paper(names={"per": "Ours"}, order=["lap"]):
        figure = figures.training(load())
    figure.draw_without_rendering()
    [legend], [place] = figure.legends, figure.axes
    assert [text.get_text() for text in legend.texts] == [
        "lap (n=8)",
        "uniform (n=8)",
        "Ours (n=8)",
    ]
    assert place.get_xlabel() == "Step"
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.x1
    assert len({line.get_color() for line in place.lines}) == 3
    assert "per (n=8)" in figures.training(load()).axes[0].get_legend_handles_labels()[1]


def labels():
    return sorted(map(str, load().labels.values()))


TWIN = ["buffer.name=twin", "buffer.batch_size=499", "buffer.capacity=99999"]


def test_a_variant_with_a_name_goes_by_it():
    store(["buffer=uniform"], [1.0, 2.0])
    store(TWIN, [1.0, 2.0], command="buffer=twin")
    assert compare(load()).verdicts[0].startswith("Cannot tell twin from uniform on cartpole")


@pytest.mark.parametrize("typed", ["buffer.batch_size=32", "learner.lr=0.5"])
def test_what_only_one_command_changed_is_still_shown(typed):
    store(["buffer=uniform"], [1.0])
    store(["buffer=per", typed], [1.0])
    assert labels()[0] == f"per, {typed}"


def test_a_value_that_follows_another_splits_no_table_and_no_line():
    for buffer in ("uniform", "per"):
        for size, lr in ((32, 0.1), (64, 0.2)):
            overrides = [f"buffer={buffer}", f"buffer.batch_size={size}", f"learner.lr={lr}"]
            store(overrides, [1.0], command="pairs", described={"variant_keys": ["learner.lr"]})
    assert labels()[:2] == ["per, buffer.batch_size=32", "per, buffer.batch_size=64"]
    [place] = dict(figures.every_figure(load(), None))["cartpole-against"].axes
    assert [list(bars.lines[0].get_xdata()) for bars in place.containers] == [[32, 64]] * 2

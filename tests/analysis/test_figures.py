from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from rl_sweeps import UserError
from rl_sweeps.analysis import compare, figures, load
from rl_sweeps.analysis.figures import style
from tests.analysis.made_up import store
from tests.support import command

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_curve_goes_by_episode_step_or_time_on_the_callers_axes():
    store([], [1.0, 2.0], episodes=lambda seed: 100 + 50 * seed)
    page = Figure()
    places = page.subplots(3)
    for place, by in zip(places, ("episode", "step", "seconds"), strict=True):
        assert figures.training(load(), by=by, axes=place) is page
        np.testing.assert_allclose(place.lines[0].get_ydata(), np.arange(100) + 5)
    assert [place.lines[0].get_xdata()[-1] for place in places] == pytest.approx([100, 995, 9.95])
    with pytest.raises(UserError, match="3 panels"):
        figures.replay(load(), axes=places[0])


def test_periodic_evaluations_end_with_the_first_early_stop():
    store(["schedule.eval_every=25"], [1.0, 1.0], periodic=[[10, 20, 30], [30, 40]])
    [line] = figures.periodic(load()).axes[0].lines
    assert line.get_xydata().tolist() == [[25, 20], [50, 30]]


def test_a_band_is_drawn_between_steps_where_all_seeds_agree():
    store(["schedule.eval_every=25"], [1.0] * 3, periodic=[[9, y, 9] for y in (99, 100, 101)])
    [outline] = figures.periodic(load()).axes[0].collections[0].get_paths()
    assert outline.contains_point((50, 102)) and not outline.contains_point((50, 103))


def test_scores_by_seed_and_against_swept_numbers():
    for lr in (0.001, 0.1):
        for gamma in (0.5, 0.9):
            store([f"learner.lr={lr}", f"learner.gamma={gamma}"], [lr + gamma, lr + gamma + 2])
    results = load()
    assert figures.final_scores(results).axes[0].lines[0].get_xdata().tolist() == [0.501, 2.501]
    [place] = figures.against(results, "learner.lr").axes
    lines = [bars.lines[0].get_ydata() for bars in place.containers]
    np.testing.assert_allclose(np.array(lines, float), [[1.501, 1.6], [1.901, 2.0]])
    assert place.get_xscale() == "log"
    cells = figures.heat_map(results, "learner.lr", "learner.gamma").axes[0].collections[0]
    np.testing.assert_allclose(cells.get_array(), [[1.501, 1.6], [1.901, 2.0]])
    assert "cartpole-heat_map" in dict(figures.every_figure(results, None))
    with pytest.raises(UserError, match=r"Did you mean learner\.lr"):
        figures.against(results, "lr")


def test_a_number_that_comes_with_the_learner_is_not_drawn_as_swept():
    for learner in ("sac", "td3"):
        store(["env=pendulum", f"learner={learner}"], [-200.0, -300.0])
    runs = load().outcomes
    assert runs["learner.params.policy_delay"].nunique() == 2
    assert figures.swept_numbers(runs) == []


def test_the_forest_shows_each_difference_and_interval():
    store(["buffer=uniform"], [1.0, 2.0, 3.0])
    store(["buffer=per"], [11.0, 12.0, 13.0])
    _, interval, point = figures.forest(compare(load())).axes[0].lines
    assert list(interval.get_xdata()) == pytest.approx([7.733, 12.267], abs=1e-3)
    assert list(point.get_xdata()) == [10]


def test_the_report_is_one_page_where_labels_stay_text():
    for env in ("cartpole", "acrobot"):
        store([f"env={env}", "buffer=uniform"], [1.0, 2.0, None], asked=4)
        store([f"env={env}", "buffer=per", "buffer.name='<b>&'"], [3.0, 5.0])
    command("report", module="rl_sweeps.analysis")
    page = Path("outputs/analysis/report.html").read_text(encoding="utf-8")
    assert "Cannot tell &lt;b&gt;&amp; from uniform on acrobot" in page and "<b>" not in page
    for part in ("Performance profiles", "buffer.sampler", "the &lt;loss&gt; was NaN", "waiting"):
        assert part in page
    assert "env=acrobot buffer=uniform" in page
    assert page.count("src=") == page.count('src="data:image/png') > 10 and "href" not in page


def test_scores_keep_their_labels_while_another_setting_has_no_runs_yet():
    store(["buffer=per", "buffer.alpha=0.4"], [1.0])
    store(["buffer=per", "buffer.alpha=0.6"], [], asked=1)
    store(["buffer=per_sum"], [2.0])
    [place] = figures.final_scores(load()).axes
    names = [tick.get_text() for tick in place.get_yticklabels()]
    shown = dict(zip(names, (line.get_xdata()[0] for line in place.lines[::2]), strict=True))
    assert shown == {"per, buffer.alpha=0.4 (n=1)": 1, "per_sum (n=1)": 2}


def test_a_figure_with_too_many_panels_does_not_stop_the_others(monkeypatch):
    monkeypatch.setattr(style, "MAX_PANELS", 1)
    for buffer in ("uniform", "per"):
        for lr in (0.001, 0.1):
            store([f"buffer={buffer}", f"learner.lr={lr}"], [1.0, 2.0])
    drawn = dict(figures.every_figure(load(), None))
    assert "would have 2 panels" in drawn["cartpole-training"].get_suptitle()
    assert len(drawn["cartpole-against"].axes[0].containers) == 2


def test_a_rules_own_series_get_panels_and_an_unknown_share_gets_no_line():
    store(["buffer=uniform"], [1.0, 2.0])
    store(["buffer=per"], [1.0, 2.0], series={"rule_$x": [-3, 4], "effective_share": [np.nan] * 2})
    drawn = {place.get_ylabel(): place for place in figures.replay(load()).axes}
    assert [len(place.lines) for place in drawn.values()] == [1, 2, 2, 1]
    own = drawn[r"\$x"]
    assert own.lines[0].get_ydata().tolist() == [-3, 4]
    assert [text.get_text() for text in own.get_legend().get_texts()] == ["per (n=2)"]


def test_no_two_variants_look_alike():
    found = style.looks(f"rule_{number}" for number in range(style.MAX_LINES))
    assert len({tuple(own.values()) for own in found.values()}) == style.MAX_LINES

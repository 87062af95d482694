import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

from rl_sweeps.analysis import load
from rl_sweeps.stored_settings import as_text, neutral_value, used_settings
from tests.analysis.made_up import store
from tests.support import setting

ANALYSIS = Path(__file__).parents[2] / "analysis"


def run(name):
    """What the notebook prints, and how many figures it shows, in a copy of its folder."""
    shutil.copytree(ANALYSIS, "analysis")
    notebook = nbformat.read(f"analysis/{name}.ipynb", as_version=4)
    nbclient.execute(notebook, cwd="analysis")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    images = sum("image/png" in output.get("data", {}) for output in outputs)
    return "".join(output.get("text", "") for output in outputs), images


@pytest.mark.parametrize(("name", "sets", "figures"), [("table1", 3, 4), ("carracing", 3, 4)])
def test_a_fresh_clone_shows_the_published_results(name, sets, figures):
    printed, images = run(name)
    assert (printed.count("Using the published results"), images) == (sets, figures)


def test_ones_own_runs_come_first():
    store(["buffer=uniform"], [1.0, 2.0])
    store(["buffer=per"], [3.0, 5.0])
    printed, images = run("your_sweep")
    assert "Using your runs in outputs/: Results(4 runs" in printed and images == 3


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("table1", ["buffer=per_sum"]),
        ("table1_equal_steps", ["experiment=table1_equal_steps", "buffer=per"]),
        ("table1_as_run", ["experiment=table1_as_run", "buffer=as_run/per"]),
        ("per_sum_headline", ["experiment=per_sum_headline", "buffer=as_run/per", "seed=20"]),
        ("carracing_paper", ["experiment=carracing_paper"]),
        ("replay_study", ["experiment=replay_study", "env=mountaincar", "buffer=relo"]),
        ("td3_study", ["experiment=td3_study", "env=pendulum", "buffer=lap", "seed=0"]),
        ("minatar_study", ["experiment=minatar_study", "env=minatar/seaquest", "buffer=laber"]),
        ("carracing", ["env=carracing"]),
        ("carracing_continuous", ["env=carracing_continuous"]),
    ],
)
def test_the_published_runs_are_of_todays_settings(name, overrides):
    published = load(ANALYSIS / "results" / f"{name}.npz")

    def chosen(description):
        """Less the versions, which a fix may have raised since."""
        used = {
            k: as_text(v) for k, v in used_settings(description).items() if v != neutral_value(k)
        }
        return {key: text for key, text in used.items() if not key.startswith("version.")}

    assert chosen(setting(*overrides).description) in map(chosen, published.descriptions.values())

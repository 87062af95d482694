"""An edit to the user's code gives new runs, and nothing else does."""

import hashlib
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rl_sweeps.config.expansion import expand
from rl_sweeps.config.user_code import code_digest, find, read_afresh
from rl_sweeps.sweeping.execute import execute

RELEASED = Path(__file__).parents[1] / "released/0.1.0/folder"


@pytest.fixture(autouse=True)
def own_modules(in_a_scratch_folder, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("pkg").mkdir()
    yield
    for name in [name for name in sys.modules if name.startswith(("pkg", "released_rule"))]:
        del sys.modules[name]


def digest(path="pkg.main.f"):
    read_afresh(path)
    return code_digest(path)


@pytest.mark.parametrize(
    "code",
    [
        "from pkg.consts import K\ndef f(): return K",
        "import pkg.consts\ndef f(): return pkg.consts.K",
        "lazy from pkg.consts import K\ndef f(): return K",
        "from .consts import *\ndef f(): return K",
        "def f():\n from . import consts\n return consts.K",
        "import importlib\ndef f(): return importlib.import_module('pkg.consts').K",
        "import importlib\ndef f(n='consts'): return importlib.import_module(f'pkg.{n}').K",
        "import runpy\ndef f(): return runpy.run_path('pkg/consts.py')['K']",
    ],
)
def test_an_edit_counts_and_is_seen_however_it_is_imported(code):
    Path("pkg/main.py").write_text(code)
    digests = []
    for text, value in (("K = 1", 1), ("K = 2", 2), ("'Doc.'\nK = (1)  # one", 1)):
        Path("pkg/consts.py").write_text(text)
        digests.append(digest())
        assert find("pkg.main.f")() == value
    assert digests[0] == digests[2] != digests[1]


def test_a_constant_that_a_hook_reads_counts_wherever_it_came_from():
    Path("pkg/consts.py").write_text("K = 1")
    Path("pkg/main.py").write_text("import pkg.consts\nclass C:\n def f(): return pkg.consts.K")
    before = digest("pkg.main.C")
    find("pkg.consts").K = 2
    assert code_digest("pkg.main.C") != before


def test_a_library_that_pip_put_in_any_folder_does_not_count(monkeypatch, tmp_path):
    Path("libs/pkg_tool-1.dist-info").mkdir(parents=True)
    Path("libs/pkg_tool-1.dist-info/RECORD").write_text("pkg_tool.py,sha256=x,5\n")
    monkeypatch.syspath_prepend(tmp_path / "libs")
    Path("pkg/main.py").write_text("import pkg_tool, pkg_mine\ndef f(): pass")
    digests = []
    for tool, mine in ((1, 1), (2, 1), (2, 2)):
        Path("libs/pkg_tool.py").write_text(f"K = {tool}")
        Path("libs/pkg_mine.py").write_text(f"K = {mine}")
        digests.append(digest())
    assert digests[0] == digests[1] != digests[2]


def test_an_installed_library_does_not_count(monkeypatch, tmp_path):
    Path("site-packages").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    Path("pkg/main.py").write_text("def f(): import pkg_library")
    digests = set()
    for text in ("K = 1", "K = 2"):
        Path("site-packages/pkg_library.py").write_text(text)
        digests.add(digest())
    assert len(digests) == 1


def test_an_environments_helper_counts():
    register = "gymnasium.register('Own-v0', 'gymnasium.envs.classic_control:CartPoleEnv'"
    Path("pkg/main.py").write_text(
        f"import gymnasium\nfrom pkg.consts import K\n{register}, max_episode_steps=K)"
    )
    found = {}
    for limit in (5, 6):
        Path("pkg/consts.py").write_text(f"K = {limit}")
        [(setting, _)] = expand(["env=gym", "env.id=pkg.main:Own-v0"]).settings
        found[setting.folder] = setting.spaces.time_limit
    assert list(found.values()) == [5, 6]


def test_a_released_run_counts_until_its_code_changes():
    shutil.copytree(RELEASED, "outputs")
    rule = Path(shutil.copy(RELEASED.parents[2] / "user_code/released_rule.py", "."))
    sys.modules.pop("released_rule", None)
    os.utime(rule)
    short = "schedule.steps=600 schedule.tests=2 schedule.test_episodes=2 schedule.update_every=10"
    small = "schedule.updates=1 buffer.batch_size=8 buffer.capacity=200 network.hidden=[4]"
    typed = f"{short} {small} buffer=per buffer.priority=released_rule.rooted".split()

    def is_done():
        return expand(typed).settings[0][0].folder.endswith("742dea21688e3ff1")

    assert is_done()
    execute(expand(typed))
    rule.write_text(rule.read_text() + "# A comment.\n")
    assert is_done()
    rule.write_text(rule.read_text().replace("0.5", "0.6"))
    assert not is_done()


@pytest.mark.parametrize("seen_before_the_edit", [True, False])
def test_a_released_run_stops_counting_once_a_helper_is_edited(seen_before_the_edit):
    code = "import gymnasium, pkg.consts\nclass W(gymnasium.Wrapper): pass"
    Path("pkg/main.py").write_text(code)
    Path("pkg/consts.py").write_text("K = 1")
    typed = ["env=frozenlake", "env.wrappers=[pkg.main.W]"]
    former = {"pkg.main.W": hashlib.sha256(code.encode()).hexdigest()[:16]}
    folder = replace(expand(typed).settings[0][0], sources=former).folder
    shutil.copytree(next(RELEASED.glob("runs/frozenlake*")), f"outputs/runs/{folder}")
    for file in [*Path("pkg").glob("*.py"), *Path("outputs").rglob("run.json")]:
        os.utime(file, (1000, 1000))
    assert expand(typed).settings[0][0].folder == folder
    if seen_before_the_edit:
        execute(expand(typed))
    Path("pkg/consts.py").write_text("K = 2")
    if seen_before_the_edit:  # then the files' times are not needed
        os.utime("pkg/consts.py", (1000, 1000))
    assert expand(typed).settings[0][0].folder != folder


def test_every_python_gives_the_same_digest():
    Path("pkg/main.py").write_text("def f(x=None, *y):\n  return f'{x!r:>{x}} a', [0]")
    assert digest() == "74af58eb40f37336"

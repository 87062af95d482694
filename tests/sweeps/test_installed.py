import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from tests.support import TINY, command, numbers

CHECKOUT = Path(__file__).parents[2]


def written(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return {path: path.stat().st_mtime_ns for path in files}


def test_a_wheel_runs_anywhere_writes_nothing_into_itself_and_compiles_once(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    installed = sorted(Path("site").rglob("*"))
    env = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "RL_SWEEPS_CACHE": str(tmp_path / "cache"),
    }
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert command("--version", env=env).strip() == project["version"]
    sweep = "-m", *TINY, "schedule.steps=2000", "seed=0,1", "workers=2"

    cold = command(*sweep, "outputs=cold", env=env)
    compiled = written(tmp_path / "cache")
    assert "Compiling" in cold and compiled
    warm = command(*sweep, "outputs=warm", env=env)
    assert "Compiling" not in warm and written(tmp_path / "cache") == compiled
    assert numbers("cold") == numbers("warm")
    assert sorted(Path("site").rglob("*")) == installed

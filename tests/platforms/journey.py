"""What a user does on a first day, for a system that can run rl_sweeps but not its tests.

A sweep on two workers with a rule of the user's own is killed, resumed and reported. Its results
must be those of a sweep that was left alone.
"""

import os
import platform
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import TINY, numbers, wait_until

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_rule"
SWEEP = [
    *("-m", "--config-dir", str(EXAMPLE / "conf"), "buffer=uniform,optimistic", "seed=0,1"),
    *(*TINY, "workers=2", "checkpoint_seconds=0.05", *sys.argv[1:]),
]
PATIENCE = 3600  # seconds; an emulator compiles slowly


def start(module, *arguments):
    print("$ python -m", module, *arguments, flush=True)
    return psutil.Popen([sys.executable, "-m", module, *arguments], stdin=subprocess.DEVNULL)


def run(module, *arguments):
    assert start(module, *arguments).wait(PATIENCE) == 0


def main():
    print(f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(EXAMPLE), os.environ["PYTHONPATH"]])
    os.chdir(tempfile.mkdtemp(dir=os.environ["RL_SWEEPS_CACHE"]))
    run("rl_sweeps", *SWEEP, "outputs=whole")

    sweep = start("rl_sweeps", *SWEEP, "outputs=killed")
    wait_until(lambda: any(Path("killed/unfinished").glob("*/checkpoint.npz")), PATIENCE)
    for process in [sweep, *sweep.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    sweep.wait()
    assert len(list(Path("killed").rglob("run.json"))) < 4, "the kill came too late"
    run("rl_sweeps", *SWEEP, "outputs=killed")
    assert numbers("killed") == numbers("whole")

    run("rl_sweeps.analysis", "report", "killed")
    assert "optimistic" in Path("killed/analysis/report.html").read_text(encoding="utf-8")
    print("The resumed sweep has the same bits as the undisturbed one, and its report was made.")


if __name__ == "__main__":
    main()

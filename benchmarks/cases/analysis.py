"""Reading many full-length runs: six real ones of 10,000 episodes, copied under other seeds."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row, repeated, timed_sweep
from rl_sweeps.analysis import load
from rl_sweeps.store.runs import RECORD, stored_results

ROOT = Path(__file__).parents[2]


def analysis() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as outputs:
        timed_sweep("experiment=table1", "seed=0", "network.hidden=[32]", outputs=outputs)
        originals = [result.path for result in stored_results(Path(outputs))]
        for runs, repeats in ((120, 3), (1200, 1)):
            for original in originals:
                _copy(original, runs // len(originals))
            yield repeated(f"{runs:,} runs, load().runs", lambda: load(outputs).runs)
            yield repeated(f"{runs:,} runs, load().episodes", lambda: load(outputs).episodes)
            yield repeated(f"{runs:,} runs, make table", partial(_make, "table", outputs))
            for target in ("figures", "compare", "report"):
                action = partial(_make, target, outputs)
                yield repeated(f"{runs:,} runs, make {target}", action, repeats)


def _copy(original: Path, seeds: int) -> None:
    record = json.loads((original / RECORD).read_text())
    for seed in range(1, seeds):
        copy = shutil.copytree(original, original.with_name(f"seed-{seed}"), dirs_exist_ok=True)
        (copy / RECORD).write_text(json.dumps(record | {"seed": seed}, indent=1))


def _make(target: str, outputs: str) -> None:
    command = ["make", "-C", ROOT, target, f"OUTPUTS={outputs}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

"""python -m benchmarks [CASE ...]: one table of speeds. Needs an otherwise idle Linux machine."""

import argparse
import os
import tempfile
from pathlib import Path

from tabulate import tabulate
from tqdm import tqdm

from benchmarks import chart
from benchmarks.cases import (
    analysis,
    carracing,
    continuous,
    gpu,
    minatar,
    plugins,
    presets,
    sweeps,
    training,
)
from benchmarks.racing import sgemm_rate
from rl_sweeps.training.machine import cpu_model

CASES = {
    case.__name__: case
    for case in (
        *(training.cadences, training.buffers, training.widths, training.batches),
        *(training.capacities, training.environments, training.learners, training.evaluation),
        *(plugins.named_arrays, plugins.objectives, plugins.edits),
        *(carracing.simulator, carracing.cnn, carracing.pixels, gpu.gpu),
        *(minatar.minatar, minatar.minatar_memory, continuous.sac),
        *(presets.presets, sweeps.starts, sweeps.scaling, sweeps.overhead, sweeps.extras),
        *(sweeps.interrupt, analysis.analysis),
    )
}
HEADINGS = ["Case", "rl_sweeps", "Peers (our lead)", "Of the limit", "Compiling (s)"]
CHART = Path("outputs/benchmarks.png")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", help=", ".join(CASES))
names = parser.parse_args().cases or list(CASES)
if unknown := set(names) - set(CASES):
    parser.error(f"there is no case {unknown.pop()}; the cases are {', '.join(CASES)}")

print(f"{cpu_model()}. The limit is sgemm at {sgemm_rate() / 1e9:.0f} GFLOP/s.\n", flush=True)
rows = []
with tempfile.TemporaryDirectory() as cache:
    os.environ.setdefault("RL_SWEEPS_CACHE", cache)  # empty, so that compile times show
    try:
        for name in tqdm(names, unit="case", disable=None):
            for row in CASES[name]():
                rows.append(row._replace(peers="; ".join(row.peers)))
    finally:  # what was measured before a failure or Ctrl-C is kept
        cells = [row[: len(HEADINGS)] for row in rows]
        print(tabulate(cells, HEADINGS, tablefmt="pipe", disable_numparse=True))
if any(row.peers and row.rates for row in rows):
    chart.draw(rows, CHART)
    print(f"\nThe races are drawn in {CHART}.")

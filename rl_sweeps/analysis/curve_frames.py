"""Turns runs' stored arrays into long DataFrames, with a row for each episode or point."""

import numpy as np
import pandas as pd

Curves = dict[str, np.ndarray]


def episode_columns(curves: Curves) -> Curves:
    return {"episode": np.arange(1, len(curves["return"]) + 1)} | curves


def test_columns(curves: Curves) -> Curves:
    returns = curves["return"]
    test, episode = np.indices(returns.shape if returns.size else (0, 0)) + 1
    return {"test": test.ravel(), "episode": episode.ravel(), "return": returns.ravel()}


def periodic_columns(curves: Curves) -> Curves:
    columns = test_columns(curves)
    return columns | {"step": curves["step"][columns["test"] - 1]}


def stacked(keys: pd.DataFrame, runs: list[Curves]) -> pd.DataFrame:
    """Each run's columns under the last one's, beside its own row of `keys`."""
    sizes = [len(run["return"]) for run in runs]
    owners = np.repeat(np.arange(len(runs)), sizes)
    values = {}
    for name in dict.fromkeys(name for run in runs for name in run):
        # A rule's own series is missing from other runs.
        pairs = zip(runs, sizes, strict=True)
        pieces = [run[name] if name in run else np.full(size, np.nan) for run, size in pairs]
        values[name] = np.concatenate(pieces)
    return keys.take(owners).reset_index(drop=True).assign(**values)

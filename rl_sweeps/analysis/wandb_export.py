"""Sends finished runs to Weights & Biases."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import wandb

from rl_sweeps.analysis.curve_frames import Curves
from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.analysis.results import MEASURES, Results
from rl_sweeps.errors import UserError, one_line, require
from rl_sweeps.store.runs import safe_name

# What the client would gather says where this command ran, and nothing about the runs.
NOTHING_ELSE: dict[str, Any] = {
    **dict.fromkeys(("disable_git", "disable_code", "x_disable_meta", "x_disable_stats"), True),
    **{"x_disable_machine_info": True, "x_save_requirements": False, "console": "off"},
}


def send(
    results: Results, folder: Path, project: str, entity: str | None = None, offline: bool = False
) -> int:
    """Returns how many runs it sent. `folder` notes them, so that none is sent twice."""
    require("wandb", "wandb", "Sending runs to Weights & Biases")
    if offline:
        os.environ["WANDB_ERROR_REPORTING"] = "false"  # or the client would still report its errors
    settings = wandb.Settings(silent=True, **NOTHING_ELSE)
    if offline:
        settings.mode = "offline"
    ours = wandb.setup(settings).settings  # the user's own variables and files have a say too
    if ours.mode == "disabled":
        raise UserError("Weights & Biases is disabled here. Unset WANDB_MODE, or: wandb enabled")
    is_offline = offline or ours.mode in ("offline", "dryrun")
    target = f"{'offline' if is_offline else ours.base_url}/{entity or ours.entity or ''}/{project}"
    ledger = folder / f"sent-{safe_name(target)}.txt"
    sent = set(ledger.read_text().split()) if ledger.exists() else set()

    finished = results.runs[results.runs["status"] == "finished"].to_dict("records")
    waiting = [run for run in finished if f"{run['setting']}-{run['seed']}" not in sent]
    folder.mkdir(parents=True, exist_ok=True)
    for run in with_progress(waiting, "Sending runs"):
        setting, seed = run["setting"], run["seed"]
        curves, group = results.curves(setting, seed), f"{run['env']} {run['label']}"
        names = {key: run[key] for key in ("variant", "label", "setting", "seed")}
        try:
            with wandb.init(
                entity=entity,
                project=project,
                dir=folder,
                name=f"{group}, seed {seed}",
                group=group,
                config=results.descriptions[setting]["config"] | names,
                settings=settings,
            ) as client:
                client.define_metric("*", step_metric="step")
                for point in _points(curves):
                    client.log(point)
                client.summary.update(_known({name: run[name] for name in (*MEASURES, "auc")}))
        except wandb.Error as error:
            raise UserError(f"Weights & Biases took no more runs: {one_line(error)}") from error
        with ledger.open("a") as file:
            print(f"{setting}-{seed}", file=file)
    return len(waiting)


def _points(curves: Curves) -> list[dict[str, float]]:
    """Of all the curves, in the order of their steps."""
    if len(curves["periodic_step"]):
        curves = curves | {"periodic_return": curves["periodic_return"].mean(axis=1)}
    points = [p for kind in ("episode", "periodic", "series") for p in _of_kind(curves, kind)]
    return sorted(points, key=lambda point: point["step"])


def _of_kind(curves: Curves, kind: str) -> Iterator[dict[str, float]]:
    columns = {
        name.replace("_", "/", 1): values.tolist()
        for name, values in curves.items()
        if name.startswith(f"{kind}_")
    }
    for index, step in enumerate(columns.pop(f"{kind}/step")):
        yield {"step": step} | _known({name: values[index] for name, values in columns.items()})


def _known(values: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in values.items() if not math.isnan(value)}

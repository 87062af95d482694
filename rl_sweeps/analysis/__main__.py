"""python -m rl_sweeps.analysis: summarise stored runs."""

import argparse
import gc
import os
from collections.abc import Callable
from typing import Any

from rl_sweeps.command import run_command
lazy from rl_sweeps.analysis.commands import carry_out

COMMANDS = {
    "table": "means over seeds, also as Markdown, CSV and LaTeX",
    "figures": "every figure that suits the runs, as PNG and PDF",
    "compare": "each variant against a baseline: better, worse, equivalent, or cannot tell",
    "report": "one HTML page with the verdicts, tables and figures",
    "status": "what is done, running, waiting or failed",
    "pack": "the runs without their weights, as one small file to share",
    "forget": "remove chosen runs, after showing which",
    "wandb": "send finished runs to Weights & Biases",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m rl_sweeps.analysis", description="Summarise stored runs. Trains nothing."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS
        )
        add = command.add_argument
        if name == "forget":
            _add_forgetting(add)
            continue
        add("sources", nargs="*", default=["outputs"], metavar="DIR", help="or a packed file")
        add("--all-versions", action="store_true", help="of your code, not only the latest")
        if name in ("table", "figures", "compare", "report"):
            _add_comparing(add)
        if name in ("table", "figures"):
            pair: dict[str, Any] = {"nargs": 2, "action": "append", "metavar": ("OLD", "NEW")}
            add("--name", dest="names", **pair, help="of a variant, environment, key or column")
            add("--order", metavar="A,B", help="variants or environments, before all others")
        if name == "table":
            add("--columns", metavar="A,B", help="such as eval_return,auc,total_minutes")
        elif name == "figures":
            add("--width", type=float, metavar="INCHES", help="for print: a column has about 3.25")
        elif name == "wandb":
            add("--project", default="rl_sweeps", help="(default: rl_sweeps)")
            add("--entity", help="your user or team")
            add("--offline", action="store_true", help="only write files, for wandb sync")
    return parser


def _add_comparing(add: Callable[..., Any]) -> None:
    add("--baseline", help="a variant or a row's label (default: uniform, if it is there)")
    add("--metric", help="eval_return, train_return, auc or steps_to_threshold")
    add("--min-effect", type=float, help="the gap that matters (a tenth of the range)")
    add("--threshold", type=float, help="for steps_to_threshold (the environment's)")
    limits = {"nargs": 2, "type": float, "metavar": ("LOW", "HIGH")}
    add("--score-range", **limits, help="the lowest and the highest possible score")
    add("--lower-is-better", action="store_true", help="for a cost")


def _add_forgetting(add: Callable[..., Any]) -> None:
    add("folder", nargs="?", default="outputs", metavar="DIR")
    examples = "such as variant=per, seed=3,4, status=failed or learner.lr=1e-3; all must hold"
    add("--where", action="append", metavar="KEY=VALUE", help=examples)
    add("--older", action="store_true", help="those of older versions of your code")
    add("--yes", action="store_true", help="do not ask")


def main() -> None:
    options = vars(_parser().parse_args())
    if "folder" in options:
        options["sources"] = [options.pop("folder")]
    if "names" in options:
        options["names"] = dict(options["names"])
    # The matrices are small. On cores that a sweep is using, BLAS's threads wait for each other.
    # NumPy reads this on import, which is why the commands are imported lazily.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # records hold no cycles, and would be searched for some many times
    carry_out(**options)
    gc.freeze()  # or they would be searched once more on the way out


if __name__ == "__main__":
    run_command(main)

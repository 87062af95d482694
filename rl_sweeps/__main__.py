"""python -m rl_sweeps: one run, or a sweep."""

import argparse
import shlex
from collections.abc import Iterator
from typing import Any
lazy from importlib import metadata

import yaml

from rl_sweeps.command import run_command
from rl_sweeps.config.composer import GROUPS, Composer
from rl_sweeps.config.expansion import expand
from rl_sweeps.config.request import Request
from rl_sweeps.config.schema import Study
from rl_sweeps.config.seeds import AUTO
from rl_sweeps.sweeping.execute import execute
lazy from rl_sweeps.study.running import run_and_conclude

EXAMPLES = """examples:
  python -m rl_sweeps buffer=per seed=3
  python -m rl_sweeps -m buffer=per,per_sum 'seed=range(20)'
  python -m rl_sweeps -m learner.lr=1e-3,3e-4 'network.hidden=[32,32]' schedule.steps=50000
  python -m rl_sweeps -m buffer=uniform,per_schaul seed=auto judge.min_effect=50
  python -m rl_sweeps experiment=table1 dry_run=true
  python -m rl_sweeps.analysis table"""


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m rl_sweeps",
        description="Train DQN, SAC or TD3. Runs that are stored already are skipped.",
        add_help=False,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or one setting")
    add("-m", "--multirun", action="store_true", help="sweep over values such as a,b or range(n)")
    add(
        "-cd",
        "--config-dir",
        action="append",
        default=[],
        metavar="DIR",
        help="your own YAML files",
    )
    add("-c", "--cfg", choices=["job"], help="print the settings and stop")
    add("--version", action="store_true", help="print the version and stop")
    add("-h", "--help", action="store_true", help="print this and stop")
    args = parser.parse_intermixed_args()

    if args.version:
        print(metadata.version("rl_sweeps"))
        return
    if args.help:
        composer = Composer(args.config_dir)
        groups = "\n".join(f"  {group}: {', '.join(composer.options(group))}" for group in GROUPS)
        print(f"{parser.format_help()}\ngroups:\n{groups}\n\n{EXAMPLES}")
        return
    request = expand(args.overrides, args.config_dir, args.multirun)
    if args.cfg:
        print(yaml.safe_dump_all(_documents(request), sort_keys=False, allow_unicode=True), end="")
        return
    if request.is_study:
        run_and_conclude(request)
        return
    jobs = execute(request)
    if request.options.dry_run:
        return
    if len(jobs) > 1:
        print(f"Next: python -m rl_sweeps.analysis table {shlex.quote(request.options.outputs)}")
        return
    result = jobs[0].files.result
    record = result.record()
    score = record["cause"] or f"evaluation return {record['summary']['eval_return']:.1f}"
    print(f"{result.path}: {score}")


def _documents(request: Request) -> Iterator[dict[str, Any]]:
    judges = {entry.setting.folder: entry.judge for entry in request.entries}
    for setting, seeds in request.settings:
        document = setting.config.model_dump(mode="json")
        document["seed"] = AUTO if request.adds_seeds else seeds
        document |= Study(judge=judges[setting.folder], tune=request.tune).model_dump()
        yield document | request.options.model_dump()


if __name__ == "__main__":
    run_command(main, when_stopped="Stopped. Run the same command again to go on from here.")

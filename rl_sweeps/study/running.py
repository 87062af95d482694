"""A whole study, from its plan to its verdicts."""

import shlex
import time
from dataclasses import replace

from rl_sweeps.analysis.comparing.comparison import compare
from rl_sweeps.config.request import Request
from rl_sweeps.store.plans import Plan, stored_tuning, write_plan
from rl_sweeps.store.writable import check_writable
from rl_sweeps.study.deciding import decide
from rl_sweeps.study.gathering import Runner, Wanted, results_of
from rl_sweeps.study.planning import describe, make_plan
from rl_sweeps.study.tuning import first_round, tune
from rl_sweeps.sweeping.display import say
from rl_sweeps.sweeping.execute import execute, say_ignored
from rl_sweeps.sweeping.job import Job


def run_study(request: Request) -> list[Job]:
    """Returns the jobs that count as evidence.

    Every choice follows from the plan and from stored runs, so to start again is to resume.
    """
    plan = make_plan(request)
    say_ignored(request)
    say(describe(plan))
    request = replace(request, ignored=[])
    runner = Runner(request)
    plan.tuned = stored_tuning(request.outputs, plan)
    needs_tuning = plan.tuning_seeds and not plan.tuned
    if request.options.dry_run:
        if needs_tuning:
            execute(runner.for_tuning().asking(first_round(plan)))
        else:
            execute(runner.asking(_first_seeds(request, plan)))
        return []

    check_writable(request.outputs)
    plan.asked = time.time()
    write_plan(request.outputs, plan)
    if needs_tuning:
        plan.tuned = tune(plan, runner.for_tuning())
        write_plan(request.outputs, plan)
    if plan.design:
        decide(plan, runner)
        return runner.jobs
    return execute(runner.asking(_first_seeds(request, plan)))


def _first_seeds(request: Request, plan: Plan) -> Wanted:
    """Those of the first round that counts, which is the only one if the seeds are listed."""
    if plan.design:
        return dict.fromkeys(plan.settings, plan.seeds(plan.design.looks[0]))
    listed = {setting.identity: seeds for setting, seeds in request.settings}
    return {setting: listed[setting] for setting in plan.settings}


def run_and_conclude(request: Request) -> None:
    """As the command line does it."""
    jobs = run_study(request)
    if not jobs:
        return
    if request.adds_seeds:
        print(f"{compare(results_of(request, jobs))}\n")
    print(f"Next: python -m rl_sweeps.analysis report {shlex.quote(request.options.outputs)}")

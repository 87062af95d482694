"""Adds seeds in rounds, to the comparisons that are still open."""

from rl_sweeps.analysis.comparing.planned import planned_pairs
from rl_sweeps.store.plans import Plan
from rl_sweeps.study.gathering import Runner
from rl_sweeps.sweeping.display import say


def decide(plan: Plan, runner: Runner) -> None:
    assert plan.design
    going = planned_pairs(plan)
    total, scores = len(going), runner.scores
    for look in plan.design.looks:
        seeds = plan.seeds(look)
        runner.run(plan, {name: seeds for pair in going for name in (pair.setting, pair.baseline)})
        going = [p for p in going if not p.course(scores[p.setting], scores[p.baseline]).is_over]
        say(f"After {look.seeds:,} seeds, comparisons that go on: {len(going)} of {total}.")
        if not going:
            return

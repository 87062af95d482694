"""Fixes all that a study's verdicts depend on, or says what is lacking, before any run."""

from collections import defaultdict
from collections.abc import Sequence

from rl_sweeps.analysis.comparing import sequential
from rl_sweeps.analysis.comparing.pairing import pair_up
from rl_sweeps.analysis.comparing.samples import Range, Sample, by_place
from rl_sweeps.analysis.comparing.scores import (
    LOWER_IS_BETTER,
    NAMES,
    SHARES,
    check_metric,
    has_periodic_curves,
    metric_name,
    samples_of,
)
from rl_sweeps.analysis.comparing.wording import without_baseline
from rl_sweeps.analysis.results import Results
from rl_sweeps.config.request import Entry, Request
from rl_sweeps.envs.facts import return_range
from rl_sweeps.errors import UserError
from rl_sweeps.store.plans import Arm, Candidate, Plan, Yardstick
from rl_sweeps.store.runs import RunFiles
from rl_sweeps.stored_settings import goal_of
from rl_sweeps.study.tuning import FIRST_SEED, tuning_seeds

SHARED = ("baseline", "metric", "max_seeds", "first_seed")  # the others may follow the environment
OF_STEPS = ("steps", "steps_to_threshold")


def make_plan(request: Request) -> Plan:
    judge = request.entries[0].judge
    for key in SHARED:
        if len({getattr(entry.judge, key) for entry in request.entries}) > 1:
            raise UserError(f"judge.{key} applies to the whole study, so it takes one value.")
    check_metric(judge.metric)
    choices = _choices(request.entries)
    # Each arm's first candidate stands for it. The tuned keys are then equal, and name nothing.
    firsts = _unrun(request, [own[0] for own in choices.values()])
    arms: dict[Sample, Arm] = {}
    for (_, env), members in by_place(samples_of(firsts)).items():
        entries = [entry for sample in members for entry in choices[sample.setting]]
        periodic = has_periodic_curves(_unrun(request, entries), map(_identity, entries))
        yardstick = _yardstick(env, entries, periodic)
        effect = _one(env, "judge.min_effect", [entry.judge.min_effect for entry in entries])
        effect = effect or (yardstick.limits[1] - yardstick.limits[0]) / 10
        arms |= {s: _arm(s, choices[s.setting], yardstick, effect) for s in members}
    plan = Plan(
        arms=list(arms.values()),
        pairs=_pairs(list(arms), judge.baseline) if request.adds_seeds else [],
        baseline=judge.baseline,
        first_seed=judge.first_seed,
        design=None,
        tuning_seeds=request.tune.seeds if request.tune.keys else None,
        command=request.command,
    )
    if request.adds_seeds:
        count = len(plan.pairs)
        enough = max(
            sequential.default_max_seeds(arm.yardstick.limits, arm.min_effect, count)
            for arm in plan.arms
        )
        plan.design = sequential.design(judge.max_seeds or enough, count)
    if plan.tuning_seeds:
        _check_tuning(request, plan)
    return plan


def _identity(entry: Entry) -> str:
    return entry.setting.identity


def _choices(entries: list[Entry]) -> dict[str, list[Entry]]:
    """Each arm's different candidates, under the first one's identity."""
    arms: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        arms[entry.untuned].setdefault(_identity(entry), entry)
    return {next(iter(own)): list(own.values()) for own in arms.values()}


def _unrun(request: Request, entries: list[Entry]) -> Results:
    """The settings as analysis will see them."""
    asked = {RunFiles(request.outputs, e.setting.folder, 0): e.setting.description for e in entries}
    return Results([], asked, [(_identity(entry), request.command) for entry in entries])


def _arm(sample: Sample, entries: list[Entry], yardstick: Yardstick, effect: float) -> Arm:
    return Arm(
        env=sample.label.env,
        name=str(sample.label),
        yardstick=yardstick,
        min_effect=effect,
        candidates=[Candidate(setting=_identity(entry), values=entry.tuned) for entry in entries],
    )


def _pairs(samples: list[Sample], baseline: str | None) -> list[tuple[int, int]]:
    pairs, alone = pair_up(samples, baseline)
    if alone and pairs:
        raise UserError(without_baseline([sample.label for sample in alone]))
    if not pairs:
        raise UserError(
            "seed=auto needs two variants to compare in one environment and on one budget, "
            "as in -m buffer=uniform,per."
        )
    place = {sample: index for index, sample in enumerate(samples)}
    return [(place[own], place[other]) for own, other in pairs]


def _one[Value](env: str, key: str, values: list[Value]) -> Value:
    if any(value != values[0] for value in values):
        raise UserError(f"The settings on {env} need the same {key} to be compared. Set it.")
    return values[0]


def _yardstick(env: str, entries: list[Entry], periodic: bool) -> Yardstick:
    metric, horizon, threshold = entries[0].judge.metric, None, None
    if metric in ("auc", *OF_STEPS):
        horizons = [entry.judge.horizon or entry.setting.config.schedule.steps for entry in entries]
        horizon = _one(env, "judge.horizon", horizons)
        if horizon is None:
            raise UserError(
                f"judge.metric={metric} needs a number of steps that is known beforehand. "
                "Set schedule.steps, or judge.horizon."
            )
        shortest = min(entry.setting.config.schedule.steps or horizon for entry in entries)
        if horizon > shortest:
            raise UserError(f"judge.horizon is {horizon:,} steps, but runs end at {shortest:,}.")
    if metric == "steps_to_threshold":
        threshold = _one(env, "judge.threshold", list(map(_threshold, entries)))
        if threshold is None:
            raise UserError(f"{env} has no top score, so set judge.threshold.")
    ranges = [_limits(env, entry, horizon) for entry in entries]
    return Yardstick(
        metric=metric,
        limits=(min(low for low, _ in ranges), max(high for _, high in ranges)),
        lower_is_better=metric in LOWER_IS_BETTER,
        periodic=periodic,
        horizon=horizon,
        threshold=threshold,
    )


def _threshold(entry: Entry) -> float | None:
    given = entry.judge.threshold
    return goal_of(entry.setting.config.env.model_dump()) if given is None else given


def _limits(env: str, entry: Entry, horizon: int | None) -> Range:
    judge, setting = entry.judge, entry.setting
    known: Sequence[float] | None = SHARES.get(judge.metric)
    if judge.metric in OF_STEPS:
        known = 0, horizon or 0
    elif judge.metric in NAMES:
        config = setting.config.env.model_dump()
        known = return_range(config, setting.spaces.time_limit) or judge.return_range
    limits = judge.score_range or known
    if limits is None:
        raise UserError(
            f"A study needs the lowest and highest {metric_name(judge.metric)} that {env} can "
            "give. Set judge.score_range=[LOW,HIGH]."
        )
    if not limits[0] < limits[1]:
        raise UserError(f"judge.score_range must be [lowest,highest], not {limits}.")
    return limits[0], limits[1]


def _check_tuning(request: Request, plan: Plan) -> None:
    if all(len(arm.candidates) == 1 for arm in plan.arms):
        keys = ", ".join(request.tune.keys)
        raise UserError(f"There is nothing to tune: no variant has two values of {keys} to try.")
    judged = {seed for _, seeds in request.settings for seed in seeds}
    if plan.design:
        judged.update(plan.seeds(plan.design.looks[-1]))
    if not judged.isdisjoint(tuning_seeds(request.tune.seeds)):
        raise UserError(f"Tuning uses the seeds from {FIRST_SEED:,} on, so judge on others.")


def describe(plan: Plan) -> str:
    lines = [f"Study {plan.name}, by {metric_name(plan.arms[0].yardstick.metric)}."]
    if plan.tuning_seeds:
        count = sum(len(arm.candidates) for arm in plan.arms)
        lines.append(f"First it tunes {count:,} settings, on up to {plan.tuning_seeds:,} seeds.")
    if plan.design:
        last = plan.design.looks[-1].seeds
        lines.append(f"Comparisons: {len(plan.pairs)}, each on up to {last:,} seeds.")
        for own, other in plan.pairs:
            arm, (low, high) = plan.arms[own], plan.arms[own].yardstick.limits
            lines.append(
                f"{arm.env}: against {plan.arms[other].name}, scores run from {low:,g} to "
                f"{high:,g}, and a gap of {arm.min_effect:,g} matters."
            )
    return "\n".join(dict.fromkeys(lines))

"""Runs some of a request's settings, and reads back what they stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from rl_sweeps.analysis.comparing.scores import by_yardstick
from rl_sweeps.analysis.results import Results
from rl_sweeps.config.request import Request
from rl_sweeps.errors import UserError
from rl_sweeps.store.plans import Plan, tuning_folder
from rl_sweeps.store.requests import requests_for
from rl_sweeps.sweeping.execute import execute
from rl_sweeps.sweeping.job import Job

Wanted = Mapping[str, Iterable[int]]  # settings and their seeds


class Runner:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.settings = {setting.identity: setting for setting, _ in request.settings}
        self.jobs: list[Job] = []
        self.scores: dict[str, dict[int, float]] = defaultdict(dict)  # by setting and seed

    def for_tuning(self) -> Runner:
        folder = str(tuning_folder(Path(self.request.options.outputs)))
        options = self.request.options.model_copy(update={"outputs": folder})
        return Runner(replace(self.request, options=options))

    def asking(self, wanted: Wanted) -> Request:
        settings = [(self.settings[setting], list(seeds)) for setting, seeds in wanted.items()]
        return replace(self.request, settings=[pair for pair in settings if pair[1]])

    def run(self, plan: Plan, wanted: Wanted) -> None:
        """Adds the scores that are still lacking."""
        lacking = {s: sorted(set(seeds) - self.scores[s].keys()) for s, seeds in wanted.items()}
        if not any(lacking.values()):
            return
        jobs = execute(self.asking(lacking), quiet_if_stored=True)
        self.jobs += jobs
        results = _stored(jobs, [])
        yardsticks = {c.setting: arm.yardstick for arm in plan.arms for c in arm.candidates}
        for setting, runs in results.outcomes.groupby("setting"):
            yardstick = yardsticks[str(setting)]
            values, _ = by_yardstick(results, runs, yardstick)
            if np.isnan(values).any():
                path = runs["path"][np.isnan(values)].iloc[0]
                raise UserError(f"{path} has no {yardstick.metric}. Choose another judge.metric.")
            self.scores[str(setting)] |= zip(runs["seed"].tolist(), values.tolist(), strict=True)


def results_of(request: Request, jobs: list[Job]) -> Results:
    """With this command, and the earlier ones that asked for a part of these runs."""
    seeds = defaultdict(set)
    for job in jobs:
        seeds[job.setting.identity].add(job.files.seed)
    commands = [(setting, request.command) for setting in seeds]
    for earlier in requests_for(request.outputs, {job.setting.folder for job in jobs}):
        if seeds[earlier["setting"]] > set(earlier["seeds"]):
            commands.append((earlier["setting"], earlier["command"]))
    return _stored(jobs, commands)


def _stored(jobs: list[Job], commands: list[tuple[str, str]]) -> Results:
    results = (job.files.result for job in jobs)
    stored = [(result.record(), result) for result in results if result.exists()]
    return Results(stored, {job.files: job.setting.description for job in jobs}, commands)

"""Loads stored runs into tidy DataFrames."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rl_sweeps.analysis import curve_frames
from rl_sweeps.analysis.curve_frames import Curves
from rl_sweeps.analysis.experiments import find_experiments
from rl_sweeps.analysis.implied_keys import implied_keys
from rl_sweeps.analysis.label_order import label_order
from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.errors import UserError
from rl_sweeps.labels import Label, environment_names, label_within
from rl_sweeps.store.archive import PackedRun, write_archive
from rl_sweeps.store.folders import outputs_of
from rl_sweeps.store.home_paths import without_home
from rl_sweeps.store.plans import Plan, Yardstick, pack_plans, plans_beside
from rl_sweeps.store.result import Result
from rl_sweeps.stored_settings import DESCRIPTION_KEYS, Description, comparable_settings, tied_keys
lazy from rl_sweeps.analysis.comparing.planned import Asked, find_studies
lazy from rl_sweeps.analysis.comparing.scores import from_results

KEYS = ["env", "buffer", "variant", "condition", "label", "setting", "seed"]
MEASURES = [
    *("steps", "episodes", "updates", "train_return", "eval_return", "success_rate"),
    *("perfect_share", "stopped_episode", "best_step", "train_seconds", "eval_seconds"),
]
# A run that ended like this has no score of its own, and counts as the worst.
LOST = ("diverged", "faulty")


def success_rate(mean_return: Any, perfect_share: Any, env: dict[str, Any]) -> Any:
    """The return as a percentage of a positive top score. Otherwise how often the goal was met."""
    if mean_return is None or perfect_share is None:
        return np.nan
    exact = env.get("threshold") is None and (env.get("top_score") or 0) > 0
    return 100 * (mean_return / env["top_score"] if exact else perfect_share)


class Results:
    """A set of runs. Rows with the same `setting` differ by their seed alone."""

    def __init__(
        self,
        stored: Iterable[tuple[dict[str, Any], Result | PackedRun]],  # each with its record
        requested: Mapping[Any, dict[str, Any]],  # by each run's `RunFiles` or `MissingRun`
        commands: Iterable[tuple[str, str]] = (),
        tied: Mapping[str, set[str]] | None = None,  # as in `tied_keys`
    ) -> None:
        self.notes: list[str] = []  # on runs that were left out
        self.superseded: dict[str, str] = {}  # settings of older code or tuning, and which
        # Keyed so that a run that was copied twice counts once.
        self._stored = {(r["setting"], r["seed"]): (r, result) for r, result in stored}
        self._unfinished = {
            files: request
            for files, request in requested.items()
            if (request["setting"], files.seed) not in self._stored
        }
        known = [*requested.values(), *(record for record, _ in self._stored.values())]
        descriptions = _shareable({description["setting"]: description for description in known})
        self.settings = comparable_settings(descriptions)
        self.tied = tied_keys(known) | dict(tied or {})
        self.commands: dict[str, list[str]] = {setting: [] for setting in descriptions}
        for setting, command in without_home(list(dict.fromkeys(commands))):
            self.commands.get(setting, []).append(command)  # a packed setting may have no runs
        envs = environment_names(self.settings)
        self.implied = implied_keys(envs, self.settings, self.commands, self.tied)
        labels = label_within(envs, self.settings, implied=self.implied)
        self.labels = dict(sorted(labels.items(), key=lambda item: label_order(item[1])))
        self.descriptions = {setting: descriptions[setting] for setting in self.labels}
        self.commands = {setting: self.commands[setting] for setting in self.labels}
        self._rank = {setting: rank for rank, setting in enumerate(self.labels)}

    @property
    def size(self) -> int:
        """How many runs it has, ended or not."""
        return len(self._stored) + len(self._unfinished)

    def only(self, settings: Iterable[str], seeds: Iterable[int] | None = None) -> Results:
        """The runs of these settings, labelled by what differs among them alone."""
        kept, chosen = set(settings), None if seeds is None else set(seeds)

        def wanted(setting: str, seed: int) -> bool:
            return setting in kept and (chosen is None or seed in chosen)

        stored = [own for run, own in self._stored.items() if wanted(*run)]
        asked = {f: r for f, r in self._unfinished.items() if wanted(r["setting"], f.seed)}
        commands = [(s, command) for s in self.labels if s in kept for command in self.commands[s]]
        return Results(stored, asked, commands, self.tied)

    @cached_property
    def experiments(self) -> dict[str, int]:
        """Each setting's experiment. They count from 1, and the one of most steps is first."""
        steps = dict.fromkeys(self.labels, 0)
        for (setting, _), (record, _) in self._stored.items():
            steps[setting] += record["summary"]["steps"]
        found = find_experiments(self.labels, self.settings, self.commands)
        found.sort(key=lambda settings: -sum(steps[setting] for setting in settings))
        return {setting: number for number, own in enumerate(found, 1) for setting in own}

    @cached_property
    def local_labels(self) -> dict[str, Label]:
        """Each setting's label among those of its own experiment."""
        if len(self._by_experiment) == 1:
            return self.labels
        found: dict[str, Label] = {}
        for settings in self._by_experiment.values():
            envs = {setting: self.labels[setting].env for setting in settings}
            implied = implied_keys(envs, self.settings, self.commands, self.tied)
            found |= label_within(envs, self.settings, implied=implied)
        return {s: found[s] for s in sorted(found, key=lambda s: label_order(found[s]))}

    @cached_property
    def contexts(self) -> dict[tuple[int, str], str]:
        """For each experiment and environment, what sets it apart from the others there."""
        shared: dict[tuple[int, str], Label] = {}
        for setting, label in self.labels.items():
            if label.variant != "random":
                place = self.experiments[setting], label.env
                so_far = shared.get(place, label).shown
                shown = tuple(part for part in so_far if part in label.shown)
                shared[place] = Label(label.env, "", shown)
        return {place: label.condition for place, label in shared.items()}

    def experiment(self, number: int) -> Results:
        """One experiment's runs, as if the others were not there."""
        if number not in self._by_experiment:
            raise UserError(
                f"There is no experiment {number}: the last is {len(self._by_experiment)}."
            )
        if len(self._by_experiment) == 1:
            return self
        return self.only(self._by_experiment[number]).as_one_experiment()

    def as_one_experiment(self) -> Results:
        """The same runs, all to be held against each other."""
        found = copy(self)
        for name, member in vars(Results).items():
            if isinstance(member, cached_property):
                vars(found).pop(name, None)
        found.experiments = dict.fromkeys(self.labels, 1)
        return found

    @cached_property
    def _by_experiment(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for setting, number in self.experiments.items():
            found.setdefault(number, []).append(setting)
        return found

    def record(self, setting: str, seed: int) -> dict[str, Any]:
        """One run's `run.json`, with ~ for each home folder."""
        return without_home(self._stored[setting, seed][0])

    def curves(self, setting: str, seed: int, prefix: str = "") -> Curves:
        """One run's arrays whose names start with `prefix`, which is taken off."""
        return self._stored[setting, seed][1].curves(prefix)

    def pack(self, path: str | Path) -> None:
        """Write the runs to one small file that `load` reads."""
        runs = ((self.record(*run), self.curves(*run)) for run in sorted(self._stored))
        plans, path = self.plans, Path(path).expanduser()
        write_archive(path, runs, self.commands, self._unfinished)
        pack_plans(path, plans)

    @cached_property
    def plans(self) -> list[Plan]:
        """Of the studies that judge any of these settings, from the latest."""
        paths = {setting: str(result.path) for (setting, _), (_, result) in self._stored.items()}
        plans = plans_beside(paths.values())
        return [plan for plan in plans if not self.labels.keys().isdisjoint(plan.settings)]

    def yardsticks(self, metric: str, threshold: float | None) -> dict[tuple[int, str], Yardstick]:
        """For each experiment and environment where a study planned this metric."""
        if not self.plans:
            return {}
        return find_studies(self, Asked(None, metric, None, threshold, None, None)).yardsticks

    @cached_property
    def folders(self) -> dict[str, str]:
        """The outputs folder of each setting that is not packed, as a command would name it."""
        paths = {setting: result.path for (setting, _), (_, result) in self._stored.items()}
        return {s: _as_typed(outputs_of(path)) for s, path in paths.items() if path.is_dir()}

    @property
    def usual_metric(self) -> str:
        """That of the latest study, if there is one."""
        return self.plans[0].arms[0].yardstick.metric if self.plans else "eval_return"

    def __repr__(self) -> str:
        counts = len(self._stored), len(self.labels), len(self._unfinished)
        return "Results({} runs of {} settings, {} unfinished)".format(*counts)

    def _keys(self, setting: str, seed: int) -> dict[str, Any]:
        label, buffer = self.labels[setting], self.descriptions[setting]["config"]["buffer"]["name"]
        values = label.env, buffer, label.variant, label.condition, str(label), setting, seed
        return dict(zip(KEYS, values, strict=True))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run that ended. One that was lost has that `status`, and no evaluation."""
        runs = self.outcomes.copy()
        runs.insert(list(runs).index("path"), "auc", self.curve_scores("auc"))
        return runs

    def curve_scores(self, metric: str, threshold: float | None = None) -> np.ndarray:
        """Each run's `auc` or `steps_to_threshold`, as `compare` works it out. NaN if lost."""
        if self.outcomes.empty:
            return np.zeros(0)
        scores = from_results(
            self, metric, threshold, yardsticks=self.yardsticks(metric, threshold)
        ).runs["score"]
        return scores.where(self.outcomes["status"] == "finished").to_numpy()

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """`runs` without `auc`, so that no curve is read."""
        rows, order = [], sorted(self._stored, key=lambda run: (self._rank[run[0]], run[1]))
        for setting, seed in with_progress(order, "Listing runs"):
            record, result = self._stored[setting, seed]
            rows.append(
                self._keys(setting, seed)
                | _outcome(record)
                | {"path": str(result.path), "experiment": self.experiments[setting]}
                | self.settings[setting]
            )
        empty = pd.DataFrame(columns=[*KEYS, "status", "cause", *MEASURES, "path", "experiment"])
        return (pd.DataFrame(rows) if rows else empty).astype(dict.fromkeys(MEASURES[3:], float))

    @cached_property
    def unfinished(self) -> pd.DataFrame:
        """A row per run that was asked for and has no result, as things stood when first read."""
        rows = [
            self._keys(request["setting"], files.seed)
            | {"status": files.unfinished_state(), "cause": files.failure(), "log": str(files.log)}
            | {"share_done": files.progress().get("share", 0.0)}
            for files, request in self._unfinished.items()
        ]
        return pd.DataFrame(rows, columns=[*KEYS, "status", "cause", "log", "share_done"])

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """A row per training episode. `step` is the run's step count at its end."""
        return self._long("episode_", curve_frames.episode_columns)

    @cached_property
    def evaluations(self) -> pd.DataFrame:
        """A row per episode of the final tests."""
        return self._long("test_", curve_frames.test_columns)

    @cached_property
    def periodic_evaluations(self) -> pd.DataFrame:
        """A row per episode of the evaluations during training."""
        return self._long("periodic_", curve_frames.periodic_columns)

    @cached_property
    def series(self) -> pd.DataFrame:
        """Thinned training series: each row has the means since the row before."""
        return self._long("series_", lambda curves: curves)

    def _long(self, prefix: str, columns: Callable[[Curves], Curves]) -> pd.DataFrame:
        runs = self.outcomes[["setting", "seed"]].to_numpy()
        parts = [columns(self.curves(setting, seed, prefix)) for setting, seed in runs]
        if not parts:
            return pd.DataFrame(columns=KEYS)
        keys = self.outcomes[KEYS].astype(dict.fromkeys(KEYS[:-1], "category"))
        return curve_frames.stacked(keys, parts)


def _as_typed(folder: Path) -> str:
    if folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    return without_home(folder.as_posix())


def _shareable(descriptions: dict[str, Description]) -> dict[str, Description]:
    """Only what describes a setting, with no home folder, as tables and reports are made of it."""
    configs = without_home({setting: own["config"] for setting, own in descriptions.items()})
    return {
        setting: {key: own[key] for key in DESCRIPTION_KEYS} | {"config": configs[setting]}
        for setting, own in descriptions.items()
    }


def _outcome(record: dict[str, Any]) -> dict[str, Any]:
    status, summary = record["status"], record["summary"]
    cause = record["cause"] and without_home(record["cause"])
    rate = success_rate(summary["eval_return"], summary["perfect_share"], record["config"]["env"])
    summary = summary | {"success_rate": rate}
    return {"status": status, "cause": cause} | {name: summary[name] for name in MEASURES}

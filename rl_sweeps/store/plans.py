"""A study's plan: what it compares and how, fixed before its first run."""

import hashlib
import logging
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from rl_sweeps.store.files import DRAFT, Damaged, read_json, write_json
from rl_sweeps.store.folders import outputs_of
from rl_sweeps.store.home_paths import without_home
from rl_sweeps.store.strict_json import decode, encode

log = logging.getLogger(__name__)

MOST_SEEDS = 10_000  # of a variant
FOLDER = "studies"
PACKED = "studies.json"  # the member of a file of packed runs


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)  # every worker imports this, and none uses it


class Look(Record):
    """The seeds so far, and the one-sided nominal level of each thing that is then worked out."""

    seeds: int
    difference: float
    interval: float
    equivalence: float


class Design(Record):
    looks: list[Look]
    comparisons: int
    exponent: float  # of the spending function


class Yardstick(Record):
    """How a run becomes a score, whatever the other runs do."""

    metric: str
    limits: tuple[float, float]
    lower_is_better: bool
    periodic: bool  # whether the curve is that of the periodic evaluations
    horizon: int | None  # steps
    threshold: float | None

    @property
    def worst(self) -> float:
        return self.limits[1] if self.lower_is_better else self.limits[0]


class Candidate(Record):
    setting: str
    values: dict[str, Any]  # of the tuned keys


class Arm(Record):
    """A variant in one environment. It has several candidates if it is tuned."""

    env: str
    name: str  # its label
    yardstick: Yardstick
    min_effect: float
    candidates: list[Candidate]


class Tuned(Record):
    scores: list[list[float]]  # each candidate's, by tuning seed, until it was dropped
    winner: int


class Plan(Record):
    arms: list[Arm]
    pairs: list[tuple[int, int]]  # an arm and its baseline
    baseline: str | None  # as it was asked for
    first_seed: int
    design: Design | None  # None if the seeds are listed
    tuning_seeds: int | None
    # These say nothing of what the plan is.
    command: str
    asked: float = 0  # the time at which it was last started
    tuned: list[Tuned] = []  # for each arm, once all tuning is over

    @property
    def name(self) -> str:
        fixed = self.model_dump(exclude={"command": True, "asked": True, "tuned": True})
        if self.design:  # the levels' last digits depend on the machine
            fixed["design"]["looks"] = [look.seeds for look in self.design.looks]
        return hashlib.sha256(encode(fixed)).hexdigest()[:16]

    def seeds(self, look: Look) -> range:
        return range(self.first_seed, self.first_seed + look.seeds)

    @property
    def settings(self) -> list[str]:
        """The one that each arm is judged by. There are none while tuning goes on."""
        if self.tuning_seeds is None:
            return [arm.candidates[0].setting for arm in self.arms]
        winners = zip(self.arms, self.tuned, strict=False)
        return [arm.candidates[tuned.winner].setting for arm, tuned in winners]


def tuning_folder(outputs: Path) -> Path:
    """No reader of `outputs` looks into a draft, so these runs are never taken for evidence."""
    return outputs / f"tuning{DRAFT}"


def write_plan(outputs: Path, plan: Plan) -> None:
    content = without_home(plan.model_dump(mode="json"))
    write_json(outputs / FOLDER / f"{plan.name}.json", content, durable=True)


def stored_tuning(outputs: Path, plan: Plan) -> list[Tuned]:
    """What an earlier start of the same study found, if it got that far."""
    return next((own.tuned for own in _read(outputs) if own.name == plan.name), [])


def is_tuning(outputs: Path) -> bool:
    """Whether a study there has begun to tune, and not finished."""
    return any(plan.tuning_seeds and not plan.tuned for plan in _read(outputs))


def plans_beside(runs: Iterable[str]) -> list[Plan]:
    """The plans that lie with these runs' folders or packed files. The latest comes first."""
    sources = {path if path.is_file() else outputs_of(path) for path in map(Path, set(runs))}
    plans = [plan for source in sorted(sources) for plan in _read(source)]
    latest = {plan.name: plan for plan in sorted(plans, key=lambda plan: plan.asked)}
    return sorted(latest.values(), key=lambda plan: -plan.asked)


def pack_plans(packed: Path, plans: list[Plan]) -> None:
    """Adds them to a file of packed runs."""
    if plans:
        with zipfile.ZipFile(packed, "a", zipfile.ZIP_LZMA) as archive:
            archive.writestr(PACKED, encode({"plans": [p.model_dump(mode="json") for p in plans]}))


def _read(source: Path) -> list[Plan]:
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            packed = decode(archive.read(PACKED))["plans"] if PACKED in archive.namelist() else []
        return [Plan.model_validate(plan) for plan in packed]
    plans = []
    for path in sorted((source / FOLDER).glob("[0-9a-f]" * 16 + ".json")):
        try:
            plans.append(Plan.model_validate(read_json(path)))
        except Damaged, ValidationError:
            log.warning(f"{path} is damaged. Copy it again, or repeat its study's command.")
    return plans

"""What a study's tuning found, from its stored plan."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rl_sweeps.store.plans import Arm, Plan, Tuned
from rl_sweeps.stored_settings import as_text


class Tuning(NamedTuple):
    """That of one variant in one environment."""

    arm: Arm
    tuned: Tuned

    @property
    def setting(self) -> str:
        return self.arm.candidates[self.tuned.winner].setting

    @property
    def chosen(self) -> dict[str, Any]:
        return self.arm.candidates[self.tuned.winner].values

    def tried(self, key: str) -> list[Any]:
        """The key's different values, in the order given."""
        return list({as_text(c.values[key]): c.values[key] for c in self.arm.candidates}.values())

    def warnings(self) -> list[str]:
        found = []
        for key, value in self.chosen.items():
            tried = self.tried(key)
            if len(tried) > 1 and all(map(is_number, tried)) and value in (min(tried), max(tried)):
                end, beyond = ("lowest", "lower") if value == min(tried) else ("highest", "higher")
                found.append(
                    f"{self.arm.name} on {self.arm.env} chose {key}={as_text(value)}, the {end} "
                    f"value tried, so a {beyond} one may suit it better."
                )
        return found


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def as_overrides(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={as_text(value)}" for key, value in values.items())


def tunings(plans: Iterable[Plan], settings: Container[str]) -> list[Tuning]:
    """Those whose winners are among the settings. Of several for one winner, the first."""
    found: dict[str, Tuning] = {}
    for plan in plans:
        for tuning in map(Tuning, plan.arms, plan.tuned, strict=False):
            if len(tuning.arm.candidates) > 1 and tuning.setting in settings:
                found.setdefault(tuning.setting, tuning)
    return list(found.values())


def table(found: list[Tuning]) -> pd.DataFrame:
    """A row for each value that each variant tried."""
    rows = [
        [
            *(arm.env, arm.name, as_overrides(candidate.values), len(scores)),
            *(f"{np.mean(scores):,.3f}", "winner" if index == tuned.winner else ""),
        ]
        for arm, tuned in found
        for index, (candidate, scores) in enumerate(zip(arm.candidates, tuned.scores, strict=True))
    ]
    return pd.DataFrame(rows, columns=["Env", "Variant", "Values", "Seeds", "Mean", "Outcome"])

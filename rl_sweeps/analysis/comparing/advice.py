"""What the stored commands tell: whether seeds were added by hand, and how to settle a matter."""

import re
import shlex
from functools import lru_cache
from typing import Any

from rl_sweeps.analysis.comparing import sequential
from rl_sweeps.analysis.comparing.planned import Asked, PlannedPair
from rl_sweeps.store.plans import MOST_SEEDS
from rl_sweeps.stored_settings import as_text


def seeds_were_added(commands: list[str]) -> bool:
    """Whether a setting's commands asked for different sets of seeds.

    One trial run, with the default seed or a single other, shows no verdict and does not count.
    """
    asked = set(map(_seeds_of, commands)) - {""}
    has_trial = any(seeds.isdigit() for seeds in asked)
    return "auto" in asked or len(asked) > (2 if has_trial else 1)


@lru_cache(maxsize=1024)
def _seeds_of(command: str) -> str:
    """As they were typed, or else the experiment that brought them."""
    typed = dict(word.partition("=")[::2] for word in shlex.split(command))
    return typed.get("seed") or typed.get("experiment", "")


def judge_keys(asked: Asked, env: str) -> dict[str, Any]:
    """What was asked of `compare`, as a study takes it."""
    limits = asked.score_range
    limits = limits.get(env) if isinstance(limits, dict) else limits
    keys = {key: getattr(asked, key) for key in ("baseline", "metric", "min_effect", "threshold")}
    keys["score_range"] = None if limits is None else [float(end) for end in limits]
    return {key: value for key, value in keys.items() if value is not None}


def usual_question(metric: str) -> dict[str, Any]:
    """The keys that undo a file's own choice of what to judge."""
    return {"metric": metric, "baseline": None}


def without_a_plan(metric: str) -> dict[str, Any]:
    """The keys that undo an earlier study's plan, for a comparison that it did not make."""
    return usual_question(metric) | {"min_effect": None, "max_seeds": None}


def may_set_the_judge(command: str) -> bool:
    return any(word in command for word in ("experiment=", "--config-dir", "judge."))


def in_folder(command: str, folder: str | None) -> str:
    """Stored commands do not say where their runs went."""
    if not command or folder in (None, "outputs"):
        return command
    return f"{command} {shlex.quote(f'outputs={_typed(folder)}')}"


def more_seeds(pair: PlannedPair) -> int:
    """A limit for the study that follows one that ran out of seeds."""
    arm, comparisons = pair.arm, pair.design.comparisons
    usual = sequential.default_max_seeds(arm.yardstick.limits, arm.min_effect, comparisons)
    return min(MOST_SEEDS, max(usual, 2 * len(pair.seeds)))


def study_command(ours: list[str], theirs: list[str], judge: dict[str, Any]) -> str:
    """The study of two settings, given the commands that ran them. Empty if none can be made."""
    replaced = "seed", *(f"judge.{key}" for key in judge)
    candidates = [_without(line, replaced) for line in ours if line in theirs]
    candidates += [
        words
        for one in ours
        for other in theirs
        if (words := _with_both_buffers(_without(one, replaced), _without(other, replaced)))
    ]
    if not candidates:
        return ""
    keys = [f"judge.{key}={_typed(value)}" for key, value in judge.items()]
    return shlex.join([*candidates[0], "seed=auto", *keys])


def _without(command: str, keys: tuple[str, ...]) -> list[str]:
    return [word for word in shlex.split(command) if word.partition("=")[0] not in keys]


def _with_both_buffers(ours: list[str], theirs: list[str]) -> list[str]:
    """One command for two that differ in their buffers alone."""
    buffers, rests = [], []
    for words in (theirs, ours):
        named = [word.removeprefix("buffer=") for word in words if word.startswith("buffer=")]
        buffers += named[-1].split(",") if named else ["uniform"]
        rests.append([word for word in words if not word.startswith("buffer=")])
    if sorted(rests[0]) != sorted(rests[1]):
        return []
    return [*rests[0], f"buffer={','.join(dict.fromkeys(buffers))}"]


def _typed(value: Any) -> str:
    is_plain = not isinstance(value, str) or re.fullmatch(r"[\w./-]+", value)
    return as_text(value) if is_plain else repr(value)

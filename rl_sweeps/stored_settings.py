"""A stored description, of any release, as flat settings that compare with any other's."""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from rl_sweeps.flatten import flatten
from rl_sweeps.presets import SECTIONS, defaults, preset

BUDGETS = ("schedule.episodes", "schedule.steps")
SHARED_BY_BUFFERS = ("buffer.capacity", "buffer.batch_size")
DESCRIPTION_KEYS = ("setting", "config", "unused", "versions", "sources")
FIRST_VERSION = 1  # of a part that a run's versions do not mention

Description = dict[str, Any]
Settings = dict[str, Any]


def used_settings(description: Description) -> Settings:
    """The settings that bear on a run's result, with its versions and its users' code.

    A key that is newer than the run has its neutral value.
    """
    flat = _section_defaults() | flatten(description["config"])
    flat |= flatten({"version": description["versions"], "source": description["sources"]})
    for key in description["unused"]:
        flat.pop(key, None)
    return flat


def comparable_settings(descriptions: dict[str, Description]) -> dict[str, Settings]:
    """Each one's used settings, and the neutral value of each key that only the others have."""
    found = {setting: used_settings(own) for setting, own in descriptions.items()}
    keys = {key for own in found.values() for key in own if not key.startswith("source.")}
    for setting, own in found.items():
        lacking = keys.difference(own, descriptions[setting]["unused"])
        own |= {key: neutral_value(key) for key in sorted(lacking)}
    return found


@cache
def neutral_value(key: str) -> Any:
    return FIRST_VERSION if key.startswith("version.") else defaults().get(key)


def variant_of(settings: Settings) -> str:
    return "random" if settings["learner.kind"] == "random" else settings["buffer.name"]


def variants_own_keys(settings: Settings) -> set[str]:
    """The keys that make up the variant itself, and not the conditions that it runs under."""
    parts = set(_starting("buffer.", tuple(settings))).difference(SHARED_BY_BUFFERS)
    return parts | variants_code(settings) | set(preset("buffer", settings["buffer.name"]))


def algorithms_own_keys(settings: Settings) -> tuple[str, ...]:
    """The numbers that come with a kind of learner, or with its objective."""
    return _starting("learner.params.", tuple(settings))


def variants_code(settings: Settings) -> set[str]:
    """The keys that say which revision of its sampler and rules a variant ran."""
    keys, every = {"version.sampler"}, tuple(settings)
    for source in _starting("source.", every):
        paths = (str(settings[key]) for key in _starting("buffer.", every))
        if any(path.startswith(source.removeprefix("source.")) for path in paths):
            keys.add(source)
    return keys


@lru_cache(maxsize=256)  # a sweep's settings mostly have the same keys
def _starting(prefix: str, keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if key.startswith(prefix))


def tied_keys(descriptions: Iterable[Description]) -> dict[str, set[str]]:
    """For each setting that has some, the keys that were tuned or swept along with another."""
    found: dict[str, set[str]] = {}
    for description in descriptions:
        if keys := description.get("variant_keys"):
            found.setdefault(description["setting"], set()).update(keys)
    return found


def goal_of(env: dict[str, Any]) -> float | None:
    """The return at which an episode counts as a top-score one."""
    return env.get("top_score") if env.get("threshold") is None else env["threshold"]


def as_text(value: Any) -> str:
    """A value as it would be typed."""
    return _scalar_text(value) if not isinstance(value, list | tuple) else _json_text(value)


@lru_cache(maxsize=4096, typed=True)
def _scalar_text(value: Any) -> str:
    return value if isinstance(value, str) else _json_text(value).removesuffix(".0")


def _json_text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@cache
def _section_defaults() -> Settings:
    return {key: value for key, value in defaults().items() if key.partition(".")[0] in SECTIONS}

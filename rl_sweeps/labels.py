"""Names settings by what differs between them."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from rl_sweeps.config.parsing import parse
from rl_sweeps.config.schema import BUDGETS, Config
from rl_sweeps.flatten import flatten

MOST_KEYS_SHOWN = 3
# The keys that say most about a setting come first.
LEADING = ("learner.kind", *BUDGETS, "learner.lr", "network.hidden")
SHARED_BY_BUFFERS = ("buffer.capacity", "buffer.batch_size")


class Label(NamedTuple):
    env: str
    variant: str  # the buffer's name, or "random"
    condition: str  # what else sets it apart in its environment

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.variant, self.condition)))


def used_settings(description: dict[str, Any], neutral: bool = True) -> dict[str, Any]:
    """The flat settings that bear on a run's result, with versions and users' code.

    Keys that are newer than the run get their neutral values, unless `neutral` leaves those out.
    """
    config = parse(Config, description["config"])
    flat = flatten(config.model_dump(mode="json", exclude_defaults=not neutral))
    flat |= flatten({"version": description["versions"], "source": description["sources"]})
    unused = set(description["unused"])
    return {key: value for key, value in flat.items() if key not in unused}


def label_settings(
    descriptions: dict[str, dict[str, Any]], ignoring: Collection[str] = ()
) -> dict[str, Label]:
    by_env: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for setting, description in descriptions.items():
        used = {k: v for k, v in used_settings(description).items() if k not in ignoring}
        by_env[description["config"]["env"]["name"]][setting] = used
    labels = {}
    for env, settings in by_env.items():
        differences = _differences(settings, _within_variant)
        shown = _telling_keys(differences)
        for setting, own in differences.items():
            parts = [f"{key}={own[key]}" for key in shown if own.get(key, "null") != "null"]
            hidden = sum(key not in shown and value != "null" for key, value in own.items())
            parts += [f"{hidden} other key{'s' * (hidden > 1)}"] * bool(hidden)
            labels[setting] = Label(env, _variant(settings[setting]), ", ".join(parts))
    return labels


def differing_settings(descriptions: dict[str, dict[str, Any]]) -> dict[str, dict[str, str]]:
    """Each setting's values for every key on which those that use it do not all agree."""
    settings = {setting: used_settings(own) for setting, own in descriptions.items()}
    return _differences(settings, lambda key, _: (key, ""))


def seed_ranges(seeds: Iterable[int]) -> str:
    spans = (
        [s for _, s in run] for _, run in groupby(enumerate(sorted(seeds)), lambda p: p[1] - p[0])
    )
    return ", ".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans) or "none"


def _variant(settings: dict[str, Any]) -> str:
    return "random" if settings["learner.kind"] == "random" else settings["buffer.name"]


def _within_variant(key: str, own: dict[str, Any]) -> tuple[str, str]:
    """A key that a variant implies is compared only among that variant's settings."""
    variant = _variant(own)
    of_rule = key.startswith("buffer.") and key not in SHARED_BY_BUFFERS
    of_rule |= key in (f"source.{own.get('buffer.priority')}", f"source.{own.get('buffer.bonus')}")
    of_rule |= (variant, key) == ("lap", "learner.loss")  # the one rule that includes a loss
    return key, variant if of_rule or variant == "random" else ""


def _differences(
    settings: dict[str, dict[str, Any]], scope: Callable[[str, dict[str, Any]], tuple[str, str]]
) -> dict[str, dict[str, str]]:
    """Each setting's values for the keys that vary within their scope."""
    # A free-form key may be absent, which differs from any value. Other keys are just unused.
    free = {k: None for own in settings.values() for k in own if "kwargs." in k or "params." in k}
    texts = {s: {k: _text(v) for k, v in (free | own).items()} for s, own in settings.items()}
    seen = defaultdict(set)
    for setting, own in settings.items():
        for key, text in texts[setting].items():
            seen[scope(key, own)].add(text)
    return {
        setting: {k: text for k, text in texts[setting].items() if len(seen[scope(k, own)]) > 1}
        for setting, own in settings.items()
    }


def _telling_keys(differences: dict[str, dict[str, str]]) -> list[str]:
    """All the keys if they are few. Otherwise just enough to tell the same settings apart."""
    keys = sorted({key for own in differences.values() for key in own})
    keys.sort(key=lambda key: LEADING.index(key) if key in LEADING else len(LEADING))
    if len(keys) <= MOST_KEYS_SHOWN:
        return keys

    def kinds(chosen: list[str]) -> int:
        return len({tuple(own.get(key) for key in chosen) for own in differences.values()})

    shown = [key for key in keys if key in BUDGETS]
    for key in keys:
        if kinds([*shown, key]) > kinds(shown):
            shown = [*shown, key]
    return shown


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).removesuffix(".0")

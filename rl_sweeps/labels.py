"""Names settings by what differs between them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from rl_sweeps.presets import preset
from rl_sweeps.stored_settings import (
    BUDGETS,
    Description,
    Settings,
    algorithms_own_keys,
    as_text,
    comparable_settings,
    variant_of,
    variants_own_keys,
)

MOST_KEYS_SHOWN = 3
# The keys that say most about a setting come first.
LEADING = ("learner.kind", *BUDGETS, "learner.lr", "network.hidden")

Differences = dict[str, dict[str, str]]  # for each setting, some keys and their values as text


class Label(NamedTuple):
    env: str
    variant: str  # the buffer's name, or "random"
    shown: tuple[tuple[str, str], ...] = ()  # the keys and values that set it apart
    unshown: int = 0  # how many more keys differ

    @property
    def condition(self) -> str:
        parts = [f"{key}={value}" if key else value for key, value in self.shown]
        if self.unshown:
            parts.append("1 other key" if self.unshown == 1 else f"{self.unshown} other keys")
        return ", ".join(parts)

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.variant, self.condition)))


def label_settings(descriptions: dict[str, Description]) -> dict[str, Label]:
    """A label for each setting, which no other of its environment has."""
    settings = comparable_settings(descriptions)
    return label_within(environment_names(settings), settings)


def label_within(
    envs: dict[str, str],
    settings: dict[str, Settings],
    ignoring: Collection[str] = (),
    implied: Mapping[str, Collection[str]] | None = None,
) -> dict[str, Label]:
    """Labels the settings that `envs` has. Those that differ in `ignoring` alone get the same.

    `implied` has, for each environment, the keys that go without saying.
    """
    by_env: dict[str, dict[str, Settings]] = defaultdict(dict)
    for setting, env in envs.items():
        by_env[env][setting] = settings[setting]
    labels = {}
    for env, members in by_env.items():
        unsaid = {"env.name", *ignoring, *(implied[env] if implied else ())}
        differences = _differences_by_variant(members, unsaid)
        keys = _telling_keys(differences)
        for setting, own in differences.items():
            values = {key: value for key, value in own.items() if value != "null"}
            shown = tuple((key, values[key]) for key in keys if key in values)
            variant = variant_of(members[setting])
            labels[setting] = Label(env, variant, shown, len(values) - len(shown))
    return labels if ignoring else _told_apart(labels)


def environment_names(settings: dict[str, Settings]) -> dict[str, str]:
    """An environment goes by its name, or by its id where that name is also another's."""
    ids: dict[str, set[str]] = defaultdict(set)
    for own in settings.values():
        shipped = preset("env", own["env.name"]).get("env.id")
        ids[own["env.name"]] |= {own["env.id"], shipped or own["env.id"]}
    names = {}
    for setting, own in settings.items():
        name, env_id = own["env.name"], own["env.id"]
        is_its_own = len(ids[name]) == 1 or preset("env", name).get("env.id") == env_id
        names[setting] = name if is_its_own else env_id
    return names


def differing_settings(settings: dict[str, Settings]) -> Differences:
    """Each setting's values for every key on which those that use it do not all agree."""
    return _differences(settings, {setting: {} for setting in settings}, ())


def seed_ranges(seeds: Iterable[int]) -> str:
    spans = (
        [s for _, s in run] for _, run in groupby(enumerate(sorted(seeds)), lambda p: p[1] - p[0])
    )
    return ", ".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans) or "none"


def _differences_by_variant(settings: dict[str, Settings], ignored: Collection[str]) -> Differences:
    """A variant's own key is compared only among its settings, and so is an algorithm's."""
    scopes = {}
    for setting, own in settings.items():
        variant = variant_of(own)
        keys = own if variant == "random" else variants_own_keys(own)
        algorithm = f"{own['learner.kind']} {own.get('learner.objective')}"
        scopes[setting] = dict.fromkeys(algorithms_own_keys(own), algorithm)
        scopes[setting] |= dict.fromkeys(keys, variant)
    return _differences(settings, scopes, ignored)


def _differences(
    settings: dict[str, Settings], scopes: dict[str, dict[str, str]], ignored: Collection[str]
) -> Differences:
    """Each setting's values for the keys that vary within their scope, if they have one."""
    first: dict[tuple[str, str | None], Any] = {}
    varying = set()
    for setting, own in settings.items():
        scope = scopes[setting]
        for key, value in own.items():
            place = key, scope.get(key)
            other = first.setdefault(place, value)
            is_same = type(value) is type(other) and value == other
            if not is_same and as_text(value) != as_text(other):
                varying.add(place)
    keys = sorted({key for key, _ in varying}.difference(ignored))
    return {
        setting: {
            key: as_text(own[key])
            for key in keys
            if key in own and (key, scopes[setting].get(key)) in varying
        }
        for setting, own in settings.items()
    }


def _telling_keys(differences: Differences) -> list[str]:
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


def _told_apart(labels: dict[str, Label]) -> dict[str, Label]:
    """Where no value shows how two settings differ, their identities do."""
    counts = Counter(labels.values())
    return {
        setting: label._replace(shown=(*label.shown, ("setting", setting)))
        if counts[label] > 1
        else label
        for setting, label in labels.items()
    }

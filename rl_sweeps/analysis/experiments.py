"""Decides which settings make up one experiment. Tables, figures and verdicts all follow it.

An experiment is what one command asked for, with whatever has been added to it since: more
variants, environments, or values of a key that it sweeps. docs/reference/compare.md has the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from rl_sweeps.labels import Label
from rl_sweeps.stored_settings import BUDGETS, Settings, as_text, neutral_value, variants_own_keys

# Curves can be held against each other only where these agree.
PROTOCOL = (*BUDGETS, "schedule.eval_every")
# These say which environment or which revision of the code it was, and not what was tried.
NOT_CONDITIONS = (
    *("env.name", "env.id", "env.compiled", "env.top_score", "env.threshold"),
    *("version.", "source."),
)

Conditions = frozenset[tuple[str, str]]


class Trial(NamedTuple):
    """What decides a setting's experiment."""

    setting: str
    env: str
    variant: str
    protocol: tuple[str, ...]
    conditions: Conditions  # those that are not at their defaults


class Outline(NamedTuple):
    """What a group of settings covers."""

    places: frozenset[tuple[str, tuple[str, ...]]]  # environments, each with its protocol
    variants: frozenset[str]
    fixed: Conditions
    swept: frozenset[str]


def find_experiments(
    labels: dict[str, Label], settings: dict[str, Settings], commands: dict[str, list[str]]
) -> list[list[str]]:
    """The settings of each experiment, in the order of `labels`."""
    trials = [_trial(setting, label, settings[setting]) for setting, label in labels.items()]
    # SciPy's DisjointSet would do, but takes longer to import than all of this takes to run.
    joined = {setting: setting for setting in labels}  # each one's group, by one of its members
    members = {setting: [setting] for setting in labels}

    def join(groups: Iterable[list[Trial]]) -> None:
        for group in groups:
            names = dict.fromkeys(joined[trial.setting] for trial in group)
            *others, largest = sorted(names, key=lambda name: len(members[name]))
            for other in others:
                joined.update(dict.fromkeys(members[other], largest))
                members[largest] += members.pop(other)

    def groups() -> list[list[Trial]]:
        return _grouped(trials, lambda trial: joined[trial.setting])

    asked_together = list(_asked_together(trials, commands))
    join(asked_together)
    join(_grouped(trials, lambda trial: trial.conditions))

    # A sweep compares settings by itself. What was asked for piecemeal may be adding to one.
    in_sweeps = {joined[own[0].setting] for own in asked_together if _compares(own)}
    sweeps = [(_outline(own), own) for own in groups() if joined[own[0].setting] in in_sweeps]
    pieces = [own for own in groups() if joined[own[0].setting] not in in_sweeps]
    alike: dict[Hashable, list[Trial]] = defaultdict(list)
    for outline, own in sweeps:
        alike[outline.places, outline.fixed, outline.swept] += own
    join(alike.values())
    homeless = []
    for piece in pieces:
        if host := _host(_outline(piece), sweeps):
            join([[host[0], *piece]])
        else:
            homeless += piece
    join(_grouped(homeless, lambda trial: (trial.env, trial.protocol)))
    return [[trial.setting for trial in own] for own in groups()]


def _trial(setting: str, label: Label, values: Settings) -> Trial:
    changed = {key for key, value in values.items() if value != neutral_value(key)}
    keys = (k for k in changed - variants_own_keys(values) if not k.startswith(NOT_CONDITIONS))
    conditions = {(key, as_text(values[key])) for key in keys}
    if label.variant == "random":  # it has too few settings to be like one on another environment
        conditions.add(("env.name", label.env))
    protocol = tuple(as_text(values.get(key)) for key in PROTOCOL)
    return Trial(setting, label.env, label.variant, protocol, frozenset(conditions))


def _grouped(trials: list[Trial], key: Callable[[Trial], Hashable]) -> list[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return list(groups.values())


def _asked_together(trials: list[Trial], commands: dict[str, list[str]]) -> Iterable[list[Trial]]:
    """Each command's settings. One that repeats a comparison on several budgets is split."""
    by_command = defaultdict(list)
    for trial in trials:
        for command in commands[trial.setting]:
            by_command[command].append(trial)
    for own in by_command.values():
        places = Counter((trial.env, trial.protocol) for trial in own)
        if len({env for env, _ in places}) < len(places) < len(own):
            yield from _grouped(own, lambda trial: trial.protocol)
        else:
            yield own


def _compares(trials: list[Trial]) -> bool:
    return len({trial.env for trial in trials}) < len(trials)


def _outline(trials: list[Trial]) -> Outline:
    fixed = frozenset.intersection(*(trial.conditions for trial in trials))
    return Outline(
        frozenset((trial.env, trial.protocol) for trial in trials),
        frozenset(trial.variant for trial in trials),
        fixed,
        frozenset(key for trial in trials for key, _ in trial.conditions - fixed),
    )


def _host(piece: Outline, sweeps: list[tuple[Outline, list[Trial]]]) -> list[Trial] | None:
    """The nearest sweep to which a piece adds new variants, or new values of what it sweeps."""
    hosts = []
    for sweep, trials in sweeps:
        departures = {key for key, _ in piece.fixed ^ sweep.fixed} - sweep.swept
        is_new = piece.variants.isdisjoint(sweep.variants)
        if piece.places <= sweep.places and (is_new or not departures):
            hosts.append((len(departures), trials))
    return min(hosts, key=lambda host: host[0])[1] if hosts else None

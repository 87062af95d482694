"""Lays overrides over the files: a key wins over a group, and a group over any preset."""

import copy
from typing import Any

from rl_sweeps.config.composer import Composer, is_group, picks
from rl_sweeps.config.grid import Overrides, Removal
from rl_sweeps.config.schema import RULE_KEYS
from rl_sweeps.errors import UserError
from rl_sweeps.flatten import flatten
from rl_sweeps.presets import SECTIONS
from rl_sweeps.presets import preset as shipped
from rl_sweeps.stored_settings import BUDGETS

DEFAULT_PRIORITY = "rl_sweeps.replay.rules.own"


def setting_tree(
    composer: Composer, swept: Overrides, typed: Overrides
) -> tuple[dict[str, Any], set[str]]:
    """One setting with its references still in it, and the keys that could not be removed."""
    tree = composer.files(picks([*swept, *typed]), dict([*swept, *typed]).get("learner.kind"))
    _check_sections(tree)
    choices = tree["hydra"]["choices"]
    sources = [
        composer.base_values("schedule"),
        composer.group_values("schedule", choices["schedule"]),
        composer.own_values("schedule", choices["schedule"]),
        flatten(tree),
        composer.own_values("experiment", choices["experiment@_global_"]),
    ]
    preset = composer.files({"env": choices["env"]})["env"]
    named_id = preset["id"] if tree["env"].get("name") == preset.get("name") else tree["env"]["id"]

    groups = _group_layers(composer, choices, swept, typed)
    for group, values in groups.items():
        sources.append(values)
        if group in picks(typed):
            sources.append(composer.own_values(group, choices[group]))
    keys = [[pair for pair in layer if not is_group(pair[0])] for layer in (swept, typed)]
    sources += [flatten(dict(layer)) for layer in keys]
    absent = set()
    for layer in (*(list(values.items()) for values in groups.values()), *keys):
        for key, value in layer:
            if not isinstance(value, Removal):
                put(tree, key, value)
            elif not _remove(tree, key, value):
                absent.add(key)
        _check_sections(tree)
        if "env.name" in dict(layer):
            named_id = tree["env"].get("id")
    for key, value in _budgets(sources, dict([*swept, *typed])).items():
        put(tree, key, value)
    _name_env(tree["env"], choices["env"], named_id)
    _settle_buffer(tree["buffer"], choices["buffer"])
    if tree["learner"].get("params"):
        _drop_orphaned_params(tree, choices["learner"], flatten(dict([*swept, *typed])))
    return tree, absent


def _group_layers(
    composer: Composer, choices: dict[str, Any], swept: Overrides, typed: Overrides
) -> dict[str, dict[str, Any]]:
    """What the typed groups set, in order. A swept group ranks among them as if it were typed."""
    layers: dict[str, dict[str, Any]] = {}
    for group in SECTIONS:
        if group in picks(typed):
            layers[group] = composer.group_values(group, choices[group])
        # What a buffer's file sets in other sections is part of its method, however it was chosen.
        elif layers and choices[group] and (group in picks(swept) or group == "buffer"):
            contested = {key for values in layers.values() for key in values}
            values = composer.group_values(group, choices[group])
            layers[group] = {key: value for key, value in values.items() if key in contested}
    return layers


def _name_env(env: dict[str, Any], choice: str, named_id: Any) -> None:
    """A name belongs to the id that it was given for. Any other id is its own name."""
    env_id = str(env.get("id"))
    if env.get("id") != named_id:
        env["name"] = env_id
    env.setdefault("name", env_id if "${" in env_id else choice)  # a reference may be swept


def _settle_buffer(buffer: dict[str, Any], choice: str | None) -> None:
    rules = [buffer[key] for key in RULE_KEYS if buffer.get(key)]
    name = "uniform"
    if buffer.get("sampler") is None:
        buffer["sampler"] = "proportional" if rules else "uniform"
        name = str(rules[0]) if rules else name
    if buffer.get("priority") is None:
        buffer["priority"] = DEFAULT_PRIORITY
    buffer.setdefault("name", choice or name)


def _drop_orphaned_params(tree: dict[str, Any], choice: str, overrides: dict[str, Any]) -> None:
    """The numbers in a built-in learner's file are for its own kind and objective."""
    ours, now = shipped("learner", choice), flatten({"learner": tree["learner"]})
    owners = ours.keys() & {"learner.kind", "learner.objective"}
    if any(now.get(key) != ours[key] for key in owners):
        for key, value in ours.items():
            if key.startswith("learner.params.") and key not in overrides and now.get(key) == value:
                del tree["learner"]["params"][key.removeprefix("learner.params.")]


def _budgets(sources: list[dict[str, Any]], overrides: dict[str, Any]) -> dict[str, Any]:
    """The last source to give a budget lifts the other, unless it gives both. So does a null."""

    def is_lifted(value: Any) -> bool:
        return value is None or isinstance(value, Removal)

    last = [s for s in sources if not all(is_lifted(s.get(key)) for key in BUDGETS)][-1]
    lifted = {key for key, value in overrides.items() if is_lifted(value)}
    return {key: None if key in lifted else last.get(key) for key in BUDGETS}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return copy.deepcopy(new)


def _key_in(node: Any, name: str) -> Any:
    """A list's index, or a mapping's key, which YAML may have read as a number."""
    if isinstance(node, list):
        return range(len(node))[int(name)]
    return next((key for key in node.keys() if str(key) == name), name)  # noqa: SIM118


def put(tree: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    node: Any = tree
    try:
        for name in parents:
            place = _key_in(node, name)
            node = node[place] if isinstance(node, list) else node.setdefault(place, {})
        place = _key_in(node, last)
        node[place] = _merged(node[place] if isinstance(node, list) else node.get(place), value)
    except AttributeError, TypeError, ValueError, IndexError:
        raise UserError(f"There is no setting {key}.") from None


def _remove(tree: dict[str, Any], key: str, removal: Removal) -> bool:
    """False if it was not there."""
    node: Any = tree
    try:
        for name in key.split("."):
            parent, place = node, _key_in(node, name)
            node = parent[place]
    except AttributeError, LookupError, ValueError:
        return False
    if removal.only_if is not None and node != removal.only_if:
        raise UserError(f"Cannot remove {key}={removal.only_if}, as it is {node}.")
    del parent[place]
    return True


def _check_sections(tree: dict[str, Any]) -> None:
    for section in SECTIONS:
        if tree[section] is None:
            raise UserError(f"A file has '{section}:' with nothing under it. Remove that line.")
        if not isinstance(tree[section], dict):
            raise UserError(
                f"A file says '{section}: {tree[section]}', but {section} holds settings. To "
                f"choose one, put '- override /{section}: {tree[section]}' under 'defaults:'."
            )
    if not isinstance(tree.setdefault("lookup", {}), dict):
        raise UserError("lookup must map names to your own tables.")

"""Lays overrides over the files: a key wins over a group, and a group over any preset."""

import copy
from typing import Any

from rl_sweeps.config.composer import SECTIONS, Composer, is_group
from rl_sweeps.config.schema import BUDGETS
from rl_sweeps.errors import UserError
from rl_sweeps.flatten import flatten


def setting_values(
    composer: Composer, swept: dict[str, Any], typed: dict[str, Any]
) -> dict[str, Any]:
    """The values of one setting, given what its experiment sweeps and what was typed."""
    tree = composer.files(swept | typed)
    _check_sections(tree)
    choices = tree["hydra"]["choices"]
    sources = [
        composer.base_values("schedule"),
        composer.group_values("schedule", choices["schedule"]),
        composer.own_values("schedule", choices["schedule"]),
        flatten(tree),
        composer.own_values("experiment", choices["experiment@_global_"]),
        _keys(swept),
    ]
    overrides = [_keys(swept)]
    for group in filter(typed.__contains__, SECTIONS):
        overrides.append(composer.group_values(group, choices[group]))
        sources += [overrides[-1], composer.own_values(group, choices[group])]
    sources.append(flatten(_keys(typed)))
    for values in (*overrides, _keys(typed)):
        for key, value in values.items():
            _put(tree, key, value)
    _check_sections(tree)
    for key, value in _budgets(sources, swept | typed).items():
        _put(tree, key, value)
    tree["env"].setdefault(
        "name", str(tree["env"]["id"]) if choices["env"] == "gym" else choices["env"]
    )
    tree["buffer"].setdefault("name", choices["buffer"])
    hydra = tree.pop("hydra")  # its references make sense only inside a launched job
    values = composer.resolve(tree)
    del values["lookup"]  # only what was read from it bears on a run
    return values | {"hydra": hydra}


def _budgets(sources: list[dict[str, Any]], overrides: dict[str, Any]) -> dict[str, Any]:
    """The last source to give a budget lifts the other, unless it gives both. So does a null."""
    last = [s for s in sources if any(s.get(key) is not None for key in BUDGETS)][-1]
    return {key: None if overrides.get(key, True) is None else last.get(key) for key in BUDGETS}


def _keys(overrides: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in overrides.items() if not is_group(key)}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return copy.deepcopy(new)


def _put(tree: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    node: Any = tree
    try:
        for name in parents:
            node = node[int(name)] if isinstance(node, list) else node.setdefault(name, {})
        if isinstance(node, list):
            node[int(last)] = _merged(node[int(last)], value)
        else:
            node[last] = _merged(node.get(last), value)
    except (AttributeError, TypeError, ValueError, IndexError):
        raise UserError(f"There is no setting {key}.") from None


def _check_sections(tree: dict[str, Any]) -> None:
    for section in SECTIONS:
        if not isinstance(tree[section], dict):
            raise UserError(
                f"A file says '{section}: {tree[section]}', but {section} holds settings. To "
                f"choose one, put '- override /{section}: {tree[section]}' under 'defaults:'."
            )

"""The YAML files that come with rl_sweeps, as flat settings, read without Hydra or the schema."""

from functools import cache
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from rl_sweeps.flatten import flatten

_PACKAGE = Path(__file__).parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
SECTIONS = ("env", "network", "schedule", "learner", "buffer")  # in their order of precedence


@cache
def defaults() -> dict[str, Any]:
    """Every key's default. For a key that a release added, that is its neutral value."""
    top = {key: value for key, value in _read(CONF / "config.yaml").items() if key != "defaults"}
    flat = flatten(top | {name: _read(CONF / "base" / f"{name}.yaml") for name in SECTIONS})
    # An auto is worked out before a run is stored, so a run that lacks the key had no value.
    return {key: None if value == "auto" else value for key, value in flat.items()}


@cache
def preset(group: str, name: str) -> dict[str, Any]:
    """What a group's file sets, with the files that it extends. Nothing if it is not ours."""
    if name not in _files(group):
        return {}
    tree = _read(_files(group)[name])
    settings: dict[str, Any] = {}
    for parent in tree.pop("defaults", []):
        if isinstance(parent, str):
            settings |= preset(group, parent.removeprefix(f"/{group}/"))
    sets_whole_sections = group in tree or group not in SECTIONS
    return settings | flatten(tree if sets_whole_sections else {group: tree})


@cache
def _files(group: str) -> dict[str, Path]:
    paths = (CONF / group).rglob("*.yaml")
    return {path.relative_to(CONF / group).with_suffix("").as_posix(): path for path in paths}


def _read(path: Path) -> Any:
    return OmegaConf.to_container(OmegaConf.load(path))

"""Hands Hydra the user's YAML files, as people save and type them."""

import io
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.sources_registry import SourcesRegistry
from hydra.plugins.config_source import ConfigLoadError, ConfigResult
from omegaconf import OmegaConf

from rl_sweeps.config.references import allow_composed_keys
from rl_sweeps.presets import SECTIONS

# The keys under these are names of the user's own, which may have dots in them.
FREE_FORM = ("kwargs", "lookup", "params", "additional_parameters")


class UsersFiles(FileConfigSource):
    """Also reads a byte-order mark, comments above `# @package`, and keys such as `learner.lr`."""

    @staticmethod
    def scheme() -> str:
        return "rlsweeps"

    def load_config(self, config_path: str) -> ConfigResult:
        file = Path(self.path, self._normalize_file_name(config_path))
        if not file.exists():
            raise ConfigLoadError(f"Config not found : {file}")
        text = file.read_text(encoding="utf-8-sig")
        stream = io.StringIO(allow_composed_keys(text))
        stream.name = str(file)  # for YAML's errors
        values = OmegaConf.to_container(OmegaConf.load(stream))
        if not isinstance(values, dict):
            raise ValueError(f"{file} must hold keys and values, not a list.")
        if config_path.startswith("experiment/") and isinstance(values.get("defaults"), list):
            values["defaults"] = _with_overrides(values["defaults"])
        packages = [line for line in text.splitlines() if line.lstrip("# ").startswith("@package")]
        return ConfigResult(
            config=OmegaConf.create(_nested(values, file)),
            path=f"{self.scheme()}://{self.path}",
            provider=self.provider,
            header=self._get_header_dict("\n".join(packages)),
        )


def _with_overrides(defaults: list[Any]) -> list[Any]:
    """In an experiment, `schedule: x` can only mean `override /schedule: x`, which comes last."""
    others, overrides = [], []
    for entry in defaults:
        key = next(iter(entry)) if isinstance(entry, dict) and len(entry) == 1 else ""
        group = str(key).removeprefix("override ").removeprefix("/")
        if group in (*SECTIONS, "seed"):
            overrides.append({f"override /{group}": entry[key]})
        else:
            others.append(entry)
    return [*others, *overrides]


def _nested(values: dict[Any, Any], file: Path) -> dict[Any, Any]:
    tree: dict[Any, Any] = {}
    for key, value in values.items():
        name, dot, rest = str(key).partition(".")
        if dot:
            value = {rest: value}
        if isinstance(value, dict) and (dot or not name.endswith(FREE_FORM)):
            value = _nested(value, file)
        _add(tree, name, value, f"{file} sets {key} twice.")
    return tree


def _add(tree: dict[Any, Any], key: Any, value: Any, clash: str) -> None:
    if key not in tree:
        tree[key] = value
    elif isinstance(value, dict) and isinstance(tree[key], dict):
        for name, item in value.items():
            _add(tree[key], name, item, clash)
    else:
        raise ValueError(clash)


SourcesRegistry.instance().register(UsersFiles)

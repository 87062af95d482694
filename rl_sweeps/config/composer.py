"""Composes the YAML files with Hydra."""

import copy
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import GrammarParseError, OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from rl_sweeps.config.grid import Overrides, quoted
from rl_sweeps.config.yaml_files import UsersFiles
from rl_sweeps.errors import UserError, did_you_mean, require
from rl_sweeps.flatten import flatten
from rl_sweeps.presets import CONF, SECTIONS

GROUPS = (*SECTIONS, "seed", "experiment")

Compositions = dict[tuple[str | None, ...], dict[str, Any]]  # by config name and overrides


def is_group(key: str) -> bool:
    return key in GROUPS or key.startswith("hydra/")


def picks(overrides: Overrides) -> dict[str, Any]:
    """Those that choose files."""
    return {key: value for key, value in overrides if is_group(key)}


def check_hydra_key(key: str) -> None:
    """The same goes for a typed key and for one in a file."""
    if re.match(r"hydra[./](?!launcher\b|mode$)", key):
        raise UserError(f"{key} has no effect here. Use outputs=DIR, or --config-dir DIR.")


def sweep_in(files: dict[str, Any]) -> list[str]:
    """What the composed files sweep, as overrides."""
    params = files["hydra"]["sweeper"]["params"]
    if not isinstance(params, dict | None):
        raise UserError("hydra.sweeper.params must map each key to its values.")
    for key, values in (params or {}).items():
        if isinstance(values, dict) or (isinstance(values, list) and key in SECTIONS):
            raise UserError(
                f"hydra.sweeper.params.{key} must be values between commas, with a whole key to "
                "each line, as in buffer.batch_size: 32,64"
            )
    return [f"{key}={values}" for key, values in (params or {}).items()]


def _hydra_settings(hydra: dict[str, Any]) -> dict[str, Any]:
    """Less the sweep, and what Hydra fills in itself."""
    own = "hydra.sweeper.params", "hydra.runtime.", "hydra.overrides.", "hydra.job.override_dirname"
    return {k: v for k, v in flatten(hydra, "hydra.").items() if not k.startswith(own)}


@lru_cache(maxsize=1)
def _built_in_compositions(contents: tuple[tuple[Path, bytes], ...]) -> Compositions:
    """Hydra is slow, so a program's sweeps share these until one of the files changes."""
    return {}


class Composer:
    """Reads each combination of files once, so edits during a sweep do not reach it."""

    def __init__(self, config_dirs: Sequence[str | Path] = ()) -> None:
        version.setbase("1.3")
        self.folders = [CONF]
        search_path = create_config_search_path(str(CONF))
        for folder in dict.fromkeys(Path(d).expanduser().resolve() for d in config_dirs):
            if folder != CONF.resolve():
                self._check_folder(folder)
                self.folders.append(folder)
                search_path.prepend(
                    "user", f"{UsersFiles.scheme()}://{folder}", SearchPathQuery("schema")
                )
        self.loader = ConfigLoaderImpl(search_path)
        self.parser = OverridesParser.create(config_loader=self.loader)
        self._read = cache(self.loader.repository.load_config)
        self.options = cache(self._options)
        self._composed: Compositions = {}
        if self.folders == [CONF]:
            contents = tuple((file, file.read_bytes()) for file in CONF.rglob("*.yaml"))
            self._composed = _built_in_compositions(contents)

    def _check_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(f"The config folder {folder} does not exist.")
        for other in self.folders:
            for file in other.rglob("*.yaml"):
                twin = folder / file.relative_to(other)
                if twin.exists():
                    raise UserError(f"{twin} has the same name as {file}. Rename it.")

    def _options(self, group: str) -> list[str]:
        return sorted(
            file.relative_to(folder / group).with_suffix("").as_posix()
            for folder in self.folders
            for file in (folder / group).rglob("*.yaml")
        )

    def load(self, config_name: str | None, overrides: Sequence[str]) -> DictConfig:
        with self.explaining(overrides):
            return self.loader.load_configuration(
                config_name, list(overrides), RunMode.RUN, from_shell=False
            )

    def _compose(self, config_name: str | None, *overrides: str) -> dict[str, Any]:
        key = (config_name, *overrides)
        if key not in self._composed:
            tree: Any = OmegaConf.to_container(self.load(config_name, overrides))
            hydra = tree["hydra"]
            if config_name == "config" and len(self.folders) > 1:
                self._check_hydra_settings(hydra)
            tree["hydra"] = {name: hydra[name] for name in ("launcher", "sweeper")}
            tree["hydra"]["choices"] = hydra["runtime"]["choices"]
            self._composed[key] = tree
        return copy.deepcopy(self._composed[key])

    @cached_property
    def _default_hydra_settings(self) -> dict[str, Any]:
        tree: Any = OmegaConf.to_container(self.load("config", []))
        return _hydra_settings(tree["hydra"])

    def _check_hydra_settings(self, hydra: dict[str, Any]) -> None:
        for key, value in _hydra_settings(hydra).items():
            if value != self._default_hydra_settings.get(key):
                check_hydra_key(key)

    def _choose(self, group: str, option: Any) -> str:
        if str(option).startswith("submitit"):
            require("submitit", "slurm", f"{group}={option}")
        if group in GROUPS and str(option) not in self.options(group):
            raise UserError(self._no_such_option(group, str(option)))
        for file in (folder / group / f"{option}.yaml" for folder in self.folders):
            if file.is_file() and not file.read_bytes().strip():
                raise UserError(f"{file} is empty.")
        return f"{'experiment@_global_' if group == 'experiment' else group}={quoted(str(option))}"

    def _no_such_option(self, group: str, option: str) -> str:
        for folder in self.folders:
            for suffix in (".yml", ".yaml.txt", ".YAML"):
                if (misnamed := folder / group / (option + suffix)).exists():
                    return f"Hydra reads only files that end in .yaml. Rename {misnamed}."
        options = self.options(group)
        hint = did_you_mean(option, options) or self._other_ways(group, option)
        return f"There is no {group}={option}. The choices are {', '.join(options)}.{hint}"

    def _other_ways(self, group: str, option: str) -> str:
        if group == "seed":
            return " Or give numbers, as in seed=0,1,2 or 'seed=range(8)'."
        if self.folders == [CONF]:
            return " Your own files need --config-dir."
        return f" Your own would be {self.folders[-1] / group / option}.yaml."

    def files(self, options: dict[str, Any], typed_kind: Any = None) -> dict[str, Any]:
        """What the files say, given the option chosen for some groups, and any `learner.kind`."""
        chosen = [self._choose(group, option) for group, option in sorted(options.items())]
        tree = self._compose("config", *chosen)
        if (launcher := tree["hydra"]["choices"]["hydra/launcher"]) != "basic":
            chosen.append(f"base/launcher@hydra.launcher={launcher}")
        kind = isinstance(tree["learner"], dict) and tree["learner"].get("kind")
        if typed_kind in self.options("base/kinds"):
            kind = typed_kind
        if kind in self.options("base/kinds"):
            chosen.append(f"base/kinds@_global_={kind}")
        return self._compose("config", *chosen)

    def base_values(self, section: str) -> dict[str, Any]:
        return flatten(self._compose(f"base/{section}")["base"], f"{section}.")

    def group_values(self, group: str, option: Any) -> dict[str, Any]:
        """The keys that one group's file sets. An environment's preset is left out."""
        if group == "env":  # its defaults list overrides groups that only the full config has
            base = self.base_values("env")
            values = {
                f"env.{key}": value for key, value in self.files({"env": option})["env"].items()
            }
            return {key: value for key, value in values.items() if value not in (base.get(key), {})}
        tree = self._compose(None, "+" + self._choose(group, option))
        del tree["hydra"]
        return flatten(tree)

    def own_values(self, group: str, option: str | None) -> dict[str, Any]:
        """The keys in one file itself, without those of the files that it builds on."""
        file = self._read(f"{group}/{option}")
        if file is None:
            return {}
        is_global = group == "experiment" or file.header["package"] == "_global_"
        values: Any = OmegaConf.to_container(file.config)
        return flatten(values, "" if is_global else f"{group}.")

    def users_keys(self, choices: dict[str, Any]) -> list[str]:
        """The keys that the user's own files set, among those chosen."""
        options = {group: choices[group] for group in SECTIONS}
        options["experiment"] = choices["experiment@_global_"]
        return [
            key
            for group, option in options.items()
            if any((folder / group / f"{option}.yaml").is_file() for folder in self.folders[1:])
            for key in self.own_values(group, option)
        ]

    @contextmanager
    def explaining(self, overrides: Sequence[str]) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield
        except MissingConfigException as error:
            group, _, option = (error.missing_cfg_file or "").rpartition("/")
            if group in GROUPS:
                raise UserError(self._no_such_option(group, option)) from None
            cause = str(error).partition("Config search path")[0]
            raise UserError(" ".join(cause.split())) from None
        except (HydraException, OmegaConfBaseException, YAMLError, ValueError, OSError) as error:
            files = " ".join(overrides).replace("@_global_", "").replace("'", "") or "the config"
            raise UserError(f"Cannot compose {files}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    if isinstance(error, MarkedYAMLError) and (mark := error.problem_mark):
        lines = Path(mark.name).read_text(encoding="utf-8").split("\n")
        # A repr shows tabs and no-break spaces. The fault is often on the line before.
        text = "\n".join(lines[max(0, mark.line - 1) : mark.line + 1])
        return f"{mark.name}, line {mark.line + 1}: {error.problem}, at {text!r}."
    if isinstance(error, UnicodeDecodeError):
        return "a file is not in UTF-8. Save it in that encoding."
    cause = " ".join(str(error).partition("full_key:")[0].split())
    if isinstance(error, GrammarParseError):
        return f"the ${{...}} in {error.full_key} is malformed ({cause})."
    return cause.replace("is not Optional", "needs a value")

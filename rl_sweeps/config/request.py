"""Expands overrides into the runs that they ask for."""

import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from rl_sweeps.config.checks import Checker
from rl_sweeps.config.composer import Composer, check_hydra_key, is_group, picks
from rl_sweeps.config.former_identity import continued
from rl_sweeps.config.grid import (
    Grid,
    Overrides,
    Removal,
    check_size,
    combinations,
    parse_grid,
    size,
    tied_values,
    ties,
)
from rl_sweeps.config.identity import Setting
from rl_sweeps.config.lookups import LookupCheck
from rl_sweeps.config.parsing import parse
from rl_sweeps.config.precedence import setting_tree
from rl_sweeps.config.references import Resolved, filled_in, fingerprints, resolve, value_of
from rl_sweeps.config.schema import Judge, Options, Study, Tune
from rl_sweeps.config.seeds import AUTO, Seeds, parse_seeds
from rl_sweeps.config.variant_keys import with_variant_keys
from rl_sweeps.errors import UserError, concealed, did_you_mean, one_line
from rl_sweeps.flatten import flatten
from rl_sweeps.presets import SECTIONS
from rl_sweeps.store.home_paths import without_home

ONE_VALUE = "applies to the whole sweep, so it takes one value."


class Entry(NamedTuple):
    """A setting's part in a study."""

    setting: Setting
    judge: Judge
    untuned: str  # the same for the settings among which tuning chooses
    tuned: dict[str, Any]


@dataclass(frozen=True)
class Request:
    settings: list[tuple[Setting, list[int]]]  # each with its seeds
    options: Options
    launcher: str  # Hydra's name for it
    launcher_config: dict[str, Any]
    ignored: list[str]  # keys that the user gave and no setting uses
    command: str  # that asks for the same runs anywhere
    entries: list[Entry]
    tune: Tune
    adds_seeds: bool  # if so, each setting has only its first seed here

    @property
    def is_study(self) -> bool:
        return self.adds_seeds or bool(self.tune.keys)

    @property
    def outputs(self) -> Path:
        return _outputs(self.options)


def _outputs(options: Options) -> Path:
    return Path(options.outputs).expanduser().absolute()


def expand(
    overrides: Sequence[str], config_dirs: Sequence[str | Path] = (), multirun: bool = True
) -> Request:
    concealed.clear()
    try:
        return _expand(overrides, config_dirs, multirun)
    except UserError as error:
        if concealed:  # the error, or the one that caused it, may quote a variable's text
            raise UserError(one_line(error)) from None
        raise


def _expand(overrides: Sequence[str], config_dirs: Sequence[str | Path], multirun: bool) -> Request:
    composer = Composer(config_dirs)
    typed = _checked_grid(composer, overrides)
    multirun |= any(key == "hydra.mode" and values == ["MULTIRUN"] for key, values in typed)
    sweep, runs = _Sweep(composer), 0
    for swept, own, seed_values, tied in _plans(composer, typed, multirun):
        seeds = seed_values and parse_seeds(composer, seed_values)
        check_size(runs + size(swept + own) * (len(seeds) if isinstance(seeds, list) else 1))
        for pairs in combinations(swept + own):
            runs += sweep.add(pairs[: len(swept)], pairs[len(swept) :], seeds, tied)
            check_size(runs)
    return sweep.request(_command(overrides, config_dirs))


def _checked_grid(composer: Composer, overrides: Sequence[str]) -> Grid:
    grid = parse_grid(composer.parser, overrides)
    for key, values in grid:
        check_hydra_key(key)
        is_of_sweep = key in Options.model_fields or re.match(r"hydra|(judge|tune|together)\b", key)
        if len(values) > 1 and is_of_sweep:
            is_list = key in ("together", "tune.keys", "judge.score_range")
            hint = f" Put a list in brackets: '{key}=[A,B]'." if is_list else ""
            raise UserError(f"{key} {ONE_VALUE}{hint}")
        if isinstance(values[0], Removal) and (is_group(key) or key == "hydra"):
            if key != "experiment":
                raise UserError(f"~{key} would leave no {key}. Choose another with {key}=NAME.")
            values[0] = None
    return grid


def _plans(
    composer: Composer, typed: Grid, multirun: bool
) -> Iterator[tuple[Grid, Grid, list[Any] | None, list[list[str]]]]:
    """For each typed choice of files: what they sweep, what else is typed, seeds and tied keys.

    Seeds stay away from Hydra, which would compose each.
    """
    groups = {key: values for key, values in typed if is_group(key)}
    typed_seeds = groups.pop("seed", None)
    keys = [(key, values) for key, values in typed if not is_group(key)]
    for chosen in combinations(list(groups.items())):
        chosen = [pair for pair in chosen if pair != ("experiment", None)]
        files = composer.files(dict(chosen))
        swept = _checked_grid(composer, _sweep_in(files))
        several = [key for key, values in typed if len(values) > 1]
        if several and not (multirun or swept):
            raise UserError(
                f"{several[0]} has several values: add -m to sweep them, or write a list as [a,b]."
            )
        given = {"seed", *groups}
        for key, values in keys:  # a mapping replaces only the keys that it holds
            given.update(*(flatten({key: value}) for value in values))
        kept = [(key, values) for key, values in swept if key not in given]
        own = [(group, [option]) for group, option in chosen] + keys
        tied = ties(dict(kept + keys).get("together", [files["together"]])[0])
        for pinned in tied_values(kept + typed, tied):
            if all(pinned.get(group, option) == option for group, option in chosen):
                seeds = typed_seeds or dict(swept).get("seed")
                yield _pin(kept, pinned), _pin(own, pinned), seeds, tied


def _pin(grid: Grid, pinned: dict[str, Any]) -> Grid:
    return [(key, [pinned[key]] if key in pinned else values) for key, values in grid]


def _sweep_in(files: dict[str, Any]) -> list[str]:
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


class _Sweep:
    """Gathers checked settings."""

    def __init__(self, composer: Composer) -> None:
        self.composer, self.check, self.lookups = composer, Checker(), LookupCheck(composer)
        self.settings: dict[str, tuple[Setting, dict[int, None]]] = {}
        self.entries: list[Entry] = []
        self.options: Any = None
        self.tune: Any = None
        self.adds_seeds: bool | None = None
        self.hydra: dict[str, Any] = {}
        self.is_used: dict[str, bool] = {}  # of each key that the user gave

    def add(
        self, swept: Overrides, typed: Overrides, asked: Seeds | None, tied: list[list[str]]
    ) -> int:
        """Returns the number of its runs."""
        overrides = [*swept, *typed]
        self._check_files(picks(overrides), picks(typed))
        tree, absent = setting_tree(self.composer, swept, typed)
        self.hydra = tree.pop("hydra")  # its references make sense only inside a launched job
        asked = asked or parse_seeds(self.composer, [value_of(tree, "seed")])
        seeds = asked if isinstance(asked, list) else [0]
        tree["seed"] = seeds[0]
        resolved = resolve(tree, seeds[0])
        study = self._study(resolved, adds_seeds=asked == AUTO)
        if self.adds_seeds:
            seeds = [study.judge.first_seed]
        tuned = _tuned_values(study.tune, overrides, tied)
        # The first of the tied keys is what is swept, and the others only follow it.
        following = [key for _, *others in tied for key in others]
        setting = with_variant_keys(self._setting(resolved, seeds), [*tuned, *following])
        untuned = repr([pair for pair in overrides if pair[0] not in tuned])
        self.entries.append(Entry(setting, study.judge, untuned, tuned))
        self.settings.setdefault(setting.folder, (setting, {}))[1].update(dict.fromkeys(seeds))

        given = [key for name, value in overrides for key in flatten({name: value})]
        set_here = flatten({k: v for k, v in overrides if not isinstance(v, Removal)})
        self.lookups.see(tree, seeds[0], resolved, set_here)
        unused = absent.union(setting.description["unused"], self._idle_study_keys())
        for key in [*given, *self.composer.users_keys(self.hydra["choices"])]:
            if "." in key or key in absent:
                self.is_used[key] = self.is_used.get(key, False) or key not in unused
        return len(seeds)

    def _study(self, resolved: Resolved, adds_seeds: bool) -> Study:
        study = parse(Study, {key: resolved.values.get(key) for key in Study.model_fields})
        if self.tune not in (None, study.tune):
            raise UserError(f"tune {ONE_VALUE}")
        if self.adds_seeds not in (None, adds_seeds):
            raise UserError(f"seed={AUTO} applies to the whole sweep, or to none of it.")
        self.tune, self.adds_seeds = study.tune, adds_seeds
        return study

    def _idle_study_keys(self) -> list[str]:
        idle = [] if self.tune.keys else ["tune.seeds"]
        if self.adds_seeds:
            return idle
        of_seeds = ["baseline", "min_effect", "max_seeds", "first_seed"]
        return idle + [
            f"judge.{key}" for key in (of_seeds if self.tune.keys else Judge.model_fields)
        ]

    def _check_files(self, chosen: dict[str, Any], typed: dict[str, Any]) -> None:
        files = self.composer.files(chosen)
        self.lookups.see_files(files)
        if chosen != typed:
            for override in set(_sweep_in(files)) - set(_sweep_in(self.composer.files(typed))):
                raise UserError(
                    f"A file that is itself swept sweeps {override}. Move that to the experiment."
                )

    def _setting(self, resolved: Resolved, seeds: list[int]) -> Setting:
        apart = "seed", "together", *Study.model_fields
        values = {key: value for key, value in resolved.values.items() if key not in apart}
        options = parse(Options, {key: values.pop(key, None) for key in Options.model_fields})
        if self.options not in (None, options):
            differing = next(key for key, value in options if value != getattr(self.options, key))
            raise UserError(f"{differing} {ONE_VALUE}")
        self.options = options
        setting = self.check(values)
        if not resolved.per_run:
            return continued(setting, _outputs(options))
        config = resolved.as_written(setting.config)
        for seed in seeds if config.lookup else seeds[:1]:  # a table may lack a seed's entry
            filled_in(config, seed)
        return replace(setting, config=config, sources=setting.sources | fingerprints(config))

    def request(self, command: str) -> Request:
        launcher = self.hydra["choices"]["hydra/launcher"]
        if launcher == "basic" and len(self.hydra["launcher"]) > 1:
            raise UserError("Settings under hydra.launcher need hydra/launcher=submitit_slurm.")
        ignored = [key for key, is_used in self.is_used.items() if not is_used]
        options = self.options
        if options.debug:  # such a run may round differently, or be changed in the debugger
            options = options.model_copy(update={"outputs": tempfile.mkdtemp(prefix="debug-")})
        return Request(
            [(setting, list(seeds)) for setting, seeds in self.settings.values()],
            options,
            launcher,
            self.hydra["launcher"],
            ignored + self.lookups.unread(),
            command,
            self.entries,
            self.tune,
            bool(self.adds_seeds),
        )


def _tuned_values(tune: Tune, overrides: Overrides, tied: list[list[str]]) -> dict[str, Any]:
    """Those of the tuned keys, and of any that go with them."""
    given = dict(overrides)
    keys = [*tune.keys, *(key for own in tied if set(own) & set(tune.keys) for key in own)]
    for key in keys:
        if key not in given:
            hint = did_you_mean(key, given) or f" List them, as in {key}=a,b,c."
            raise UserError(f"tune.keys names {key}, which has no values to try.{hint}")
        if key in ("env", "buffer", "experiment") or isinstance(given[key], Removal):
            raise UserError(f"{key} cannot be tuned, as it says what is compared.")
    return {key: given[key] for key in keys}


def _command(overrides: Sequence[str], config_dirs: Sequence[str | Path]) -> str:
    """Less what says only where and how to run."""
    local = re.compile(rf"\W*(hydra|({'|'.join(Options.model_fields)})\s*=)")
    folders = [word for folder in config_dirs for word in ("--config-dir", str(folder))]
    kept = [override for override in overrides if not local.match(override)]
    return shlex.join(["python", "-m", "rl_sweeps", "-m", *without_home([*folders, *kept])])

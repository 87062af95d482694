"""Checks a sweep's settings one by one, and gathers them into a request."""

import tempfile
from dataclasses import replace
from typing import Any

from rl_sweeps.config.checks import Checker
from rl_sweeps.config.composer import Composer, picks, sweep_in
from rl_sweeps.config.former_identity import continued
from rl_sweeps.config.grid import (
    Overrides,
    Removal,
)
from rl_sweeps.config.identity import Setting
from rl_sweeps.config.lookups import LookupCheck
from rl_sweeps.config.parsing import parse
from rl_sweeps.config.precedence import setting_tree
from rl_sweeps.config.references import Resolved, filled_in, fingerprints, resolve, value_of
from rl_sweeps.config.request import Entry, Request
from rl_sweeps.config.schema import Judge, Options, Study, Tune
from rl_sweeps.config.seeds import AUTO, Seeds, parse_seeds
from rl_sweeps.errors import UserError, did_you_mean
from rl_sweeps.flatten import flatten

ONE_VALUE = "applies to the whole sweep, so it takes one value."


class Collector:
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
        setting = self._setting(resolved, seeds).with_variant_keys([*tuned, *following])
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
            nested = set(sweep_in(files)) - set(sweep_in(self.composer.files(typed)))
            if nested:
                raise UserError(
                    f"A file that is itself swept sweeps {min(nested)}. "
                    "Move that to the experiment."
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
            return continued(setting, options.folder)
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

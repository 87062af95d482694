"""Fills in ${...} references.

Most are filled in once per setting. Those that read the seed or a variable of the process's
environment stay in the config as written, so that all seeds are one setting and no variable's text
is stored. Each run fills them in for itself.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel
lazy from omegaconf import OmegaConf
lazy from omegaconf.resolvers import oc

from rl_sweeps.config.parsing import parse
from rl_sweeps.config.schema import Config
from rl_sweeps.config.section import plain_types
from rl_sweeps.errors import UserError, conceal, did_you_mean

SEED = "${seed}"
FINGERPRINT_ROUNDS = 200_000  # slow enough to make guessing a short secret dear

Place = tuple[Any, ...]  # the keys and indices that lead to a value

_reads: ContextVar[set[str]] = ContextVar("reads")


@dataclass
class Resolved:
    values: dict[str, Any]  # all filled in, for one seed
    per_run: dict[Place, str] = field(default_factory=dict)  # as written
    tables: dict[str, Any] = field(default_factory=dict)  # of `lookup`, which those read

    def as_written(self, config: Config) -> Config:
        """A config that was made from the values, with the per-run references put back."""
        values = config.model_dump() | {"lookup": self.tables}
        for place, text in self.per_run.items():
            _at(values, place[:-1])[place[-1]] = text
        return parse(Config, values)


def resolve(tree: dict[str, Any], seed: int) -> Resolved:
    """`tree` is a setting as composed. Its `lookup` is left out of the values."""
    settings = {key: value for key, value in tree.items() if key != "lookup"}
    if "${" not in repr(settings):
        return Resolved(settings)
    reader = _Reader(tree, seed)
    per_run: dict[Place, str] = {}

    def fill(value: Any, place: Place) -> Any:
        if isinstance(value, dict):
            return {key: fill(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [fill(item, (*place, index)) for index, item in enumerate(value)]
        if not (isinstance(value, str) and "${" in value):
            return value
        result, reads = reader.read(place)
        if not reads and isinstance(result, dict | list):  # it stands for a whole table
            return fill(result, place)
        if _is_argument(place) and (reads or "${" in repr(result)):
            per_run[place] = reader.simplified(value)
        elif reads:
            _check_shared(place, reads)
        return reader.read(place, whole=True)[0]

    values = fill(settings, ())
    return Resolved(values, per_run, _tables(tree.get("lookup") or {}, list(per_run.values())))


def value_of(tree: dict[str, Any], key: str) -> Any:
    """One top-level value, before the seed is known."""
    if "${" not in repr(tree[key]):
        return tree[key]
    return _Reader(tree, None).read((key,), whole=True)[0]


def filled_in(config: Config, seed: int) -> Config:
    """The config of one run."""
    values = config.model_dump()
    if "${" not in repr(values):
        return config
    reader = _Reader(values, seed)
    for place in list(_places(values, ())):
        if _is_argument(place):
            _at(values, place[:-1])[place[-1]] = reader.read(place, whole=True)[0]
    return parse(Config, values | {"lookup": {}})


def fingerprints(config: Config) -> dict[str, str]:
    """For each variable that a run will read, a digest that tells its values apart."""
    values = config.model_dump()
    del values["env"]["play_kwargs"]  # no result depends on them
    names = re.findall(r"""\$\{\s*oc\.env\s*:[\s'"\\]*(\w+)(\$?)""", repr(values))
    return {
        _reference(variable): _fingerprint(variable, value)
        for variable, value in sorted(os.environ.items() if names else ())
        if any(variable.startswith(name) if more else variable == name for name, more in names)
    }


@cache
def _fingerprint(name: str, value: str) -> str:
    secret, salt = os.fsencode(value), os.fsencode(name)
    return hashlib.pbkdf2_hmac("sha256", secret, salt, FINGERPRINT_ROUNDS).hex()[:12]


def allow_composed_keys(text: str) -> str:
    """OmegaConf cannot read ${a.b${c}}, nor a key that is a number, so our resolver does."""
    return re.sub(r"\$\{(?=\w[\w.]*\$\{)", "${rl_sweeps.key:", text)


class _Reader:
    """Resolves values with OmegaConf, and notes whether they read the seed or a variable."""

    def __init__(self, tree: dict[str, Any], seed: int | None) -> None:
        self.omega = _omegaconf()
        tree = _rewritten(tree)
        if seed is not None:
            tree["seed"] = f"${{rl_sweeps.seed:{seed}}}"
        try:
            self.root = self.omega.create(tree)
        except Exception as error:
            raise UserError(_explain(error, getattr(error, "full_key", "a value"))) from None

    def read(self, place: Place, whole: bool = False) -> tuple[Any, set[str]]:
        """A table comes with its own references unresolved, unless it is asked for `whole`."""
        reads: set[str] = set()
        _reads.set(reads)
        try:
            value = _at(self.root, place)
            if self.omega.is_config(value):
                value = self.omega.to_container(value, resolve=whole)
        except Exception as error:  # a resolver may raise anything
            raise UserError(_explain(error, _dotted(place))) from None
        return value, reads

    def simplified(self, text: str) -> str:
        """With the plain references that are the same for every run filled in."""

        def fill(match: re.Match[str]) -> str:
            keys = [int(key) if key.isdigit() else key for key in match[1].split(".")]
            value, reads = self.read(tuple(keys))
            is_plain = isinstance(value, str | int | float) and "${" not in str(value)
            return str(value) if is_plain and not reads else match[0]

        text = text.replace("${rl_sweeps.env:", "${oc.env:")
        return re.sub(r"(?<!\\)\$\{(\w[\w.]*)\}", fill, text)


def _rewritten(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rewritten(item) for item in value]
    if isinstance(value, str) and "${" in value:
        return re.sub(r"(?<!\\)\$\{\s*oc\.env\s*:", "${rl_sweeps.env:", allow_composed_keys(value))
    return value


@cache
def _omegaconf() -> Any:
    # Hydra's launchers pickle every resolver, so these must not be closures.
    resolvers: dict[str, Any] = {"seed": _read_seed, "env": _read_variable, "key": _read_key}
    for name, resolver in resolvers.items():
        OmegaConf.register_new_resolver(f"rl_sweeps.{name}", resolver, replace=True)
    return OmegaConf


def _read_seed(value: int) -> int:
    _reads.get().add(SEED)
    return value


def _read_variable(name: str, *default: Any) -> str | None:
    _reads.get().add(_reference(name))
    conceal(os.environ.get(name, ""), _reference(name))
    return oc.env(name, *default)


def _read_key(path: str, _root_: Any) -> Any:
    node = _root_
    for name in path.split("."):
        keys = range(len(node)) if _omegaconf().is_list(node) else node
        known = {str(each): each for each in keys}
        if name not in known:
            raise LookupError(f"there is no {path}.{did_you_mean(name, known)}")
        node = node[known[name]]
    return node


def _explain(error: Exception, key: str) -> str:
    cause = str(error).partition("full_key:")[0].rpartition("while resolving interpolation: ")[2]
    cause = " ".join(cause.split()).strip('"')
    if type(error).__name__ == "GrammarParseError":
        cause = f"its ${{...}} is malformed ({cause}). Write \\${{ for those two characters."
    return f"Cannot fill in {key}: {cause}"


def _is_argument(place: Place) -> bool:
    """Whether it is handed as it is to the user's environment, wrapper or network."""
    if place[:2] == ("env", "wrappers"):
        return len(place) > 3 and place[3] != "_target_"
    return len(place) > 2 and str(place[1]).endswith("kwargs") and place[0] != "lookup"


def _check_shared(place: Place, reads: set[str]) -> None:
    """Any other value is the same for all seeds, and is stored."""
    key = _dotted(place)
    if SEED in reads:
        raise UserError(
            f"{key} reads {SEED}, but all seeds share it. Only a single argument of an "
            "environment, wrapper or network can differ by seed, such as env.kwargs.NAME."
        )
    if _holds_text(place):
        raise UserError(
            f"{key} is stored with each run, so it cannot come from {min(reads)}. Type its "
            f"value, or let the shell do so: {key}=$NAME."
        )


def _holds_text(place: Place) -> bool:
    kind: Any = Config
    for name in place:
        if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
            break
        if name not in kind.model_fields:  # an option of the sweep, or a typo
            return False
        kind = kind.model_fields[name].annotation
    kinds = plain_types(kind)
    return bool(kinds & {str, Any}) or any(issubclass(each, BaseModel) for each in kinds)


def _tables(lookup: dict[str, Any], texts: list[str]) -> dict[str, Any]:
    """Those that the texts read, directly or through each other."""
    tables: dict[str, Any] = {}
    for text in texts:
        for name in re.findall(r"\blookup\.([\w-]*)", text):
            for key in [key for key in lookup if key.startswith(name) and key not in tables]:
                tables[key] = lookup[key]
                texts.append(repr(lookup[key]))
    return tables


def _places(value: Any, place: Place) -> Iterator[Place]:
    """Of the texts that hold a reference."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places(item, (*place, key))
    elif isinstance(value, str) and "${" in value:
        yield place


def _at(tree: Any, place: Place) -> Any:
    for key in place:
        tree = tree[key]
    return tree


def _dotted(place: Place) -> str:
    return ".".join(map(str, place))


def _reference(variable: str) -> str:
    return f"${{oc.env:{variable}}}"

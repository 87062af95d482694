"""Tells the runs of the code, or the tuning, that was last asked for from older ones."""

from collections import defaultdict
from collections.abc import Iterable

from rl_sweeps.analysis.results import Results
from rl_sweeps.store.code_versions import Sources
from rl_sweeps.stored_settings import as_text

Values = frozenset[tuple[str, str]]  # keys, each with its value as text


def superseded(
    results: Results, asked: dict[str, float], same_code: Iterable[tuple[Sources, Sources]]
) -> dict[str, str]:
    """The settings of older versions, each with the dotted path of the code that was edited.

    `asked` has the time of each one's last request, if known. Other experiments have no say.
    """
    todays = {
        (path, digest): sources.get(path)
        for former, sources in same_code
        for path, digest in former.items()
    }
    by_path: dict[str, dict[str, str]] = defaultdict(dict)
    for setting, description in results.descriptions.items():
        for path, digest in description["sources"].items():
            if _is_code(path):
                by_path[path][setting] = todays.get((path, digest)) or digest

    older = {}
    for path, digests in by_path.items():
        if len(set(digests.values())) == 1:
            continue
        places = defaultdict(list)
        for setting in digests:
            places[results.experiments[setting], results.labels[setting].env].append(setting)
        for settings in places.values():
            last = max(asked.get(setting, 0) for setting in settings)
            latest = {digests[setting] for setting in settings if asked.get(setting, 0) == last}
            redone = {_but_for_code(results, s) for s in settings if digests[s] in latest}
            for setting in settings:
                # With no time, it may be 0.1.0's digest of the same code, unless it was run anew.
                is_known = setting in asked or _but_for_code(results, setting) in redone
                if digests[setting] not in latest and is_known:
                    older[setting] = path
    return older


def retuned(results: Results) -> dict[str, str]:
    """The winners that a later tuning of the same keys replaced, and nothing else asked for.

    An older study stays whole in an environment where it has a variant that was not tuned again.
    """
    plans = [plan for plan in results.plans if plan.tuning_seeds]  # from the latest
    tuned: set[Values] = set()
    replaced: set[str] = set()
    needed: set[str] = set()
    for plan in plans:
        by_env: dict[str, dict[Values, str]] = defaultdict(dict)
        for setting in filter(results.labels.__contains__, plan.settings):
            by_env[results.labels[setting].env][_but_for_tuning(results, setting)] = setting
        for own in by_env.values():
            (replaced if own.keys() <= tuned else needed).update(own.values())
            tuned.update(own)
    commands = {plan.command for plan in plans}
    older = (s for s in replaced - needed if commands.issuperset(results.commands[s]))
    return dict.fromkeys(older, "the tuning")


def _but_for_tuning(results: Results, setting: str) -> Values:
    tuned, values = results.tied.get(setting, ()), results.settings[setting].items()
    return frozenset((key, as_text(value)) for key, value in values if key not in tuned)


def _is_code(source: str) -> bool:
    """The others are environment variables, whose values are settings like any other."""
    return not source.startswith("${")


def _but_for_code(results: Results, setting: str) -> Values:
    values = results.settings[setting].items()
    return frozenset((key, as_text(v)) for key, v in values if not key.startswith("source."))

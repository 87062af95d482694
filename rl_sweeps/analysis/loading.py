"""Finds the runs in folders and packed files."""

import logging
from functools import partial
from os import PathLike
from pathlib import Path

from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.analysis.results import Results
from rl_sweeps.analysis.versions import retuned, superseded
from rl_sweeps.errors import UserError
from rl_sweeps.store.archive import read_archive
from rl_sweeps.store.code_versions import Sources
from rl_sweeps.store.copies import Requested, Stored, distinct_requests, distinct_results
from rl_sweeps.store.survey import Survey
from rl_sweeps.stored_settings import tied_keys

log = logging.getLogger(__name__)

Source = Results | str | PathLike[str]


def load(
    folder: str | Path = "outputs", *others: str | Path, all_versions: bool = False
) -> Results:
    """The runs at or below these folders, or in these files that `pack` wrote.

    Where code was edited or a tuning redone, only `all_versions` keeps the older runs.
    """
    stored: list[Stored] = []
    requested: list[Requested] = []
    commands: list[tuple[str, str]] = []
    same_code: list[tuple[Sources, Sources]] = []
    reading = partial(with_progress, doing="Reading folders")
    for source in (Path(each).expanduser() for each in (folder, *others)):
        found = read_archive(source) if source.is_file() else Survey(source, reading)
        if not found.stored and not found.requested:
            raise no_runs(source)
        stored += found.stored
        requested += found.requested
        commands += found.commands
        same_code += found.same_code

    stored = distinct_results(stored)
    ended = {(record["setting"], record["seed"]) for record, _ in stored}
    missing = distinct_requests(
        (files, request)
        for files, request in requested
        if (request["setting"], files.seed) not in ended
    )
    requests = [request for _, request in requested]
    results = Results(stored, dict(missing), commands, tied_keys(requests))
    timed = sorted((own["asked"], own["setting"]) for own in requests if "asked" in own)
    results.superseded = superseded(results, {setting: time for time, setting in timed}, same_code)
    results.superseded = retuned(results) | results.superseded
    return results if all_versions or not results.superseded else _latest(results)


def as_results(source: Source) -> Results:
    return source if isinstance(source, Results) else load(Path(source))


def _latest(results: Results) -> Results:
    latest = results.only(results.labels.keys() - results.superseded.keys())
    paths = ", ".join(sorted(set(results.superseded.values())))
    note = (
        f"Runs of older versions of {paths} are left out: {results.size - latest.size:,}. "
        "Show them with --all-versions, or remove them with forget --older."
    )
    log.warning(note)
    latest.notes.append(note)
    return latest


def no_runs(folder: Path) -> UserError:
    if not folder.exists() and folder != Path("outputs"):
        return UserError(f"{folder} does not exist.")
    return UserError(
        f"There are no finished runs in {folder}. Make some with: make demo, "
        "or: python -m rl_sweeps experiment=demo"
    )

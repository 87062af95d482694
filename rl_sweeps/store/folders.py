"""The folders beside the runs, and the way through them."""

import logging
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from rl_sweeps.store.files import DRAFT

log = logging.getLogger(__name__)

WANDB = "wandb"  # its client makes one of the same name inside, full of links to its logs


def analysis_folder(source: Path) -> Path:
    """What is made from a file of packed runs goes with the default outputs, under its name."""
    return Path("outputs", "analysis", source.stem) if source.is_file() else source / "analysis"


def outputs_of(run: Path) -> Path:
    """The outputs folder in which a run's own folder lies."""
    return run.parent.parent.parent


def cluster_folder(outputs: Path, sweep_name: str) -> Path:
    return outputs / "cluster" / sweep_name


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder at or below `top` once, with its files' names. Links are followed, last."""
    real_top = top.resolve()
    seen = {str(above) for above in real_top.parents}  # a link back up is a loop, not more runs
    waiting = deque([(top, str(real_top))] if top.is_dir() else [])
    while waiting:
        folder, real = waiting.popleft()
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except FileNotFoundError:
            continue  # a sweep has just tidied it away
        except PermissionError:
            log.warning(f"Left out {folder}, which you may not read.")
            continue
        names = []
        for entry in entries:
            if entry.name.endswith(DRAFT) or entry.name == folder.name == WANDB:
                continue
            if entry.is_symlink():
                link = Path(entry.path)
                if link.is_dir():
                    waiting.append((link, str(link.resolve())))
                elif link.exists():
                    names.append(entry.name)
                elif not entry.name.startswith("."):  # editors' locks are such links
                    log.warning(f"Left out {link}, a link that leads nowhere.")
            elif entry.is_dir():
                waiting.appendleft((folder / entry.name, f"{real}{os.sep}{entry.name}"))
            else:
                names.append(entry.name)
        yield folder, names

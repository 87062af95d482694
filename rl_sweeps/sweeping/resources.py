"""What runs need, and how many of them fit this machine at once."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import loky
import psutil

from rl_sweeps.config.identity import Setting
from rl_sweeps.errors import UserError
from rl_sweeps.sweeping.job import Job, distinct_settings
lazy from rl_sweeps.networks.pytorch.modules import gpu_sizes

MB = 10**6
GPU_SHARE = 1200 * MB  # a worker's CUDA context, and a small network's passes
CUDA_LIBRARIES = 800 * MB  # in the host's memory
OWN_GROUPS, ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 2 and 1 of Linux's control groups, by the controller that each names.
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


class Gpu(NamedTuple):
    name: str  # in CUDA_VISIBLE_DEVICES
    memory: int


def show_bytes(size: float) -> str:
    return f"{size / MB:,.0f} MB" if size < 1000 * MB else f"{size / MB / 1000:,.1f} GB"


def gpus_for(setting: Setting) -> list[Gpu]:
    """Those that its runs would use on this machine."""
    if setting.config.learner.backend != "torch":
        return []
    sizes, visible = gpu_sizes(setting.config), os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",") if visible else map(str, range(len(sizes)))
    return [Gpu(name.strip(), size) for name, size in zip(names, sizes, strict=False)]


def gpu_places(settings: list[Setting]) -> list[Gpu]:
    """A GPU for each worker that fits, taking them in turn. None if no run would use one."""
    gpus = max(map(gpus_for, settings), key=len)
    rooms = [[gpu] * max(1, gpu.memory // GPU_SHARE) for gpu in gpus]
    return [gpu for turn in zip_longest(*rooms) for gpu in turn if gpu]


def memory_needed(setting: Setting, gpu_elsewhere: bool = False) -> int:
    """An estimate of a worker's peak, in bytes."""
    total = sum(recipe.memory() for recipe in setting.recipes)
    on_a_gpu = setting.config.learner.backend == "torch" and (gpu_elsewhere or gpus_for(setting))
    return total + CUDA_LIBRARIES if on_a_gpu else total


def seconds_needed(setting: Setting) -> float:
    return sum(recipe.seconds() for recipe in setting.recipes)


def seconds_of_each(jobs: list[Job]) -> list[float]:
    seconds = {setting.folder: seconds_needed(setting) for setting in distinct_settings(jobs)}
    return [seconds[job.setting.folder] for job in jobs]


def memory_available() -> int:
    return min([psutil.virtual_memory().available, *_memory_limits()])


def _memory_limits() -> Iterator[int]:
    """A container's or a Slurm job's, which may be on this process's group or on one above it."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller in LIMIT_FILES:
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                file = ALL_GROUPS / controller / folder / LIMIT_FILES[controller]
                with suppress(OSError, ValueError):  # it may be missing, or say "max"
                    yield int(file.read_text())


def count_workers(settings: list[Setting], runs: int, asked: int | None) -> tuple[int, str]:
    """How many workers to start, and the reason if that is fewer than expected."""
    cores, available = loky.cpu_count(), memory_available()
    threads, needed = max(s.config.threads for s in settings), max(map(memory_needed, settings))
    if threads > cores:
        raise UserError(f"threads is {threads}, but there are only {cores} cores.")
    sizes = f"needs about {show_bytes(needed)} of memory, and {show_bytes(available)} is available"
    if needed > available:
        raise UserError(f"A run {sizes}. Lower buffer.capacity, the network's size or the budget.")
    limits = {f"there are {cores} cores": cores // threads, f"each {sizes}": available // needed}
    if places := gpu_places(settings):
        total = show_bytes(sum(gpu.memory for gpu in set(places)))
        limits[f"each needs about {show_bytes(GPU_SHARE)} of the {total} on GPUs"] = len(places)
    wanted, reason = min(asked or cores // threads, runs), min(limits, key=limits.__getitem__)
    if wanted <= limits[reason]:
        return wanted, ""
    return limits[reason], f"Using {limits[reason]} of {wanted} workers, since {reason}."

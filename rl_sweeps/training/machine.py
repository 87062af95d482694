"""Where a run was computed."""

import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import llvmlite.binding

from rl_sweeps.config.schema import Config

SIMULATORS = ("box2d-py", "mujoco", "MinAtar")  # those of our extras


@cache
def cpu_model() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text() if info.exists() else "")
    return f"{named[1] if named else platform.machine()} ({llvmlite.binding.get_host_cpu_name()})"


@cache
def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def library_versions(config: Config) -> dict[str, str | None]:
    names = ["rl_sweeps", "numpy", "numba", "llvmlite"]
    if config.learner.backend == "torch":
        names.append("torch")
    if not config.env.compiled:
        names += ["gymnasium", *SIMULATORS]
    return {"python": platform.python_version()} | {name: _version(name) for name in names}

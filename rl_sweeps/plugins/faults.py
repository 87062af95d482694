"""Names the plugin behind an error, which compiled code raises with no traceback."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from rl_sweeps.compiled import Part
from rl_sweeps.config.own_modules import is_own_file
from rl_sweeps.errors import Diverged, UserError, one_line

# What to do about the usual errors, by a pattern in their messages.
HINTS = {
    r"as an integer|must be integers|valid indices|range.*float64": "A setting arrives as a float "
    "unless its argument is annotated, as in `window: int`.",
    r"astype": "Write .astype(np.int64), not .astype(int).",
    r"'axis'|keepdims": "Of the reductions only `sum` takes an axis, so loop over the rows.",
}

RUNNING = np.zeros(1, np.int64)  # the number of the plugin that is running, or 0
_labels = [""]


def number_of(label: str) -> int:
    if label not in _labels:
        _labels.append(label)
    return _labels.index(label)


@contextmanager
def naming_the_plugin(when: Callable[[], str], compiled: bool) -> Iterator[None]:
    RUNNING[0] = 0
    try:
        yield
    except Exception as error:  # the user's own code may raise anything
        if not (label := _labels[RUNNING[0]]):
            raise
        if isinstance(error, Diverged):
            raise Diverged(f"{label} {error}") from error
        advice = " debug=true shows the line." if compiled else ""
        raise UserError(f"{label} failed {when()}: {explain(error)}{advice}") from error


@contextmanager
def on_trial(path: str, made_up: str, compiled: bool) -> Iterator[None]:
    """Any fault becomes one line."""
    when = f"when it was tried on {made_up}"
    try:
        with naming_the_plugin(lambda: when, compiled), np.errstate(all="ignore"):
            yield
    except Diverged as error:
        raise UserError(f"{error} {when}.") from error
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise UserError(
            f"{path} cannot be compiled: {explain(error)} Keep to the NumPy that Numba supports."
        ) from error


def explain(error: Exception) -> str:
    """The cause, the user's line that it is about, and what to do if that is known."""
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    cause = one_line(error)
    if isinstance(error, NumbaError | UnsupportedBytecodeError):
        cause = _numba_cause(report)
        places += re.findall(r'File "(.+?)", line (\d+)', report)[:1]
    elif isinstance(error, AttributeError) and isinstance(error.obj, Part):
        known = [name for name in dir(error.obj) if not (name[0] == "_" or hasattr(Part, name))]
        cause = f"there is no .{error.name}, only {', '.join(known)}"
    own = [(Path(file), line) for file, line in places if _is_users_file(Path(file))]
    where = f" ({own[-1][0].name}, line {own[-1][1]})" if own else ""
    hints = [hint for pattern, hint in HINTS.items() if re.search(pattern, report)]
    return " ".join([f"{cause.rstrip(':.')}{where}.", *hints[:1]])


def _is_users_file(file: Path) -> bool:
    file = file.resolve()
    return (
        file.is_file() and is_own_file(file) and not file.is_relative_to(Path(__file__).parents[1])
    )


def _numba_cause(report: str) -> str:
    """The most specific of its many causes."""
    innermost = report.rpartition("Failed in nopython mode pipeline")[2].partition(")\n")[2]
    lines = [line.strip(" ->") for line in (innermost or report).splitlines() if line.strip()]
    if lines[0].startswith("No implementation"):
        return f"there is no {lines[1]}"
    if lines[0].startswith("Resolution failure"):
        return "a method does not take these arguments"
    return lines[0]

"""One progress display for a whole sweep: a bar on a screen, and sparse lines elsewhere."""

import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from tqdm import tqdm

from rl_sweeps.errors import UserError
from rl_sweeps.sweeping.job import Job, Outcome
from rl_sweeps.sweeping.resources import seconds_of_each

LINE_SECONDS = 60
BAR_SECONDS = 0.25


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


class Display:
    def __init__(self, jobs: list[Job]) -> None:
        self.total, self.ended_count = len(jobs), 0
        self.failures: dict[Job, str] = {}
        self._said: set[str] = set()
        self._progress = {job: _position(job.files.progress()) for job in jobs}
        self._parts = _parts_of_the_work(jobs)
        self._share = sum(self._parts[job] * share for job, (share, _) in self._progress.items())
        self._first_share = self._share
        self._steps = 0
        on_screen = sys.stderr.isatty() or "ipykernel" in sys.modules
        layout = "{percentage:3.0f}%|{bar}| {desc}"
        self._bar = tqdm(total=1.0, disable=not on_screen, bar_format=layout, dynamic_ncols=True)
        self._period = BAR_SECONDS if on_screen else LINE_SECONDS
        self._start = self._looked = self._shown = time.monotonic()

    def ended(self, job: Job, outcome: Outcome) -> None:
        self.ended_count += 1
        steps = self._progress[job][1]
        if outcome.state == "stored":
            with suppress(OSError, UserError):  # deleted since, which the sweep's end reports
                record = job.files.result.record()
                steps = record["summary"]["steps"]
                self._say_once(record["engine"])
                if record["cause"]:
                    say(f"{record['status'].capitalize()}: {job.name}: {record['cause']}.")
        else:
            self.failures[job] = outcome.cause
            log = f" Log: {job.files.log}" if job.files.log.exists() else ""
            say(f"Failed: {job.name}: {outcome.cause.rstrip('.')}.{log}")
        self._move(job, 1.0, steps)

    def watch(self, running: Iterable[Job]) -> None:
        now = time.monotonic()
        if now - self._looked < BAR_SECONDS:
            return
        self._looked = now
        for job in running:
            if progress := job.files.progress():
                self._move(job, *_position(progress))
                for note in progress["notes"]:
                    self._say_once(note)
        if now - self._shown >= self._period:
            self._shown = now
            self._show()

    def close(self) -> None:
        if not self._bar.disable:
            self._show()
        self._bar.close()

    def _move(self, job: Job, share: float, steps: int) -> None:
        old_share, old_steps = self._progress[job]
        self._share += self._parts[job] * (share - old_share)
        self._steps += max(0, steps - old_steps)
        self._progress[job] = share, max(steps, old_steps)

    def _show(self) -> None:
        elapsed, gained = time.monotonic() - self._start, self._share - self._first_share
        left = elapsed * max(0.0, 1 - self._share) / gained if gained > 0 else None
        line = (
            f"{self.ended_count}/{self.total} runs, {self._steps / elapsed:,.0f} steps/s, "
            f"{'?' if left is None else tqdm.format_interval(left)} left"
        )
        if self._bar.disable:
            say(line)
        else:
            self._bar.n = min(1.0, max(0.0, self._share))
            self._bar.set_description_str(line)

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            say(message)


def _parts_of_the_work(jobs: list[Job]) -> dict[Job, float]:
    """They add up to 1. If all runs weighed the same, a quick one would promise an early end."""
    seconds = seconds_of_each(jobs)
    total = sum(seconds)
    return {job: own / total for job, own in zip(jobs, seconds, strict=True)}


def _position(progress: dict[str, float]) -> tuple[float, int]:
    return progress.get("share", 0.0), int(progress.get("steps", 0))

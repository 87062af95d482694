"""Streams a run's series to TensorBoard."""

import math
from contextlib import suppress
from pathlib import Path

lazy from tensorboard.summary import Writer

from rl_sweeps.store.files import replacing


class TensorboardLog:
    def __init__(self, folder: Path) -> None:
        self.writer, self.count_file = Writer(str(folder)), folder / "points.txt"
        # A resumed run adds a file, which a TensorBoard that is open goes on to.
        self.written = 0
        with suppress(FileNotFoundError, ValueError):
            self.written = int(self.count_file.read_text())

    def catch_up(self, series: list[dict[str, float]]) -> None:
        if len(series) <= self.written:
            return
        for point in series[self.written :]:
            for name in ("return", "loss", "mean_q", "epsilon"):
                if not math.isnan(point[name]):
                    self.writer.add_scalar(name, point[name], int(point["step"]))
        self.written = len(series)
        self.writer.flush()
        with replacing(self.count_file) as file:
            file.write(str(self.written).encode())

    def close(self) -> None:
        self.writer.close()

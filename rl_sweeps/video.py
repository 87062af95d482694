"""Films an episode as MP4 or GIF."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
lazy import imageio_ffmpeg

from rl_sweeps.errors import UserError, require

GIF_FILTERS = "fps=12,scale='min(360,iw)':-1,split[a][b];[a]palettegen=32[p];[b][p]paletteuse=none"
FORMATS: dict[str, dict[str, Any]] = {
    ".mp4": {"macro_block_size": 2},
    ".gif": {"codec": "gif", "pix_fmt_out": "pal8", "macro_block_size": 1}
    | {"output_params": ["-vf", GIF_FILTERS]},
}


class Film(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Streams the frames of the first episode to a file."""

    def __init__(self, env: gymnasium.Env[Any, Any], path: Path) -> None:
        super().__init__(env)
        if "rgb_array" not in env.metadata.get("render_modes", ()):
            raise UserError("This environment cannot be filmed: it has no rgb_array render mode.")
        self.path = path
        self.writer: Any = None
        self.resets = 0

    def reset(self, **kwargs: Any) -> Any:  # type: ignore[override]
        result = super().reset(**kwargs)
        self.resets += 1
        self._capture()
        return result

    def step(self, action: Any) -> Any:
        result = super().step(action)
        self._capture()
        return result

    def _capture(self) -> None:
        if self.resets > 1:
            return
        frame: Any = self.render()
        if frame.dtype.kind == "f" and frame.max() <= 1:  # Matplotlib's way to give colours
            frame = np.rint(255 * frame)
        if self.writer is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.writer = imageio_ffmpeg.write_frames(
                str(self.path.absolute()),
                frame.shape[1::-1],
                fps=self.metadata.get("render_fps", 30),
                ffmpeg_log_level="error",
                **FORMATS[self.path.suffix.lower()],
            )
            self.writer.send(None)
        self.writer.send(frame.astype(np.uint8).tobytes())

    def close(self) -> None:
        if self.writer:
            self.writer.close()
        super().close()


def check_video(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"The video's name must end in .mp4 or .gif, unlike {path}.")
    require("imageio_ffmpeg", "video", "A video")
    require("pygame", "video", "A video")

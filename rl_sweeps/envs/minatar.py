"""The games of the `minatar` package. Importing this registers them, as `MinAtarBreakout-v0`."""

from typing import Any

import gymnasium
import numpy as np
lazy from minatar.gym import BaseEnv

from rl_sweeps.errors import require

GAMES = ("Asterix", "Breakout", "Freeway", "Seaquest", "Space_Invaders")
CELL_PIXELS = 32  # in a film
FILM_FPS = 12


class MinAtar(gymnasium.Env[np.ndarray, int]):
    """The package's own environment, except that an episode depends on its seed alone."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FILM_FPS}

    def __init__(self, game: str, render_mode: str | None = None, **kwargs: Any) -> None:
        require("minatar", "minatar", "MinAtar")
        self.stock, self.render_mode = BaseEnv(game, render_mode, **kwargs), render_mode
        self.action_space = self.stock.action_space
        self.observation_space = self.stock.observation_space
        self.stock.seed(0)  # from here on, the game and its sticky actions share one generator
        self.step = self.stock.step  # type: ignore[method-assign]

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        if seed is not None:
            self.stock.game.random.seed(seed)  # far quicker than the new one that it would make
        self.stock.game.last_action = 0  # which a sticky action would carry into the next episode
        return self.stock.reset()

    def render(self) -> Any:
        return self.stock.render().repeat(CELL_PIXELS, axis=0).repeat(CELL_PIXELS, axis=1)


for _game in GAMES:
    gymnasium.register(
        f"MinAtar{_game.replace('_', '')}-v0",
        entry_point=f"{__name__}:MinAtar",
        max_episode_steps=10_000,
        kwargs={"game": _game.lower(), "use_minimal_action_set": True},
    )

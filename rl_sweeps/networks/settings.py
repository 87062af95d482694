"""The `network` section of the settings."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rl_sweeps.config.section import Natural, Positive, Section, Width


class NetworkConfig(Section):
    hidden: Annotated[list[Width], Field(max_length=1000)]
    activation: Literal["tanh", "relu"]
    dueling: bool = False
    convs: list[tuple[Width, Width, Width, Natural]] = []
    features: Width = 64
    input_centre: float | list[float] = 0.0
    input_scale: Positive | list[Positive] | None = None
    module: str | None = None
    kwargs: dict[str, Any] = {}

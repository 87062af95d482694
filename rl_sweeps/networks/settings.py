"""The `network` section of the settings."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_core import PydanticCustomError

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

    @field_validator("convs", mode="wrap")
    @classmethod
    def _explain_convs(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            form = "[channels, kernel, stride, padding] for each layer, as in [[16,3,1,0]]"
            message = f"Input should have {form}, and only the padding may be 0"
            raise PydanticCustomError("convs", message) from None

"""Checks values against a schema, and explains the first fault in one line."""

from typing import Any

from pydantic import BaseModel, ValidationError

from rl_sweeps.config.schema import Config, Options, Study
from rl_sweeps.errors import UserError, did_you_mean


def parse[Model: BaseModel](model: type[Model], values: dict[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None


def _known_keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(prefix + name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            keys += _known_keys(field.annotation, f"{prefix}{name}.")
    return keys


def _explain(problem: Any) -> str:
    key, value = ".".join(map(str, problem["loc"])), problem["input"]
    if problem["type"] == "extra_forbidden":
        while isinstance(value, dict) and value:
            name, value = next(iter(value.items()))
            key += f".{name}"
        known = [name for model in (Config, Options, Study) for name in _known_keys(model)]
        hint = did_you_mean(key, [*known, "seed", "together"])
        return f"There is no setting {key}.{hint or ' --cfg job lists them all.'}"
    if problem["type"] == "missing" or value is None:
        return f"{key} needs a value."
    message = f"{key} is {value!r}, but {problem['msg'].replace('Input', 'it').lower()}."
    if problem["type"] == "literal_error":
        message += did_you_mean(str(value), problem["ctx"]["expected"].split("'")[1::2])
    if problem["type"] == "list_type":
        message += f" Write {key}=[{value}]."
    return message

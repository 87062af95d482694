"""The numbers in `learner.params`, which belong to an objective or to an actor-critic."""

from typing import Any

from rl_sweeps.errors import UserError, did_you_mean
from rl_sweeps.recipe import BaseRecipe


class ParamsRecipe(BaseRecipe):
    defaults: dict[str, Any] = {}

    @property
    def owner(self) -> str:
        """The setting that chose it."""
        raise NotImplementedError

    def check(self) -> None:
        learner = self.config.learner
        if unknown := learner.params.keys() - self.defaults.keys():
            name, taken = min(unknown), f" It takes {', '.join(self.defaults) or 'none'}."
            hint = did_you_mean(name, self.defaults) or taken
            raise UserError(f"{self.owner} takes no learner.params.{name}.{hint}")
        learner.params = {name: float(v) for name, v in (self.defaults | learner.params).items()}

    def require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            value = self.config.learner.params[name]
            raise UserError(f"learner.params.{name} is {value:g}, but must be {wanted}.")

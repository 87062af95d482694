"""The `learner` section of the settings."""

from typing import Annotated, Literal

from pydantic import Field

from rl_sweeps.config.section import Count, NotNegative, Positive, Section, Share
from rl_sweeps.errors import UserError
from rl_sweeps.recipe import recipe_named
lazy from rl_sweeps.agents.agent import AgentRecipe


class LearnerConfig(Section):
    kind: str
    backend: Literal["auto", "compiled", "torch"]
    objective: str = "dqn"
    params: dict[str, float] = {}
    gamma: Share
    optimizer: Literal["adam", "rmsprop", "centred_rmsprop"]
    optimizer_eps: Positive = 1e-8
    lr: Positive
    lr_end: NotNegative | None = None
    loss: Literal["squared", "huber"]
    target: Literal["soft", "hard"]
    tau: Annotated[float, Field(gt=0, le=1)]
    target_period: Count
    target_unit: Literal["steps", "updates", "episodes"]
    double: bool = False
    n_step: Annotated[int, Field(ge=1, le=1000)] = 1
    max_grad_norm: Positive | None = None
    reward_scale: Positive = 1.0

    @property
    def recipe(self) -> type[AgentRecipe]:
        return recipe_named("rl_sweeps.agents", self.kind, "learner.kind")


def wrong_learner(learner: LearnerConfig, actions_of: str, other_fix: str = "") -> UserError:
    if learner.recipe.continuous:
        need, fix = "continuous actions", "learner=dqn"
    else:
        need, fix = "a finite list of actions", "learner=sac or learner=td3"
    return UserError(
        f"learner.kind={learner.kind} needs {need}, unlike those of {actions_of}. "
        f"Use {fix}{other_fix and ','}{other_fix}."
    )

"""Q-learning's target, with the squared or the Huber loss."""

import math

from rl_sweeps.agents.objective import Estimates, Loss, Objective, ObjectiveRecipe, Target
from rl_sweeps.compiled import Part, kernel
from rl_sweeps.compiled.fields import DoubleRows
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock


@kernel(forceinline=True)
def huber(error: float, limit: float) -> tuple[float, float]:
    """The loss and its slope: δ²/2 up to the limit, and a straight line beyond."""
    slope = min(max(error, -limit), limit)
    return slope * (error - 0.5 * slope), slope


@kernel(forceinline=True)
def td_loss(error: float, squared: bool) -> tuple[float, float]:
    return (error * error, 2.0 * error) if squared else huber(error, 1.0)


class Bellman(Part, Target):
    """r + γ·Q(s′, a′), for each atom of the best next action."""

    def fill(self, batch: Batch, estimates: Estimates) -> None:
        atoms = estimates.targets.shape[1]
        for atom in range(atoms):  # outermost, as there is often only one
            for i in range(len(batch.slots)):
                ahead = estimates.next_outputs[i, estimates.next_actions[i] * atoms + atom]
                estimates.targets[i, atom] = batch.r_t[i] + batch.discount_t[i] * ahead


class TdLoss(Part, Loss):
    squared: bool

    def measure(
        self, batch: Batch, estimates: Estimates, outputs: DoubleRows, first: int, end: int
    ) -> None:
        for i in range(first, end):
            action = int(batch.a_tm1[i, 0])
            error = estimates.targets[i, 0] - outputs[i, action]
            loss, slope = td_loss(error, self.squared)
            batch.q_values[i], batch.errors[i], batch.losses[i] = outputs[i, action], error, loss
            estimates.slopes[i, action] = -batch.share(i) * slope


class Recipe(ObjectiveRecipe):
    def used_keys(self) -> set[str]:
        return super().used_keys() | {"learner.loss", "learner.double"}

    def slope_limit(self) -> float:
        return 1.0 if self.config.learner.loss == "huber" else math.inf

    def build(self, clock: Clock, compiled: bool) -> Objective:
        return Objective(Bellman(), TdLoss(squared=self.config.learner.loss == "squared"))

"""Calls a user's target or loss on each transition of a batch."""

import math
from typing import Protocol

import numpy as np

from rl_sweeps.agents.exploration import is_legal
from rl_sweeps.agents.objective import Estimates, Loss, Target
from rl_sweeps.compiled import Part, kernel
from rl_sweeps.compiled.fields import DoubleRows, Doubles, FlagRows, Flags, Unsaved, Variable
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock

FOR_TARGETS = (
    *("reward", "discount", "action", "next_action", "next_value", "progress"),
    *("q", "target_q", "next_q", "next_online_q", "legal", "next_legal"),
)
FOR_LOSSES = ("error", "target", "q_value", *FOR_TARGETS)
NEEDS = {"q": "online_outputs", "target_q": "target_outputs"}
NEEDS |= {"next_online_q": "next_online_outputs"}
NUDGE = 1e-6  # for a loss's slope, as a share of Q or of 1


class Transition(Part):
    """What a function can name. In the arrays, an illegal action's value is −∞."""

    reward: Variable[float] = 0.0
    discount: Variable[float] = 0.0
    action: Variable[int] = 0
    next_action: Variable[int] = 0
    next_value: Variable[float] = 0.0
    progress: Variable[float] = 0.0
    q: Doubles
    target_q: Doubles
    next_q: Doubles
    next_online_q: Doubles
    legal: Flags
    next_legal: Flags
    target: Variable[float] = 0.0
    q_value: Variable[float] = 0.0
    error: Variable[float] = 0.0

    def load(self, batch: Batch, estimates: Estimates, online: DoubleRows, i: int) -> None:
        self.reward, self.discount = batch.r_t[i], batch.discount_t[i]
        self.action, self.next_action = int(batch.a_tm1[i, 0]), estimates.next_actions[i]
        self.next_value = estimates.next_outputs[i, self.next_action]
        for action in range(len(self.legal)):
            self.legal[action] = is_legal(batch.legal_tm1, i, action)
            self.next_legal[action] = is_legal(batch.legal_t, i, action)
        _copy_legal(online, batch.legal_tm1, i, self.q)
        _copy_legal(estimates.target_outputs, batch.legal_tm1, i, self.target_q)
        _copy_legal(estimates.next_outputs, batch.legal_t, i, self.next_q)
        _copy_legal(estimates.next_online_outputs, batch.legal_t, i, self.next_online_q)


@kernel
def _copy_legal(outputs: DoubleRows, legal: FlagRows, row: int, q: Doubles) -> None:
    if len(outputs):
        for action in range(len(q)):
            q[action] = outputs[row, action] if is_legal(legal, row, action) else -math.inf


class Function(Protocol):
    def value(self, transition: Transition) -> float: ...


class OwnTarget(Part, Target):
    function: Function
    transition: Unsaved[Transition]
    clock: Unsaved[Clock]

    def fill(self, batch: Batch, estimates: Estimates) -> None:
        self.transition.progress = self.clock.progress()
        for i in range(len(batch.slots)):
            self.transition.load(batch, estimates, estimates.online_outputs, i)
            estimates.targets[i, 0] = self.function.value(self.transition)


class OwnLoss(Part, Loss):
    """Its slopes are central differences in float64, which are finer than a network's float32."""

    function: Function
    transition: Unsaved[Transition]
    clock: Unsaved[Clock]
    reads_every_action: bool

    def measure(
        self, batch: Batch, estimates: Estimates, outputs: DoubleRows, first: int, end: int
    ) -> None:
        self.transition.progress = self.clock.progress()
        for i in range(first, end):
            taken = int(batch.a_tm1[i, 0])
            batch.q_values[i] = outputs[i, taken]
            batch.errors[i] = estimates.targets[i, 0] - outputs[i, taken]
            batch.losses[i] = self.nudged(batch, estimates, outputs, i, taken, 0.0)
            for action in range(outputs.shape[1]):
                if action == taken or self.reads_every_action:
                    nudge = NUDGE * max(1.0, abs(outputs[i, action]))
                    above = self.nudged(batch, estimates, outputs, i, action, nudge)
                    below = self.nudged(batch, estimates, outputs, i, action, -nudge)
                    estimates.slopes[i, action] = batch.share(i) * (above - below) / (2 * nudge)

    def nudged(
        self,
        batch: Batch,
        estimates: Estimates,
        outputs: DoubleRows,
        i: int,
        action: int,
        by: float,
    ) -> float:
        """The loss, with one action's Q-value moved."""
        transition = self.transition
        transition.load(batch, estimates, outputs, i)
        transition.q[action] += by
        transition.target = estimates.targets[i, 0]
        transition.q_value = transition.q[transition.action]
        transition.error = transition.target - transition.q_value
        return self.function.value(transition)


def new_transition(actions: int) -> Transition:
    q, target_q, next_q, next_online_q = np.zeros((4, actions))
    legal, next_legal = np.ones((2, actions), bool)
    return Transition(
        q=q,
        target_q=target_q,
        next_q=next_q,
        next_online_q=next_online_q,
        legal=legal,
        next_legal=next_legal,
    )

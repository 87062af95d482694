"""Two estimates of Q(s, a). Trusting the lower one keeps their errors from piling up."""

from typing import Any

import numpy as np

from rl_sweeps.agents.objectives.dqn import td_loss
from rl_sweeps.compiled import Part, floats
from rl_sweeps.compiled.fields import ByteRows, DoubleRows, Doubles, Unsaved
from rl_sweeps.networks.network import LEARNING, TARGET, Network
from rl_sweeps.replay.batch import Batch


class Critic(Part):
    """Its arrays have a row for each row of the latest pass."""

    network: Network
    q: Unsaved[DoubleRows]  # one column
    slopes: Unsaved[DoubleRows]  # ∂loss/∂q
    input_slopes: Unsaved[DoubleRows]  # no columns unless an encoder learns from them
    action_slopes: Unsaved[DoubleRows]


class Critics(Part):
    first: Critic
    second: Critic
    inputs: Unsaved[ByteRows]  # float32: the features, then the action
    targets: Unsaved[Doubles]  # for the whole batch
    squared: bool

    def join(self, features: ByteRows, actions: Any) -> None:
        inputs, size = floats(self.inputs), floats(features).shape[1]
        for i in range(size):  # outermost, as there tend to be few
            for row in range(len(features)):
                inputs[row, i] = floats(features)[row, i]
        for i in range(actions.shape[1]):
            for row in range(len(features)):
                inputs[row, size + i] = actions[row, i]

    def forward(self, role: int, rows: int) -> None:
        """On the inputs that were last joined."""
        for critic in (self.first, self.second):
            critic.network.forward(role, self.inputs[:rows], critic.q)

    def set_targets(self, batch: Batch, bonuses: Doubles) -> None:
        """The inputs must be the next features and actions."""
        self.forward(TARGET, len(batch.slots))
        for i in range(len(batch.slots)):
            ahead = np.minimum(self.first.q[i, 0], self.second.q[i, 0]) + bonuses[i]
            self.targets[i] = batch.r_t[i] + batch.discount_t[i] * ahead

    def measure(self, batch: Batch, start: int, rows: int) -> None:
        """Score the batch from row `start` on, by the latest pass, and write the slopes.

        A row's loss is the mean of the two. Its error is the larger, as in Fujimoto et al.'s LAP.
        """
        first, second = self.first, self.second
        for row in range(rows):
            i, target = start + row, self.targets[start + row]
            errors = target - first.q[row, 0], target - second.q[row, 0]
            first_loss, first_slope = td_loss(errors[0], self.squared)
            second_loss, second_slope = td_loss(errors[1], self.squared)
            first.slopes[row, 0] = -0.5 * batch.share(i) * first_slope
            second.slopes[row, 0] = -0.5 * batch.share(i) * second_slope
            batch.errors[i] = errors[0] if abs(errors[0]) >= abs(errors[1]) else errors[1]
            batch.q_values[i] = target - batch.errors[i]
            batch.losses[i] = 0.5 * (first_loss + second_loss)

    def backward(self, rows: int) -> None:
        for critic in (self.first, self.second):
            if critic.input_slopes.shape[1]:
                critic.network.backward_to_inputs(critic.slopes[:rows], critic.input_slopes[:rows])
            critic.network.backward(critic.slopes[:rows])

    def follow_first(self, rows: int, share: float) -> None:
        """Write the first critic's action slopes, for a loss of −share × Σ Q."""
        first = self.first
        first.network.forward(LEARNING, self.inputs[:rows], first.q)
        first.slopes[:rows].fill(-share)
        first.network.backward_to_inputs(first.slopes[:rows], first.action_slopes[:rows])

    def follow_lower(self, rows: int, share: float) -> None:
        """Write them in the same place, but for each row's lower Q."""
        first, second = self.first, self.second
        self.forward(LEARNING, rows)
        for row in range(rows):
            first.slopes[row, 0] = -share if first.q[row, 0] <= second.q[row, 0] else 0.0
            second.slopes[row, 0] = -share - first.slopes[row, 0]
        for critic in (first, second):
            critic.network.backward_to_inputs(critic.slopes[:rows], critic.action_slopes[:rows])
        for i in range(first.action_slopes.shape[1]):
            for row in range(rows):
                first.action_slopes[row, i] += second.action_slopes[row, i]


def new_critic(network: Network, rows: int, learnt_inputs: int, actions: int) -> Critic:
    return Critic(
        network=network,
        q=np.zeros((rows, 1)),
        slopes=np.zeros((rows, 1)),
        input_slopes=np.zeros((rows, learnt_inputs)),
        action_slopes=np.zeros((rows, actions)),
    )

"""An off-policy actor-critic, over any networks. Its policy makes it SAC or TD3."""

import math

from rl_sweeps.agents.agent import Agent
from rl_sweeps.agents.continuous.critics import Critics
from rl_sweeps.agents.continuous.encoder import Encoder
from rl_sweeps.agents.continuous.noise import Noise
from rl_sweeps.agents.continuous.policy import Policy
from rl_sweeps.compiled import Part, copy
from rl_sweeps.compiled.fields import ByteRows, DoubleRows, Doubles, Unsaved, Variable
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.streams import Stream
from rl_sweeps.envs.lanes import Lanes
from rl_sweeps.errors import Diverged
from rl_sweeps.networks.network import LEARNING, ONLINE, TARGET, Network
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock


class ActorCritic(Part, Agent):
    encoder: Encoder
    actor: Network
    policy: Policy
    critics: Critics
    noise: Noise
    clock: Unsaved[Clock]
    # These have a row for each transition of a batch, or for each lane.
    features: Unsaved[ByteRows]
    outputs: Unsaved[DoubleRows]  # the actor's
    slopes: Unsaved[DoubleRows]  # ∂loss/∂outputs
    actions: Unsaved[DoubleRows]
    bonuses: Unsaved[Doubles]
    no_noise: Unsaved[DoubleRows]
    pass_rows: int
    random_steps: int
    lr: float
    lr_end: float
    tau: float
    policy_delay: int
    since_actor_moved: Variable[int] = 0
    has_target_actor: bool
    follows_lower_critic: bool  # or else the first
    reducible: bool

    def explore(self, lanes: Lanes) -> None:
        self.noise.advance()
        if self.clock.steps < self.random_steps:
            self.noise.write_uniform(self.actions[: len(lanes.actions)])
        else:
            self.choose(lanes.observations, self.noise.values)
        self.hand_over(lanes)

    def perform(self, lanes: Lanes, stream: Stream) -> None:
        self.choose(lanes.observations, self.no_noise)
        self.hand_over(lanes)

    def choose(self, observations: ByteRows, noise: DoubleRows) -> None:
        rows = len(observations)
        self.encoder.encode(ONLINE, observations, self.features)
        self.actor.forward(ONLINE, self.features[:rows], self.outputs)
        self.policy.act(self.outputs[:rows], noise, self.actions)

    def hand_over(self, lanes: Lanes) -> None:
        for lane in range(len(lanes.actions)):
            for i in range(lanes.actions.shape[1]):
                if math.isnan(self.actions[lane, i]):  # or the environment would get the blame
                    raise Diverged("an action was NaN")
                lanes.actions[lane, i] = self.actions[lane, i]

    def score(self, batch: Batch) -> None:
        self.set_targets(batch)
        self.measure(ONLINE, batch, 0, len(batch.slots))
        self.reduce_losses(batch)

    def update(self, batch: Batch) -> tuple[float, float]:
        self.set_targets(batch)
        size, critics = len(batch.slots), self.critics
        for first in range(0, size, self.pass_rows):
            end = min(first + self.pass_rows, size)
            self.measure(LEARNING, batch, first, end)
            critics.backward(end - first)
            input_slopes = critics.first.input_slopes, critics.second.input_slopes
            self.encoder.backward(self.features[first:end], *input_slopes)
        self.reduce_losses(batch)
        lr = self.lr + (self.lr_end - self.lr) * self.clock.progress()
        self.encoder.descend(lr)
        for critic in (critics.first, critics.second):
            critic.network.descend(lr)

        self.since_actor_moved += 1
        if self.since_actor_moved == self.policy_delay:
            self.since_actor_moved = 0
            self.improve_actor(size, lr)
            self.blend_targets()
        loss = mean_q = 0.0
        for i in range(size):
            loss += batch.share(i) * batch.losses[i]
            mean_q += batch.q_values[i] / size
        return loss, mean_q

    def set_targets(self, batch: Batch) -> None:
        size = len(batch.slots)
        features, role = self.features[:size], TARGET if self.has_target_actor else ONLINE
        self.encoder.encode(TARGET, batch.s_t, features)
        self.actor.forward(role, features, self.outputs)
        self.policy.look_ahead(self.outputs[:size], self.actions, self.bonuses)
        self.critics.join(features, self.actions)
        self.critics.set_targets(batch, self.bonuses)
        if self.reducible:
            self.measure(TARGET, batch, 0, size)
            copy(batch.losses, batch.reducible_losses)

    def measure(self, role: int, batch: Batch, first: int, end: int) -> None:
        features = self.features[first:end]
        self.encoder.encode(role, batch.s_tm1[first:end], features)
        self.critics.join(features, batch.a_tm1[first:end])
        self.critics.forward(role, end - first)
        self.critics.measure(batch, first, end - first)

    def reduce_losses(self, batch: Batch) -> None:
        """Until now, the reducible losses held the target critics' losses."""
        if self.reducible:
            for i in range(len(batch.slots)):
                batch.reducible_losses[i] = batch.losses[i] - batch.reducible_losses[i]

    def improve_actor(self, size: int, lr: float) -> None:
        """On the features that the critics have just learnt from, with no importance weights."""
        critics, share = self.critics, 1.0 / size
        for first in range(0, size, self.pass_rows):
            rows = min(self.pass_rows, size - first)
            features = self.features[first : first + rows]
            self.actor.forward(LEARNING, features, self.outputs)
            self.policy.propose(self.outputs[:rows], self.actions)
            critics.join(features, self.actions)
            if self.follows_lower_critic:
                critics.follow_lower(rows, share)
            else:
                critics.follow_first(rows, share)
            self.policy.propagate(critics.first.action_slopes[:rows], share, self.slopes)
            self.actor.backward(self.slopes[:rows])
        self.actor.descend(lr)
        self.policy.descend(lr)

    def blend_targets(self) -> None:
        self.encoder.blend_target(self.tau)
        for critic in (self.critics.first, self.critics.second):
            critic.network.blend_target(self.tau)
        if self.has_target_actor:
            self.actor.blend_target(self.tau)

    def begin_episode(self, lane: int) -> None:
        self.noise.restart(lane)

    @in_python
    def series(self) -> dict[str, float]:
        return {"epsilon": float(self.clock.steps < self.random_steps)} | self.policy.series()

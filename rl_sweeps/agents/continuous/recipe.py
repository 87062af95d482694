"""Puts an actor-critic together."""

from typing import Any

import numpy as np

from rl_sweeps.agents.agent import AgentRecipe, Model
from rl_sweeps.agents.continuous.actor_critic import ActorCritic
from rl_sweeps.agents.continuous.critics import Critics, new_critic
from rl_sweeps.agents.continuous.encoder import Encoder, Learnt, Unchanged
from rl_sweeps.agents.continuous.noise import new_noise
from rl_sweeps.agents.continuous.policy import Policy
from rl_sweeps.agents.params import ParamsRecipe
from rl_sweeps.compiled.streams import Stream, Use, derive_seed, new_stream
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.network import Head
from rl_sweeps.networks.recipe import NetworkRecipe
from rl_sweeps.recipe import BaseRecipe, keys_of
from rl_sweeps.training.clock import Clock
from rl_sweeps.training.pace import MOST_TEST_LANES


class _PlainNetwork(NetworkRecipe):
    def used_keys(self) -> set[str]:
        return super().used_keys() - {"network.dueling"}


class ActorCriticRecipe(AgentRecipe, ParamsRecipe):
    continuous = True
    outputs_per_action: int  # of the actor
    has_target_actor: bool
    follows_lower_critic: bool

    def new_policy(self, rows: int, stream: Stream) -> Policy:
        raise NotImplementedError

    @property
    def owner(self) -> str:
        return f"learner.kind={self.config.learner.kind}"

    @property
    def encodes(self) -> bool:
        return self.spaces.pixels or bool(self.config.network.convs or self.config.network.module)

    @property
    def features(self) -> int:
        return self.config.network.features if self.encodes else self.spaces.features

    def networks(self) -> dict[str, NetworkRecipe]:
        """The encoder is first, so that it settles the backend for all."""
        network, actions, features = self.config.network, self.spaces.actions, self.features
        found, scaling = {}, {"input_centre": 0.0, "input_scale": 1.0}
        if self.encodes:
            found["encoder"] = self._network(self.spaces, features, hidden=network.hidden[:1])
        for_actor, for_critic = dict(scaling), dict(scaling)
        if not self.encodes:
            for key, neutral in scaling.items():
                given = for_actor[key] = getattr(network, key) or neutral
                each = given if isinstance(given, list) else [given] * features
                for_critic[key] = each + [neutral] * actions  # type: ignore[assignment]

        def on_vectors(inputs: int, outputs: int, changes: dict[str, Any]) -> NetworkRecipe:
            spaces = Spaces((inputs,), actions, self.spaces.time_limit)
            return self._network(spaces, outputs, convs=[], module=None, **changes)

        found["actor"] = on_vectors(features, actions * self.outputs_per_action, for_actor)
        found["critic1"] = found["critic2"] = on_vectors(features + actions, 1, for_critic)
        return found

    def _network(self, spaces: Spaces, outputs: int, **changes: Any) -> NetworkRecipe:
        network = self.config.network.model_copy(update=changes | {"dueling": False})
        config = self.config.model_copy(update={"network": network})
        return _PlainNetwork(config, spaces, Head(outputs))

    def ingredients(self) -> list[BaseRecipe]:
        return list(self.networks().values())

    def check(self) -> None:
        super().check()
        delay = self.config.learner.params["policy_delay"]
        fits = delay.is_integer() and 1 <= delay <= 1000
        self.require("policy_delay", fits, "a whole number from 1 to 1,000")

    def used_keys(self) -> set[str]:
        used = keys_of("learner", "params gamma lr lr_end loss tau n_step reward_scale")
        used.add("schedule.noise.correlation")
        return used | {"network.features"} if self.encodes else used

    def versions(self) -> dict[str, int]:
        return {"learner": 1}

    def memory(self) -> int:
        return 32 * self.config.buffer.draws * (self.features + 4 * self.spaces.actions)

    def slope_limit(self) -> float:
        return 1.0 if self.config.learner.loss == "huber" else np.inf

    def build(self, clock: Clock, seed: int, compiled: bool = True) -> Model:
        config, learner, actions = self.config, self.config.learner, self.spaces.actions
        first_seed, features = derive_seed(seed, Use.WEIGHTS), self.features
        recipes = enumerate(self.networks().items(), first_seed)
        built = {name: recipe.build(own_seed) for own_seed, (name, recipe) in recipes}
        rows = max(config.buffer.draws, config.schedule.envs, MOST_TEST_LANES)

        encoder: Encoder = Unchanged(size=features)
        if self.encodes:
            outputs, slopes = np.zeros((2, rows, features))
            encoder = Learnt(network=built["encoder"].network, outputs=outputs, slopes=slopes)
        learnt_inputs = features + actions if self.encodes else 0
        critics = Critics(
            first=new_critic(built["critic1"].network, rows, learnt_inputs, actions),
            second=new_critic(built["critic2"].network, rows, learnt_inputs, actions),
            inputs=np.zeros((rows, features + actions), np.float32).view(np.uint8),
            targets=np.zeros(rows),
            squared=learner.loss == "squared",
        )
        agent = ActorCritic(
            encoder=encoder,
            actor=built["actor"].network,
            policy=self.new_policy(rows, new_stream(derive_seed(seed, Use.POLICY))),
            critics=critics,
            noise=new_noise(config.schedule, actions, seed),
            clock=clock,
            features=np.zeros((rows, features), np.float32).view(np.uint8),
            outputs=np.zeros((rows, actions * self.outputs_per_action)),
            slopes=np.zeros((rows, actions * self.outputs_per_action)),
            actions=np.zeros((rows, actions)),
            bonuses=np.zeros(rows),
            no_noise=np.zeros((rows, actions)),
            pass_rows=min(each.pass_rows for each in built.values()),
            random_steps=config.schedule.warmup,
            lr=learner.lr,
            lr_end=learner.lr if learner.lr_end is None else learner.lr_end,
            tau=learner.tau,
            policy_delay=int(learner.params["policy_delay"]),
            has_target_actor=self.has_target_actor,
            follows_lower_critic=self.follows_lower_critic,
            reducible=config.buffer.signal == "reducible_loss",
        )
        weights = {
            f"{part}.{name}": values
            for part, each in built.items()
            for name, values in each.weights.items()
        }
        return Model(agent, weights, built["actor"].engine)

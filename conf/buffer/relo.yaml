# Sujit et al., "Prioritizing Samples in Reinforcement Learning with Reducible Loss".
defaults: [per_schaul, _self_]
signal: reducible_loss
priority: rl_sweeps.replay.rules.positive_part
floor: 1e-5  # as in their code for DQN

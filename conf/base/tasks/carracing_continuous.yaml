# Ours.
lr: 1e-3
lr_end: 2e-5
optimizer_eps: 1e-5
gamma: 0.96  # per decision
tau: 0.01
n_step: 3
reward_scale: 0.04

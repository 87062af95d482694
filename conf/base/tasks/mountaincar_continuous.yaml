# Ours.
lr: 1e-3
lr_end: 0
gamma: 0.999
tau: 0.02
reward_scale: 0.1
n_step: 3

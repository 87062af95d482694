# Ours.
lr: 1e-3
lr_end: 1e-4
gamma: 0.995  # with 0.99 it learns to run fast and fall
tau: 0.01
n_step: 3
reward_scale: 0.1

# Ours.
lr: 1e-3
lr_end: 1e-4
gamma: 0.9925  # lower, and it tends to run fast and fall; higher, and it may stand still
tau: 0.01
n_step: 3
reward_scale: 0.1

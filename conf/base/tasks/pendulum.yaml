# Ours.
lr: 3e-3
lr_end: 0
gamma: 0.98
tau: 0.02
reward_scale: 0.1

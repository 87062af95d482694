# Ours.
lr: 6e-3
lr_end: 0
tau: 0.04
reward_scale: 0.1
